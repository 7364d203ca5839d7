"""The functions of SciPy that NumPy programs most often borrow."""

import math

import _pyk
import expressions.factors as factors
import numpy as np
from expressions.arranging import axes_of, replaced
from expressions.linalg import result_type, squares
from expressions.signals import source_of


def distances(a, b, metric, p):
    """Between the vectors along the last axes."""
    if metric == "euclidean" or metric == "sqeuclidean":
        squared = np.square(a - b).sum(-1)
        return np.sqrt(squared) if metric == "euclidean" else squared
    if metric == "cityblock" or metric == "chebyshev":
        return abs(a - b).sum(-1) if metric == "cityblock" else abs(a - b).max(-1, initial=0)
    if metric == "minkowski":
        return (abs(a - b) ** p).sum(-1) ** (1 / p)
    if metric == "hamming":
        return (a != b).mean(-1)
    if metric == "correlation":
        return distances(a - a.mean(-1, keepdims=True), b - b.mean(-1, keepdims=True), "cosine", p)
    if metric != "cosine":
        _pyk.refuse(
            "this `metric` is not supported", "write it with `a[:, None] - b` and `.sum(-1)`"
        )
    lengths = np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1)
    return 1 - np.clip((a * b).sum(-1) / lengths, -1, 1)


def cdist(XA, XB, metric="euclidean", *, p=2.0):  # noqa: N803
    a, b = np.asarray(XA, float), np.asarray(XB, float)
    if a.ndim != 2 or b.ndim != 2:
        _pyk.refuse("this needs matrices, with a row for each point", "write `x[:, None]`")
    message = "XA and XB must have the same number of columns (i.e. feature dimension.)"
    _pyk.check(a.shape[1] == b.shape[1], "ValueError", message)
    return distances(a[:, None], _pyk.same_extent(b, 1, a.shape[1]), metric, p)


def pdist(X, metric="euclidean", *, p=2.0):  # noqa: N803
    return cdist(X, X, metric, p=p)[np.triu_indices(len(X), 1)]


