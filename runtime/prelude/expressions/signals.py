"""Differences, padding, convolutions and windows."""

import math

import _pyk
import numpy as np
from expressions.arranging import along, axes_of, flat, replaced


def with_ends(a, axis, prepend, append):
    ends = [
        np.broadcast_to(end, replaced(a.shape, axis, 1)) if np.isscalar(end) else end
        for end in (prepend, a, append)
        if end is not None
    ]
    return a if len(ends) == 1 else np.concatenate(ends, axis)


def diff(a, n=1, axis=-1, prepend=None, append=None):
    a, n = _pyk.array(a), _pyk.constant(n, "n")
    if n <= 0:
        return a
    axis = _pyk.axis(axis, a.ndim)
    a = with_ends(a, axis, prepend, append)
    later = a[along(axis, slice(1, None))]
    earlier = _pyk.same_extent(a, axis, later.shape[axis])
    return diff(later != earlier if a.dtype.kind == "b" else later - earlier, n - 1, axis)


def ediff1d(ary, to_end=None, to_begin=None):
    gaps = diff(flat(ary))
    ends = [None if end is None else flat(end).astype(gaps.dtype) for end in (to_begin, to_end)]
    return with_ends(gaps, 0, ends[0], ends[1])


def slope_through(place, xs, ys):
    """Of the parabola through three points, at one of them."""
    first, second = (ys[1] - ys[0]) / (xs[1] - xs[0]), (ys[2] - ys[1]) / (xs[2] - xs[1])
    return first + (second - first) / (xs[2] - xs[0]) * (place - xs[0] + (place - xs[1]))


def derivative(f, axis, spacing, edge_order):
    n, is_even = f.shape[axis], np.isscalar(spacing)
    message = (
        "Shape of array too small to calculate a numerical gradient, "
        "at least (edge_order + 1) elements are required."
    )
    _pyk.check(n > edge_order, "ValueError", message)
    if not is_even:
        spacing = np.asarray(spacing, np.result_type(_pyk.array(spacing), 1.0))
        message = "when 1d, distances must match the length of the corresponding dimension"
        _pyk.check(len(spacing) == n, "ValueError", message)

    def slope(*index):
        def y(i):
            return _pyk.at(f, replaced(index, axis, i))

        def x(i):
            return np.float64(i) * spacing if is_even else spacing[i]

        i = index[axis]
        low, high = max(i - 1, 0), min(i + 1, n - 1)
        if (
            high - low == 2
            if not is_even and edge_order == 1
            else edge_order == 2 and (not is_even or high - low == 1)
        ):
            k = min(low, n - 3)
            return f.dtype.type(
                slope_through(x(i), (x(k), x(k + 1), x(k + 2)), (y(k), y(k + 1), y(k + 2)))
            )
        return f.dtype.type(
            (y(high) - y(low)) / ((high - low) * spacing if is_even else x(high) - x(low))
        )

    return _pyk.tabulate(f.shape, slope)


def gradient(f, *varargs, axis=None, edge_order=1):
    f = np.asarray(f, np.result_type(_pyk.array(f), 1.0))
    axes = axes_of(axis, f.ndim)
    spacings = (
        varargs
        if len(varargs) == len(axes)
        else (varargs[0] if len(varargs) > 0 else 1.0,) * len(axes)
    )
    order = _pyk.constant(edge_order, "edge_order")
    slopes = tuple(derivative(f, k, spacing, order) for k, spacing in zip(axes, spacings))
    return slopes[0] if len(axes) == 1 else slopes


def trapezoid(y, x=None, dx=1.0, axis=-1):
    y = _pyk.array(y)
    axis = _pyk.axis(axis, y.ndim)
    if x is None:
        widths = dx
    elif np.ndim(x) == 1:
        widths = diff(x)[replaced((None,) * y.ndim, axis, slice(None))]
    else:
        widths = diff(x, 1, axis)
    return (widths * (y[along(axis, slice(1, None))] + y[along(axis, slice(-1))]) / 2.0).sum(axis)


def unwrap(p, discont=None, axis=-1, *, period=2 * math.pi):
    p = _pyk.array(p)
    axis, T = _pyk.axis(axis, p.ndim), np.result_type(p, period)
    jumps, half = diff(p, 1, axis), period // 2 if T.kind in ("i", "u") else period / 2
    wrapped = np.mod(jumps + half, period) - half
    wrapped = np.where((wrapped == -half) & (jumps > 0) & (2 * half == period), half, wrapped)
    is_small = abs(jumps) < (period / 2 if discont is None else discont)
    result = np.array(p, T)
    result[along(axis, slice(1, None))] += np.where(is_small, 0, wrapped - jumps).cumsum(axis, T)
    return result


