#include "typeinfer/builtins/sequences.h"

#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/live_views.h"
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/strings.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/host/host.h"

bool is_iterable(const Type *type) {
    static const char *const bundles[] = {"range",    "enumerate",      "zip",         "reversed",
                                          "flat",     "ndindex",        "ndenumerate", "nditer",
                                          "iterator", "literal_unroll", "list",        "dict",
                                          "map",      "product",        "view",        "listed"};
    for (size_t i = 0; i < COUNT_OF(bundles); i++)
        if (is_bundle(type, bundles[i])) return true;
    return (is_tuple(type) && !type->is_instance) || (is_array(type) && type->ndim > 0);
}

static IrNode *range_part(Typer *t, Operand range, size_t index) {
    return ir_cast(&t->b, type_int64, range.leaves[index]);
}

/* The position of an iterator from `iter`, which lives in a local variable. */
static IrNode *iterator_position(Typer *t, Operand iterator) {
    return ir_load(&t->b, type_int64, member(iterator, 1).leaves[0], sizeof(int64_t));
}

static IrNodes lengths_of(Typer *t, Operand factors) {
    Operands parts = members(t, factors);
    IrNodes lengths = {0};
    VEC_EACH (part, parts) VEC_PUSH(t->arena, lengths, sequence_length(t, *part));
    return lengths;
}

IrNode *sequence_length(Typer *t, Operand x) {
    IrBuilder *b = &t->b;
    if (is_tuple(x.type)) return ir_int64(b, (int64_t)x.type->members.count);
    if (is_array(x.type)) return x.leaves[1];
    if (is_growing_list(x.type)) return member(x, 1).leaves[0];
    if (is_bundle(x.type, "product")) return view_size(t, (View){.shape = lengths_of(t, x)});
    if (is_bundle(x.type, "range")) {
        IrNode *start = range_part(t, x, 0),
               *span = ir_binary(b, IR_SUB, range_part(t, x, 1), start);
        IrNode *count = ir_unary(
            b, IR_NEG, ir_binary(b, IR_FLOORDIV, ir_unary(b, IR_NEG, span), range_part(t, x, 2)));
        return ir_binary(b, IR_MAX, count, ir_int64(b, 0));
    }
    if (is_bundle(x.type, "flat") || is_bundle(x.type, "ndenumerate") ||
        is_bundle(x.type, "nditer"))
        return view_size(t, view_of(member(x, 0)));
    if (is_bundle(x.type, "ndindex")) return view_size(t, (View){.shape = leaves_of(x)});
    IrNode *length = sequence_length(t, member(x, 0));
    for (size_t i = 1; is_bundle(x.type, "zip") && i < x.type->members.count; i++)
        length = ir_binary(b, IR_MIN, length, sequence_length(t, member(x, i)));
    return is_bundle(x.type, "iterator") ? ir_binary(b, IR_SUB, length, iterator_position(t, x))
                                         : length;
}

/* The indices of the nth element in C order. */
static IrNodes unravel(Typer *t, IrNodes shape, IrNode *n) {
    IrNodes indices = {ARENA_ARRAY(t->arena, IrNode *, shape.count), shape.count, 0};
    for (size_t axis = shape.count; axis-- > 0;) {
        indices.items[axis] = axis ? ir_binary(&t->b, IR_MOD, n, shape.items[axis]) : n;
        if (axis) n = ir_binary(&t->b, IR_FLOORDIV, n, shape.items[axis]);
    }
    return indices;
}

static IrNode *flat_address(Typer *t, View view, IrNode *n) {
    if (view.layout == LAYOUT_C)
        return ir_element(&t->b, view.address, view.element->size, IR_LIST(n, ir_int64(&t->b, 1)));
    IrNodes indices = unravel(t, view.shape, n), terms = {0};
    for (size_t axis = 0; axis < indices.count; axis++) {
        VEC_PUSH(t->arena, terms, indices.items[axis]);
        VEC_PUSH(t->arena, terms, view.strides.items[axis]);
    }
    return ir_element(&t->b, view.address, view.element->size, terms);
}

