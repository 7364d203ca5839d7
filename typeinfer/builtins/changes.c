/* Changes to lists and dicts. frontend/ssa/containers.c marks the one that a variable *owns*. A
 * change to that gives a bundle of the new value and the call's own result, and the variable is
 * rebound. */
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/sharing.h"

bool is_container(const Type *type) {
    return is_any_list(type) || is_local_dict(type);
}

bool changes_container(Typer *t, const char *method) {
    return builtin_rows(t->inference, arena_printf(t->arena, "owned.%s", method)).count;
}

static Operand own(Typer *t, const Call *call) {
    return is_container(call->args.items[0].type) ? bundle(t, "owned", call->args)
                                                  : call->args.items[0];
}

static Operand changed(Typer *t, Operand container, Operand result) {
    return bundle(t, "changed", OPERANDS(container, result));
}

static Operand after(Typer *t, const Call *call) {
    Operand outcome = call->args.items[1];
    return tuple_of(t, is_bundle(outcome.type, "changed") ? members(t, outcome) : call->args);
}

/* Whether the untyped value is a new array that is yet to be filled. */
static bool is_workspace(const IrNode *value) {
    if (value && value->op == IR_PY_READ) value = value->as.py.detail;
    const IrNode *callee = value && value->op == IR_PY_CALL ? value->args.items[0] : NULL;
    return callee && (callee->op == IR_PY_ATTRIBUTE || callee->op == IR_PY_GLOBAL) &&
           has_word(" empty empty_like full full_like ones ones_like zeros zeros_like ",
                    callee->as.py.name);
}

static Operand append(Typer *t, const Call *call) {
    Operand list = member(call->args.items[0], 0), token = member(call->args.items[0], 1);
    if (!is_any_list(list.type)) return DECLINED;
    if (is_growing_list(list.type) && call->sources.count > 1)
        t->inference->wishes += is_workspace(call->sources.items[1]);
    bool is_reserved = token.type->object && map_get(&t->reservations, token.type->object);
    return changed(t, list_with(t, list, call->args.items[1], is_reserved),
                   constant_operand(type_none));
}

/* The row names a function of the prelude, which returns the new value and the result. */
static Operand change_in_prelude(Typer *t, const Call *call) {
    if (!call->args.count || !is_bundle(call->args.items[0].type, "owned")) return DECLINED;
    Call own = *call;
    own.args.items[0] = member(call->args.items[0], 0);
    const char *name = arena_printf(t->arena, "expressions/%s.%s",
                                    is_any_list(own.args.items[0].type) ? "lists" : "dicts",
                                    call->row->lowering.name);
    if (!(call->row->lowering.code >> is_any_list(own.args.items[0].type) & 1))
        return get_attribute(t, own.args.items[0], call->row->lowering.name);
    Operand both = call_function(t, prelude_function(t->inference->ev, name), NULL, &own);
    return is_error(both.type) ? both : changed(t, member(both, 0), member(both, 1));
}

static Operand set_item(Typer *t, const Call *call) {
    if (call->args.count != 3 || !is_bundle(call->args.items[0].type, "owned")) return DECLINED;
    Operand whole = member(call->args.items[0], 0), key = call->args.items[1],
            item = call->args.items[2];
    if (is_local_dict(whole.type)) {
        whole = dict_with(t, whole, key, item);
    } else if (is_bundle(key.type, "slice")) {
        whole = call_prelude(t, "expressions/lists.with_slice",
                             OPERANDS(whole, member(key, 0), member(key, 1), member(key, 2), item));
    } else {
        IrNode *index = position_in_sequence(t, whole, key);
        whole = index ? list_replacing(t, whole, index, item) : error_operand();
    }
    return changed(t, whole, constant_operand(type_none));
}

enum { OF_DICTS = 1, OF_LISTS = 2 };

// clang-format off
#define CHANGE(name, function, kinds, text) \
    {name, NULL, TYPER(change_in_prelude), .lowering = {LOWER_TYPER, (function), (kinds)}, .flags = BUILTIN_KEYWORDS | BUILTIN_RAW, .doc = (text)}
#define METHOD(name, kinds) CHANGE("owned." name, name, kinds, NULL)

const Builtin change_rows[] = {
    {"_pyk.owned", "any any -> ?", TYPER(own), .flags = BUILTIN_RAW},
    {"_pyk.after", "any any -> ?", TYPER(after), .flags = BUILTIN_RAW},
    {"_pyk.unshared", "any -> ?", TYPER(require_unshared), .flags = BUILTIN_RAW},
    {"owned.append", "any any -> ?", TYPER(append), .flags = BUILTIN_RAW},
    {"operator.setitem", NULL, TYPER(set_item)},
    CHANGE("operator.delitem", "delete", OF_LISTS | OF_DICTS, NULL),
    METHOD("pop", OF_LISTS | OF_DICTS), METHOD("clear", OF_LISTS | OF_DICTS),
    METHOD("extend", OF_LISTS), METHOD("insert", OF_LISTS), METHOD("remove", OF_LISTS),
    METHOD("reverse", OF_LISTS), METHOD("sort", OF_LISTS),
    METHOD("update", OF_DICTS), METHOD("setdefault", OF_DICTS),
    {0},
};
// clang-format on
