#include "cmd/warnings.h"

const WarningKind warning_kinds[] = {
    {"default-argument", "a function is run with its defaults, to find a kernel inside it", false},
    {"double-promotion", "float literals push a float32 kernel's loop into float64", false},
    {"inferred-types", "a kernel's types come from a launch", false},
    {"missing-folder", "-I names no folder", false},
    {"method-left-out", "a public method of a handle's class cannot be compiled", false},
    {"mixed-sign", "a variable is uint64 on one path and signed on another", false},
    {"ptxas", "ptxas warns", false},
    {"serial-loop", "a loop of an array function runs on one GPU thread", false},
    {"spill", "a kernel spills registers to memory; off unless asked for", true},
    {"unassigned", "a variable is read where no assignment reaches it", false},
    {"unknown-decorator", "a decorator that cannot be found is taken for @cuda.jit", false},
    {"unknown-option", "cuda.jit is given an option that it ignores", false},
    {"unused-define", "nothing reads a -D, or assigns an --assume-unchanged", false},
    {"unused-value", "a statement in device code does nothing", false},
    {0},
};

static const WarningKind *find_kind(const char *name) {
    const WarningKind *kind = warning_kinds;
    while (kind->name && !string_equal(kind->name, name)) kind++;
    return kind;
}

static bool turns_on_all(WarningOption option) {
    return option.action == WARN_ON &&
           (string_equal(option.name, "all") || string_equal(option.name, "extra"));
}

bool check_warning_option(Diags *diags, WarningOption option) {
    if (option.action == WARN_OFF || turns_on_all(option) || find_kind(option.name)->name)
        return true;
    Suggestion meant = {.word = option.name};
    for (const WarningKind *kind = warning_kinds; kind->name; kind++)
        suggestion_offer(&meant, kind->name);
    suggestion_offer(&meant, "error");
    Diag *diag = diag_error(diags, (Span){0}, "there is no warning called `%s`", option.name);
    if (meant.best)
        diag_help(diag, "did you mean `%s`?", meant.best);
    else
        diag_help(diag, "`man pyk2cubin` lists the warnings");
    return false;
}

/* Sets the severity of a warning or remark, and says whether it is shown. A remark with no name is
 * one that an option asked for, such as --explain. */
static bool settle(Diag *diag, const Options *options) {
    if (!diag->name && diag->severity == SEVERITY_REMARK) return true;
    const char *name = diag->name ? diag->name : "";
    bool is_on = !find_kind(name)->is_off_by_default;
    bool fails = options->warnings_are_errors && diag->severity == SEVERITY_WARNING,
         is_gate = false;
    VEC_EACH (option, options->warnings) {
        if (!string_equal(option->name, name) && !turns_on_all(*option)) continue;
        if (option->action != WARN_NOT_AS_ERROR) is_on = option->action != WARN_OFF;
        if (option->action >= WARN_AS_ERROR) is_gate = fails = option->action == WARN_AS_ERROR;
    }
    if (fails) diag->severity = SEVERITY_ERROR;
    return is_on && (is_gate || !options->no_warnings);
}

void apply_warning_options(Diags *diags, const Options *options) {
    size_t kept = 0;
    VEC_EACH (diag, diags->list)
        if ((*diag)->severity == SEVERITY_ERROR || settle(*diag, options))
            diags->list.items[kept++] = *diag;
    diags->list.count = kept;
}
