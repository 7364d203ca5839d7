"""Indexing NumPy arrays by arrays. The index becomes an array of offsets in bytes."""

import numpy as np
from _pyk import host


def _is_basic(part):
    return part is None or part is ... or type(part) is slice


def _integer_parts(key):
    """Each part that is not basic becomes an array of integers, and a mask one for each axis."""
    for part in key if type(key) is tuple else (key,):
        index = part if _is_basic(part) else np.asarray(part)
        if _is_basic(part):
            yield part, None
        elif index.dtype.kind == "b" and index.ndim:
            yield from zip(index.nonzero(), index.shape)
        elif index.dtype.kind in "iu" or not index.size:
            yield index.astype(np.int64), None
        else:
            yield host.unknown("this index is not followed at compile time")


def _offsets(a, key):
    """A view of `a` with the basic parts applied, and the offsets from its first element."""
    parts = list(_integer_parts(key))
    view = a[tuple(part if _is_basic(part) else slice(None) for part, _ in parts)]
    spanned = view.ndim - len(parts) + 1  # by an ellipsis
    picked, places, axis, total = [], [], 0, np.asarray(0)
    for place, (part, mask_extent) in enumerate(parts):
        if not _is_basic(part):
            extent = view.shape[axis]
            if mask_extent not in (None, extent) or ((part < -extent) | (part >= extent)).any():
                host.fail("IndexError", "the index is out of range")
            total = np.asarray(total + part % extent * view.strides[axis])
            picked.append(axis)
            places.append(place)
        axis += spanned if part is ... else 1
    kept = [axis for axis in range(view.ndim) if axis not in picked]
    # The index's own axes take the place of the picked ones if those are together, else go first.
    before = picked[0] if places[-1] - places[0] == len(places) - 1 else 0
    steps = [np.arange(view.shape[axis]) * view.strides[axis] for axis in kept]
    result = np.asarray(0)
    for step in [*steps[:before], total, *steps[before:]]:
        result = np.asarray(result.reshape(result.shape + (1,) * step.ndim) + step)
    return view, result


def take_items(a, key):
    result = host.gather(*_offsets(a, key))
    return result if result.ndim else result[()]


def put_items(a, key, value):
    if type(key) is np.ndarray and key.dtype.kind == "b" and key.shape == a.shape:
        if not a.dtype.names and np.ndim(value) == 0:
            a[...] = np.where(key, np.asarray(value, a.dtype), a)
            return None
    view, offsets = _offsets(a, key)
    return host.scatter(view, offsets, np.full(offsets.shape, value, a.dtype))
