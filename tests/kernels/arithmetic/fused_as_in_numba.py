# Which products are fused decides the last bit. These choices were read from numba-cuda's SASS.
from fractions import Fraction

import numpy as np
from numba import cuda


@cuda.jit("void(float32[:, :, :], float32[:, :])")
def choices(x, out):
    i = cuda.grid(1)
    a, b, c, d = x[i, 0]
    out[i, 0] = a * b - c * d  # the left one
    a, b, c, d = x[i, 1]
    out[i, 1] = -a * b + c * d  # the positive one
    a, b, c, d = x[i, 2]
    out[i, 2], out[i, 3] = a * b + c, a * b  # none that is needed by itself
    a, b, c, d = x[i, 3]
    out[i, 4], out[i, 5] = a * b - c * d, a * b + d  # the one with a single use
    a, b, c, d = x[i, 4]
    out[i, 6] = a * b - 1.0  # also through a float64 that float32 can stand in for
    a, b, c, d = x[i, 5]
    out[i, 7] = a * d + b * c  # of two that are added, the one that is ready first


def fma(*values):
    a, b, c = (Fraction(float(value)) for value in values)
    return np.float32(a * b + c)


def expected(a, b, c, d):
    p, q = a * b, c * d
    return [
        fma(a[0], b[0], -q[0]), fma(c[1], d[1], -p[1]), p[2] + c[2], p[2],
        fma(-c[3], d[3], p[3]), p[3] + d[3], fma(a[4], b[4], -1), fma(b[5], c[5], a[5] * d[5]),
    ]


def check(launch):
    x = np.random.default_rng(1).uniform(0.9, 1.1, (64, 6, 4)).astype(np.float32)
    out = np.zeros((64, 8), np.float32)
    launch("choices", 1, 64, x, out)
    assert np.array_equal(out, [expected(*rows.T) for rows in x])
