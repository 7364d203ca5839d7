"""NumPy's functions that rearrange arrays."""

import itertools
import math

import numpy as np
from _pyk import host


def _as_tuple(x):
    return tuple(int(n) for n in x) if isinstance(x, (tuple, list, np.ndarray)) else (int(x),)


def _axis(a, axis):
    return range(a.ndim)[axis]


def shape(a):
    return np.asarray(a).shape


def ndim(a):
    return np.asarray(a).ndim


def size(a, axis=None):
    return np.asarray(a).size if axis is None else shape(a)[axis]


def isscalar(x):
    return isinstance(x, (int, float, complex, str, np.generic))


def _strides_for(a, wanted):
    """Strides that show the elements of `a` in the shape `wanted`; None if that needs a copy."""
    runs = []  # of evenly spaced elements, innermost first: [count, stride]
    for extent, stride in zip(a.shape[::-1], a.strides[::-1]):
        if runs and stride == runs[-1][0] * runs[-1][1]:
            runs[-1][0] *= extent
        elif extent != 1:
            runs.append([extent, stride])
    strides, left, stride = [], 1, a.itemsize
    for extent in wanted[::-1]:
        if left == 1 and extent != 1 and a.size:
            left, stride = runs.pop(0)
        if a.size and left % extent:
            return None
        strides.append(stride)
        left, stride = left // (extent or 1), stride * extent
    return strides[::-1]


