/* codegen/stub/writer.h: what the parts of the stub writer share. Private to this folder. */
#pragma once

#include "codegen/stub/c_types.h"

/* An entry point's C parameters, after its launch. A Python parameter with no leaves has none. */
typedef struct {
    const EntryPoint *entry;
    Strings types;
    VEC(const Parameter *) parameters;
} Prototype;

/* header.c: the header less its banner. Gives each entry point's prototype. */
void write_declarations(Text *out, const Program *program, Prototype *prototypes);

/* Whether the stub exports the function that seeds them. */
bool takes_random_states(const Program *program);

/* Appends a file of runtime/stub/, less its includes of other such files and its opening comment.
 */
void add_runtime_file(Text *out, const char *name);

/* plan.c: the function that checks the arguments and carries out the launch plan. */
void write_entry_point(Text *out, const Program *program, const Prototype *prototype);
