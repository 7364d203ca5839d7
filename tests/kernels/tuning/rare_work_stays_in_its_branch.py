# ptx: pyk_fast_nearby bra[^\n]*\n(?:(?!selp)[^\n]*\n){1,6}\s*sqrt\.rn\.f64
# ptx-not: pyk_fast_nearby selp\.f64
"""A square root or a division under a condition is not computed for every iteration."""

import math

import numpy as np
from numba import cuda


@cuda.jit("void(float64[:], float64[:], float64[:])")
def nearby(x, marks, out):
    i = cuda.grid(1)
    total = 0.0
    for mark in marks:
        gap = x[i] - mark
        if gap > 8:
            total += math.sqrt(gap)
        if gap > -9:
            continue
        total += 8 / gap
    out[i] = total


def check(launch):
    x, marks, out = np.array([0.0, 16, 32]), np.array([16.0, 23]), np.zeros(3)
    launch("nearby", 1, 3, x, marks, out)
    assert out.tolist() == [8 / -16 + 8 / -23, 0, 4 + 3]
