#include "cmd/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/base/process.h"

typedef struct OptionRow OptionRow;

typedef struct {
    Diags *diags;
    Options *options;
    const OptionRow *row;
} Reader;

/* `value` is NULL for a flag. False after reporting. */
typedef bool OptionSetter(Reader *r, const char *value);

struct OptionRow {
    const char *name;
    const char *placeholder; /* of its value; NULL for a flag */
    OptionSetter *set;
    size_t field;     /* the offset in Options, or a value, for a setter that several rows share */
    const char *help; /* NULL for other spellings of the row before */
    bool attaches;    /* the value may follow with nothing between, as in -O2 */
};

static bool refuse(Reader *r, const char *value, const char *expected) {
    diag_error(r->diags, (Span){0}, "%s takes %s, not `%s`", r->row->name, expected, value);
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
    return *value || refuse(r, value, "a value");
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
    refuse(r, value, r->row->placeholder);
    return -1;
}

static bool set_target(Reader *r, const char *value) {
    int choice = choose(r, value);
    r->options->image.settings.target = choice == 1 ? TARGET_CPU : TARGET_CUDA;
    return r->options->has_target = choice >= 0;
}

static bool set_emit(Reader *r, const char *value) {
    r->options->emit = (Emit)(choose(r, value) + 1);
    return r->options->emit != EMIT_FILES;
}

static bool set_optimization(Reader *r, const char *value) {
    int choice = choose(r, value);
    r->options->image.settings.optimization = (unsigned)choice;
    return choice >= 0;
}

static bool set_fmad(Reader *r, const char *value) {
    int choice = choose(r, value);
    r->options->image.settings.no_fma = choice == 1;
    return choice >= 0;
}

static bool set_promotion(Reader *r, const char *value) {
    int choice = choose(r, value);
    r->options->image.settings.kernel_rules = choice == 1 ? RULES_WEAK_LITERALS : RULES_NUMBA;
    return choice >= 0;
}

static bool set_tuning(Reader *r, const char *value) {
    const char *expected = tuning_apply(r->diags->arena, field_of(r), value);
    return !expected || refuse(r, value, expected);
}

static bool read_count(const char *text, int64_t most, int64_t *count) {
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return end != text && !*end && !errno && *count >= 0 && *count <= most;
}

static bool set_shared(Reader *r, const char *value) {
    return read_count(value, UINT32_MAX, field_of(r)) || refuse(r, value, "a number of bytes");
}

static bool set_registers(Reader *r, const char *value) {
    int64_t count;
    if (!read_count(value, 255, &count) || !count)
        return refuse(r, value, "a number from 1 to 255");
    r->options->image.settings.max_registers = (unsigned)count;
    return true;
}

static bool set_dimensions(Reader *r, const char *value) {
    int64_t *dimensions = field_of(r);
    Strings parts = split_list(r->diags->arena, value, ',');
    bool valid = parts.count >= 1 && parts.count <= 3;
    for (size_t i = 0; valid && i < 3; i++)
        valid = read_count(i < parts.count ? parts.items[i] : "1", INT32_MAX, &dimensions[i]);
    return valid || refuse(r, value, "one to three numbers, as in 16,16");
}

static bool add_arch(Reader *r, const char *value) {
    Archs *archs = &r->options->image.archs;
    Arch arch;
    if (string_equal(value, "native")) return r->options->native_arch = true;
    if (!arch_parse(value, &arch))
        return refuse(r, value,
                      arena_printf(r->diags->arena, "`native` or one of %s",
                                   known_arch_names(r->diags->arena)));
    VEC_EACH (known, *archs)
        if (known->sm == arch.sm && known->suffix == arch.suffix) return true;
    VEC_PUSH(r->diags->arena, *archs, arch);
    return true;
}

static bool add_ptxas_options(Reader *r, const char *value) {
    Strings words = split_list(r->diags->arena, value, ',');
    VEC_EACH (word, words) add_string(r, *word);
    return true;
}

#define FIELD(name) offsetof(Options, name)

