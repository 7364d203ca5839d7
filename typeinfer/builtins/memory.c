#include "typeinfer/builtins/memory.h"

#include <string.h>

#include "compiler/ir/origins.h"
#include "typeinfer/builtins/records.h"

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
        return fail(t, "use fewer axes", "an array has at most %d dimensions", LIMIT_DIMENSIONS);
    IrNodes leaves = {0};
    VEC_PUSH(t->arena, leaves, view.address);
    VEC_EACH (extent, view.shape) VEC_PUSH(t->arena, leaves, *extent);
    VEC_EACH (stride, view.strides) VEC_PUSH(t->arena, leaves, *stride);
    return (Operand){type_array(t->c, view.element, view.shape.count, view.layout, view.readonly),
                     leaves.items};
}

const Type *value_type_of(const Type *element) {
    return element->kind == TYPE_PACKED ? element->element : element;
}

View dense_view(Typer *t, const Type *element, IrNode *address, IrNodes shape) {
    bool is_packed = element->kind == TYPE_PACKED;
    IrNodes strides = {ARENA_ARRAY(t->arena, IrNode *, shape.count), shape.count, 0};
    IrNode *stride =
        ir_int64(&t->b, is_packed ? (int64_t)(element->element->size / element->size) : 1);
    for (size_t axis = shape.count; axis-- > 0;
         stride = ir_binary(&t->b, IR_MUL, stride, shape.items[axis]))
        strides.items[axis] = stride;
    shape.items = arena_copy(t->arena, shape.items, shape.count * sizeof(IrNode *));
    return (View){element, is_packed ? LAYOUT_ANY : LAYOUT_C, false, address, shape, strides};
}

IrNode *view_size(Typer *t, View view) {
    IrNode *size = ir_int64(&t->b, 1);
    VEC_EACH (extent, view.shape) size = ir_binary(&t->b, IR_MUL, size, *extent);
    return size;
}

View reversed_axes(Typer *t, View view) {
    View result = view;
    result.shape = result.strides = (IrNodes){0};
    for (size_t axis = view.shape.count; axis-- > 0;) {
        VEC_PUSH(t->arena, result.shape, view.shape.items[axis]);
        VEC_PUSH(t->arena, result.strides, view.strides.items[axis]);
    }
    if (view.layout != LAYOUT_ANY) result.layout = view.layout == LAYOUT_C ? LAYOUT_F : LAYOUT_C;
    return result;
}

View broadcast_view(Typer *t, View view, IrNodes shape) {
    IrBuilder *b = &t->b;
    View result = {view.element, LAYOUT_ANY, true, view.address, shape, {0}};
    size_t added = shape.count - view.shape.count;
    while (result.strides.count < added) VEC_PUSH(t->arena, result.strides, ir_int64(b, 0));
    for (size_t axis = 0; axis < view.shape.count; axis++) {
        IrNode *extent = view.shape.items[axis], *wanted = shape.items[added + axis];
        IrNode *differs = ir_binary(b, IR_NE, extent, wanted);
        ir_raise_if(b, ir_binary(b, IR_AND, differs, ir_binary(b, IR_NE, extent, ir_int64(b, 1))),
                    "ValueError", "cannot broadcast %d values to %d", IR_LIST(extent, wanted));
        VEC_PUSH(t->arena, result.strides,
                 ir_select(b, differs, ir_int64(b, 0), view.strides.items[axis]));
    }
    return result;
}

Operand first_axis_item(Typer *t, View view, IrNode *index) {
    view.address =
        ir_element(&t->b, view.address, view.element->size, IR_LIST(index, view.strides.items[0]));
    view.shape = ir_slice(view.shape, 1);
    view.strides = ir_slice(view.strides, 1);
    if (view.layout == LAYOUT_F) view.layout = LAYOUT_ANY;
    return view.shape.count ? view_operand(t, view) : load_value(t, view.element, view.address);
}

/* Of `address` from the start of its storage; negative if that is not a constant. */
static Wide constant_offset(const IrNode *address) {
    Wide offset = 0;
    for (; address->op == IR_ELEMENT; address = address->args.items[0]) {
        for (size_t i = 1; i < address->args.count; i += 2) {
            const IrNode *index = address->args.items[i], *stride = address->args.items[i + 1];
            if (!ir_is_constant(index) || !ir_is_constant(stride)) return -1;
            offset += integer_wrap(type_int64, index->as.integer * stride->as.integer) *
                      (Wide)address->as.scale;
        }
    }
    return offset;
}

