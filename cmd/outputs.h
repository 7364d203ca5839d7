/* cmd/outputs.h: writes a set of files, all or none. */
#pragma once

#include "compiler/compiler.h"

typedef struct {
    const char *path;
    Bytes contents;
    bool is_c; /* it may replace only a file that we generated */
} Output;
typedef VEC(Output) Outputs;

/* Writes each beside its place, and renames them only once all are complete. It never replaces one
 * of `c->inputs`. Returns EXIT_OK, or another status after reporting. */
ExitStatus write_outputs(Compiler *c, Outputs outputs);
