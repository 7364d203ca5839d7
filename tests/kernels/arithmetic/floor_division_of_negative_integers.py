# Integer // rounds toward minus infinity and % takes the divisor's sign, for run-time operands and for constant powers of two alike.
import numpy as np
from numba import cuda

@cuda.jit("void(int32[:], int32[:], int64[:, :])")
def divide(top, bottom, out):
    i = cuda.grid(1)
    if i < top.size:
        out[i, 0] = top[i] // bottom[i]
        out[i, 1] = top[i] % bottom[i]
        out[i, 2] = top[i] // 8
        out[i, 3] = top[i] % 8

def check(launch):
    top = [23, -23, 23, -23, -24, -1, -2**31]
    bottom = [4, 4, -4, -4, 6, 1000, 7]
    out = np.zeros((7, 4), np.int64)
    launch("divide", 1, 8, np.array(top, np.int32), np.array(bottom, np.int32), out)
    assert out.tolist() == [[a // b, a % b, a // 8, a % 8] for a, b in zip(top, bottom)]
