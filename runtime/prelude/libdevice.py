"""`cuda.libdevice` on the CPU, where libm lacks a function or means something else by it.

One function serves float32 and float64, since a row converts the result to the type it declares.
"""

import math

import _pyk
from numba import cuda, float16, float32, float64, int16, int32, int64, uint32, uint64

ROOT_PI = math.sqrt(math.pi)
ROOT_HALF = math.sqrt(0.5)
ROOT_HALF_ERROR = -4.833646656726457e-17  # what float64 drops from it


def sin(x):
    return math.sin(x)


def cos(x):
    return math.cos(x)


def tan(x):
    return math.tan(x)


def exp(x):
    return math.exp(x)


def log(x):
    return math.log(x)


def log2(x):
    return math.log2(x)


def log10(x):
    return math.log10(x)


def isnan(x):
    return math.isnan(x)


def isinf(x):
    return math.isinf(x)


def isfinite(x):
    return math.isfinite(x)


def modf(x):
    return math.modf(x)


def clz(x):
    return cuda.clz(x)


def ffs(x):
    return cuda.ffs(x)


def popc(x):
    return cuda.popc(x)


def frexp(x):
    fraction, exponent = math.frexp(x)
    return fraction, int32(exponent)


def exp10(x):
    return cuda.libdevice.exp10f(x)


def sincos(x):
    return math.sin(x), math.cos(x)


def sinpi(x):
    turn = math.remainder(float64(x), 2.0)  # exact, as is the reflection
    if abs(turn) > 0.5:
        turn = math.copysign(1.0, turn) - turn
    return math.copysign(0.0, x) if turn == 0 else math.sin(math.pi * turn)


def cospi(x):
    turn = abs(math.remainder(float64(x), 2.0))
    return math.cos(math.pi * turn) if turn <= 0.25 else math.sin(math.pi * (0.5 - turn))


def sincospi(x):
    return type(x)(sinpi(x)), type(x)(cospi(x))


def powi(x, n):
    power, count = type(x)(1), abs(int64(n))
    while count:
        if count & 1:
            power *= x
        x *= x
        count >>= 1
    return type(x)(1) / power if n < 0 else power


def fast_power(x, y):
    return math.exp2(y * math.log2(float64(x)))


def fast_divide(x, y):
    """The GPU multiplies by a reciprocal, which it takes as zero for the largest divisors."""
    return x * math.copysign(float32(0), y) if abs(y) > 2.0**126 else x / y


def rsqrt(x):
    return 1 / math.sqrt(float64(x))


def rcbrt(x):
    return 1 / cuda.cbrt(float64(x))


def erfcx(x):
    x = float64(x)
    if x > 20:  # the asymptotic series, whose terms are below 1e-18 by the tenth
        total = 1.0
        for k in range(10, 0, -1):
            total = 1 - total * (2 * k - 1) / (2 * x * x)
        return total / ROOT_PI / x
    if x < -27:
        return math.inf
    square = cuda.libdevice.dmul_rn(x, x)
    return math.exp(square) * (1 + cuda.fma(x, x, -square)) * math.erfc(x)


def invert_small_erf(y):
    """Newton's method, for y up to a half."""
    x = y * ROOT_PI / 2
    for _ in range(6):
        x -= (math.erf(x) - y) * math.exp(x * x) * ROOT_PI / 2
    return x if y else y


def invert_small_erfc(y):
    """Newton's method on the logarithm, which is concave and cannot underflow."""
    if not y > 0:
        return math.inf if y == 0 else math.nan
    x = math.sqrt(-math.log(y))
    for _ in range(8):
        scaled = erfcx(x)
        x += (math.log(scaled) - math.log(y) - x * x) * scaled * ROOT_PI / 2
    return x


def erfinv(y):
    y = float64(y)
    return invert_small_erf(y) if abs(y) <= 0.5 else math.copysign(invert_small_erfc(1 - abs(y)), y)


def erfcinv(y):
    y = float64(y)
    return invert_small_erfc(y) if y < 0.5 else erfinv(1 - y)


def normcdf(x):
    """The tail magnifies the rounding error of x / sqrt(2), so a first-order term takes it back."""
    x = float64(x)
    z = cuda.libdevice.dmul_rn(-x, ROOT_HALF)
    if not 0 < z < 30:
        return math.erfc(z) / 2
    error = cuda.fma(-x, ROOT_HALF, -z) - x * ROOT_HALF_ERROR
    return math.erfc(z) * (1 - 2 * error / (ROOT_PI * erfcx(z))) / 2


