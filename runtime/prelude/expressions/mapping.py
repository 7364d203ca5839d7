"""Functions that call a function of the user's for each element or row."""

import functools

import _pyk
import numpy as np


def type_of_output(otypes, value):
    return (
        type(value)
        if otypes is None
        else _pyk.dtype(otypes if isinstance(otypes, str) else otypes[0])
    )


def vectorized(function, otypes, *args):
    """As in NumPy, the function gets Python's numbers."""
    arrays = np.broadcast_arrays(*args)

    def element(*index):
        value = function(*(_pyk.at(a, index).item() for a in arrays))
        return value if isinstance(value, tuple) else type_of_output(otypes, value)(value)

    result = _pyk.tabulate(arrays[0].shape, element)
    return result if isinstance(result, tuple) else np.asarray(result)


def vectorize(pyfunc, otypes=None):
    return functools.partial(vectorized, pyfunc, otypes)


def apply_along_axis(func1d, axis, arr, *args):
    a = _pyk.array(arr)
    axis = _pyk.axis(axis, a.ndim)
    rows = np.moveaxis(a, axis, -1)
    message = "Cannot apply_along_axis when any iteration dimensions are 0"
    _pyk.check(all(n > 0 for n in rows.shape[:-1]), "ValueError", message)
    results = np.array([func1d(rows[index], *args) for index in np.ndindex(rows.shape[:-1])])
    results = results.reshape((*rows.shape[:-1], *results.shape[1:]))
    own = tuple(range(a.ndim - 1, results.ndim))
    return np.moveaxis(results, own, tuple(range(axis, axis + len(own))))
