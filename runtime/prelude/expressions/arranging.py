"""Functions that rearrange arrays. Each keeps NumPy's parameter names."""

import math

import _pyk
import numpy as np


def replaced(values, axis, value):
    return (*values[:axis], value, *values[axis + 1 :])


def along(axis, key):
    return (*(slice(None),) * axis, key)


def as_tuple(x):
    return tuple(x) if isinstance(x, (tuple, list)) else (x,)


def axes_of(axis, ndim):
    return tuple(range(ndim)) if axis is None else tuple(_pyk.axis(k, ndim) for k in as_tuple(axis))


def flat(a):
    return _pyk.array(a).reshape(-1)


def in_order(a, order):
    """The array whose C order is that order of `a`."""
    if order != "C" and order != "F":
        _pyk.refuse("this `order` is not supported", 'write "C" or "F"')
    return _pyk.array(a) if order == "C" else _pyk.array(a).T


def flatten(a, order="C"):
    return in_order(a, order).copy().reshape(-1)


def ravel(a, order="C"):
    return in_order(a, order).ravel()


def reshape(a, *shape, order):
    extents = as_tuple(shape[0]) if len(shape) == 1 else shape
    return in_order(in_order(a, order).reshape(extents if order == "C" else extents[::-1]), order)


def flat_if_no_axis(a, axis):
    if axis is None:
        return flat(a), 0
    a = _pyk.array(a)
    return a, _pyk.axis(axis, a.ndim)


def with_shape(a, shape):
    return a.reshape(shape)


def expand_dims(a, axis):
    a = _pyk.array(a)
    ndim = a.ndim + len(as_tuple(axis))
    new = axes_of(axis, ndim)
    return a[(*(None if k in new else slice(None) for k in range(ndim)), ...)]


def squeeze(a, axis=None):
    a = _pyk.array(a)
    if axis is None:
        return squeezed(a)
    gone = axes_of(axis, a.ndim)
    for k in _pyk.unrolled(gone):
        _pyk.check(a.shape[k] == 1, "ValueError", "cannot squeeze an axis of size %d", a.shape[k])
    return a[(*(0 if k in gone else slice(None) for k in range(a.ndim)), ...)]


def squeezed(a):
    """The rank is fixed, so only axes that are known to have length 1 can go."""
    gone = tuple(k for k in range(a.ndim) if _pyk.is_known(a.shape[k]) and a.shape[k] == 1)
    if len(gone) == 0:
        _pyk.refuse("the rank of `squeeze()` would depend on the shape", "name the `axis`")
    rest = squeeze(a, gone)
    message = "`squeeze()` would remove one more axis than it was compiled to; name the `axis`"
    _pyk.check(all(n != 1 for n in rest.shape), "ValueError", message)
    return rest


def moveaxis(a, source, destination):
    a = _pyk.array(a)
    moved, places = axes_of(source, a.ndim), axes_of(destination, a.ndim)
    if len(moved) != len(places):
        _pyk.refuse("`source` and `destination` differ in length", "give a place for each axis")
    order = tuple(k for k in range(a.ndim) if k not in moved)
    for place in _pyk.unrolled(range(a.ndim)):
        for k, wanted in _pyk.unrolled(zip(moved, places)):
            if wanted == place:
                order = (*order[:place], k, *order[place:])
    return a if order == tuple(range(a.ndim)) else a.transpose(order)


def rollaxis(a, axis, start=0):
    axis, start = _pyk.axis(axis, a.ndim), start + a.ndim if start < 0 else start
    return moveaxis(a, axis, start - 1 if axis < start else start)


def permute_dims(a, axes=None):
    return np.transpose(a, axes)


def matrix_transpose(x):
    return np.swapaxes(x, -1, -2)


def flip(m, axis=None):
    m = _pyk.array(m)
    axes = axes_of(axis, m.ndim)
    return m[tuple(slice(None, None, -1) if k in axes else slice(None) for k in range(m.ndim))]


def flipud(m):
    return flip(m, 0)


def fliplr(m):
    return flip(m, 1)


def rot90(m, k=1, axes=(0, 1)):
    m, turns = _pyk.array(m), k % 4
    if turns == 0:
        return m[...]
    if turns == 2:
        return flip(m, axes)
    if turns == 1:
        return flip(m, axes[1]).swapaxes(axes[0], axes[1])
    return flip(m, axes[0]).swapaxes(axes[0], axes[1])


def roll(a, shift, axis=None):
    a = _pyk.array(a)
    if isinstance(axis, (tuple, list)):
        if len(axis) == 0:
            return np.copy(a)
        first, rest = (shift[0], shift[1:]) if np.ndim(shift) > 0 else (shift, shift)
        rolled = roll(a, first, axis[0])
        return rolled if len(axis) == 1 else roll(rolled, rest, axis[1:])
    source, at = flat_if_no_axis(a, axis)
    length = source.shape[at]
    distance = int(shift) % max(length, 1)

    def element(*index):
        i = index[at] - distance
        return _pyk.at(source, replaced(index, at, np.where(i < 0, i + length, i)))

    result = _pyk.tabulate(source.shape, element)
    return result.reshape(a.shape) if axis is None and a.ndim != 1 else result


