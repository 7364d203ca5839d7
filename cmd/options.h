/* cmd/options.h: the command line. */
#pragma once

#include "codegen/images.h"

#define PYK2CUBIN_VERSION "0.1.0"

typedef enum {
    COMMAND_COMPILE,
    COMMAND_CHECK,
    COMMAND_LIST,
    COMMAND_RUN,
    COMMAND_BUILTINS,
    COMMAND_HELP,
    COMMAND_VERSION
} Command;
typedef enum { EMIT_FILES, EMIT_AST, EMIT_SSA, EMIT_IR, EMIT_LLVM, EMIT_PTX } Emit;

typedef struct {
    int64_t grid[3], block[3], shared_bytes;
    const char *out_folder, *variant;
} RunOptions;

/* A `--sig`, or else a `--kernel`. */
typedef struct {
    const char *text;
    bool has_types;
} Selector;

typedef struct {
    Command command;
    Emit emit;
    Strings operands; /* files; for `run`: the file, the entry point's name and its arguments */
    const char *output, *prefix, *cuda_path;
    VEC(Selector) selectors;
    Strings defines, import_path;
    bool json;
    bool has_target, native_arch;
    ImageOptions image;
    bool warnings_are_errors, no_warnings;
    Strings silenced_warnings;
    RunOptions run;
} Options;

/* False after reporting a mistake. */
bool parse_options(Diags *diags, Strings words, Options *options);

void print_help(Text *out);
