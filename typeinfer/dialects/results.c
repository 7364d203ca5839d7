#include "typeinfer/dialects/results.h"

#include <float.h>
#include <math.h>

#include "typeinfer/builtins/dicts.h"
#include "typeinfer/dialects/unions.h"

static bool was_passed(const Type *type) {
    if (!is_union(type)) return (type->marks & MARK_PASSED) && (type->marks & MARK_WEAK);
    VEC_EACH (each, type->members)
        if (was_passed(*each)) return true;
    return false;
}

/* Marks the numbers that have the `required` marks. */
static const Type *marked_passed(Compiler *c, const Type *type, unsigned required) {
    if (is_number(type) && (type->marks & required) == required)
        return type_with_marks(c, type, type->marks | MARK_PASSED);
    if (!is_union(type) && (!is_tuple(type) || type->is_instance)) return type;
    Types types = {0};
    VEC_EACH (part, type->members) VEC_PUSH(c->arena, types, marked_passed(c, *part, required));
    return type_with_members(c, type, types);
}

const Type *as_passed(Compiler *c, const Type *type) {
    return marked_passed(c, type, 0);
}

bool is_modest(double number) {
    return !isnormal(number) ? fpclassify(number) != FP_SUBNORMAL
                             : fabs(number) >= FLT_MIN && fabs(number) <= FLT_MAX;
}

Operand with_origin(Typer *t, Operand result, Operands args) {
    const Type *type = result.type;
    if (is_float(type) && (type->marks & MARK_WEAK) && ir_is_constant(result.leaves[0]) &&
        is_modest(result.leaves[0]->as.real))
        result.type = type_with_marks(t->c, type, type->marks | MARK_MODEST);
    VEC_EACH (arg, args)
        if (was_passed(arg->type))
            return (Operand){marked_passed(t->c, result.type, MARK_WEAK), result.leaves};
    return result;
}

const Type *type_for_caller(Typer *t, const Type *type, bool is_exact) {
    if (is_union(type)) return is_exact || was_passed(type) ? exact_type(type) : type->element;
    if (!has_union(t, type)) return type;
    Types types = {0};
    VEC_EACH (part, type->members)
        VEC_PUSH(t->arena, types, type_for_caller(t, *part, is_exact || is_local_dict(type)));
    return type_with_members(t->c, type, types);
}

/* Whether `narrow` turns this double into zero or an infinity, which alone equal twice themselves.
 */
static IrNode *is_lost_in(IrBuilder *b, const Type *narrow, IrNode *number) {
    IrNode *kept = ir_cast(b, type_float64, ir_cast(b, narrow, number));
    return ir_binary(b, IR_AND, ir_binary(b, IR_NE, kept, number),
                     ir_binary(b, IR_EQ, ir_binary(b, IR_ADD, kept, kept), kept));
}

static void require_in_range(Typer *t, Operand x, size_t index) {
    const Type *own = x.type->members.items[index], *narrow = x.type->element->leaves.items[0];
    bool is_safe = (own->marks & MARK_TINY) || ((own->marks & MARK_MODEST) && narrow->size >= 4);
    if (is_safe || is_integral(own) || !(own->marks & MARK_WEAK)) return;
    const char *message =
        arena_printf(t->arena,
                     "this result is a %s on other paths, and that cannot hold %%g; end the --sig "
                     "with its type, as in `-> float64`",
                     name_of(t, x.type->element));
    VEC_EACH (leaf, leaves_of(alternative(t, x, index))) {
        IrNode *is_lost = is_lost_in(&t->b, narrow, *leaf);
        ir_check(&t->b, ir_binary(&t->b, IR_AND, has_alternative(t, x, index), is_lost),
                 "OverflowError", message, IR_LIST(*leaf));
    }
}

Operand value_for_caller(Typer *t, Operand x, bool is_exact) {
    if (!has_union(t, x.type)) return x;
    if (!is_union(x.type)) {
        Operands parts = members(t, x);
        VEC_EACH (part, parts)
            *part = value_for_caller(t, *part, is_exact || is_local_dict(x.type));
        return composite(t, *x.type, parts);
    }
    if (is_exact || was_passed(x.type)) return in_exact_type(t, x);
    for (size_t i = 0; may_round(x.type) && i < x.type->members.count; i++)
        require_in_range(t, x, i);
    return without_unions(t, x);
}
