"""New arrays. Each function keeps NumPy's parameter names."""

import math

import _pyk
import numpy as np


def type_or(dtype, fallback):
    return _pyk.dtype(fallback if dtype is None else dtype)


def require_c_order(order):
    if order != "C" and order != "K":
        _pyk.refuse("a new array is always in C order", "leave out `order`, or transpose with `.T`")


def empty(shape, dtype=None, order="C"):
    require_c_order(order)
    return _pyk.empty(shape, type_or(dtype, float))


def full(shape, fill_value, dtype=None, order="C"):
    require_c_order(order)
    if isinstance(fill_value, (np.number, bool)):
        value = type_or(dtype, type(fill_value))(fill_value)
        return _pyk.array(_pyk.tabulate(shape, lambda *index: value))
    values = _pyk.array(fill_value)
    result = empty(shape, type_or(dtype, values.dtype))
    result[...] = values
    return result


def zeros(shape, dtype=None, order="C"):
    return full(shape, 0.0, dtype, order)


def ones(shape, dtype=None, order="C"):
    return full(shape, 1.0, dtype, order)


def empty_like(prototype, dtype=None, order="K", *, shape=None):
    a = _pyk.array(prototype)
    return empty(a.shape if shape is None else shape, type_or(dtype, a.dtype), order)


def full_like(a, fill_value, dtype=None, order="K", *, shape=None):
    a = _pyk.array(a)
    return full(a.shape if shape is None else shape, fill_value, type_or(dtype, a.dtype), order)


def zeros_like(a, dtype=None, order="K", *, shape=None):
    return full_like(a, 0, dtype, order, shape=shape)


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


def linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None):
    if not isinstance(start, np.number) or not isinstance(stop, np.number):
        _pyk.refuse("`linspace` takes scalars", "scale `np.linspace(0, 1, num)` by broadcasting")
    _pyk.check(num >= 0, "ValueError", "Number of samples, %d, must be non-negative.", num)
    F = type(start * 1.0 + stop)
    T = type_or(dtype, F)
    first, last, steps = F(start), F(stop), int(num) - 1 if endpoint else int(num)
    step = (last - first) / max(steps, 1)

    def sample(i):
        x = np.where((i == steps) & (i > 0), last, F(i) * step + first)
        return T(np.floor(x) if isinstance(T(0), np.integer) else x)

    samples = _pyk.tabulate(num, sample)
    if _pyk.constant(retstep, "retstep"):
        return samples, step if steps > 0 else F(math.nan)
    return samples


def eye(N, M=None, k=0, dtype=None):  # noqa: N803
    T = type_or(dtype, float)
    return _pyk.tabulate((N, N if M is None else M), lambda i, j: T(j - i == k))


def identity(n, dtype=None):
    return eye(n, dtype=dtype)


def asarray(a, dtype=None):
    a = _pyk.array(a)
    T = type_or(dtype, a.dtype)
    return a if a.dtype == T else _pyk.copy(a, T)


def array(object, dtype=None):
    if isinstance(object, np.ndarray):
        return _pyk.copy(object, type_or(dtype, object.dtype))
    return asarray(object, dtype)


def copy(a, order="K"):
    require_c_order(order)
    return array(a)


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
