"""Running sums, products and extremes."""

import _pyk
import numpy as np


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


def add_accumulate(array, axis=0, dtype=None):
    return running_sum(array, axis, dtype)