/* A constant place in a table gives a constant, which can then be a shape. */
static IrNode *load_leaf(Typer *t, const Type *type, IrNode *address, size_t alignment) {
    const IrStorage *table = direct_storage(address);
    Wide offset = table && table->kind == STORAGE_CONSTANT ? constant_offset(address) : -1;
    if (offset < 0 || offset + (Wide)type->size > (Wide)table->size)
        return ir_load(&t->b, type, address, type->size < alignment ? type->size : alignment);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)table->data + offset, type->size);
    return is_float(type) ? ir_float(&t->b, type, float_from_bits(type, bits))
                          : ir_integer(&t->b, type, is_bool(type) ? bits != 0 : bits);
}

Operand load_value(Typer *t, const Type *type, IrNode *address) {
    size_t alignment = type->alignment;
    type = value_type_of(type);
    if (type->kind == TYPE_RECORD)
        return operand_of(t, record_aligned_to(t, type, alignment), IR_LIST(address));
    IrNodes leaves = {0};
    VEC_EACH (leaf, type->leaves)
        VEC_PUSH(t->arena, leaves,
                 load_leaf(t, *leaf, ir_offset(&t->b, address, leaves.count * (*leaf)->size),
                           alignment));
    return (Operand){type, leaves.items};
}

Operand store_value(Typer *t, const Type *type, IrNode *address, Operand value) {
    size_t alignment = type->alignment;
    type = value_type_of(type);
    if (type->kind == TYPE_RECORD)
        return store_record(t, record_aligned_to(t, type, alignment), address, value);
    if (!is_number(value.type) && !is_error(value.type) &&
        rate_conversion(value.type, type) == RATING_NONE)
        return fail(t,
                    value.type == type_none
                        ? "a function that ends without `return VALUE` gives None"
                        : "store a value of the array's own type, or a number",
                    "cannot store `%s` in an element of type `%s`", name_of(t, value.type),
                    name_of(t, type));
    if (is_complex(value.type) && is_bool(type))
        value = apply(t, "operator.truth", OPERANDS(value));
    value = convert(t, value, type);
    if (is_error(value.type)) return value;
    for (size_t i = 0; i < type->leaves.count; i++) {
        size_t size = type->leaves.items[i]->size;
        ir_store(&t->b, ir_offset(&t->b, address, i * size), value.leaves[i],
                 size < alignment ? size : alignment);
    }
    return constant_operand(type_none);
}

static bool has_contents(const void *entry, const void *key) {
    const IrStorage *table = entry;
    return bytes_equal((Bytes){table->data, table->size}, *(const Bytes *)key);
}

const IrStorage *constant_table(Typer *t, Bytes contents) {
    enum { TABLE_ALIGNMENT = 16 };
    uint64_t hash = hash_bytes(contents);
    IrStorage *table = table_find(&t->inference->table_contents, hash, has_contents, &contents);
    if (table) return table;
    table = ARENA_NEW(t->arena, IrStorage);
    *table =
        (IrStorage){STORAGE_CONSTANT, contents.size, TABLE_ALIGNMENT, contents.data, t->b.span};
    table_add(t->arena, &t->inference->table_contents, hash, table);
    return table;
}

static const IrStorage *new_table(Typer *t, const Type *element, Operands values) {
    char *data = arena_alloc(t->arena, values.count * element->size), *at = data;
    VEC_EACH (value, values) {
        IrNodes leaves = leaves_of(convert(t, *value, element));
        VEC_EACH (leaf, leaves) {
            const Type *type = (*leaf)->type;
            uint64_t bits = is_float(type) ? float_to_bits(type, (*leaf)->as.real)
                                           : (uint64_t)(*leaf)->as.integer;
            memcpy(at, &bits, type->size);
            at += type->size;
        }
    }
    return constant_table(t, (Bytes){data, (size_t)(at - data)});
}

Operand table_of(Typer *t, const void *key, Operands values) {
    const Type *element = values.items[0].type;
    VEC_EACH (value, values) element = join_types(t, element, value->type);
    element = (element->kind == TYPE_UNION ? element->element : element)->plain;
    const IrStorage *table = key ? map_get(&t->inference->tables, key) : NULL;
    if (!table) table = new_table(t, element, values);
    if (key) map_put(t->arena, &t->inference->tables, key, table);
    View view = dense_view(t, element, ir_storage(&t->b, table),
                           IR_LIST(ir_int64(&t->b, (int64_t)values.count)));
    view.readonly = true;
    return view_operand(t, view);
}
