"""Histograms. Each is a plain loop that adds to cells, which runs in parallel."""

import builtins
import math

import _pyk
import numpy as np
from expressions.arranging import flat


def tally(cells, weights, size):
    """A negative cell is left out."""
    if weights is None:
        counts = np.zeros(size, np.int64)
    else:
        counts = np.zeros(size, np.result_type(weights, np.float64))
    for i in range(len(cells)):
        if cells[i] >= 0:
            counts[np.uint64(cells[i])] += 1 if weights is None else weights[i]
    return counts


def bincount(x, /, weights=None, minlength=0):
    x = _pyk.array(x)
    if x.ndim != 1 or x.dtype.kind not in ("i", "u", "b"):
        _pyk.refuse("`bincount` needs a vector of integers", "use `.ravel()` and `.astype(int)`")
    cells = x.astype(np.int64, copy=False)
    _pyk.check(minlength >= 0, "ValueError", "'minlength' must not be negative")
    _pyk.check(
        cells.min(initial=0) >= 0, "ValueError", "'list' argument must have no negative elements"
    )
    if weights is not None:
        weights = _pyk.array(weights)
        message = "The weights and list don't have the same length."
        _pyk.check(len(weights) == len(x), "ValueError", message)
    return tally(cells, weights, max(int(cells.max(initial=-1)) + 1, int(minlength)))


def outer_edges(a, span):
    if span is not None:
        first, last = span
        _pyk.check(
            not first > last, "ValueError", "max must be larger than min in range parameter."
        )
    elif len(a) == 0:
        first, last = a.dtype.type(0), a.dtype.type(1)
    else:
        first, last = a.min(), a.max()
    _pyk.check(np.isfinite(first) and np.isfinite(last), "ValueError", "the range is not finite")
    margin = 0.5 if first == last else 0.0
    return first - margin, last + margin


def edges_of(a, bins, span, dtype):
    if isinstance(bins, str):
        _pyk.refuse("the number of bins cannot be chosen by a rule", "give a number, or the edges")
    if not np.isscalar(bins):
        edges = np.array(bins)
        message = "`bins` must increase monotonically, when an array"
        _pyk.check(not np.any(edges[:-1] > edges[1:]), "ValueError", message)
        return edges
    _pyk.check(bins > 0, "ValueError", "`bins` must be positive, when an integer")
    first, last = outer_edges(a, span)
    T = np.result_type(first, last, a) if dtype is None else dtype
    return np.linspace(first, last, bins + 1, dtype=T)


def even_bin(x, edges):
    """The guess can be one off, where rounding meets an edge."""
    n = len(edges) - 1
    guess = np.clip(np.int32((x - edges[0]) * (n / (edges[n] - edges[0]))), 0, n - 1)
    at = np.uint32(guess)
    return guess - np.int32(x < edges[at]) + np.int32((x >= edges[at + 1]) & (guess != n - 1))


def bins_of(a, edges, are_even):
    """The last bin includes its end, and what is outside gets -1."""

    def bin_of(i):
        x, last = a[i], len(edges) - 1
        at = even_bin(x, edges) if are_even else min(np.searchsorted(edges, x, "right"), last) - 1
        return np.where((x >= edges[0]) & (x <= edges[last]), at, -1)

    return _pyk.tabulate(len(a), bin_of)


def samples_of(a):
    a = flat(a)
    return a.astype(np.uint8) if a.dtype.kind == "b" else a


def histogram_bin_edges(a, bins=10, range=None, weights=None):
    return edges_of(samples_of(a), bins, range, None)


def histogram(a, bins=10, range=None, density=None, weights=None):
    x = samples_of(a)
    if weights is not None:
        _pyk.check(
            np.shape(weights) == np.shape(a),
            "ValueError",
            "weights should have the same shape as a.",
        )
        weights = flat(weights)
    edges = edges_of(x, bins, range, None)
    counts = tally(bins_of(x, edges, np.isscalar(bins)), weights, len(edges) - 1)
    counts = counts if weights is None else counts.astype(weights.dtype)
    if density is not None and _pyk.constant(density, "density"):
        return counts / np.diff(edges).astype(float) / counts.sum(), edges
    return counts, edges


def joint_histogram(columns, bins, spans, density, weights):
    edges, cells = (), np.int64(0)
    for k in _pyk.unrolled(range(len(columns))):
        x, own = columns[k], bins if np.isscalar(bins) else bins[k]
        edges = (*edges, edges_of(x, own, None if spans is None else spans[k], None))
        at = bins_of(x, edges[k], False)
        cells = np.where((cells < 0) | (at < 0), -1, cells * (len(edges[k]) - 1) + at)
    shape = tuple(len(each) - 1 for each in edges)
    counts = tally(cells, None if weights is None else flat(weights), math.prod(shape))
    counts = counts.astype(float).reshape(shape)
    if density is not None and _pyk.constant(density, "density"):
        return counts / math.prod(np.ix_(*(np.diff(each) for each in edges))) / counts.sum(), edges
    return counts, edges


def histogram2d(x, y, bins=10, range=None, density=None, weights=None):
    _pyk.check(len(x) == len(y), "ValueError", "x and y must have the same length.")
    is_shared = isinstance(bins, np.ndarray) or (not np.isscalar(bins) and len(bins) != 2)
    T = np.result_type(flat(x), flat(y))
    columns = (np.asarray(x, T), np.asarray(y, T))
    counts, edges = joint_histogram(
        columns, (bins, bins) if is_shared else bins, range, density, weights
    )
    return counts, edges[0], edges[1]


def histogramdd(sample, bins=10, range=None, density=None, weights=None):
    if isinstance(sample, np.ndarray):
        given = (
            len(bins) if not np.isscalar(bins) else sample.shape[1] if range is None else len(range)
        )
        count = _pyk.constant(given, "the number of columns")
        message = "The dimension of bins must be equal to the dimension of the sample x."
        _pyk.check(sample.shape[1] == count, "ValueError", message)
        sample = [sample[:, k] for k in builtins.range(count)]
    counts, edges = joint_histogram(
        [flat(column) for column in sample], bins, range, density, weights
    )
    return counts, list(edges)


def packbits(a, /, axis=None, bitorder="big"):
    bits = np.moveaxis(flat(a) if axis is None else a, 0 if axis is None else axis, -1)
    n = bits.shape[-1]

    def byte(*index):
        value = 0
        for k in _pyk.steps(min(8, n - 8 * index[-1])):
            is_set = _pyk.at(bits, (*index[:-1], 8 * index[-1] + k)) != 0
            value |= int(is_set) << (7 - k if bitorder == "big" else k)
        return np.uint8(value)

    return np.moveaxis(
        _pyk.tabulate((*bits.shape[:-1], (n + 7) // 8), byte), -1, 0 if axis is None else axis
    )


def unpackbits(a, /, axis=None, bitorder="big"):
    packed = np.moveaxis(flat(a) if axis is None else a, 0 if axis is None else axis, -1)

    def bit(*index):
        place, k = divmod(index[-1], 8)
        return (
            _pyk.at(packed, (*index[:-1], place)) >> np.uint8(7 - k if bitorder == "big" else k) & 1
        )

    bits = _pyk.tabulate((*packed.shape[:-1], 8 * packed.shape[-1]), bit)
    return np.moveaxis(bits, -1, 0 if axis is None else axis)
