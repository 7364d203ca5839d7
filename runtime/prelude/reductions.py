"""Reductions and searches, run by one thread, with Numba's types and order of operations."""

import _pyk
import numpy as np


def elements(a):
    return _pyk.in_memory_order(a).flat


def accumulator(a, start):
    """`start` in the type that sums of `a` have."""
    value = a.dtype.type(start)
    if isinstance(value, np.unsignedinteger):
        return np.uint64(value)
    return np.int64(value) if isinstance(value, (np.integer, bool)) else value


def is_nan(x):
    return x != x


def squared_magnitude(x):
    if isinstance(x, np.complexfloating):
        return (x * x.conjugate()).real
    return x * x


def total(a, zero=None):
    result = accumulator(a, 0) if zero is None else zero
    for x in elements(a):
        result = type(result)(result + x)
    return result


def product(a):
    result = accumulator(a, 1)
    for x in elements(a):
        result *= x
    return result


def mean(a):
    is_integral = isinstance(a.dtype.type(0), (np.integer, bool))
    return (total(a, 0.0) if is_integral else total(a)) / a.size


def variance(a):
    centre, result = mean(a), 0.0
    for x in elements(a):
        result += squared_magnitude(x - centre)
    return result / a.size


def deviation(a):
    return variance(a) ** 0.5


def less(x, y):
    return x < y


def greater(x, y):
    return x > y


def first_extreme(a, beats):
    """The position and value of the first NaN, or else of the first extreme."""
    _pyk.check(a.size > 0, "ValueError", "an empty array has no minimum or maximum")
    position, best = 0, a.flat[0]
    for i, x in enumerate(a.flat):
        if beats(x, best) or (is_nan(x) and not is_nan(best)):
            position, best = i, x
    return position, best


def minimum(a):
    return first_extreme(a, less)[1]


def maximum(a):
    return first_extreme(a, greater)[1]


def position_of_minimum(a):
    return first_extreme(a, less)[0]


def position_of_maximum(a):
    return first_extreme(a, greater)[0]


def spread(a):
    return a.dtype.type(maximum(a) - minimum(a))


def is_true(x):
    return bool(x)


def any_item(items):
    for x in items:
        if x:
            return True
    return False


def all_items(items):
    for x in items:
        if not x:
            return False
    return True


def any_element(a):
    return any_item(elements(a))


def all_elements(a):
    return all_items(elements(a))


def count_nonzero(a):
    count = 0
    for x in elements(a):
        count += bool(x)
    return count


def nan_accumulator(a, start):
    value = a.dtype.type(start)
    return np.int64(value) if isinstance(value, np.integer) else value


def nan_total(a):
    result = nan_accumulator(a, 0)
    for x in elements(a):
        if not is_nan(x):
            result += x
    return result


def nan_product(a):
    result = nan_accumulator(a, 1)
    for x in elements(a):
        if not is_nan(x):
            result *= x
    return result


def nan_mean(a):
    result, count = 0.0, 0
    for x in elements(a):
        if not is_nan(x):
            result += x
            count += 1
    return result / count


def nan_variance(a):
    centre, result, count = nan_mean(a), 0.0, 0
    for x in elements(a):
        if not is_nan(x):
            result += squared_magnitude(x - centre)
            count += 1
    return result / count


def nan_deviation(a):
    return nan_variance(a) ** 0.5


def nan_extreme(a, beats):
    _pyk.check(a.size > 0, "ValueError", "an empty array has no minimum or maximum")
    best = a.flat[0]
    for x in elements(a):
        if beats(x, best) or is_nan(best):
            best = x
    return best


def nan_minimum(a):
    return nan_extreme(a, less)


def nan_maximum(a):
    return nan_extreme(a, greater)


def sum_of_items(iterable, /, start=0):
    for x in iterable:
        start = start + x
    return start


def extreme_item(items, beats):
    """As in Python, a leading NaN stays and later ones are passed over."""
    _pyk.check(len(items) > 0, "ValueError", "an empty sequence has no minimum or maximum")
    rest = iter(items)
    best = next(rest)
    for x in rest:
        if beats(x, best):
            best = x
    return best


def least_item(items):
    return extreme_item(items, less)


def greatest_item(items):
    return extreme_item(items, greater)


def dot(a, b):
    if a.ndim != 1 or b.ndim != 1:
        _pyk.refuse("`dot` of a matrix would need a new array", "take one row at a time")
    _pyk.check(len(a) == len(b), "ValueError", "vectors of %d and %d differ", len(a), len(b))
    result = a.dtype.type(0) * b.dtype.type(0)
    for i in range(len(a)):
        result += a[i] * b[i]
    return result


def sorts_before(x, y):
    """NaNs come last."""
    return x < y or (is_nan(y) and not is_nan(x))


def search_sorted(a, v, side="left"):
    if side != "left" and side != "right":
        _pyk.refuse("this `side` is not known", 'write "left" or "right"')
    if a.ndim != 1 or not isinstance(v, (np.number, bool)):
        _pyk.refuse("`searchsorted` takes a vector and one value", "search for each in a loop")
    low, high = 0, len(a)
    while low < high:
        middle = low + (high - low >> 1)
        if sorts_before(a[middle], v) if side == "left" else not sorts_before(v, a[middle]):
            low = middle + 1
        else:
            high = middle
    return low


def digitize(x, bins, right=False):
    rises = falls = False
    for i in range(1, len(bins)):
        rises |= bins[i - 1] < bins[i]
        falls |= bins[i - 1] > bins[i]
    _pyk.check(not (rises and falls), "ValueError", "bins must be monotonic")
    ordered = bins[::-1] if falls else bins
    place = search_sorted(ordered, x) if right else search_sorted(ordered, x, "right")
    return len(bins) - place if falls else place
