/* `a[key]` for arrays and pointers: integers, slices, `...` and None. */
#include "typeinfer/builtins/memory.h"

/* An array being indexed, axis by axis. */
typedef struct {
    View from, to;
    size_t axis;   /* the next one of `from` */
    IrNodes terms; /* of the new address */
    bool failed;
} Indexing;

static void add_term(Typer *t, Indexing *ix, IrNode *index) {
    VEC_PUSH(t->arena, ix->terms, index);
    VEC_PUSH(t->arena, ix->terms, ix->from.strides.items[ix->axis]);
}

static void add_axis(Typer *t, Indexing *ix, IrNode *extent, IrNode *stride) {
    VEC_PUSH(t->arena, ix->to.shape, extent);
    VEC_PUSH(t->arena, ix->to.strides, stride);
}

bool checks_indices(const Typer *t) {
    const Settings *settings = &t->c->settings;
    return settings->bounds_check || (t->mode.in_array_function && !settings->no_bounds_check);
}

/* As two comparisons of the index as given, which later passes can prove or move. */
void check_index(Typer *t, Operand key, IrNode *extent, size_t axis) {
    IrBuilder *b = &t->b;
    IrNode *given = as_int64(t, key, "an index");
    if (!given) return;
    IrNode *lowest = is_unsigned(key.type) ? ir_int64(b, 0) : ir_unary(b, IR_NEG, extent);
    IrNode *too_low = ir_binary(b, IR_LT, given, lowest);
    ir_check(b, ir_binary(b, IR_OR, too_low, ir_binary(b, IR_LE, extent, given)), "IndexError",
             is_unsigned(key.type) ? "index %u is out of bounds for axis %d with size %d"
                                   : "index %d is out of bounds for axis %d with size %d",
             IR_LIST(given, ir_int64(b, (int64_t)axis), extent));
}

IrNode *wrapped_index(Typer *t, Operand key, IrNode *extent) {
    IrNode *given = as_int64(t, key, "an index");
    return !given || is_unsigned(key.type) ? given : ir_binary(&t->b, IR_WRAP, given, extent);
}

/* The prelude's own indices are in range. */
IrNode *checked_index(Typer *t, Operand key, IrNode *extent, size_t axis) {
    IrNode *given = as_int64(t, key, "an index");
    if (!given) return NULL;
    key = (Operand){is_unsigned(key.type) ? type_uint64 : type_int64, &given};
    if (checks_indices(t) && (span_is_users(t->b.span) || t->c->settings.bounds_check))
        check_index(t, key, extent, axis);
    return wrapped_index(t, key, extent);
}

static IrNode *refuse_interval(Typer *t, Operand interval) {
    size_t part = 0;
    while (member(interval, part).type == type_none || is_integer(member(interval, part).type))
        part++;
    return as_int64(t, member(interval, part), "a bound of a slice");
}

static void take_integer(Typer *t, Indexing *ix, Operand key) {
    IrNode *index = is_bundle(key.type, "interval")
                        ? refuse_interval(t, key)
                        : checked_index(t, key, ix->from.shape.items[ix->axis], ix->axis);
    ix->failed |= !index;
    if (!index) return;
    add_term(t, ix, index);
    ix->axis++;
}

/* A bound of a slice, clamped as Python does, or `fallback` for None. */
static IrNode *slice_bound(Typer *t, Operand bound, IrNode *extent, IrNode *low, IrNode *high,
                           IrNode *fallback) {
    if (bound.type == type_none) return fallback;
    IrNode *index = ir_binary(&t->b, IR_WRAP, bound.leaves[0], extent);
    return ir_binary(&t->b, IR_MIN, ir_binary(&t->b, IR_MAX, index, low), high);
}

SliceBounds slice_bounds(Typer *t, Operand slice, IrNode *extent) {
    IrBuilder *b = &t->b;
    IrNode *zero = ir_int64(b, 0), *one = ir_int64(b, 1);
    IrNode *step = member(slice, 2).type == type_none ? one : member(slice, 2).leaves[0];
    ir_raise_if(b, ir_binary(b, IR_EQ, step, zero), "ValueError", "slice step cannot be zero",
                (IrNodes){0});
    IrNode *backwards = ir_binary(b, IR_LT, step, zero), *shift = ir_cast(b, type_int64, backwards);
    IrNode *low = ir_binary(b, IR_SUB, zero, shift), *high = ir_binary(b, IR_SUB, extent, shift);
    IrNode *start =
        slice_bound(t, member(slice, 0), extent, low, high, ir_select(b, backwards, high, low));
    IrNode *stop =
        slice_bound(t, member(slice, 1), extent, low, high, ir_select(b, backwards, low, high));
    return (SliceBounds){start, stop, step};
}

