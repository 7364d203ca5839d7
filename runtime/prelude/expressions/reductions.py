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


def is_shape(a):
    return isinstance(a, tuple) and len(a) > 0 and all(isinstance(n, int) for n in a)


def product(a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=None):
    if is_shape(a) and (axis, dtype, out, initial, where) == (None,) * 5 and not keepdims:
        return math.prod(a, start=np.int64(1))  # which the stub can compute
    terms = masked(_pyk.array(a), where, 1)
    return accumulate(terms, axis, dtype, out, keepdims, np.multiply, 1, initial)


def count_of(a, axis, keepdims, where):
    if where is None:
        return _pyk.count(a, axis)
    return total(np.broadcast_to(where, a.shape), axis, None, None, keepdims)


def mean(a, axis=None, dtype=None, out=None, keepdims=False, *, where=None):
    a = _pyk.array(a)
    T = mean_type(a, dtype)
    terms = total(a, axis, widened(T), None, keepdims, None, where)
    return _pyk.store(out, as_type(terms / count_of(a, axis, keepdims, where), T))


def squared_magnitude(x):
    return x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x


def variance(
    a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=None, correction=None
):
    a = _pyk.array(a)
    T = mean_type(a, dtype)
    centre = mean(a, axis, widened(T), None, axis is not None, where=where)
    squares = total(squared_magnitude(a - centre), axis, None, None, keepdims, None, where)
    freedom = (
        count_of(a, axis, keepdims, where) - (ddof if correction is None else correction).item()
    )
    quotient = squares / (max(freedom, 0) if where is None else np.maximum(freedom, 0))
    return _pyk.store(out, as_type(quotient, type(T(0).real)))


def deviation(
    a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=None, correction=None
):
    squared = variance(a, axis, dtype, None, ddof, keepdims, where=where, correction=correction)
    return _pyk.store(out, np.sqrt(squared))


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


def require_elements(a, axis):
    _pyk.check(
        _pyk.count(a, axis) > 0,
        "ValueError",
        "zero-size array to reduction operation which has no identity",
    )


def extreme(a, axis, keepdims, initial, where, combine, sign):
    a = _pyk.array(a)
    if initial is None:
        require_elements(a, axis)
    if initial is None and where is not None:
        _pyk.refuse("`where` needs an `initial` here", "give one, or pick with `a[mask]`")
    result = _pyk.reduce(masked(a, where, initial), axis, keepdims, combine, limit(a.dtype, -sign))
    if initial is None:
        return result
    return (np.maximum if sign > 0 else np.minimum)(result, a.dtype.type(initial))


def minimum(a, axis=None, out=None, keepdims=False, initial=None, where=None):
    return _pyk.store(out, extreme(a, axis, keepdims, initial, where, lesser, -1))


def maximum(a, axis=None, out=None, keepdims=False, initial=None, where=None):
    return _pyk.store(out, extreme(a, axis, keepdims, initial, where, greater, 1))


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


def nan_position(a, axis, keepdims, combine, sign):
    a = _pyk.array(a)
    is_missing = np.isnan(a)
    _pyk.check(
        not any_element(all_elements(is_missing, axis)), "ValueError", "All-NaN slice encountered"
    )
    return position(np.where(is_missing, limit(a.dtype, -sign), a), axis, keepdims, combine, sign)


def nanargmin(a, axis=None, out=None, *, keepdims=False):
    return _pyk.store(out, nan_position(a, axis, keepdims, first_least, -1))


def nanargmax(a, axis=None, out=None, *, keepdims=False):
    return _pyk.store(out, nan_position(a, axis, keepdims, first_greatest, 1))


def any_element(a, axis=None, out=None, keepdims=False, *, where=None):
    terms = masked(_pyk.array(a), where, 0)
    return _pyk.store(out, _pyk.reduce(terms, axis, keepdims, np.bitwise_or, False))


def all_elements(a, axis=None, out=None, keepdims=False, *, where=None):
    terms = masked(_pyk.array(a), where, 1)
    return _pyk.store(out, _pyk.reduce(terms, axis, keepdims, np.bitwise_and, True))


