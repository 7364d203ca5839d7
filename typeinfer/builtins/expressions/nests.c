/* New arrays, filled element by element. */
#include "typeinfer/builtins/expressions/nests.h"

#include "compiler/ir/origins.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/sequences.h"

Operand library_function(Typer *t, const char *name) {
    return constant_operand(type_named(t->c, TYPE_LIBRARY, name));
}

View new_array(Typer *t, const Type *element, IrNodes shape) {
    IrNodes made = ir_allocate(&t->b, element, shape);
    shape.items = arena_copy(t->arena, shape.items, shape.count * sizeof(IrNode *));
    return (View){element->plain, LAYOUT_C, false, made.items[0], shape, ir_slice(made, 1)};
}

IrNode *address_at(Typer *t, View view, IrNodes indices) {
    IrNodes terms = {0};
    for (size_t axis = 0; axis < indices.count; axis++) {
        VEC_PUSH(t->arena, terms, indices.items[axis]);
        VEC_PUSH(t->arena, terms, view.strides.items[axis]);
    }
    return ir_element(&t->b, view.address, view.element->size, terms);
}

Operand broadcast_element(Typer *t, Operand x, IrNodes shape, IrNodes indices) {
    if (!is_array(x.type)) return x;
    View view = view_of(x);
    IrNodes own = {0};
    for (size_t back = view.shape.count; back; back--)
        VEC_PUSH(t->arena, own,
                 back > shape.count ? ir_int64(&t->b, 0)
                                    : broadcast_index(t, view.shape.items[view.shape.count - back],
                                                      shape.items[shape.count - back],
                                                      indices.items[shape.count - back]));
    return load_value(t, view.element, address_at(t, view, own));
}

const Type *element_type(Typer *t, size_t ndim, ElementMaker *compute, const void *context) {
    IrBlock *outer = t->b.block;
    size_t messages = t->diags->list.count;
    IrNodes indices = {0};
    t->b.block = ARENA_NEW(t->arena, IrBlock);
    while (indices.count < ndim)
        VEC_PUSH(t->arena, indices, ir_load(&t->b, type_int64, ir_zero(&t->b, type_address), 1));
    const Type *type = compute(t, context, indices).type;
    t->b.block = outer;
    if (diags_first_error(t->diags, messages)) return type_error;
    t->diags->list.count = messages;
    return type;
}

Operand tabulate(Typer *t, IrNodes shape, ElementMaker *compute, const void *context) {
    if (!shape.count) return compute(t, context, shape);
    const Type *type = element_type(t, shape.count, compute, context);
    if (is_error(type)) return error_operand();
    Types elements = is_tuple(type) ? type->members : (Types){&type, 1, 0};
    Operands arrays = {0};
    VEC_EACH (element, elements) {
        if (!is_number(*element))
            return fail(t, "work on one numeric field at a time, or write a loop",
                        "a new array can hold only numbers, not `%s`", name_of(t, *element));
        VEC_PUSH(t->arena, arrays, view_operand(t, new_array(t, *element, shape)));
    }
    if (has_error(arrays)) return error_operand();
    IrOpenParallel map = ir_begin_map(&t->b, shape);
    Operand value = compute(t, context, map.indices);
    for (size_t i = 0; i < arrays.count; i++) {
        View view = view_of(arrays.items[i]);
        store_value(t, view.element, address_at(t, view, map.indices),
                    is_tuple(type) ? member(value, i) : value);
    }
    ir_end_map(&t->b, map);
    return is_tuple(type) ? tuple_of(t, arrays) : arrays.items[0];
}

typedef struct {
    Operand callee;
    Call call;
    IrNodes shape;
} Mapping;

static Operand mapped_element(Typer *t, const void *context, IrNodes indices) {
    const Mapping *mapping = context;
    Call call = mapping->call;
    call.args = (Operands){0};
    VEC_EACH (arg, mapping->call.args)
        VEC_PUSH(t->arena, call.args, broadcast_element(t, *arg, mapping->shape, indices));
    return call_operand(t, mapping->callee, &call);
}

Operand map_elements(Typer *t, Operand callee, const Call *call, Operand like) {
    Mapping mapping = {callee, *call, {0}};
    Shapes shapes = {0};
    mapping.call.args = (Operands){0};
    VEC_EACH (given, call->args) {
        Operand arg = listed_array(t, *given);
        if (is_error(arg.type)) return arg;
        if (is_array(arg.type)) VEC_PUSH(t->arena, shapes, view_of(arg).shape);
        VEC_PUSH(t->arena, mapping.call.args, arg);
    }
    mapping.shape = is_array(like.type) ? view_of(like).shape : broadcast_shapes(t, shapes);
    VEC_EACH (shape, shapes) {
        if (shape->count > mapping.shape.count)
            return fail(t, "assign the result instead of updating in place",
                        "a result with %zu dimensions does not fit in `%s`", shape->count,
                        name_of(t, like.type));
        if (is_array(like.type)) require_broadcast(t, *shape, mapping.shape);
    }
    return tabulate(t, mapping.shape, mapped_element, &mapping);
}

