/* The `cmath` module. As in Numba, `tanh`, `acosh` and `log10` always give complex128. */
#include "typeinfer/builtins/table.h"

// clang-format off
#define KEPT "c64 -> c64; c128 -> c128"
#define WIDENED "c64 -> c128; c128 -> c128"
#define TESTS "c64 -> bool; c128 -> bool"
#define CMATH(name, types, text) {"cmath." name, types, PRELUDE("complex_math." name), .doc = (text)}

const Builtin cmath_rows[] = {
    CMATH("sqrt", KEPT, "The square root whose real part is not negative."),
    CMATH("exp", KEPT, "e to the power z."),
    CMATH("log", KEPT, "Natural logarithm; `log(z, base)` for another base."),
    {"cmath.log", "c64 c64 -> c64; c128 c128 -> c128", PRELUDE("complex_math.log_to_base")},
    CMATH("log10", WIDENED, "Logarithm to base 10, as complex128."),
    CMATH("sin", KEPT, "Sine."),
    CMATH("cos", KEPT, "Cosine."),
    CMATH("tan", KEPT, "Tangent."),
    CMATH("asin", KEPT, "Inverse sine."),
    CMATH("acos", KEPT, "Inverse cosine."),
    CMATH("atan", KEPT, "Inverse tangent."),
    CMATH("sinh", KEPT, "Hyperbolic sine."),
    CMATH("cosh", KEPT, "Hyperbolic cosine."),
    CMATH("tanh", WIDENED, "Hyperbolic tangent, as complex128."),
    CMATH("asinh", KEPT, "Inverse hyperbolic sine."),
    CMATH("acosh", WIDENED, "Inverse hyperbolic cosine, as complex128."),
    CMATH("atanh", KEPT, "Inverse hyperbolic tangent."),
    CMATH("phase", "c64 -> f32; c128 -> f64", "The angle of z, from -pi to pi."),
    CMATH("polar", "c64 -> ?; c128 -> ?", "`(abs(z), phase(z))`"),
    CMATH("rect", "f32 f32 -> c64; f64 f64 -> c128; f64 f32 -> c128; f32 f64 -> c128", "`rect(r, phi)`: the number with that magnitude and phase."),
    CMATH("isnan", TESTS, "Whether either part is NaN."),
    CMATH("isinf", TESTS, "Whether either part is infinite."),
    CMATH("isfinite", TESTS, "Whether both parts are finite."),
    {"cmath.isclose", "number number ... -> bool", PRELUDE("arithmetic.isclose"), .doc = "As `math.isclose`."},
    {0},
};
// clang-format on
