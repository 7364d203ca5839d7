"""New arrays. Each function keeps NumPy's parameter names."""

import math

import _pyk
import numpy as np
from expressions.arranging import as_tuple


def type_or(dtype, fallback):
    return _pyk.dtype(fallback if dtype is None else dtype)


def is_fortran(order):
    if order not in ("C", "K", "F"):
        _pyk.refuse("this `order` is not supported", 'write "C" or "F", or leave it out')
    return order == "F"


def empty(shape, dtype=None, order="C"):
    if is_fortran(order):
        return empty(as_tuple(shape)[::-1], dtype).T
    if _pyk.is_record(dtype):
        return _pyk.device_empty(shape, dtype)
    return _pyk.empty(shape, type_or(dtype, float))


def full(shape, fill_value, dtype=None, order="C"):
    if isinstance(fill_value, (np.number, bool)) and not is_fortran(order):
        value = type_or(dtype, type(fill_value))(fill_value)
        return _pyk.array(_pyk.tabulate(shape, lambda *index: value))
    values = _pyk.array(fill_value)
    result = empty(shape, type_or(dtype, values.dtype), order)
    result[...] = values
    return result


def zeros(shape, dtype=None, order="C"):
    if _pyk.is_record(dtype):
        return _pyk.cleared(empty(shape, dtype, order))
    return full(shape, 0.0, dtype, order)


def ones(shape, dtype=None, order="C"):
    return full(shape, 1.0, dtype, order)


def as_array(obj):
    return obj if isinstance(obj, np.ndarray) else _pyk.array(obj)


def empty_like(prototype, dtype=None, order="K", *, shape=None):
    a = as_array(prototype)
    return empty(a.shape if shape is None else shape, a.dtype if dtype is None else dtype, order)


def full_like(a, fill_value, dtype=None, order="K", *, shape=None):
    a = _pyk.array(a)
    return full(a.shape if shape is None else shape, fill_value, type_or(dtype, a.dtype), order)


def zeros_like(a, dtype=None, order="K", *, shape=None):
    a = as_array(a)
    return zeros(a.shape if shape is None else shape, a.dtype if dtype is None else dtype, order)


def ones_like(a, dtype=None, order="K", *, shape=None):
    return full_like(a, 1, dtype, order, shape=shape)


def arange(start, stop=None, step=1, dtype=None):
    if stop is None:
        start, stop = 0, start
    _pyk.check(step != 0, "ZeroDivisionError", "division by zero")
    T = type_or(dtype, type(np.array((np.int64(0), start, stop, step))[0]))
    start, stop, step = start.item(), stop.item(), step.item()
    is_whole = isinstance(start + stop + step, np.integer)
    count = len(range(start, stop, step)) if is_whole else max(math.ceil((stop - start) / step), 0)
    first = T(start)
    stride = T(start + step) - first
    return _pyk.tabulate(count, lambda i: first + T(i) * stride)


def spaced(start, stop, num, endpoint):
    """The samples along a new first axis, and the step between them."""
    F = np.result_type(start, stop, 1.0)
    first, last = np.broadcast_arrays(np.asarray(start, F), np.asarray(stop, F))
    steps = int(num) - 1 if endpoint else int(num)
    step = np.asarray((last - first) / max(steps, 1))

    def sample(i, *at):
        x = F(i) * _pyk.at(step, at) + _pyk.at(first, at)
        return np.where((i == steps) & (i > 0), _pyk.at(last, at), x)

    return _pyk.tabulate((num, *first.shape), sample), np.where(steps > 0, step, math.nan)


def linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None, axis=0):
    _pyk.check(num >= 0, "ValueError", "Number of samples, %d, must be non-negative.", num)
    ends = [x if np.isscalar(x) else _pyk.array(x) for x in (start, stop)]
    samples, step = spaced(ends[0], ends[1], num, endpoint)
    T = type_or(dtype, samples.dtype)
    samples = np.moveaxis(
        asarray(np.floor(samples) if T.kind in ("i", "u") else samples, T), 0, axis
    )
    return (samples, step) if _pyk.constant(retstep, "retstep") else samples