Operand copy_as(Typer *t, Operand array, const Type *element) {
    if (!is_number(value_type_of(array.type->element)))
        return fail(t, "work on one numeric field at a time, or write a loop",
                    "a new array can hold only numbers, not `%s`", name_of(t, array.type->element));
    View copy = new_array(t, element, view_of(array).shape);
    IrOpenParallel map = ir_begin_map(&t->b, copy.shape);
    Operand value = broadcast_element(t, array, copy.shape, map.indices);
    if (is_complex(value.type) && is_real(element))
        value = apply(t, is_bool(element) ? "operator.truth" : "number.real", OPERANDS(value));
    store_value(t, element, address_at(t, copy, map.indices), value);
    ir_end_map(&t->b, map);
    return view_operand(t, copy);
}

/* The numbers of nested tuples in C order; false unless each has the extents in `shape`. */
static bool gather_numbers(Typer *t, Operand x, IrNodes shape, Operands *numbers) {
    if (x.type->kind == TYPE_OPTIONAL) x = unwrap(t, x);
    if (!shape.count) VEC_PUSH(t->arena, *numbers, x);
    if (!shape.count) return is_number(x.type);
    if (!is_tuple(x.type) || !ir_is_integer(shape.items[0], x.type->members.count)) return false;
    Operands parts = members(t, x);
    VEC_EACH (part, parts)
        if (!gather_numbers(t, *part, ir_slice(shape, 1), numbers)) return false;
    return true;
}

typedef struct {
    Operand items;
    IrNodes shape;
} Listing;

static Operand listed_element(Typer *t, const void *context, IrNodes indices) {
    const Listing *listing = context;
    return sequence_item(t, listing->items, flat_position(t, listing->shape, indices));
}

static bool holds_rows(const Type *type) {
    VEC_EACH (part, type->members)
        if (is_tuple(*part) ? holds_rows(*part) : is_iterable(*part) || is_array(*part))
            return true;
    return false;
}

static Operand array_of_tuple(Typer *t, Operand x) {
    Listing listing = {0};
    const Type *first = x.type;
    for (; is_tuple(first); first = first->members.count ? first->members.items[0] : type_float64)
        VEC_PUSH(t->arena, listing.shape, ir_int64(&t->b, (int64_t)first->members.count));
    if (holds_rows(x.type)) return apply(t, "numpy.stack", OPERANDS(x));
    Operands numbers = {0};
    if (!gather_numbers(t, x, listing.shape, &numbers))
        return fail(t, "give it numbers, in rows of equal length",
                    "`%s` cannot be made into an array", name_of(t, x.type));
    if (!numbers.count) return view_operand(t, new_array(t, type_float64, listing.shape));
    VEC_EACH (number, numbers) first = promote_types(first->plain, number->type->plain);
    VEC_EACH (number, numbers) *number = convert(t, *number, first);
    listing.items = tuple_of(t, numbers);
    return tabulate(t, listing.shape, listed_element, &listing);
}

Operand listed_array(Typer *t, Operand x) {
    if (is_tuple(x.type)) return array_of_tuple(t, x);
    if (is_growing_list(x.type)) return list_as_array(t, x, LIST_FOR_NUMPY);
    if (!is_bundle(x.type, "range")) return x;
    Listing listing = {x, IR_LIST(sequence_length(t, x))};
    return tabulate(t, listing.shape, listed_element, &listing);
}

Operand listed_values(Typer *t, Operand x) {
    return is_growing_list(x.type) ? list_as_array(t, x, LIST_FOR_CONVERSION) : listed_array(t, x);
}

static void find_allocation(void *found, IrNode *node) {
    *(bool *)found |= node->op == IR_ALLOCATE;
}

/* Of an array that a call returns, it is enough that the callee makes one. */
static bool may_be_allocated(Typer *t, IrNode *address) {
    address = root_of(address);
    const IrNode *owner = address->op == IR_RESULT ? address->as.place.owner : NULL;
    bool found = false;
    if (owner && owner->op == IR_CALL) {
        IrFuncs callees = ir_reachable_functions(t->arena, owner->as.callee);
        VEC_EACH (callee, callees) ir_walk((*callee)->body, find_allocation, &found);
    }
    IrNodes origins = address_origins(t->arena, address);
    VEC_EACH (origin, origins)
        found |= (*origin)->op == IR_RESULT && (*origin)->as.place.owner->op == IR_ALLOCATE;
    return found;
}

bool is_computed(Typer *t, Operand x) {
    return is_array(x.type) && may_be_allocated(t, x.leaves[0]);
}
