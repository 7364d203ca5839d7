"""However a loop is optimised, `min` takes -0.0 for less than 0.0."""

import numpy as np
from numba import cuda


@cuda.jit("void(float64[:, ::1], float64[::1])")
def least(a, out):
    i = cuda.grid(1)
    lowest = 1.0
    for value in a[i]:
        lowest = min(lowest, value)
    out[i] = lowest


def check(launch):
    a, out = np.where(np.eye(64, dtype=bool), -0.0, 0.0), np.ones(64)
    launch("least", 1, 64, a, out)
    assert not out.any() and np.signbit(out).all()
