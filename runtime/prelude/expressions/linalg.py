"""`numpy.linalg`. As in NumPy, all is computed in double precision, for each matrix of a stack.

factors.py takes small matrices and long stacks. A few large ones on a GPU go to cuSOLVER, which
reads them in Fortran order, and so sees their transposes.
"""

import math
from collections import namedtuple

import _pyk
import expressions.factors as factors
import numpy as np
from numba import prange

GETRF, GETRS, POTRF, SYEVD, GESVD = range(5)  # as in runtime/stub/cusolver.h
ALL_VECTORS, SOME_VECTORS, NO_VECTORS = ord("A"), ord("S"), ord("N")
LARGEST_ELIMINATED = 255
LARGEST_ITERATED = 25

EighResult = namedtuple("EighResult", "eigenvalues eigenvectors")
QRResult = namedtuple("QRResult", "Q R")
SlogdetResult = namedtuple("SlogdetResult", "sign logabsdet")
SVDResult = namedtuple("SVDResult", "U S Vh")


def matrices(a):
    a = _pyk.array(a)
    if a.ndim < 2:
        _pyk.refuse("this needs a matrix, or a stack of them", "write `np.atleast_2d(a)`")
    return a


def squares(a):
    a = matrices(a)
    _pyk.check(
        a.shape[-2] == a.shape[-1], "LinAlgError", "Last 2 dimensions of the array must be square"
    )
    return _pyk.same_extent(a, a.ndim - 1, a.shape[-2])


def result_type(*arrays):
    return np.result_type(
        np.float32, *(a.dtype if a.dtype.kind in ("f", "c") else np.float64 for a in arrays)
    )


def real_type(dtype):
    return type(dtype(0).real)


def new_stack(leading, shape, dtype):
    """Its leading axes are one."""
    return _pyk.workspace((math.prod(leading), *shape), np.result_type(dtype, np.float64))


def unfolded(stack, leading):
    return stack.reshape((*leading, *stack.shape[1:]))


def stack_of(a, dtype):
    stack = new_stack(a.shape[:-2], a.shape[-2:], dtype)
    unfolded(stack, a.shape[:-2])[...] = a
    return stack


def identities(leading, shape, dtype):
    stack = new_stack(leading, shape, dtype)
    stack[...] = np.eye(*shape)
    return stack


def finished(stack, leading, dtype):
    if len(leading) == 0 and stack.ndim == 1:
        return dtype(stack[0])
    return np.asarray(unfolded(stack, leading), dtype)


def is_large(stack, order, largest):
    return (order > largest) & (len(stack) * 8 <= order)


def cusolver(routine, job, m, n, a, values, left, right):
    """Gives LAPACK's `info`. An array that the routine does not use may be any."""
    info = np.empty(1, np.int32)
    _pyk.cusolver(routine, a.dtype.kind == "c", job, m, n, a, values, left, right, info)
    return info[0]


def solve_by_library(a, b, x):
    (count, n, width), leading = x.shape, a.shape[:-2]
    stack, sides, pivots = stack_of(a, x.dtype), stack_of(b.mT, x.dtype), np.empty(n, np.int64)
    for k in _pyk.steps(count):
        info = cusolver(GETRF, 0, n, n, stack[k], pivots, pivots, pivots)
        cusolver(GETRS, 0, width, n, stack[k], pivots, sides[k], pivots)
        _pyk.check(info == 0, "LinAlgError", "Singular matrix")
    unfolded(x, leading)[...] = unfolded(sides, leading).mT


def solve_here(a, b, x):
    (count, n, width), leading = x.shape, a.shape[:-2]
    both = new_stack(leading, (n, n + width), x.dtype)
    unfolded(both, leading)[..., :n], unfolded(both, leading)[..., n:] = a, b
    for k in prange(count):
        factors.eliminate(both[k])
        _pyk.check((np.diagonal(both[k]) != 0).all(), "LinAlgError", "Singular matrix")
        factors.substitute(both[k, :, :n], both[k, :, n:])
    x[...] = both[:, :, n:]


