# A variable that a loop changes takes the type that holds all its values. A uint64 stays one.
import numpy as np
from numba import cuda, float32, float64, int32, int64, uint64


@cuda.jit("void(float32[:], uint64, boolean[:], uint64[:])")
def loops(a, start, types, out):
    whole, real, single, count = 0, 0.0, float32(0), int32(0)
    halved = shifted = lowered = start
    for i in range(int32(len(a))):
        whole += a[i]
        real += a[i]
        single += a[i]
        count += i
        halved //= 2
        shifted >>= 1
        lowered -= 1
    types[:] = (
        type(whole) == float64, type(real) == float64, type(single) == float32, type(count) == int64,
        type(halved) == uint64, type(shifted) == uint64, type(lowered) == uint64,
        type(a.sum()) == float32, type(a.mean()) == float64, type(sum(a)) == float64,
    )
    out[:] = halved, shifted, lowered


def check(launch):
    types, out, start = np.zeros(10, bool), np.zeros(3, np.uint64), 2**62 + 12345
    launch("loops", 1, 1, np.ones(3, np.float32), start, types, out)
    assert types.all(), np.flatnonzero(~types)
    assert out.tolist() == [start // 8, start >> 3, start - 3]
