"""Loops over whole arrays and tuples, run by one thread."""

import _pyk


def fill(target, value):
    if target.ndim == 0:
        target[()] = value
    else:
        for i in range(len(target)):
            target[i] = value


def assign_tuple(target, values):
    if target.ndim > 1:
        for row in target:
            row[:] = values
        return
    fits = len(values) == len(target) or len(values) == 1
    _pyk.check(fits, "ValueError", "cannot store %d values in %d", len(values), len(target))
    if len(values) == 1:
        fill(target, values[0])
    else:
        for i, value in enumerate(values):
            target[i] = value


def assign_array(target, source):
    if source.ndim == 0:
        fill(target, source[()])
    elif source.ndim < target.ndim:
        fill(target, source)
    else:
        count = len(target)
        fits = len(source) == count or len(source) == 1
        _pyk.check(fits, "ValueError", "cannot store %d values in %d", len(source), count)
        # Where the two overlap, as in a[1:] = a[:-1], go in the direction that reads first.
        ahead = (target.ctypes.data > source.ctypes.data) == (target.strides[0] > 0)
        for step in range(count):
            i = count - 1 - step if ahead else step
            target[i] = source[i if len(source) == count else 0]


def is_in_range(value, numbers):
    start, stop, step = numbers.start, numbers.stop, numbers.step
    inside = start <= value < stop if step > 0 else stop < value <= start
    return inside and (value - start) % step == 0


def is_in_array(value, array):
    for element in array.flat:
        if element == value:
            return True
    return False


def index_in_tuple(values, wanted):
    for i, value in enumerate(values):
        if value == wanted:
            return i
    raise ValueError("tuple.index(x): x not in tuple")
