"""One of each kind of entry point, and of parameter."""

from collections import namedtuple

import numba
import numpy as np
from numba import cuda, float32
from numba.cuda.random import xoroshiro128p_uniform_float32
from numba.experimental import jitclass

Range = namedtuple("Range", "low high")
particle = numba.from_dtype(np.dtype([("position", "f4", (3,)), ("alive", "?")]))


@cuda.jit("void(float32, float32[:, :], float32[:, ::1], int64[::1, :])")
def combine(a, strided, dense, fortran):
    """Text such as */ and ??/ stays text. \\"""
    row, column = cuda.grid(2)
    if row < dense.shape[0] and column < dense.shape[1]:
        dense[row, column] = a * strided[row, column] + fortran[row, column]


@cuda.jit
def everything(particles, states, limits, z, flag, half, nothing):
    if limits.low > limits.high:
        raise ValueError("empty")
    particles[0].position[1] = xoroshiro128p_uniform_float32(states, 0) + z.imag + flag
    half[0] = 1


@numba.vectorize(["float32(float32, float32)", "complex128(complex128, complex128)"], target="cuda")
def add(a, b):
    return a + b


@numba.vectorize(["boolean(uint8)"], target="cuda")
def is_odd(n):
    return n % 2 == 1


@numba.guvectorize(["void(float32[:], float32[:])"], "(n)->()", target="cuda")
def spread(row, out):
    out[0] = row.max() - row.min()


@cuda.reduce
def larger(a, b):
    return max(a, b)


def columns_and_total(x):
    return x.sum(axis=0), x.sum()


@jitclass([("scale", float32), ("weights", float32[::1])])
class Filter:
    def apply(self, x):
        x *= self.scale * self.weights