static void take_slice(Typer *t, Indexing *ix, Operand slice) {
    IrBuilder *b = &t->b;
    IrNode *extent = ix->from.shape.items[ix->axis];
    SliceBounds bounds = slice_bounds(t, slice, extent);
    IrNode *behind = ir_unary(b, IR_NEG, ir_binary(b, IR_SUB, bounds.stop, bounds.start));
    IrNode *count = ir_unary(b, IR_NEG, ir_binary(b, IR_FLOORDIV, behind, bounds.step));
    if (count != extent) count = ir_binary(b, IR_MAX, count, ir_int64(b, 0));
    add_term(t, ix, bounds.start);
    add_axis(t, ix, count, ir_binary(b, IR_MUL, ix->from.strides.items[ix->axis], bounds.step));
    ix->axis++;
}

static void take_whole_axes(Typer *t, Indexing *ix, size_t count) {
    for (; count; count--, ix->axis++)
        add_axis(t, ix, ix->from.shape.items[ix->axis], ix->from.strides.items[ix->axis]);
}

/* A letter for what a key does to an axis: integer, range, whole, or stepped. */
static char axis_use(const Type *key) {
    if (!is_bundle(key, "slice")) return 'i';
    const Type *const *parts = key->members.items;
    return parts[2] != type_none ? 's' : parts[0] == type_none && parts[1] == type_none ? 'w' : 'r';
}

/* Going from the outermost axis inwards, contiguity survives integers, then one range, then wholes.
 */
static Layout layout_after(Layout layout, const char *uses, size_t count) {
    bool inside = false;
    for (size_t i = 0; i < count; i++) {
        char use = uses[layout == LAYOUT_F ? count - 1 - i : i];
        if (use == 's' || (inside && use != 'w')) return LAYOUT_ANY;
        inside |= use != 'i';
    }
    return layout;
}

static View index_array(Typer *t, Operand array, Operands keys) {
    size_t ndim = array.type->ndim, used = 0, ellipses = 0;
    VEC_EACH (key, keys) {
        used += key->type != type_none && key->type != type_ellipsis;
        ellipses += key->type == type_ellipsis;
    }
    if (used > ndim || ellipses > 1) {
        if (ellipses > 1)
            fail(t, "write `:` for each axis that is taken whole",
                 "an index can have only one `...`");
        else
            fail(t, "check the array's rank in the signature",
                 "`%s` has %zu dimension%s but is given %zu indices", name_of(t, array.type), ndim,
                 plural(ndim), used);
        return (View){0};
    }
    Indexing ix = {.from = view_of(array),
                   .to = {.element = array.type->element, .readonly = array.type->readonly}};
    char uses[LIMIT_DIMENSIONS];
    for (size_t axis = 0; axis < ndim; axis++) uses[axis] = 'w';
    VEC_EACH (key, keys) {
        if (key->type == type_none)
            add_axis(t, &ix, ir_int64(&t->b, 1), ir_int64(&t->b, 0));
        else if (key->type == type_ellipsis)
            take_whole_axes(t, &ix, ndim - used);
        else if ((uses[ix.axis] = axis_use(key->type)) == 'i')
            take_integer(t, &ix, *key);
        else
            take_slice(t, &ix, *key);
        if (ix.failed) return (View){0};
    }
    take_whole_axes(t, &ix, ndim - ix.axis);
    ix.to.layout =
        keys.count > used + ellipses ? LAYOUT_ANY : layout_after(array.type->layout, uses, ndim);
    ix.to.address = ir_element(&t->b, ix.from.address, ix.to.element->size, ix.terms);
    return ix.to;
}

View index_view(Typer *t, Operand whole, Operand key) {
    if (is_array(whole.type))
        return index_array(
            t, whole, is_tuple(key.type) && !is_list(key.type) ? members(t, key) : OPERANDS(key));
    const Type *element = whole.type->element;
    if (!is_storable(element))
        fail(t, "declare it as `CPointer(TYPE)`, or view it with `carray(pointer, shape, dtype)`",
             "`%s` cannot be indexed", name_of(t, whole.type));
    IrNode *index = is_storable(element) ? as_int64(t, key, "an index") : NULL;
    if (!index) return (View){0};
    return (View){.element = element,
                  .address = ir_element(&t->b, whole.leaves[0], element->size,
                                        IR_LIST(index, ir_int64(&t->b, 1)))};
}

IrNode *element_address(Typer *t, Operand whole, Operand key, bool writes) {
    View view = index_view(t, whole, key);
    if (view.shape.count)
        fail(t, "give a tuple with one index for each dimension",
             "this index leaves %zu of the dimensions of `%s` open", view.shape.count,
             name_of(t, whole.type));
    else if (view.element && view.element->kind == TYPE_PACKED)
        fail(t, "make the dtype with `align=True`", "this field of a packed record is not aligned");
    else if (!writes || !view.readonly || require_writable(t, view))
        return view.address;
    return NULL;
}
