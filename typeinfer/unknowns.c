#include "typeinfer/unknowns.h"

#include <ctype.h>
#include <string.h>

#include "typeinfer/host/host.h"

/* A function in a library is as unknown as the library, so only the source has its whole name. */
static const char *with_attributes(Arena *arena, const char *spelling, Span span) {
    const char *rest = span.source ? span.source->text.data + span.end : "";
    int length = 0;
    while (*rest == '.' &&
           (isalnum((unsigned char)rest[length]) || rest[length] == '_' || rest[length] == '.'))
        length++;
    return arena_printf(arena, "%s%.*s", spelling, length, rest);
}

static Operand from_native_code(Typer *t, const Object *unknown, const char *spelling) {
    const char *name = with_attributes(t->arena, spelling, t->b.span);
    Diag *diag = report(t, "`%s` is native code, which device code cannot call", name);
    note_unknown(diag, unknown);
    diag_help(diag, "replace it with a Python function or a lambda: `-D %s=FUNCTION`",
              supplying_name(t->inference->ev, t->function->owner, name));
    return error_operand();
}

static bool is_called(Span use) {
    Bytes text = span_text(use);
    return text.data && text.data[text.size] == '(';
}

static void advise(Typer *t, Diag *diag, const Object *unknown, const char *spelling) {
    Evaluator *ev = t->inference->ev;
    const char *name = supplying_name(ev, t->function->owner, spelling);
    const char *assumable = unknown->as.unknown.assumable;
    Cause cause = unknown->as.unknown.cause;
    if (assumable && !folder_of_missing_module(ev, unknown))
        diag_help(diag,
                  "if that code leaves it as it is, say so with `--assume-unchanged %s`; else "
                  "supply it with `-D %s=VALUE`",
                  assumable, name);
    else if (cause == CAUSE_STANDARD_MODULE && is_called(diag->span))
        diag_help(diag, "%s",
                  string_equal(unknown->as.unknown.subject, "random")
                      ? "use the generators of `numba.cuda.random`"
                      : "call it on the host, and pass the result to the kernel as an argument");
    else if (cause == CAUSE_MISSING_MODULE)
        diag_help(diag, "add the module's folder with `%s`, or supply the value with `-D %s=VALUE`",
                  import_option(ev, unknown), name);
    else
        diag_help(diag, "supply it with `-D %s=VALUE`, or pass it to the kernel as an argument",
                  name);
}

Operand report_unknown(Typer *t, const Object *unknown, const char *name) {
    if (name && unknown->as.unknown.cause == CAUSE_NATIVE_CODE)
        return from_native_code(t, unknown, name);
    if (name && is_host_code(t) && is_reporter(unknown->as.unknown.subject))
        return silent_value(t, name);
    const char *whole = name ? with_attributes(t->arena, name, t->b.span) : NULL;
    Span use = t->b.span;
    if (name) use.end += (uint32_t)(strlen(whole) - strlen(name));
    if (name && is_host_code(t) && is_input_or_output(unknown->as.unknown.subject) &&
        is_called(use))
        return refuse_input_or_output(t, whole);
    if (!name) {
        Diag *diag = report(t, "%s", unknown->as.unknown.reason);
        diag_help(diag, "write the value out, or pass it to the kernel as an argument");
        blame_unknown(diag, unknown);
        return error_operand();
    }
    Diag *diag = report(t, "the value of `%s` is not known at compile time", name);
    note_unknown(diag, unknown);
    advise(t, diag, unknown, name);
    return error_operand();
}
