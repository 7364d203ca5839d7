"""What the tests of debuggers and profilers look at. They find lines by the marks in comments."""

from collections import namedtuple

import numpy as np
from numba import cuda, float32, from_dtype

Range = namedtuple("Range", "low high")
Particle = from_dtype(np.dtype([("id", "i4"), ("at", "f8", (2,))], align=True))


@cuda.jit(device=True)
def weigh(value, weight):
    product = value * weight  # mark: product
    if product > 4:
        product -= 1
    return product + 0.5


@cuda.jit("void(float32[::1], float64[::1], int32)")
def plain(a, out, n):
    i = cuda.grid(1)
    total = 0
    for j in range(n):
        total += weigh(a[i], j)  # mark: call
    limits, mixed, z = Range(-i, i), (i, a[i], i > 2), complex(1, i)  # noqa: F841
    particle = cuda.local.array(1, Particle)[0]
    particle.id, particle.at[1] = i, 2.5
    out[i] = total  # mark: plain_end


@cuda.jit("void(float32[::1], float64[::1])", debug=True, opt=False)
def waiting(a, out):
    tile = cuda.shared.array(4, float32)
    mine = a[cuda.grid(1)] * 2
    tile[cuda.threadIdx.x] = mine  # mark: before_barrier
    cuda.syncthreads()
    mine = int(tile[3 - cuda.threadIdx.x])
    out[cuda.grid(1)] = mine  # mark: after_barrier


@cuda.jit("void(float32[::1], int64)")
def stray(a, far):
    a[far + cuda.grid(1)] = 1  # mark: stray
