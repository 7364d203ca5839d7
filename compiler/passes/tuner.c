#include "compiler/passes/tuner.h"

bool is_forbidden(const Tuner *t, TuningKind kind) {
    return t->tuning->of[kind].policy == TUNE_NEVER;
}

bool is_forced(const Tuner *t, TuningKind kind) {
    return t->tuning->of[kind].policy == TUNE_WHEREVER_LEGAL;
}

void explain(const Tuner *t, TuningKind kind, Span span, const char *format, ...) {
    if (!t->tuning->explains || !t->diags) return;
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(t->arena, format, args);
    va_end(args);
    diag_warning(t->diags, NULL, span, "%s [-f%s]", text, tuning_name(kind))->severity =
        SEVERITY_REMARK;
}
