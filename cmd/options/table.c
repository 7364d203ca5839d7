#include "cmd/options/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/warnings.h"
#include "codegen/stub/names.h"
#include "compiler/base/process.h"

bool refuse_value(Reader *r, const char *value, const char *expected) {
    diag_error(r->diags, (Span){0}, "%s takes %s, not `%s`", r->name, expected, value);
    return false;
}

static void *field_of(Reader *r) {
    return (char *)r->options + r->row->field;
}

static bool set_flag(Reader *r, const char *value) {
    (void)value;
    return *(bool *)field_of(r) = true;
}

static bool set_string(Reader *r, const char *value) {
    *(const char **)field_of(r) = value;
    return *value || refuse_value(r, value, "a value");
}

static bool add_string(Reader *r, const char *value) {
    VEC_PUSH(r->diags->arena, *(Strings *)field_of(r), value);
    return true;
}

static bool add_selector(Reader *r, const char *value) {
    VEC_PUSH(r->diags->arena, r->options->selectors, (Selector){value, r->row->field != 0});
    return true;
}

static bool set_command(Reader *r, const char *value) {
    (void)value;
    r->options->command = (Command)r->row->field;
    return true;
}

/* The place of `value` among the row's choices, as in "cuda|cpu"; or -1 after reporting. */
static int choose(Reader *r, const char *value) {
    Strings choices = split_list(r->diags->arena, r->row->placeholder, '|');
    for (size_t i = 0; i < choices.count; i++)
        if (string_equal(choices.items[i], value)) return (int)i;
    refuse_value(r, value, r->row->placeholder);
    return -1;
}

static bool set_target(Reader *r, const char *value) {
    int choice = choose(r, value);
    r->options->image.settings.target = choice == 1 ? TARGET_CPU : TARGET_CUDA;
    return r->options->has_target = choice >= 0;
}

static bool set_machine(Reader *r, const char *value) {
    return choose(r, value) >= 0 && set_string(r, value);
}

static bool set_emit(Reader *r, const char *value) {
    r->options->emit = (Emit)(choose(r, value) + 1);
    return r->options->emit != EMIT_FILES;
}

static bool set_optimization(Reader *r, const char *value) {
    int choice = choose(r, value);
    r->options->image.settings.optimization = (unsigned)choice;
    return r->options->has_optimization = choice >= 0;
}

static bool set_fmad(Reader *r, const char *value) {
    int choice = choose(r, value);
    r->options->image.settings.no_fma = choice == 1;
    return choice >= 0;
}

static bool set_promotion(Reader *r, const char *value) {
    int choice = choose(r, value);
    r->options->image.settings.weak_literals = choice == 1;
    return choice >= 0;
}

static bool set_tuning(Reader *r, const char *value) {
    const char *expected = tuning_apply(r->diags->arena, field_of(r), value);
    return !expected || refuse_value(r, value, expected);
}

static bool read_count(const char *text, int64_t most, int64_t *count) {
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return end != text && !*end && !errno && *count >= 0 && *count <= most;
}

static bool set_shared(Reader *r, const char *value) {
    return read_count(value, UINT32_MAX, field_of(r)) ||
           refuse_value(r, value, "a number of bytes");
}

static bool set_seed(Reader *r, const char *value) {
    return read_count(value, INT64_MAX, field_of(r)) || refuse_value(r, value, "a whole number");
}

static bool set_registers(Reader *r, const char *value) {
    int64_t count;
    if (!read_count(value, 255, &count) || !count)
        return refuse_value(r, value, "a number from 1 to 255");
    *(unsigned *)field_of(r) = (unsigned)count;
    return true;
}

static bool set_dimensions(Reader *r, const char *value) {
    int64_t *dimensions = field_of(r);
    Strings parts = split_list(r->diags->arena, value, ',');
    bool valid = parts.count >= 1 && parts.count <= 3;
    for (size_t i = 0; valid && i < 3; i++)
        valid = read_count(i < parts.count ? parts.items[i] : "1", INT32_MAX, &dimensions[i]);
    return valid || refuse_value(r, value, "one to three numbers, as in 16,16");
}

static bool set_format(Reader *r, const char *value) {
    int choice = choose(r, value);
    if (choice >= 0) r->options->format = (MessageFormat)choice;
    return choice >= 0;
}

