"""One addition in each of the three ways that it can be written."""

from numba import cuda, vectorize


@vectorize(["uint8(uint8, uint8)", "float32(float32, float32)"], target="cuda")
def as_ufunc(a, b):
    return a + b


def as_function(a, b):
    return a + b


@cuda.jit
def as_kernel(a, b, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = a[i] + b[i]
