# Dynamic shared memory takes its length from the launch, so slices of it, open-ended ones too, cover separate elements and report their true sizes.
import numpy as np
from numba import cuda, int32

@cuda.jit("void(int32[:, :], int64[:])")
def carve(out, sizes):
    pool = cuda.shared.array(0, int32)
    t, n = cuda.threadIdx.x, cuda.blockDim.x
    front, back = pool[:n], pool[n:]
    front[t] = t + 10
    back[t] = -t - 1
    cuda.syncthreads()
    out[0, t] = front[n - 1 - t]
    out[1, t] = back[n - 1 - t]
    if t == 0:
        sizes[0], sizes[1], sizes[2] = pool.size, front.size, back.size

def check(launch):
    out, sizes = np.zeros((2, 8), np.int32), np.zeros(3, np.int64)
    launch("carve", 1, 8, out, sizes, shared_bytes=20 * 4)
    assert out[0].tolist() == list(range(17, 9, -1))
    assert out[1].tolist() == list(range(-8, 0))
    assert sizes.tolist() == [20, 8, 12]
