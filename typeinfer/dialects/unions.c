#include "typeinfer/dialects/unions.h"

#include "compiler/ir/rewrite.h"
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/dialects/dialects.h"

enum {
    ALTERNATIVE_MARKS =
        MARK_WEAK | MARK_TINY | MARK_UNSIGNED | MARK_MODEST | MARK_PASSED | MARK_EITHER
};

static bool is_weak(const Type *type) {
    return type->marks & MARK_WEAK;
}

/* Orders alternatives, and is equal for two that Python cannot tell apart. */
static unsigned rank_of(const Type *number) {
    if (!is_weak(number)) return TYPE_COMPLEX128 + 1 + number->kind;
    return is_integer(number) ? TYPE_INT64 : number->kind;
}

Types alternatives_of(Compiler *c, const Type *type) {
    if (is_union(type)) return type->members;
    Types one = {0};
    VEC_PUSH(c->arena, one, type_keeping_marks(c, type, ALTERNATIVE_MARKS));
    return one;
}

static const Type *merged(Compiler *c, const Type *a, const Type *b) {
    unsigned marks = (a->marks & b->marks) | ((a->marks | b->marks) & (MARK_PASSED | MARK_EITHER));
    return type_with_marks(c, a->plain == type_uint64 ? a : b, marks);
}

/* Whether converting any `number` to `common` and back gives the same number. */
static bool holds(const Type *common, const Type *number) {
    if (common->plain == number->plain || is_bool(number)) return true;
    if (number->marks & MARK_TINY) return !is_unsigned(common) || (number->marks & MARK_UNSIGNED);
    if (is_integer(number) && number->size == 8) return false;
    return promote_types(common, number) == common->plain;
}

static const Type *common_of_two(const Type *a, const Type *b) {
    if (is_integer(a) && is_integer(b)) {
        if (holds(b, a) && !is_weak(b)) return b->plain;
        const Type *promoted = promote_types(a, b);
        return is_integer(promoted) ? promoted : is_weak(a) ? type_uint64 : type_int64;
    }
    return is_weak(a) && !is_weak(b) ? promote_weak(b, a) : promote_types(a, b);
}

static const Type *common_type(Compiler *c, Types alternatives) {
    const Type *common = VEC_LAST(alternatives);
    unsigned marks = common->marks & MARK_WEAK;
    for (size_t i = alternatives.count - 1; i--;)
        common = type_with_marks(c, common_of_two(alternatives.items[i], common), marks);
    return common;
}

const Type *join_alternatives(Compiler *c, const Type *a, const Type *b) {
    const Type *by_rank[2 * (TYPE_COMPLEX128 + 1)] = {0};
    for (size_t side = 0; side < 2; side++) {
        Types given = alternatives_of(c, side ? b : a);
        VEC_EACH (each, given) {
            const Type **place = &by_rank[rank_of(*each)];
            *place = *place ? merged(c, *place, *each) : *each;
        }
    }
    Types all = {0};
    for (size_t i = 0; i < COUNT_OF(by_rank); i++)
        if (by_rank[i]) VEC_PUSH(c->arena, all, by_rank[i]);
    if (all.count == 1) return all.items[0];
    return type_intern(c,
                       (Type){.kind = TYPE_UNION, .element = common_type(c, all), .members = all});
}

Operand in_common_type(Operand x) {
    return is_union(x.type) ? (Operand){x.type->element, x.leaves} : x;
}

IrNode *union_tag(Operand x) {
    return x.leaves[x.type->element->leaves.count];
}

IrNode *has_alternative(Typer *t, Operand x, size_t index) {
    return ir_binary(&t->b, IR_EQ, union_tag(x), ir_integer(&t->b, type_uint8, (Wide)index));
}

/* Where an alternative keeps its own value, which it does only if the common type cannot. */
static IrNode **own_leaves(Operand x, size_t index) {
    return x.leaves + x.type->element->leaves.count + 1 + type_member_start(x.type, index);
}

/* With no checks: the result may go unused. */
static Operand cast(Typer *t, Operand x, const Type *to) {
    IrNodes leaves = {0};
    VEC_EACH (leaf, to->leaves)
        VEC_PUSH(t->arena, leaves,
                 leaves.count < x.type->leaves.count ? ir_cast(&t->b, *leaf, x.leaves[leaves.count])
                                                     : ir_zero(&t->b, *leaf));
    return (Operand){to, leaves.items};
}

