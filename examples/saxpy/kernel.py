from numba import cuda


@cuda.jit("void(float32, float32[::1], float32[::1])")
def saxpy(a, x, y):
    """Adds a * x to y."""
    i = cuda.grid(1)
    if i < y.size:
        y[i] += a * x[i]
