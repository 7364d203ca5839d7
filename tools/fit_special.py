"""Prints runtime/prelude/special/fits.py. Needs mpmath.

Each polynomial interpolates its function at Chebyshev points, with the lowest degree that brings
the relative error below TOLERANCE.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import mpmath as mp

Real = Any  # mpmath has no type annotations
Function = Callable[[Real], Real]

mp.mp.dps = 50
TOLERANCE = 4e-17
SAMPLES = 56
BESSEL_FAR = 8
GAUSS_POINTS = 32


def show(name: str, values: Iterable[Real], around: str = "{}") -> None:
    words = [f"{float(value)!r}," for value in values]
    lines = "".join(f"    {' '.join(words[at : at + 3])}\n" for at in range(0, len(words), 3))
    print(f"{name} =", around.format(f"(\n{lines})"))


def in_two_floats(x: Real) -> tuple[float, float]:
    return float(x), float(x - float(x))


def fit(name: str, function: Function, low: Real, high: Real, centre: float = 0) -> None:
    """Prints coefficients for the powers of `x - centre`, highest first."""
    middle, radius = mp.mpf(low + high) / 2, mp.mpf(high - low) / 2
    angles = [mp.pi * (k + 0.5) / SAMPLES for k in range(SAMPLES)]
    values = [function(middle + radius * mp.cos(angle)) for angle in angles]
    series = [
        mp.fdot(values, [mp.cos(n * a) for a in angles]) * 2 / SAMPLES for n in range(SAMPLES)
    ]
    series[0] /= 2
    allowed = TOLERANCE * min(abs(value) for value in values)
    count = next(n for n in range(SAMPLES - 4) if mp.fsum(series[n:], absolute=True) < allowed)

    def truncated(x: Real) -> Real:
        t = (x + centre - middle) / radius
        return mp.fsum(series[n] * mp.chebyt(n, t) for n in range(count))

    show(name, mp.chebyfit(truncated, [low - centre, high - centre], count))


def define(name: str, value: Real) -> float:
    print(f"{name} = {float(value)!r}")
    return float(value)


def erfinv_ratio(w: Real) -> Real:
    """erfinv(x) / x, where w is -log(1 - x**2)."""
    x = mp.sqrt(-mp.expm1(-w))
    log_rest = -w - mp.log1p(x)
    return mp.findroot(lambda z: mp.log(mp.erfc(z)) - log_rest, mp.sqrt(w)) / x


def erfinv_tail(log_w: Real) -> Real:
    return erfinv_ratio(mp.exp(log_w)) / mp.exp(log_w / 2)


def error_function() -> None:
    tail, far = define("ERFINV_TAIL_START", 6), define("ERFINV_FAR_START", 30)
    fit("ERFINV_BODY", erfinv_ratio, 0, tail, define("ERFINV_BODY_CENTRE", tail / 2))
    fit("ERFINV_TAIL", erfinv_tail, mp.log(tail), mp.log(far), define("ERFINV_TAIL_CENTRE", 2.5))
    fit("ERFINV_FAR", erfinv_tail, mp.log(far), mp.log(745), define("ERFINV_FAR_CENTRE", 5))


def gamma_function() -> None:
    zero = mp.findroot(mp.digamma, 1.5)
    print("DIGAMMA_ZERO =", in_two_floats(zero))
    fit("DIGAMMA", lambda x: mp.digamma(x) / (x - zero), 1, 2, define("DIGAMMA_CENTRE", 1.5))
    fit("LOG_FACTORIAL", lambda x: mp.loggamma(1 + x) / x, 0, 0.25)
    fit("SIN_PI", lambda square: mp.sinpi(mp.sqrt(square)) / mp.sqrt(square), 0, 0.25)


def i_near(order: int, square: Real) -> Real:
    return mp.besseli(order, mp.sqrt(square)) / mp.sqrt(square) ** order


def i_far(order: int, inverse: Real) -> Real:
    return mp.besseli(order, 1 / inverse) * mp.exp(-1 / inverse) / mp.sqrt(inverse)


def j_near(order: int, zeros: list[Real], square: Real) -> Real:
    """With its first zeros divided out, so that the function is accurate beside them."""
    x = mp.sqrt(square)
    return mp.besselj(order, x) / x**order / mp.fprod(square - zero**2 for zero in zeros)


def hankel(order: int, part: int, inverse_square: Real) -> Real:
    """P or x Q, where J(x) is sqrt(2 / (pi x)) (P cos(phase) - Q sin(phase))."""
    x = 1 / mp.sqrt(inverse_square)
    phase = x - (2 * order + 1) * mp.pi / 4
    both = mp.hankel1(order, x) * mp.expj(-phase) * mp.sqrt(mp.pi * x / 2)
    return x * both.imag if part else both.real


def bessel_functions() -> None:
    far = define("BESSEL_FAR", BESSEL_FAR)
    i_far_centre = define("I_FAR_CENTRE", 0.5 / far)
    j_near_centre = define("J_NEAR_CENTRE", 0.75 * far**2)
    j_far_centre = define("J_FAR_CENTRE", 0.5 / far**2)
    for n in (0, 1):
        fit(f"I{n}_NEAR", partial(i_near, n), 0, far**2)
        fit(f"I{n}_FAR", partial(i_far, n), 0, 1 / far, i_far_centre)
        zeros = [mp.besseljzero(n, k) for k in (1, 2)]
        print(f"J{n}_ZEROS = (", *(f"    {in_two_floats(zero)}," for zero in zeros), ")", sep="\n")
        fit(f"J{n}_NEAR", partial(j_near, n, zeros), 0, far**2, j_near_centre)
        fit(f"J{n}_P", partial(hankel, n, 0), 0, 1 / far**2, j_far_centre)
        fit(f"J{n}_Q", partial(hankel, n, 1), 0, 1 / far**2, j_far_centre)


def gauss_rule() -> None:
    nodes, weights = mp.gauss_quadrature(GAUSS_POINTS, "legendre01")
    show("GAUSS_NODES", nodes, "np.array({})")
    show("GAUSS_WEIGHTS", weights, "np.array({})")


print('"""Written by tools/fit_special.py, which says what each polynomial stands for."""\n')
print("import numpy as np\n\n# fmt: off")
error_function()
gamma_function()
bessel_functions()
gauss_rule()
