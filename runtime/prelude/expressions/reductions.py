"""Reductions along axes, with NumPy's types and parameter names."""

import math

import _pyk
import numpy as np

NOWHERE = 2**63 - 1


def sum_type(a, dtype):
    if dtype is not None:
        return _pyk.dtype(dtype)
    kind = a.dtype.kind
    return np.uint64 if kind == "u" else np.int64 if kind == "i" or kind == "b" else a.dtype


def mean_type(a, dtype):
    is_inexact = a.dtype.kind == "f" or a.dtype.kind == "c"
    return _pyk.dtype(dtype) if dtype is not None else a.dtype if is_inexact else np.float64


def widened(dtype):
    """Halves are accumulated in float32."""
    return np.float32 if dtype.kind == "f" and dtype.itemsize == 2 else dtype


def as_type(x, dtype):
    return x.astype(dtype, copy=False) if isinstance(x, np.ndarray) else dtype(x)


def accumulate(a, axis, dtype, out, keepdims, combine, identity, initial):
    T = sum_type(a, dtype) if out is None or dtype is not None else np.result_type(a, out)
    result = _pyk.reduce(a, axis, keepdims, combine, widened(T)(identity))
    return _pyk.store(out, as_type(result if initial is None else combine(result, T(initial)), T))


def masked(a, where, otherwise):
    if where is None:
        return a
    return _pyk.array(np.where(np.broadcast_to(where, a.shape), a, a.dtype.type(otherwise)))


def total(a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=None):
    terms = masked(_pyk.array(a), where, 0)
    return accumulate(terms, axis, dtype, out, keepdims, np.add, 0, initial)


def sum_of_rows(a, start=0):
    return start + total(a, 0, np.result_type(start, a))


def product(a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=None):
    terms = masked(_pyk.array(a), where, 1)
    return accumulate(terms, axis, dtype, out, keepdims, np.multiply, 1, initial)


def mean(a, axis=None, dtype=None, out=None, keepdims=False):
    a = _pyk.array(a)
    T = mean_type(a, dtype)
    quotient = total(a, axis, widened(T), None, keepdims) / _pyk.count(a, axis)
    return _pyk.store(out, as_type(quotient, T))


def squared_magnitude(x):
    return x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x


def variance(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False):
    a = _pyk.array(a)
    T = mean_type(a, dtype)
    centre = mean(a, axis, widened(T), None, axis is not None)
    squares = total(squared_magnitude(a - centre), axis, None, None, keepdims)
    quotient = squares / max(_pyk.count(a, axis) - ddof.item(), 0)
    return _pyk.store(out, as_type(quotient, type(T(0).real)))


def deviation(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False):
    return _pyk.store(out, np.sqrt(variance(a, axis, dtype, None, ddof, keepdims)))


def limit(dtype, sign):
    """The value of that type that is furthest in the direction of `sign`."""
    if dtype.kind == "i" or dtype.kind == "u":
        return dtype(np.iinfo(dtype).max) if sign > 0 else dtype(np.iinfo(dtype).min)
    if dtype.kind == "c":
        return dtype(complex(sign * math.inf, sign * math.inf))
    return dtype(sign > 0) if dtype.kind == "b" else dtype(sign * math.inf)


def lesser(x, y):
    return min(x, y) if isinstance(x, np.integer) else np.where((x < y) | (x != x), x, y)


def greater(x, y):
    return max(x, y) if isinstance(x, np.integer) else np.where((x > y) | (x != x), x, y)


def running_extreme(a, axis, combine, sign):
    a = _pyk.array(a)
    return _pyk.scan(a, _pyk.axis(axis, a.ndim), combine, limit(a.dtype, -sign))


def minimum_accumulate(array, axis=0):
    return running_extreme(array, axis, np.minimum, -1)


def maximum_accumulate(array, axis=0):
    return running_extreme(array, axis, np.maximum, 1)


def require_elements(a, axis):
    _pyk.check(
        _pyk.count(a, axis) > 0,
        "ValueError",
        "zero-size array to reduction operation which has no identity",
    )


def extreme(a, axis, keepdims, initial, combine, sign):
    a = _pyk.array(a)
    if initial is None:
        require_elements(a, axis)
    result = _pyk.reduce(a, axis, keepdims, combine, limit(a.dtype, -sign))
    if initial is None:
        return result
    return (np.maximum if sign > 0 else np.minimum)(result, a.dtype.type(initial))


def minimum(a, axis=None, out=None, keepdims=False, initial=None):
    return _pyk.store(out, extreme(a, axis, keepdims, initial, lesser, -1))


def maximum(a, axis=None, out=None, keepdims=False, initial=None):
    return _pyk.store(out, extreme(a, axis, keepdims, initial, greater, 1))


def spread(a, axis=None, out=None, keepdims=False):
    return _pyk.store(out, maximum(a, axis, None, keepdims) - minimum(a, axis, None, keepdims))


def first_best(first, second, beats):
    """Of two (value, position) pairs: a NaN, or else the better value, or else the earlier one."""
    (x, i), (y, j) = first, second
    wins = np.where(i < j, (x != x) | beats(x, y) | (x == y), (y == y) & ((x != x) | beats(x, y)))
    return np.where(wins, x, y), np.where(wins, i, j)


