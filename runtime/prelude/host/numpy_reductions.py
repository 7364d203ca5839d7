"""NumPy's reductions and products."""

import builtins
import math

import numpy as np
from _pyk import host


def _axes(a, axis):
    if axis is None:
        return list(range(a.ndim))
    return sorted(range(a.ndim)[each] for each in (axis if type(axis) is tuple else (axis,)))


def _widened(a, dtype):
    """`a` in the type that it is added or multiplied in."""
    a = np.asarray(a)
    if dtype is None and a.dtype.kind in "biu":
        dtype = np.uint64 if a.dtype.kind == "u" else np.int64
    return np.asarray(a, dtype)


def _in_memory_order(a):
    """The axes that have more than one element, from the widest stride to the narrowest."""
    return sorted((i for i in range(a.ndim) if a.shape[i] > 1), key=lambda i: -abs(a.strides[i]))


def _laid_out_like(model, values):
    """Whether a later `reshape` gives a view depends on it."""
    if values.ndim < 2:
        return values
    result = np.empty_like(model, values.dtype)
    result[...] = values
    return result


def _reduce(name, a, axis, keepdims, if_empty=None):
    """Adds as NumPy does: pairwise along the innermost axes, and in turn along the others."""
    axes, order = _axes(a, axis), _in_memory_order(a)
    kept = [i for i in range(a.ndim) if i not in axes]
    shape = [a.shape[i] for i in kept]
    if math.prod(a.shape[i] for i in axes) == 0:
        if if_empty is None:
            host.fail("ValueError", "the array is empty")
        result = np.full(shape, if_empty, a.dtype)
    else:
        outer = [i for i in axes if i not in order] + [i for i in order if i in axes]
        inner = 1
        while name == "add" and order and order[-1] in axes:
            inner *= a.shape[order.pop()]
        count = math.prod(a.shape[i] for i in axes)
        rows = a.transpose(kept + outer).reshape([*shape, count // inner, inner])
        result = host.fold(name, host.fold("pairwise", rows, False), False)
        if name == "add" and a.dtype.kind in "fc":
            result += 0  # NumPy starts from 0.0, which -0.0 does not change
        if len(kept) > 1 and not a.flags.c_contiguous:
            result = _laid_out_like(a.transpose(axes + kept)[(0,) * len(axes)], result)
    if keepdims:
        result = result.reshape([1 if i in axes else n for i, n in enumerate(a.shape)])
    return result if result.ndim else result[()]


def _accumulate(name, a, axis, keepdims, if_empty):
    """Along its innermost axis, NumPy keeps a float16 total as a float32."""
    order = _in_memory_order(a) if a.dtype == np.float16 else []
    if order and order[-1] in _axes(a, axis):
        return _reduce(name, a.astype(np.float32), axis, keepdims, if_empty).astype(np.float16)
    return _reduce(name, a, axis, keepdims, if_empty)


def sum(a, axis=None, dtype=None, *, keepdims=False):
    return _accumulate("add", _widened(a, dtype), axis, keepdims, 0)


def prod(a, axis=None, dtype=None, *, keepdims=False):
    return _accumulate("multiply", _widened(a, dtype), axis, keepdims, 1)


def min(a, axis=None, *, keepdims=False):
    return _reduce("minimum", np.asarray(a), axis, keepdims)


def max(a, axis=None, *, keepdims=False):
    return _reduce("maximum", np.asarray(a), axis, keepdims)


amin, amax = min, max


def ptp(a, axis=None):
    return max(a, axis) - min(a, axis)


def any(a, axis=None, *, keepdims=False):
    return _reduce("maximum", np.asarray(a, bool), axis, keepdims, False)


def all(a, axis=None, *, keepdims=False):
    return _reduce("minimum", np.asarray(a, bool), axis, keepdims, True)


def count_nonzero(a, axis=None):
    return sum(np.asarray(a, bool), axis)


def array_equal(a, b):
    return np.shape(a) == np.shape(b) and bool(all(np.equal(a, b)))


def allclose(a, b, rtol=1e-5, atol=1e-8):
    return bool(all(np.isclose(a, b, rtol, atol)))


def _first_place(a, axis, extreme):
    rows = np.ravel(a) if axis is None else np.moveaxis(a, axis, -1)
    found = (rows == extreme(rows, -1, keepdims=True)) | np.isnan(rows)
    return min(np.where(found, np.arange(rows.shape[-1]), rows.shape[-1]), -1)


def argmin(a, axis=None):
    return _first_place(a, axis, min)


def argmax(a, axis=None):
    return _first_place(a, axis, max)


def _average(a, axis, dtype, keepdims, lost=0):
    """The sum is rounded to `dtype` before it is divided, so it may overflow."""
    if dtype is None:
        dtype = a.dtype if a.dtype.kind in "fc" else np.float64
    count = builtins.max(math.prod(a.shape[i] for i in _axes(a, axis)) - lost, 0)
    return (sum(a, axis, dtype, keepdims=keepdims) / np.int64(count)).astype(dtype)


def mean(a, axis=None, dtype=None, *, keepdims=False):
    a = np.asarray(a)
    if dtype is None and a.dtype == np.float16:
        return _average(a, axis, np.float32, keepdims).astype(np.float16)
    return _average(a, axis, dtype, keepdims)


def var(a, axis=None, *, ddof=0, keepdims=False):
    a = np.asarray(a)
    distance = a - _average(a, axis, None, True)
    squares = distance.real * distance.real
    if a.dtype.kind == "c":
        squares += distance.imag * distance.imag
    return _average(squares, axis, None, keepdims, ddof)


def std(a, axis=None, *, ddof=0, keepdims=False):
    return np.sqrt(var(a, axis, ddof=ddof, keepdims=keepdims))


def _running(name, a, axis, dtype):
    rows = _widened(np.ravel(a) if axis is None else np.moveaxis(a, axis, -1), dtype)
    totals = host.fold(name, rows, True) if rows.size else rows.copy()
    return _laid_out_like(a, np.moveaxis(totals, -1, axis or 0))


def cumsum(a, axis=None, dtype=None):
    return _running("add", a, axis, dtype)


def cumprod(a, axis=None, dtype=None):
    return _running("multiply", a, axis, dtype)


def trace(a, offset=0):
    return sum(np.diagonal(a, offset))


def outer(a, b):
    return np.ravel(a)[:, None] * np.ravel(b)


def matmul(a, b):
    a, b = np.asarray(a), np.asarray(b)
    if a.shape[-1] != b.shape[builtins.max(b.ndim - 2, 0)]:
        host.fail("ValueError", f"the shapes {a.shape} and {b.shape} cannot be multiplied")
    if b.ndim > 1:
        a, b = a[..., None, :], np.swapaxes(b, -1, -2)
        b = b[..., None, :, :] if a.ndim > 2 else b
    products = a * b
    return sum(products, -1, products.dtype)


def dot(a, b):
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return np.asarray(a) * np.asarray(b)
    return matmul(a, b) if np.ndim(b) < 3 else host.unknown("this `dot` has too many dimensions")


def kron(a, b):
    a, b = np.asarray(a), np.asarray(b)
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    if a.ndim == b.ndim == 1:
        return outer(a, b).ravel()
    (rows, columns), (height, width) = np.atleast_2d(a).shape, np.atleast_2d(b).shape
    blocks = a.reshape(rows, 1, columns, 1) * b.reshape(1, height, 1, width)
    return blocks.reshape(rows * height, columns * width)


def cross(a, b):
    a, b, next_axis, last_axis = np.asarray(a), np.asarray(b), [1, 2, 0], [2, 0, 1]
    return a[..., next_axis] * b[..., last_axis] - a[..., last_axis] * b[..., next_axis]


def convolve(a, v, mode="full"):
    a, v = np.asarray(a), np.asarray(v)
    a, v = (v, a) if len(v) > len(a) else (a, v)
    whole = np.zeros(len(a) + len(v) - 1, np.result_type(a, v))
    for shift in range(len(v) - 1, -1, -1):
        whole[shift : shift + len(a)] += a * v[shift]
    start, count = {
        "full": (0, len(whole)),
        "same": ((len(v) - 1) // 2, len(a)),
        "valid": (len(v) - 1, len(a) - len(v) + 1),
    }[mode]
    return whole[start : start + count].copy()
