/* `@numba.stencil`. Its function gets each array as a *relative* one: a bundle of the array and the
 * cell from which indices count. runtime/prelude/expressions/stencils.py has the rest. */
#include "frontend/syntax/binding.h"
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/builtins/table.h"

/* How far constant indices go in each direction. A relative array's type may point to one. */
typedef struct {
    int64_t lowest[LIMIT_DIMENSIONS], highest[LIMIT_DIMENSIONS];
    bool varies;
} Reach;

/* `_pyk.relative(a, cell, reach)` */
static Operand make_relative(Typer *t, const Call *call) {
    Type type = {TYPE_BUNDLE, .name = intern(t->c, "relative"),
                 .object = call->args.items[2].type->object};
    return composite(t, type, (Operands){call->args.items, 2, 0});
}

static Operand moved(Typer *t, Operand offset, Operand origin) {
    IrNode *amount = as_int64(t, offset, "an index of a stencil");
    return amount ? scalar(t, ir_binary(&t->b, IR_ADD, origin.leaves[0], amount)) : error_operand();
}

static void note_offset(Reach *reach, size_t axis, Operand offset) {
    int64_t amount = 0;
    reach->varies |= !constant_integer(offset, &amount);
    if (amount < reach->lowest[axis]) reach->lowest[axis] = amount;
    if (amount > reach->highest[axis]) reach->highest[axis] = amount;
}

static Operand moved_key(Typer *t, Operand key, Operand origin) {
    if (!is_bundle(key.type, "slice")) return moved(t, key, origin);
    return apply(t, "builtins.slice",
                 OPERANDS(moved(t, member(key, 0), origin), moved(t, member(key, 1), origin),
                          member(key, 2)));
}

static Operand relative_item(Typer *t, const Call *call) {
    if (call->args.count != 2 || !is_bundle(call->args.items[0].type, "relative")) return DECLINED;
    Operand whole = call->args.items[0], key = call->args.items[1], cell = member(whole, 1);
    Operands keys = is_tuple(key.type) ? members(t, key) : OPERANDS(key);
    if (keys.count != cell.type->members.count)
        return fail(t, "give one offset for each axis", "this stencil has %zu dimension%s",
                    cell.type->members.count, plural(cell.type->members.count));
    for (size_t axis = 0; axis < keys.count; axis++) {
        if (whole.type->object) note_offset((Reach *)whole.type->object, axis, keys.items[axis]);
        keys.items[axis] = moved_key(t, keys.items[axis], member(cell, axis));
    }
    return apply(t, "operator.getitem", OPERANDS(member(whole, 0), tuple_of(t, keys)));
}

static Operand call_with_reach(Typer *t, const void *function_and_reach, IrNodes unused) {
    const Operand *both = function_and_reach;
    (void)unused;
    return call_operand(t, both[0], &(Call){.args = OPERANDS(both[1])});
}

/* `_pyk.reach(function, ndim)` types `function(reach)`, and runs nothing. It gives the lowest and
 * highest offset along each axis, or None if one is not a constant. */
static Operand find_reach(Typer *t, const Call *call) {
    Reach *reach = ARENA_NEW(t->arena, Reach);
    Operand both[] = {call->args.items[0],
                      composite(t,
                                (Type){TYPE_BUNDLE, .name = intern(t->c, "reach"), .object = reach},
                                (Operands){0})};
    if (is_error(element_type(t, 0, call_with_reach, both))) return error_operand();
    Operands pairs = {0};
    for (size_t axis = 0; axis < call->args.items[1].leaves[0]->as.integer; axis++)
        VEC_PUSH(t->arena, pairs,
                 tuple_of(t, OPERANDS(literal_int(t, reach->lowest[axis]),
                                      literal_int(t, reach->highest[axis]))));
    return reach->varies ? constant_operand(type_none) : tuple_of(t, pairs);
}

/* `_pyk.parameters(function)`: a tuple of their names. */
static Operand parameter_names(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type;
    if (type->kind != TYPE_CLOSURE && (type->kind != TYPE_OBJECT || !object_function(type->object)))
        return DECLINED;
    const Ast *tree = type->kind == TYPE_CLOSURE ? ((const SsaFunction *)type->object)->tree
                                                 : object_function(type->object)->tree;
    Asts parameters = ast_parameter_list(t->arena, tree);
    Operands names = {0};
    VEC_EACH (parameter, parameters)
        VEC_PUSH(t->arena, names, string_operand(t, (*parameter)->as.named.name));
    return tuple_of(t, names);
}

/* `_pyk.as_numba(function, arguments...)` calls it as an `@njit` function would. */
static Operand call_as_numba(Typer *t, const Call *call) {
    Mode callers = t->mode;
    t->mode = callee_mode(&t->c->settings, callers, &(Jit){.kind = JIT_CPU});
    Operand result = call_operand(t, call->args.items[0],
                                  &(Call){.args = {call->args.items + 1, call->args.count - 1, 0}});
    t->mode = callers;
    return result;
}

const Builtin stencil_rows[] = {
    {"_pyk.as_numba", "any ... -> ?", TYPER(call_as_numba)},
    {"_pyk.stencil", "any ... -> ?", PRELUDE("expressions/stencils.stencil")},
    {"_pyk.parameters", "any -> ?", TYPER(parameter_names)},
    {"_pyk.relative", "array tuple any -> ?", TYPER(make_relative)},
    {"_pyk.reach", "any i64 -> ?", TYPER(find_reach)},
    {"operator.getitem", NULL, TYPER(relative_item)},
    {0},
};
