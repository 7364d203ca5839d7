/* Reductions and scans along axes. */
#include "compiler/passes/passes.h"
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/ufunc_core.h"

typedef struct {
    View source;
    uint64_t axes;
    bool keeps_axes;
    Operand identity; /* a number, or a number and a position */
    IrParallel how;
    IrNode *has_initial; /* unless it is NULL, `identity` is at most a value to start from */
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
    IrOpenParallel fold = ir_begin_parallel(
        &t->b, r->how, reduced_extents(t, r->source.shape, r->axes), leaves_of(r->identity));
    Operand term = convert(t, contribution(t, r, indices, fold.indices), r->identity.type);
    Operand total = operand_of(t, r->identity.type, ir_end_parallel(&t->b, fold, leaves_of(term)));
    return is_tuple(total.type) ? member(total, 1) : total;
}

static Operand folded_element(Typer *t, const void *context, IrNodes indices) {
    const Reduction *r = context;
    IrOpenFold fold = ir_begin_fold(&t->b, r->how, reduced_extents(t, r->source.shape, r->axes),
                                    r->has_initial, leaves_of(r->identity));
    Operand term = convert(t, contribution(t, r, indices, fold.reduce.indices), r->identity.type);
    return operand_of(t, r->identity.type, ir_end_fold(&t->b, fold, leaves_of(term)));
}

/* From `a, axis, keepdims, combine, identity`. False after an error. */
static bool read_reduction(Typer *t, const Operand *args, Reduction *r) {
    *r = (Reduction){view_of(args[0]), .identity = {args[4].type->plain, args[4].leaves},
                     .how.kind = PARALLEL_REDUCE};
    int64_t keeps_axes;
    if (!constant_integer(args[2], &keeps_axes)) {
        fail(t, "write `keepdims=True` or leave it out",
             "`keepdims` must be known at compile time");
        return false;
    }
    r->keeps_axes = keeps_axes;
    return read_axes(t, args[1], r->source.shape.count, &r->axes) &&
           (r->how.combiner = make_combiner(t, args[3], r->identity.type));
}

static IrNodes result_shape(Typer *t, const Reduction *r) {
    IrNodes shape = {0};
    for (size_t axis = 0; axis < r->source.shape.count; axis++)
        if (!is_reduced(r->axes, axis) || r->keeps_axes)
            VEC_PUSH(t->arena, shape,
                     is_reduced(r->axes, axis) ? ir_int64(&t->b, 1) : r->source.shape.items[axis]);
    return shape;
}

/* `_pyk.reduce(a, axis, keepdims, combine, identity)`. If the identity is a pair, what is combined
 * is pairs of an element and its position, and the result is the position. */
Operand reduce_axes(Typer *t, const Call *call) {
    Reduction r;
    if (!read_reduction(t, call->args.items, &r)) return error_operand();
    return tabulate(t, result_shape(t, &r), reduced_element, &r);
}

static const Jit *decorator_of(Operand ufunc) {
    return ((const Object *)ufunc.type->object)->as.jit;
}

/* `_pyk.fold(a, axis, keepdims, ufunc, initial, has_initial)`, for a ufunc. One of NumPy's keeps
 * its order here. So does one that may raise, so that it is the first failure that ends the call.
 */
Operand fold_axes(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    Reduction r;
    if (!read_reduction(t, args, &r)) return error_operand();
    r.has_initial = args[5].leaves[0];
    r.how.is_ordered = !is_ufunc(args[3].type) ||
                       !may_reorder_terms(t->arena, decorator_of(args[3]), r.how.combiner) ||
                       inline_calls(t->arena, r.how.combiner)->effects;
    r.how.combiner = ir_optional_combiner(t->arena, r.how.combiner);
    return tabulate(t, result_shape(t, &r), folded_element, &r);
}

/* `_pyk.identity(ufunc)`: the number that its decorator gave, or None. */
Operand ufunc_identity(Typer *t, const Call *call) {
    Object *identity =
        is_ufunc(call->args.items[0].type) ? decorator_of(call->args.items[0])->identity : NULL;
    return identity && identity->kind == OBJECT_NUMBER
               ? operand_from_object(t, identity, "identity")
               : constant_operand(type_none);
}

/* `_pyk.widens(ufunc)`: NumPy reduces small integers in 64 bits by any ufunc with these names. */
Operand ufunc_widens(Typer *t, const Call *call) {
    if (!is_ufunc(call->args.items[0].type)) return literal_bool(t, false);
    const Jit *jit = decorator_of(call->args.items[0]);
    const char *name = jit->function->tree->as.def->name;
    bool widens =
        !jit->targets_cuda && (string_equal(name, "add") || string_equal(name, "multiply"));
    return scalar(t, ir_bool(&t->b, widens));
}

/* `_pyk.scan(a, axis, combine, identity)`: a new array of the identity's type, in which each
 * element combines those of `a` up to its place along a constant axis. */
Operand scan_axis(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    const Type *type = args[3].type->plain;
    View source = view_of(args[0]), result = new_array(t, type, source.shape);
    size_t axis = (size_t)args[1].leaves[0]->as.integer;
    IrParallel how = {PARALLEL_SCAN, false, make_combiner(t, args[2], type)};
    if (!how.combiner) return error_operand();
    uint64_t along = UINT64_C(1) << axis;
    IrOpenParallel map = ir_begin_map(&t->b, reduced_extents(t, source.shape, ~along));
    IrOpenParallel scan =
        ir_begin_parallel(&t->b, how, IR_LIST(source.shape.items[axis]), leaves_of(args[3]));
    IrNodes indices = ir_concatenate(t->arena, (IrNodes){map.indices.items, axis, 0}, scan.indices);
    indices = ir_concatenate(t->arena, indices, ir_slice(map.indices, axis));
    Operand term = convert(t, load_value(t, source.element, address_at(t, source, indices)), type);
    Operand so_far = operand_of(t, type, ir_prefix(&t->b, leaves_of(term)));
    store_value(t, type, address_at(t, result, indices), so_far);
    ir_end_parallel(&t->b, scan, (IrNodes){0});
    ir_end_map(&t->b, map);
    return view_operand(t, result);
}

/* `_pyk.count(a, axis)`: how many elements go into each result of a reduction. */
Operand count_along_axes(Typer *t, const Call *call) {
    View view = view_of(call->args.items[0]);
    uint64_t axes;
    if (!read_axes(t, call->args.items[1], view.shape.count, &axes)) return error_operand();
    view.shape = reduced_extents(t, view.shape, axes);
    return python_number(t, scalar(t, view_size(t, view)));
}
