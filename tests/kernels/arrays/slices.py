# Slices clamp as in Python, for every mix of signs.
import itertools

import numpy as np
from numba import cuda


@cuda.jit(device=True)
def digest(view):
    total = len(view)
    for value in view:
        total = (total * 31 + value) % 1000003
    return total


@cuda.jit(device=True)
def views(a, table, i, j, k):
    return (digest(a[i:j:k]), digest(a[i:]), digest(a[:j]), digest(a[::k]), digest(a[i::k]),
            digest(a[:j:k]), digest(table[1, i:j]), digest(table[i:j, -2]),
            digest(table[..., None, 1][::k, 0]), digest(table.T[2][i:]))


@cuda.jit("void(int64[:], int64[:, :], int64[:, :], int64[:, :])")
def slice_all(a, table, bounds, out):
    n = cuda.grid(1)
    if n < len(bounds):
        i, j, k = bounds[n]
        out[n] = views(a, table, i, j, k)


def check(launch):
    a, table = np.arange(1, 8) ** 2, np.arange(20).reshape(4, 5)
    ends = -100, -7, -3, -1, 0, 2, 6, 7, 100
    bounds = np.array(list(itertools.product(ends, ends, (1, 2, 9, -1, -3))))
    out = np.zeros((len(bounds), 10), np.int64)
    launch("slice_all", 7, 64, a, table, bounds, out)
    assert np.array_equal(out, [views(a, table, *row) for row in bounds])
