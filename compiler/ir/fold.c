#include "compiler/ir/fold.h"

#include <math.h>

__extension__ typedef unsigned __int128 UnsignedWide;

static Wide integer_result(IrOp op, const Type *type, Wide x, Wide y) {
    switch (op) {
    case IR_ADD: return x + y;
    case IR_SUB: return x - y;
    case IR_MUL: return (Wide)((UnsignedWide)x * (UnsignedWide)y);
    case IR_MULHI: return (Wide)((UnsignedWide)x * (UnsignedWide)y >> type_bits(type));
    case IR_NEG: return -x;
    case IR_FLOORDIV:
        return y == 0 || floor_divide(x, y) > integer_max(type) ? 0 : floor_divide(x, y);
    case IR_MOD: return y == 0 ? 0 : floor_modulo(x, y);
    case IR_ABS: return x < 0 ? -x : x;
    case IR_MIN: return x < y ? x : y;
    case IR_MAX: return x > y ? x : y;
    case IR_AND: return x & y;
    case IR_OR: return x | y;
    case IR_XOR: return x ^ y;
    case IR_NOT: return ~x;
    case IR_SHL: return (Wide)((UnsignedWide)x << (y < 64 ? y : 64));
    case IR_SHR: return x >> (y < 64 ? y : 64);
    case IR_EQ: return x == y;
    case IR_NE: return x != y;
    case IR_LT: return x < y;
    case IR_LE: return x <= y;
    case IR_WRAP: return x < 0 ? x + y : x;
    default: UNREACHABLE();
    }
}

/* For narrower types, rounding the float64 result again gives the correctly rounded one. */
static IrNode *fold_floats(IrBuilder *b, IrOp op, const Type *type, double x, double y) {
    switch (op) {
    case IR_ADD: return ir_float(b, type, x + y);
    case IR_SUB: return ir_float(b, type, x - y);
    case IR_MUL: return ir_float(b, type, x * y);
    case IR_DIV: return ir_float(b, type, x / y);
    case IR_NEG: return ir_float(b, type, -x);
    case IR_ABS: return ir_float(b, type, fabs(x));
    case IR_MIN: return x == y ? NULL : ir_float(b, type, fmin(x, y)); /* 0.0 and -0.0 are equal */
    case IR_MAX: return x == y ? NULL : ir_float(b, type, fmax(x, y));
    case IR_EQ: return ir_bool(b, x == y);
    case IR_NE: return ir_bool(b, x != y);
    case IR_LT: return ir_bool(b, x < y);
    case IR_LE: return ir_bool(b, x <= y);
    default: return NULL;
    }
}

static IrNode *cast_constant(IrBuilder *b, const Type *to, const IrNode *x) {
    if (!is_float(x->type)) {
        if (is_float(to)) return ir_float(b, to, float_from_integer(to, x->as.integer));
        return ir_integer(b, to, is_bool(to) ? x->as.integer != 0 : x->as.integer);
    }
    if (is_float(to)) return ir_float(b, to, x->as.real);
    return ir_integer(b, to,
                      is_bool(to) ? x->as.real != 0 : integer_from_float(to, x->type, x->as.real));
}

/* Whether converting from one type to the other never changes a value. */
static bool holds_every_value(const Type *to, const Type *from) {
    if (is_float(to) && is_float(from)) return to->size > from->size;
    return is_integral(to) && is_integral(from) && integer_min(to) <= integer_min(from) &&
           integer_max(to) >= integer_max(from);
}

static bool is_widened_single(const IrNode *x) {
    if (ir_is_constant(x)) return float_round(type_float32, x->as.real) == x->as.real;
    return x->op == IR_CAST && x->args.items[0]->type == type_float32;
}

/* One float64 operation on float32 values, rounded back, gives what the float32 operation does.
 * Numba's compiler knows it too, and so goes on to fuse `float32(a * b + 1.0)`. */
static IrNode *fold_needless_double(IrBuilder *b, const IrNode *x) {
    if (x->type != type_float64 || !ir_has_trait(x->op, TRAIT_RING) ||
        !is_widened_single(x->args.items[0]) || !is_widened_single(x->args.items[1]))
        return NULL;
    IrNode *left = ir_cast(b, type_float32, x->args.items[0]);
    return ir_binary(b, x->op, left, ir_cast(b, type_float32, x->args.items[1]));
}

static bool is_widened_from(const IrNode *x, const Type *narrow) {
    return ir_is_constant(x) || (x->op == IR_CAST && x->args.items[0]->type == narrow);
}

