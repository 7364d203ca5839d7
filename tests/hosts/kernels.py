"""The kernels that the C programs in this folder launch."""

from numba import cuda


@cuda.jit("void(float32, float32[:], float32[:])")
def scale(a, x, y):
    i = cuda.grid(1)
    if i < y.size:
        y[i] = a * x[i]


@cuda.jit("void(int32[:, ::1])")
def refuse_negatives(table):
    row, column = cuda.grid(2)
    if table[row, column] < 0:
        raise ValueError('100% "negative" */')
