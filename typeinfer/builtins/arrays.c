/* Items, attributes and methods of arrays. */
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/table.h"

static View receiver(const Call *call) {
    return view_of(call->args.items[0]);
}

static bool names_field(Operand whole, Operand key) {
    return key.type->kind == TYPE_STRING && has_field(whole.type, key.type->name);
}

static Operand get_item(Typer *t, const Call *call) {
    Operand whole = call->args.items[0], key = call->args.items[1];
    if (names_field(whole, key)) return load_field(t, whole, key.type->name);
    View view = index_view(t, whole, key);
    return view.shape.count || !view.element ? view_operand(t, view)
                                             : load_value(t, view.element, view.address);
}

static Operand set_item(Typer *t, const Call *call) {
    Operand whole = call->args.items[0], key = call->args.items[1];
    if (names_field(whole, key)) return store_field(t, whole, key.type->name, call->args.items[2]);
    return assign_view(t, index_view(t, whole, key), call->args.items[2]);
}

/* `record["x"]` or `record[0]`, read or written. */
static Operand record_item(Typer *t, const Call *call) {
    if (call->args.count < 2 || call->args.items[0].type->kind != TYPE_RECORD) return DECLINED;
    Operand record = call->args.items[0], key = call->args.items[1];
    int64_t index;
    bool by_number =
        constant_integer(key, &index) && index >= 0 && (size_t)index < record.type->fields.count;
    if (!by_number && !names_field(record, key))
        return fail(t, "name one of its fields with a constant string", "`%s` has no such field",
                    name_of(t, record.type));
    Symbol name = by_number ? record.type->fields.items[index] : key.type->name;
    return call->args.count == 2 ? load_field(t, record, name)
                                 : store_field(t, record, name, call->args.items[2]);
}

static Operand index_scalar(Typer *t, const Call *call) {
    return fail(t, "if it should be an array, write `[:]` after its type in the signature",
                "`%s` is a scalar and cannot be indexed", name_of(t, call->args.items[0].type));
}

static Operand make_slice(Typer *t, const Call *call) {
    if (call->args.count < 1 || call->args.count > 3) return DECLINED;
    Operand none = constant_operand(type_none), parts[] = {none, none, none};
    for (size_t i = 0; i < call->args.count; i++) {
        if (call->args.items[i].type == type_none) continue;
        IrNode *bound = as_int64(t, call->args.items[i], "a bound of a slice");
        if (!bound) return error_operand();
        parts[call->args.count == 1 ? 1 : i] = scalar(t, bound);
    }
    return bundle(t, "slice", (Operands){parts, 3, 0});
}

static Operand bundle_member(Typer *t, const Call *call) {
    (void)t;
    return member(call->args.items[0], (size_t)call->row->lowering.code);
}

static Operand shape(Typer *t, const Call *call) {
    return tuple_of_scalars(t, receiver(call).shape);
}

static IrNode *in_bytes(Typer *t, View view, IrNode *elements) {
    return ir_binary(&t->b, IR_MUL, elements, ir_int64(&t->b, (int64_t)view.element->size));
}

static Operand strides(Typer *t, const Call *call) {
    View view = receiver(call);
    IrNodes bytes = {0};
    VEC_EACH (stride, view.strides) VEC_PUSH(t->arena, bytes, in_bytes(t, view, *stride));
    return tuple_of_scalars(t, bytes);
}

static Operand size(Typer *t, const Call *call) {
    return scalar(t, view_size(t, receiver(call)));
}

static Operand byte_count(Typer *t, const Call *call) {
    return scalar(t, in_bytes(t, receiver(call), view_size(t, receiver(call))));
}

static Operand rank(Typer *t, const Call *call) {
    return literal_int(t, (int64_t)call->args.items[0].type->ndim);
}

static Operand item_size(Typer *t, const Call *call) {
    return literal_int(t, (int64_t)receiver(call).element->size);
}

static Operand dtype(Typer *t, const Call *call) {
    return constant_operand(type_wrapping(t->c, TYPE_CLASS, receiver(call).element));
}

/* The arguments after the array, given one by one or as a tuple. */
static Operands spread_arguments(Typer *t, const Call *call) {
    if (call->args.count == 2 && is_tuple(call->args.items[1].type))
        return members(t, call->args.items[1]);
    return (Operands){call->args.items + 1, call->args.count - 1, 0};
}

