#include "typeinfer/builtins/memory.h"

View view_of(Operand array) {
    const Type *type = array.type;
    return (View){type->element,
                  type->layout,
                  type->readonly,
                  array.leaves[0],
                  {array.leaves + 1, type->ndim, 0},
                  {array.leaves + 1 + type->ndim, type->ndim, 0}};
}

Operand view_operand(Typer *t, View view) {
    if (!view.element) return error_operand();
    if (view.shape.count > LIMIT_DIMENSIONS)
        return fail(t, NULL, "an array has at most %d dimensions", LIMIT_DIMENSIONS);
    IrNodes leaves = {0};
    VEC_PUSH(t->arena, leaves, view.address);
    VEC_EACH (extent, view.shape) VEC_PUSH(t->arena, leaves, *extent);
    VEC_EACH (stride, view.strides) VEC_PUSH(t->arena, leaves, *stride);
    return (Operand){type_array(t->c, view.element, view.shape.count, view.layout, view.readonly),
                     leaves.items};
}

View dense_view(Typer *t, const Type *element, IrNode *address, IrNodes shape) {
    IrNodes strides = {ARENA_ARRAY(t->arena, IrNode *, shape.count), shape.count, 0};
    IrNode *stride = ir_int64(&t->b, 1);
    for (size_t axis = shape.count; axis-- > 0;
         stride = ir_binary(&t->b, IR_MUL, stride, shape.items[axis]))
        strides.items[axis] = stride;
    shape.items = arena_copy(t->arena, shape.items, shape.count * sizeof(IrNode *));
    return (View){element, LAYOUT_C, false, address, shape, strides};
}

IrNode *view_size(Typer *t, View view) {
    IrNode *size = ir_int64(&t->b, 1);
    VEC_EACH (extent, view.shape) size = ir_binary(&t->b, IR_MUL, size, *extent);
    return size;
}

Operand first_axis_item(Typer *t, View view, IrNode *index) {
    view.address =
        ir_element(&t->b, view.address, view.element->size, IR_LIST(index, view.strides.items[0]));
    view.shape = ir_slice(view.shape, 1);
    view.strides = ir_slice(view.strides, 1);
    if (view.layout == LAYOUT_F) view.layout = LAYOUT_ANY;
    return view.shape.count ? view_operand(t, view) : load_value(t, view.element, view.address);
}

static Operand load_aligned(Typer *t, const Type *type, IrNode *address, size_t alignment) {
    if (type->kind == TYPE_RECORD) return operand_of(t, type, IR_LIST(address));
    IrNodes leaves = {0};
    VEC_EACH (leaf, type->leaves) {
        size_t size = (*leaf)->size;
        VEC_PUSH(t->arena, leaves,
                 ir_load(&t->b, *leaf, ir_offset(&t->b, address, leaves.count * size),
                         size < alignment ? size : alignment));
    }
    return (Operand){type, leaves.items};
}

static Operand store_aligned(Typer *t, const Type *type, IrNode *address, Operand value,
                             size_t alignment) {
    value = convert(t, value, type);
    if (is_error(value.type)) return value;
    if (type->kind == TYPE_RECORD) {
        IrNodes args = IR_LIST(address, value.leaves[0], ir_int64(&t->b, (int64_t)type->size));
        ir_emit(&t->b, IR_COPY, NULL, args)->as.alignment = alignment;
        return constant_operand(type_none);
    }
    for (size_t i = 0; i < type->leaves.count; i++) {
        size_t size = type->leaves.items[i]->size;
        ir_store(&t->b, ir_offset(&t->b, address, i * size), value.leaves[i],
                 size < alignment ? size : alignment);
    }
    return constant_operand(type_none);
}

Operand load_value(Typer *t, const Type *type, IrNode *address) {
    return load_aligned(t, type, address, type->alignment);
}

Operand store_value(Typer *t, const Type *type, IrNode *address, Operand value) {
    return store_aligned(t, type, address, value, type->alignment);
}

bool has_field(const Type *type, Symbol name) {
    return symbols_contain(is_array(type) ? type->element->fields : type->fields, name);
}

/* One field of a record, which in a packed record may be less aligned than its type. */
typedef struct {
    const Type *type;
    IrNode *address;
    size_t alignment;
} Field;