def solve(a, b):
    a, b = squares(a), _pyk.array(b)
    if b.ndim == 1:
        return solve(a, b[:, None])[..., 0]
    n, T = a.shape[-1], result_type(a, b)
    message = "solve: mismatch in the core dimension (size %d is different from %d)"
    _pyk.check(b.shape[-2] == n, "ValueError", message, b.shape[-2], n)
    leading, shape = np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), (n, b.shape[-1])
    if len(leading) > 0:
        a, b = np.broadcast_to(a, (*leading, n, n)), np.broadcast_to(b, (*leading, *shape))
    b, x = _pyk.same_extent(b, b.ndim - 2, n), new_stack(leading, shape, T)
    if _pyk.calls_library(is_large(x, n, LARGEST_ELIMINATED)):
        solve_by_library(a, b, x)
    else:
        solve_here(a, b, x)
    return finished(x, leading, T)


def inv(a):
    a = squares(a)
    return solve(a, np.eye(a.shape[-1], dtype=result_type(a)))


def pivots_of(a):
    """The diagonal after elimination, and the sign of the exchanges, for each matrix."""
    stack, signs, n = stack_of(a, a.dtype), new_stack(a.shape[:-2], (), np.float64), a.shape[-1]
    if _pyk.calls_library(is_large(stack, n, LARGEST_ELIMINATED)):
        rows = np.empty(n, np.int64)
        for k in _pyk.steps(len(stack)):
            cusolver(GETRF, 0, n, n, stack[k], rows, rows, rows)
            signs[k] = 1 - 2 * ((rows != np.arange(1, n + 1)).sum() % 2)
    else:
        for k in prange(len(stack)):
            signs[k] = factors.eliminate(stack[k])
    return np.diagonal(stack, 0, 1, 2), signs


def slogdet(a):
    a = squares(a)
    (pivots, signs), leading, T = pivots_of(a), a.shape[:-2], result_type(a)
    sign, size = signs * np.sign(pivots).prod(1) + 0, np.log(abs(pivots)).sum(1)
    return SlogdetResult(finished(sign, leading, T), finished(size, leading, real_type(T)))


def det(a):
    a = squares(a)
    pivots, signs = pivots_of(a)
    product = np.sign(pivots).prod(1) * np.exp(np.log(abs(pivots)).sum(1))
    return finished(signs * product + 0, a.shape[:-2], result_type(a))


def cholesky(a, /, *, upper=False):
    a = squares(a)
    if _pyk.constant(upper, "upper"):
        return cholesky(a.mT).mT
    stack, n, message = stack_of(a, a.dtype), a.shape[-1], "Matrix is not positive definite"
    if _pyk.calls_library(is_large(stack, n, LARGEST_ELIMINATED)):
        for k in _pyk.steps(len(stack)):
            _pyk.check(
                cusolver(POTRF, 0, n, n, stack[k], stack, stack, stack) == 0, "LinAlgError", message
            )
    else:
        for k in prange(len(stack)):
            _pyk.check(factors.take_root(stack[k]), "LinAlgError", message)
    return np.tril(finished(stack, a.shape[:-2], result_type(a)))


def normalise(stack):
    """Divides each matrix by a power of two, so that no square overflows. Gives the divisors."""
    scales = _pyk.workspace(len(stack), np.float64)
    for k in prange(len(stack)):
        scales[k] = np.ldexp(1.0, np.frexp(abs(stack[k]).max(initial=0))[1] - 1)
    for k in prange(len(stack)):
        for i in prange(stack.shape[1]):
            factors.divide(stack[k, i], scales[k])
    return scales


def restored(stack, scales, leading, dtype):
    for k in prange(len(stack)):
        for i in prange(stack.shape[1]):
            stack[k, i] *= scales[k]
    return finished(stack, leading, dtype)


def qr(a, mode="reduced"):
    a = matrices(a)
    if mode not in ("reduced", "complete", "r"):
        _pyk.refuse("this `mode` is not supported", 'write "reduced", "complete" or "r"')
    (m, n), leading, T = a.shape[-2:], a.shape[:-2], result_type(a)
    count, kept = min(m, n), m if mode == "complete" else min(m, n)
    stack, scratch = stack_of(a, T), new_stack(leading, (2, max(n, kept)), T)
    q, scales = None if mode == "r" else identities(leading, (m, kept), T), normalise(stack)
    for k in prange(len(stack)):
        factors.triangularise(stack[k], scratch[k, 0, :count], scratch[k, 1])
        if q is not None:
            factors.undo_reflections(stack[k], scratch[k, 0, :count], q[k], scratch[k, 1])
    r = np.triu(restored(stack, scales, leading, T)[..., :kept, :])
    return r if q is None else QRResult(finished(q, leading, T), r)


