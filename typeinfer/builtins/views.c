/* New views of an array's memory: other axes, shapes and element types. */
#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/table.h"

static View receiver(const Call *call) {
    return view_of(call->args.items[0]);
}

/* The arguments after the first, given one by one or as a tuple. */
static Operands spread_arguments(Typer *t, const Call *call) {
    if (call->args.count == 2 && is_tuple(call->args.items[1].type))
        return members(t, call->args.items[1]);
    return (Operands){call->args.items + 1, call->args.count - 1, 0};
}

bool read_extent_arguments(Typer *t, const Call *call, IrNodes *extents) {
    Operands given = spread_arguments(t, call);
    VEC_EACH (extent, given) {
        VEC_PUSH(t->arena, *extents, as_int64(t, *extent, "an extent"));
        if (!VEC_LAST(*extents)) return false;
    }
    return true;
}

/* The axis that a constant names, or `ndim` if it names none. */
static size_t constant_axis(Operand operand, size_t ndim) {
    int64_t axis;
    if (!constant_integer(operand, &axis)) return ndim;
    if (axis < 0) axis += (int64_t)ndim;
    return (uint64_t)axis < ndim ? (size_t)axis : ndim;
}

static Operand permute(Typer *t, View view, Operands order) {
    View result = {view.element, LAYOUT_ANY, view.readonly, view.address, {0}, {0}};
    size_t ndim = view.shape.count;
    uint64_t seen = 0;
    for (size_t i = 0; i < ndim; i++) {
        size_t axis = order.count == ndim ? constant_axis(order.items[i], ndim) : ndim;
        if (axis == ndim || (seen >> axis & 1))
            return fail(t, "write the axes as constants, as in `a.transpose(1, 0)`",
                        "this must name each of the %zu axes once", ndim);
        seen |= UINT64_C(1) << axis;
        VEC_PUSH(t->arena, result.shape, view.shape.items[axis]);
        VEC_PUSH(t->arena, result.strides, view.strides.items[axis]);
    }
    return view_operand(t, result);
}

static Operand transpose(Typer *t, const Call *call) {
    if (call->keywords.count) return DECLINED;
    Operands order = spread_arguments(t, call);
    return order.count && order.items[0].type != type_none
               ? permute(t, receiver(call), order)
               : view_operand(t, reversed_axes(t, receiver(call)));
}

static Operand swap_axes(Typer *t, const Call *call) {
    size_t ndim = call->args.items[0].type->ndim, first = constant_axis(call->args.items[1], ndim),
           second = constant_axis(call->args.items[2], ndim);
    if (first == ndim || second == ndim)
        return fail(t, "write the axes as constants", "this must name two of the %zu axes", ndim);
    Operands order = {0};
    for (size_t i = 0; i < ndim; i++)
        VEC_PUSH(t->arena, order,
                 literal_int(t, (int64_t)(i == first    ? second
                                          : i == second ? first
                                                        : i)));
    return permute(t, receiver(call), order);
}

IrNode *is_dense(Typer *t, View view, size_t first_axis) {
    IrBuilder *b = &t->b;
    if (view.layout == LAYOUT_C) return ir_bool(b, true);
    IrNodes dense = dense_view(t, view.element, view.address, view.shape).strides;
    IrNode *gap = ir_bool(b, false);
    for (size_t axis = first_axis; axis < dense.count; axis++) {
        IrNode *matters = ir_binary(b, IR_LT, ir_int64(b, 1), view.shape.items[axis]);
        IrNode *differs = ir_binary(b, IR_NE, view.strides.items[axis], dense.items[axis]);
        gap = ir_binary(b, IR_OR, gap, ir_binary(b, IR_AND, matters, differs));
    }
    return ir_unary(b, IR_NOT,
                    ir_binary(b, IR_AND, gap, ir_cast(b, type_boolean, view_size(t, view))));
}

