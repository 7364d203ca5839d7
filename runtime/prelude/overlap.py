"""`target[...] = source` where the two may share memory.

NumPy acts as if the source were read in full first. A thread has no room for a copy, so the
elements are moved in an order that reads each one before it is overwritten. Element i must move
before the one whose target holds i's source; these dependencies form chains and cycles.
"""

import _pyk
import numpy as np
from arrays import copy
from numba import cuda


def byte_range(view):
    low = high = np.int64(view.ctypes.data)
    for extent, stride in zip(view.shape, view.strides):  # noqa: B905
        low += min((extent - 1) * stride, 0)
        high += max((extent - 1) * stride, 0)
    return low, high + view.itemsize


def address_of(view, position):
    return np.int64(_pyk.element(view, position).ctypes.data)


def position_at(view, address):
    """The position in C order of the element that holds the byte at `address`, or -1."""
    rest = address - byte_range(view)[0]
    position = done = 0
    for _ in range(view.ndim):
        # The remaining axis with the widest stride, and what a step along it adds to the position.
        axis, widest, weight, inner = 0, -1, 0, 1
        for candidate in range(view.ndim - 1, -1, -1):
            if not done >> candidate & 1 and abs(view.strides[candidate]) > widest:
                axis, widest, weight = candidate, abs(view.strides[candidate]), inner
            inner *= view.shape[candidate]
        done |= 1 << axis
        last = view.shape[axis] - 1
        steps = min(max(rest // widest, 0), last)
        rest -= steps * widest
        position += weight * (steps if view.strides[axis] > 0 else last - steps)
    return position if 0 <= rest < view.itemsize else -1


def successor(target, source, i):
    return position_at(target, address_of(source, i))


def move_chains(target, source):
    """Returns how many elements were moved."""
    moved = 0
    for start in range(target.size):
        i = start if position_at(source, address_of(target, start)) < 0 else -1
        while i >= 0:
            target.flat[i] = source.flat[i]
            moved += 1
            i = successor(target, source, i)
    return moved


def move_cycles(target, source):
    saved = cuda.local.array(1, source.dtype)
    for start in range(target.size):
        # Each cycle is moved once, from its lowest position.
        last = i = start
        while (i := successor(target, source, i)) > start:
            last = i
        if i == start:
            saved[0] = source.flat[last]
            while i != last:
                target.flat[i] = source.flat[i]
                i = successor(target, source, i)
            target.flat[last] = saved[0]


def move_unequal_items(target, source):
    """With different item sizes, an element may share memory only with its own source."""
    for i in range(target.size):
        if target.itemsize < source.itemsize:
            other = position_at(source, address_of(target, i))
        else:
            other = position_at(target, address_of(source, i))
        _pyk.check(other in (-1, i), "ValueError", "arrays of different item sizes overlap")
    for i in range(target.size):
        target.flat[i] = source.flat[i]


def copy_safely(target, source, first_targets, distinct_sources):
    """The last two are `target` and `source` without the repeats of broadcasting."""
    low, high = byte_range(target)
    source_low, source_high = byte_range(source)
    if high <= source_low or source_high <= low or target.size == 0:
        copy(target, source)
        return
    if target.itemsize != source.itemsize:
        move_unequal_items(first_targets, distinct_sources)
    elif move_chains(first_targets, distinct_sources) < first_targets.size:
        move_cycles(first_targets, distinct_sources)
    if first_targets.size < target.size:
        copy(target, np.broadcast_to(first_targets, target.shape))
