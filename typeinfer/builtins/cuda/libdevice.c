/* `cuda.libdevice`: NVIDIA's math library, by its own names. The GPU calls exactly that function;
 * the CPU calls libm or runtime/prelude/libdevice.py. As in Numba, integers are declared signed
 * even where the function takes them as unsigned. */
#include "typeinfer/builtins/table.h"
#include "typeinfer/typer.h"

static IrNode *new_slot(Typer *t, const Type *type) {
    IrStorage slot = {STORAGE_LOCAL, type->size, type->size, NULL, t->b.span};
    return ir_storage(&t->b, arena_copy(t->arena, &slot, sizeof slot));
}

/* What a function writes through pointers follows its own result in a tuple. */
typedef enum { TWO_FLOATS, ALSO_A_FLOAT, ALSO_AN_INT32 } Outputs;

static Operand with_outputs(Typer *t, const Call *call) {
    if (t->c->settings.target == TARGET_CPU) return emit_row(t, call);
    Outputs outputs = (Outputs)call->row->lowering.code;
    const Type *real = call->args.items[0].type->plain;
    const Type *written = outputs == ALSO_AN_INT32 ? type_int32 : real;
    IrNodes args = {0}, results = {0};
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, args, arg->leaves[0]);
    VEC_PUSH(t->arena, args, new_slot(t, written));
    if (outputs == TWO_FLOATS) VEC_PUSH(t->arena, args, new_slot(t, written));
    IrNode *result = ir_builtin(&t->b, call->row, outputs == TWO_FLOATS ? NULL : real, args);
    if (outputs != TWO_FLOATS) VEC_PUSH(t->arena, results, result);
    VEC_EACH (slot, ir_slice(args, call->args.count))
        VEC_PUSH(t->arena, results, ir_load(&t->b, written, *slot, written->size));
    return tuple_of_scalars(t, results);
}

/* For conversions from unsigned integers. */
static Operand from_unsigned(Typer *t, const Call *call) {
    Operand *x = &call->args.items[0];
    *x = convert(t, *x, type_integer(x->type->size, false));
    return emit_row(t, call);
}

// clang-format off
#define NAME(name) "numba.cuda.libdevice." name
#define ONE(T) T " -> " T
#define TWO(T) T " " T " -> " T
#define THREE(T) T " " T " " T " -> " T
#define SCALED(T) T " i32 -> " T
#define OF_ORDER(T) "i32 " T " -> " T
#define TO_I32(T) T " -> i32"
#define TO_I64(T) T " -> i64"

/* A pair is the float64 function and the float32 one, whose name ends in `f`. */
#define PAIRED(text) text " With a final `f`, for float32."
#define LIBM_PAIR(name, shape, text) \
    {NAME(name), shape("f64"), LIBM(name), .doc = PAIRED(text)}, {NAME(name "f"), shape("f32"), LIBM(name)}
#define ROW(name, types, function, text) {NAME(name), types, DEVICE("__nv_" name, "libdevice." function), .doc = (text)}
#define OWN(name, types, text) ROW(name, types, name, text)
#define PAIR_IN(name, shape, function, text) ROW(name, shape("f64"), function, PAIRED(text)), ROW(name "f", shape("f32"), function, NULL)
#define PAIR(name, shape, text) PAIR_IN(name, shape, name, text)
#define FAST(name, types, function) ROW("fast_" name, types, function, "A quick approximation of `" name "`.")
#define OUTPUTS(name, types, outputs, function, text) \
    {NAME(name), types " -> ?", .lowering = {LOWER_DEVICE, "__nv_" name, (outputs)}, .prelude = (function), TYPER(with_outputs), .effects = EFFECT_WRITES, .doc = (text)}

#define MODES(text) text ", to nearest; `_rz`, `_rd` and `_ru` round towards zero, down and up."
#define ROUNDED(name, types, typer, op, mode, text) \
    {NAME(name), types, .lowering = {LOWER_ROUNDED, "__nv_" name, ROUNDED_CODE(op, mode)}, TYPER(typer), .doc = (text)}
