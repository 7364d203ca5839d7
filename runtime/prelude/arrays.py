"""Loops over whole arrays and tuples, run by one thread."""

import _pyk
import numpy as np


def fill(target, value):
    for i in range(len(target)):
        target[i] = value


def assign_items(target, values):
    fits = len(values) == len(target) or len(values) == 1
    _pyk.check(fits, "ValueError", "cannot broadcast %d values to %d", len(values), len(target))
    if len(values) == 1:
        fill(target, values[0])
    else:
        for i, value in enumerate(values):
            target[i] = value


def copy(target, source):
    """The two have one shape, and the order of the stores does not matter."""
    for i in range(len(target)):
        if target.ndim == 1:
            target[i] = source[i]
        else:
            copy(target[i], source[i])


def fill_picked(target, before, picks, after, value):
    for i in picks.flat:
        target[(*before, i, *after)] = value


def fill_masked(target, before, mask, after, value):
    for index, is_picked in np.ndenumerate(mask):
        if is_picked:
            target[(*before, *index, *after)] = value


def index_number(number, key):
    return _pyk.array(number)[key]


def is_in_range(value, numbers):
    start, stop, step = numbers.start, numbers.stop, numbers.step
    inside = start <= value < stop if step > 0 else stop < value <= start
    return inside and (value - start) % step == 0


def index_in_tuple(values, wanted):
    for i, value in enumerate(values):
        if value == wanted:
            return i
    raise ValueError("tuple.index(x): x not in tuple")


def count_in_tuple(values, wanted):
    count = 0
    for value in values:
        count += value == wanted
    return count


def show_items(a, is_long, indent):
    """Of a long array, NumPy shows three items at each end of each axis."""
    if not isinstance(a, np.ndarray):
        print(a, end="")
        return
    is_cut = is_long and len(a) > 6
    print("[", end="")
    for i in _pyk.steps(7 if is_cut else len(a)):
        if i and a.ndim == 1:
            print(" ", end="")
        elif i:
            print("\n" if a.ndim == 2 else "\n\n", end=indent)
        if is_cut and i == 3:
            print("...", end="")
        else:
            show_items(a[len(a) - 7 + i if is_cut and i > 3 else i], is_long, indent + " ")
    print("]", end="")


def show(a):
    show_items(a[()], a.size > 1000, " ")