/* A row with no name is a heading in the help. */
static const OptionRow rows[] = {
    {.help = "Input"},
    {"--sig", "'NAME(TYPES)'", add_selector, true, "compile NAME for these types; may be repeated",
     false},
    {"--kernel", "NAME", add_selector, false, "compile NAME with the types that the file gives",
     false},
    {"-D", "NAME=EXPR", add_string, FIELD(defines), "give a name this Python value", true},
    {"-I", "DIR", add_string, FIELD(import_path),
     "look for imported modules there, before PYTHONPATH", true},
    {.help = "Output"},
    {"-o", "FILE", set_string, FIELD(output),
     "the cubin or object file; FILE's .c and .h go beside it", true},
    {"--target", "cuda|cpu", set_target, 0, "what the kernels run on (default: cuda)", false},
    {"-arch", "sm_XX|native", add_arch, 0, "a GPU architecture; may be repeated (default: sm_75)",
     false},
    {"--prefix", "NAME", set_string, FIELD(prefix),
     "the start of every C name (default: the output's stem)", false},
    {"--emit", "ast|ssa|ir|llvm|ptx", set_emit, 0, "print that stage instead", false},
    {"--check", NULL, set_command, COMMAND_CHECK, "compile each file and write nothing", false},
    {"--list", NULL, set_command, COMMAND_LIST, "show what each file offers to compile", false},
    {"--json", NULL, set_flag, FIELD(json), "with --list or --builtins: as JSON", false},
    {.help = "Code"},
    {"-O", "0|1|2|3", set_optimization, 0, "optimisation; tuned variants start at 2 (default: 3)",
     true},
    {"-f", "[no-]NAME", set_tuning, FIELD(image.settings.tuning),
     "force or forbid one tuning, as in -fno-coarsen", true},
    {"--explain", NULL, set_flag, FIELD(image.settings.tuning.explains),
     "say which tunings each kernel got, and why not more", false},
    {"--use_fast_math", NULL, set_flag, FIELD(image.settings.fast_math),
     "fastmath=True for every function", false},
    {"--fmad", "true|false", set_fmad, 0, "fuse multiply-adds (default: true)", false},
    {"--promotion", "numba|numpy2", set_promotion, 0, "numpy2: literals adapt to the other operand",
     false},
    {"--bounds-check", NULL, set_flag, FIELD(image.settings.bounds_check),
     "raise IndexError for an index outside its array", false},
    {"-lineinfo", NULL, set_flag, FIELD(image.settings.line_info), "line information for profilers",
     false},
    {"-maxrregcount", "N", set_registers, 0, "the most registers for each thread", false},
    {"-Xptxas", "OPTION,...", add_ptxas_options, FIELD(image.ptxas_options),
     "pass options to ptxas", false},
    {"--cuda-path", "DIR", set_string, FIELD(cuda_path), "where bin/ptxas and nvvm/libdevice are",
     false},
    {.help = "Messages"},
    {"-Werror", NULL, set_flag, FIELD(warnings_are_errors), "fail on warnings", false},
    {"-Wno-", "NAME", add_string, FIELD(silenced_warnings), "silence one kind of warning", true},
    {"-w", NULL, set_flag, FIELD(no_warnings), "silence all warnings", false},
    {.help = "run"},
    {"--grid", "X,Y,Z", set_dimensions, FIELD(run.grid), "blocks (default: 1)", false},
    {"--block", "X,Y,Z", set_dimensions, FIELD(run.block), "threads in a block (default: 1)",
     false},
    {"--shared", "BYTES", set_shared, FIELD(run.shared_bytes), "dynamic shared memory", false},
    {"--out", "DIR", set_string, FIELD(run.out_folder),
     "save written arrays there instead of printing them", false},
    {"--variant", "NAME", set_string, FIELD(run.variant),
     "force a variant wherever its guard holds", false},
    {.help = "About"},
    {"--builtins", NULL, set_command, COMMAND_BUILTINS, "list what device code can use", false},
    {"--version", NULL, set_command, COMMAND_VERSION,
     "show the versions of pyk2cubin and its tools", false},
    {"--help", NULL, set_command, COMMAND_HELP, "show this", false},
    {"-h", NULL, set_command, COMMAND_HELP, NULL, false},
};

