"""Medians and quantiles, which are read off sorted rows."""

import math

import _pyk
import numpy as np
from expressions.arranging import axes_of


def sorted_rows(a, axis):
    """The axes that are reduced become one, which is last."""
    axes = axes_of(axis, a.ndim)
    kept = tuple(k for k in range(a.ndim) if k not in axes)
    moved = a.transpose((*kept, *axes))
    if len(axes) != 1:
        moved = moved.reshape((*moved.shape[: len(kept)], math.prod(moved.shape[len(kept) :])))
    return np.sort(moved)


def summarised(a, axis, keepdims, skips_nans, leading, summarise):
    """The array of `summarise(row, n, index)`, for each index of `leading` and each row."""
    a = _pyk.array(a)
    rows = sorted_rows(a, axis)
    counts = np.asarray((rows == rows).sum(-1)) if skips_nans else None

    def element(*index):
        at = index[len(leading) :]
        row = rows[(*at, slice(None))]
        n = int(_pyk.at(counts, at)) if skips_nans else len(row)
        T = type(_pyk.like_result(lambda: summarise(row, n, index[: len(leading)])))
        if T.kind == "f" or T.kind == "c":
            if n == 0 or row[n - 1] != row[n - 1]:
                return T(math.nan)
        return summarise(row, n, index[: len(leading)])

    result = _pyk.tabulate((*leading, *rows.shape[:-1]), element)
    if not _pyk.constant(keepdims, "keepdims"):
        return result
    return np.expand_dims(result, tuple(len(leading) + k for k in axes_of(axis, a.ndim)))


def middle(row, n, index):
    T = row.dtype if row.dtype.kind in ("f", "c") else np.float64
    Wide = np.float32 if T.itemsize == 2 else T
    return T(row[n // 2] if n % 2 == 1 else T((Wide(row[n // 2 - 1]) + Wide(row[n // 2])) / 2))


def median(a, axis=None, out=None, overwrite_input=False, keepdims=False):
    return _pyk.store(out, summarised(a, axis, keepdims, False, (), middle))


def nanmedian(a, axis=None, out=None, overwrite_input=False, keepdims=False):
    return _pyk.store(out, summarised(a, axis, keepdims, True, (), middle))


def plotting_offset(method):
    """The alpha and beta of Hyndman and Fan."""
    if method == "hazen":
        return 0.5, 0.5
    if method == "weibull":
        return 0.0, 0.0
    if method == "median_unbiased":
        return 1 / 3, 1 / 3
    if method == "normal_unbiased":
        return 3 / 8, 3 / 8
    if method != "interpolated_inverted_cdf":
        _pyk.refuse("this `method` is not supported", 'use "linear", "nearest" or "inverted_cdf"')
    return 0.0, 1.0


def place_of(q, n, method):
    """Where that quantile is in a sorted row, perhaps between two elements."""
    place = (n - 1) * q
    if method == "linear":
        return place
    if method == "lower" or method == "higher" or method == "nearest":
        return (np.floor if method == "lower" else np.ceil if method == "higher" else np.rint)(
            place
        )
    if method == "midpoint":
        return (np.floor(place) + np.ceil(place)) / 2
    if method == "inverted_cdf":
        return np.ceil(n * q - 1)
    alpha, beta = plotting_offset(method)
    return n * q + (alpha + q * (1 - alpha - beta)) - 1


def interpolated(low, high, share):
    gap = high - low
    return np.where(share >= 0.5, high - gap * (1 - share), low + gap * share)


def quantiles(a, q, axis, method, keepdims, skips_nans, whole):
    is_pythons = isinstance(q, np.number) and not isinstance(q, np.generic)
    shares = np.true_divide(q, whole)
    is_valid = 0 <= shares <= 1 if np.isscalar(shares) else np.all((shares >= 0) & (shares <= 1))
    if whole == 1:
        _pyk.check(is_valid, "ValueError", "Quantiles must be in the range [0, 1]")
    else:
        _pyk.check(is_valid, "ValueError", "Percentiles must be in the range [0, 100]")
    if not skips_nans:
        is_filled = _pyk.count(_pyk.array(a), axis) > 0
        _pyk.check(is_filled, "IndexError", "index -1 is out of bounds for axis 0 with size 0")

    def pick(row, n, index):
        place = np.clip(
            place_of(shares if np.isscalar(shares) else _pyk.at(shares, index), n, method), 0, n - 1
        )
        below = int(np.int64(place))
        if method in ("lower", "higher", "nearest", "inverted_cdf"):
            return row[below]
        share = float(place - below) if is_pythons else place - below
        return interpolated(row[below], row[min(below + 1, n - 1)], share)

    return summarised(a, axis, keepdims, skips_nans, np.shape(shares), pick)


def quantile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False):
    return _pyk.store(out, quantiles(a, q, axis, method, keepdims, False, 1))


def percentile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False):
    return _pyk.store(out, quantiles(a, q, axis, method, keepdims, False, 100))


def nanquantile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False):
    return _pyk.store(out, quantiles(a, q, axis, method, keepdims, True, 1))


def nanpercentile(
    a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False
):
    return _pyk.store(out, quantiles(a, q, axis, method, keepdims, True, 100))
