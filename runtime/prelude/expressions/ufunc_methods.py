"""`reduce`, `accumulate`, `outer`, `at` and `reduceat`, of NumPy's ufuncs and of `@vectorize`."""

import math

import _pyk
import numpy as np
from expressions.arranging import along, replaced
from expressions.reductions import limit, require_elements, sum_type
from expressions.scans import store_along
from numba import prange


def identity_of(ufunc, dtype):
    """A value that changes no other, if terms may be regrouped; else None."""
    name = _pyk.name(ufunc)
    if name in ("add", "logical_or", "logical_xor", "bitwise_or", "bitwise_xor", "hypot", "gcd"):
        return dtype(0)
    if name in ("multiply", "logical_and"):
        return dtype(1)
    if name == "bitwise_and":
        return ~dtype(0)
    if name in ("logaddexp", "logaddexp2"):
        return dtype(-math.inf)
    if name in ("fmin", "fmax") and dtype.kind == "f":
        return dtype(math.nan)
    if name in ("minimum", "fmin", "maximum", "fmax"):
        return limit(dtype, 1 if name in ("minimum", "fmin") else -1)
    return None


def folded_type(ufunc, a, dtype):
    if dtype is not None:
        return _pyk.dtype(dtype)
    widens = _pyk.widens(ufunc) or _pyk.name(ufunc) in ("add", "multiply")
    one = sum_type(a, None)(1) if widens else a.dtype.type(1)
    return type(_pyk.like_result(lambda: ufunc(one, one)))


def reduce(ufunc, array, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=None):
    name = _pyk.name(ufunc)
    if name == "add" or name == "multiply":
        return (np.sum if name == "add" else np.prod)(
            array, axis, dtype, out, keepdims, initial, where
        )
    if name == "minimum" or name == "maximum":
        a = np.asarray(array, dtype)
        return (np.min if name == "minimum" else np.max)(a, axis, out, keepdims, initial, where)
    a = _pyk.array(array)
    T = folded_type(ufunc, a, dtype)
    identity, start = identity_of(ufunc, T), _pyk.identity(ufunc) if initial is None else initial
    if start is None and (identity is None or name in ("fmin", "fmax")):
        require_elements(a, axis)
    if identity is not None:
        terms = a if where is None else np.where(where, a.astype(T), identity)
        result = _pyk.reduce(terms, axis, keepdims, ufunc, identity)
        return _pyk.store(out, result if start is None else ufunc(T(start), result))
    if where is not None:
        _pyk.refuse("`where` needs a ufunc with an identity", "pick the elements with `a[mask]`")
    first = T(0) if start is None else T(start)
    return _pyk.store(out, _pyk.fold(a, axis, keepdims, ufunc, first, start is not None))


def accumulate(ufunc, array, axis=0, dtype=None, out=None):
    if _pyk.name(ufunc) == "add":
        return np.cumsum(array, axis, dtype, out)
    a = _pyk.array(array)
    axis, T = _pyk.axis(axis, a.ndim), folded_type(ufunc, a, dtype)
    result = a.astype(T)
    if identity_of(ufunc, T) is not None and _pyk.name(ufunc) not in ("hypot", "gcd"):
        return store_along(out, axis, _pyk.scan(result, axis, ufunc, identity_of(ufunc, T)))
    for i in range(1, a.shape[axis]):
        result[along(axis, i)] = ufunc(result[along(axis, i - 1)], result[along(axis, i)])
    return store_along(out, axis, result)


def outer(ufunc, A, B, /, out=None):  # noqa: N803
    b = _pyk.array(B)
    return _pyk.store(out, ufunc(_pyk.array(A)[(..., *(None,) * b.ndim)], b))


def at(ufunc, a, indices, b=None, /):
    """A plain loop, which runs in parallel and keeps each cell's order."""
    places = np.asarray(np.arange(a.size).reshape(a.shape)[indices])
    values = b if b is None or np.isscalar(b) else np.broadcast_to(b, places.shape).flatten()
    places = places.reshape(-1)
    for i in range(len(places)):
        cell = np.unravel_index(places[i], a.shape) if a.ndim > 1 else (places[i],)
        if b is None:
            _pyk.put(a, cell, ufunc(_pyk.at(a, cell)))
        else:
            _pyk.put(a, cell, ufunc(_pyk.at(a, cell), b if np.isscalar(b) else values[i]))


def reduceat(ufunc, array, indices, axis=0, dtype=None, out=None):
    a, starts = _pyk.array(array), _pyk.array(indices)
    axis, T = _pyk.axis(axis, a.ndim), folded_type(ufunc, a, dtype)
    n = a.shape[axis]
    result = np.empty(replaced(a.shape, axis, len(starts)), T)
    for start in starts:
        _pyk.check(
            0 <= start < n, "IndexError", "index %d out-of-bounds in reduceat [0, %d)", start, n
        )
    for i in prange(len(starts)):
        start = int(starts[i])
        stop = max(int(starts[i + 1]), start + 1) if i + 1 < len(starts) else n
        result[along(axis, i)] = reduce(ufunc, a[along(axis, slice(start, stop))], axis, T)
    return _pyk.store(out, result)
