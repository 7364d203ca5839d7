/* `**` on Python numbers. An int to the power of an int is an int, or a float if the exponent is
 * negative. Where the sign is not known, both are computed:
 *
 *     x[k] * (1 - 10 ** (k - 3))     converts it to a float, which takes whichever is right
 *     table[2 ** k]                  needs the int, and so raises if k is negative
 *
 * `t->powers` maps such an int to its Power, through sums and products too. */
#include "typeinfer/dialects/dialects.h"

enum { LARGEST_MULTIPLIED_EXPONENT = 8 }; /* of a float: each product adds a rounding error */

typedef struct {
    IrNode *is_float, *as_int, *as_float;
} Power;

static IrNode *as_int_only(Typer *t, Power power) {
    static const IrException is_float = {
        "ValueError",
        "an int to a negative power is a float; write its base as one, as in 2.0 ** k", false};
    IrNode *value = ir_checked(&t->b, power.as_int, power.is_float, &is_float, 0);
    if (value != power.as_int)
        map_put(t->arena, &t->powers, value, arena_copy(t->arena, &power, sizeof power));
    return value;
}

IrNode *python_int_as_float(Typer *t, IrNode *x) {
    const Power *power = map_get(&t->powers, x);
    IrNode *whole = ir_cast(&t->b, type_float64, power ? power->as_int : x);
    return power ? ir_select(&t->b, power->is_float, power->as_float, whole) : whole;
}

IrNode *is_negative_power(Typer *t, Operand x) {
    const Power *power = is_integer(x.type) ? map_get(&t->powers, x.leaves[0]) : NULL;
    return power ? power->is_float : NULL;
}

Operand whole_value_of_power(Typer *t, Operand x) {
    const Power *power = map_get(&t->powers, x.leaves[0]);
    return operand_of(t, x.type, IR_LIST(power->as_int));
}

static Power power_of(Typer *t, IrNode *x) {
    const Power *known = map_get(&t->powers, x);
    return known ? *known : (Power){ir_bool(&t->b, false), x, NULL};
}

IrNode *arithmetic_with_powers(Typer *t, IrOp op, IrNode *x, IrNode *y) {
    Power left = power_of(t, x), right = power_of(t, y);
    IrNode *as_int = exact_arithmetic(t, op, left.as_int, right.as_int);
    if (!left.as_float && !right.as_float) return as_int;
    IrNode *first = python_int_as_float(t, x), *second = python_int_as_float(t, y);
    IrNode *is_float = ir_binary(&t->b, IR_OR, left.is_float, right.is_float);
    return as_int_only(t, (Power){is_float, as_int, ir_binary(&t->b, op, first, second)});
}

/* Whether `value` is written so as to be negative, as `-k`, `-k - 1` and `-2 * k` are. */
static bool reads_as_negative(const IrNode *value) {
    if (ir_is_constant(value)) return value->as.integer < 0;
    if (value->op == IR_CHECKED) return reads_as_negative(value->args.items[0]);
    if (value->op != IR_SUB && value->op != IR_MUL) return false;
    const IrNode *x = value->args.items[0], *y = value->args.items[1];
    return value->op == IR_MUL
               ? reads_as_negative(x) != reads_as_negative(y)
               : (ir_is_integer(x, 0) || reads_as_negative(x)) && !reads_as_negative(y);
}

static IrNode *multiplied_out(Typer *t, IrNode *base, Wide count) {
    if (count < 2) return count ? base : ir_int64(&t->b, 1);
    IrNode *half = multiplied_out(t, base, count / 2);
    IrNode *square = exact_arithmetic(t, IR_MUL, half, half);
    return count % 2 ? exact_arithmetic(t, IR_MUL, square, base) : square;
}

/* A negative exponent counts as zero. */
static IrNode *whole_power(Typer *t, IrNode *base, IrNode *exponent) {
    IrNode *count = ir_binary(&t->b, IR_MAX, exponent, ir_int64(&t->b, 0));
    if (ir_is_constant(count)) return multiplied_out(t, base, count->as.integer);
    Operand both =
        call_prelude(t, "python_numbers.whole_power", OPERANDS(scalar(t, base), scalar(t, count)));
    return unless_overflowed(t, both.leaves[0], both.leaves[1]);
}

static void check_negative_power(Typer *t, IrNode *base, IrNode *exponent) {
    IrBuilder *b = &t->b;
    IrNode *is_zero = ir_binary(b, IR_EQ, base, ir_zero(b, base->type));
    IrNode *is_negative = ir_binary(b, IR_LT, exponent, ir_zero(b, exponent->type));
    ir_check(b, ir_binary(b, IR_AND, is_zero, is_negative), "ZeroDivisionError",
             "0.0 cannot be raised to a negative power", (IrNodes){0});
}

static IrNode *integer_power(Typer *t, IrNode *base, IrNode *exponent) {
    check_negative_power(t, base, exponent);
    IrNode *is_float = ir_binary(&t->b, IR_LT, exponent, ir_int64(&t->b, 0));
    if (ir_is_integer(base, -1)) /* a sign is the same number either way */
        return whole_power(t, base, ir_binary(&t->b, IR_AND, exponent, ir_int64(&t->b, 1)));
    if (ir_is_integer(is_float, false)) return whole_power(t, base, exponent);
    Operands args = OPERANDS(scalar(t, python_int_as_float(t, base)), scalar(t, exponent));
    IrNode *as_float = call_prelude(t, "python_numbers.power_of_whole", args).leaves[0];
    if (reads_as_negative(exponent)) return as_float;
    return as_int_only(t, (Power){is_float, whole_power(t, base, exponent), as_float});
}

/* Python gives a complex number for a fractional power of a negative one, where this raises. */
static Operand float_power(Typer *t, Operand base, Operand exponent) {
    int64_t count;
    bool is_small = constant_integer(exponent, &count) && count >= -LARGEST_MULTIPLIED_EXPONENT &&
                    count <= LARGEST_MULTIPLIED_EXPONENT;
    Operands args = OPERANDS(convert(t, base, type_float64),
                             is_small ? exponent : convert(t, exponent, type_float64));
    if (is_interpreted(t))
        check_negative_power(t, args.items[0].leaves[0], args.items[1].leaves[0]);
    Operand result = call_plainly(t, &(Call){.name = "operator.pow", .args = args});
    if (is_interpreted(t)) check_math(t, "math.pow", args, result);
    return result;
}

Operand python_power(Typer *t, const Call *call) {
    if (call->args.count != 2) return DECLINED;
    Operand base = call->args.items[0], exponent = call->args.items[1];
    if (is_complex(base.type) || is_complex(exponent.type))
        return python_number(t, apply(t, "numpy.power", call->args));
    if (is_float(base.type) || is_float(exponent.type))
        return python_number(t, float_power(t, base, exponent));
    IrNode *x = convert(t, base, type_int64).leaves[0];
    return python_number(
        t, scalar(t, integer_power(t, x, convert(t, exponent, type_int64).leaves[0])));
}
