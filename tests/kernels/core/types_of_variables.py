# Types belong to definitions, and where they meet they promote as in NumPy. float32 arithmetic is
# told from float64 by whether 2**24 + 1 survives.
import numpy as np
from numba import cuda, float32, int32

SINGLE = True


@cuda.jit(device=True)
def first(x, default=None):
    if x.ndim == 1:
        return x[0] if default is None else default
    return x[0, 0]


@cuda.jit("void(float32[:], float32[:, :], int32, float64[:])")
def join(x, table, flag, out):
    big, one = x[0], x[1]
    out[0] = big + one
    out[1] = big + 1
    total = 0
    narrow = float32(0)
    for value in x:
        total += value
        narrow += value
    out[2], out[3] = total, narrow
    either = big if flag else int32(0)
    out[4] = either + one
    pruned = big
    if not SINGLE:
        pruned = 0.5
    out[5] = pruned + one
    changing = 7
    changing = changing / 2
    out[6] = changing
    if flag == 0:
        late = 5
    out[7] = late
    out[8] = first(x) + first(table) + first(x, 0.25)


def check(launch):
    x, out = np.float32([2**24, 1]), np.full(9, -1.0)
    launch("join", 1, 1, x, np.float32([[2]]), 1, out)
    lost, kept = 2**24, 2**24 + 1
    assert out.tolist() == [lost, kept, kept, lost, kept, lost, 3.5, 0, 2**24 + 2.25]