def squareform(X):  # noqa: N803
    if X.ndim == 2:
        _pyk.check(np.array_equal(X, X.T), "ValueError", "Distance matrix 'X' must be symmetric.")
        _pyk.check(not np.diag(X).any(), "ValueError", "Distance matrix 'X' diagonal must be zero.")
        return X[np.triu_indices(len(X), 1)]
    n = max(math.ceil(math.sqrt(2 * len(X))), 1)
    _pyk.check(n * (n - 1) == 2 * len(X), "ValueError", "Incompatible vector size.")

    def element(i, j):
        low, high = min(i, j), max(i, j)
        return X.dtype.type(0) if i == j else X[low * (2 * n - low - 3) // 2 + high - 1]

    return _pyk.tabulate((n, n), element)


def softmax(x, axis=None):
    parts = np.exp(_pyk.array(x) - np.max(x, axis, keepdims=True))
    return parts / parts.sum(axis, keepdims=True)


def shifted_down(x, axis):
    x = np.asarray(x, np.result_type(_pyk.array(x), 1.0))
    top = x.max(axis, keepdims=True, initial=-math.inf)
    return x, np.where(np.isfinite(top), top, 0)


def log_softmax(x, axis=None):
    x, top = shifted_down(x, axis)
    return x - top - np.log(np.exp(x - top).sum(axis, keepdims=True))


def logsumexp(a, axis=None, *, keepdims=False):
    x, top = shifted_down(a, axis)
    return np.log(np.exp(x - top).sum(axis, keepdims=keepdims)) + top.sum(axis, keepdims=keepdims)


def solve_triangular(a, b, *, lower=False):
    a, b = squares(a), _pyk.array(b)
    _pyk.check(len(a) == len(b), "ValueError", "shapes of a and b are incompatible")
    _pyk.check(np.diag(a).all(), "LinAlgError", "singular matrix")
    x, way = b.astype(result_type(a, b)), -1 if lower else 1
    factors.substitute(a[::way, ::way], (x if x.ndim == 2 else x[:, None])[::way])
    return x


def cholesky(a, lower=False):
    return np.linalg.cholesky(a, upper=not lower)


def filtered(a, weights, shape, starts, mode, outside):
    """At each index, the sum of the weights times the window of `a` that starts so far from it."""
    T = np.result_type(a, weights)

    def term(index, offset):
        at = tuple(i + start + k for i, start, k in zip(index, starts, offset))
        if mode != "constant":
            return _pyk.at(a, tuple(source_of(i, n, mode) for i, n in zip(at, a.shape)))
        return (
            _pyk.at(a, at)
            if all(0 <= i < n for i, n in zip(at, a.shape))
            else a.dtype.type(outside)
        )

    def element(*index):
        return _pyk.tabulate(weights.shape, lambda *k: T(term(index, k)) * _pyk.at(weights, k)).sum(
            None, T
        )

    return _pyk.tabulate(shape, element)


def correlated(a, weights, mode, boundary, outside, lean):
    if a.ndim != weights.ndim:
        _pyk.refuse("these arrays differ in rank", "add the missing axis with `a[None]`")
    if boundary not in ("fill", "wrap", "symm") or mode not in ("full", "same", "valid"):
        _pyk.refuse("this `mode` or `boundary` is not known", 'write "full", "same" or "valid"')
    sizes, beyond = (
        tuple(zip(a.shape, weights.shape)),
        "constant" if boundary == "fill" else "wrap" if boundary == "wrap" else "symmetric",
    )
    if mode == "full":
        shape, starts = tuple(n + k - 1 for n, k in sizes), tuple(1 - k for _, k in sizes)
    elif mode == "same":
        shape, starts = a.shape, tuple(-((k - lean) // 2) for _, k in sizes)
    else:
        fits = all(n >= k for n, k in sizes) or all(n <= k for n, k in sizes)
        message = "For 'valid' mode, one must be at least as large as the other in every dimension"
        _pyk.check(fits, "ValueError", message)
        shape, starts = (
            tuple(abs(n - k) + 1 for n, k in sizes),
            tuple(min(n - k, 0) for n, k in sizes),
        )
    return filtered(a, weights, shape, starts, beyond, outside)


def convolve2d(in1, in2, mode="full", boundary="fill", fillvalue=0):
    return correlated(_pyk.array(in1), np.flip(in2), mode, boundary, fillvalue, 0)


def correlate2d(in1, in2, mode="full", boundary="fill", fillvalue=0):
    return correlated(_pyk.array(in1), _pyk.array(in2).conj(), mode, boundary, fillvalue, 1)


def convolve(in1, in2, mode="full", method="auto"):
    return convolve2d(in1, in2, mode)


def correlate(in1, in2, mode="full", method="auto"):
    return convolve2d(in1, np.flip(in2).conj(), mode)


def padding_for(mode):
    """`np.pad`'s name for a mode of `scipy.ndimage`."""
    if mode not in ("reflect", "mirror", "nearest", "wrap", "constant"):
        _pyk.refuse(
            "this `mode` is not supported",
            'use "reflect", "mirror", "nearest", "wrap" or "constant"',
        )
    return (
        "symmetric"
        if mode == "reflect"
        else "reflect"
        if mode == "mirror"
        else "edge"
        if mode == "nearest"
        else mode
    )


def image_filter(image, weights, starts, mode, cval):
    """It works in double precision, and gives the image's dtype."""
    if image.ndim != weights.ndim:
        _pyk.refuse("the weights must have the image's rank", "add the missing axis with `w[None]`")
    wide = np.asarray(image, np.result_type(image, np.float64))
    return filtered(wide, weights, image.shape, starts, padding_for(mode), cval).astype(image.dtype)


def correlate_image(input, weights, *, mode="reflect", cval=0.0):
    weights = np.asarray(weights, float)
    return image_filter(input, weights, tuple(-(k // 2) for k in weights.shape), mode, cval)


def convolve_image(input, weights, *, mode="reflect", cval=0.0):
    weights = np.flip(np.asarray(weights, float))
    return image_filter(input, weights, tuple(-((k - 1) // 2) for k in weights.shape), mode, cval)


def along_axis(weights, axis, ndim):
    return weights[replaced((None,) * ndim, _pyk.axis(axis, ndim), slice(None))]


def correlate1d(input, weights, axis=-1, *, mode="reflect", cval=0.0):
    return correlate_image(
        input, along_axis(_pyk.array(weights), axis, input.ndim), mode=mode, cval=cval
    )


def convolve1d(input, weights, axis=-1, *, mode="reflect", cval=0.0):
    return convolve_image(
        input, along_axis(_pyk.array(weights), axis, input.ndim), mode=mode, cval=cval
    )


def gaussian_filter1d(input, sigma, axis=-1, *, mode="reflect", cval=0.0, truncate=4.0):
    radius = int(truncate * sigma + 0.5)
    weights = np.exp(-0.5 / max(float(sigma) ** 2, 1e-300) * np.arange(-radius, radius + 1) ** 2)
    return correlate1d(input, weights / weights.sum(), axis, mode=mode, cval=cval)


def gaussian_filter(input, sigma, *, mode="reflect", cval=0.0, truncate=4.0):
    for axis in _pyk.unrolled(axes_of(None, input.ndim)):
        own = sigma if np.isscalar(sigma) else sigma[axis]
        input = gaussian_filter1d(input, own, axis, mode=mode, cval=cval, truncate=truncate)
    return input


def uniform_filter1d(input, size, axis=-1, *, mode="reflect", cval=0.0):
    sums = correlate1d(input.astype(float), np.ones(size), axis, mode=mode, cval=cval)
    return (sums / size).astype(input.dtype)


def uniform_filter(input, size=3, *, mode="reflect", cval=0.0):
    for axis in _pyk.unrolled(axes_of(None, input.ndim)):
        own = size if np.isscalar(size) else size[axis]
        input = uniform_filter1d(input, own, axis, mode=mode, cval=cval)
    return input