/* `_pyk.diagonal(a, offset)`: one step along it is one along both of the last two axes. */
static Operand diagonal(Typer *t, const Call *call) {
    IrBuilder *b = &t->b;
    View view = receiver(call);
    size_t kept = view.shape.count - 2;
    IrNode *zero = ir_int64(b, 0), *offset = as_int64(t, call->args.items[1], "the offset");
    if (!offset) return error_operand();
    IrNode *row = ir_binary(b, IR_MAX, ir_unary(b, IR_NEG, offset), zero),
           *column = ir_binary(b, IR_MAX, offset, zero);
    IrNode **extents = view.shape.items + kept, **strides = view.strides.items + kept;
    IrNode *rows = ir_binary(b, IR_SUB, extents[0], row),
           *columns = ir_binary(b, IR_SUB, extents[1], column);
    IrNode *length = ir_binary(b, IR_MAX, ir_binary(b, IR_MIN, rows, columns), zero);
    IrNode *first = ir_element(b, view.address, view.element->size,
                               IR_LIST(row, strides[0], column, strides[1]));
    view.shape.count = view.strides.count = kept;
    return view_operand(
        t, (View){view.element, LAYOUT_ANY, true, first,
                  ir_concatenate(t->arena, view.shape, IR_LIST(length)),
                  ir_concatenate(t->arena, view.strides,
                                 IR_LIST(ir_binary(b, IR_ADD, strides[0], strides[1])))});
}

/* The last axis grows or shrinks to hold the same bytes. */
static View with_item_size(Typer *t, View view, const Type *element) {
    IrBuilder *b = &t->b;
    size_t last = view.shape.count - 1;
    ir_raise_if(b, ir_unary(b, IR_NOT, is_dense(t, view, last)), "ValueError",
                "to change the item size, the last axis must be contiguous", (IrNodes){0});
    IrNode *before = ir_int64(b, (int64_t)view.element->size),
           *after = ir_int64(b, (int64_t)element->size), *remainder = ir_int64(b, 0);
    View result = {element, view.layout, view.readonly, view.address, {0}, {0}};
    for (size_t axis = 0; axis <= last; axis++) {
        IrNode *bytes = ir_binary(b, IR_MUL, before,
                                  axis < last ? view.strides.items[axis] : view.shape.items[axis]);
        IrNode *count = ir_binary(b, IR_FLOORDIV, bytes, after);
        remainder = ir_binary(b, IR_OR, remainder, ir_binary(b, IR_MOD, bytes, after));
        VEC_PUSH(t->arena, result.shape, axis < last ? view.shape.items[axis] : count);
        VEC_PUSH(t->arena, result.strides, axis < last ? count : ir_int64(b, 1));
    }
    ir_raise_if(b, ir_cast(b, type_boolean, remainder), "ValueError",
                "the new item size does not divide the last axis", (IrNodes){0});
    return result;
}

static Operand reinterpret(Typer *t, const Call *call) {
    View view = receiver(call);
    const Type *element = named_type_of(t, call->args.items[1]);
    if (!element || !is_storable(element) || !element->size || !is_storable(view.element))
        return DECLINED;
    if (element->size == view.element->size) {
        view.element = element;
        return view_operand(t, view);
    }
    if (!view.shape.count)
        return fail(t, "give it an axis first, with `a.reshape(1)`",
                    "an array with no dimensions cannot change its item size");
    /* As in Numba, it is the dense axis that changes. */
    return view_operand(t,
                        view.layout == LAYOUT_F
                            ? reversed_axes(t, with_item_size(t, reversed_axes(t, view), element))
                            : with_item_size(t, view, element));
}

static Operand read_only_zeros_like(Typer *t, Operand array) {
    if (!is_number(array.type->element)) return DECLINED;
    Operand zeros = apply(t, "numpy.zeros_like", OPERANDS(array));
    if (has_error(OPERANDS(zeros))) return zeros;
    View view = view_of(zeros);
    view.readonly = true;
    return view_operand(t, view);
}

static Operand complex_part(Typer *t, const Call *call) {
    View view = receiver(call), part = view;
    size_t index = (size_t)call->row->lowering.code;
    const Type *whole = value_type_of(view.element);
    if (!is_complex(whole))
        return index ? read_only_zeros_like(t, call->args.items[0]) : call->args.items[0];
    Type packed = *view.element;
    packed.element = whole->element;
    part.element = whole == view.element ? whole->element : type_intern(t->c, packed);
    part.layout = LAYOUT_ANY;
    part.address = ir_offset(&t->b, view.address, index * whole->element->size);
    part.strides = (IrNodes){0};
    IrNode *factor = ir_int64(&t->b, (int64_t)(view.element->size / part.element->size));
    VEC_EACH (stride, view.strides)
        VEC_PUSH(t->arena, part.strides, ir_binary(&t->b, IR_MUL, *stride, factor));
    return view_operand(t, part);
}

