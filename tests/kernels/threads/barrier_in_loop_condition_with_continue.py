# Threads that take `continue` and threads that finish the body must meet at one and the same voting barrier, so the loop ends instead of hanging.
import numpy as np
from numba import cuda

@cuda.jit("void(int32[:], int32[:], int32[:])")
def drain(work, busy_rounds, idle_rounds):
    t = cuda.threadIdx.x
    pending = 1
    while cuda.syncthreads_or(pending):
        pending = 0
        if work[t] == 0:
            idle_rounds[t] += 1
            continue
        work[t] -= 1
        busy_rounds[t] += 1
        pending = 1

def check(launch):
    start = (np.arange(40) % 4).astype(np.int32)
    work, busy, idle = start.copy(), np.zeros(40, np.int32), np.zeros(40, np.int32)
    launch("drain", 1, 40, work, busy, idle)
    assert not work.any()
    assert np.array_equal(busy, start)
    assert np.array_equal(idle, start.max() + 1 - start)
