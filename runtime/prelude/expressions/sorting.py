"""Stable sorts along an axis. Long rows go to the kernels of radix.py, and others are merged."""

import math

import _pyk
import numpy as np
import radix
from expressions.arranging import flat_if_no_axis
from numba import prange
from reductions import sorts_before

RUN = 16  # so many neighbours are ordered by counting, before runs are merged
SHORTEST_FOR_RADIX = 8192


def rank_in_run(row, i):
    x, start = row[i], i - i % RUN
    rank = start
    for j in _pyk.steps(start, min(start + RUN, len(row))):
        rank += int(not sorts_before(x, row[j]) if j < i else sorts_before(row[j], x))
    return rank


def rank_in_pair(row, i, width):
    """Where `row[i]` comes once its run of that width is merged with the neighbouring one."""
    x, is_second = row[i], i & width != 0
    pair = i & -2 * width
    other = pair if is_second else min(pair + width, len(row))
    low, high = other, min(other + width, len(row))
    while low < high:
        middle = low + high >> 1
        if not sorts_before(x, row[middle]) if is_second else sorts_before(row[middle], x):
            low = middle + 1
        else:
            high = middle
    return pair + (i & width - 1) + low - other


def merge_rows(rows, order):
    """Every element finds its own place, so each pass is one parallel step."""
    count, n = rows.shape
    keys = _pyk.workspace((2, count, n), rows.dtype)
    places = None if order is None else _pyk.workspace((2, count, n), np.int64)
    for r in prange(count):
        for i in prange(n):
            rank = rank_in_run(rows[r], i)
            keys[0, r, rank] = rows[r, i]
            if order is not None:
                places[0, r, rank] = i
    side, width = 0, RUN
    while width < n:
        for r in prange(count):
            for i in prange(n):
                rank = rank_in_pair(keys[side, r], i, width)
                keys[1 - side, r, rank] = keys[side, r, i]
                if order is not None:
                    places[1 - side, r, rank] = places[side, r, i]
        side, width = 1 - side, 2 * width
    if order is None:
        rows[...] = keys[side]
    else:
        order[...] = places[side]


def radix_pass(keys, places, shift, new_keys, new_places):
    count, n = keys.shape
    tiles = -(-n // (radix.THREADS * radix.items_per_thread(keys)))
    counts = np.empty((count, radix.DIGITS, tiles), np.int32)
    radix.count_digits[count * tiles, radix.THREADS](keys, shift, counts)
    ends = np.cumsum(counts.reshape(count, radix.DIGITS * tiles), 1, np.int32).reshape(counts.shape)
    arguments = (keys, places, shift, ends, new_keys, new_places)
    radix.move_by_digit[count * tiles, radix.THREADS](*arguments)


def radix_rows(rows, order):
    keys = rows.view(np.uint8) if rows.dtype.kind == "b" else rows
    places = None if order is None else _pyk.tabulate(rows.shape, lambda r, i: np.int32(i))
    spare_keys, spare_places = np.empty_like(keys), None if order is None else np.empty_like(places)
    for shift in _pyk.steps(0, 8 * keys.itemsize, 16):
        radix_pass(keys, places, shift, spare_keys, spare_places)
        radix_pass(spare_keys, spare_places, (shift + 8) % (8 * keys.itemsize), keys, places)
    if order is not None:
        order[...] = places


def sort_rows(rows, order):
    """Sorts `rows`; or, if there is an `order`, fills that and leaves them undefined."""
    n = rows.shape[1]
    if rows.dtype.kind != "c" and _pyk.sorts_by_radix(SHORTEST_FOR_RADIX <= n < 2**31):
        if rows.size > 0:
            radix_rows(rows, order)
    else:
        merge_rows(rows, order)


def along_last_axis(a, axis, wants_order):
    a, axis = flat_if_no_axis(a, axis)
    moved = np.moveaxis(a, axis, -1)
    shape = (math.prod(moved.shape[:-1]), moved.shape[-1])
    keys = _pyk.workspace(moved.shape, a.dtype)
    keys[...] = moved
    result = _pyk.workspace(moved.shape, np.int64) if wants_order else keys
    sort_rows(keys.reshape(shape), result.reshape(shape) if wants_order else None)
    return result if axis == a.ndim - 1 else np.moveaxis(result, -1, axis).copy()


def sort(a, axis=-1, kind=None, *, stable=None):
    return along_last_axis(a, axis, False)


def argsort(a, axis=-1, kind=None, *, stable=None):
    return along_last_axis(a, axis, True)


def sort_in_place(a, axis=-1, kind=None, *, stable=None):
    a[...] = sort(a, axis)


def sort_complex(a):
    ordered = sort(a)
    is_small = ordered.dtype.kind in ("i", "u") and ordered.itemsize <= 2
    if ordered.dtype.kind == "c":
        return ordered
    return ordered.astype(np.complex64 if is_small else np.complex128)


def check_kth(a, kth, axis):
    a, axis = flat_if_no_axis(a, axis)
    n = a.shape[axis]
    for k in _pyk.unrolled(kth if np.ndim(kth) > 0 else (kth,)):
        fits = a.size == 0 or -n <= k < n
        _pyk.check(fits, "ValueError", "kth(=%d) out of bounds (%d)", k + n if k < 0 else k, n)


def partition(a, kth, axis=-1, kind="introselect"):
    check_kth(a, kth, axis)
    return sort(a, axis)


def argpartition(a, kth, axis=-1, kind="introselect"):
    check_kth(a, kth, axis)
    return argsort(a, axis)


def partition_in_place(a, kth, axis=-1, kind="introselect"):
    a[...] = partition(a, kth, axis)


def lexsort(keys, axis=-1):
    order = argsort(keys[0], axis)
    for key in keys[1:]:
        ranks = argsort(np.take_along_axis(_pyk.array(key), order, axis), axis)
        order = np.take_along_axis(order, ranks, axis)
    return order