def source_of(i, n, mode):
    """The index among `n` that stands in for `i`, which may be outside."""
    if mode == "edge":
        return min(max(i, 0), n - 1)
    if 0 <= i < n:
        return i
    if mode == "wrap":
        return i % n
    period = 2 * n if mode == "symmetric" else max(2 * n - 2, 1)
    folded = i % period
    return folded if folded < n else period - folded - int(mode == "symmetric")


def pairs_of(given, ndim):
    """A value for before and one for after, on each axis."""
    if np.isscalar(given):
        return ((given, given),) * ndim
    if np.isscalar(given[0]):
        return ((given[0], given[-1]),) * ndim
    return tuple((each[0], each[-1]) for each in (given if len(given) > 1 else tuple(given) * ndim))


def padded(a, widths, mode, values):
    def element(*index):
        at = tuple(i - before for i, (before, _) in zip(index, widths))
        if mode != "constant":
            return _pyk.at(a, tuple(source_of(i, n, mode) for i, n in zip(at, a.shape)))
        for i, n, (before, after) in _pyk.unrolled(zip(at[::-1], a.shape[::-1], values[::-1])):
            if not 0 <= i < n:
                return a.dtype.type(before if i < 0 else after)
        return _pyk.at(a, at)

    return _pyk.tabulate(
        tuple(n + before + after for n, (before, after) in zip(a.shape, widths)), element
    )


def pad(array, pad_width, mode="constant", *, constant_values=0):
    a = _pyk.array(array)
    widths = tuple((int(before), int(after)) for before, after in pairs_of(pad_width, a.ndim))
    if len(widths) != a.ndim:
        _pyk.refuse("`pad_width` does not fit this array", "give one pair, or one for each axis")
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        _pyk.refuse(
            "this `mode` is not supported",
            'use "constant", "edge", "reflect", "symmetric" or "wrap"',
        )
    _pyk.check(
        all(min(pair) >= 0 for pair in widths), "ValueError", "index can't contain negative values"
    )
    if mode != "constant":
        can_extend = all(n > 0 or max(pair) == 0 for n, pair in zip(a.shape, widths))
        message = "can't extend empty axis using modes other than 'constant' or 'empty'"
        _pyk.check(can_extend, "ValueError", message)
    return padded(a, widths, mode, pairs_of(constant_values, a.ndim))


def part_of_full(a, v, start, count):
    """So many elements of the full convolution, from `start` on."""
    T = np.result_type(a, v)

    def element(i):
        k = start + i
        low, high = max(k - len(v) + 1, 0), min(k + 1, len(a))
        return _pyk.tabulate(high - low, lambda j: T(a[low + j]) * T(v[k - low - j])).sum(0, T)

    return _pyk.tabulate(count, element)


def convolved(a, v, mode, leans_right):
    if a.ndim != 1 or v.ndim != 1:
        _pyk.refuse("this needs two vectors", "use `scipy.signal.convolve`, which takes any rank")
    _pyk.check(len(a) > 0 and len(v) > 0, "ValueError", "a and v cannot be empty")
    shorter, longer = min(len(a), len(v)), max(len(a), len(v))
    if mode == "valid":
        return part_of_full(a, v, shorter - 1, longer - shorter + 1)
    if mode == "same":
        return part_of_full(a, v, (shorter - 1 + int(leans_right)) // 2, longer)
    if mode != "full":
        _pyk.refuse("this `mode` is not known", 'write "full", "same" or "valid"')
    return part_of_full(a, v, 0, longer + shorter - 1)


def convolve(a, v, mode="full"):
    return convolved(np.atleast_1d(a), np.atleast_1d(v), mode, False)


def correlate(a, v, mode="valid"):
    return convolved(_pyk.array(a), _pyk.array(v)[::-1].conj(), mode, len(a) < len(v))


def window(count, shape_of):
    """`shape_of` takes a place from -1 to 1."""
    last = np.float64(count - 1)
    return _pyk.tabulate(
        max(count, 0), lambda i: shape_of((2 * i - last) / last) if count > 1 else np.float64(1)
    )


def hanning(M):  # noqa: N803
    return window(M, lambda x: 0.5 + 0.5 * np.cos(math.pi * x))


def hamming(M):  # noqa: N803
    return window(M, lambda x: 0.54 + 0.46 * np.cos(math.pi * x))


def blackman(M):  # noqa: N803
    return window(M, lambda x: 0.42 + 0.5 * np.cos(math.pi * x) + 0.08 * np.cos(2 * math.pi * x))


def bartlett(M):  # noqa: N803
    return window(M, lambda x: 1 - abs(x))


def kaiser(M, beta):  # noqa: N803
    return window(M, lambda x: np.i0(beta * np.sqrt(1 - x * x)) / np.i0(np.float64(beta)))