#define ROUNDINGS_WITH(name, types, typer, op, text) \
    ROUNDED(name "_rn", types, typer, op, ROUND_NEAREST, MODES(text)), ROUNDED(name "_rz", types, typer, op, ROUND_TO_ZERO, NULL), \
    ROUNDED(name "_rd", types, typer, op, ROUND_DOWN, NULL), ROUNDED(name "_ru", types, typer, op, ROUND_UP, NULL)
#define ROUNDINGS(name, types, op, text) ROUNDINGS_WITH(name, types, NULL, op, text)
#define TO_INTEGER(name, types, suffix) \
    ROW(name "_rn", types, "nearest" suffix, MODES("Converts and saturates")), ROW(name "_rz", types, "inward" suffix, NULL), \
    ROW(name "_rd", types, "lower" suffix, NULL), ROW(name "_ru", types, "upper" suffix, NULL)

const Builtin libdevice_rows[] = {
    LIBM_PAIR("sin", ONE, "Sine."), LIBM_PAIR("cos", ONE, "Cosine."), LIBM_PAIR("tan", ONE, "Tangent."),
    PAIR("sinpi", ONE, "`sin(pi * x)`."), PAIR("cospi", ONE, "`cos(pi * x)`."),
    LIBM_PAIR("asin", ONE, "Inverse sine."), LIBM_PAIR("acos", ONE, "Inverse cosine."), LIBM_PAIR("atan", ONE, "Inverse tangent."),
    LIBM_PAIR("atan2", TWO, "`atan2(y, x)`: the angle of the point (x, y)."),
    LIBM_PAIR("sinh", ONE, "Hyperbolic sine."), LIBM_PAIR("cosh", ONE, "Hyperbolic cosine."), LIBM_PAIR("tanh", ONE, "Hyperbolic tangent."),
    LIBM_PAIR("asinh", ONE, "Inverse hyperbolic sine."), LIBM_PAIR("acosh", ONE, "Inverse hyperbolic cosine."), LIBM_PAIR("atanh", ONE, "Inverse hyperbolic tangent."),
    LIBM_PAIR("exp", ONE, "e to the power x."), LIBM_PAIR("exp2", ONE, "2 to the power x."), LIBM_PAIR("exp10", ONE, "10 to the power x."),
    LIBM_PAIR("expm1", ONE, "`exp(x) - 1`."), LIBM_PAIR("log1p", ONE, "`log(1 + x)`."),
    LIBM_PAIR("log", ONE, "Natural logarithm."), LIBM_PAIR("log2", ONE, "Logarithm to base 2."), LIBM_PAIR("log10", ONE, "Logarithm to base 10."),
    LIBM_PAIR("pow", TWO, "`x ** y`."), PAIR("powi", SCALED, "`x ** n`, by multiplying."),
    LIBM_PAIR("sqrt", ONE, "Square root."), PAIR("rsqrt", ONE, "`1 / sqrt(x)`."),
    LIBM_PAIR("cbrt", ONE, "Cube root."), PAIR("rcbrt", ONE, "`1 / cbrt(x)`."),
    LIBM_PAIR("hypot", TWO, "`sqrt(x*x + y*y)`."),
    OUTPUTS("sincos", "f64", TWO_FLOATS, "libdevice.sincos", PAIRED("`(sin(x), cos(x))`.")),
    OUTPUTS("sincosf", "f32", TWO_FLOATS, "libdevice.sincos", NULL),
    OUTPUTS("sincospi", "f64", TWO_FLOATS, "libdevice.sincospi", PAIRED("`(sinpi(x), cospi(x))`.")),
    OUTPUTS("sincospif", "f32", TWO_FLOATS, "libdevice.sincospi", NULL),

    LIBM_PAIR("erf", ONE, "Error function."), LIBM_PAIR("erfc", ONE, "`1 - erf(x)`."),
    PAIR("erfinv", ONE, "The inverse of `erf`."), PAIR("erfcinv", ONE, "The inverse of `erfc`."), PAIR("erfcx", ONE, "`exp(x*x) * erfc(x)`."),
    PAIR("normcdf", ONE, "The standard normal distribution function."), PAIR("normcdfinv", ONE, "The inverse of `normcdf`."),
    LIBM_PAIR("tgamma", ONE, "Gamma function."), LIBM_PAIR("lgamma", ONE, "`log(abs(gamma(x)))`."),
    LIBM_PAIR("j0", ONE, "Bessel function of the first kind, of order 0."), LIBM_PAIR("j1", ONE, "Of order 1."), PAIR("jn", OF_ORDER, "`jn(n, x)`: of order n."),
    LIBM_PAIR("y0", ONE, "Bessel function of the second kind, of order 0."), LIBM_PAIR("y1", ONE, "Of order 1."), PAIR("yn", OF_ORDER, "`yn(n, x)`: of order n."),
    {"_pyk.jn", OF_ORDER("f64"), LIBM("jn")}, {"_pyk.yn", OF_ORDER("f64"), LIBM("yn")},

    LIBM_PAIR("floor", ONE, "Rounds down."), LIBM_PAIR("ceil", ONE, "Rounds up."), LIBM_PAIR("trunc", ONE, "Rounds towards zero."),
    LIBM_PAIR("rint", ONE, "Rounds to a whole number, ties to even."), LIBM_PAIR("nearbyint", ONE, "The same as `rint`."),
    LIBM_PAIR("round", ONE, "Rounds to a whole number, ties away from zero."),
    PAIR_IN("llrint", TO_I64, "nearest", "`rint`, as an int64."), PAIR("llround", TO_I64, "`round`, as an int64."),
    LIBM_PAIR("fabs", ONE, "Absolute value."), LIBM_PAIR("copysign", TWO, "x with the sign of y."),
    PAIR("fmax", TWO, "The larger, dropping a NaN."), PAIR("fmin", TWO, "The smaller, dropping a NaN."),
    LIBM_PAIR("fdim", TWO, "`x - y` if that is positive, else 0."), PAIR("fma", THREE, "`x * y + z`, rounded once."),
    LIBM_PAIR("fmod", TWO, "The remainder with the sign of x."), LIBM_PAIR("remainder", TWO, "The remainder nearest to zero."),
    LIBM_PAIR("nextafter", TWO, "The float next to x in the direction of y."),
    LIBM_PAIR("ldexp", SCALED, "`x * 2**n`."), LIBM_PAIR("scalbn", SCALED, "The same as `ldexp`."),
    LIBM_PAIR("logb", ONE, "The exponent of x."), LIBM_PAIR("ilogb", TO_I32, "The exponent of x, as an int32."),
    OUTPUTS("frexp", "f64", ALSO_AN_INT32, "libdevice.frexp", PAIRED("`(m, e)` such that x is `m * 2**e`.")),
    OUTPUTS("frexpf", "f32", ALSO_AN_INT32, "libdevice.frexp", NULL),
    OUTPUTS("modf", "f64", ALSO_A_FLOAT, "libdevice.modf", PAIRED("The fractional and the whole part.")),
    OUTPUTS("modff", "f32", ALSO_A_FLOAT, "libdevice.modf", NULL),
    OUTPUTS("remquo", "f64 f64", ALSO_AN_INT32, "libdevice.remquo", PAIRED("`remainder(x, y)`, and the quotient's sign and low three bits.")),
    OUTPUTS("remquof", "f32 f32", ALSO_AN_INT32, "libdevice.remquo", NULL),
    OWN("saturatef", ONE("f32"), "Clamps from 0 to 1. A NaN becomes 0."),
    ROW("isnand", "f64 -> i32", "isnan", "1 for a NaN, else 0; `isnanf` for float32."), ROW("isnanf", "f32 -> i32", "isnan", NULL),
    ROW("isinfd", "f64 -> i32", "isinf", "1 for an infinity, else 0; `isinff` for float32."), ROW("isinff", "f32 -> i32", "isinf", NULL),
    ROW("isfinited", "f64 -> i32", "isfinite", "1 for a finite number, else 0; `finitef` for float32."), ROW("finitef", "f32 -> i32", "isfinite", NULL),
    ROW("signbitd", "f64 -> i32", "signbit", "The sign bit; `signbitf` for float32."), ROW("signbitf", "f32 -> i32", "signbit", NULL),

    FAST("sinf", ONE("f32"), "sin"), FAST("cosf", ONE("f32"), "cos"), FAST("tanf", ONE("f32"), "tan"),
    FAST("expf", ONE("f32"), "exp"), FAST("exp10f", ONE("f32"), "exp10"), FAST("powf", TWO("f32"), "fast_power"),
    FAST("logf", ONE("f32"), "log"), FAST("log2f", ONE("f32"), "log2"), FAST("log10f", ONE("f32"), "log10"),
    ROW("fast_fdividef", TWO("f32"), "fast_divide", "A quick approximation of `x / y`."),
    OUTPUTS("fast_sincosf", "f32", TWO_FLOATS, "libdevice.sincos", "A quick approximation of `sincosf`."),

    ROUNDINGS("dadd", TWO("f64"), ROUNDED_ADD, "Adds float64s"), ROUNDINGS("fadd", TWO("f32"), ROUNDED_ADD, "Adds float32s"),
    ROUNDINGS("fsub", TWO("f32"), ROUNDED_SUB, "Subtracts float32s"),
    ROUNDINGS("dmul", TWO("f64"), ROUNDED_MUL, "Multiplies float64s"), ROUNDINGS("fmul", TWO("f32"), ROUNDED_MUL, "Multiplies float32s"),
    ROUNDINGS("ddiv", TWO("f64"), ROUNDED_DIV, "Divides float64s"), ROUNDINGS("fdiv", TWO("f32"), ROUNDED_DIV, "Divides float32s"),
    ROUNDINGS("drcp", ONE("f64"), ROUNDED_RECIPROCAL, "`1 / x` in float64"), ROUNDINGS("frcp", ONE("f32"), ROUNDED_RECIPROCAL, "`1 / x` in float32"),
    ROUNDINGS("dsqrt", ONE("f64"), ROUNDED_SQRT, "Square root in float64"), ROUNDINGS("fsqrt", ONE("f32"), ROUNDED_SQRT, "Square root in float32"),
    ROUNDINGS("fma", THREE("f64"), ROUNDED_FMA, "`x * y + z` in float64"), ROUNDINGS("fmaf", THREE("f32"), ROUNDED_FMA, "`x * y + z` in float32"),
    ROW("frsqrt_rn", ONE("f32"), "rsqrt", "`1 / sqrt(x)` in float32, to nearest."),

    ROUNDINGS("double2float", "f64 -> f32", ROUNDED_CAST, "Converts"),
    ROUNDINGS("int2float", "i32 -> f32", ROUNDED_CAST, "Converts"), ROUNDINGS_WITH("uint2float", "i32 -> f32", from_unsigned, ROUNDED_CAST, "Converts"),
    ROUNDINGS("ll2float", "i64 -> f32", ROUNDED_CAST, "Converts"), ROUNDINGS_WITH("ull2float", "i64 -> f32", from_unsigned, ROUNDED_CAST, "Converts"),
    ROUNDINGS("ll2double", "i64 -> f64", ROUNDED_CAST, "Converts"), ROUNDINGS_WITH("ull2double", "i64 -> f64", from_unsigned, ROUNDED_CAST, "Converts"),
    OWN("int2double_rn", "i32 -> f64", "Converts exactly."), OWN("uint2double_rn", "i32 -> f64", "Converts exactly."),
    TO_INTEGER("float2int", "f32 -> i32", ""), TO_INTEGER("float2uint", "f32 -> i32", "_uint32"),
    TO_INTEGER("float2ll", "f32 -> i64", ""), TO_INTEGER("float2ull", "f32 -> i64", "_uint64"),
    TO_INTEGER("double2int", "f64 -> i32", ""), TO_INTEGER("double2uint", "f64 -> i32", "_uint32"),
    TO_INTEGER("double2ll", "f64 -> i64", ""), TO_INTEGER("double2ull", "f64 -> i64", "_uint64"),
    OWN("float2half_rn", "f32 -> i16", "The bits of the nearest float16."), OWN("half2float", "i16 -> f32", "The float16 with these bits."),
    OWN("float_as_int", "f32 -> i32", "The same bits."), OWN("int_as_float", "i32 -> f32", "The same bits."),
    OWN("double_as_longlong", "f64 -> i64", "The same bits."), OWN("longlong_as_double", "i64 -> f64", "The same bits."),
    OWN("double2hiint", "f64 -> i32", "The upper 32 bits."), OWN("double2loint", "f64 -> i32", "The lower 32 bits."),
    OWN("hiloint2double", "i32 i32 -> f64", "The float64 with these upper and lower bits."),

    ROW("abs", ONE("i32"), "absolute", "Absolute value; `llabs` for int64."), ROW("llabs", ONE("i64"), "absolute", NULL),
    ROW("max", TWO("i32"), "fmax", "The larger; `llmax` for int64."), ROW("llmax", TWO("i64"), "fmax", NULL),
    ROW("min", TWO("i32"), "fmin", "The smaller; `llmin` for int64."), ROW("llmin", TWO("i64"), "fmin", NULL),
    OWN("umax", TWO("i32"), "The larger as unsigned; `ullmax` for 64 bits."), ROW("ullmax", TWO("i64"), "umax", NULL),
    OWN("umin", TWO("i32"), "The smaller as unsigned; `ullmin` for 64 bits."), ROW("ullmin", TWO("i64"), "umin", NULL),
    OWN("brev", ONE("i32"), "Reverses the bits; `brevll` for int64."), ROW("brevll", ONE("i64"), "brev", NULL),
    OWN("clz", ONE("i32"), "Counts leading zeros; `clzll` for int64."), ROW("clzll", "i64 -> i32", "clz", NULL),
    OWN("ffs", ONE("i32"), "The place of the lowest set bit, from 1; `ffsll` for int64."), ROW("ffsll", "i64 -> i32", "ffs", NULL),
    OWN("popc", ONE("i32"), "Counts set bits; `popcll` for int64."), ROW("popcll", "i64 -> i32", "popc", NULL),
    OWN("byte_perm", THREE("i32"), "`byte_perm(x, y, s)`: four of the eight bytes of x and y, chosen by the low nibbles of s."),
    OWN("sad", THREE("i32"), "`abs(x - y) + z`; `usad` for unsigned."), OWN("usad", THREE("i32"), NULL),
    OWN("hadd", TWO("i32"), "`(x + y) >> 1` with no overflow; `uhadd` for unsigned."), OWN("uhadd", TWO("i32"), NULL),
    OWN("rhadd", TWO("i32"), "`(x + y + 1) >> 1` with no overflow; `urhadd` for unsigned."), OWN("urhadd", TWO("i32"), NULL),
    /* libdevice's own `mul24` tells LLVM that it cannot overflow, which it can. */
    {NAME("mul24"), TWO("i32"), PTX("mul24.lo.s32 $0, $1, $2;", "libdevice.mul24"), .doc = "Multiplies the low 24 bits of each; `umul24` for unsigned."},
    OWN("umul24", TWO("i32"), NULL),
    OWN("mulhi", TWO("i32"), "The upper half of the product; `umulhi` for unsigned."), OWN("umulhi", TWO("i32"), NULL),
    OWN("mul64hi", TWO("i64"), "The upper half of the product; `umul64hi` for unsigned."), OWN("umul64hi", TWO("i64"), NULL),
    {"_pyk.multiply_high", TWO("u64"), OP(IR_MULHI)},
    {0},
};
// clang-format on