/* Narrow integers that were widened for one operation, of which only the low bits are kept. */
static IrNode *fold_needless_widening(IrBuilder *b, const Type *to, const IrNode *x) {
    bool keeps_low_bits =
        ir_has_trait(x->op, TRAIT_RING) || x->op == IR_AND || x->op == IR_OR || x->op == IR_XOR;
    if (!keeps_low_bits || !is_integer(x->type) || x->type->size <= to->size ||
        !is_widened_from(x->args.items[0], to) || !is_widened_from(x->args.items[1], to))
        return NULL;
    IrNode *left = ir_cast(b, to, x->args.items[0]);
    return ir_binary(b, x->op, left, ir_cast(b, to, x->args.items[1]));
}

static IrNode *fold_cast(IrBuilder *b, const Type *to, IrNode *x) {
    if (x->type == to) return x;
    if (ir_is_constant(x)) {
        IrNode *result = cast_constant(b, to, x);
        /* It is still the literal that the user wrote, unless that already had a narrow type. */
        result->span = is_float(x->type) && x->type->size < to->size ? (Span){0} : x->span;
        return result;
    }
    if (x->op != IR_CAST && is_integer(to)) return fold_needless_widening(b, to, x);
    if (x->op != IR_CAST) return to == type_float32 ? fold_needless_double(b, x) : NULL;
    IrNode *source = x->args.items[0];
    bool exact = holds_every_value(x->type, source->type) && (is_float(to) || !is_float(x->type));
    bool only_low_bits = is_integer(to) && is_integer(x->type) && is_integer(source->type) &&
                         to->size <= x->type->size;
    return exact || only_low_bits ? ir_cast(b, to, source) : NULL;
}

static IrNode *fold_bitcast(IrBuilder *b, const Type *to, IrNode *x) {
    if (x->type == to) return x;
    if (is_integer(to) && is_integer(x->type)) return ir_cast(b, to, x);
    if (x->op == IR_BITCAST && x->args.items[0]->type == to) return x->args.items[0];
    if (!ir_is_constant(x) || to == type_address) return NULL;
    uint64_t bits =
        is_float(x->type) ? float_to_bits(x->type, x->as.real) : (uint64_t)x->as.integer;
    if (!is_float(to)) return ir_integer(b, to, bits);
    double value = float_from_bits(to, bits);
    return isnan(value) ? NULL : ir_float(b, to, value); /* a constant would lose a NaN's payload */
}

static IrNode *fold_select(IrBuilder *b, IrNode *condition, IrNode *x, IrNode *y) {
    if (ir_is_constant(condition)) return condition->as.integer ? x : y;
    if (ir_same(x, y)) return x;
    if (!is_bool(x->type)) return NULL;
    if (ir_is_integer(y, false)) return ir_binary(b, IR_AND, condition, x);
    if (ir_is_integer(x, true)) return ir_binary(b, IR_OR, condition, y);
    if (ir_is_integer(y, true)) return ir_binary(b, IR_OR, ir_unary(b, IR_NOT, condition), x);
    if (ir_is_integer(x, false)) return ir_binary(b, IR_AND, ir_unary(b, IR_NOT, condition), y);
    return NULL;
}

static IrNode *fold_same_operands(IrBuilder *b, IrOp op, IrNode *x) {
    if (op == IR_AND || op == IR_OR || op == IR_MIN || op == IR_MAX) return x;
    if (op == IR_SUB || op == IR_XOR) return ir_zero(b, x->type);
    return ir_has_trait(op, TRAIT_COMPARISON) ? ir_bool(b, op == IR_EQ || op == IR_LE) : NULL;
}

static IrNode *fold_integer_identity(IrBuilder *b, IrOp op, IrNode *x, IrNode *y) {
    if (x == y) return fold_same_operands(b, op, x);
    if (op == IR_WRAP)
        return ir_is_constant(x) ? x->as.integer < 0 ? ir_binary(b, IR_ADD, y, x) : x : NULL;
    bool commutes = op == IR_ADD || op == IR_MUL || op == IR_AND || op == IR_OR || op == IR_XOR;
    if (commutes && ir_is_constant(x)) return ir_binary(b, op, y, x);
    if (!ir_is_constant(y)) return NULL;
    bool zero = y->as.integer == 0, one = y->as.integer == 1;
    bool all_bits = y->as.integer == integer_wrap(y->type, -1);
    switch (op) {
    case IR_ADD:
    case IR_SUB:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR: return zero ? x : NULL;
    case IR_MUL:
    case IR_FLOORDIV: return one ? x : zero ? y : NULL;
    case IR_AND: return all_bits ? x : zero ? y : NULL;
    case IR_OR: return zero ? x : all_bits ? y : NULL;
    default: return NULL;
    }
}