def normcdfinv(p):
    return 0 - math.sqrt(2.0) * erfcinv(2 * float64(p))


def jn(order, x):
    return math.nan if order < 0 else _pyk.jn(order, float64(x))


def yn(order, x):
    return math.nan if order < 0 else _pyk.yn(order, float64(x))


def fmax(x, y):
    return max(x, y)


def fmin(x, y):
    return min(x, y)


def fma(x, y, z):
    return cuda.fma(x, y, z)


def remquo(x, y):
    rest = math.remainder(x, y)
    if math.isnan(rest):
        return rest, int32(0)
    size, step = abs(float64(x)), abs(float64(y))
    size = math.fmod(size, 8 * step)
    quotient = round(size / step - math.remainder(size, step) / step) & 7
    return rest, int32(-quotient if signbit(x) != signbit(y) else quotient)


def saturatef(x):
    return min(x, float32(1)) if x > 0 else float32(0)


def signbit(x):
    return unsigned(x) >> (8 * x.dtype.itemsize - 1)


def llround(x):
    return int64(cuda.libdevice.round(x))


def nearest(x):
    return _pyk.rint(x)


def nearest_uint32(x):
    return uint32(nearest(x))


def nearest_uint64(x):
    return uint64(nearest(x))


def inward(x):
    return math.trunc(x)


def inward_uint32(x):
    return uint32(inward(x))


def inward_uint64(x):
    return uint64(inward(x))


def lower(x):
    return math.floor(x)


def lower_uint32(x):
    return uint32(lower(x))


def lower_uint64(x):
    return uint64(lower(x))


def upper(x):
    return math.ceil(x)


def upper_uint32(x):
    return uint32(upper(x))


def upper_uint64(x):
    return uint64(upper(x))


def int2double_rn(x):
    return x


def uint2double_rn(x):
    return unsigned(x)


def float2half_rn(x):
    return int16(0x7FFF) if math.isnan(x) else float16(x).view(int16)


def half2float(bits):
    return bits.view(float16)


def float_as_int(x):
    return x.view(int32)


def int_as_float(bits):
    return bits.view(float32)


def double_as_longlong(x):
    return x.view(int64)


def longlong_as_double(bits):
    return bits.view(float64)


def double2hiint(x):
    return x.view(int64) >> 32


def double2loint(x):
    return x.view(int64)


def hiloint2double(high, low):
    return joined(high, low).view(float64)


def unsigned(x):
    if x.dtype.itemsize == 4:
        return x.view(uint32)
    return x.view(uint64)


def joined(high, low):
    return unsigned(high) << 32 | unsigned(low)


def absolute(x):
    return abs(x)


def umax(x, y):
    return max(unsigned(x), unsigned(y))


def umin(x, y):
    return min(unsigned(x), unsigned(y))


def brev(x):
    return cuda.brev(unsigned(x))


def byte_perm(x, y, selector):
    chosen = 0
    for place in range(4):
        source = selector >> (4 * place) & 7
        chosen |= (joined(y, x) >> (8 * source) & 0xFF) << (8 * place)
    return chosen


def sad(x, y, z):
    return abs(int64(x) - int64(y)) + z


def usad(x, y, z):
    return sad(unsigned(x), unsigned(y), z)


def hadd(x, y):
    return (x + y) >> 1


def uhadd(x, y):
    return hadd(unsigned(x), unsigned(y))


def rhadd(x, y):
    return (x + y + 1) >> 1


def urhadd(x, y):
    return rhadd(unsigned(x), unsigned(y))


def mul24(x, y):
    return (x << 40 >> 40) * (y << 40 >> 40)


def umul24(x, y):
    return (x & 0xFFFFFF) * (y & 0xFFFFFF)


def mulhi(x, y):
    return (x * y) >> 32


def umulhi(x, y):
    return mulhi(unsigned(x), unsigned(y))


def umul64hi(x, y):
    return _pyk.multiply_high(unsigned(x), unsigned(y))


def mul64hi(x, y):
    return umul64hi(x, y) - (y if x < 0 else 0) - (x if y < 0 else 0)