Operand flat_element(Typer *t, Operand array, IrNode *n) {
    View view = view_of(array);
    return view_operand(t, (View){.element = view.element,
                                  .readonly = view.readonly,
                                  .address = flat_address(t, view, n)});
}

/* A position or count, which under NumPy's rules is a Python int. */
static Operand counted(Typer *t, Operand x) {
    return t->mode.rules == RULES_PYTHON ? python_number(t, x) : x;
}

static Operand take_next(Typer *t, Operand iterator) {
    IrNode *position = iterator_position(t, iterator);
    ir_store(&t->b, member(iterator, 1).leaves[0],
             ir_binary(&t->b, IR_ADD, position, ir_int64(&t->b, 1)), sizeof(int64_t));
    return sequence_item(t, member(iterator, 0), position);
}

static Operand item_of_product(Typer *t, Operand product, IrNode *n) {
    Operands parts = members(t, product);
    IrNodes places = unravel(t, lengths_of(t, product), n);
    for (size_t i = 0; i < parts.count; i++)
        parts.items[i] = sequence_item(t, parts.items[i], places.items[i]);
    return tuple_of(t, parts);
}

/* A map has a `zip` of its sequences, and then its function. */
static Operand mapped_item(Typer *t, Operand map, Operand items) {
    if (is_error(items.type)) return items;
    return call_operand(t, member(map, 1), &(Call){.args = members(t, items)});
}

Operand sequence_item(Typer *t, Operand x, IrNode *n) {
    IrBuilder *b = &t->b;
    if (is_tuple(x.type)) return pick_member(t, x, n);
    if (is_array(x.type)) return all_placed(t, first_axis_item(t, view_of(x), n), x.type->marks);
    if (is_bundle(x.type, "range")) {
        IrNode *offset = ir_binary(b, IR_MUL, n, range_part(t, x, 2));
        IrNode *item = ir_binary(b, IR_ADD, range_part(t, x, 0), offset);
        return counted(t, scalar(t, ir_cast(b, x.leaves[0]->type, item)));
    }
    if (is_bundle(x.type, "ndindex"))
        return counted(t, tuple_of_scalars(t, unravel(t, leaves_of(x), n)));
    if (is_bundle(x.type, "iterator")) return take_next(t, x);
    if (is_growing_list(x.type)) return list_item(t, x, n);
    if (is_live_view(x.type)) return item_of_view(t, x, n);
    if (is_bundle(x.type, "product")) return item_of_product(t, x, n);
    Operand inner = member(x, 0);
    if (is_bundle(x.type, "literal_unroll") || is_bundle(x.type, "listed") || is_local_dict(x.type))
        return sequence_item(t, inner, n);
    if (is_bundle(x.type, "map")) return mapped_item(t, x, sequence_item(t, inner, n));
    if (is_bundle(x.type, "reversed"))
        return sequence_item(
            t, inner,
            ir_binary(b, IR_SUB, ir_binary(b, IR_SUB, sequence_length(t, inner), ir_int64(b, 1)),
                      n));
    if (is_bundle(x.type, "flat"))
        return load_value(t, inner.type->element, flat_address(t, view_of(inner), n));
    if (is_bundle(x.type, "nditer")) return flat_element(t, inner, n);
    Operands parts = {0};
    if (is_bundle(x.type, "ndenumerate")) {
        VEC_PUSH(t->arena, parts,
                 counted(t, tuple_of_scalars(t, unravel(t, view_of(inner).shape, n))));
        VEC_PUSH(t->arena, parts, sequence_item(t, bundle(t, "flat", OPERANDS(inner)), n));
    } else if (is_bundle(x.type, "enumerate")) {
        VEC_PUSH(t->arena, parts,
                 counted(t, scalar(t, ir_binary(b, IR_ADD, n, member(x, 1).leaves[0]))));
        VEC_PUSH(t->arena, parts, sequence_item(t, inner, n));
    } else {
        for (size_t i = 0; i < x.type->members.count; i++)
            VEC_PUSH(t->arena, parts, sequence_item(t, member(x, i), n));
    }
    return tuple_of(t, parts);
}

