/* cmd/pipeline.h: the stages of compiling one file, for the commands to string together.
 * A stage returns EXIT_OK, or another status after adding its messages to the compiler's. */
#pragma once

#include "cmd/options.h"
#include "codegen/stub/stub.h"
#include "frontend/entry/entry.h"

typedef struct {
    const Options *options;
    Compiler *c;
    const Source *source;
    Evaluator *ev;
    Module *module;
    const char *prefix; /* of every C name */
    Requests requests;
    Entries entries;
    Map taken_names;            /* to the entry points that have them */
    OuterNumbers outer_numbers; /* of the kernel that is being built */
    Program program;
    Images images;
    Stub stub;
} Compilation;

Compilation compilation_new(Arena *arena, const Options *options);

EntrySearch entry_search(const Compilation *k);

ExitStatus read_source(Compilation *k, const char *path);

/* Evaluates the source and runs `stage` on the result; both again while the messages blame work
 * that the evaluator put off. All of it gets LIMIT_MEMORY_BYTES. Then applies the warning options.
 */
typedef ExitStatus Stage(Compilation *k, void *context);
ExitStatus analyse_source(Compilation *k, Stage *stage, void *context);

ExitStatus select_entries(Compilation *k);

/* Types every entry and makes its variants and plan, going on past those that fail. */
ExitStatus build_program(Compilation *k);
ExitStatus generate_code(Compilation *k);

Stage select_and_build;

/* All of the above. */
ExitStatus compile_file(Compilation *k, const char *path, const char *prefix);
