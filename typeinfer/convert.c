/* Conversions between types: how Numba rates each, and the code for it. */
#include "typeinfer/builtins/lists.h"
#include "typeinfer/dialects/choices.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/unions.h"
#include "typeinfer/misfit.h"

static Rating rate_integers(const Type *from, const Type *to) {
    if (to->size <= from->size || (is_signed(from) && is_unsigned(to))) return RATING_UNSAFE;
    return is_signed(from) == is_signed(to) ? RATING_PROMOTION : RATING_SAFE;
}

/* Numba's table, oddities included: int64 to float64 is safe, uint16 to float32 is not. */
static Rating rate_numbers(const Type *from, const Type *to) {
    if (is_complex(from))
        return !is_complex(to)         ? RATING_NONE
               : to->size > from->size ? RATING_PROMOTION
                                       : RATING_UNSAFE;
    if (is_bool(from) || is_bool(to))
        return is_bool(from) && to != type_bfloat16 ? RATING_SAFE : RATING_UNSAFE;
    if (is_integer(to)) return is_integer(from) ? rate_integers(from, to) : RATING_UNSAFE;
    size_t precision = is_complex(to) ? to->size / 2 : to->size;
    if (is_integer(from)) {
        bool fits = precision == 8 || (precision == 4 && (from->size == 1 || from == type_int16)) ||
                    (from->size == 1 && (is_signed(from) || to == type_bfloat16));
        return fits ? RATING_SAFE : RATING_UNSAFE;
    }
    if (precision < from->size || is_half(to)) return RATING_UNSAFE;
    return is_complex(to) || from == type_bfloat16 ? RATING_SAFE : RATING_PROMOTION;
}

static Rating worse(Rating a, Rating b) {
    return a > b ? a : b;
}

static bool has_members_like(const Type *a, const Type *b) {
    bool has_members =
        is_tuple(a) || a->kind == TYPE_BUNDLE || a->kind == TYPE_CLOSURE || a->kind == TYPE_METHOD;
    return has_members && a->kind == b->kind && a->members.count == b->members.count &&
           ((a->name == b->name && a->object == b->object) || (is_tuple(b) && !b->name));
}

Rating rate_conversion(const Type *from, const Type *to) {
    from = (is_union(from) ? from->element : from)->plain;
    to = (is_union(to) ? to->element : to)->plain;
    if (from == to) return RATING_EXACT;
    if (is_number(from) && is_number(to)) return rate_numbers(from, to);
    if (is_array(from) && is_array(to)) {
        bool fits = from->element == to->element && from->ndim == to->ndim &&
                    (to->readonly || !from->readonly) &&
                    (to->layout == LAYOUT_ANY || to->layout == from->layout);
        return fits ? RATING_SAFE : RATING_NONE;
    }
    if (to->kind == TYPE_OPTIONAL && from == type_none) return RATING_PROMOTION;
    if (to->kind == TYPE_OPTIONAL)
        return worse(RATING_PROMOTION, rate_conversion(without_none(from), to->element));
    if (from->kind == TYPE_OPTIONAL)
        return worse(RATING_UNSAFE, rate_conversion(from->element, to));
    if (from->kind == TYPE_ENUM && from->is_integer_enum)
        return worse(RATING_SAFE, rate_conversion(from->element, to));
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER && to->element == type_none)
        return RATING_SAFE;
    if ((is_any_list(from) && is_growing_list(to)) || is_choice(to)) return RATING_SAFE;
    if (!has_members_like(from, to)) return RATING_NONE;
    Rating rating = RATING_EXACT;
    for (size_t i = 0; i < from->members.count; i++)
        rating = worse(rating, rate_conversion(from->members.items[i], to->members.items[i]));
    return rating;
}

Operand unwrap(Typer *t, Operand value) {
    if (value.type->kind == TYPE_OPTIONAL) {
        const char *message =
            arena_printf(t->arena, "expected %s, got None", name_of(t, value.type->element));
        ir_raise_if(&t->b, ir_unary(&t->b, IR_NOT, value.leaves[0]), "TypeError", message,
                    (IrNodes){0});
        value = (Operand){value.type->element, value.leaves + 1};
    }
    return value.type->kind == TYPE_ENUM && value.type->is_integer_enum
               ? (Operand){value.type->element, value.leaves}
               : value;
}

/* With no place in the source, so that no message takes it for the user's literal. */
static Operand implied_zero(Typer *t, const Type *type) {
    Operand zero = zero_operand(t, type);
    VEC_EACH (leaf, leaves_of(zero))
        if (is_float((*leaf)->type)) (*leaf)->span = (Span){0};
    return zero;
}

/* C leaves a float beyond an integer's range undefined. On a CPU it wraps in a narrow or unsigned
 * type, being converted to a signed 32 or 64 bits first. */
static IrNode *truncate_as_on_cpu(IrBuilder *b, IrNode *x, const Type *to) {
    IrNode *wrapped =
        ir_cast(b, to, ir_cast(b, to->size < 4 || to == type_int32 ? type_int32 : type_int64, x));
    if (to != type_uint64) return wrapped;
    return ir_select(b, ir_binary(b, IR_LT, x, ir_zero(b, x->type)), wrapped, ir_cast(b, to, x));
}

