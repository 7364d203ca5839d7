#include "typeinfer/dialects/results.h"

#include <float.h>
#include <math.h>

#include "typeinfer/builtins/dicts.h"
#include "typeinfer/dialects/unions.h"

/* Of a number, or of any alternative of a union. */
static bool has_mark(const Type *type, unsigned marks) {
    VEC_EACH (each, type->members)
        if (is_union(type) && has_mark(*each, marks)) return true;
    return is_number(type) && (type->marks & marks);
}

static bool was_passed(const Type *type) {
    return has_mark(type, MARK_PASSED);
}

/* Adds `to_pythons` to its Python numbers, and `to_numpys` to the others. */
static const Type *marked(Compiler *c, const Type *type, unsigned to_pythons, unsigned to_numpys) {
    if (is_number(type))
        return type_with_marks(c, type,
                               type->marks | (type->marks & MARK_WEAK ? to_pythons : to_numpys));
    if (!is_union(type) && !is_tuple(type)) return type;
    Types types = {0};
    VEC_EACH (part, type->members)
        VEC_PUSH(c->arena, types, marked(c, *part, type->is_instance ? 0 : to_pythons, to_numpys));
    return type_with_members(c, type, types);
}

const Type *as_passed(Compiler *c, const Type *type) {
    return marked(c, type, MARK_PASSED, MARK_EITHER);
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
    unsigned to_pythons = 0, to_numpys = 0;
    bool has_numpys = false;
    VEC_EACH (arg, args) {
        if (was_passed(arg->type)) to_pythons = MARK_PASSED;
        if (has_mark(arg->type, MARK_EITHER))
            to_numpys = MARK_EITHER;
        else
            has_numpys |= !(in_common_type(*arg).type->marks & MARK_WEAK);
    }
    if (has_numpys) to_numpys = 0;
    if (to_pythons || to_numpys) result.type = marked(t->c, result.type, to_pythons, to_numpys);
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

/* Whether `narrow` turns this double into zero or an infinity: only those equal their double. */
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
                     "with the result's type, as in `-> float64`",
                     name_of(t, x.type->element));
    VEC_EACH (leaf, leaves_of(alternative(t, x, index))) {
        IrNode *is_lost = is_lost_in(&t->b, narrow, *leaf);
        ir_check(&t->b, ir_binary(&t->b, IR_AND, has_alternative(t, x, index), is_lost),
                 "OverflowError", message, IR_LIST(ir_bitcast(&t->b, type_int64, *leaf)));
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
