"""The functions of `cmath`. The sign of a zero chooses the side of a branch cut.

Float literals take some complex64 work into float64, as in Numba; the caller rounds the result.
The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions".
"""

import math

import numpy as np
from numba import float64

HUGE = 2.0**126  # past this, 1 is lost beside a part
HUGE_WHEN_SQUARED = 2.0**63
LOG_4 = math.log(4.0)


def isnan(z):
    return math.isnan(z.real) or math.isnan(z.imag)


def isinf(z):
    return math.isinf(z.real) or math.isinf(z.imag)


def isfinite(z):
    return math.isfinite(z.real) and math.isfinite(z.imag)


def phase(z):
    return math.atan2(z.imag, z.real)


def polar(z):
    return abs(z), phase(z)


def times_i(z):
    return complex(-z.imag, z.real)


def over_i(z):
    return complex(z.imag, -z.real)


def scaled(length, factor):
    """`length * factor`, where an exact zero wins over an infinite length."""
    return factor / length if math.isinf(length) and not factor else length * factor


def rect(r, phi):
    if not math.isfinite(phi) and (not r or math.isinf(r)):
        return complex(r, phi) if r else complex(abs(r), abs(r))
    return complex(scaled(r, math.cos(phi)), scaled(r, math.sin(phi)))


def exp(z):
    x, y = z.real, z.imag
    r, cosine, sine = math.exp(x), math.cos(y), math.sin(y)
    if math.isfinite(x):
        return complex(r * cosine, r * sine)
    if math.isnan(x):
        return complex(x, x if y else y)
    if math.isfinite(y):
        return complex(scaled(r, cosine), scaled(r, sine))
    return complex(r, y - y if r else r)


def log(z):
    return complex(math.log(abs(z)), phase(z))


def log_to_base(z, base):
    return log(z) / log(base)


def log10(z):
    w = log(z)
    return complex(w.real / math.log(10.0), w.imag / math.log(10.0))


def sqrt(z):
    x, y = float64(z.real), float64(z.imag)
    if math.isinf(y) or not z:
        return complex(abs(y), y)
    if math.isnan(x):
        return complex(x, x)
    size = max(abs(x), abs(y))
    shrink, grow = (0.25, 2.0) if size > np.finfo(float64).max / 4 else (1.0, 1.0)
    larger = grow * math.sqrt((abs(x) * shrink + math.hypot(x * shrink, y * shrink)) * 0.5)
    smaller = abs(y) / (2.0 * larger)
    if x < 0:
        return complex(smaller, math.copysign(larger, y))
    return complex(larger, math.copysign(smaller, y))


def sinh(z):
    x, y = z.real, z.imag
    cosine, sine = math.cos(y), math.sin(y)
    if not math.isinf(x):
        return complex(cosine * math.sinh(x), sine * math.cosh(x))
    return z if math.isnan(y) else complex(scaled(x, cosine), scaled(abs(x), sine))


def cosh(z):
    x, y = z.real, z.imag
    cosine, sine = math.cos(y), math.sin(y)
    if not math.isinf(x):
        return complex(cosine * math.cosh(x), sine * math.sinh(x))
    if not math.isfinite(y):
        return complex(abs(x), y - y)
    return complex(scaled(abs(x), cosine), scaled(x, sine))


def tanh(z):
    x, y = z.real, z.imag
    if math.isinf(x):
        side = 0.0 if math.isinf(y) else math.copysign(0.0, math.sin(2.0 * y))
        return complex(math.copysign(1.0, x), side)
    a, b = math.tanh(x), math.tan(y)
    sech = 1.0 / math.cosh(x)
    divisor = 1.0 + (a * b) * (a * b)
    return complex(a * (1.0 + b * b) / divisor, b / divisor * sech * sech)


def sin(z):
    return over_i(sinh(times_i(z)))


def cos(z):
    return cosh(times_i(z))


def tan(z):
    return over_i(tanh(times_i(z)))


def is_beyond(z, limit):
    return abs(z.real) > limit or abs(z.imag) > limit


def half_size(z):
    return math.hypot(0.5 * z.real, 0.5 * z.imag)


def log_of_twice(z):
    """`log(abs(2 * z))`, without overflow."""
    return math.log(half_size(z)) + LOG_4


def acos(z):
    x, y = z.real, z.imag
    if is_beyond(z, HUGE):
        return complex(math.atan2(abs(y), x), math.copysign(log_of_twice(z), -y))
    below, above = sqrt(complex(1.0 - x, -y)), sqrt(complex(1.0 + x, y))
    cross = above.real * below.imag - above.imag * below.real
    return complex(2.0 * math.atan2(below.real, above.real), math.asinh(cross))


def acosh(z):
    x, y = z.real, z.imag
    if is_beyond(z, HUGE):
        return complex(log_of_twice(z), phase(z))
    below, above = sqrt(complex(x - 1.0, y)), sqrt(complex(x + 1.0, y))
    dot = below.real * above.real + below.imag * above.imag
    return complex(math.asinh(dot), 2.0 * math.atan2(below.imag, above.real))


def asinh(z):
    x, y = z.real, z.imag
    if is_beyond(z, HUGE):
        return complex(math.copysign(log_of_twice(z), x), math.atan2(y, abs(x)))
    p, q = sqrt(complex(1.0 + y, -x)), sqrt(complex(1.0 - y, x))
    cross, dot = p.real * q.imag - q.real * p.imag, p.real * q.real - p.imag * q.imag
    return complex(math.asinh(cross), math.atan2(y, dot))


def atanh_on_the_right(z):
    x, y = z.real, z.imag
    if math.isnan(x) or is_beyond(z, HUGE_WHEN_SQUARED):
        size = half_size(z)
        real = math.copysign(0.0, x) if isinf(z) else 0.25 * x / size / size
        return complex(real, y if math.isnan(y) else math.copysign(math.pi / 2, y))
    if x == 1 and abs(y) < 1 / HUGE_WHEN_SQUARED:  # beside the pole, where y * y would vanish
        real = -math.log(math.sqrt(abs(y)) / math.sqrt(2.0))
        return complex(real, math.copysign(math.pi / 4, y) if y else y)
    gap, square = 1.0 - x, y * y
    real = 0.25 * math.log1p(4.0 * x / (gap * gap + square))
    return complex(real, -0.5 * math.atan2(-2.0 * y, gap * (1.0 + x) - square))


def atanh(z):
    w = atanh_on_the_right(-z if z.real < 0 else z)
    return -w if z.real < 0 else w


def asin(z):
    return over_i(asinh(times_i(z)))


def atan(z):
    return over_i(atanh(times_i(z)))
