"""Products and norms, as broadcasting and sums. Fusion removes the temporaries."""

import math

import _pyk
import numpy as np


def sum_of_products(a, b, axis):
    T = np.result_type(a, b)
    if T.kind == "f" and T.itemsize == 2:
        return np.multiply(a, b, dtype=np.float32).sum(axis).astype(T)
    return (a * b).sum(axis, T)


def matrix_product(a, b):
    shared = 0 if b.ndim == 1 else b.ndim - 2
    _pyk.check(
        a.shape[-1] == b.shape[shared],
        "ValueError",
        "matmul: mismatch in the core dimension (size %d is different from %d)",
        b.shape[shared],
        a.shape[-1],
    )
    b = _pyk.same_extent(b, shared, a.shape[-1])
    if b.ndim == 1:
        return sum_of_products(a, b, -1)
    return sum_of_products(a[..., None], b if a.ndim == 1 else b[..., None, :, :], -2)


def matmul(x1, x2, out=None):
    a, b = _pyk.array(x1), _pyk.array(x2)
    if a.ndim == 0 or b.ndim == 0:
        _pyk.refuse("`@` cannot take a scalar", "multiply by a scalar with `*`")
    return _pyk.store(out, matrix_product(a, b))


def dot(a, b, out=None):
    a, b = _pyk.array(a), _pyk.array(b)
    if a.ndim == 0 or b.ndim == 0:
        return np.multiply(a, b, out)
    if a.ndim > 1 and b.ndim > 2:
        _pyk.refuse("`dot` cannot take a stack of matrices second", "use `a @ b`")
    return matmul(a, b, out)


def inner(a, b):
    b = _pyk.array(b)
    if b.ndim > 2:
        _pyk.refuse("`inner` cannot take a stack of matrices second", "use `a @ b`")
    return dot(a, b.T)


def vdot(a, b):
    return matmul(_pyk.array(a).reshape(-1).conj(), _pyk.array(b).reshape(-1))


def outer(a, b, out=None):
    return np.multiply(_pyk.array(a).reshape(-1)[:, None], _pyk.array(b).reshape(-1), out)


def cross(a, b):
    a, b = _pyk.array(a), _pyk.array(b)
    fits = a.shape[-1] == 3 and b.shape[-1] == 3
    _pyk.check(fits, "ValueError", "a cross product needs vectors of length 3")
    a, b = _pyk.same_extent(a, a.ndim - 1, 3), _pyk.same_extent(b, b.ndim - 1, 3)
    return np.roll(a, -1, -1) * np.roll(b, 1, -1) - np.roll(a, 1, -1) * np.roll(b, -1, -1)


def trace(a, offset=0):
    if a.ndim != 2:
        _pyk.refuse("`trace` needs a matrix", "take one matrix of the stack at a time")
    return np.diag(a, offset).sum()


def euclidean(x, axis, keepdims):
    squares = x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x
    return np.sqrt(squares.sum(axis, keepdims=keepdims))


def vector_norm(x, order, axis, keepdims):
    if order == 2:
        return euclidean(x, axis, keepdims)
    sizes = abs(x)
    if order == math.inf:
        return sizes.max(axis, keepdims=keepdims)
    if order == -math.inf:
        return sizes.min(axis, keepdims=keepdims)
    if order == 0:
        return (sizes != 0).sum(axis, sizes.dtype, keepdims=keepdims)
    if order == 1:
        return sizes.sum(axis, keepdims=keepdims)
    return (sizes**order).sum(axis, keepdims=keepdims) ** (1 / order)


def matrix_norm(x, order, axes, keepdims):
    if abs(order) != 1 and abs(order) != math.inf:
        _pyk.refuse("this matrix norm needs singular values", 'use `ord="fro"`, 1 or `np.inf`')
    sums = abs(x).sum(axes[0] if abs(order) == 1 else axes[1], keepdims=True)
    return sums.max(axes, keepdims=keepdims) if order > 0 else sums.min(axes, keepdims=keepdims)


def norm(x, ord=None, axis=None, keepdims=False):
    x = _pyk.array(x)
    if x.dtype.kind != "f" and x.dtype.kind != "c":
        x = x.astype(np.float64)
    if ord is None or ord == "fro":
        return euclidean(x, axis, keepdims)
    if isinstance(ord, str) or (axis is None and x.ndim > 2):
        _pyk.refuse("this norm is not supported", "leave out `ord`, or give a number and an `axis`")
    order = _pyk.constant(ord, "ord")
    if axis is None and x.ndim == 2:
        axis = (0, 1)
    if isinstance(axis, tuple) and len(axis) == 2:
        return matrix_norm(x, order, axis, keepdims)
    return vector_norm(x, order, axis, keepdims)
