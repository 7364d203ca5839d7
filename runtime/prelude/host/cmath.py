"""The rest of `cmath`, beside frontend/eval/library/math.c."""

import cmath
import math


def phase(z):
    return math.atan2(z.imag, z.real)


def polar(z):
    return abs(complex(z)), phase(z)


def rect(r, phi):
    return complex(r * math.cos(phi), r * math.sin(phi))


def log(z, base):
    return cmath.log(z) / cmath.log(base)


def log10(z):
    return cmath.log(z) / math.log(10)


def isnan(z):
    return math.isnan(z.real) or math.isnan(z.imag)


def isinf(z):
    return math.isinf(z.real) or math.isinf(z.imag)


def isfinite(z):
    return math.isfinite(z.real) and math.isfinite(z.imag)