def count_nonzero(a, axis=None, *, keepdims=False):
    return total(_pyk.array(a) != 0, axis, None, None, keepdims)


def weighted_mean(a, axis, weights, keepdims):
    """It also gives the sums of the weights."""
    T = np.result_type(mean_type(a, None), weights)
    if weights.ndim == a.ndim:
        scale = total(weights, axis, T, None, keepdims)
    else:
        scale = total(weights, None, T)
        if weights.ndim != 1 or axis is None:
            _pyk.refuse("these weights do not match the array", "give a vector and its `axis`")
        weights = weights[(slice(None), *(None,) * (a.ndim - 1 - _pyk.axis(axis, a.ndim)))]
    _pyk.check(np.all(scale != 0), "ZeroDivisionError", "the weights sum to zero")
    return total(np.multiply(a, weights, dtype=T), axis, None, None, keepdims) / scale, scale


def average(a, axis=None, weights=None, returned=False, *, keepdims=False):
    a = _pyk.array(a)
    if weights is None:
        result, scale = mean(a, axis, None, None, keepdims), _pyk.count(a, axis)
    else:
        result, scale = weighted_mean(a, axis, _pyk.array(weights), keepdims)
    if not _pyk.constant(returned, "returned"):
        return result
    return result, result.dtype.type(scale) if np.isscalar(result) else np.full_like(result, scale)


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


def array_equal(a1, a2, equal_nan=False):
    a, b = _pyk.array(a1), _pyk.array(a2)
    if a.ndim != b.ndim:
        return False
    return a.shape == b.shape and all_elements((a == b) | (a != a) & (b != b) & equal_nan)


def array_equiv(a1, a2):
    a, b = _pyk.array(a1), _pyk.array(a2)
    fits = all(m == n or m == 1 or n == 1 for m, n in zip(a.shape[::-1], b.shape[::-1]))
    return fits and bool(all_elements(a == b))


def observations(m, y, rowvar):
    """One row for each variable."""
    rows = np.atleast_2d(m)
    rows = rows if _pyk.constant(rowvar, "rowvar") or np.ndim(m) == 1 else rows.T
    return rows if y is None else np.concatenate((rows, observations(y, None, rowvar)))


def covariances(m, y, rowvar, bias, ddof, fweights, aweights, dtype):
    rows = observations(m, y, rowvar)
    rows = np.asarray(rows, np.result_type(rows, np.float64) if dtype is None else dtype)
    lost = int(not bias) if ddof is None else ddof
    if fweights is None and aweights is None:
        gaps = rows - mean(rows, 1, keepdims=True)
        return gaps @ gaps.T.conj() * (1 / np.real(rows.dtype.type(max(rows.shape[1] - lost, 0))))
    f, a = [1.0 if w is None else np.asarray(w, float) for w in (fweights, aweights)]
    gaps = rows - average(rows, 1, f * a, keepdims=True)
    freedom = total(f * a) - lost * total(f * a * a) / total(f * a)
    return gaps @ (gaps * (f * a)).T.conj() * (1 / np.maximum(freedom, 0))


def as_matrix_or_number(matrix, m, y):
    if y is None and np.ndim(m) < 2:
        return matrix[0, 0]
    message = "one variable gives a number, but this was compiled to give a matrix: pass a vector"
    _pyk.check(len(matrix) != 1, "ValueError", message)
    return matrix


def cov(m, y=None, rowvar=True, bias=False, ddof=None, fweights=None, aweights=None, *, dtype=None):
    return as_matrix_or_number(
        covariances(m, y, rowvar, bias, ddof, fweights, aweights, dtype), m, y
    )


def corrcoef(x, y=None, rowvar=True, *, dtype=None):
    c = covariances(x, y, rowvar, False, None, None, None, dtype)
    deviations = np.sqrt(np.diag(c).real)
    c = c / deviations[:, None] / deviations
    return as_matrix_or_number(c if c.dtype.kind == "c" else np.clip(c, -1, 1), x, y)
