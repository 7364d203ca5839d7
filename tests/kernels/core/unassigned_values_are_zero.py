# A variable that the path taken never assigned reads as zero, and so does a new local array.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def tally(k):
    counts = cuda.local.array(100, np.int64)
    counts[k] += 1
    return counts.sum()


@cuda.jit("void(int64, float64[:])")
def zeros(n, out):
    if n < 0:
        number, pair, view = 1.5, (1, 2), out
    for i in range(n, 0):
        pass
    out[:5] = number, pair[1], len(view), i, tally(n) + tally(n + 1)
    for step in range(n):
        kept = cuda.local.array(4, np.int64)
        kept[step] += 1
        out[5] = kept.sum()
        if step:
            out[6] += previous
        previous = step + 10
    if n > 9:
        elsewhere = 2.5
    else:
        out[7] = elsewhere  # warning: `elsewhere` never has a value here


def check(launch):
    out = np.full(8, 100.0)
    launch("zeros", 1, 1, 3, out)
    assert out.tolist() == [0, 0, 0, 0, 2, 3, 100 + 10 + 11, 0]
