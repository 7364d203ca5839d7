import functools
import itertools
import math

import numba
import numpy as np
import numpy.linalg as la
from numpy.fft import *
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from scipy import linalg, ndimage, signal, special
from scipy.spatial import distance


@numba.stencil
def cross(a):
    return 0.25 * (a[0, 1] + a[1, 0] + a[0, -1] + a[-2, 0])


@numba.stencil(neighborhood=((-2, 0),), cval=7.0, standard_indexing=("weights",))
def trailing(a, weights):
    total = 0.0
    for back in range(-2, 1):
        total += a[back] * weights[back + 2]
    return total


@np.vectorize
def ramp(value, level):
    return value - level if value > level else 0.0


@numba.vectorize(["float64(float64, float64)"])
def mixture(first, second):
    return first + 2 * second


@numba.njit
def numbas_statistics(a):
    tail = np.nanpercentile(a, 80), np.logspace(a[0], 1, 3), np.unwrap(a)
    return tail, np.median(a), np.percentile(a, 30), np.histogram(a, 4), np.sort(a), np.unique(a)