static Operand broadcast_to(Typer *t, const Call *call) {
    IrNodes extents = {0};
    if (!read_extent_arguments(t, call, &extents)) return error_operand();
    Operand array = call->args.items[0];
    if (is_number(array.type)) array = apply(t, "numpy.asarray", OPERANDS(array));
    if (has_error(OPERANDS(array))) return array;
    if (extents.count < array.type->ndim) return DECLINED;
    return view_operand(t, broadcast_view(t, view_of(array), extents));
}

/* `carray(pointer, shape, dtype)`, or `farray` if `lowering.code` is set. */
static Operand from_pointer(Typer *t, const Call *call) {
    Operand pointer = call->args.items[0], dtype = call->args.items[2];
    const Type *element = dtype.type == type_none ? pointer.type->element : named_type_of(t, dtype);
    if (!element || !is_storable(element))
        return fail(t, "give it as the third argument", "the array's dtype is not known");
    View view = {.element = element};
    if (!read_extent_arguments(t, &(Call){.args = {call->args.items, 2, 0}}, &view.shape))
        return error_operand();
    bool is_fortran = call->row->lowering.code;
    view.strides = view.shape;
    view = dense_view(t, element, pointer.leaves[0],
                      is_fortran ? reversed_axes(t, view).shape : view.shape);
    return view_operand(t, is_fortran ? reversed_axes(t, view) : view);
}

// clang-format off
const Builtin view_rows[] = {
    {"array.T", "array -> ?", TYPER(transpose), .flags = BUILTIN_VALUE, .doc = "The view with the axes reversed."},
    {"array.real", "array -> ?", TYPER_WITH(complex_part, 0), .flags = BUILTIN_VALUE, .doc = "The view of the real parts."},
    {"array.imag", "array -> ?", TYPER_WITH(complex_part, 1), .flags = BUILTIN_VALUE, .doc = "The view of the imaginary parts."},
    {"array.transpose", "array ... -> ?", TYPER(transpose), .doc = "`a.transpose(axes)`: the view with its axes in that constant order."},
    {"array.swapaxes", "array any any -> ?", TYPER(swap_axes), .doc = "`a.swapaxes(i, j)`, with constant axes."},
    {"_pyk.diagonal", "array any -> ?", TYPER(diagonal)},
    {"array.reshape", "array any ... -> ?", TYPER(reshape), .doc = "`a.reshape(shape)`; one extent may be -1. It is a view wherever NumPy's is. A kernel cannot copy, and raises instead."},
    {"array.ravel", "array -> ?", TYPER(ravel), .doc = "`a.ravel()`: a view of a C-contiguous array, and else a copy."},
    {"numpy.reshape", "array any -> ?", TYPER(reshape), .parameters = "a shape", .doc = "`np.reshape(a, shape)`"},
    {"numpy.reshape", "array any -> ?", TYPER(reshape), .parameters = "a newshape"},
    {"numpy.ravel", "array -> ?", TYPER(ravel), .doc = "`np.ravel(a)`"},
    {"array.view", "array any -> ?", TYPER(reinterpret), .parameters = "a dtype", .doc = "`a.view(dtype)`: the same memory as another type."},
    {"numpy.transpose", "array any -> ?", TYPER(transpose), .parameters = "a axes?", .doc = "`np.transpose(a, axes)`"},
    {"numpy.swapaxes", "array any any -> ?", TYPER(swap_axes), .parameters = "a axis1 axis2", .doc = "`np.swapaxes(a, i, j)`"},
    {"numpy.broadcast_to", "array any -> ?; number any -> ?", TYPER(broadcast_to), .parameters = "array shape", .doc = "`np.broadcast_to(a, shape)`: a read-only view."},
    {"numba.carray", "pointer any any -> ?", TYPER_WITH(from_pointer, false), .parameters = "ptr shape dtype?", .doc = "`carray(pointer, shape, dtype=None)`: a C-order array at a pointer."},
    {"numba.farray", "pointer any any -> ?", TYPER_WITH(from_pointer, true), .parameters = "ptr shape dtype?", .doc = "`farray(pointer, shape, dtype=None)`: the same in Fortran order."},
    {0},
};
// clang-format on
