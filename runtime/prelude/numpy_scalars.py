"""NumPy's element-wise functions that are not ufuncs. Each keeps NumPy's parameter names."""

import math

import _pyk
import numpy as np
from numba import float64


def around(a, decimals=0):
    T = type(a)
    if not isinstance(decimals, np.integer):
        _pyk.refuse("`decimals` must be an integer", "convert it with `int(...)`")
    if isinstance(a, np.complexfloating):
        return T(complex(np.round(a.real, decimals), np.round(a.imag, decimals)))
    if isinstance(a, np.floating):
        scale = T(10.0 ** abs(decimals))
        return np.rint(a * scale) / scale if decimals >= 0 else np.rint(a / scale) * scale
    if isinstance(a, np.bool_):
        return np.float16(a)
    return a if decimals >= 0 else T(np.round(float64(a), decimals))


def isclose(a, b, rtol=1e-5, atol=1e-8, equal_nan=False):
    y = np.multiply(b, 1.0)
    T = type(abs(y))
    near = abs(np.subtract(a, y)) <= T(atol) + T(rtol) * abs(y) and np.isfinite(y)
    return near or a == b or (bool(equal_nan) and a != a and b != b)


def nan_to_num(x, copy=True, nan=0.0, posinf=None, neginf=None):
    if isinstance(x, np.complexfloating):
        real = nan_to_num(x.real, copy, nan, posinf, neginf)
        return type(x)(complex(real, nan_to_num(x.imag, copy, nan, posinf, neginf)))
    if not isinstance(x, np.floating):
        return x
    T = type(x)
    high = np.finfo(T).max if posinf is None else T(posinf)
    low = np.finfo(T).min if neginf is None else T(neginf)
    return T(nan) if x != x else high if isposinf(x) else low if isneginf(x) else x


def sinc(x):
    turn = x * math.pi
    return np.sin(turn) / turn if turn else type(turn)(1)


def angle(z, deg=False):
    radians = np.arctan2(z.imag, z.real)
    return radians * (180 / math.pi) if deg else radians


def isposinf(x):
    return math.isinf(x) and x > type(x)(0)


def isneginf(x):
    return math.isinf(x) and x < type(x)(0)


def isreal(x):
    return not x.imag


def iscomplex(x):
    return bool(x.imag)


def positions(a, out):
    if not isinstance(out, np.ndarray):
        _pyk.refuse(
            "this would make a new array, which a kernel cannot do",
            "index the array to get one element, or pass an array for the results as `out=`",
        )
    _pyk.check(a.shape == out.shape, "ValueError", "the output has another shape than the input")
    return np.ndindex(a.shape)


def clip_into(a, a_min=None, a_max=None, out=None):
    for index in positions(a, out):
        out[index] = np.clip(a[index], a_min, a_max)
    return out


def round_into(a, decimals=0, out=None):
    for index in positions(a, out):
        out[index] = np.round(a[index], decimals)
    return out
