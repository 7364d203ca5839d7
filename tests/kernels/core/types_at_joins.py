# Where definitions meet, the type is NumPy's promotion of the two; branches on constants are
# pruned exactly where Numba prunes them. Also the types of positions, lengths and ranges.
# flags: -Wno-double-promotion
import numpy as np
from numba import boolean, complex64, complex128, cuda, float32, float64, int8, int16, int32, int64, uint8, uint32, uint64

DEBUG = False
N = 3


@cuda.jit(device=True)
def either(flag, a, b):
    if flag:
        return a
    return b


@cuda.jit(device=True)
def weight(x, weights):
    return 1.0 if weights is None else weights[0]


@cuda.jit(device=True)
def last(numbers):
    for k in numbers:
        pass
    return k


@cuda.jit("void(float32[::1], int32, boolean[:])")
def joins(x, n, out):
    f, u = x[0], uint32(n)
    carried = f
    while carried < n:
        carried = carried + 1
    skipped = counted = f
    if n > 0 and DEBUG:
        skipped = 0.5
    if N * 2 < 0:
        counted = 0.5
    out[:] = (
        isinstance(either(n, n, u), int64), isinstance(either(n, int8(1), uint8(1)), int16),
        isinstance(f if n else n, float64), isinstance(f if n else int16(1), float32),
        isinstance(n and f, float64), isinstance(n > 0 or int8(1), int8),
        isinstance(either(n, complex64(1), f), complex64), isinstance(either(n, complex64(1), 1.0), complex128),
        isinstance(either(n, (n, f), (u, f))[0], int64), either(n, x, x[::2])[1] == x[1],
        either(n, None, f) is None, isinstance(carried, float64), isinstance(skipped, float32),
        isinstance(counted, float64), isinstance(weight(f, x), float64), isinstance(n > 0 and f > 0, boolean),
    )


@cuda.jit("void(float32[::1], int32, boolean[:])")
def counters(x, n, out):
    t, big = cuda.threadIdx.x, uint64(n)
    out[:] = (
        isinstance(t, int32), isinstance(t + t, int64), isinstance(cuda.grid(1), int64),
        isinstance(x.shape[0], int64), isinstance(x.size, int64), isinstance(len(x), int64),
        isinstance(last(range(n)), int32), isinstance(last(range(t, n, n)), int32),
        isinstance(last(range(0, n)), int64), isinstance(last(range(uint32(n))), uint64),
        isinstance(last(range(0, big)), int64), isinstance(last(range(t, big)), int32),
        isinstance(last(range(x[1])), int32), last(range(x[1])) == 1,
        last(range(uint64(0), big << 62)) == 0, last(range(big, uint64(0), -1)) == 1,
    )


def check(launch):
    for name in "joins", "counters":
        out = np.zeros(16, bool)
        launch(name, 1, 1, np.float32([1, 2.5, 3]), 3, out)
        assert out.all(), (name, np.flatnonzero(~out))
