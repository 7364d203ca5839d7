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
    COMMAND_HELP_ALL,
    COMMAND_MANUAL,
    COMMAND_COMPLETION,
    COMMAND_CMAKE_DIR,
    COMMAND_MAKE_DIR,
    COMMAND_VERSION
} Command;
typedef enum { EMIT_FILES, EMIT_AST, EMIT_VALUES, EMIT_SSA, EMIT_IR, EMIT_LLVM, EMIT_PTX } Emit;

typedef enum { FORMAT_GCC, FORMAT_MSVS, FORMAT_JSON, FORMAT_SARIF, FORMAT_GITHUB } MessageFormat;
typedef enum { SHELL_BASH, SHELL_ZSH, SHELL_FISH } Shell;

/* What is written, beside `Options.output`. A path is NULL unless it was given. */
typedef struct {
    const char *header, *stub, *python, *cpp, *export_macro, *keep_folder;
    const char *extension; /* of the output, as -cubin, -fatbin or -ptx asks */
    bool no_stub, header_if_changed, keeps;
} FileOptions;

typedef struct {
    bool only, as_well; /* -M, -MD */
    bool has_phony_rules;
    const char *path;
    Strings targets;
} DepfileOptions;

typedef struct {
    const char *report, *junit, *abi_baseline;
    unsigned max_registers; /* 0: any number */
    bool shows_resources;
} CiOptions;

/* One -W option. Where several name a warning, the last one wins. */
typedef enum { WARN_ON, WARN_OFF, WARN_AS_ERROR, WARN_NOT_AS_ERROR } WarningAction;
typedef struct {
    const char *name;
    WarningAction action;
} WarningOption;

typedef struct {
    int64_t grid[3], block[3], shared_bytes, seed;
    const char *out_folder, *variant;
    bool times;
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
    Strings defines, assumed, constants, import_path, option_files;
    Strings arch_names; /* each `sm_XX`, `all` or `all-major`, in order */
    bool json;
    bool has_target, has_optimization, native_arch;
    bool verbose, time_report;
    FileOptions files;
    DepfileOptions depfile;
    CiOptions ci;
    MessageFormat format;
    Shell shell;
    ImageOptions image;
    bool warnings_are_errors, no_warnings;
    VEC(WarningOption) warnings;
    RunOptions run;
} Options;

/* False after reporting a mistake. */
bool parse_options(Diags *diags, Strings words, Options *options);

/* All of these come from the one table of options. The short help leaves out the rare ones. */
void print_help(Text *out, bool is_complete);
void print_manual(Text *out);
void print_completion(Text *out, Shell shell);
