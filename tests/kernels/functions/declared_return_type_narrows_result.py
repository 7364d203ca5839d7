# The return type in a signature is binding for device functions and ufuncs, so a float64 result is rounded to the declared float32.
import numpy as np
from numba import cuda, float64, vectorize

@cuda.jit("float32(float32)", device=True)
def third(x):
    return float64(x) / 3.0

@vectorize(["float32(float32)"], target="cuda")
def two_thirds(x):
    return 2.0 * third(x)

@cuda.jit("void(float32[:], float64[:])")
def widen_thirds(x, out):
    i = cuda.grid(1)
    out[i] = third(x[i])

def check(launch):
    x, out = np.array([1, 2, 10, -7], np.float32), np.zeros(4)
    launch("widen_thirds", 1, 4, x, out)
    exact = x.astype(np.float64) / 3
    assert np.array_equal(out, exact.astype(np.float32)) and not (out == exact).any()