def open_grid(shape):
    """For each axis its indices, shaped to broadcast along it."""
    if len(shape) == 0:
        return ()
    first = np.arange(shape[0])[(slice(None), *(None,) * (len(shape) - 1))]
    return (first, *open_grid(shape[1:]))


def pairwise(combine, xs, ys):
    return () if len(xs) == 0 else (combine(xs[0], ys[0]), *pairwise(combine, xs[1:], ys[1:]))


def tile(A, reps):  # noqa: N803
    a, counts = _pyk.array(A), reps if isinstance(reps, (tuple, list)) else (reps,)
    a = a[(*(None,) * (len(counts) - a.ndim), ...)]
    shape = pairwise(np.multiply, a.shape, (*(1,) * (a.ndim - len(counts)), *counts))
    return _pyk.tabulate(shape, lambda *at: _pyk.at(a, pairwise(np.remainder, at, a.shape)))


def with_rank(a, ndim):
    return a[(*(None,) * (ndim - a.ndim), ...)]


def one_or_all(results):
    return results[0] if len(results) == 1 else results


def atleast_1d(*arys):
    return one_or_all(tuple(with_rank(_pyk.array(a), 1) for a in arys))


def atleast_2d(*arys):
    return one_or_all(tuple(with_rank(_pyk.array(a), 2) for a in arys))


def with_depth(a):
    return a if a.ndim > 2 else with_rank(a, 2)[..., None]


def atleast_3d(*arys):
    return one_or_all(tuple(with_depth(_pyk.array(a)) for a in arys))


def broadcast_shapes(*args):
    return sum(np.broadcast_to(0, shape) for shape in args).shape


def broadcast_arrays(*args):
    arrays = [_pyk.array(a) for a in args]
    shape = broadcast_shapes(*(a.shape for a in arrays))
    return tuple(np.broadcast_to(a, shape) for a in arrays)


def sliding_window_view(x, window_shape, axis=None):
    x, lengths = _pyk.array(x), as_tuple(window_shape)
    axes = axes_of(axis, x.ndim)
    if len(axes) != len(lengths):
        _pyk.refuse("this needs one window length for each axis", "name the `axis`")
    for k, length in _pyk.unrolled(zip(axes, lengths)):
        _pyk.check(length >= 0, "ValueError", "`window_shape` cannot contain negative values")
        message = "window shape cannot be larger than input array shape"
        _pyk.check(length <= x.shape[k], "ValueError", message)
        x = _pyk.windows(x, k, length)
    return x


def as_strided(x, shape=None, strides=None, subok=False, writeable=True):
    shape = x.shape if shape is None else tuple(shape)
    strides = x.strides if strides is None else tuple(strides)
    if len(shape) != len(strides):
        _pyk.refuse("`shape` and `strides` differ in length", "give one stride for each axis")
    is_whole = all(stride % x.itemsize == 0 for stride in strides)
    _pyk.check(is_whole, "ValueError", "each stride must be a multiple of the item size")
    return _pyk.strided(x, shape, strides)


def resize(a, new_shape):
    values, shape = flat(a), as_tuple(new_shape)
    zero, n = values.dtype.type(0), len(values)
    return _pyk.tabulate(math.prod(shape), lambda i: values[i % n] if n > 0 else zero).reshape(
        shape
    )


def diagonal(a, offset=0, axis1=0, axis2=1):
    a = _pyk.array(a)
    if a.ndim < 2:
        _pyk.refuse("`diagonal` needs a matrix, or a stack of them", "use `np.diag` to make one")
    return _pyk.diagonal(moveaxis(a, (axis1, axis2), (-2, -1)), offset)


def diagflat(v, k=0):
    return diag(flat(v), k)


def diag(v, k=0):
    v = _pyk.array(v)
    if v.ndim == 2:
        return v.diagonal(k)
    if v.ndim != 1:
        _pyk.refuse("`diag` needs a vector or a matrix", "take one matrix of the stack at a time")
    row, column = max(-int(k), 0), max(int(k), 0)
    size, zero = len(v) + row + column, v.dtype.type(0)
    return _pyk.tabulate((size, size), lambda i, j: _pyk.at(v, (i - row,)) if j - i == k else zero)


def triangle(m, k, keeps):
    if m.ndim == 0:
        _pyk.refuse("this needs a matrix or a vector", "make one first, with `np.full`")
    if m.ndim == 1:
        m = np.broadcast_to(m, (len(m), len(m)))
    zero = m.dtype.type(0)
    return _pyk.tabulate(
        m.shape, lambda *at: np.where(keeps(at[-1] - at[-2], k), _pyk.at(m, at), zero)
    )


def tril(m, k=0):
    return triangle(m, k, np.less_equal)


def triu(m, k=0):
    return triangle(m, k, np.greater_equal)
