"""The rest of `math`, beside frontend/eval/library/math.c."""

import math

from _pyk import host


def isnan(x):
    return float(x) != float(x)


def isinf(x):
    return math.fabs(x) == math.inf


def isfinite(x):
    return math.fabs(x) < math.inf


def isclose(a, b, *, rel_tol=1e-9, abs_tol=0.0):
    a, b = float(a), float(b)
    return a == b or math.inf > abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)


def degrees(x):
    return float(x) * (180 / math.pi)


def radians(x):
    return float(x) * (math.pi / 180)


def log(x, base):
    return math.log(x) / math.log(base)


def modf(x):
    if not isfinite(x):
        return math.copysign(0, x) if isinf(x) else x, x
    whole = math.copysign(math.trunc(x), x)
    return math.copysign(float(x) - whole, x), whole


def frexp(x):
    if x == 0 or not isfinite(x):
        return float(x), 0
    exponent = math.floor(math.log2(math.fabs(x)))
    exponent += math.fabs(math.ldexp(x, -exponent)) >= 1
    return math.ldexp(x, -exponent), exponent


def ulp(x):
    x = math.fabs(x)
    above = math.nextafter(x, math.inf)
    return above - x if isfinite(above) else x - math.nextafter(x, 0) if isfinite(x) else x


def _exactly(x):
    """A finite float as a whole number of the smallest one."""
    fraction, exponent = frexp(x)
    return int(fraction * 2.0**53) << (exponent + 1074) >> 53


def fsum(values):
    values = list(values)
    endless = [float(x) for x in values if not isfinite(x)]
    if math.inf in endless and -math.inf in endless:
        raise ValueError("-inf + inf in fsum")
    if endless:
        return sum(endless)
    return sum(_exactly(x) for x in values) / (1 << 1074)


def fma(x, y, z):
    if not isfinite(x * y + z):
        return x * y + z
    return (_exactly(x) * _exactly(y) + (_exactly(z) << 1074)) / (1 << 2148)


def hypot(*coordinates):
    if not all(isfinite(x) for x in coordinates):
        return math.inf if any(isinf(x) for x in coordinates) else math.nan
    return isqrt(sum(_exactly(x) ** 2 for x in coordinates) << 128) / (1 << 1138)


def dist(p, q):
    return math.hypot(*(float(a) - float(b) for a, b in zip(p, q)))


def prod(values, /, *, start=1):
    for value in values:
        start = start * value
    return start


def _natural(n):
    return n.__index__() if n >= 0 else host.fail("ValueError", "the argument is negative")


def factorial(n):
    return prod(range(2, _natural(n) + 1))


def perm(n, k=None):
    return factorial(n) if k is None else prod(range(max(_natural(n) - _natural(k), -1) + 1, n + 1))


def comb(n, k):
    n, k = _natural(n), _natural(k)
    return perm(n, min(k, n - k)) // factorial(min(k, n - k)) if k <= n else 0


def gcd(*integers):
    result = 0
    for other in integers:
        other = abs(other.__index__())
        while other:
            result, other = other, result % other
    return result


def lcm(*integers):
    result = 1
    for other in integers:
        result = result and other and abs(result * other.__index__()) // gcd(result, other)
    return result


def isqrt(n):
    n = _natural(n)
    root = 1 << (n.bit_length() + 1) // 2
    while root * root > n:
        root = (root + n // root) // 2
    return root