void print_help(Text *out) {
    text_add(out, "Compiles Numba CUDA kernels ahead of time to a cubin, a C stub and a header.\n\n"
                  "usage: pyk2cubin FILE.py [-o OUT.cubin] [OPTION...]\n"
                  "       pyk2cubin --check FILE.py... [OPTION...]\n"
                  "       pyk2cubin --list [--json] FILE.py... [OPTION...]\n"
                  "       pyk2cubin run FILE.py NAME [ARGUMENT...] [OPTION...]\n");
    for (const OptionRow *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (!row->name) text_addf(out, "\n%s:\n", row->help);
        if (!row->name || !row->help) continue;
        const char *gap = !row->placeholder || ends_with(row->name, "-") ? "" : " ";
        text_addf(out, "  %-28s %s\n",
                  arena_printf(out->arena, "%s%s%s", row->name, gap,
                               row->placeholder ? row->placeholder : ""),
                  row->help);
    }
}

/* Sets `*value` to the part of `word` that is its value, if any is. */
static const OptionRow *find_row(const char *word, const char **value) {
    const OptionRow *found = NULL;
    for (const OptionRow *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (!row->name || !starts_with(word, row->name)) continue;
        const char *rest = word + strlen(row->name);
        if (*rest && !(row->placeholder && (row->attaches || *rest == '='))) continue;
        if (found && strlen(found->name) > strlen(row->name)) continue;
        *value = !*rest ? NULL : row->attaches ? rest : rest + 1;
        found = row;
    }
    return found;
}

static bool report_unknown(Diags *diags, const char *word) {
    Suggestion meant = {.word = arena_string(diags->arena, word, strcspn(word, "="))};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].name) suggestion_offer(&meant, rows[i].name);
    Diag *diag = diag_error(diags, (Span){0}, "unknown option `%s`", word);
    if (meant.best)
        diag_help(diag, "did you mean `%s`?", meant.best);
    else
        diag_help(diag, "`pyk2cubin --help` lists the options");
    return false;
}

/* A kernel's argument may be a negative number. */
static bool is_option(const Options *options, const char *word) {
    if (word[0] != '-' || !word[1]) return false;
    bool is_number =
        strchr("0123456789.", word[1]) || string_equal(word, "-inf") || string_equal(word, "-nan");
    return !is_number || options->command != COMMAND_RUN;
}

static bool has_right_operands(Diags *diags, const Options *options) {
    size_t count = options->operands.count;
    const char *problem = NULL;
    if (options->command <= COMMAND_RUN && count == 0)
        problem = "no input file";
    else if (options->command == COMMAND_COMPILE && count > 1)
        problem = "only one file can be compiled at a time; --check takes several";
    else if (options->command == COMMAND_RUN && count < 2)
        problem = "`run` needs the name of a kernel after the file";
    else if (options->json && options->command != COMMAND_LIST &&
             options->command != COMMAND_BUILTINS)
        problem = "--json goes with --list or --builtins";
    if (problem)
        diag_help(diag_error(diags, (Span){0}, "%s", problem),
                  "`pyk2cubin --help` shows the usage");
    return !problem;
}

bool parse_options(Diags *diags, Strings words, Options *options) {
    *options = (Options){.image = {.settings = {.optimization = 3}, .stop = STOP_AT_BINARY},
                         .run = {.grid = {1, 1, 1}, .block = {1, 1, 1}}};
    bool only_operands = false, runs = words.count && string_equal(words.items[0], "run");
    if (runs) options->command = COMMAND_RUN;
    for (size_t i = runs; i < words.count; i++) {
        const char *word = words.items[i], *value = NULL;
        if (only_operands || !is_option(options, word)) {
            VEC_PUSH(diags->arena, options->operands, word);
        } else if (string_equal(word, "--")) {
            only_operands = true;
        } else {
            Reader reader = {diags, options, find_row(word, &value)};
            if (!reader.row) return report_unknown(diags, word);
            if (reader.row->placeholder && !value && ++i == words.count)
                return refuse(&reader, "", reader.row->placeholder);
            if (!reader.row->set(&reader,
                                 value || !reader.row->placeholder ? value : words.items[i]))
                return false;
        }
    }
    return has_right_operands(diags, options);
}
