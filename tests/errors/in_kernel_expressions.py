from numba import cuda


@cuda.jit("void(float32[:, :])")
def overlaps(a):
    a[0, 1:] = a[0, :-1] * 2  # error: may be overwritten before it is used ... another array