def logspace(start, stop, num=50, endpoint=True, base=10.0, dtype=None):
    return asarray(np.power(base, linspace(start, stop, num, endpoint)), dtype)


def geomspace(start, stop, num=50, endpoint=True, dtype=None):
    _pyk.check(start != 0 and stop != 0, "ValueError", "Geometric sequence cannot include zero")
    first, last = np.float64(start), np.float64(stop)
    sign = np.sign(first)
    samples = sign * logspace(np.log10(first * sign), np.log10(last * sign), num, endpoint)
    if endpoint:
        samples[-1:] = last
    samples[:1] = first
    return asarray(samples, dtype)


def tri(N, M=None, k=0, dtype=None):  # noqa: N803
    T = type_or(dtype, float)
    return _pyk.tabulate((N, N if M is None else M), lambda i, j: T(j - i <= k))


def vander(x, N=None, increasing=False):  # noqa: N803
    x = _pyk.array(x)
    T, n = np.result_type(x, np.int64), len(x) if N is None else N

    def power(i, j):
        result = T(1)
        for _ in _pyk.steps(j if increasing else n - 1 - j):
            result *= x[i]
        return result

    return _pyk.tabulate((len(x), n), power)


def fromiter(iter, dtype, count=-1):
    items = array(list(iter), dtype)
    _pyk.check(count <= len(items), "ValueError", "iterator too short")
    return items if count < 0 else items[:count]


def eye(N, M=None, k=0, dtype=None):  # noqa: N803
    T = type_or(dtype, float)
    return _pyk.tabulate((N, N if M is None else M), lambda i, j: T(j - i == k))


def identity(n, dtype=None):
    return eye(n, dtype=dtype)


def asarray(a, dtype=None, order="K"):
    if is_fortran(order):
        return asfortranarray(a, dtype)
    a = _pyk.array(a) if dtype is None else _pyk.values(a)
    T = type_or(dtype, a.dtype)
    return a if a.dtype == T else _pyk.copy(a, T)


def array(object, dtype=None, *, copy=True, order="K", ndmin=0):
    if is_fortran(order):
        return array(array(object, copy=False, ndmin=ndmin).T, dtype).T
    if isinstance(object, np.ndarray) and copy is not None and _pyk.constant(copy, "copy"):
        result = _pyk.copy(object, type_or(dtype, object.dtype))
    else:
        result = asarray(object, dtype)
    return result if result.ndim >= ndmin else result[(*(None,) * (ndmin - result.ndim), ...)]


def asfortranarray(a, dtype=None):
    return np.ascontiguousarray(_pyk.array(a).T, dtype).T


def copy(a, order="K"):
    if isinstance(a, np.ndarray) and _pyk.is_record(a.dtype):
        return _pyk.copy_of_records(a)
    return array(a, order=order)


def get_array_module(*args):
    return np


def astype(a, dtype, *, copy=True):
    return array(a, dtype) if _pyk.constant(copy, "copy") else asarray(a, dtype)


def fill(a, value):
    a[...] = value


def clip(a, min=None, max=None, out=None):
    return np.clip(a, min, max, out)


def rounded(a, decimals=0, out=None):
    return np.round(a, decimals, out)


def conjugate(a):
    return np.conjugate(a) if a.dtype.kind == "c" else a


def issubdtype(arg1, arg2):
    return isinstance(_pyk.dtype(arg1)(0), arg2)


def can_cast(from_, to):
    return np.result_type(from_, to) == _pyk.dtype(to)


def shape(a):
    return _pyk.array(a).shape


def ndim(a):
    return _pyk.array(a).ndim


def size(a, axis=None):
    return _pyk.array(a).size if axis is None else shape(a)[axis]
