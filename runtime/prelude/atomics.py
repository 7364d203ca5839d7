"""The atomics that the hardware lacks, as compare-and-swap loops on a pointer to one element."""

import math

from numba import cuda, uint32, uint64


def same_bits(a, b):
    if a.dtype.itemsize == 4:
        return a.view(uint32) == b.view(uint32)
    return a.view(uint64) == b.view(uint64)


def update(cell, combine):
    old = cell[0]
    while True:
        seen = cuda.atomic.cas(cell, 0, old, combine(old))
        if same_bits(seen, old):
            return old
        old = seen


def replace_while(cell, value, should_replace):
    old = cell[0]
    while should_replace(old):
        seen = cuda.atomic.cas(cell, 0, old, value)
        if same_bits(seen, old):
            break
        old = seen
    return old


def subtract(cell, value):
    return update(cell, lambda old: old - value)


def increment(cell, limit):
    return update(cell, lambda old: uint64(0) if old >= limit else old + uint64(1))


def decrement(cell, limit):
    return update(cell, lambda old: limit if old == 0 or old > limit else old - uint64(1))


def minimum(cell, value):
    return replace_while(cell, value, lambda old: value < old)


def maximum(cell, value):
    return replace_while(cell, value, lambda old: value > old)


def nan_minimum(cell, value):
    return replace_while(cell, value, lambda old: not (math.isnan(value) or value >= old))


def nan_maximum(cell, value):
    return replace_while(cell, value, lambda old: not (math.isnan(value) or value <= old))