static IrNode *fold_element(IrBuilder *b, const IrNode *model, IrNodes args) {
    if (args.count == 1) return args.items[0];
    for (size_t i = 1; i < args.count; i += 2) {
        if (!ir_is_integer(args.items[i], 0) && !ir_is_integer(args.items[i + 1], 0)) continue;
        IrNodes rest = {0};
        for (size_t k = 0; k < args.count; k++)
            if (k != i && k != i + 1) VEC_PUSH(b->arena, rest, args.items[k]);
        return ir_emit_like(b, model, rest);
    }
    return NULL;
}

/* Only functions whose results IEEE 754 fixes, so that folding cannot differ from running. */
static IrNode *fold_builtin(IrBuilder *b, const IrNode *model, IrNodes args) {
    static const struct {
        const char *name;
        double (*compute)(double);
    } exact[] = {{"llvm.floor", floor},
                 {"llvm.ceil", ceil},
                 {"llvm.trunc", trunc},
                 {"llvm.roundeven", nearbyint},
                 {"llvm.sqrt", sqrt}};
    Lowering lowering = model->as.builtin->lowering;
    if (lowering.kind != LOWER_LLVM || args.count != 1 || !ir_is_constant(args.items[0]))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(exact); i++)
        if (string_equal(lowering.name, exact[i].name))
            return ir_float(b, model->type, exact[i].compute(args.items[0]->as.real));
    return NULL;
}

static IrNode *fold_fma(IrBuilder *b, const Type *type, IrNode *const *args) {
    if (is_half(type) || !ir_is_constant(args[0]) || !ir_is_constant(args[1]) ||
        !ir_is_constant(args[2]))
        return NULL;
    double x = args[0]->as.real, y = args[1]->as.real, z = args[2]->as.real;
    return ir_float(b, type,
                    type == type_float32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z));
}

static IrNode *fold_overflow_test(IrBuilder *b, IrOp op, const IrNode *x, const IrNode *y) {
    if (ir_is_constant(x) && ir_is_constant(y)) {
        Wide exact = integer_result(op, x->type, x->as.integer, y->as.integer);
        return ir_bool(b, exact != integer_wrap(x->type, exact));
    }
    bool is_identity =
        ir_is_integer(y, op == IR_MUL) || (op != IR_SUB && ir_is_integer(x, op == IR_MUL));
    return is_identity ? ir_bool(b, false) : NULL;
}

static IrNode *fold(IrBuilder *b, const IrNode *model, IrNodes args) {
    IrOp op = model->op;
    if (op == IR_ELEMENT) return fold_element(b, model, args);
    if (op == IR_BUILTIN) return fold_builtin(b, model, args);
    if (op == IR_CHECKED) return ir_is_integer(args.items[1], false) ? args.items[0] : NULL;
    if (ir_has_trait(op, TRAIT_OVERFLOW_TEST))
        return fold_overflow_test(b, ir_overflowing_op(op), args.items[0], args.items[1]);
    if (op == IR_FMA) return fold_fma(b, model->type, args.items);
    if (!ir_has_trait(op, TRAIT_ARITHMETIC)) return NULL;
    IrNode *x = args.items[0], *y = VEC_LAST(args);
    if (op == IR_CAST) return fold_cast(b, model->type, x);
    if (op == IR_BITCAST) return fold_bitcast(b, model->type, x);
    if (op == IR_SELECT) return fold_select(b, x, args.items[1], y);
    if ((op == IR_NOT || op == IR_NEG) && x->op == op) return x->args.items[0];
    bool constant = ir_is_constant(x) && ir_is_constant(y);
    if (is_float(x->type))
        return constant ? fold_floats(b, op, model->type, x->as.real, y->as.real) : NULL;
    if (constant)
        return ir_integer(b, model->type,
                          integer_result(op, model->type, x->as.integer, y->as.integer));
    return args.count == 2 ? fold_integer_identity(b, op, x, y) : NULL;
}

IrNode *ir_fold(IrBuilder *b, const IrNode *model, IrNodes args) {
    IrNode *result = fold(b, model, args);
    if (!result || !ir_is_constant(result) || model->op == IR_SELECT) return result;
    result->deliberate |= model->deliberate;
    VEC_EACH (arg, args) result->deliberate |= (*arg)->deliberate;
    return result;
}
