/* The functions of `math` and `cmath` that the C library computes. */
#include <math.h>

#include "frontend/eval/library/library.h"
#include "frontend/eval/values/big_int.h"

#define ONE(math, numpy, real, of_complex) {math, numpy, real, NULL, of_complex, false}
#define TWO(math, numpy, real) {math, numpy, NULL, real, NULL, false}
#define WHOLE(function) {#function, #function, function, NULL, NULL, true}

static double scale(double x, double exponent) {
    return ldexp(x, (int)fmax(-9999, fmin(9999, exponent)));
}

static const RealFunction functions[] = {
    ONE("sqrt", "sqrt", sqrt, csqrt),
    ONE("cbrt", "cbrt", cbrt, NULL),
    ONE("exp", "exp", exp, cexp),
    ONE("exp2", "exp2", exp2, NULL),
    ONE("expm1", "expm1", expm1, NULL),
    ONE("log", "log", log, clog),
    ONE("log2", "log2", log2, NULL),
    ONE("log10", "log10", log10, NULL),
    ONE("log1p", "log1p", log1p, NULL),
    ONE("sin", "sin", sin, csin),
    ONE("cos", "cos", cos, ccos),
    ONE("tan", "tan", tan, ctan),
    ONE("asin", "arcsin", asin, casin),
    ONE("acos", "arccos", acos, cacos),
    ONE("atan", "arctan", atan, catan),
    ONE("sinh", "sinh", sinh, csinh),
    ONE("cosh", "cosh", cosh, ccosh),
    ONE("tanh", "tanh", tanh, ctanh),
    ONE("asinh", "arcsinh", asinh, casinh),
    ONE("acosh", "arccosh", acosh, cacosh),
    ONE("atanh", "arctanh", atanh, catanh),
    ONE("fabs", "fabs", fabs, NULL),
    ONE(NULL, "rint", nearbyint, NULL),
    ONE("erf", NULL, erf, NULL),
    ONE("erfc", NULL, erfc, NULL),
    ONE("gamma", NULL, tgamma, NULL),
    ONE("lgamma", NULL, lgamma, NULL),
    TWO("atan2", "arctan2", atan2),
    TWO("hypot", "hypot", hypot),
    TWO("copysign", "copysign", copysign),
    TWO("fmod", NULL, fmod),
    TWO("pow", NULL, pow),
    TWO("remainder", NULL, remainder),
    TWO("nextafter", NULL, nextafter),
    TWO("ldexp", NULL, scale),
    WHOLE(floor),
    WHOLE(ceil),
    WHOLE(trunc),
};

const RealFunction *find_real_function(const char *name) {
    for (const RealFunction *f = functions; f < functions + COUNT_OF(functions); f++)
        if (f->numpy_name && (string_equal(name, f->numpy_name) ||
                              (f->math_name && string_equal(name, f->math_name))))
            return f;
    return NULL;
}

const RealFunction *find_math_function(const char *name) {
    bool is_cmath = name[0] == 'c';
    if (!starts_with(name + is_cmath, "math.")) return NULL;
    for (const RealFunction *f = functions; f < functions + COUNT_OF(functions); f++)
        if (f->math_name && string_equal(name + is_cmath + sizeof "math", f->math_name) &&
            (!is_cmath || f->of_complex))
            return f;
    return NULL;
}

Number complex_function(const RealFunction *function, Number x) {
    double complex z = function->of_complex(__builtin_complex(number_real(x), x.imag));
    return (Number){.type = type_complex128, .real = creal(z), .imag = cimag(z)};
}

/* Python raises where C gives a NaN or an infinity for finite arguments. */
static Object *checked(Evaluator *ev, Number result, const double *x, Span span) {
    if (isnan(result.real) && !isnan(x[0]) && !isnan(x[1]))
        return raise_exception(ev, span, "ValueError",
                               "the argument is outside the function's domain");
    if (isinf(result.real) && isfinite(x[0]) && isfinite(x[1]))
        return raise_exception(ev, span,
                               fabs(x[0]) <= 1 && x[1] <= 0 ? "ValueError" : "OverflowError",
                               "the result is infinite");
    return object_number(ev->arena, result);
}

Object *call_math(Evaluator *ev, const RealFunction *function, bool is_cmath,
                  const Arguments *arguments) {
    Objects given = arguments->values;
    double x[2] = {0};
    if (arguments->keywords.count || given.count != (function->of_one ? 1 : 2)) return NULL;
    for (size_t i = 0; i < given.count; i++) {
        const Object *value = given.items[i];
        if (function->gives_integer && (is_index(value) || is_python_int(value)))
            return call_named(ev, "builtins.int", given, arguments->span);
        if (value->kind == OBJECT_BIG_INT
                ? is_cmath || isinf(big_to_float(ev, value))
                : value->kind != OBJECT_NUMBER || (!is_cmath && is_complex(value->as.number.type)))
            return NULL;
        x[i] =
            value->kind == OBJECT_BIG_INT ? big_to_float(ev, value) : number_real(value->as.number);
    }
    if (is_cmath)
        return checked(ev, complex_function(function, given.items[0]->as.number), x,
                       arguments->span);
    if (function->of_two == fmod || function->of_two == remainder)
        ev->steps += remainder_surcharge(x[0], x[1]);
    Number result = {.type = type_float64,
                     .real =
                         function->of_one ? function->of_one(x[0]) : function->of_two(x[0], x[1])};
    Object *object = checked(ev, result, x, arguments->span);
    return function->gives_integer
               ? call_named(ev, "builtins.int", OBJECTS(object), arguments->span)
               : object;
}