Operand alternative(Typer *t, Operand x, size_t index) {
    const Type *type = x.type->members.items[index];
    return holds(x.type->element, type) ? cast(t, in_common_type(x), type)
                                        : (Operand){type, own_leaves(x, index)};
}

static void put_leaves(IrNode **to, Operand value) {
    VEC_EACH (leaf, leaves_of(value)) *to++ = *leaf;
}

Operand tagged(Typer *t, const Type *type, Operand common, IrNode *tag) {
    Operand result = zero_operand(t, type);
    put_leaves(result.leaves, common);
    result.leaves[type->element->leaves.count] = tag;
    return result;
}

static size_t index_among(const Type *whole, const Type *number) {
    size_t index = 0;
    while (index < whole->members.count && rank_of(whole->members.items[index]) != rank_of(number))
        index++;
    return index;
}

/* A Python int that may be a negative power (python_powers.c) goes where the floats are. */
static Operand inject(Typer *t, Operand number, const Type *to) {
    size_t index = index_among(to, number.type), as_float = index_among(to, python_float_type(t));
    if (index == to->members.count) return zero_operand(t, to); /* on a dead path */
    IrNode *is_fraction = as_float < to->members.count ? is_negative_power(t, number) : NULL;
    if (is_fraction) {
        Operand real = convert(t, number, python_float_type(t));
        return select_operand(t, is_fraction, inject(t, real, to),
                              inject(t, whole_value_of_power(t, number), to));
    }
    const Type *type = to->members.items[index];
    number = convert(t, number, type);
    Operand result =
        tagged(t, to, cast(t, number, to->element), ir_integer(&t->b, type_uint8, (Wide)index));
    if (!holds(to->element, type)) put_leaves(own_leaves(result, index), number);
    return result;
}

static Operand widen(Typer *t, Operand x, const Type *to) {
    size_t last = x.type->members.count - 1;
    Operand result = inject(t, alternative(t, x, last), to);
    for (size_t i = last; i--;)
        result = select_operand(t, has_alternative(t, x, i), inject(t, alternative(t, x, i), to),
                                result);
    if (x.type->element->plain == to->element->plain) put_leaves(result.leaves, in_common_type(x));
    return result;
}

/* Whether each alternative converts to `to` as its value in the common type does. */
static bool converts_alike(const Type *type, const Type *to) {
    const Type *common = type->element;
    if (common->plain == to->plain && !is_integer(to)) return true;
    VEC_EACH (each, type->members)
        if (!holds(common, *each)) return false;
    return !is_integer(to) || (is_integral(common) && holds(to, common->plain));
}

static Operand convert_alternative(Typer *t, Operand alternative, const void *to) {
    return convert(t, alternative, to);
}

Operand convert_union(Typer *t, Operand x, const Type *to) {
    if (is_union(to)) return is_union(x.type) ? widen(t, x, to) : inject(t, x, to);
    if (converts_alike(x.type, to)) return convert(t, in_common_type(x), to);
    return dispatch(t, x, convert_alternative, to);
}

const Type *type_without_unions(Typer *t, const Type *type) {
    if (is_union(type)) return type->element;
    if (!is_tuple(type) && !is_local_dict(type)) return type;
    Types types = {0};
    VEC_EACH (part, type->members) VEC_PUSH(t->arena, types, type_without_unions(t, *part));
    return type_with_members(t->c, type, types);
}

static void require_same_integer(Typer *t, Operand x, size_t index) {
    IrBuilder *b = &t->b;
    IrNode *own = *own_leaves(x, index), *common = x.leaves[0];
    IrNode *differs = is_integer(common->type)
                          ? ir_binary(b, IR_LT, ir_cast(b, type_int64, own), ir_int64(b, 0))
                          : ir_binary(b, IR_NE, ir_cast(b, own->type, common), own);
    ir_check(b, ir_binary(b, IR_AND, has_alternative(t, x, index), differs), "OverflowError",
             arena_printf(t->arena,
                          "this integer is a %s on other paths, and that cannot hold it; convert "
                          "it where it is assigned",
                          name_of(t, common->type)),
             (IrNodes){0});
}

Operand without_unions(Typer *t, Operand x) {
    if (type_without_unions(t, x.type) == x.type) return x;
    if (!is_union(x.type)) {
        Operands parts = members(t, x);
        VEC_EACH (part, parts) *part = without_unions(t, *part);
        return composite(t, *x.type, parts);
    }
    for (size_t i = 0; i < x.type->members.count; i++) {
        const Type *each = x.type->members.items[i];
        if (is_integer(each) && !holds(x.type->element, each)) require_same_integer(t, x, i);
    }
    return in_common_type(x);
}

