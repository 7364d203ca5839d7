"""Functions that apply operators for their caller, and so are typed by their caller's rules."""

import _pyk
import numpy as np


def sum_of_items(iterable, /, start=0):
    for x in iterable:
        start = start + x
    return start


def product(values, *, start=1):
    for value in _pyk.unrolled(values):
        start = start * value
    return start


def is_in_array(value, array):
    for element in array.flat:
        if element == value:
            return True
    return False


def part(operand, key):
    return operand[key] if isinstance(operand, np.ndarray) else operand


def map_into(function, out, x, y=None):
    """The inputs are scalars, or arrays with the shape of `out`."""
    if out.ndim == 0:
        out[()] = function(part(x, ())) if y is None else function(part(x, ()), part(y, ()))
        return
    for i in range(len(out)):
        if out.ndim > 1:
            map_into(function, out[i], part(x, i), part(y, i))
        else:
            out[i] = function(part(x, i)) if y is None else function(part(x, i), part(y, i))


def attribute_or(x, name, default):
    return getattr(x, name) if hasattr(x, name) else default


def count(start=0, step=1):
    _pyk.check(step != 0, "ValueError", "the step of `count` cannot be 0 here")
    return range(start, 2**62 if step > 0 else -(2**62), step)