def hermitian(a, uplo):
    """The whole matrices that one triangle stands for."""
    if uplo not in ("L", "U", "l", "u"):
        _pyk.refuse("this `UPLO` is not known", 'write "L" or "U"')

    def element(*index):
        *leading, i, j = index
        is_given = i >= j if uplo in ("L", "l") else i <= j
        x = _pyk.at(a, (*leading, i if is_given else j, j if is_given else i))
        return a.dtype.type(x.real) if i == j else x if is_given else x.conjugate()

    return _pyk.tabulate(a.shape, element)


def eigensystems(a, uplo, wants_vectors):
    n, leading, T = a.shape[-1], a.shape[:-2], result_type(a)
    stack, values = stack_of(hermitian(a, uplo), T), new_stack(leading, (n,), np.float64)
    vectors, scales = identities(leading, (n if wants_vectors else 0, n), T), normalise(stack)
    if _pyk.calls_library(is_large(stack, n, LARGEST_ITERATED)):
        for k in _pyk.steps(len(stack)):
            info = cusolver(SYEVD, wants_vectors, n, n, stack[k], values[k], values, values)
            _pyk.check(info == 0, "LinAlgError", "Eigenvalues did not converge")
        if wants_vectors:
            vectors[...] = stack.mT.conj()
    else:
        beside, scratch = new_stack(leading, (n,), np.float64), new_stack(leading, (2, n), T)
        way = 1 if uplo in ("L", "l") else -1
        for k in prange(len(stack)):
            factors.diagonalise(stack[k], values[k], vectors[k], way, beside[k], scratch[k])
    return EighResult(
        restored(values, scales, leading, real_type(T)), finished(vectors, leading, T)
    )


def eigh(a, UPLO="L"):  # noqa: N803
    return eigensystems(squares(a), UPLO, True)


def eigvalsh(a, UPLO="L"):  # noqa: N803
    return eigensystems(squares(a), UPLO, False)[0]


def tall_transposes(a, dtype):
    """In Fortran order, each is the matrix, or its conjugate transpose if that is taller."""
    m, n = a.shape[-2:]

    def element(*index):
        *leading, j, i = index
        x = _pyk.at(a, (*leading, j if m < n else i, i if m < n else j))
        return x.conjugate() if m < n else x

    return stack_of(_pyk.tabulate((*a.shape[:-2], min(m, n), max(m, n)), element), dtype)


def decompose_by_library(stack, values, u, v):
    count, n, m = stack.shape
    job = NO_VECTORS if u is None else ALL_VECTORS if u.shape[1] > n else SOME_VECTORS
    for k in _pyk.steps(count):
        left, right = (values, values) if u is None else (u[k], v[k])
        info = cusolver(GESVD, job, m, n, stack[k], values[k], left, right)
        _pyk.check(info == 0, "LinAlgError", "SVD did not converge")
        if u is not None:
            factors.conjugate(v[k])


def decompose_here(stack, is_wide, values, u, v):
    (count, n, m), T = stack.shape, stack.dtype
    room, beside = new_stack((count,), (min(m, 2 * n), n), T), new_stack((count,), (n,), np.float64)
    scratch = new_stack(
        (count,), (4, min(m, 2 * n) if u is None else max(min(m, 2 * n), u.shape[1])), T
    )
    for k in prange(count):
        left, right = (None, None) if u is None else (u[k].T, v[k])
        if n > 0:
            factors.decompose(
                stack[k].T, is_wide, values[k], left, right, room[k], beside[k], scratch[k]
            )


def chosen(is_second, first, second, shape):
    return _pyk.tabulate(
        shape, lambda *at: _pyk.at(second, at) if is_second else _pyk.at(first, at)
    )


