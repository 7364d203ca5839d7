"""`reduce` and `outer` of the common ufuncs."""

import _pyk
import numpy as np


def add_reduce(array, axis=0, *, dtype=None, keepdims=False):
    return np.sum(array, axis, dtype, keepdims=keepdims)


def multiply_reduce(array, axis=0, *, dtype=None, keepdims=False):
    return np.prod(array, axis, dtype, keepdims=keepdims)


def minimum_reduce(array, axis=0, *, keepdims=False):
    return np.min(array, axis, keepdims=keepdims)


def maximum_reduce(array, axis=0, *, keepdims=False):
    return np.max(array, axis, keepdims=keepdims)


def logical_and_reduce(array, axis=0, *, keepdims=False):
    return np.all(array, axis, keepdims=keepdims)


def logical_or_reduce(array, axis=0, *, keepdims=False):
    return np.any(array, axis, keepdims=keepdims)


def outer(ufunc, a, b):
    b = _pyk.array(b)
    return ufunc(_pyk.array(a)[(..., *(None,) * b.ndim)], b)


def add_outer(a, b):
    return outer(np.add, a, b)


def subtract_outer(a, b):
    return outer(np.subtract, a, b)


def multiply_outer(a, b):
    return outer(np.multiply, a, b)
