/* Assignment to many elements at once. */
#include "compiler/ir/origins.h"
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/dialects/dialects.h"

static bool is_allocation(const IrNode *base) {
    return base->op == IR_RESULT && base->as.place.owner->op == IR_ALLOCATE;
}

/* Whether `fresh` is a new array that `other` cannot refer to, having come before it. */
static bool is_newer_than(const IrNode *fresh, const IrNode *other) {
    return is_allocation(fresh) && ir_precedes(other, fresh);
}

bool are_surely_apart(IrNode *a, IrNode *b) {
    return is_newer_than(root_of(a), root_of(b)) || is_newer_than(root_of(b), root_of(a));
}

Operand safe_from(Typer *t, View target, Operand value) {
    if (!is_array(value.type)) return value;
    if (!value.type->ndim) return load_value(t, value.type->element, value.leaves[0]);
    if (is_newer_than(root_of(value.leaves[0]), root_of(target.address))) return value;
    return copy_as(t, value, value_type_of(value.type->element));
}

/* In `a[:] = a + b`, the extents of the sum are those of `a` once they have been checked. Looping
 * over the sum's, and indexing `a` as the sum did, shows fusion that it is an update in place. */
static IrNodes shape_to_store(Typer *t, IrNodes target, Operand value) {
    IrNodes shape = {0}, given = is_array(value.type) ? view_of(value).shape : (IrNodes){0};
    for (size_t back = target.count; back; back--) {
        IrNode *own = target.items[target.count - back];
        IrNode *other = back <= given.count ? given.items[given.count - back] : own;
        VEC_PUSH(t->arena, shape, !ir_is_constant(own) && grew_from(other, own) ? other : own);
    }
    return shape;
}

Operand store_elements(Typer *t, View target, Operand value) {
    if (!target.element || !require_writable(t, target)) return error_operand();
    value = safe_from(t, target, listed_values(t, value));
    if (is_error(value.type)) return value;
    if (is_array(value.type)) require_broadcast(t, view_of(value).shape, target.shape);
    IrNodes shape = shape_to_store(t, target.shape, value), indices = {0};
    IrOpenParallel map = ir_begin_map(&t->b, shape);
    Operand element = broadcast_element(t, value, shape, map.indices);
    for (size_t axis = 0; axis < shape.count; axis++)
        VEC_PUSH(
            t->arena, indices,
            operand_index(t, shape.items[axis], target.shape.items[axis], map.indices.items[axis]));
    Operand done = store_value(t, target.element, address_at(t, target, indices), element);
    ir_end_map(&t->b, map);
    return done;
}

bool can_store_result(const Type *element, const Type *out) {
    const Type *to = is_array(out) ? value_type_of(out->element) : type_none;
    return is_number(to) && number_category(element) <= number_category(to) &&
           !(is_signed(element) && is_unsigned(to));
}

Operand store_result(Typer *t, Operand out, Operand value, const char *operation) {
    if (is_error(value.type)) return value;
    const Type *from = is_array(value.type) ? value.type->element : value.type;
    const Type *to = is_array(out.type) ? value_type_of(out.type->element) : type_none;
    if (!is_number(from) || !is_number(to))
        return fail(t, "assign the result instead", "`%s` cannot store its result in `%s`",
                    operation, name_of(t, out.type));
    if (!can_store_result(from, out.type))
        return fail(t, "make the array of the result's type, or assign with `a[...] = ...`",
                    "`%s` gives `%s` here, which cannot be stored in `%s`", operation,
                    name_of(t, from), name_of(t, out.type));
    return is_error(store_elements(t, view_of(out), value).type) ? error_operand() : out;
}

/* `a[key] += b` ends by storing the view that it has just updated. */
static bool stores_updated_view(const Call *call) {
    const IrNode *value = call->sources.count == 3 ? call->sources.items[2] : NULL;

    return value && value->op == IR_PY_OPERATOR && is_array(call->args.items[2].type) &&
           updates_in_place(value->as.py.name, value->as.py.detail) &&
           root_of(call->args.items[2].leaves[0]) == root_of(call->args.items[0].leaves[0]);
}

Operand set_items(Typer *t, const Call *call) {
    Operand array = call->args.items[0], key = call->args.items[1], value = call->args.items[2];
    if (!is_number(value_type_of(array.type->element))) return DECLINED;
    if (stores_updated_view(call)) return constant_operand(type_none);
    bool is_ours = spreads_arrays(t) || is_computed(t, value);
    if (has_array_index(key))
        return is_ours || t->mode.in_array_function || is_array(value.type) || is_computed(t, key)
                   ? store_picked(t, call)
                   : DECLINED;
    if (!is_ours) return DECLINED;
    View target = index_view(t, array, key);
    if (!target.element) return error_operand();
    /* NumPy stores a scalar in a signed element by way of a Python int. */
    if (!target.shape.count && is_signed(target.element) && is_real(value.type) &&
        !is_bool(value.type) && is_interpreted(t))
        value = as_python_number(t, value);
    return target.shape.count ? store_elements(t, target, value) : assign_view(t, target, value);
}
