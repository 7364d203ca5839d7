# A launch may hold more than 2**32 threads, so grid(), gridsize() and the hand-written index must all be computed in 64 bits.
import numpy as np
from numba import cuda

@cuda.jit("void(int64[:])")
def last_thread(out):
    if cuda.blockIdx.x == cuda.gridDim.x - 1 and cuda.threadIdx.x == cuda.blockDim.x - 1:
        out[0] = cuda.grid(1)
        out[1] = cuda.blockDim.x * cuda.blockIdx.x + cuda.threadIdx.x
        out[2] = cuda.gridsize(1)

def check(launch):
    blocks, threads = 2**22 + 3, 1024
    out = np.zeros(3, np.int64)
    launch("last_thread", blocks, threads, out)
    total = blocks * threads
    assert out.tolist() == [total - 1, total - 1, total]
