from collections import namedtuple

import numpy as np
from numba import cuda, guvectorize, vectorize

Pair = namedtuple("Pair", "source factor")


@cuda.jit(["void(float32, float32[:], float32[:])", "void(float64, float64[:], float64[:])"])
def axpy(a, x, y):
    i = cuda.grid(1)
    if i < y.size:
        y[i] += a * x[i]


@cuda.jit("void(int32[:, :, ::1])")
def number(cube):
    z, y, x = cuda.grid(3)
    if x < cube.shape[0] and y < cube.shape[1] and z < cube.shape[2]:
        cube[x, y, z] = 100 * x + 10 * y + z


@cuda.jit("void(int32[::1])", debug=True, opt=False)
def delete(N):
    if N[0] < 0:
        raise ValueError("it is negative")


@vectorize(["float32(float32, float32)", "int32(int32, int32)"], target="cuda")
def add(a, b):
    return a + b


@guvectorize(["void(float32[:], float32[:])"], "(n)->()", target="cuda")
def largest(row, out):
    out[0] = row.max()


@cuda.reduce
def total(a, b):
    return a + b


def summarise(x, threshold=2.5):
    return x[x > threshold], x.sum(), len(x)


def trace(matrix):
    return matrix[0, 1] + 10 * matrix[1, 0]


def scaled(pair):
    return pair.source * pair.factor


def clear(x):
    x[:] = 0


class Counter:
    def __init__(self, start, step=2):
        if step == 0:
            raise ValueError("the step is zero")
        self.counts = cuda.to_device(start)
        self.step, self.calls = step, 0

    def advance(self, times: int = 1):
        self.counts[:] = self.counts.copy_to_host() + np.float32(self.step * times)
        self.calls += 1
        return self.calls

    def doubled(self):
        return self.counts.copy_to_host() * 2


def shifted(x, create=1):
    return x + create
