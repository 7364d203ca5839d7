/* The `math` module. As in Numba, `floor`, `ceil` and `trunc` give floats. */
#include <math.h>

#include "typeinfer/builtins/table.h"
#include "typeinfer/typer.h"

/* Integers become float64 first. */
static Operand on_floats(Typer *t, const Call *call) {
    VEC_EACH (arg, call->args) *arg = convert(t, *arg, call->result);
    return emit_row(t, call);
}

typedef enum { TEST_NAN, TEST_INFINITE, TEST_FINITE } Test;

static Operand classify(Typer *t, const Call *call) {
    Test test = (Test)call->row->lowering.code;
    IrNode *x = call->args.items[0].leaves[0];
    if (!is_float(x->type)) return scalar(t, ir_bool(&t->b, test == TEST_FINITE));
    if (test == TEST_NAN) return scalar(t, ir_binary(&t->b, IR_NE, x, x));
    return scalar(t, ir_binary(&t->b, test == TEST_FINITE ? IR_LT : IR_EQ,
                               ir_unary(&t->b, IR_ABS, x), ir_float(&t->b, x->type, INFINITY)));
}

static Operand change_angle_unit(Typer *t, const Call *call) {
    IrNode *x = ir_cast(&t->b, call->result, call->args.items[0].leaves[0]);
    return scalar(
        t, ir_binary(&t->b, IR_MUL, x,
                     ir_float(&t->b, x->type, call->row->lowering.code ? M_PI / 180 : 180 / M_PI)));
}

// clang-format off
#define UNARY "i64 -> f64; u64 -> f64; f32 -> f32; f64 -> f64"
#define WITH_HALF UNARY "; f16 -> f16; bf16 -> bf16"
#define BINARY "f32 f32 -> f32; f64 f64 -> f64"
#define WITH_INTEGERS "i64 i64 -> f64; u64 u64 -> f64; " BINARY
#define TESTS "i64 -> bool; u64 -> bool; f32 -> bool; f64 -> bool"
#define MATH(name, types, lowering, text) {"math." name, types, lowering, TYPER(on_floats), .doc = (text)}
#define FAST(name, types, text) {"math." name, types, LIBM(name), TYPER(on_floats), .doc = (text), .fast_name = "__nv_fast_" name "f"}

const Builtin math_rows[] = {
    {"math.sqrt", WITH_HALF, LLVM("llvm.sqrt"), TYPER(on_floats), .fast_name = "llvm.nvvm.sqrt.approx.ftz.f", .doc = "Square root."},
    MATH("floor", WITH_HALF, LLVM("llvm.floor"), "Rounds down, to a float."),
    MATH("ceil", WITH_HALF, LLVM("llvm.ceil"), "Rounds up, to a float."),
    MATH("trunc", WITH_HALF, LLVM("llvm.trunc"), "Rounds towards zero, to a float."),
    MATH("fabs", WITH_HALF, OP(IR_ABS), "Absolute value, as a float."),
    FAST("sin", WITH_HALF, "Sine."), FAST("cos", WITH_HALF, "Cosine."), FAST("tan", UNARY, "Tangent."),
    MATH("asin", UNARY, LIBM("asin"), "Inverse sine."),
    MATH("acos", UNARY, LIBM("acos"), "Inverse cosine."),
    MATH("atan", UNARY, LIBM("atan"), "Inverse tangent."),
    MATH("atan2", WITH_INTEGERS, LIBM("atan2"), "`atan2(y, x)`: the angle of the point (x, y)."),
    MATH("sinh", UNARY, LIBM("sinh"), "Hyperbolic sine."),
    MATH("cosh", UNARY, LIBM("cosh"), "Hyperbolic cosine."),
    FAST("tanh", WITH_HALF, "Hyperbolic tangent."),
    MATH("asinh", UNARY, LIBM("asinh"), "Inverse hyperbolic sine."),
    MATH("acosh", UNARY, LIBM("acosh"), "Inverse hyperbolic cosine."),
    MATH("atanh", UNARY, LIBM("atanh"), "Inverse hyperbolic tangent."),
    FAST("exp", WITH_HALF, "e to the power x."),
    MATH("exp2", WITH_HALF, LIBM("exp2"), "2 to the power x."),
    MATH("expm1", UNARY, LIBM("expm1"), "`exp(x) - 1`, accurate near zero."),
    FAST("log", WITH_HALF, "Natural logarithm; `log(x, base)` for another base."),
    {"math.log", "real real -> ?", PRELUDE("arithmetic.logarithm")},
    FAST("log2", WITH_HALF, "Logarithm to base 2."), FAST("log10", WITH_HALF, "Logarithm to base 10."),
    MATH("log1p", UNARY, LIBM("log1p"), "`log(1 + x)`, accurate near zero."),
    FAST("pow", BINARY, "`pow(x, y)`, as a float."),
    {"math.pow", "f32 i32 -> f32; f64 i32 -> f64", PRELUDE("arithmetic.power_of_int32")},
    MATH("cbrt", UNARY, LIBM("cbrt"), "Cube root."),
    MATH("hypot", WITH_INTEGERS, LIBM("hypot"), "The distance from the origin to the point (x, y)."),
    MATH("erf", UNARY, LIBM("erf"), "Error function."),
    MATH("erfc", UNARY, LIBM("erfc"), "`1 - erf(x)`, accurate for large x."),
    MATH("gamma", UNARY, LIBM("tgamma"), "Gamma function."),
    MATH("lgamma", UNARY, LIBM("lgamma"), "`log(abs(gamma(x)))`"),
    MATH("copysign", BINARY, LLVM("llvm.copysign"), "x with the sign of y."),
    MATH("fmod", BINARY, LIBM("fmod"), "The remainder with the sign of x."),
    MATH("remainder", BINARY, LIBM("remainder"), "The remainder nearest to zero."),
    MATH("nextafter", BINARY, LIBM("nextafter"), "The float next to x in the direction of y."),
    {"math.ldexp", "f32 i32 -> f32; f64 i32 -> f64", LIBM("ldexp"), .doc = "`x * 2**i`"},
    {"math.frexp", "f32 -> ?; f64 -> ?", PRELUDE("arithmetic.split_exponent"), .doc = "`(m, e)` such that x is `m * 2**e`."},
    {"math.modf", "f64 -> ?; f32 -> ?", PRELUDE("arithmetic.split_fraction"), .doc = "The fractional and the whole part."},
    {"math.degrees", UNARY, TYPER_WITH(change_angle_unit, false), .doc = "Radians to degrees."},
    {"math.radians", UNARY, TYPER_WITH(change_angle_unit, true), .doc = "Degrees to radians."},
    {"math.isnan", TESTS, TYPER_WITH(classify, TEST_NAN), .doc = "Whether x is NaN."},
    {"math.isinf", TESTS, TYPER_WITH(classify, TEST_INFINITE), .doc = "Whether x is infinite."},
    {"math.isfinite", TESTS, TYPER_WITH(classify, TEST_FINITE), .doc = "Whether x is neither infinite nor NaN."},
    {0},
};
// clang-format on
