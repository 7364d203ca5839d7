"""Running sums and products."""

import _pyk
import numpy as np
from expressions.arranging import replaced


def scan(a, axis, combine, identity):
    if axis is None:
        a, axis = a if a.ndim == 1 else a.ravel(), 0
    return _pyk.scan(a, _pyk.axis(axis, a.ndim), combine, identity)


def accumulate(a, axis, dtype, combine, identity):
    a = _pyk.array(a)
    T = type(np.sum(a.dtype.type(0), dtype=dtype))
    return scan(a.astype(T, copy=False), axis, combine, T(identity))


def running_sum(a, axis, dtype):
    """Only -0.0 leaves the sign of every zero as it is."""
    a = _pyk.array(a)
    T = type(np.sum(a.dtype.type(0), dtype=dtype))
    zero = -T(0) if T.kind == "f" or T.kind == "c" else T(0)
    return scan(a.astype(T, copy=False), axis, np.add, zero)


def store_along(out, axis, result):
    """`out` may repeat the result along any other axis."""
    if out is not None and out.ndim == result.ndim:
        at = 0 if axis is None else axis
        message = "provided out is the wrong size for the accumulation."
        _pyk.check(out.shape[at] == result.shape[at], "ValueError", message)
    return _pyk.store(out, result)


def cumsum(a, axis=None, dtype=None, out=None):
    return store_along(out, axis, running_sum(a, axis, dtype))


def cumprod(a, axis=None, dtype=None, out=None):
    return store_along(out, axis, accumulate(a, axis, dtype, np.multiply, 1))


def without_nans(a, otherwise):
    a = _pyk.array(a)
    return np.where(np.isnan(a), a.dtype.type(otherwise), a)


def nancumsum(a, axis=None, dtype=None, out=None):
    return cumsum(without_nans(a, 0), axis, dtype, out)


def nancumprod(a, axis=None, dtype=None, out=None):
    return cumprod(without_nans(a, 1), axis, dtype, out)


def with_initial(result, axis, initial, is_included):
    if not _pyk.constant(is_included, "include_initial"):
        return result
    at = 0 if axis is None else _pyk.axis(axis, result.ndim)
    return np.concatenate(
        (np.full(replaced(result.shape, at, 1), initial, result.dtype), result), at
    )


def cumulative_sum(x, /, *, axis=None, dtype=None, include_initial=False):
    return with_initial(cumsum(x, axis, dtype), axis, 0, include_initial)


def cumulative_prod(x, /, *, axis=None, dtype=None, include_initial=False):
    return with_initial(cumprod(x, axis, dtype), axis, 1, include_initial)
