"""Products and norms, as broadcasting and sums. Fusion removes the temporaries."""

import math

import _pyk
import numpy as np
from expressions.arranging import axes_of, with_rank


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
        return _pyk.store(out, tensordot(a, b, (-1, -2)))
    return matmul(a, b, out)


def inner(a, b):
    b = _pyk.array(b)
    return dot(a, b.T if b.ndim <= 2 else b.swapaxes(-1, -2))


def tensordot(a, b, axes=2):
    a, b = _pyk.array(a), _pyk.array(b)
    if np.isscalar(axes):
        count = _pyk.constant(axes, "axes")
        axes = (tuple(range(-count, 0)), tuple(range(count)))
    of_a, of_b = axes_of(axes[0], a.ndim), axes_of(axes[1], b.ndim)
    count = len(of_a)
    a, b = np.moveaxis(a, of_a, tuple(range(-count, 0))), np.moveaxis(b, of_b, tuple(range(count)))
    kept = a.ndim - count
    _pyk.check(a.shape[kept:] == b.shape[:count], "ValueError", "shape-mismatch for sum")
    for k in _pyk.unrolled(range(count)):
        b = _pyk.same_extent(b, k, a.shape[kept + k])
    return sum_of_products(a[(..., *(None,) * (b.ndim - count))], b, tuple(range(kept, a.ndim)))


def einsum(subscripts, *operands, out=None, dtype=None, optimize=False):
    if not isinstance(subscripts, str):
        _pyk.refuse("`einsum` needs its subscripts first", 'write them as in "ij,jk->ik"')
    views, rank = _pyk.aligned(subscripts, tuple(np.asarray(x, dtype) for x in operands))
    summed, T = tuple(range(rank, views[0].ndim)), np.result_type(*views)
    if len(views) == 1:
        return _pyk.store(out, views[0].sum(summed, T) if len(summed) > 0 else views[0])
    first = math.prod(views[1:-1], start=np.asarray(views[0], T))
    return _pyk.store(out, sum_of_products(first, views[-1], summed))


def vecdot(x1, x2, /, *, axis=-1):
    a, b = np.moveaxis(x1, axis, -1), np.moveaxis(x2, axis, -1)
    message = "vecdot: mismatch in the core dimension (size %d is different from %d)"
    _pyk.check(a.shape[-1] == b.shape[-1], "ValueError", message, b.shape[-1], a.shape[-1])
    return sum_of_products(a.conj(), _pyk.same_extent(b, b.ndim - 1, a.shape[-1]), -1)


def matvec(x1, x2, /):
    return matmul(x1, _pyk.array(x2)[..., None])[..., 0]


def vecmat(x1, x2, /):
    return matmul(_pyk.array(x1).conj()[..., None, :], x2)[..., 0, :]


def kron(a, b):
    ndim = max(np.ndim(a), np.ndim(b))
    a, b = with_rank(_pyk.array(a), ndim), with_rank(_pyk.array(b), ndim)

    def element(*index):
        pairs = [divmod(i, n) for i, n in zip(index, b.shape)]
        return _pyk.at(a, tuple(p[0] for p in pairs)) * _pyk.at(b, tuple(p[1] for p in pairs))

    return _pyk.tabulate(tuple(m * n for m, n in zip(a.shape, b.shape)), element)


def multi_dot(arrays):
    return dot(arrays[0], arrays[1] if len(arrays) == 2 else multi_dot(arrays[1:]))


def vdot(a, b):
    return matmul(_pyk.array(a).reshape(-1).conj(), _pyk.array(b).reshape(-1))


def outer(a, b, out=None):
    return np.multiply(_pyk.array(a).reshape(-1)[:, None], _pyk.array(b).reshape(-1), out)


def cross(a, b, *, axis=-1):
    return np.moveaxis(cross_of_rows(np.moveaxis(a, axis, -1), np.moveaxis(b, axis, -1)), -1, axis)


def cross_of_rows(a, b):
    fits = a.shape[-1] == 3 and b.shape[-1] == 3
    _pyk.check(fits, "ValueError", "a cross product needs vectors of length 3")
    a, b = _pyk.same_extent(a, a.ndim - 1, 3), _pyk.same_extent(b, b.ndim - 1, 3)
    return np.roll(a, -1, -1) * np.roll(b, 1, -1) - np.roll(a, 1, -1) * np.roll(b, -1, -1)


def trace(a, offset=0, axis1=0, axis2=1, dtype=None):
    return np.diagonal(a, offset, axis1, axis2).sum(-1, dtype)


def euclidean(x, axis, keepdims):
    squares = x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x
    return np.sqrt(squares.sum(axis, keepdims=keepdims))


def norm_of_vectors(x, order, axis, keepdims):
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


def norm_of_matrices(x, order, axes, keepdims):
    if isinstance(order, str) or abs(order) == 2:
        values = np.linalg.svdvals(np.moveaxis(x, axes, (-2, -1)))
        norms = (
            values.sum(-1)
            if isinstance(order, str)
            else values.max(-1)
            if order > 0
            else values.min(-1)
        )
        return np.expand_dims(norms, axes) if keepdims else norms
    if abs(order) != 1 and abs(order) != math.inf:
        _pyk.refuse("matrices have no such norm", 'use `ord="fro"`, "nuc", 1, 2 or `np.inf`')
    sums = abs(x).sum(axes[0] if abs(order) == 1 else axes[1], keepdims=True)
    return sums.max(axes, keepdims=keepdims) if order > 0 else sums.min(axes, keepdims=keepdims)


def norm(x, ord=None, axis=None, keepdims=False):
    x = _pyk.array(x)
    if x.dtype.kind != "f" and x.dtype.kind != "c":
        x = x.astype(np.float64)
    if ord is None or ord == "fro":
        return euclidean(x, axis, keepdims)
    if axis is None and x.ndim == 2:
        axis = (0, 1)
    if isinstance(axis, tuple) and len(axis) == 2:
        return norm_of_matrices(
            x, ord if ord == "nuc" else _pyk.constant(ord, "ord"), axis, keepdims
        )
    if isinstance(ord, str) or (axis is None and x.ndim > 2):
        _pyk.refuse("vectors have no such norm", "leave out `ord`, or give a number and an `axis`")
    return norm_of_vectors(x, _pyk.constant(ord, "ord"), axis, keepdims)


def vector_norm(x, /, *, axis=None, keepdims=False, ord=2):
    x = np.asarray(x, np.result_type(_pyk.array(x), 1.0))
    return norm_of_vectors(x, _pyk.constant(ord, "ord"), axis, keepdims)


def matrix_norm(x, /, *, keepdims=False, ord="fro"):
    return norm(x, ord, (-2, -1), keepdims)
