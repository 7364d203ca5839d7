# Threads talk through a global array, so the fast variant must load again after each barrier.
import numpy as np
from numba import cuda


@cuda.jit("void(int32[::1], int32[:, ::1])")
def rotate(ring, seen):
    t = cuda.threadIdx.x
    for step in range(seen.shape[0]):
        mine = ring[t]
        seen[step, t] = mine
        cuda.syncthreads()
        ring[(t + 33) % ring.size] = mine
        cuda.syncthreads()


def check(launch):
    ring, seen = np.arange(96, dtype=np.int32), np.zeros((5, 96), np.int32)
    launch("rotate", 1, 96, ring, seen, variant="fast")
    assert np.array_equal(seen, [np.roll(np.arange(96), 33 * step) for step in range(5)])
