/* The type of a variable where definitions meet. */
#include "typeinfer/builtins/lists.h"
#include "typeinfer/dialects/choices.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/unions.h"

static const Type *join_numbers(Typer *t, const Type *a, const Type *b) {
    bool are_integers = is_integer(a) && is_integer(b);
    unsigned marks = (a->marks & b->marks & MARK_WEAK) | ((a->marks | b->marks) & MARK_MIXED);
    const Type *type = promote_types(a, b);
    /* A Python integer does not adapt to an integer type here: that might not hold it. */
    if (t->mode.weak_literals && ((a->marks ^ b->marks) & MARK_WEAK) && !are_integers)
        type = a->marks & MARK_WEAK ? promote_weak(b, a) : promote_weak(a, b);
    bool stays_unsigned = (!is_signed(a) || (a->marks & MARK_UNSIGNED)) &&
                          (!is_signed(b) || (b->marks & MARK_UNSIGNED));
    if (are_integers && is_float(type)) { /* Numba would go on in float64 */
        type = stays_unsigned ? type_uint64 : type_int64;
        marks = stays_unsigned ? 0 : MARK_MIXED;
    }
    if (is_signed(type) && stays_unsigned) marks |= MARK_UNSIGNED;
    return type_with_marks(t->c, type, type == type_int64 ? marks : marks & ~(unsigned)MARK_MIXED);
}

static const Type *conflict(Typer *t, const Type *a, const Type *b) {
    return type_intern(t->c, (Type){.kind = TYPE_CONFLICT,
                                    .members = LIST_OF(Types, const Type *, a->plain, b->plain)});
}

static const Type *join_optional(Typer *t, const Type *a, const Type *b) {
    const Type *first = a == type_none ? type_unbound : without_none(a);
    const Type *second = b == type_none ? type_unbound : without_none(b);
    const Type *inner = join_types(t, first, second);
    return inner->kind == TYPE_CONFLICT ? inner : type_wrapping(t->c, TYPE_OPTIONAL, inner);
}

static const Type *if_bound(const Type *type) {
    return type->kind == TYPE_PERHAPS_BOUND ? type->element : type;
}

static const Type *join_perhaps_bound(Typer *t, const Type *a, const Type *b) {
    const Type *inner = join_values(t, if_bound(a), if_bound(b));
    bool is_usable = inner->kind != TYPE_CONFLICT && !is_error(inner);
    Type joined = {TYPE_PERHAPS_BOUND, .element = inner,
                   .name = is_too_early(a)   ? a->name
                           : is_too_early(b) ? b->name
                                             : NULL};
    return is_usable ? type_intern(t->c, joined) : inner;
}

static const Type *join_members(Typer *t, const Type *a, const Type *b) {
    Types joined = {0};
    for (size_t i = 0; i < a->members.count; i++) {
        VEC_PUSH(t->arena, joined, join_types(t, a->members.items[i], b->members.items[i]));
        if (VEC_LAST(joined)->kind == TYPE_CONFLICT) return conflict(t, a, b);
    }
    return type_with_marks(t->c, type_with_members(t->c, a, joined),
                           a->marks | (b->marks & MARK_EITHER));
}

static bool are_plain_sequences(const Type *a, const Type *b) {
    return is_tuple(a) && is_tuple(b) && !a->object && !b->object &&
           a->members.count == b->members.count;
}

/* A tuple, of which it is an error to ask which it is. */
static const Type *join_list_and_tuple(Typer *t, const Type *list, const Type *tuple) {
    const Type *joined = join_members(t, tuple, list);
    return is_tuple(joined) ? type_with_marks(t->c, joined, MARK_EITHER) : joined;
}

const Type *join_types(Typer *t, const Type *a, const Type *b) {
    if (a == b || b == type_unbound || a->kind == TYPE_CONFLICT) return a;
    if (a == type_unbound || is_error(a) || b->kind == TYPE_CONFLICT) return b;
    if (a->kind == TYPE_PERHAPS_BOUND || b->kind == TYPE_PERHAPS_BOUND)
        return join_perhaps_bound(t, a, b);
    if (is_error(b)) return a;
    if (a->kind == TYPE_CLASS && a->plain == b->plain) return type_with_marks(t->c, a, MARK_EITHER);
    if (a->is_integer_enum && is_number(b)) a = a->element;
    if (b->is_integer_enum && is_number(a)) b = b->element;
    if (is_number(a) && is_number(b) && !is_interpreted(t)) return join_numbers(t, a, b);
    if (is_number_or_union(a) && is_number_or_union(b)) return join_alternatives(t->c, a, b);
    if (a == type_none || b == type_none || a->kind == TYPE_OPTIONAL || b->kind == TYPE_OPTIONAL)
        return join_optional(t, a, b);
    if (is_array(a) && is_array(b) && a->element == b->element && a->ndim == b->ndim)
        return type_intern(t->c, (Type){TYPE_ARRAY, a->marks & b->marks, a->element, a->ndim,
                                        a->layout == b->layout ? a->layout : LAYOUT_ANY,
                                        .readonly = a->readonly || b->readonly});
    bool alike = a->kind == b->kind && a->name == b->name && a->object == b->object &&
                 a->members.count == b->members.count;
    if (needs_choice(t, a, b)) return join_choices(t, a, b);
    if (is_any_list(a) && is_any_list(b) && (!alike || is_growing_list(a))) {
        const Type *growing = join_lists(t, a, b);
        return growing ? growing : conflict(t, a, b);
    }
    if (is_interpreted(t) && is_list(a) != is_list(b) && are_plain_sequences(a, b))
        return join_list_and_tuple(t, is_list(a) ? a : b, is_list(a) ? b : a);
    bool has_members =
        is_tuple(a) || a->kind == TYPE_BUNDLE || a->kind == TYPE_CLOSURE || a->kind == TYPE_METHOD;
    return alike && has_members ? join_members(t, a, b) : conflict(t, a, b);
}