static IrNode *convert_real(Typer *t, Operand value, const Type *to) {
    IrNode *x = value.leaves[0];
    if (is_integer(to) && (value.type->marks & MARK_WEAK) && is_real(value.type) &&
        is_interpreted(t))
        require_fit(t, value, to);
    if (is_integer(to) && is_float(x->type) && t->mode.dialect != RULES_CUDA)
        return truncate_as_on_cpu(&t->b, x, to);
    if (is_float(to) && map_get(&t->powers, x)) x = python_int_as_float(t, x);
    return ir_cast(&t->b, to, x);
}

static IrNode *hold_beside_signed(IrBuilder *b, IrNode *unsigned_value) {
    static const IrException too_large = {
        "OverflowError",
        "a uint64 of 2**63 or more shares a variable with a signed integer; "
        "convert both with uint64()",
        false};
    IrNode *held = ir_cast(b, type_int64, unsigned_value);
    return ir_checked(b, held, ir_binary(b, IR_LT, held, ir_int64(b, 0)), &too_large, CHECKS_SIGN);
}

static Operand convert_number(Typer *t, Operand value, const Type *to) {
    if ((to->marks & MARK_MIXED) && value.type->plain == type_uint64)
        return operand_of(t, to, IR_LIST(hold_beside_signed(&t->b, value.leaves[0])));
    if (!is_complex(to)) return operand_of(t, to, IR_LIST(convert_real(t, value, to->plain)));
    IrNode *imag =
        is_complex(value.type) ? value.leaves[1] : implied_zero(t, to->element).leaves[0];
    IrNode *real = convert_real(t, value, to->element);
    return operand_of(t, to, IR_LIST(real, ir_cast(&t->b, to->element, imag)));
}

static Operand convert_to_optional(Typer *t, Operand value, const Type *to) {
    bool is_optional = value.type->kind == TYPE_OPTIONAL;
    IrNodes leaves = {0};
    VEC_PUSH(t->arena, leaves, is_optional ? value.leaves[0] : ir_bool(&t->b, true));
    Operand inner = convert(
        t, is_optional ? (Operand){value.type->element, value.leaves + 1} : value, to->element);
    VEC_EACH (leaf, leaves_of(inner)) VEC_PUSH(t->arena, leaves, *leaf);
    return is_error(inner.type) ? inner : (Operand){to, leaves.items};
}

static Operand convert_to_perhaps_bound(Typer *t, Operand value, const Type *to) {
    bool is_sure = value.type->kind != TYPE_PERHAPS_BOUND;
    IrNodes leaves = {0};
    VEC_PUSH(t->arena, leaves, is_sure ? ir_bool(&t->b, true) : value.leaves[0]);
    Operand inner = is_sure ? value : (Operand){value.type->element, value.leaves + 1};
    VEC_EACH (leaf, leaves_of(convert_joined(t, inner, to->element)))
        VEC_PUSH(t->arena, leaves, *leaf);
    return (Operand){to, leaves.items};
}

Operand convert(Typer *t, Operand value, const Type *to) {
    const Type *from = value.type;
    if (to->kind == TYPE_PERHAPS_BOUND) return convert_to_perhaps_bound(t, value, to);
    if (from->plain == to->plain) return (Operand){to, value.leaves};
    bool has_no_value =
        is_error(from) || from == type_unbound || (from == type_none && to->kind == TYPE_OPTIONAL);
    if (has_no_value || is_error(to) || to->kind == TYPE_CONFLICT) return implied_zero(t, to);
    if (is_any_list(from) && is_growing_list(to)) return convert_list(t, value, to);
    if (rate_conversion(from, to) == RATING_NONE)
        return fail(t, is_number(to) ? advice_for_number(t, from) : NULL,
                    "`%s` cannot be converted to `%s`", name_of(t, from), name_of(t, to));
    if (to->kind == TYPE_OPTIONAL) return convert_to_optional(t, value, to);
    if (from->kind == TYPE_OPTIONAL || from->kind == TYPE_ENUM)
        return convert(t, unwrap(t, value), to);
    if (is_choice(to)) return convert_to_choice(t, value, to);
    if (is_union(from) || is_union(to)) return convert_union(t, value, to);
    if (is_number(from)) return convert_number(t, value, to);
    if (!has_members_like(from, to)) return (Operand){to, value.leaves};
    Operands parts = members(t, value);
    for (size_t i = 0; i < parts.count; i++)
        parts.items[i] = convert(t, parts.items[i], to->members.items[i]);
    return composite(t, *to, parts);
}

Operand select_operand(Typer *t, IrNode *condition, Operand a, Operand b) {
    IrNodes leaves = {0};
    for (size_t i = 0; i < a.type->leaves.count; i++)
        VEC_PUSH(t->arena, leaves, ir_select(&t->b, condition, a.leaves[i], b.leaves[i]));
    return (Operand){type_keeping_marks(t->c, a.type, ~(unsigned)MARK_LITERAL), leaves.items};
}