static Field find_field(Typer *t, const Type *record, IrNode *address, Symbol name) {
    size_t index = symbols_find(record->fields, name), offset = record->offsets[index],
           alignment = record->alignment;
    while (offset % alignment) alignment /= 2;
    return (Field){record->members.items[index], ir_offset(&t->b, address, offset), alignment};
}

/* The field as an array: across `records`, and then across its own extents if it has any. */
static View field_view(Typer *t, View records, Symbol name) {
    Field field = find_field(t, records.element, records.address, name);
    const Type *element = field.type->kind == TYPE_NESTED ? field.type->element : field.type;
    if (field.alignment < element->alignment ||
        (records.shape.count && records.element->size % element->size)) {
        fail(t, "make the dtype with `align=True`",
             "the field `%s` is not aligned, so it cannot be used as an array", name);
        return (View){0};
    }
    IrNodes extents = {0};
    for (size_t axis = 0; axis < field.type->ndim; axis++)
        VEC_PUSH(t->arena, extents, ir_int64(&t->b, field.type->extents[axis]));
    View inner = dense_view(t, element, field.address, extents),
         view = {element,
                 records.shape.count ? LAYOUT_ANY : LAYOUT_C,
                 records.readonly,
                 field.address,
                 {0},
                 {0}};
    IrNode *per_record = ir_int64(&t->b, (int64_t)(records.element->size / element->size));
    VEC_EACH (extent, records.shape) VEC_PUSH(t->arena, view.shape, *extent);
    VEC_EACH (stride, records.strides)
        VEC_PUSH(t->arena, view.strides, ir_binary(&t->b, IR_MUL, *stride, per_record));
    VEC_EACH (extent, inner.shape) VEC_PUSH(t->arena, view.shape, *extent);
    VEC_EACH (stride, inner.strides) VEC_PUSH(t->arena, view.strides, *stride);
    return view;
}

static bool field_is_array(const Type *type, Symbol name) {
    return is_array(type) ||
           type->members.items[symbols_find(type->fields, name)]->kind == TYPE_NESTED;
}

static View records_of(Operand whole) {
    return is_array(whole.type) ? view_of(whole)
                                : (View){.element = whole.type, .address = whole.leaves[0]};
}

Operand load_field(Typer *t, Operand whole, Symbol name) {
    if (is_tuple(whole.type) || whole.type->kind == TYPE_VECTOR)
        return member(whole, symbols_find(whole.type->fields, name));
    if (field_is_array(whole.type, name))
        return view_operand(t, field_view(t, records_of(whole), name));
    Field field = find_field(t, whole.type, whole.leaves[0], name);
    return load_aligned(t, field.type, field.address, field.alignment);
}

Operand store_field(Typer *t, Operand whole, Symbol name, Operand value) {
    if (is_tuple(whole.type) || whole.type->kind == TYPE_VECTOR)
        return fail(t, "build a new one with the changed value",
                    "the fields of `%s` cannot be assigned", name_of(t, whole.type));
    if (field_is_array(whole.type, name))
        return assign_view(t, field_view(t, records_of(whole), name), value);
    Field field = find_field(t, whole.type, whole.leaves[0], name);
    return store_aligned(t, field.type, field.address, value, field.alignment);
}

Operand assign_view(Typer *t, View view, Operand value) {
    if (!view.element) return error_operand();
    if (view.readonly)
        return fail(
            t, "arrays from module scope are constants: pass the array as an argument to change it",
            "this array is read-only");
    value = unwrap(t, value);
    if (!view.shape.count && !is_array(value.type) && !is_tuple(value.type))
        return store_value(t, view.element, view.address, value);
    size_t ndim = is_array(value.type) ? value.type->ndim : is_tuple(value.type);
    if (ndim > view.shape.count)
        return fail(t, "index the value too, or assign to a slice", "cannot store `%s` in %s",
                    name_of(t, value.type),
                    view.shape.count
                        ? arena_printf(t->arena, "`%s`", name_of(t, view_operand(t, view).type))
                        : "one element");
    const char *function = is_array(value.type)   ? "arrays.assign_array"
                           : is_tuple(value.type) ? "arrays.assign_tuple"
                                                  : "arrays.fill";
    return call_prelude(t, function, OPERANDS(view_operand(t, view), value));
}