const Type *exact_type(const Type *type) {
    if (!is_union(type)) return type;
    const Type *common = type->element;
    VEC_EACH (each, type->members)
        if (!is_integral(common) && !holds(common, *each)) {
            const Type *wide = promote_types(common, type_float64);
            return wide == common->plain ? common : wide;
        }
    return common;
}

bool may_round(const Type *type) {
    return is_union(type) && exact_type(type) != type->element;
}

Operand in_exact_type(Typer *t, Operand x) {
    if (may_round(x.type)) x = widen(t, x, join_alternatives(t->c, x.type, exact_type(x.type)));
    return without_unions(t, x);
}

static IrNode *rank_constant(Typer *t, const Type *number) {
    return ir_integer(&t->b, type_uint8, rank_of(number));
}

Operand alternative_rank(Typer *t, Operand x) {
    Types all = alternatives_of(t->c, x.type);
    IrNode *rank = rank_constant(t, VEC_LAST(all));
    for (size_t i = all.count - 1; i--;)
        rank = ir_select(&t->b, has_alternative(t, x, i), rank_constant(t, all.items[i]), rank);
    return scalar(t, rank);
}

Operand union_from_rank(Typer *t, const Type *type, Operand exact, Operand rank) {
    Operand result = inject(t, cast(t, exact, VEC_LAST(type->members)), type);
    for (size_t i = type->members.count - 1; i--;) {
        const Type *each = type->members.items[i];
        IrNode *has_it = ir_binary(&t->b, IR_EQ, rank.leaves[0], rank_constant(t, each));
        result = select_operand(t, has_it, inject(t, cast(t, exact, each), type), result);
    }
    return result;
}

typedef struct {
    Operand x;
    AlternativeHandler *handle;
    const void *context;
} Dispatch;

static Operand dispatch_from(Typer *t, const Dispatch *d, size_t index);

/* The first side handles the alternative `index`, and the other those after it. */
static Operand type_side(Typer *t, const Dispatch *d, size_t index, size_t side) {
    if (side && index + 2 < d->x.type->members.count) return dispatch_from(t, d, index + 1);
    return d->handle(t, alternative(t, d->x, index + side), d->context);
}

static void raise_instead(Typer *t, Checkpoint start) {
    roll_back(t, start);
    ir_raise(&t->b, "TypeError", "this cannot take the kind of number that it has on this path",
             (IrNodes){0});
}

Operand join_sides(Typer *t, IrNode *branch, const Operand *values) {
    IrBlock *outer = t->b.block;
    const Type *type = join_values(t, values[0].type, values[1].type);
    type = type_keeping_marks(t->c, type, ~(unsigned)MARK_LITERAL);
    for (size_t side = 0; side < 2; side++) {
        t->b.block = branch->blocks[side];
        ir_jump(&t->b, branch, leaves_of(convert_joined(t, values[side], type)));
    }
    t->b.block = outer;
    VEC_EACH (leaf, type->leaves) ir_add_result(&t->b, branch, *leaf);
    return operand_of(t, type, conclude_structure(&t->b, branch));
}

static Operand dispatch_from(Typer *t, const Dispatch *d, size_t index) {
    IrBlock *outer = t->b.block;
    IrNode *branch = ir_emit_structure(&t->b, IR_IF, IR_LIST(has_alternative(t, d->x, index)));
    Operand values[2];
    for (size_t side = 0; side < 2; side++) {
        t->b.block = branch->blocks[side];
        Checkpoint start = checkpoint(t);
        values[side] = type_side(t, d, index, side);
        if (is_error(values[side].type) && !(side && is_error(values[0].type)))
            raise_instead(t, start);
    }
    t->b.block = outer;
    Operand joined = join_sides(t, branch, values);
    if (joined.type->kind != TYPE_CONFLICT) return joined;
    return fail(t, "convert the number where it is assigned, so that it has one type",
                "this is `%s` or `%s`, as a number's type depends on the path taken",
                name_of(t, values[0].type), name_of(t, values[1].type));
}

Operand dispatch(Typer *t, Operand x, AlternativeHandler *handle, const void *context) {
    return dispatch_from(t, &(Dispatch){x, handle, context}, 0);
}