def first_least(first, second):
    return first_best(first, second, np.less)


def first_greatest(first, second):
    return first_best(first, second, np.greater)


def position(a, axis, keepdims, combine, sign):
    a = _pyk.array(a)
    if axis is not None:
        axis = _pyk.axis(axis, a.ndim)
    require_elements(a, axis)
    return _pyk.reduce(a, axis, keepdims, combine, (limit(a.dtype, -sign), NOWHERE))


def position_of_minimum(a, axis=None, out=None, *, keepdims=False):
    return _pyk.store(out, position(a, axis, keepdims, first_least, -1))


def position_of_maximum(a, axis=None, out=None, *, keepdims=False):
    return _pyk.store(out, position(a, axis, keepdims, first_greatest, 1))


def any_element(a, axis=None, out=None, keepdims=False):
    return _pyk.store(out, _pyk.reduce(_pyk.array(a), axis, keepdims, np.bitwise_or, False))


def all_elements(a, axis=None, out=None, keepdims=False):
    return _pyk.store(out, _pyk.reduce(_pyk.array(a), axis, keepdims, np.bitwise_and, True))


def count_nonzero(a, axis=None, *, keepdims=False):
    return total(_pyk.array(a) != 0, axis, None, None, keepdims)


def average(a, axis=None, weights=None, *, keepdims=False):
    if weights is None:
        return mean(a, axis, None, None, keepdims)
    a, weights = _pyk.array(a), _pyk.array(weights)
    T = np.result_type(mean_type(a, None), weights)
    if weights.ndim == a.ndim:
        scale = total(weights, axis, T, None, keepdims)
    else:
        scale = total(weights, None, T)
        if weights.ndim != 1 or axis is None:
            _pyk.refuse("these weights do not match the array", "give a vector and its `axis`")
        weights = weights[(slice(None), *(None,) * (a.ndim - 1 - _pyk.axis(axis, a.ndim)))]
    _pyk.check(np.all(scale != 0), "ZeroDivisionError", "the weights sum to zero")
    return total(np.multiply(a, weights, dtype=T), axis, None, None, keepdims) / scale


def nan_total(a, axis=None, dtype=None, out=None, keepdims=False):
    return total(a, axis, dtype, out, keepdims, where=~np.isnan(a))


def nan_product(a, axis=None, dtype=None, out=None, keepdims=False):
    return product(a, axis, dtype, out, keepdims, where=~np.isnan(a))


def nan_mean(a, axis=None, dtype=None, out=None, keepdims=False):
    T = mean_type(_pyk.array(a), dtype)
    count = total(~np.isnan(a), axis, None, None, keepdims)
    return _pyk.store(out, as_type(nan_total(a, axis, T, None, keepdims) / count, T))


def nan_variance(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False):
    gaps = squared_magnitude(a - nan_mean(a, axis, dtype, None, axis is not None))
    squares = total(gaps, axis, None, None, keepdims, where=~np.isnan(a))
    count = total(~np.isnan(a), axis, None, None, keepdims) - ddof
    return _pyk.store(out, as_type(np.where(count > 0, squares / count, math.nan), gaps.dtype))


def nan_deviation(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False):
    return _pyk.store(out, np.sqrt(nan_variance(a, axis, dtype, None, ddof, keepdims)))


def nan_extreme(a, axis, keepdims, combine, sign):
    a = _pyk.array(a)
    require_elements(a, axis)
    identity = a.dtype.type(math.nan) if a.dtype.kind == "f" else limit(a.dtype, -sign)
    return _pyk.reduce(a, axis, keepdims, combine, identity)


def nan_minimum(a, axis=None, out=None, keepdims=False):
    return _pyk.store(out, nan_extreme(a, axis, keepdims, np.fmin, -1))


def nan_maximum(a, axis=None, out=None, keepdims=False):
    return _pyk.store(out, nan_extreme(a, axis, keepdims, np.fmax, 1))


def extreme_item(a, combine, sign):
    """Python's `min` or `max`: a leading NaN stays, and later ones are passed over."""
    if a.ndim != 1:
        _pyk.refuse("Python's `min` and `max` cannot compare rows", "use `a.min()` or `a.max()`")
    best = nan_extreme(a, None, False, combine, sign)
    return np.where(np.isnan(a[0]), a[0], best)


def least_item(a):
    return extreme_item(a, np.fmin, -1)


def greatest_item(a):
    return extreme_item(a, np.fmax, 1)


def allclose(a, b, rtol=1e-5, atol=1e-8, equal_nan=False):
    return all_elements(np.isclose(a, b, rtol, atol, equal_nan))


def array_equal(a1, a2):
    a, b = _pyk.array(a1), _pyk.array(a2)
    if a.ndim != b.ndim:
        return False
    return a.shape == b.shape and all_elements(a == b)


def fold(ufunc, array, axis=0, *, keepdims=False, initial=None):
    a = _pyk.array(array)
    one = sum_type(a, None)(1) if _pyk.widens(ufunc) else a.dtype.type(1)
    T = type(ufunc(one, one))
    start = _pyk.identity(ufunc) if initial is None else initial
    if start is None:
        require_elements(a, axis)
        return _pyk.fold(a, axis, keepdims, ufunc, T(0), False)
    return _pyk.fold(a, axis, keepdims, ufunc, T(start), True)
