# A slice of an argument allocates nothing and outlives the call, so a device function may return it and the caller may write through it.
import numpy as np
from numba import cuda

@cuda.jit(device=True)
def ragged_row(flat, starts, row):
    return flat[starts[row]:starts[row + 1]]

@cuda.jit("void(int32[:], int64[:])")
def running_totals(flat, starts):
    r = cuda.grid(1)
    if r < starts.size - 1:
        row = ragged_row(flat, starts, r)
        for k in range(1, len(row)):
            row[k] += row[k - 1]

def check(launch):
    flat = np.arange(1, 9, dtype=np.int32)
    launch("running_totals", 1, 8, flat, np.array([0, 3, 3, 4, 8], np.int64))
    assert flat.tolist() == [1, 3, 6, 4, 5, 11, 18, 26]
