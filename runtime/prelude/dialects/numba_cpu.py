"""NumPy's functions with the types that Numba's CPU target gives them.

This is typed by that target's rules. A call with an `axis` or a `dtype`, which Numba refuses for
most of these, reaches NumPy's own function.
"""

import math

import _pyk
import numpy as np


def complex_power(z, exponent):
    general = z ** type(z * exponent)(exponent)
    return type(general)(z * z) if exponent == 2 else general


def integer_power(x, y):
    T = np.result_type(np.asarray(x), np.asarray(y))
    return math.pow(x, y) if T.kind == "f" else T(T(x) ** T(y))


def stored(values, dtype, out):
    if out is None:
        return values.astype(dtype)
    out[...] = values
    return out


def clip(a, a_min, a_max, out):
    raised = a if a_min is None else np.where(a < a_min, a_min, a)
    return stored(
        raised if a_max is None else np.where(raised > a_max, a_max, raised), a.dtype, out
    )


def in_double(x):
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def around(a, decimals, out):
    digits = 0 if decimals is None else decimals
    rounded = _pyk.round(in_double(a), digits)
    if isinstance(a, np.ndarray):
        whole = a.dtype.kind != "f" and a.dtype.kind != "c"
        return stored(
            np.where(digits >= 0, a, rounded.astype(a.dtype)) if whole else rounded, a.dtype, out
        )
    if isinstance(a, np.integer):
        return a + 0 if digits >= 0 else np.int64(rounded)
    return rounded


def linspace(start, stop, num):
    return np.linspace(in_double(start), in_double(stop), 50 if num is None else num, endpoint=True)


def diag(v, k):
    offset = 0 if k is None else k
    return np.diagonal(v, offset).copy() if v.ndim == 2 else _pyk.diag(v, offset)


def sum_of_items(a, start=0):
    return start + a.sum(axis=0, dtype=type(start + a.dtype.type(0)), keepdims=False)


def trace(a, offset):
    return sum_of_items(np.diagonal(a, 0 if offset is None else offset))


def conjugate(a):
    return np.conjugate(a)


def diff(a, n):
    return np.diff(a, n, -1).copy()


def norm(x, order):
    return np.linalg.norm(in_double(x), order, None)


def outer(a, b):
    return np.multiply(a.reshape(-1)[:, None], b.reshape(-1))


def mean(a):
    return a.mean(keepdims=False)


def average(a, axis, weights):
    if weights is None:
        return mean(a)
    _pyk.check(np.sum(weights) != 0, "ZeroDivisionError", "the weights sum to zero")
    return np.sum(np.multiply(a, weights)) / np.sum(weights)


def squared_magnitude(x):
    return (x * np.conj(x)).real


def variance(a):
    gaps = np.subtract(a, mean(a))
    return squared_magnitude(gaps).sum(dtype=np.float64, keepdims=False) / a.size


def deviation(a):
    return math.sqrt(variance(a))


def nan_mean(a):
    return np.nanmean(in_double(a), keepdims=False)


def nan_variance(a):
    return np.nanvar(in_double(a), keepdims=False)


def nan_deviation(a):
    return math.sqrt(nan_variance(a))


def spread(a):
    difference = a.max() - a.min()
    return difference if a.dtype.kind == "i" else in_double(difference)


def median(a):
    return np.float64(np.median(a, None))


def nan_median(a):
    return np.float64(np.nanmedian(a, None))


def percentile(a, q):
    return np.percentile(in_double(a), q, None)


def quantile(a, q):
    return np.quantile(in_double(a), q, None)


def histogram(a, bins, span):
    """Numba finds an even bin by one product, and does not compare with its edges."""
    x, count = in_double(a).reshape(-1), 10 if bins is None else bins
    if not np.isscalar(count):
        return np.histogram(a, count, None, False)
    low, high = (x.min(), x.max()) if span is None else (float(span[0]), float(span[1]))
    _pyk.check(count > 0, "ValueError", "histogram(): `bins` should be a positive integer")
    _pyk.check(
        low <= high, "ValueError", "histogram(): max must be larger than min in range parameter"
    )
    place = np.floor((x - low) * np.divide(count, high - low))
    cells = np.where((place >= 0) & (place < count), place, np.where(x == high, count - 1, count))
    counts = np.bincount(np.where(high > low, cells, count).astype(np.int64), None, count + 1)
    return counts[:count], np.linspace(low, high, count + 1)


def nan_percentile(a, q):
    return np.nanpercentile(in_double(a), q, None)


def nan_quantile(a, q):
    return np.nanquantile(in_double(a), q, None)


def logspace(start, stop, num):
    return 10.0 ** linspace(start, stop, num)


def unwrap(p):
    return np.unwrap(in_double(p), None)