def reshape(a, shape, order="C"):
    a, wanted = np.asarray(a), _as_tuple(shape)
    if order != "C":
        return reshape(a.T, wanted[::-1]).T if order == "F" else host.unknown("`order` is unusual")
    given = [n for n in wanted if n >= 0]
    if len(given) == len(wanted) - 1:
        wanted = tuple(a.size // math.prod(given) if n < 0 else n for n in wanted)
    if math.prod(wanted) != a.size:
        host.fail("ValueError", f"{a.size} elements cannot have the shape {wanted}")
    strides = _strides_for(a, wanted)
    return (
        reshape(a.copy(), wanted) if strides is None else host.view(a, a.dtype, wanted, strides, 0)
    )


def ravel(a, order="C"):
    flat = reshape(a, -1, order)
    return flat if flat.strides[0] == flat.itemsize else flat.copy()


def transpose(a, axes=None):
    a = np.asarray(a)
    if axes is None:
        return host.view(a, a.dtype, a.shape[::-1], a.strides[::-1], 0)
    axes = _as_tuple(axes)
    if sorted(_axis(a, axis) for axis in axes) != list(range(a.ndim)):
        host.fail("ValueError", "the axes do not match the array")
    return host.view(a, a.dtype, [a.shape[i] for i in axes], [a.strides[i] for i in axes], 0)


def swapaxes(a, first, second):
    axes = list(range(ndim(a)))
    axes[first], axes[second] = axes[second], axes[first]
    return transpose(a, axes)


def moveaxis(a, source, destination):
    axes = list(range(ndim(a)))
    place = axes[destination]
    moved = axes.pop(source)
    return transpose(a, [*axes[:place], moved, *axes[place:]])


def expand_dims(a, axis):
    return np.asarray(a)[(slice(None),) * range(ndim(a) + 1)[axis] + (None,)]


def squeeze(a, axis=None):
    a = np.asarray(a)
    dropped = range(a.ndim) if axis is None else [_axis(a, each) for each in _as_tuple(axis)]
    return reshape(a, [n for i, n in enumerate(a.shape) if n != 1 or i not in dropped])


def atleast_1d(a):
    return np.array(a, copy=None, ndmin=1)


def atleast_2d(a):
    return np.array(a, copy=None, ndmin=2)


def broadcast_shapes(*shapes):
    shapes = [_as_tuple(each) for each in shapes]
    rank = max(len(each) for each in shapes)
    padded = [(1,) * (rank - len(each)) + each for each in shapes]
    return tuple(next((n for n in extents if n != 1), 1) for extents in zip(*padded))


def broadcast_to(array, shape):
    wanted = _as_tuple(shape)
    a = np.array(array, copy=None, ndmin=len(wanted))
    if a.ndim != len(wanted) or any(n not in (1, m) for n, m in zip(a.shape, wanted)):
        host.fail("ValueError", "the shapes cannot be broadcast together")
    strides = [stride if n != 1 else 0 for n, stride in zip(a.shape, a.strides)]
    return host.view(a, a.dtype, wanted, strides, 0)


def broadcast_arrays(*arrays):
    common = broadcast_shapes(*(shape(a) for a in arrays))
    return tuple(broadcast_to(a, common) for a in arrays)


def diagonal(a, offset=0):
    if ndim(a) != 2:
        return host.unknown("only the diagonal of a matrix is computed at compile time")
    a = np.asarray(a)[max(-int(offset), 0) :, max(offset, 0) :]
    rows, columns = a.shape
    return host.view(a, a.dtype, (min(rows, columns),), (sum(a.strides),), 0)


def fill_diagonal(a, val):
    host.forget(a, diagonal(a))
    diagonal(a)[:] = val


def copyto(dst, src):
    dst[...] = src


def concatenate(arrays, axis=0, *, dtype=None):
    if axis is None:
        arrays, axis = [ravel(a) for a in arrays], 0
    parts = [np.asarray(a) for a in arrays]
    extents = list(parts[0].shape)
    extents[axis] = sum(part.shape[axis] for part in parts)
    result, start = np.zeros(extents, np.result_type(*parts) if dtype is None else dtype), 0
    for part in parts:
        end = start + part.shape[axis]
        place = result[(slice(None),) * _axis(result, axis) + (slice(start, end),)]
        if place.shape != part.shape:
            host.fail("ValueError", "the arrays differ in shape along another axis")
        place[...], start = part, end
    return result


def stack(arrays, axis=0, *, dtype=None):
    return concatenate([expand_dims(a, axis) for a in arrays], axis, dtype=dtype)


def vstack(arrays):
    return concatenate([atleast_2d(a) for a in arrays])


def hstack(arrays):
    parts = [atleast_1d(a) for a in arrays]
    return concatenate(parts, 0 if parts[0].ndim == 1 else 1)


def column_stack(arrays):
    return concatenate([a if ndim(a) > 1 else reshape(a, (-1, 1)) for a in arrays], 1)


def append(arr, values, axis=None):
    return concatenate((arr, values), axis)


def take(a, indices, axis=None):
    a = ravel(a) if axis is None else np.asarray(a)
    return a[(slice(None),) * _axis(a, axis or 0) + (indices,)]


def flip(m, axis=None):
    m = np.asarray(m)
    axes = range(m.ndim) if axis is None else [_axis(m, each) for each in _as_tuple(axis)]
    return m[tuple(slice(None, None, -1 if i in axes else 1) for i in range(m.ndim))]


def flipud(m):
    return flip(m, 0)


def fliplr(m):
    return flip(m, 1)


def roll(a, shift, axis=None):
    count = size(a, axis)
    rolled = take(a, (np.arange(count) - int(shift)) % count, axis).reshape(shape(a))
    if axis is None:
        return rolled
    result = np.empty_like(np.asarray(a))  # its layout decides the order of a later sum
    result[...] = rolled
    return result


def repeat(a, repeats, axis=None):
    if ndim(repeats) == 0:
        return take(a, np.arange(size(a, axis) * int(repeats)) // int(repeats), axis)
    counts = broadcast_to(repeats, size(a, axis))
    return take(a, [i for i, count in enumerate(counts) for _ in range(count)], axis)


def tile(A, reps):
    a = np.array(A, ndmin=len(_as_tuple(reps)))
    for back, times in enumerate(_as_tuple(reps)[::-1], 1):
        a = take(a, np.arange(a.shape[-back] * times) % a.shape[-back], -back)
    return a


def pad(array, pad_width, mode="constant", constant_values=0):
    if mode != "constant" or ndim(constant_values):
        return host.unknown("this way of padding is not computed at compile time")
    a = np.asarray(array)
    widths = broadcast_to(pad_width, (a.ndim, 2)).tolist()
    result = np.full([n + sum(w) for n, w in zip(a.shape, widths)], constant_values, a.dtype)
    result[tuple(slice(w[0], w[0] + n) for n, w in zip(a.shape, widths))] = a
    return result


def nonzero(a):
    a = np.asarray(a)
    flat = np.array([i for i, x in enumerate(ravel(a)) if x], np.int64)
    return tuple(flat // math.prod(a.shape[i + 1 :]) % a.shape[i] for i in range(a.ndim))


def flatnonzero(a):
    return nonzero(ravel(a))[0]


def where(condition):
    return nonzero(condition)


def _along(a, axis, function, dtype):
    rows = ravel(a) if axis is None else moveaxis(a, axis, -1)
    count = math.prod(rows.shape[:-1])
    result = np.array([function(row) for row in reshape(rows, (count, rows.shape[-1]))], dtype)
    return moveaxis(reshape(result, rows.shape), -1, axis or 0)


def _sorting_order(row):
    return sorted(range(len(row)), key=lambda i: (row[i] != row[i], row[i]))


def argsort(a, axis=-1, kind=None):
    """Equal elements keep their order, which NumPy promises only for the stable kinds."""
    return np.ascontiguousarray(_along(a, axis, _sorting_order, np.int64))


def sort(a, axis=-1, kind=None):
    result = ravel(a).copy() if axis is None else np.array(a)
    result[...] = _along(a, axis, lambda row: row[_sorting_order(row)], None)
    return result


def unique(ar):
    ordered = sort(ar, None)
    return append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def argwhere(a):
    return stack(nonzero(a), -1)


def ndindex(*extents):
    return itertools.product(*map(range, _as_tuple(extents[0]) if len(extents) == 1 else extents))


def ndenumerate(arr):
    return zip(ndindex(shape(arr)), ravel(arr))


def delete(arr, obj, axis=None):
    is_kept = np.ones(size(arr, axis), bool)
    is_kept[list(obj) if type(obj) is tuple else obj] = False
    return take(arr, flatnonzero(is_kept), axis)


def rot90(m, k=1):
    return rot90(swapaxes(flip(m, 1), 0, 1), k % 4 - 1) if k % 4 else np.asarray(m)
