"""Joining arrays, and splitting them."""

import _pyk
import numpy as np
from expressions.arranging import along, flat, replaced, with_depth, with_rank


def are_alike(arrays):
    """Such arrays are the rows of one, so their number need not be a constant."""
    return isinstance(arrays, (np.ndarray, _pyk.growing_list))


def arrays_of(values):
    if not isinstance(values, (tuple, list)) or len(values) == 0:
        _pyk.refuse("this needs a tuple or list of arrays", "write them as `(a, b)`")
    return tuple(_pyk.array(each) for each in values)


def join_parts(parts, axis, dtype):
    axis = _pyk.axis(axis, parts[0].ndim)
    length = sum(part.shape[axis] for part in parts if part.ndim == parts[0].ndim)
    T = np.result_type(*parts) if dtype is None else dtype
    result, start = np.empty(replaced(parts[0].shape, axis, length), T), 0
    for part in _pyk.unrolled(parts):
        if part.ndim != result.ndim:
            _pyk.refuse("these arrays differ in rank", "add the missing axis with `a[None]`")
        _pyk.check(
            replaced(part.shape, axis, 0) == replaced(result.shape, axis, 0),
            "ValueError",
            "all the input array dimensions except for the concatenation axis must match exactly",
        )
        result[along(axis, slice(start, start + part.shape[axis]))] = part
        start += part.shape[axis]
    return result


def join_rows(rows, axis, dtype):
    _pyk.check(len(rows) > 0, "ValueError", "need at least one array to concatenate")
    axis = _pyk.axis(axis, rows.ndim - 1)
    shape = replaced(rows.shape[1:], axis, len(rows) * rows.shape[1 + axis])
    return np.array(np.moveaxis(rows, 0, axis), dtype).reshape(shape)


def joined(arrays, prepare, axis, dtype):
    """`prepare` gives each array its axes. It only adds axes of length 1, or flattens."""
    if not are_alike(arrays):
        parts = tuple(prepare(part) for part in arrays_of(arrays))
        return join_parts(parts, axis(parts[0].ndim), dtype)
    rank = _pyk.rank_of_items(arrays)
    if rank > 0 and prepare(np.broadcast_to(0, (1,) * rank)).ndim == rank:  # noqa: SIM102
        if _pyk.axis(axis(rank), rank) == 0:
            return np.array(_pyk.end_to_end(arrays), dtype)
    rows = _pyk.array(arrays)
    shape = prepare(np.broadcast_to(0, rows.shape[1:])).shape
    return join_rows(rows.reshape((len(rows), *shape)), axis(len(shape)), dtype)


def concatenate(arrays, axis=0, out=None, *, dtype=None):
    if axis is None:
        return _pyk.store(out, joined(arrays, flat, lambda ndim: 0, dtype))
    return _pyk.store(out, joined(arrays, lambda a: a, lambda ndim: axis, dtype))


def stack(arrays, axis=0, out=None, *, dtype=None):
    result = joined(arrays, lambda a: np.expand_dims(a, axis), lambda ndim: axis, dtype)
    return _pyk.store(out, result)


def hstack(tup, *, dtype=None):
    return joined(tup, lambda a: with_rank(a, 1), lambda ndim: min(ndim - 1, 1), dtype)


def vstack(tup, *, dtype=None):
    return joined(tup, lambda a: with_rank(a, 2), lambda ndim: 0, dtype)


def dstack(tup):
    return joined(tup, with_depth, lambda ndim: 2, None)


def as_columns(a):
    return a if a.ndim > 1 else with_rank(a, 2).T


def column_stack(tup):
    return joined(tup, as_columns, lambda ndim: 1, None)


def append(arr, values, axis=None):
    return concatenate((arr, values), axis)


def depth_of(blocks):
    return 1 + depth_of(blocks[0]) if isinstance(blocks, list) else 0


def rank_of(blocks):
    if isinstance(blocks, list):
        return max(depth_of(blocks), max(rank_of(each) for each in blocks))
    return np.ndim(blocks)


def assembled(blocks, ndim):
    if not isinstance(blocks, list):
        return with_rank(_pyk.array(blocks), ndim)
    return concatenate([assembled(each, ndim) for each in blocks], -depth_of(blocks))


def block(arrays):
    return assembled(arrays, rank_of(arrays))


def array_split(ary, indices_or_sections, axis=0):
    a = _pyk.array(ary)
    axis = _pyk.axis(axis, a.ndim)
    if np.isscalar(indices_or_sections):
        count = _pyk.constant(indices_or_sections, "the number of sections")
        each, extra = divmod(a.shape[axis], count)
        cuts = (*(k * each + min(k, extra) for k in range(1, count)),)
    else:
        cuts = tuple(indices_or_sections)
    return [a[along(axis, slice(*ends))] for ends in zip((None, *cuts), (*cuts, None))]


def split(ary, indices_or_sections, axis=0):
    if np.isscalar(indices_or_sections):
        is_even = np.shape(ary)[axis] % indices_or_sections == 0
        _pyk.check(is_even, "ValueError", "array split does not result in an equal division")
    return array_split(ary, indices_or_sections, axis)


def hsplit(ary, indices_or_sections):
    return split(ary, indices_or_sections, min(np.ndim(ary) - 1, 1))


def vsplit(ary, indices_or_sections):
    return split(ary, indices_or_sections, 0)


def dsplit(ary, indices_or_sections):
    return split(ary, indices_or_sections, 2)


def unstack(x, /, *, axis=0):
    """It can be unpacked and indexed, as the tuple can."""
    return np.moveaxis(x, axis, 0)
