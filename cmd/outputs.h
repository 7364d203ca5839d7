/* cmd/outputs.h: writes a set of files, all or none, and never over the user's own. */
#pragma once

#include "cmd/options.h"

typedef struct {
    const char *path;
    Bytes contents;
    const char *mark; /* unless NULL, it replaces only a file that is empty or starts with this */
    bool is_link;     /* a symbolic one, to the path in `contents` */
    bool keeps_time;  /* a file that already has these contents is left alone */
} Output;
typedef VEC(Output) Outputs;

/* Writes each beside its place, and renames them in order only once all are complete. It never
 * replaces an input or a Python file other than its own module. All of a command's outputs go in
 * one call, so that no two can be the same file. Returns EXIT_OK, or another status after
 * reporting. */
ExitStatus write_outputs(Compiler *c, const Options *options, Outputs outputs);

/* Such as /dev/null, which is written to and must not be replaced. */
bool is_device(const char *path);