static bool set_shell(Reader *r, const char *value) {
    int choice = choose(r, value);
    r->options->command = COMMAND_COMPLETION;
    if (choice >= 0) r->options->shell = (Shell)choice;
    return choice >= 0;
}

static bool set_extension(Reader *r, const char *value) {
    (void)value;
    r->options->files.extension =
        arena_printf(r->diags->arena, ".%s", r->name + strspn(r->name, "-"));
    return true;
}

static bool set_macro(Reader *r, const char *value) {
    return string_equal(c_identifier(r->diags->arena, value), value)
               ? set_string(r, value)
               : refuse_value(r, value, "a C identifier");
}

static bool add_prefix_map(Reader *r, const char *value) {
    return strchr(value, '=') ? add_string(r, value) : refuse_value(r, value, "OLD=NEW");
}

static bool add_warning(Reader *r, const char *value) {
    WarningOption option = {value, (WarningAction)r->row->field};
    VEC_PUSH(r->diags->arena, r->options->warnings, option);
    return check_warning_option(r->diags, option);
}

/* Which architectures exist is for ptxas to say. */
static bool add_arch(Reader *r, const char *value) {
    Arch arch;
    if (string_equal(value, "native")) return r->options->native_arch = true;
    if (!string_equal(value, "all") && !string_equal(value, "all-major") &&
        !arch_parse(value, &arch))
        return refuse_value(r, value, "`native`, `all`, `all-major`, or sm_75 or newer");
    VEC_PUSH(r->diags->arena, r->options->arch_names, value);
    return true;
}

/* As nvcc's `arch=compute_90,code=[sm_90,compute_90]`. PTX is embedded whatever it says. */
static bool add_gencode(Reader *r, const char *value) {
    static const char separator[] = ",code=";
    Arena *arena = r->diags->arena;
    const char *list = strstr(value, separator);
    Arch arch;
    if (!starts_with(value, "arch=") || !list ||
        !arch_parse(
            arena_string(arena, value + strlen("arch="), (size_t)(list - value) - strlen("arch=")),
            &arch))
        return refuse_value(r, value, "arch=compute_XX,code=sm_XX, for sm_75 or newer");
    list += strlen(separator);
    list += strspn(list, "[\"");
    Strings codes = split_list(arena, arena_string(arena, list, strcspn(list, "]\"")), ',');
    VEC_EACH (code, codes)
        if (!add_arch(r, *code)) return false;
    return codes.count || refuse_value(r, value, "at least one architecture after code=");
}

static bool add_ptxas_options(Reader *r, const char *value) {
    Strings words = split_list(r->diags->arena, value, ',');
    VEC_EACH (word, words) add_string(r, *word);
    return true;
}

#define FIELD(name) offsetof(Options, name)
#define SETTING(name) FIELD(image.settings.name)

