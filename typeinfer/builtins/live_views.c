#include "typeinfer/builtins/live_views.h"

#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/classes/boxes.h"

static Operand part_of(Typer *t, Operand source, Operand part) {
    source = opened(t, source);
    if (part.type == type_none) return source;
    Operand method = get_attribute(t, source, part.type->name);
    return is_error(method.type) ? method : call_operand(t, method, &(Call){0});
}

Operand live_view(Typer *t, Operand source, Operand part, const LateVariable *variable) {
    const Type *container = opened(t, source).type;
    if (is_local_dict(container) && part.type == type_none) part = string_operand(t, "keys");
    Operand first = part_of(t, source, part);
    if (!is_container(container)) return first;
    return composite(t, (Type){TYPE_BUNDLE, .name = intern(t->c, "view"), .object = variable},
                     OPERANDS(first, source, part));
}

Operand current_items(Typer *t, Operand view) {
    Operand source = member(view, VIEW_SOURCE);
    if (source.type->kind != TYPE_CONFLICT) return part_of(t, source, member(view, VIEW_PART));
    report_conflict(t, source.type, "what this loop is over");
    return error_operand();
}

/* The current items; or the first ones, if they cannot be had. */
static Operand checked_items(Typer *t, Operand view) {
    Operand first = member(view, VIEW_FIRST), now = current_items(t, view);
    if (is_error(now.type)) return first;
    IrNode *differs = ir_binary(&t->b, IR_NE, sequence_length(t, first), sequence_length(t, now));
    ir_check(
        &t->b, differs, "RuntimeError",
        member(view, VIEW_PART).type == type_none
            ? "a list changed size during a loop over it; loop over a copy, or over its indices"
            : "dictionary changed size during iteration",
        (IrNodes){0});
    return ir_is_integer(differs, true) ? first : now;
}

Operand item_of_view(Typer *t, Operand view, IrNode *n) {
    return sequence_item(t, checked_items(t, view), n);
}

void require_same_lengths(Typer *t, Operand iterable) {
    if (is_live_view(iterable.type)) {
        checked_items(t, iterable);
    } else if (iterable.type->kind == TYPE_BUNDLE && is_iterable(iterable.type)) {
        Operands parts = members(t, iterable);
        VEC_EACH (part, parts) require_same_lengths(t, *part);
    }
}

static Operand make_view(Typer *t, const Call *call) {
    return live_view(t, call->args.items[0], call->args.items[1], NULL);
}

const Builtin live_view_rows[] = {
    {"_pyk.view", "any any -> ?", TYPER(make_view), .flags = BUILTIN_RAW},
    {0},
};
