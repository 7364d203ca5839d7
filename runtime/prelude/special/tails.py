"""What the incomplete beta and gamma functions share.

A point of the beta distribution is x with y = 1 - x, and `offset` is `(a + b) x - a`: how far it
lies from the mean. The gamma distribution is the limit of infinite b, where `b x` is the variable.
Each tail is the front factor `x**a y**b / B(a, b)` times one of:

- a quadrature, near the mean when a and b are both large;
- a continued fraction, which everywhere else needs a number of terms that has a bound;

except that the upper tail for a small `a` is a power series, because `1 - lower` would cancel.
"""

import _pyk
import numpy as np
import special.fits as fits
from special.gamma import log_rise

LARGE = 200.0
SMALL = 0.25
NEAR_DEVIATIONS = 3.0
LAST_DEVIATION = 11.0  # where the quadrature stops
MOST_TERMS = 200
EPSILON = 2.0**-54
ATANH_SERIES = tuple(1 / (2 * k + 3) for k in range(16, -1, -1))


def near_deviance(a, offset):
    """`offset - a log(1 + offset / a)`, for offsets from -a / 2 to a. `a` may be infinite."""
    v = 0.5 * offset / (a + 0.5 * offset)
    return offset * v * (1.0 - v * (1.0 - v) * _pyk.polynomial(ATANH_SERIES, v * v))


def deviance(a, offset, scale, x):
    """The same for any offset, given that `a + offset` is `scale * x`."""
    if -0.5 * a <= offset <= a:
        return near_deviance(a, offset)
    ratio = scale / a * x
    if 1e-300 < ratio < 1e300:
        return offset - a * np.log(ratio)
    return offset - a * (np.log(scale) + np.log(x) - np.log(a))


def is_near_mean(a, b, offset, deviation):
    return a >= LARGE and b >= LARGE and abs(offset) < NEAR_DEVIATIONS * deviation


def quadrature(a, b, offset, deviation, start_deviance):
    """The lower tail over the front factor, for `offset <= 0`."""
    length = LAST_DEVIATION * deviation + offset
    total = 0.0
    for i in range(len(fits.GAUSS_NODES)):
        at = offset - length * fits.GAUSS_NODES[i]
        density = np.exp(start_deviance - near_deviance(a, at) - near_deviance(b, -at))
        total += fits.GAUSS_WEIGHTS[i] * density / ((1.0 + at / a) * (1.0 - at / b))
    return total * (length / deviation) / deviation


def fraction(a, bx, x, y, offset):
    """The lower tail over the front factor, times `a`, for `x < (a + 1) / (a + b + 2)`.

    This is the classical fraction with its terms taken in pairs, written in the offset so that
    nothing cancels, and summed by Steed's method.
    """
    total = 1.0 - offset
    change = inverse = 0.0
    share = m = 1.0
    while m < MOST_TERMS:
        reciprocal = 1.0 / (a + 2.0 * m)
        even = (bx - m * x) * reciprocal * m * (1.0 + 2.0 / (a + (2.0 * m - 1.0)))
        odd = share * (bx + (a + (m - 1.0)) * x)
        share = (a + m) * reciprocal
        carried = odd * inverse * even
        inverse = 1.0 / (1.0 + m + share * (m * (1.0 + y) - offset) + even + carried)
        change = odd * inverse * even if m == 1 else -carried * inverse * change
        total += change
        if not abs(change) > EPSILON * total:
            break
        m += 1.0
    return (a + 1.0) / total


def small_upper_tail(a, b, bx, x):
    """The upper tail for `a < SMALL`, where `fraction` would give the lower one."""
    power = np.log(bx if b > 1 else x)
    leading = a * (power - _pyk.polynomial(fits.LOG_FACTORIAL, a))
    if b < 1e30:
        leading += log_rise(b, a)
    total, term, n = 0.0, 1.0, 1.0
    while n < MOST_TERMS and abs(term) > EPSILON * abs(total):
        term *= x - bx / n
        total += term / (a + n)
        n += 1.0
    return -np.expm1(leading) - np.exp(leading) * a * total
