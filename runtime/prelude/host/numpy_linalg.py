"""`numpy.linalg`, as far as small tables need it."""

import numpy as np
from _pyk import host


def norm(x, *, axis=None, keepdims=False):
    x = np.asarray(x)
    x = x if x.dtype.kind in "fc" else x.astype(np.float64)
    return np.sqrt(np.sum((x.conj() * x).real, axis, keepdims=keepdims))


def _working_copy(x):
    """NumPy computes in double precision, whatever the type of the result."""
    return np.array(x, np.result_type(np.asarray(x), np.float64))


def _result_type(*arrays):
    kinds = [np.asarray(x).dtype for x in arrays]
    return np.result_type(*(kind if kind.kind in "fc" else np.float64 for kind in kinds))


def _triangular(a, b):
    """`a` and `b` side by side after elimination with pivoting, and the sign of its swaps."""
    if np.ndim(a) != 2 or len(a) != len(a[0]):
        return host.unknown("only one square matrix at a time is solved at compile time")
    rows, sign = _working_copy(np.column_stack((a, b))), 1
    for k in range(len(rows)):
        pivot = k + int(np.argmax(abs(rows[k:, k].real) + abs(rows[k:, k].imag)))
        if pivot != k:
            rows[[k, pivot]], sign = rows[[pivot, k]], -sign
        if rows[k, k] != 0:
            rows[k + 1 :] -= (rows[k + 1 :, k] * (1 / rows[k, k]))[:, None] * rows[k]
    return rows, sign


def det(a):
    rows, sign = _triangular(a, np.zeros((len(a), 0)))
    return _result_type(a).type(sign * np.prod(np.diagonal(rows)))


def solve(a, b):
    rows, count = _triangular(a, b)[0], len(a)
    x = rows[:, count:]
    for k in range(count - 1, -1, -1):
        if rows[k, k] == 0:
            return host.unknown("the matrix is singular")
        x[k] /= rows[k, k]
        x[:k] -= rows[:k, k, None] * x[k]
    return x.reshape(np.shape(b)).astype(_result_type(a, b))


def inv(a):
    return solve(a, np.eye(len(a), dtype=_result_type(a)))