static bool counts_directly(const Type *type) {
    return is_bundle(type, "range") && is_signed(type->members.items[0]);
}

bool require_iterable(Typer *t, const Type *type) {
    if (!is_iterable(type) && !is_error(type))
        fail(t,
             is_integer(type) ? "to count, write `range(n)`"
                              : "loop over a range, an array, a tuple or a dict's `.items()`",
             "`%s` cannot be iterated", name_of(t, type));
    return is_iterable(type);
}

Iteration begin_iteration(Typer *t, Operand iterable) {
    iterable = unwrap(t, iterable);
    if (counts_directly(iterable.type)) return (Iteration){iterable, leaves_of(iterable)};
    if (!require_iterable(t, iterable.type)) iterable = error_operand();
    Iteration iteration = {.iterable = iterable};
    VEC_PUSH(t->arena, iteration.bounds, ir_int64(&t->b, 0));
    VEC_PUSH(t->arena, iteration.bounds,
             is_error(iterable.type) ? ir_int64(&t->b, 0) : sequence_length(t, iterable));
    VEC_PUSH(t->arena, iteration.bounds, ir_int64(&t->b, 1));
    return iteration;
}

static bool holds_iterator(const Type *type) {
    VEC_EACH (part, type->members)
        if (type->kind == TYPE_BUNDLE && holds_iterator(*part)) return true;
    return is_bundle(type, "iterator");
}

void skip_if_used_up(Typer *t, const Iteration *iteration, IrNode *loop) {
    if (!holds_iterator(iteration->iterable.type)) return;
    IrNode *left = sequence_length(t, iteration->iterable);
    IrOpenIf used_up = ir_begin_if(&t->b, ir_binary(&t->b, IR_LE, left, ir_int64(&t->b, 0)));
    ir_jump(&t->b, loop, ir_jump_destinations(loop));
    ir_end_if(&t->b, used_up);
}

static Operand without_wrappers(Operand x) {
    while (is_bundle(x.type, "enumerate") || is_bundle(x.type, "map") ||
           is_bundle(x.type, "literal_unroll"))
        x = member(x, 0);
    return is_bundle(x.type, "zip") && x.type->members.count == 1 ? without_wrappers(member(x, 0))
                                                                  : x;
}

/* Whether taking an item does more than give it. */
static bool acts_when_read(const Type *type) {
    VEC_EACH (part, type->members)
        if (type->kind == TYPE_BUNDLE && acts_when_read(*part)) return true;
    return is_bundle(type, "iterator") || is_bundle(type, "map");
}

IrNode *rounds_of_lossy_zip(Typer *t, Operand iterable) {
    Operand zip = without_wrappers(iterable);
    for (size_t i = 0; is_bundle(zip.type, "zip") && i + 1 < zip.type->members.count; i++)
        if (acts_when_read(zip.type->members.items[i])) return sequence_length(t, zip);
    return NULL;
}

void take_surplus(Typer *t, Operand zip, IrNode *rounds) {
    zip = without_wrappers(zip);
    IrNode *goes_on = ir_bool(&t->b, true);
    for (size_t i = 0; i + 1 < zip.type->members.count; i++) {
        Operand part = member(zip, i);
        IrNode *taken = holds_iterator(part.type) ? ir_int64(&t->b, 0) : rounds;
        goes_on = ir_binary(&t->b, IR_AND, goes_on,
                            ir_binary(&t->b, IR_LT, taken, sequence_length(t, part)));
        if (!acts_when_read(part.type) || ir_is_integer(goes_on, false)) continue;
        IrOpenIf has_more = ir_begin_if(&t->b, goes_on);
        sequence_item(t, part, rounds);
        ir_end_if(&t->b, has_more);
    }
}

