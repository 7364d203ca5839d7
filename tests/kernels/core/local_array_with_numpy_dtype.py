# NumPy dtypes name element types, a local array passes to a debug device function, and a kernel without parameters needs no signature.
import numpy as np
from numba import cuda

@cuda.jit(device=True, debug=True)
def fill_squares(slots):
    for k in range(len(slots)):
        slots[k] = k * k
    return slots[-1]

@cuda.jit
def warm_up():
    fill_squares(cuda.local.array(400, np.int64))

@cuda.jit("void(int64[:])")
def last_square(out):
    slots = cuda.local.array(400, np.int64)
    out[0] = fill_squares(slots) + slots[out[0]]

def check(launch):
    launch("warm_up", 1, 1)
    out = np.array([12])
    launch("last_square", 1, 1, out)
    assert out[0] == 399 * 399 + 144

if __name__ == "__main__":
    warm_up[1, 1]()
