"""Running sums and products, in blocks, so that the order of operations depends on shapes alone."""

import _pyk
import numpy as np
from numba import prange

BLOCK = 256
LEVELS = 2  # of blocks within blocks


def scan_run(a, i, k, start, stop, combine):
    so_far = a[i, start, k]
    for j in range(start + 1, stop):
        so_far = combine(so_far, a[i, j, k])
        a[i, j, k] = so_far
    return so_far


def scan(a, combine, levels):
    """In place, along the middle one of three axes."""
    outer, length, inner = a.shape
    size = BLOCK if levels else max(length, 1)
    blocks = (length + size - 1) // size
    ends = np.empty((outer, blocks, inner), a.dtype)
    for n in prange(outer * blocks * inner):
        i, block, k = n // inner // blocks, n // inner % blocks, n % inner
        start = block * size
        ends[i, block, k] = scan_run(a, i, k, start, min(start + size, length), combine)
    if levels:
        scan(ends, combine, levels - 1)
        for n in prange(outer * length * inner):
            i, j, k = n // inner // length, n // inner % length, n % inner
            if j >= BLOCK:
                a[i, j, k] = combine(ends[i, j // BLOCK - 1, k], a[i, j, k])


def size_of(shape):
    return 1 if len(shape) == 0 else shape[0] * size_of(shape[1:])


def accumulate(a, axis, dtype, combine):
    a = _pyk.array(a)
    result = a.astype(type(np.sum(a.dtype.type(0), dtype=dtype)))
    if axis is None:
        result, axis = result.ravel(), 0
    axis = _pyk.axis(axis, result.ndim)
    shape = result.shape
    outer, inner = size_of(shape[:axis]), size_of(shape[axis + 1 :])
    scan(result.reshape(outer, shape[axis], inner), combine, LEVELS)
    return result


def store_along(out, axis, result):
    """`out` may repeat the result along any other axis."""
    if out is not None and out.ndim == result.ndim:
        at = 0 if axis is None else axis
        message = "provided out is the wrong size for the accumulation."
        _pyk.check(out.shape[at] == result.shape[at], "ValueError", message)
    return _pyk.store(out, result)


def cumsum(a, axis=None, dtype=None, out=None):
    return store_along(out, axis, accumulate(a, axis, dtype, np.add))


def cumprod(a, axis=None, dtype=None, out=None):
    return store_along(out, axis, accumulate(a, axis, dtype, np.multiply))


def add_accumulate(array, axis=0, dtype=None):
    return accumulate(array, axis, dtype, np.add)


def minimum_accumulate(array, axis=0):
    return accumulate(array, axis, _pyk.array(array).dtype, np.minimum)


def maximum_accumulate(array, axis=0):
    return accumulate(array, axis, _pyk.array(array).dtype, np.maximum)