static Operand transpose(Typer *t, const Call *call) {
    View view = receiver(call), result = view;
    Operands order = spread_arguments(t, call);
    size_t ndim = view.shape.count;
    uint64_t seen = 0;
    result.shape = result.strides = (IrNodes){0};
    result.layout = order.count || view.layout == LAYOUT_ANY ? LAYOUT_ANY
                    : view.layout == LAYOUT_C                ? LAYOUT_F
                                                             : LAYOUT_C;
    for (size_t i = 0; i < ndim; i++) {
        int64_t axis = (int64_t)(ndim - 1 - i);
        bool valid =
            !order.count || (order.count == ndim && constant_integer(order.items[i], &axis));
        if (axis < 0) axis += (int64_t)ndim;
        if (!valid || (uint64_t)axis >= ndim || (seen >> axis & 1))
            return fail(t, NULL, "`transpose` needs each of the %zu axes once, as constants", ndim);
        seen |= UINT64_C(1) << axis;
        VEC_PUSH(t->arena, result.shape, view.shape.items[axis]);
        VEC_PUSH(t->arena, result.strides, view.strides.items[axis]);
    }
    return view_operand(t, result);
}

/* An array whose type does not promise C order is checked when the code runs. */
static void require_dense(Typer *t, View view, size_t first_axis, const char *message) {
    if (view.layout == LAYOUT_C) return;
    IrNodes dense = dense_view(t, view.element, view.address, view.shape).strides;
    IrNode *gap = ir_bool(&t->b, false);
    for (size_t axis = first_axis; axis < dense.count; axis++) {
        IrNode *matters = ir_binary(&t->b, IR_LT, ir_int64(&t->b, 1), view.shape.items[axis]);
        gap = ir_binary(
            &t->b, IR_OR, gap,
            ir_binary(&t->b, IR_AND, matters,
                      ir_binary(&t->b, IR_NE, view.strides.items[axis], dense.items[axis])));
    }
    ir_raise_if(&t->b, gap, "ValueError", message, (IrNodes){0});
}

static Operand reshape(Typer *t, const Call *call) {
    IrBuilder *b = &t->b;
    View view = receiver(call);
    Operands given = call->args.count == 1 ? (Operands){0} : spread_arguments(t, call);
    IrNodes extents = {0};
    if (call->args.count == 1) VEC_PUSH(t->arena, extents, ir_int64(b, -1));
    IrNode *known = ir_int64(b, 1), *total = view_size(t, view), *zero = ir_int64(b, 0);
    VEC_EACH (extent, given) {
        VEC_PUSH(t->arena, extents, as_int64(t, *extent, "an extent"));
        if (!VEC_LAST(extents)) return error_operand();
        known = ir_binary(b, IR_MUL, known,
                          ir_select(b, ir_binary(b, IR_LT, VEC_LAST(extents), zero), ir_int64(b, 1),
                                    VEC_LAST(extents)));
    }
    IrNode *rest = ir_binary(b, IR_FLOORDIV, total, known);
    VEC_EACH (extent, extents)
        *extent = ir_select(b, ir_binary(b, IR_LT, *extent, zero), rest, *extent);
    require_dense(t, view, 0, "only a C-contiguous array can be reshaped");
    View result = dense_view(t, view.element, view.address, extents);
    result.readonly = view.readonly;
    ir_raise_if(b, ir_binary(b, IR_NE, view_size(t, result), total), "ValueError",
                "cannot reshape an array of size %d into this shape", IR_LIST(total));
    return view_operand(t, result);
}

static Operand reinterpret(Typer *t, const Call *call) {
    View view = receiver(call), result = view;
    result.element = named_type_of(t, call->args.items[1]);
    if (!result.element || !is_storable(result.element)) return DECLINED;
    if (result.element->size == view.element->size) return view_operand(t, result);
    if (!view.shape.count)
        return fail(t, NULL, "an array with no dimensions cannot change its item size");
    size_t last = view.shape.count - 1;
    require_dense(t, view, last, "to change the item size, the last axis must be contiguous");
    IrNode *item = ir_int64(&t->b, (int64_t)result.element->size), *remainder = ir_int64(&t->b, 0);
    result.shape = result.strides = (IrNodes){0};
    for (size_t axis = 0; axis <= last; axis++) {
        IrNode *bytes =
            in_bytes(t, view, axis < last ? view.strides.items[axis] : view.shape.items[axis]);
        IrNode *count = ir_binary(&t->b, IR_FLOORDIV, bytes, item);
        remainder = ir_binary(&t->b, IR_OR, remainder, ir_binary(&t->b, IR_MOD, bytes, item));
        VEC_PUSH(t->arena, result.shape, axis < last ? view.shape.items[axis] : count);
        VEC_PUSH(t->arena, result.strides, axis < last ? count : ir_int64(&t->b, 1));
    }
    ir_raise_if(&t->b, ir_cast(&t->b, type_boolean, remainder), "ValueError",
                "the new item size does not divide the last axis", (IrNodes){0});
    return view_operand(t, result);
}

