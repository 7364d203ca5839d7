/* Says why an entry point, or a file, cannot be compiled. */
#include "frontend/entry/search.h"

static bool check_overload(Compiler *c, const Entry *entry, const Overload *overload) {
    const Signature *signature = &overload->signature;
    size_t count = parameter_names(c->arena, entry->jit->function).count;
    size_t given = signature->parameters.count;
    if (given > count || (given < count && !entry->jit->function->defaults.items[given])) {
        diag_error(
            &c->diags, overload->span, "this signature has %zu parameter%s, but `%s` has %zu",
            signature->parameters.count, plural(signature->parameters.count), entry->name, count);
        return false;
    }
    if (!signature->result || signature->result == type_none) return true;
    diag_help(diag_error(&c->diags, overload->span, "a kernel cannot return `%s`",
                         type_name(c->arena, signature->result)),
              "declare it `void(...)` and store the result into an array, or add `device=True`");
    return false;
}

bool check_entry(const EntrySearch *s, const Entry *entry) {
    Compiler *c = s->c;
    const Jit *jit = entry->jit;
    if (jit->warning) diags_add_copy(&c->diags, jit->warning);
    if (jit->problem) {
        diags_add_copy(&c->diags, jit->problem);
        return false;
    }
    if (entry->types_from == TYPES_MISSING) {
        diag_help(diag_error(&c->diags, jit->function->tree->as.def->name_span,
                             "the types of `%s`'s parameters are not known", entry->name),
                  "give them with --sig '%s(TYPES)'", entry->name);
        return false;
    }
    VEC_EACH (overload, entry->overloads)
        if (!check_overload(c, entry, overload)) return false;
    return true;
}

void report_no_entries(const EntrySearch *s) {
    diag_help(diag_error(&s->c->diags, (Span){s->module->source, 0, 0}, "this file has no kernel"),
              "decorate a kernel with `@cuda.jit`");
}
