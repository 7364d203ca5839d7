"""Picking elements by masks and positions, and making those positions."""

import math

import _pyk
import numpy as np
from expressions.arranging import along, flat, flat_if_no_axis, open_grid, replaced


def flatnonzero(a):
    return _pyk.selected(_pyk.array(a))


def unravelled(places, shape):
    if len(shape) == 1:
        return (places,)
    return (*unravelled(places // shape[-1], shape[:-1]), places % shape[-1])


def nonzero(a):
    a = _pyk.array(a)
    if a.ndim == 0:
        _pyk.refuse("`nonzero` needs an array with an axis", "write `np.atleast_1d(a)`")
    return unravelled(_pyk.selected(a), a.shape)


def argwhere(a):
    return np.stack(nonzero(a), 1)


def compress(condition, a, axis=None):
    return np.take(a, flatnonzero(condition), axis)


def compress_method(a, condition, axis=None):
    return compress(condition, a, axis)


def extract(condition, arr):
    return compress(condition, arr)


def trim_zeros(filt, trim="fb"):
    a = _pyk.array(filt)
    if a.ndim != 1:
        _pyk.refuse("`trim_zeros` needs a vector", "find the bounds with `np.nonzero`, and slice")
    places = np.arange(len(a))
    start = np.where(a != 0, places, len(a)).min(initial=len(a)) if trim != "b" else 0
    stop = np.where(a != 0, places + 1, 0).max(initial=0) if trim != "f" else len(a)
    return a[start:stop]


def blended(old, new, where):
    return np.where(np.broadcast_to(where, old.shape), np.asarray(new, old.dtype), old)


def copyto(dst, src, casting="same_kind", where=None):
    dst[...] = src if where is None else blended(dst, src, where)


def select(condlist, choicelist, default=0):
    if len(condlist) != len(choicelist):
        _pyk.refuse("`select` needs as many choices as conditions", "give one for each")
    T = np.result_type(*choicelist, default)
    result = T(default) if np.isscalar(default) else np.asarray(default, T)
    for condition, choice in _pyk.unrolled(zip(condlist[::-1], choicelist[::-1])):
        result = np.where(condition, np.asarray(choice, T), result)
    return result


def piecewise(x, condlist, funclist, *args):
    x = _pyk.array(x)
    conditions = tuple(condlist) if isinstance(condlist, (list, tuple)) else (condlist,)
    if len(funclist) > len(conditions):
        conditions = (*conditions, ~np.any(np.stack(conditions), 0))
    result = np.zeros_like(x)
    for condition, piece in _pyk.unrolled(zip(conditions, funclist)):
        result[condition] = piece if np.isscalar(piece) else piece(x[condition], *args)
    return result


def in_mode(indices, n, mode):
    if mode != "raise" and mode != "wrap" and mode != "clip":
        _pyk.refuse("this `mode` is not known", 'write "raise", "wrap" or "clip"')
    return (
        indices
        if mode == "raise"
        else np.mod(indices, n)
        if mode == "wrap"
        else np.clip(indices, 0, n - 1)
    )


def take(a, indices, axis=None, out=None, mode="raise"):
    a, axis = flat_if_no_axis(a, axis)
    indices = in_mode(indices, a.shape[axis], mode)
    taken = a[along(axis, _pyk.index(indices, a.shape[axis], axis))]
    return _pyk.store(out, taken.copy() if isinstance(indices, np.integer) else taken)


def grid_along(a, indices, axis):
    if indices.ndim != a.ndim:
        _pyk.refuse("the indices must have the array's rank", "keep it with `keepdims=True`")
    return replaced(open_grid(a.shape), axis, indices)


def take_along_axis(arr, indices, axis=-1):
    a, axis = flat_if_no_axis(arr, axis)
    return a[grid_along(a, indices, axis)]


def put_along_axis(arr, indices, values, axis):
    arr[grid_along(arr, indices, _pyk.axis(axis, arr.ndim))] = values


def choose(a, choices, out=None, mode="raise"):
    which = in_mode(_pyk.array(a).astype(np.int64), len(choices), mode)
    is_valid = np.all((which >= 0) & (which < len(choices)))
    _pyk.check(is_valid, "ValueError", "invalid entry in choice array")
    if not isinstance(choices, np.ndarray):
        return _pyk.store(out, select([which == k for k in range(len(choices))], choices, False))
    return _pyk.store(out, choices[(which, *open_grid(choices.shape[1:]))])


def cycled(values, n):
    values = flat(values)
    _pyk.check(n == 0 or len(values) > 0, "ValueError", "Cannot insert from an empty array!")
    return _pyk.tabulate(n, lambda i: values[i % len(values)])


def put(a, ind, v, mode="raise"):
    places = flat(in_mode(_pyk.array(ind), a.size, mode))
    a[unravelled(places, a.shape)] = v if np.isscalar(v) else cycled(v, len(places))


def putmask(a, mask, values):
    a[...] = blended(a, cycled(values, a.size).reshape(a.shape), mask)


def place(arr, mask, vals):
    arr[mask] = cycled(vals, np.count_nonzero(mask))


def fill_diagonal(a, val):
    a[diag_indices(min(a.shape), a.ndim)] = val if np.isscalar(val) else cycled(val, min(a.shape))


def diag_indices(n, ndim=2):
    return (np.arange(n),) * _pyk.constant(ndim, "ndim")


def diag_indices_from(arr):
    return diag_indices(len(arr), arr.ndim)


def cells_below(rows, columns, k):
    """How many of a matrix's elements are on or below that diagonal."""

    def cells(reach):
        width = min(max(reach, 0), columns)
        return width * (width + 1) // 2 + max(reach - columns, 0) * columns

    return cells(rows + k) - cells(k)


def indices_of(mask, count):
    """With the count from the arguments, the caller knows the shape beforehand."""
    return unravelled(_pyk.same_extent(flatnonzero(mask), 0, count), mask.shape)


def tril_indices(n, k=0, m=None):
    mask = np.tri(n, m, k, bool)
    return indices_of(mask, cells_below(*mask.shape, int(k)))


def triu_indices(n, k=0, m=None):
    mask = ~np.tri(n, m, k - 1, bool)
    return indices_of(mask, mask.size - cells_below(*mask.shape, int(k) - 1))


def tril_indices_from(arr, k=0):
    return tril_indices(arr.shape[0], k, arr.shape[1])


def triu_indices_from(arr, k=0):
    return triu_indices(arr.shape[0], k, arr.shape[1])


def unravel_index(indices, shape):
    shape = tuple(shape) if np.ndim(shape) > 0 else (shape,)
    places, size = (
        np.int64(indices) if np.isscalar(indices) else np.array(indices, np.int64),
        math.prod(shape),
    )
    is_valid = (
        0 <= places < size if np.isscalar(places) else np.all((places >= 0) & (places < size))
    )
    _pyk.check(is_valid, "ValueError", "index is out of bounds for array with size %d", size)
    return unravelled(places, shape)


def ravel_multi_index(multi_index, dims, mode="raise"):
    place = np.int64(0)
    for axis in _pyk.unrolled(range(len(dims))):
        index = in_mode(np.asarray(multi_index[axis], np.int64), dims[axis], mode)
        is_valid = np.all((index >= 0) & (index < dims[axis]))
        _pyk.check(is_valid, "ValueError", "invalid entry in coordinates array")
        place = place * dims[axis] + index
    return place


def ix_(*args):
    vectors = [_pyk.array(each) for each in args]
    vectors = [flatnonzero(v) if v.dtype.kind == "b" else v for v in vectors]
    others = (None,) * len(args)
    return tuple(v[replaced(others, axis, slice(None))] for axis, v in enumerate(vectors))


def delete(arr, obj, axis=None):
    a, axis = flat_if_no_axis(arr, axis)
    n = a.shape[axis]
    if isinstance(obj, np.integer):
        gone = int(_pyk.index(obj, n, axis)) % max(n, 1)
        return a[along(axis, _pyk.tabulate(n - 1, lambda i: i + int(i >= gone)))]
    stays = np.ones(n, bool)
    stays[list(obj) if isinstance(obj, tuple) else obj] = False
    return a[along(axis, stays)]


def insert_at(a, index, values, axis):
    n = a.shape[axis]
    message = "index %d is out of bounds for axis %d with size %d"
    _pyk.check(-n <= index <= n, "IndexError", message, index, axis, n)
    new = np.broadcast_to(values, replaced(a.shape, axis, values.shape[axis]))
    return np.concatenate(
        (a[along(axis, slice(index))], new, a[along(axis, slice(index, None))]), axis
    )


def insert(arr, obj, values, axis=None):
    a, axis = flat_if_no_axis(arr, axis)
    new = np.array(values, a.dtype, ndmin=a.ndim)
    if isinstance(obj, np.integer):
        return insert_at(a, obj, np.moveaxis(new, 0, axis), axis)
    n, given = a.shape[axis], flat(obj)
    _pyk.check(np.all((-n <= given) & (given <= n)), "IndexError", "index is out of bounds")
    if len(given) == 1:
        return insert_at(a, given[0], new, axis)
    places = np.where(given < 0, given + n, given).astype(np.int64)
    places[np.argsort(places)] += np.arange(len(places))
    is_old = np.ones(n + len(places), bool)
    is_old[places] = False
    result = np.empty(replaced(a.shape, axis, len(is_old)), a.dtype)
    result[along(axis, places)] = new
    result[along(axis, is_old)] = a
    return result


def repeat(a, repeats, axis=None):
    a, axis = flat_if_no_axis(a, axis)
    if not np.isscalar(repeats):
        counts = np.broadcast_to(_pyk.array(repeats), a.shape[axis])
        _pyk.check(np.all(counts >= 0), "ValueError", "repeats may not contain negative values.")
        ends = np.cumsum(counts)
        return a[along(axis, np.searchsorted(ends, np.arange(int(counts.sum())), "right"))]
    count = int(repeats)
    shape = replaced(a.shape, axis, a.shape[axis] * count)
    return _pyk.tabulate(shape, lambda *at: _pyk.at(a, replaced(at, axis, at[axis] // count)))
