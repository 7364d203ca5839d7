/* Reads the command line by the table of options. */
#include <string.h>

#include "cmd/options/option_files.h"
#include "cmd/options/table.h"
#include "compiler/base/file.h"

/* Finds the longest name that starts `word`. Returns the part of `word` that is its value, if any.
 */
static const char *find_row(Reader *r, const char *word) {
    const char *value = NULL;
    for (const OptionRow *row = option_rows; row->help; row++) {
        Strings names = option_names(r->diags->arena, row);
        VEC_EACH (name, names) {
            if (!starts_with(word, *name) || (r->row && strlen(r->name) > strlen(*name))) continue;
            const char *rest = word + strlen(*name);
            bool attaches = row->traits & ATTACHES && name == names.items;
            if (*rest && !(row->placeholder && (attaches || *rest == '='))) continue;
            value = !*rest ? NULL : attaches ? rest : rest + 1;
            r->row = row;
            r->name = *name;
        }
    }
    return value;
}

static bool report_unknown(Diags *diags, const char *word) {
    Suggestion meant = {.word = arena_string(diags->arena, word, strcspn(word, "="))};
    const char *longer = NULL;
    for (const OptionRow *row = option_rows; row->help; row++) {
        Strings names = option_names(diags->arena, row);
        VEC_EACH (name, names) {
            suggestion_offer(&meant, *name);
            if (!longer && strlen(meant.word) > 3 && starts_with(*name, meant.word)) longer = *name;
        }
    }
    Diag *diag = diag_error(diags, (Span){0}, "unknown option `%s`", word);
    if (longer && string_equal(longer, meant.word))
        diag_help(diag, "`%s` takes no value", longer);
    else if (meant.best || longer)
        diag_help(diag, "did you mean `%s`?", longer ? longer : meant.best);
    else
        diag_help(diag, "`pyk2cubin --help-all` lists the options");
    return false;
}

/* A kernel's argument may be a negative number. */
static bool is_option(const Options *options, const char *word) {
    if (word[0] != '-' || !word[1]) return false;
    bool is_number =
        strchr("0123456789.", word[1]) || string_equal(word, "-inf") || string_equal(word, "-nan");
    return !is_number || options->command != COMMAND_RUN;
}

static const char *wrong_operands(const Options *options) {
    size_t count = options->operands.count;
    if (options->command <= COMMAND_RUN && count == 0) return "no input file";
    if (options->command == COMMAND_COMPILE && count > 1)
        return "only one file can be compiled at a time; --check takes several";
    if (options->command == COMMAND_RUN && count < 2)
        return "`run` needs the name of a kernel after the file";
    return NULL;
}

/* An option that would silently do nothing is a mistake, above all a gate. */
static const char *wrong_company(const Options *options) {
    const DepfileOptions *depfile = &options->depfile;
    const CiOptions *ci = &options->ci;
    const char *extension = options->files.extension;
    bool is_cpu = options->image.settings.target == TARGET_CPU;
    bool assembles =
        options->command <= COMMAND_CHECK && options->emit == EMIT_FILES && !depfile->only;
    if (options->json && options->command != COMMAND_LIST && options->command != COMMAND_BUILTINS)
        return "--json goes with --list or --builtins; for messages, use --diagnostics-format=json";
    if (options->run.times && options->command < COMMAND_RUN)
        return "--time goes with `run`; for the compiler's own time, use --time-report";
    if ((depfile->path || depfile->targets.count || depfile->has_phony_rules) && !depfile->only &&
        !depfile->as_well)
        return "-MF, -MT and -MP go with -MD or -M";
    if (options->command == COMMAND_CHECK && (options->emit != EMIT_FILES || depfile->only))
        return "--check compiles all the way, so it cannot go with --emit, -ptx or -M";
    if ((ci->report || ci->junit || ci->abi_baseline || ci->max_registers || ci->shows_resources) &&
        !assembles)
        return "reports and their gates go with --check or a full compile";
    if (!is_cpu && options->image.settings.sanitize)
        return "--sanitize goes with --target cpu; on a GPU, use -lineinfo and compute-sanitizer";
    if (is_cpu && ci->max_registers) return "--max-registers goes with --target cuda";
    if (is_cpu && extension && !string_equal(extension, ".cubin"))
        return "a fatbin or PTX goes with --target cuda";
    if (options->files.no_stub && options->files.stub)
        return "--stub and --no-stub contradict each other";
    if (options->image.settings.bounds_check && options->image.settings.no_bounds_check)
        return "--bounds-check and --no-bounds-check contradict each other";
    return NULL;
}

static void fill_in_defaults(Options *options) {
    FileOptions *files = &options->files;
    const char *named =
        options->output && options->emit == EMIT_FILES ? path_extension(options->output) : "";
    if (!files->extension && (string_equal(named, ".fatbin") || string_equal(named, ".ptx")))
        files->extension = named;
    if (files->extension && string_equal(files->extension, ".ptx")) options->emit = EMIT_PTX;
    Settings *settings = &options->image.settings;
    if (settings->debug && !options->has_optimization) settings->optimization = 0;
    settings->bounds_check |= (settings->debug || settings->sanitize) && !settings->no_bounds_check;
    if (settings->sanitize && options->command == COMMAND_RUN && !options->has_target) {
        settings->target = TARGET_CPU;
        options->has_target = true;
    }
}

static bool read_words(Diags *diags, Strings words, Options *options) {
    bool only_operands = false, runs = words.count && string_equal(words.items[0], "run");
    if (runs) options->command = COMMAND_RUN;
    for (size_t i = runs; i < words.count; i++) {
        const char *word = words.items[i];
        if (only_operands || !is_option(options, word)) {
            VEC_PUSH(diags->arena, options->operands, word);
        } else if (string_equal(word, "--")) {
            only_operands = true;
        } else {
            Reader reader = {.diags = diags, .options = options};
            const char *value = find_row(&reader, word);
            if (!reader.row) return report_unknown(diags, word);
            bool takes_next = reader.row->placeholder && !value;
            if (takes_next && ++i == words.count)
                return refuse_value(&reader, "", reader.row->placeholder);
            if (!reader.row->set(&reader, takes_next ? words.items[i] : value)) return false;
        }
    }
    return true;
}

bool parse_options(Diags *diags, Strings words, Options *options) {
    *options = (Options){.image = {.settings = {.optimization = 3}, .stop = STOP_AT_BINARY},
                         .run = {.grid = {1, 1, 1}, .block = {1, 1, 1}}};
    Strings expanded = {0};
    if (!expand_option_files(diags, words, &expanded, &options->option_files) ||
        !read_words(diags, expanded, options))
        return false;
    fill_in_defaults(options);
    const char *problem = wrong_operands(options);
    if (!problem) problem = wrong_company(options);
    if (problem)
        diag_help(diag_error(diags, (Span){0}, "%s", problem),
                  "`pyk2cubin --help` shows the usage");
    return !problem;
}