static Operand complex_part(Typer *t, const Call *call) {
    View view = receiver(call), part = view;
    int index = call->row->lowering.code;
    if (!is_complex(view.element)) return index ? DECLINED : call->args.items[0];
    part.element = view.element->element;
    part.layout = LAYOUT_ANY;
    part.address = ir_offset(&t->b, view.address, (size_t)index * part.element->size);
    part.strides = (IrNodes){0};
    VEC_EACH (stride, view.strides)
        VEC_PUSH(t->arena, part.strides, ir_binary(&t->b, IR_MUL, *stride, ir_int64(&t->b, 2)));
    return view_operand(t, part);
}

static Operand wrap_in_bundle(Typer *t, const Call *call) {
    return bundle(t, call->row->name + sizeof "array", call->args);
}

static Operand data_address(Typer *t, const Call *call) {
    return scalar(t, ir_bitcast(&t->b, type_uint64, call->args.items[0].leaves[0]));
}

static Operand fill(Typer *t, const Call *call) {
    return assign_view(t, receiver(call), call->args.items[1]);
}

// clang-format off
#define ATTRIBUTE(name, typer, text) {"array." name, "array -> ?", typer, .flags = BUILTIN_VALUE, .doc = (text)}
#define PART(name, index) {name, "any -> ?", TYPER_WITH(bundle_member, index), .flags = BUILTIN_VALUE}

const Builtin array_rows[] = {
    {"operator.getitem", NULL, TYPER(record_item)},
    {"operator.getitem", "array any -> ?; pointer any -> ?", TYPER(get_item),
     .doc = "`a[i, j:k, ...]`: an element or a view. A negative index counts from the end; nothing checks bounds."},
    {"operator.getitem", "number any -> ?", TYPER(index_scalar)},
    {"operator.setitem", NULL, TYPER(record_item)},
    {"operator.setitem", "array any any -> ?; pointer any any -> ?", TYPER(set_item),
     .doc = "`a[key] = value` narrows to the element type. A slice takes a scalar, a tuple or an array."},
    {"operator.setitem", "number any any -> ?", TYPER(index_scalar)},
    {"builtins.slice", NULL, TYPER(make_slice), .doc = "`slice(start, stop, step)`, as an index."},
    PART("slice.start", 0), PART("slice.stop", 1), PART("slice.step", 2),
    PART("range.start", 0), PART("range.stop", 1), PART("range.step", 2),
    ATTRIBUTE("shape", TYPER(shape), "The extents, as a tuple of int64."),
    ATTRIBUTE("strides", TYPER(strides), "The steps along each axis, in bytes."),
    ATTRIBUTE("size", TYPER(size), "The number of elements."),
    ATTRIBUTE("ndim", TYPER(rank), "The number of dimensions, a constant."),
    ATTRIBUTE("dtype", TYPER(dtype), "The element type."),
    ATTRIBUTE("itemsize", TYPER(item_size), "The bytes of one element."),
    ATTRIBUTE("nbytes", TYPER(byte_count), "The bytes of all elements."),
    ATTRIBUTE("T", TYPER(transpose), "The view with the axes reversed."),
    ATTRIBUTE("real", TYPER_WITH(complex_part, 0), "The view of the real parts."),
    ATTRIBUTE("imag", TYPER_WITH(complex_part, 1), "The view of the imaginary parts."),
    ATTRIBUTE("flat", TYPER(wrap_in_bundle), "The elements in C order, to index or iterate."),
    ATTRIBUTE("ctypes", TYPER(wrap_in_bundle), "`a.ctypes.data` is the address, as a uint64."),
    {"ctypes.data", "any -> ?", TYPER(data_address), .flags = BUILTIN_VALUE},
    {"array.transpose", NULL, TYPER(transpose), .doc = "`a.transpose(axes)`: the view with its axes in that constant order."},
    {"array.reshape", "array any ... -> ?", TYPER(reshape), .doc = "`a.reshape(shape)`: a view of a C-contiguous array; one extent may be -1."},
    {"array.ravel", "array -> ?", TYPER(reshape), .doc = "`a.reshape(-1)`"},
    {"array.view", "array any -> ?", TYPER(reinterpret), .doc = "`a.view(dtype)`: the same memory as another type."},
    {"array.fill", "array any -> ?", TYPER(fill), .doc = "`a.fill(x)` sets every element."},
    {"numpy.shape", "array -> ?", TYPER(shape), .doc = "`a.shape`"},
    {"numpy.size", "array -> ?", TYPER(size), .doc = "`a.size`"},
    {"numpy.ndim", "array -> ?", TYPER(rank), .doc = "`a.ndim`"},
    {0},
};
// clang-format on
