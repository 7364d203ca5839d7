"""Factorisations of one matrix, in place and in double precision, with LAPACK's conventions.

None of them allocates, so one thread can run each, and a stack of matrices runs in parallel.
"""

import _pyk
import numpy as np
import rotations
from numba import prange


def dot_product(x, y):
    return _pyk.tabulate(len(x), lambda i: x[i].conjugate() * y[i]).sum()


def swap_rows(a, i, j):
    for k in prange(a.shape[1]):
        a[i, k], a[j, k] = a[j, k], a[i, k]


def subtract_product(a, column, row):
    for i in prange(a.shape[0]):
        for j in prange(a.shape[1]):
            a[i, j] -= column[i] * row[j]


def divide(x, divisor):
    for i in prange(len(x)):
        x[i] /= divisor


def eliminate(a):
    """Gauss's, with pivoting, on the square at the left of `a`. Gives the sign of the exchanges."""
    sign = 1.0
    for k in _pyk.steps(len(a)):
        column = a[k:, k]
        pivot = k + int(
            (abs(column.real) + abs(column.imag) if a.dtype.kind == "c" else abs(column)).argmax()
        )
        sign = sign if pivot == k else -sign
        swap_rows(a[:, k:], k, pivot)
        divide(a[k + 1 :, k], np.where(a[k, k] == 0, 1, a[k, k]))
        subtract_product(a[k + 1 :, k + 1 :], a[k + 1 :, k], a[k, k + 1 :])
    return sign


def substitute(upper, x):
    """Solves for `x`, which starts as the right side."""
    for k in _pyk.steps(len(upper) - 1, -1, -1):
        divide(x[k], upper[k, k])
        subtract_product(x[:k], upper[:k, k], x[k])


def take_root(a):
    """Cholesky's factor, in the lower triangle. False unless `a` is positive definite."""
    is_positive = True
    for k in _pyk.steps(len(a)):
        is_positive = is_positive and not a[k, k].real <= 0
        root = np.sqrt(a[k, k].real)
        divide(a[k + 1 :, k], root)
        a[k, k] = root
        for i in prange(k + 1, len(a)):
            for j in prange(k + 1, len(a)):
                a[i, j] -= a[i, k] * a[j, k].conjugate()
    return is_positive


def make_reflector(x):
    """Householder's. `x` becomes its image and the rest of the vector, whose first part is 1."""
    first, rest = x[0], np.sqrt(dot_product(x[1:], x[1:]).real)
    is_needed = rest != 0 or first.imag != 0
    image = np.where(is_needed, -np.copysign(np.hypot(abs(first), rest), first.real), first.real)
    divide(x[1:], np.where(is_needed, first - image, 1))
    x[0] = image
    return np.where(is_needed, (image - first) / image, 0)


def reflect(vector, factor, a, sums):
    for j in prange(a.shape[1]):
        sums[j] = factor * (a[0, j] + dot_product(vector[1:], a[1:, j]))
    for i in prange(a.shape[0]):
        for j in prange(a.shape[1]):
            a[i, j] -= (vector[i] if i > 0 else a.dtype.type(1)) * sums[j]


def clear_column(a, sums):
    """Reflects the first column onto its first element, and the others likewise."""
    factor = make_reflector(a[:, 0])
    reflect(a[:, 0], factor.conjugate(), a[:, 1:], sums)
    return factor


def triangularise(a, factors, sums):
    for k in _pyk.steps(len(factors)):
        factors[k] = clear_column(a[k:, k:], sums)


def undo_reflections(a, factors, vectors, sums):
    """Multiplies the columns of `vectors` by the reflections that are kept in `a`."""
    for k in _pyk.steps(len(factors) - 1, -1, -1):
        reflect(a[k:, k], factors[k], vectors[k:], sums)


def tridiagonalise(a, factors, sums):
    """`a` is Hermitian, and whole."""
    for k in _pyk.steps(len(factors)):
        vector, rest = a[k + 1 :, k], a[k + 1 :, k + 1 :]
        factors[k] = make_reflector(vector)
        reflect(vector, factors[k].conjugate(), rest, sums)
        conjugate(vector[None])
        reflect(vector, factors[k], rest.T, sums)
        conjugate(vector[None])


def conjugate(a):
    if a.dtype.kind == "c":
        for i in prange(a.shape[0]):
            for j in prange(a.shape[1]):
                a[i, j] = a[i, j].conjugate()


def copy_diagonals(a, d, e):
    """`e` gets what is above the diagonal."""
    for k in prange(len(d)):
        d[k] = a[k, k].real
        if k > 0:
            e[k - 1] = a[k - 1, k].real


def diagonalise(a, d, vectors, way, beside, scratch):
    """`vectors` starts as the identity, or has no rows. With `way` -1, this starts from the end."""
    n, turned = len(a), a[::way, ::way]
    factors, sums, e = scratch[0, : n - 1], scratch[1], beside[: n - 1]
    tridiagonalise(turned, factors, sums)
    copy_diagonals(turned.T, d[::way], e[::way])
    _pyk.check(
        rotations.solve_tridiagonal(d, e, vectors.T), "LinAlgError", "Eigenvalues did not converge"
    )
    if len(vectors) > 0:
        undo_reflections(turned[1:], factors, vectors[::way][1:], sums)


def copy_core(tall, core, is_triangle, is_turned):
    for i in prange(core.shape[0]):
        for j in prange(core.shape[1]):
            row, column = (j, i) if is_turned else (i, j)
            x = tall[row, column] if not is_triangle or row <= column else core.dtype.type(0)
            core[i, j] = x.conjugate() if is_turned else x


def bidiagonalise(a, of_columns, of_rows, sums):
    for k in _pyk.steps(a.shape[1]):
        of_columns[k] = clear_column(a[k:, k:], sums)
        if k < len(of_rows):
            of_rows[k] = clear_column(a[k:, k + 1 :].T, sums)


def decompose(tall, is_wide, d, u, v, room, beside, scratch):
    """The SVD of `tall`, which is the user's matrix, or if `is_wide` its conjugate transpose.

    `u` and `v` start as identities, or are None. A very tall matrix is first made a triangle.
    """
    m, n = tall.shape
    is_shortened = m >= (n * 17 // 9 if tall.dtype.kind == "c" else n * 11 // 6)
    shortening, of_columns = scratch[0, : n if is_shortened else 0], scratch[1, :n]
    of_rows, sums, e = scratch[2, : n - 1], scratch[3], beside[: n - 1]
    core, is_turned = room[: n if is_shortened else m], is_wide and is_shortened
    triangularise(tall, shortening, sums)
    copy_core(tall, core, is_shortened, is_turned)
    bidiagonalise(core, of_columns, of_rows, sums)
    copy_diagonals(core, d, e)
    of_u, of_v = (core[:n, :0], core[:n, :0]) if u is None else (u[:n, :n].T, v.T)
    left, right = (of_v, of_u) if is_wide else (of_u, of_v)
    has_converged = rotations.solve_bidiagonal(d, e, left, right, is_wide and not is_shortened)
    _pyk.check(has_converged, "LinAlgError", "SVD did not converge")
    if u is not None:
        left, right = (v, u[:n, :n]) if is_turned else (u[: len(core)], v)
        undo_reflections(core, of_columns, left, sums)
        undo_reflections(core[:, 1:].T, of_rows, right[1:], sums)
        conjugate(right)
        undo_reflections(tall, shortening, u, sums)
