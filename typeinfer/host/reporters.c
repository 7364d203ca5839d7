/* Logging, warnings and progress bars change no value, so a host function leaves them out. Each of
 * their objects is a *silent* bundle, whose attributes and results are silent too. */
#include <string.h>

#include "typeinfer/host/host.h"
#include "typeinfer/overload.h"

bool is_reporter(const char *module) {
    return module &&
           (has_word(" logging warnings tqdm loguru ", module) || starts_with(module, "tqdm."));
}

bool is_silent(const Type *type) {
    return is_bundle(type, "silent");
}

Operand silent_value(Typer *t, const char *name) {
    const char *last = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    return bundle(t, "silent",
                  OPERANDS(string_operand(t, has_word(" tqdm trange ", last) ? last : "")));
}

/* A progress bar over something is that thing. */
Operand call_silent(Typer *t, Operand callee, const Call *call) {
    const char *name = member(callee, 0).type->name;
    Operands positional = {call->args.items, call->args.count - call->keywords.count, 0};
    if (!positional.count || !*name) return silent_value(t, "");
    return string_equal(name, "trange") ? apply(t, "builtins.range", positional)
                                        : positional.items[0];
}
