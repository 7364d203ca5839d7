"""One random number from each distribution.

A *place* is a draw's ticket (compiler/passes/draws.c) and the index of an element. Philox4x32-10
(Salmon and others, 2011) turns a place and the number of an attempt into 128 bits.
"""

import math

import _pyk
from numba import cuda, float32, float64, int64, uint32, uint64

MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
SECOND_HALF = 1 << 20  # of the attempts, for a number that is made of two others


def words(place, attempt):
    ticket, index = place
    a, b, c, d = uint32(index), uint32(uint64(index) >> 32), uint32(attempt), uint32(0)
    low, high = uint32(ticket), uint32(ticket >> 32)
    for _ in _pyk.steps(10):
        first, second = uint64(a) * uint64(MULTIPLIERS[0]), uint64(c) * uint64(MULTIPLIERS[1])
        a, b = uint32(uint32(second >> 32) ^ b ^ low), uint32(second)
        c, d = uint32(uint32(first >> 32) ^ d ^ high), uint32(first)
        low, high = uint32(low + KEY_STEPS[0]), uint32(high + KEY_STEPS[1])
    return uint64(b) << 32 | uint64(a), uint64(d) << 32 | uint64(c)


def fraction(word):
    """From 0 up to 1, in steps of 2**-52."""
    return uint64(word >> 12 | uint64(0x3FF << 52)).view(float64) - 1.0


def fractions(place, attempt):
    """The first is never 0, and the second never 1."""
    first, second = words(place, attempt)
    return 1.0 - fraction(first), fraction(second)


def bits(place):
    return words(place, 0)[0]


def random(place):
    return fraction(bits(place))


def random32(place):
    return float32(uint32(bits(place) >> 40)) * float32(2.0**-24)


def upper_half(x, y):
    return uint64(cuda.libdevice.umul64hi(int64(x), int64(y)))


def integer(place, low, high):
    """Both ends are included. With 128 bits, the bias is below 2**-64."""
    (first, second), count = words(place, 0), uint64(high) - uint64(low) + uint64(1)
    carry = first * count + upper_half(second, count) < first * count
    return uint64(low) + (upper_half(first, count) + uint64(carry) if count != 0 else first)


def gaussian(place, attempt):
    """Box and Muller's."""
    u, v = fractions(place, attempt)
    return math.sqrt(-2.0 * math.log(u)) * cuda.libdevice.cospi(2.0 * v)


def normal(place, loc, scale):
    return loc + scale * gaussian(place, 0)


def uniform(place, low, high):
    return low + (high - low) * random(place)


def lognormal(place, mean, sigma):
    return math.exp(normal(place, mean, sigma))


def exponential(place, scale):
    return scale * abs(math.log(1.0 - random(place)))


def laplace(place, loc, scale):
    u, v = fractions(place, 0)
    return loc + scale * math.copysign(math.log(u), v - 0.5)


def inner_fraction(place):
    return random(place) + 2.0**-53


def logistic(place, loc, scale):
    u = inner_fraction(place)
    return loc + scale * math.log(u / (1.0 - u))


def gumbel(place, loc, scale):
    return loc - scale * math.log(-math.log(inner_fraction(place)))


def cauchy(place):
    return math.tan(math.pi * (inner_fraction(place) - 0.5))


def rayleigh(place, scale):
    return scale * math.sqrt(exponential(place, 2.0))


def weibull(place, a):
    return exponential(place, 1.0) ** (1.0 / a) if a > 0 else 0.0


def pareto(place, a):
    return math.expm1(exponential(place, 1.0) / a)


def power(place, a):
    return random(place) ** (1.0 / a)


def triangular(place, left, mode, right):
    u, width = random(place), right - left
    if u * width <= mode - left:
        return left + math.sqrt(u * width * (mode - left))
    return right - math.sqrt((1.0 - u) * width * (right - mode))


