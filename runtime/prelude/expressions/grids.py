"""Arrays of coordinates."""

import math

import _pyk
import numpy as np
from expressions.arranging import as_tuple, flat, replaced
from expressions.joining import as_columns


def spread(vectors, is_sparse, copies=True):
    """Each vector along an axis of its own."""
    shape, others = tuple(len(v) for v in vectors), (None,) * len(vectors)
    views = tuple(v[replaced(others, axis, slice(None))] for axis, v in enumerate(vectors))
    grids = tuple(view if is_sparse else np.broadcast_to(view, shape) for view in views)
    return tuple(grid.copy() for grid in grids) if copies else grids


def meshgrid(*xi, copy=True, sparse=False, indexing="xy"):
    if indexing == "xy" and len(xi) > 1:
        y, x, *rest = meshgrid(xi[1], xi[0], *xi[2:], copy=copy, sparse=sparse, indexing="ij")
        return (x, y, *rest)
    vectors = tuple(flat(x) for x in xi)
    return spread(vectors, _pyk.constant(sparse, "sparse"), _pyk.constant(copy, "copy"))


def indices(dimensions, dtype=int, sparse=False):
    grids = spread(tuple(np.arange(n, dtype=dtype) for n in dimensions), sparse)
    return grids if _pyk.constant(sparse, "sparse") else np.stack(grids)


def fromfunction(function, shape, *, dtype=float):
    return function(*spread(tuple(np.arange(n, dtype=dtype) for n in shape), False))


def bounds_of(part):
    return 0 if part.start is None else part.start, part.stop, 1 if part.step is None else part.step


def span(part):
    start, stop, step = bounds_of(part)
    if isinstance(step, np.complexfloating):
        return np.linspace(start, stop, int(abs(step.imag)))
    return np.arange(start, stop, step)


def axis_of_grid(part, dtype):
    start, stop, step = bounds_of(part)
    if isinstance(step, np.complexfloating):
        count = int(abs(step.imag))
        return np.arange(count, dtype=dtype) * ((stop - start) / max(count - 1, 1)) + start
    return np.arange(max(math.ceil((stop - start) / step), 0), dtype=dtype) * step + start


def grid(key, is_sparse):
    if isinstance(key, slice):
        is_counted = isinstance(key.step, np.complexfloating)
        return axis_of_grid(key, np.float64) if is_counted else span(key)
    T = np.result_type(*(abs(x) for part in key for x in bounds_of(part)))
    grids = spread(tuple(axis_of_grid(part, T) for part in key), is_sparse)
    return grids if is_sparse else np.stack(grids)


def mgrid(key):
    return grid(key, False)


def ogrid(key):
    return grid(key, True)


def parts_of(key):
    """Python's numbers take the type of the arrays beside them."""
    given = key if isinstance(key, tuple) else (key,)
    if any(isinstance(part, str) for part in given):
        _pyk.refuse("the directives of `r_` and `c_` are not supported", "use `np.concatenate`")
    parts = [
        span(p) if isinstance(p, slice) else p if np.isscalar(p) else _pyk.array(p) for p in given
    ]
    return [np.array(part, np.result_type(*parts), ndmin=1) for part in parts]


def r_(key):
    return np.concatenate(parts_of(key))


def c_(key):
    return np.concatenate([as_columns(part) for part in parts_of(key)], -1)


def s_(key):
    return key


def index_exp(key):
    return as_tuple(key)
