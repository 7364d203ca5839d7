# A module-level NumPy integer, and arithmetic on it, is as constant as a literal and can size a local array.
import numpy as np
from numba import cuda, int64

RADIUS = np.int32(2)

@cuda.jit("void(int64[:], int64[:])")
def window_spread(x, out):
    gaps = cuda.local.array(RADIUS, int64)
    window = cuda.local.array(2 * RADIUS + 1, int64)
    i = cuda.grid(1)
    for k in range(window.size):
        window[k] = x[i + k]
    for k in range(gaps.size):
        gaps[k] = window[-1 - k] - window[k]
    out[i] = 100 * gaps[0] + gaps[1]

def check(launch):
    x, out = np.arange(10, dtype=np.int64) ** 2, np.zeros(6, np.int64)
    launch("window_spread", 1, 6, x, out)
    assert np.array_equal(out, 100 * (x[4:] - x[:6]) + x[3:9] - x[1:7])
