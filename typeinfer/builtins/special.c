/* `scipy.special`: ufuncs whose algorithms are in runtime/prelude/special/. */
#include "typeinfer/builtins/table.h"
#include "typeinfer/builtins/ufunc_loops.h"

/* `_pyk.polynomial(coefficients, x)`, highest power first: Horner's rule, written out. */
static Operand polynomial(Typer *t, const Call *call) {
    IrNode *x = call->args.items[1].leaves[0], *total = NULL;
    VEC_EACH (coefficient, leaves_of(call->args.items[0]))
        total =
            total ? ir_arithmetic(&t->b, IR_FMA, IR_LIST(total, x, *coefficient)) : *coefficient;
    return scalar(t, total);
}

// clang-format off
#define ROW(name, names, element, text) \
    {"scipy.special." name, NULL, {LOWER_TYPER, element, UFUNC_FLOATS | UFUNC_DIVIDES}, text, type_ufunc, .parameters = names " out?"}

const Builtin special_rows[] = {
    ROW("erf", "x", "math.erf", "Error function."),
    ROW("erfc", "x", "math.erfc", "`1 - erf(x)`, accurate for large x."),
    ROW("erfinv", "y", "special/normal.erfinv", "The inverse of `erf`."),
    ROW("erfcinv", "y", "special/normal.erfcinv", "The inverse of `erfc`."),
    ROW("ndtr", "x", "special/normal.ndtr", "The standard normal distribution function."),
    ROW("ndtri", "p", "special/normal.ndtri", "The inverse of `ndtr`."),
    ROW("gamma", "x", "special/gamma.gamma", "Gamma function."),
    ROW("gammaln", "x", "special/gamma.gammaln", "`log(abs(gamma(x)))`"),
    ROW("digamma", "x", "special/gamma.digamma", "The derivative of `gammaln`."),
    ROW("psi", "x", "special/gamma.digamma", "The same as `digamma`."),
    ROW("beta", "a b", "special/gamma.beta", "`beta(a, b)` is `gamma(a) * gamma(b) / gamma(a + b)`."),
    ROW("betaln", "a b", "special/gamma.betaln", "`log(abs(beta(a, b)))`"),
    ROW("expit", "x", "special/elementary.expit", "`1 / (1 + exp(-x))`"),
    ROW("logit", "p", "special/elementary.logit", "`log(p / (1 - p))`"),
    ROW("xlogy", "x y", "special/elementary.xlogy", "`x * log(y)`, and 0 where x is 0."),
    ROW("xlog1py", "x y", "special/elementary.xlog1py", "`x * log1p(y)`, and 0 where x is 0."),
    ROW("gammainc", "a x", "special/incomplete_gamma.gammainc", "`gammainc(a, x)`: the regularised lower incomplete gamma function."),
    ROW("gammaincc", "a x", "special/incomplete_gamma.gammaincc", "`1 - gammainc(a, x)`, accurate where it is small."),
    ROW("pdtr", "k m", "special/incomplete_gamma.pdtr", "`pdtr(k, m)`: the probability of at most k events in a Poisson distribution of mean m."),
    ROW("betainc", "a b x", "special/incomplete_beta.betainc", "`betainc(a, b, x)`: the regularised incomplete beta function."),
    ROW("betaincinv", "a b y", "special/incomplete_beta.betaincinv", "`betaincinv(a, b, y)`: the x at which `betainc(a, b, x)` is y."),
    ROW("stdtr", "df t", "special/incomplete_beta.stdtr", "`stdtr(df, t)`: Student's t distribution function."),
    ROW("stdtrit", "df p", "special/incomplete_beta.stdtrit", "`stdtrit(df, p)`: the t at which `stdtr(df, t)` is p."),
    ROW("i0", "x", "special/bessel.i0", "Modified Bessel function of order 0."),
    ROW("i1", "x", "special/bessel.i1", "Modified Bessel function of order 1."),
    ROW("j0", "x", "special/bessel.j0", "Bessel function of the first kind and order 0."),
    ROW("j1", "x", "special/bessel.j1", "Bessel function of the first kind and order 1."),
    {"_pyk.polynomial", "tuple f64 -> f64", TYPER(polynomial)},
    {0},
};
// clang-format on
