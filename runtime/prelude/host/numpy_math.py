"""NumPy's elementwise functions, beside frontend/eval/tables/ufuncs.c."""

import functools
import math

import _pyk
import numpy as np


def _value(x):
    a = np.asarray(x)
    return a if a.ndim else a[()]


def _inexact(x):
    x = _value(x)
    return x if x.dtype.kind in "fc" else x.astype(np.promote_types(x.dtype, np.float16))


def real(val):
    return val.real if np.isscalar(val) else _value(val).real


def imag(val):
    return val.imag if np.isscalar(val) else _value(val).imag


def angle(z):
    return np.arctan2(imag(z), real(z))


def square(x):
    return np.multiply(x, x)


def reciprocal(x):
    return np.divide(1, x).astype(_value(x).dtype)


def sign(x):
    x = _value(x)
    return np.where(x != x, x, np.greater(x, 0).astype(x.dtype) - np.less(x, 0))


def signbit(x):
    return np.copysign(1, x) < 0


def _scaled(x, factor):
    return (x * factor(np.promote_types(x.dtype, np.float32).type(math.pi))).astype(x.dtype)


def deg2rad(x):
    return _scaled(_inexact(x), lambda pi: pi / 180)


def rad2deg(x):
    return _scaled(_inexact(x), lambda pi: 180 / pi)


radians, degrees = deg2rad, rad2deg


def sinc(x):
    y = math.pi * np.where(np.equal(x, 0), 1e-20, x)
    return np.sin(y) / y


def isnan(x):
    return np.not_equal(x, x)


def isinf(x):
    return np.abs(x) == math.inf


def isfinite(x):
    return np.abs(x) < math.inf


def isclose(a, b, rtol=1e-5, atol=1e-8):
    return (np.abs(np.subtract(a, b)) <= atol + rtol * np.abs(b)) & isfinite(b) | np.equal(a, b)


def logical_not(x):
    return np.equal(x, 0)


def logical_and(x, y):
    return np.not_equal(x, 0) & np.not_equal(y, 0)


def logical_or(x, y):
    return np.not_equal(x, 0) | np.not_equal(y, 0)


def logical_xor(x, y):
    return np.not_equal(x, 0) ^ np.not_equal(y, 0)


def fmax(x, y):
    return np.where(np.greater_equal(x, y) | isnan(y), x, y)


def fmin(x, y):
    return np.where(np.less_equal(x, y) | isnan(y), x, y)


def fmod(x, y):
    rest = np.remainder(x, y)
    if rest.dtype.kind != "f":
        return np.where((rest != 0) & np.not_equal(np.less(x, 0), np.less(y, 0)), rest - y, rest)
    rest = np.remainder(np.abs(np.asarray(x, rest.dtype)), np.abs(np.asarray(y, rest.dtype)))
    return np.where(signbit(x), -rest, rest)


def divmod(x, y):
    return np.floor_divide(x, y), np.remainder(x, y)


def clip(a, a_min=None, a_max=None):
    a = np.positive(a) if a_min is None else np.maximum(a, a_min)
    return a if a_max is None else np.minimum(a, a_max)


def round(a, decimals=0):
    a, scale = _value(a), 10.0 ** abs(decimals)
    if a.dtype.kind == "c":
        return round(a.real, decimals) + 1j * round(a.imag, decimals)
    if decimals < 0:
        return (np.rint(a / scale) * scale).astype(a.dtype)
    return np.rint(a * scale) / scale if a.dtype.kind == "f" else a.copy()


around = round


def polyval(p, x):
    result = np.zeros_like(x)
    for coefficient in np.asarray(p):
        result = result * x + coefficient
    return result


def diff(a, n=1, axis=-1):
    a = np.moveaxis(a, axis, -1)
    for _ in range(n):
        a = (np.not_equal if a.dtype.kind == "b" else np.subtract)(a[..., 1:], a[..., :-1])
    return np.moveaxis(a, -1, axis)


def _window(size, mean, swing):
    size = np.asarray(size).item()
    if size < 2:
        return np.ones(max(size, 0))
    return mean + swing * np.cos(math.pi * np.arange(1 - size, size, 2) / (size - 1))


def hanning(M):
    return _window(M, 0.5, 0.5)


def hamming(M):
    return _window(M, 0.54, 0.46)


def float_power(x, y):
    return np.power(np.multiply(x, np.float64(1)), y)


def ldexp(x, exponent):
    x = _inexact(x)
    return vectorize(math.ldexp, [float])(x, exponent).astype(x.dtype)[()]


def nextafter(x, toward):
    kind = _inexact(np.add(x, toward)).dtype
    x, toward = np.asarray(x, kind), np.asarray(toward, kind)
    bits = x.view(f"i{kind.itemsize}")
    moved = np.asarray(np.where((toward > x) == (x > 0), bits + 1, bits - 1)).view(kind)
    moved = np.where(x == 0, np.copysign(np.finfo(kind).smallest_subnormal, toward), moved)
    return np.where(isnan(x) | isnan(toward), math.nan, np.where(x == toward, toward, moved))


def spacing(x):
    x = _inexact(x)
    return nextafter(x, np.where(x < 0, -math.inf, x.dtype.type(math.inf))) - x


class _Vectorized:
    def __init__(self, pyfunc, otypes):
        self.pyfunc, self.otypes = pyfunc, otypes

    def __call__(self, *operands):
        arrays = np.broadcast_arrays(*operands)
        results = [self.pyfunc(*items) for items in zip(*(a.ravel().tolist() for a in arrays))]
        kind = self.otypes[0] if self.otypes else np.asarray(results[0]).dtype
        return np.array(results, kind).reshape(arrays[0].shape)

    @property
    def _pyk_function(self):
        return functools.partial(_pyk.vectorized, self.pyfunc, self.otypes)


def vectorize(pyfunc=None, otypes=None, doc=None, *, cache=False):
    return _Vectorized(pyfunc, otypes) if pyfunc else lambda f: _Vectorized(f, otypes)


def searchsorted(a, v, side="left"):
    return np.sum((np.less if side == "left" else np.less_equal)(a, np.asarray(v)[..., None]), -1)


def isin(element, test_elements):
    return np.any(np.asarray(element)[..., None] == np.ravel(test_elements), -1)


def interp(x, xp, fp):
    x, xp, fp = np.asarray(x, float), np.asarray(xp, float), np.asarray(fp, float)
    left = clip(searchsorted(xp, x, "right") - 1, 0, len(xp) - 2)
    slope = (fp[left + 1] - fp[left]) / (xp[left + 1] - xp[left])
    inside = np.where(x == xp[left], fp[left], slope * (x - xp[left]) + fp[left])
    return np.where(x < xp[0], fp[0], np.where(x >= xp[-1], fp[-1], inside))