def geometric(place, p):
    return max(int64(math.ceil(math.log(inner_fraction(place)) / math.log1p(-p))), 1)


def log_of_gamma(place, shape, attempt):
    """Marsaglia and Tsang's. A small shape gives numbers that only their logarithm can hold."""
    d = (shape if shape >= 1 else shape + 1.0) - 1.0 / 3.0
    while True:
        x, (u, v) = gaussian(place, attempt), fractions(place, attempt + 1)
        cube = (1.0 + x / math.sqrt(9.0 * d)) ** 3
        if not (cube <= 0 or math.log(u) >= x * x / 2 + d * (1.0 - cube + math.log(cube))):
            return math.log(d * cube) + (0.0 if shape >= 1 else math.log1p(-v) / shape)
        attempt += 2


def gamma(place, shape, scale):
    return scale * math.exp(log_of_gamma(place, shape, 0)) if shape != 0 else 0.0


def beta(place, a, b):
    return 1.0 / (1.0 + math.exp(log_of_gamma(place, b, SECOND_HALF) - log_of_gamma(place, a, 0)))


def student(place, df):
    return gaussian(place, SECOND_HALF) * math.sqrt(df / gamma(place, df / 2, 2.0))


def fisher(place, above, below):
    ratio = log_of_gamma(place, above / 2, 0) - log_of_gamma(place, below / 2, SECOND_HALF)
    return math.exp(ratio) * below / above


def small_poisson(place, mean):
    u, count, chance = fractions(place, SECOND_HALF)[1], 0, math.exp(-mean)
    while u > chance > 0:
        u, count = u - chance, count + 1
        chance *= mean / count
    return count


def poisson(place, mean):
    """By inversion, or by Hörmann's transformed rejection."""
    if not mean >= 10:
        return small_poisson(place, mean)
    b = 0.931 + 2.53 * math.sqrt(mean)
    a, scale, attempt = -0.059 + 0.02483 * b, 1.1239 + 1.1328 / (b - 3.4), SECOND_HALF
    while True:
        v, u = fractions(place, attempt)
        edge = 0.5 - abs(u - 0.5)
        k = math.floor((2 * a / edge + b) * (u - 0.5) + mean + 0.43)
        wanted = k * math.log(mean) - mean - math.lgamma(k + 1.0)
        if k >= 0 and math.log(v * scale / (a / edge**2 + b)) <= wanted:
            return int64(k)
        attempt += 1


def negative_binomial(place, n, p):
    return poisson(place, gamma(place, n, (1.0 - p) / p))


def small_binomial(place, n, p):
    u, count, chance = random(place), 0, math.exp(n * math.log1p(-p))
    while u > chance > 0 and count < n:
        u, count = u - chance, count + 1
        chance *= (n - count + 1) * p / (count * (1.0 - p))
    return count


def large_binomial(place, n, p):
    """Hörmann's transformed rejection."""
    spread, mode, attempt = math.sqrt(n * p * (1.0 - p)), math.floor((n + 1) * p), 0
    b = 1.15 + 2.53 * spread
    a, scale = -0.0873 + 0.0248 * b + 0.01 * p, (2.83 + 5.1 / b) * spread
    at_mode = math.lgamma(mode + 1.0) + math.lgamma(n - mode + 1.0)
    while True:
        v, u = fractions(place, attempt)
        edge = 0.5 - abs(u - 0.5)
        k = math.floor((2 * a / edge + b) * (u - 0.5) + n * p + 0.5)
        wanted = at_mode - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)
        wanted += (k - mode) * math.log(p / (1.0 - p))
        if 0 <= k <= n and math.log(v * scale / (a / edge**2 + b)) <= wanted:
            return int64(k)
        attempt += 1


def binomial(place, n, p):
    rarer = min(p, 1.0 - p)
    count = large_binomial(place, n, rarer) if n * rarer >= 10 else small_binomial(place, n, rarer)
    return count if p <= 0.5 else int64(n) - count
