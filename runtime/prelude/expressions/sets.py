"""Distinct values, found by sorting."""

from collections import namedtuple

import _pyk
import numpy as np
from expressions.arranging import flat

UniqueAllResult = namedtuple("UniqueAllResult", "values indices inverse_indices counts")
UniqueCountsResult = namedtuple("UniqueCountsResult", "values counts")
UniqueInverseResult = namedtuple("UniqueInverseResult", "values inverse_indices")


def starts_of_runs(ordered, equal_nan):
    def is_first(i):
        x, y = ordered[max(i - 1, 0)], ordered[i]
        if ordered.ndim > 1:
            return (i == 0) | (x != y).any()
        return (i == 0) | (x != y) & ((x == x) | (not equal_nan))

    return _pyk.tabulate(len(ordered), is_first)


def order_of_rows(a):
    table = a.reshape(len(a), _pyk.count(a, tuple(range(1, a.ndim))))
    return np.lexsort(table.T[::-1]) if table.shape[1] > 0 else np.arange(len(a))


def inverse_of(order, is_first):
    inverse = np.empty_like(order)
    inverse[order] = np.cumsum(is_first) - 1
    return inverse


def unique(
    ar,
    return_index=False,
    return_inverse=False,
    return_counts=False,
    axis=None,
    *,
    equal_nan=True,
    sorted=True,
):
    a = _pyk.array(ar)
    items = flat(a) if axis is None else np.moveaxis(a, axis, 0)
    needs_order = _pyk.constant(return_index or return_inverse, "return_index") or items.ndim > 1
    order = (
        (np.argsort(items) if items.ndim == 1 else order_of_rows(items)) if needs_order else None
    )
    ordered = items[order] if needs_order else np.sort(items)
    is_first = starts_of_runs(ordered, equal_nan)
    starts = np.flatnonzero(is_first)
    results = (ordered[starts] if axis is None else np.moveaxis(ordered[starts], 0, axis),)
    if return_index:
        results = (*results, order[starts])
    if return_inverse:
        inverse = inverse_of(order, is_first)
        results = (*results, inverse.reshape(a.shape) if axis is None else inverse)
    if _pyk.constant(return_counts, "return_counts"):
        last = len(starts) - 1
        ends = _pyk.tabulate(
            len(starts), lambda i: starts[i + 1] if i < last else np.int64(len(items))
        )
        results = (*results, ends - starts)
    return results if len(results) > 1 else results[0]


def unique_values(x):
    return unique(x, equal_nan=False)


def unique_counts(x):
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x):
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_all(x):
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def isin(element, test_elements, assume_unique=False, invert=False, *, kind=None):
    values, wanted = _pyk.array(element), flat(test_elements)
    if not isinstance(test_elements, (np.ndarray, range, _pyk.growing_list)):
        return np.asarray((values[..., None] == wanted).any(-1) != invert)
    ordered = np.sort(wanted)

    def is_found(*index):
        x = _pyk.at(values, index)
        place = np.searchsorted(ordered, x)
        return np.bool_(place < len(ordered) and ordered[place] == x) != invert

    return np.asarray(_pyk.tabulate(values.shape, is_found))


def in1d(ar1, ar2, assume_unique=False, invert=False):
    return isin(flat(ar1), ar2, assume_unique, invert)


def union1d(ar1, ar2):
    return unique(np.concatenate((ar1, ar2), None))


def intersect1d(ar1, ar2, assume_unique=False):
    values = unique(ar1)
    return values[isin(values, ar2)].astype(np.result_type(values, _pyk.array(ar2)), copy=False)


def setdiff1d(ar1, ar2, assume_unique=False):
    values = flat(ar1) if _pyk.constant(assume_unique, "assume_unique") else unique(ar1)
    return values[~isin(values, ar2)]


def setxor1d(ar1, ar2, assume_unique=False):
    return np.sort(np.concatenate((setdiff1d(ar1, ar2), setdiff1d(ar2, ar1))))