def svd(a, full_matrices=True, compute_uv=True, hermitian=False):
    a = matrices(a)
    (m, n), leading, T = a.shape[-2:], a.shape[:-2], result_type(a)
    stack, order = tall_transposes(a, T), min(m, n)
    _pyk.check(np.isfinite(stack).all(), "LinAlgError", "SVD did not converge")
    scales, values, u, v = normalise(stack), new_stack(leading, (order,), np.float64), None, None
    if _pyk.constant(compute_uv, "compute_uv"):
        u = identities(leading, (max(m, n) if full_matrices else order, max(m, n)), T)
        v = identities(leading, (order, order), T)
    if _pyk.calls_library(is_large(stack, order, LARGEST_ITERATED)):
        decompose_by_library(stack, values, u, v)
    else:
        decompose_here(stack, m < n, values, u, v)
    s = restored(values, scales, leading, real_type(T))
    if u is None:
        return s
    u, v = unfolded(u, leading), unfolded(v, leading)
    left = chosen(m < n, u.mT, v, (*leading, m, m if full_matrices else order))
    right = chosen(m < n, v.mT, u, (*leading, n if full_matrices else order, n)).conj()
    return SVDResult(np.asarray(left, T), s, np.asarray(right, T))


def svdvals(x, /):
    return svd(x, compute_uv=False)


def inverted(s, cutoff):
    """Singular values that are too small count as zero."""
    return np.where(s > cutoff * s.max(-1, keepdims=True, initial=0), 1 / s, 0)


def pinv(a, rcond=None, hermitian=False, *, rtol=1e-15):
    u, s, vh = svd(a, False)
    return vh.mT.conj() @ (inverted(s, rtol if rcond is None else rcond)[..., None] * u.mT.conj())


def lstsq(a, b, rcond=None):
    a, b = matrices(a), _pyk.array(b)
    if a.ndim != 2 or b.ndim not in (1, 2):
        _pyk.refuse("`lstsq` needs one matrix, and a vector or matrix", "loop over the stack")
    _pyk.check(len(a) == len(b), "LinAlgError", "Incompatible dimensions")
    (m, n), T, epsilon = a.shape, result_type(a, b), 2.0**-52
    sides = _pyk.same_extent(b if b.ndim == 2 else b[:, None], 0, m)
    u, s, vh = svd(np.asarray(a, np.result_type(T, np.float64)), False)
    weights = inverted(
        s, epsilon * max(m, n) if rcond is None else np.where(rcond < 0, epsilon / 2, rcond)
    )
    x, rank = vh.T.conj() @ (weights[:, None] * (u.T.conj() @ sides)), np.count_nonzero(weights)
    residuals = (abs(sides - a @ x) ** 2).sum(0).astype(real_type(T))
    residuals = residuals[: len(residuals) if rank == n and m > n else 0]
    return (
        (x if b.ndim == 2 else x[:, 0]).astype(T),
        residuals,
        np.int32(rank),
        s.astype(real_type(T)),
    )


def matrix_rank(A, tol=None, hermitian=False):  # noqa: N803
    a = _pyk.array(A)
    if a.ndim < 2:
        return np.int64(a.any())
    s = svdvals(a)
    usual = s.max(-1, keepdims=True, initial=0) * (max(a.shape[-2:]) * np.finfo(s.dtype).eps)
    return np.count_nonzero(s > (usual if tol is None else tol), -1)


def cond(x, p=None):
    if p is None or p == 2:
        s = svdvals(x)
        ratio = s.max(-1) / s.min(-1)
        return np.where(np.isnan(ratio), math.inf, ratio)
    return np.linalg.norm(x, p, (-2, -1)) * np.linalg.norm(inv(x), p, (-2, -1))


def matrix_power(a, n):
    a = squares(a)
    base = a.copy()
    if a.dtype.kind not in ("f", "c") and not _pyk.is_known(n):
        _pyk.check(n >= 0, "ValueError", "a negative power of integers must be a constant")
    elif n < 0:
        base = inv(a)
    result, rest = (
        np.broadcast_to(np.eye(a.shape[-1], dtype=base.dtype), a.shape).copy(),
        abs(int(n)),
    )
    while rest > 0:
        if rest % 2 == 1:
            result[...] = result @ base
        rest //= 2
        if rest > 0:
            base[...] = base @ base
    return result


def diagonal(x, /, *, offset=0):
    return np.diagonal(x, offset, -2, -1)


def trace(x, /, *, offset=0, dtype=None):
    return np.trace(x, offset, -2, -1, dtype)
