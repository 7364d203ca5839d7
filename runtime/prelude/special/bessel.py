"""Bessel functions of orders 0 and 1. tools/fit_special.py says what each polynomial stands for."""

import math

import _pyk
import numpy as np
import special.fits as fits

ROOT_PI = math.sqrt(math.pi)


def growing(x, series):
    """I(x) for large x. The exponential is split, since it overflows before the result does."""
    half = np.exp(0.5 * x)
    return half * (_pyk.polynomial(series, 1.0 / x - fits.I_FAR_CENTRE) / np.sqrt(x)) * half


def i0(x):
    x = abs(np.float64(x))
    return _pyk.polynomial(fits.I0_NEAR, x * x) if x < fits.BESSEL_FAR else growing(x, fits.I0_FAR)


def i1(x):
    x = np.float64(x)
    if abs(x) < fits.BESSEL_FAR:
        return x * _pyk.polynomial(fits.I1_NEAR, x * x)
    return math.copysign(growing(abs(x), fits.I1_FAR), x)


def vanishing(x, zero):
    """`x**2 - zero**2` for positive x, where `zero` is the sum of two floats."""
    return (x - zero[0] - zero[1]) * (x + zero[0])


def between_zeros(x, zeros, series):
    factors = vanishing(x, zeros[0]) * vanishing(x, zeros[1])
    return factors * _pyk.polynomial(series, x * x - fits.J_NEAR_CENTRE)


def waves(x, p_series, q_series):
    """Hankel's P and Q, then sin + cos and sin - cos, which shift the phase without rounding it."""
    u = 1.0 / (x * x) - fits.J_FAR_CENTRE
    sine, cosine, scale = np.sin(x), np.cos(x), 1.0 / (ROOT_PI * np.sqrt(x))
    p, q = _pyk.polynomial(p_series, u), _pyk.polynomial(q_series, u) / x
    return p * scale, q * scale, sine + cosine, sine - cosine


def j0(x):
    x = abs(np.float64(x))
    if x < fits.BESSEL_FAR:
        return 1.0 - 0.25 * x * x if x < 1e-4 else between_zeros(x, fits.J0_ZEROS, fits.J0_NEAR)
    p, q, plus, minus = waves(x, fits.J0_P, fits.J0_Q)
    return p * plus - q * minus


def j1(x):
    x = np.float64(x)
    if abs(x) < fits.BESSEL_FAR:
        return x * between_zeros(abs(x), fits.J1_ZEROS, fits.J1_NEAR)
    p, q, plus, minus = waves(abs(x), fits.J1_P, fits.J1_Q)
    return math.copysign(1.0, x) * (p * minus + q * plus)
