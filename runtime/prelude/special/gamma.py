"""The gamma and beta functions, and the parts of Stirling's formula."""

import math

import _pyk
import numpy as np
import special.fits as fits

STIRLING_START = 10.0
LOG_ROOT_2_PI = 0.5 * math.log(2.0 * math.pi)
GAMMA_OVERFLOW = 171.6243769563027
GAMMALN_OVERFLOW = 2.5599833278516383e305
SMALLEST_INVERTIBLE = 5.56268464626801e-309

# From the Bernoulli numbers B(16), B(14) ... B(2): the asymptotic series, in powers of 1 / x**2.
BERNOULLI = (-3617 / 510, 7 / 6, -691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6)
DIGAMMA_SERIES = tuple(BERNOULLI[i] / (16 - 2 * i) for i in range(8))
STIRLING_SERIES = tuple(DIGAMMA_SERIES[i] / (15 - 2 * i) for i in range(8))
STIRLING_TERMS = np.array(STIRLING_SERIES)


def is_pole(x):
    return x <= 0 and x == np.floor(x)


def gamma(x):
    x = np.float64(x)
    if x > GAMMA_OVERFLOW or abs(x) < SMALLEST_INVERTIBLE:
        return math.copysign(math.inf, x)
    return math.nan if is_pole(x) else math.gamma(x)


def gammaln(x):
    x = np.float64(x)
    if math.isinf(x):
        return x
    return math.inf if is_pole(x) or x > GAMMALN_OVERFLOW else math.lgamma(x)


def positive_digamma(x):
    if x >= STIRLING_START:
        u = 1.0 / (x * x)
        return np.log(x) - 0.5 / x - u * _pyk.polynomial(DIGAMMA_SERIES, u)
    total = 0.0
    if x < 1:
        total = -1.0 / x
        x += 1.0
    while x > 2:
        x -= 1.0
        total += 1.0 / x
    from_zero = x - fits.DIGAMMA_ZERO[0] - fits.DIGAMMA_ZERO[1]
    return total + from_zero * _pyk.polynomial(fits.DIGAMMA, x - fits.DIGAMMA_CENTRE)


def digamma(x):
    x = np.float64(x)
    if is_pole(x):
        return -1.0 / x if x == 0 else math.nan
    value = positive_digamma(x if x > 0 else 1.0 - x)
    return value if x > 0 else value - math.pi / np.tan(math.pi * (x - np.rint(x)))


def stirling_series(x):
    u = 1.0 / x
    return u * _pyk.polynomial(STIRLING_SERIES, u * u)


def stirling_error(x):
    """What `(x - 1/2) log(x) - x + log(2 pi) / 2` lacks of log(gamma(x))."""
    if x >= STIRLING_START:
        return stirling_series(x)
    return math.lgamma(x) - (x - 0.5) * np.log(x) + x - LOG_ROOT_2_PI


def stirling_change(x, step):
    """`stirling_series(x + step) - stirling_series(x)`, as a divided difference."""
    u, v = 1.0 / x, 1.0 / (x + step)
    value = slope = 0.0
    for term in STIRLING_TERMS:
        slope = slope * (v * v) + value
        value = value * (u * u) + term
    return -step * v * u * (value + v * (u + v) * slope)


def log_rise(x, step):
    """`log(gamma(x + step) / gamma(x) / max(x, 1)**step)`, to a few `step`s of rounding error."""
    scale = max(x, 1.0)
    growth = 0.0  # the product of the recurrence's factors, less 1
    while x < STIRLING_START:
        growth += (1.0 + growth) * (step / x)
        x += 1.0
    ratio = step / x
    spread = (x + step - 0.5) * np.log1p(ratio) - step if ratio > 1e-20 else 0.0
    return spread + stirling_change(x, step) + step * np.log(x / scale) - np.log1p(growth)


def positive_betaln(a, b):
    small, large = min(a, b), max(a, b)
    if large == math.inf:
        return -math.inf if small < large else math.nan
    if small < STIRLING_START:
        lift = 1.0 if large < 1 else 0.0  # B(a, b) = B(a, b + 1) (a + b) / b keeps the rise finite
        rise = log_rise(large + lift, small) + small * np.log(large + lift)
        return math.lgamma(small) - rise + lift * np.log1p(small / large)
    ratio = small / large
    errors = stirling_series(small) + stirling_series(large) - stirling_series(small + large)
    powers = (small - 0.5) * np.log(ratio / (1.0 + ratio)) - (large - 0.5) * np.log1p(ratio)
    return powers + (errors + LOG_ROOT_2_PI - 0.5 * (np.log(large) + np.log1p(ratio)))


def sin_pi(x):
    whole = np.rint(x)
    sine = (x - whole) * _pyk.polynomial(fits.SIN_PI, (x - whole) * (x - whole))
    return sine if np.floor(0.5 * whole) == 0.5 * whole else -sine


def reflected(a, b):
    """For a <= b and no poles: (factor, p, q, power) with p, q > 0, where B(a, b) is
    `factor * B(p, q)**power`."""
    if a > 0:
        return 1.0, a, b, 1.0
    if a + b > 0:
        return math.pi / (sin_pi(a) * b), 1.0 - a, a + b, -1.0
    factor = sin_pi(a - 2.0 * np.rint(0.5 * a) + (b - 2.0 * np.rint(0.5 * b))) / sin_pi(a)
    if b > 0:
        return factor, 1.0 - a - b, b, 1.0
    return factor * math.pi / (sin_pi(b) * (1.0 - a - b)), 1.0 - a, 1.0 - b, -1.0


def beta_parts(a, b):
    """(factor, exponent), where B(a, b) is `factor * exp(exponent)`."""
    if not a <= b:
        a, b = b, a
    if is_pole(a) and b > 0 and is_pole(a + b) and b == np.floor(b) and a > -math.inf:
        factor, p, q, power = np.float64(1.0 - 2.0 * (b % 2.0)), 1.0 - a - b, b, 1.0  # poles cancel
    elif is_pole(a) or is_pole(b):
        return math.inf, 0.0
    elif not a <= b:
        return math.nan, 0.0
    elif a < 0 and b == math.inf:
        return sin_pi(a), math.inf
    else:
        factor, p, q, power = reflected(a, b)
    if p + q < 50 and min(p, q) > 1e-100:  # this loses less than going through logarithms
        value = math.gamma(p) * math.gamma(q) / math.gamma(p + q)
        return factor * value if power > 0 else factor / value, 0.0
    return factor, power * positive_betaln(p, q)


def beta(a, b):
    factor, exponent = beta_parts(np.float64(a), np.float64(b))
    half = np.exp(0.5 * exponent)
    return half * factor * half


def betaln(a, b):
    factor, exponent = beta_parts(np.float64(a), np.float64(b))
    return np.log(abs(factor)) + exponent
