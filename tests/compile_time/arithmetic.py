"""Python's numbers, `math` and NumPy's scalars."""
import cmath
import math
import operator
import sys

import numpy as np

MASK = (1 << 64) - 1

def mix(z):
    z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & MASK
    return z ^ (z >> 31)

[mix((i * 0x9E3779B97F4A7C15) & MASK) for i in range(1, 5)]
WIDE = [0, 1, -1, 7, -(2**63), 2**64 - 1, 2**127 - 1, -(2**127), 2**127, 3**100, -(5**70), -(2**192)]
[(a + b, a - b, a * b, a & b, a | b, a ^ b, a < b, a == b) for a in WIDE[::2] for b in WIDE[1::2]]
[(a // b, a % b, a / b) for a in WIDE for b in WIDE[2::3]]
[(a << 70, a >> 1, a >> 64, a >> 300, -a, ~a, abs(a), float(a), a.bit_length()) for a in WIDE]
0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF, 340282366920938463463374607431768211456, int(1e60), 2**200 == 2.0**200
10**40 > 1e39, 10**400 < math.inf, 2**-3, (-1) ** (10**30 + 1), 0**0, 1 / math.factorial(40), 10**30 * 0.5
pow(3, 10**20, 2**61 - 1), pow(7, -1, 2**64), divmod(-7, 2), divmod(7.5, -2), hex(2**130), bin(-5), oct(64)
[round(x) for x in (0.5, 1.5, 2.5, -0.5, -1.5, 1e17, 2.675)], round(2.675, 2), round(1250, -2), round(1250.5, -2)
int("12"), int(" -0x1F ", 16), int("101", 2), int("0b11", 0), int(-2.9), int(True), float("1e-3"), float("-inf")
True + True, -True, ~5, True & False, 7 // -2, -7.5 // 2, -7.5 % 2, 1e308 * 10, 5 % -3, 2**0.5
(1 + 2j) * (3 - 1j), (1 + 2j) / (3 - 7j), (1 + 2j) ** 3, (1 + 2j) ** -2, (-8) ** (1 / 3), abs(3 + 4j), complex(1, 2).conjugate()
raises(lambda: 1 // 0, ZeroDivisionError), raises(lambda: 10.0**400, OverflowError), raises(lambda: int("x"), ValueError)
raises(lambda: math.sqrt(-1), ValueError), raises(lambda: math.log(0), ValueError), raises(lambda: math.exp(1e3), OverflowError)
[f(0.3) for f in (math.sqrt, math.exp, math.log, math.log2, math.log10, math.log1p, math.expm1, math.sin, math.cos, math.tan)]
[f(0.3) for f in (math.asin, math.acos, math.atan, math.sinh, math.cosh, math.tanh, math.erf, math.erfc, math.degrees, math.radians)]
math.floor(-2.5), math.ceil(2.1), math.trunc(-2.9), math.floor(2**70), math.atan2(1, -2), math.pow(2, 10), math.log(1024, 2)
math.comb(50, 25), math.perm(7, 3), math.perm(2, 5), math.gcd(12, -18, 30), math.lcm(4, 6), math.isqrt(10**41), math.prod([1, 2, 3.5])
math.fsum([0.1] * 10), math.hypot(1, 2, 3), math.dist((1, 1), (4, 5)), math.frexp(0.15625), math.frexp(8), math.modf(-2.5), math.ldexp(3, -4)
math.isnan(math.nan), math.isinf(-math.inf), math.isfinite(1), math.isclose(1, 1 + 1e-10), math.ulp(1.0), math.copysign(2, -0.0), math.fmod(-7, 3)
near([math.gamma(4.5), math.lgamma(10), cmath.exp(0.5j), cmath.sqrt(-2), cmath.log(1j), cmath.phase(-1 + 1j), cmath.rect(2, 1)])
sys.float_info.epsilon, sys.float_info.max, sys.float_info.min, sys.maxsize, sys.version_info >= (3, 8)
operator.add(1, 2), operator.truediv(1, 4), operator.itemgetter(1, 0)("ab"), operator.attrgetter("real.imag")(2), operator.neg(3)

TYPES = [np.bool_, np.int8, np.uint8, np.int32, np.uint32, np.int64, np.uint64, np.float16, np.float32, np.float64, np.complex64]
[[str((a(3) * b(2)).dtype) for b in TYPES] for a in TYPES]
[(a(3) + 2, a(3) * 0.1, a(3) / 2, a(3) * 1j) for a in TYPES]
np.uint8(250) + 10, np.int32(2**31 - 1) + np.int32(1), np.uint64(2**63) * np.uint64(6), -np.uint32(1), ~np.uint8(1), np.int8(-7) // 2
np.uint32(1) << 31, np.int64(7) % -3, np.int32(1) // 0, np.float32(1) / 0, np.float32(0.1) == 0.1, np.uint8(3) > -1, np.int8(2) ** 7
raises(lambda: np.uint8(256), OverflowError), raises(lambda: np.uint8(1) + 300, OverflowError), np.uint8(np.int64(300)), np.int32(2.9)
np.float32("inf"), np.float64(), np.float32(10**39), np.float32([1, 2]), np.float32(1).view(np.uint32), np.float64(2.5).astype(int)
float(np.float32(0.1)), int(np.uint64(MASK)), np.float32(2.5).item(), abs(np.int8(-3)), round(np.float32(2.5)), np.complex64(1 + 2j).imag
np.sqrt(2), np.sqrt(np.float32(2)), np.sqrt(np.uint8(2)), np.abs(-3), np.floor(2.5), np.maximum(1, 2.5), np.power(2, 10), np.deg2rad(30), np.True_
[(np.iinfo(t).min, np.iinfo(t).max, np.iinfo(t).bits) for t in (np.int8, "u2", np.dtype("i4"), np.uint64, int)]
[(i.eps, i.max, i.min, i.tiny, i.tiny / i.smallest_subnormal, i.resolution, 1 / i.epsneg, i.nmant, i.maxexp, i.minexp) for i in map(np.finfo, (np.float16, np.float32, float, np.complex64))]
np.result_type(np.float32, 1.0), np.result_type(np.int32, np.float32), np.promote_types("i1", "u1"), np.result_type(1, 2.0)
np.issubdtype(np.float32, np.floating), np.issubdtype(int, np.unsignedinteger), np.issubdtype("c8", np.inexact), np.issubdtype("f4", np.float64)
isinstance(np.float64(1), float), isinstance(np.float32(1), float), isinstance(np.int8(1), np.integer), isinstance(True, int), isinstance(1, (str, float))
np.dtype("f4") == np.float32, np.dtype(float) == "float64", np.float32 is np.float32, np.dtype("f4") is np.float32, np.dtype("f4").type is np.float32
[(d.name, d.kind, d.itemsize, d.char, d.str) for d in map(np.dtype, ("?", "B", "<i4", "d", complex, np.half))], np.float32.__name__