Operand iteration_item(Typer *t, const Iteration *iteration, IrNode *counter) {
    Operand iterable = iteration->iterable;
    if (is_error(iterable.type)) return iterable;
    if (!counts_directly(iterable.type)) return sequence_item(t, iterable, counter);
    return operand_of(t,
                      type_with_marks(t->c, counter->type, t->mode.weak_literals ? MARK_WEAK : 0),
                      IR_LIST(counter));
}

/* Of types that are the same but for their marks. */
static bool differ_in_place(const Type *a, const Type *b) {
    bool differ = (a->marks ^ b->marks) & MARKS_OF_CUPY;
    for (size_t i = 0; i < a->members.count && i < b->members.count; i++)
        differ |= differ_in_place(a->members.items[i], b->members.items[i]);
    return differ;
}

bool has_mixed_tuple(const Type *type) {
    if (is_tuple(type)) {
        Types types = type->plain->members;
        VEC_EACH (part, types) {
            bool joins = is_list(type) && is_number(*part) && is_number(types.items[0]);
            if ((*part != types.items[0] && !joins) || holds_reference(*part)) return true;
        }
        VEC_EACH (part, type->members)
            if (differ_in_place(*part, type->members.items[0])) return true;
        return !types.count;
    }
    if (is_live_view(type) && type->object && type->members.items[VIEW_PART] != type_none)
        return true; /* a store needs its key to be a constant */
    if (is_bundle(type, "map") || is_bundle(type, "listed") || is_local_dict(type) ||
        is_live_view(type))
        return has_mixed_tuple(type->members.items[0]);
    bool wraps = is_bundle(type, "enumerate") || is_bundle(type, "zip") ||
                 is_bundle(type, "reversed") || is_bundle(type, "product");
    VEC_EACH (part, type->members)
        if (wraps && has_mixed_tuple(*part)) return true;
    return is_bundle(type, "literal_unroll");
}

bool has_constant_length(Typer *t, Operand x, int64_t *count) {
    return constant_integer(scalar(t, sequence_length(t, x)), count) &&
           *count <= LIMIT_TUPLE_LEAVES;
}

bool all_items(Typer *t, Operand x, Operands *items) {
    int64_t count;
    *items = (Operands){0};
    if (!has_constant_length(t, x, &count)) return false;
    for (int64_t n = 0; n < count; n++)
        VEC_PUSH(t->arena, *items, sequence_item(t, x, ir_int64(&t->b, n)));
    return true;
}

Operands unpack(Typer *t, Operand value, size_t count, size_t star) {
    Operands items = {0}, parts = {0};
    value = as_items(t, unwrap(t, value));
    if (!is_iterable(value.type)) {
        fail(t, "the right side must be a tuple, or an array, of that length",
             "`%s` cannot be unpacked into %zu values", name_of(t, value.type), count);
        return parts;
    }
    if (star == SIZE_MAX && !is_tuple(value.type)) {
        IrNode *length = sequence_length(t, value), *wanted = ir_int64(&t->b, (int64_t)count);
        ir_raise_if(&t->b, ir_binary(&t->b, IR_NE, length, wanted), "ValueError",
                    "expected %d values to unpack, got %d", IR_LIST(wanted, length));
        while (parts.count < count)
            VEC_PUSH(t->arena, parts,
                     sequence_item(t, value, ir_int64(&t->b, (int64_t)parts.count)));
        return parts;
    }
    if (!all_items(t, value, &items) ||
        (star == SIZE_MAX ? items.count != count : items.count + 1 < count)) {
        fail(t,
             is_tuple(value.type) ? "write one name for each member; for a shape, check the "
                                    "array's rank in the signature"
                                  : "with `*`, the length must be a constant: slice it instead",
             "`%s` cannot be unpacked into %zu values", name_of(t, value.type), count);
        return parts;
    }
    size_t surplus = items.count + 1 - count;
    Type starred = is_interpreted(t) ? list_description(t) : (Type){.kind = TYPE_TUPLE};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(t->arena, parts,
                 i == star ? composite(t, starred, (Operands){items.items + i, surplus, 0})
                           : items.items[i > star ? i + surplus - 1 : i]);
    return parts;
}