// clang-format off
const OptionRow option_rows[] = {
    {.help = "Input"},
    {"--sig", "'NAME(TYPES)'", add_selector, true, "compile NAME for these types; may be repeated", 0},
    {"--kernel", "NAME", add_selector, false, "compile NAME with the types that the file gives", 0},
    {"-D --define-macro", "NAME=EXPR", add_string, FIELD(defines), "give a name this Python value", ATTACHES},
    {"--assume-unchanged", "NAME", add_string, FIELD(assumed), "code that is not run leaves this value as it is", 0},
    {"-I --include-path", "DIR", add_string, FIELD(import_path), "look for imported modules there first", ATTACHES},

    {.help = "Output"},
    {"-o --output-file", "FILE", set_string, FIELD(output), "a .cubin, .fatbin, .o or .so, beside its .c and .h", ATTACHES},
    {"--target", "cuda|cpu", set_target, 0, "what the kernels run on (default: cuda)", 0},
    {"--machine", "x86_64|aarch64", set_machine, FIELD(image.machine), "cross-compile --target cpu for it", RARE},
    {"-arch --gpu-architecture", "sm_XX", add_arch, 0, "or native or all; may be repeated (default: sm_75)", 0},
    {"-gencode --generate-code", "arch=A,code=C", add_gencode, 0, "add the architectures in C, as in nvcc", RARE},
    {"--prefix", "NAME", set_string, FIELD(prefix), "starts every C name (default: the output's stem)", 0},
    {"--python", "FILE", set_string, FIELD(files.python), "also write a Python module for the .so", 0},
    {"--cpp", "FILE", set_string, FIELD(files.cpp), "also write a C++17 header", 0},
    {"--header", "FILE", set_string, FIELD(files.header), "write the header there", RARE},
    {"--stub", "FILE", set_string, FIELD(files.stub), "write the stub there", RARE},
    {"--no-stub", NULL, set_flag, FIELD(files.no_stub), "write no stub, and no header unless it is named", RARE},
    {"--header-if-changed", NULL, set_flag, FIELD(files.header_if_changed), "leave an unchanged header untouched", RARE},
    {"--constant", "NAME", add_string, FIELD(constants), "put this module-level value in the header", RARE},
    {"--export-macro", "NAME", set_macro, FIELD(files.export_macro), "put NAME before each function in the header", RARE},
    {"-cubin --cubin", NULL, set_extension, 0, "write a cubin, whatever the output is called", RARE},
    {"-fatbin --fatbin", NULL, set_extension, 0, "write a fatbin, which holds every architecture", RARE},
    {"-ptx --ptx", NULL, set_extension, 0, "write PTX and nothing else", RARE},
    {"--keep -keep", NULL, set_flag, FIELD(files.keeps), "also write all PTX and every cubin", RARE},
    {"--keep-dir -keep-dir", "DIR", set_string, FIELD(files.keep_folder), "as --keep, in that folder", RARE},
    {"--emit", "ast|values|ssa|ir|llvm|ptx", set_emit, 0, "print that stage instead", RARE},
    {"-MD -MMD", NULL, set_flag, FIELD(depfile.as_well), "also write a Make rule of every file read, OUT.d", 0},
    {"-M -MM", NULL, set_flag, FIELD(depfile.only), "print that rule, and write nothing else", RARE},
    {"-MF", "FILE", set_string, FIELD(depfile.path), "write the rule there", ATTACHES | RARE},
    {"-MT", "TARGET", add_string, FIELD(depfile.targets), "the rule's target, as it is; may be repeated", ATTACHES | RARE},
    {"-MP", NULL, set_flag, FIELD(depfile.has_phony_rules), "add an empty rule for each file read", RARE},

    {.help = "Code"},
    {"-O", "0|1|2|3", set_optimization, 0, "tuned variants start at 2 (default: 3)", ATTACHES},
    {"-f", "[no-]NAME", set_tuning, SETTING(tuning), "force or forbid one tuning, as in -fno-coarsen", ATTACHES | RARE},
    {"--explain", NULL, set_flag, SETTING(tuning.explains), "say which tunings each kernel got, and why", 0},
    {"--use_fast_math -use_fast_math", NULL, set_flag, SETTING(fast_math), "fastmath=True for every function", 0},
    {"--fmad -fmad", "true|false", set_fmad, 0, "fuse multiply-adds (default: true)", RARE},
    {"--promotion", "numba|numpy2", set_promotion, 0, "numpy2: literals adapt to the other operand", 0},
    {"--bounds-check", NULL, set_flag, SETTING(bounds_check), "raise IndexError for a bad index in kernels too", 0},
    {"--no-bounds-check", NULL, set_flag, SETTING(no_bounds_check), "check no index, not even in array functions", RARE},
    {"--any-random-stream", NULL, set_flag, SETTING(any_random_stream), "let seeded code draw other numbers than NumPy would", RARE},
    {"-lineinfo --generate-line-info -g", NULL, set_flag, SETTING(line_info), "line information for profilers and debuggers", 0},
    {"-G --device-debug", NULL, set_flag, SETTING(debug), "debug=True for all, --bounds-check, -O0 by default", 0},
    {"--sanitize", NULL, set_flag, SETTING(sanitize), "on the CPU, also check barriers and shared memory", 0},
    {"-ffile-prefix-map", "OLD=NEW", add_prefix_map, FIELD(image.prefix_maps), "rewrite the paths in line information", RARE},
    {"-maxrregcount --maxrregcount", "N", set_registers, SETTING(max_registers), "make each thread fit in N registers", RARE},
    {"-Xptxas --ptxas-options", "OPTION,...", add_ptxas_options, FIELD(image.ptxas_options), "pass options to ptxas", RARE},
    {"--cuda-path", "DIR", set_string, FIELD(cuda_path), "where bin/ptxas and nvvm/libdevice are", 0},

    {.help = "Checks"},
    {"--check", NULL, set_command, COMMAND_CHECK, "compile the files in parallel and write no code", 0},
    {"--report", "FILE", set_string, FIELD(ci.report), "write resources and the C interface as JSON", 0},
    {"-res-usage --resource-usage", NULL, set_flag, FIELD(ci.shows_resources), "show each kernel's registers and memory", 0},
    {"--max-registers", "N", set_registers, FIELD(ci.max_registers), "fail if a kernel needs more registers", RARE},
    {"--check-abi", "FILE", set_string, FIELD(ci.abi_baseline), "fail if the C interface is not that of this report", RARE},
    {"--junit", "FILE", set_string, FIELD(ci.junit), "write the results as JUnit XML", RARE},

    {.help = "Messages"},
    {"--diagnostics-format -fdiagnostics-format", "gcc|msvs|json|sarif|github", set_format, 0, "the form of messages (default: gcc)", 0},
    {"-Werror", NULL, set_flag, FIELD(warnings_are_errors), "fail on warnings", 0},
    {"-Werror=", "NAME", add_warning, WARN_AS_ERROR, "fail on one kind of warning, as in -Werror=spill", ATTACHES},
    {"-Wno-error=", "NAME", add_warning, WARN_NOT_AS_ERROR, "except one kind from -Werror", ATTACHES | RARE},
    {"-W", "NAME", add_warning, WARN_ON, "turn on one kind of warning, or all", ATTACHES | RARE},
    {"-Wno-", "NAME", add_warning, WARN_OFF, "silence one kind of warning", ATTACHES},
    {"-w --disable-warnings", NULL, set_flag, FIELD(no_warnings), "silence all warnings", RARE},
    {"-v --verbose", NULL, set_flag, FIELD(verbose), "show the programs that are run", RARE},
    {"--time-report -ftime-report", NULL, set_flag, FIELD(time_report), "show the time that each stage took", RARE},

    {.help = "With run"},
    {"--grid", "X,Y,Z", set_dimensions, FIELD(run.grid), "blocks (default: 1)", 0},
    {"--block", "X,Y,Z", set_dimensions, FIELD(run.block), "threads in a block (default: 1)", 0},
    {"--shared", "BYTES", set_shared, FIELD(run.shared_bytes), "dynamic shared memory", 0},
    {"--out", "DIR", set_string, FIELD(run.out_folder), "save written arrays there instead of printing them", 0},
    {"--variant", "NAME", set_string, FIELD(run.variant), "force a variant wherever its guard holds", RARE},
    {"--seed", "N", set_seed, FIELD(run.seed), "for an array function's random numbers (default: 0)", RARE},
    {"--time", NULL, set_flag, FIELD(run.times), "show median time, bandwidth, registers, occupancy", 0},

    {.help = "Information"},
    {"--list", NULL, set_command, COMMAND_LIST, "show what each file offers to compile", 0},
    {"--builtins", NULL, set_command, COMMAND_BUILTINS, "list what device code can use", 0},
    {"--json", NULL, set_flag, FIELD(json), "with --list or --builtins: as JSON", RARE},
    {"--cmake-dir", NULL, set_command, COMMAND_CMAKE_DIR, "print the folder of the CMake package", 0},
    {"--make-dir", NULL, set_command, COMMAND_MAKE_DIR, "print the folder of pyk2cubin.mk", 0},
    {"--completion", "bash|zsh|fish", set_shell, 0, "print the script that completes these options", RARE},
    {"--man", NULL, set_command, COMMAND_MANUAL, "print the manual page, as roff", RARE},
    {"--version -V", NULL, set_command, COMMAND_VERSION, "show the versions of pyk2cubin and its tools", 0},
    {"--help -h", NULL, set_command, COMMAND_HELP, "show the common options", RARE},
    {"--help-all", NULL, set_command, COMMAND_HELP_ALL, "show every option", 0},
    {0},
};
// clang-format on

Strings option_names(Arena *arena, const OptionRow *row) {
    return split_list(arena, row->names, ' ');
}
