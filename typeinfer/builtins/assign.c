/* Stores to elements and to whole views. The loops are in runtime/prelude/arrays.py. */
#include "compiler/ir/origins.h"
#include "typeinfer/builtins/memory.h"

static bool is_parameter(const IrNode *address) {
    return is_function_parameter(root_of(address));
}

/* Whether `address` is in a local array that `other` is surely not in. */
static bool is_local_apart_from(const IrNode *address, const IrNode *other) {
    const IrStorage *storage = direct_storage(address);
    return storage && storage->kind == STORAGE_LOCAL &&
           (is_parameter(other) || (direct_storage(other) && direct_storage(other) != storage));
}

static bool cannot_overlap(const IrNode *target, const IrNode *source) {
    const IrStorage *storage = direct_storage(source);
    return (storage && storage->kind == STORAGE_CONSTANT) || is_local_apart_from(target, source) ||
           is_local_apart_from(source, target);
}

/* `view` cut down to one position along each axis on which `source` repeats itself. */
static View without_repeats(Typer *t, View view, View source) {
    IrBuilder *b = &t->b;
    view.layout = LAYOUT_ANY;
    view.shape = (IrNodes){0};
    for (size_t axis = 0; axis < source.shape.count; axis++)
        VEC_PUSH(t->arena, view.shape,
                 ir_select(b, ir_binary(b, IR_EQ, source.strides.items[axis], ir_int64(b, 0)),
                           ir_int64(b, 1), source.shape.items[axis]));
    return view;
}

static Operand assign_array(Typer *t, View target, View source) {
    while (source.shape.count > target.shape.count) {
        ir_raise_if(&t->b, ir_binary(&t->b, IR_NE, source.shape.items[0], ir_int64(&t->b, 1)),
                    "ValueError", "cannot broadcast %d values to 1",
                    IR_LIST(source.shape.items[0]));
        source.shape = ir_slice(source.shape, 1);
        source.strides = ir_slice(source.strides, 1);
    }
    source = broadcast_view(t, source, target.shape);
    Operand to = view_operand(t, target), from = view_operand(t, source);
    if (cannot_overlap(target.address, source.address))
        return call_prelude(t, "arrays.copy", OPERANDS(to, from));
    return call_prelude(t, "overlap.copy_safely",
                        OPERANDS(to, from, view_operand(t, without_repeats(t, target, source)),
                                 view_operand(t, without_repeats(t, source, source))));
}

/* How many axes a value spans when it is stored among elements of that type. */
static size_t rank_of_value(const Type *type, const Type *element) {
    if (is_array(type)) return type->ndim;
    if (is_bundle(type, "range")) return 1;
    if (!is_tuple(type) || (element->kind == TYPE_RECORD && !is_list(type))) return 0;
    return 1 + (type->members.count ? rank_of_value(type->members.items[0], element) : 0);
}

static Operand refuse_rank(Typer *t, View view, Operand value) {
    return fail(t, "index the value too, or assign to a slice", "cannot store `%s` in %s",
                name_of(t, value.type),
                view.shape.count
                    ? arena_printf(t->arena, "`%s`", name_of(t, view_operand(t, view).type))
                    : "one element");
}

bool require_writable(Typer *t, View target) {
    const IrStorage *storage = direct_storage(target.address);
    if (!target.readonly && !(storage && storage->kind == STORAGE_CONSTANT)) return true;
    fail(t,
         storage
             ? "arrays from module scope are constants: pass the array as an argument to change it"
             : "use a writable array: module-scope tables, broadcast views, cached results and the "
               "arrays of a list whose length is no constant are not",
         "this array is read-only");
    return false;
}

Operand assign_view(Typer *t, View view, Operand value) {
    if (!view.element || !require_writable(t, view)) return error_operand();
    value = unwrap(t, value);
    if (is_array(value.type) && !value.type->ndim)
        value = load_value(t, value.type->element, value.leaves[0]);
    size_t rank = rank_of_value(value.type, value_type_of(view.element));
    if (rank && is_array(value.type) && view.shape.count)
        return assign_array(t, view, view_of(value));
    if (rank > view.shape.count) return refuse_rank(t, view, value);
    if (!view.shape.count) return store_value(t, view.element, view.address, value);
    return call_prelude(t, rank < view.shape.count ? "arrays.fill" : "arrays.assign_items",
                        OPERANDS(view_operand(t, view), value));
}

Operand ufunc_into_array(Typer *t, const Call *call) {
    Operand out = VEC_LAST(call->args);
    Operands args = {0};
    VEC_PUSH(t->arena, args, constant_operand(type_named(t->c, TYPE_LIBRARY, call->name)));
    VEC_PUSH(t->arena, args, out);
    for (size_t i = 0; i + 1 < call->args.count; i++) {
        Operand input = call->args.items[i];
        if (is_array(input.type) && input.type->ndim > out.type->ndim)
            return refuse_rank(t, view_of(out), input);
        if (is_array(input.type))
            input = view_operand(t, broadcast_view(t, view_of(input), view_of(out).shape));
        VEC_PUSH(t->arena, args, input);
    }
    return is_error(call_prelude(t, "dialects/common.map_into", args).type) ? error_operand() : out;
}
