/* Reductions along axes. */
#include "typeinfer/builtins/expressions/nests.h"

typedef struct {
    View source;
    uint64_t axes;
    bool keeps_axes;
    Operand identity; /* a number, or a number and a position */
    IrFunc *combiner;
} Reduction;

static bool is_reduced(uint64_t axes, size_t axis) {
    return axes >> axis & 1;
}

static IrNodes reduced_extents(Typer *t, IrNodes shape, uint64_t axes) {
    IrNodes extents = {0};
    for (size_t axis = 0; axis < shape.count; axis++)
        if (is_reduced(axes, axis)) VEC_PUSH(t->arena, extents, shape.items[axis]);
    return extents;
}

static Operand parameter_of(Typer *t, const Type *type) {
    IrNodes leaves = {0};
    VEC_EACH (leaf, type->leaves) VEC_PUSH(t->arena, leaves, ir_add_parameter(&t->b, NULL, *leaf));
    return operand_of(t, type, leaves);
}

/* NULL after an error. */
static IrFunc *make_combiner(Typer *t, Operand combine, const Type *type) {
    IrBuilder outer = t->b;
    t->b = ir_new_function(t->arena, "combine", outer.span);
    IrFunc *combiner = t->b.fn;
    combiner->result_types = type->leaves;
    Operand first = parameter_of(t, type), second = parameter_of(t, type);
    Operand result = call_operand(t, combine, &(Call){.args = OPERANDS(first, second)});
    if (!is_error(result.type)) result = convert(t, result, type);
    ir_emit(&t->b, IR_RETURN, NULL, leaves_of(result));
    t->b = outer;
    return is_error(result.type) ? NULL : combiner;
}

static Operand contribution(Typer *t, const Reduction *r, IrNodes outer, IrNodes inner) {
    IrNodes indices = {0};
    for (size_t axis = 0, reduced = 0; axis < r->source.shape.count; axis++)
        VEC_PUSH(t->arena, indices,
                 is_reduced(r->axes, axis) ? inner.items[reduced++]
                                           : outer.items[r->keeps_axes ? axis : axis - reduced]);
    Operand value = load_value(t, r->source.element, address_at(t, r->source, indices));
    if (is_tuple(r->identity.type)) {
        IrNode *position = flat_position(t, reduced_extents(t, r->source.shape, r->axes), inner);
        return tuple_of(t, OPERANDS(value, scalar(t, position)));
    }
    return apply(
        t, "number.astype",
        OPERANDS(value, constant_operand(type_wrapping(t->c, TYPE_CLASS, r->identity.type))));
}

static Operand reduced_element(Typer *t, const void *context, IrNodes indices) {
    const Reduction *r = context;
    IrNest fold = ir_begin_fold(&t->b, reduced_extents(t, r->source.shape, r->axes), r->combiner,
                                leaves_of(r->identity));
    Operand term = convert(t, contribution(t, r, indices, fold.indices), r->identity.type);
    Operand total = operand_of(t, r->identity.type, ir_end_fold(&t->b, &fold, leaves_of(term)));
    return is_tuple(total.type) ? member(total, 1) : total;
}

/* `_pyk.reduce(a, axis, keepdims, combine, identity)`. If the identity is a pair, what is combined
 * is pairs of an element and its position, and the result is the position. */
Operand reduce_axes(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    Reduction r = {.source = view_of(args[0]), .identity = {args[4].type->plain, args[4].leaves}};
    int64_t keeps_axes;
    if (!constant_integer(args[2], &keeps_axes))
        return fail(t, "write `keepdims=True` or leave it out",
                    "`keepdims` must be known at compile time");
    r.keeps_axes = keeps_axes;
    if (!read_axes(t, args[1], r.source.shape.count, &r.axes) ||
        !(r.combiner = make_combiner(t, args[3], r.identity.type)))
        return error_operand();
    IrNodes shape = {0};
    for (size_t axis = 0; axis < r.source.shape.count; axis++)
        if (!is_reduced(r.axes, axis) || keeps_axes)
            VEC_PUSH(t->arena, shape,
                     is_reduced(r.axes, axis) ? ir_int64(&t->b, 1) : r.source.shape.items[axis]);
    return tabulate(t, shape, reduced_element, &r);
}

/* `_pyk.count(a, axis)`: how many elements go into each result of a reduction. */
Operand count_along_axes(Typer *t, const Call *call) {
    View view = view_of(call->args.items[0]);
    uint64_t axes;
    if (!read_axes(t, call->args.items[1], view.shape.count, &axes)) return error_operand();
    view.shape = reduced_extents(t, view.shape, axes);
    return python_number(t, scalar(t, view_size(t, view)));
}
