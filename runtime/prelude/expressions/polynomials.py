"""Polynomials as arrays of coefficients, the highest first."""

import functools

import _pyk
import numpy as np
import scipy.special
from expressions.searching import for_each


def polyval(p, x):
    p = _pyk.array(p)
    T = np.result_type(p, _pyk.array(x))

    def horner(value):
        total = T(0)
        for k in _pyk.steps(len(p)):
            total = total * T(value) + p[k]
        return total

    return for_each(x, horner)


def poly1d(c_or_r):
    return functools.partial(polyval, np.array(c_or_r))


def polyfit(x, y, deg, rcond=None, w=None):
    x, y = _pyk.array(x) + 0.0, _pyk.array(y) + 0.0
    _pyk.check(deg >= 0, "ValueError", "expected deg >= 0")
    _pyk.check(len(x) > 0, "TypeError", "expected non-empty vector for x")
    _pyk.check(len(x) == len(y), "TypeError", "expected x and y to have same length")
    powers = np.vander(x, int(deg) + 1)
    if w is not None:
        powers, y = powers * _pyk.array(w)[:, None], (y.T * _pyk.array(w)).T
    scales = np.sqrt((powers * powers).sum(0))
    cutoff = len(x) * np.finfo(x.dtype).eps if rcond is None else rcond
    return (np.linalg.lstsq(powers / scales, y, cutoff)[0].T / scales).T


def polyder(p, m=1):
    p = _pyk.array(p)
    return (
        p if _pyk.constant(m, "m") == 0 else polyder(p[:-1] * np.arange(len(p) - 1, 0, -1), m - 1)
    )


def polyint(p, m=1, k=0):
    p = _pyk.array(p)
    return (
        p
        if _pyk.constant(m, "m") == 0
        else polyint(np.append(p / np.arange(len(p), 0, -1), k), m - 1, k)
    )


def lengthened(p, other):
    return np.pad(np.atleast_1d(p), (max(np.size(other) - np.size(p), 0), 0))


def polyadd(a1, a2):
    return lengthened(a1, a2) + lengthened(a2, a1)


def polysub(a1, a2):
    return lengthened(a1, a2) - lengthened(a2, a1)


def without_leading_zeros(p):
    p = np.atleast_1d(p)
    return p[min(len(p) - len(np.trim_zeros(p, "f")), len(p) - 1) :]


def polymul(a1, a2):
    return np.convolve(without_leading_zeros(a1), without_leading_zeros(a2))


def i0(x):
    return scipy.special.i0(x if np.isscalar(x) else _pyk.array(x))
