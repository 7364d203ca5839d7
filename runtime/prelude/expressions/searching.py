"""Looking values up in a sorted vector."""

import _pyk
import numpy as np


def for_each(values, function):
    if isinstance(values, (np.number, bool)):
        return function(values)
    values = _pyk.array(values)
    return _pyk.tabulate(values.shape, lambda *index: function(_pyk.at(values, index)))


def searchsorted(a, v, side="left", sorter=None):
    a = _pyk.array(a) if sorter is None else _pyk.array(a)[sorter]
    return for_each(v, lambda value: np.int64(np.searchsorted(a, value, side)))


def digitize(x, bins, right=False):
    edges = _pyk.array(bins)
    falls = (edges[:-1] > edges[1:]).any()
    is_monotonic = not (falls and (edges[:-1] < edges[1:]).any())
    _pyk.check(is_monotonic, "ValueError", "bins must be monotonically increasing or decreasing")
    ordered = _pyk.tabulate(len(edges), lambda i: edges[len(edges) - 1 - i if falls else i])
    places = searchsorted(ordered, x, "left" if _pyk.constant(right, "right") else "right")
    return np.where(falls, len(edges) - places, places)


def interp(x, xp, fp, left=None, right=None):
    xp, fp = _pyk.array(xp), _pyk.array(fp)
    _pyk.check(len(xp) == len(fp), "ValueError", "fp and xp are not of the same length")
    _pyk.check(len(xp) > 0, "ValueError", "array of sample points is empty")
    T = np.result_type(fp, np.float64)

    def interpolate(value):
        value = np.float64(value)
        i = np.searchsorted(xp, value, "right") - 1
        if value != value:
            return T(value) if len(xp) > 1 else T(fp[0])
        if i < 0:
            return T(fp[0] if left is None else left)
        if value == xp[i]:
            return T(fp[i])
        if i == len(xp) - 1:
            return T(fp[i] if right is None else right)
        slope = (T(fp[i + 1]) - fp[i]) / (np.float64(xp[i + 1]) - xp[i])
        return slope * (value - xp[i]) + fp[i]

    return for_each(x, interpolate)
