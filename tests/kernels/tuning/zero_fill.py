# ptx-not: pyk_fast_fills_first st\.local[^;]*[ {]0[,;]
# ptx-not: pyk_fast_fills_all st\.local[^;]*[ {]0[,;]
# ptx: pyk_fast_reads_one_more st\.local[^;]*[ {]0[,;]
# ptx: pyk_fast_writes_some st\.local[^;]*[ {]0[,;]
import numpy as np
from numba import cuda, int64


@cuda.jit("void(int64[::1], int64[::1])")
def fills_first(x, out):
    kept = cuda.local.array(100, int64)
    for i in range(x.size):
        kept[i] = x[i]
    for i in range(1, x.size):
        out[i] = kept[i] - kept[i - 1]


@cuda.jit("void(int64[::1], int64[::1])")
def fills_all(x, out):
    kept = cuda.local.array((30, 40), int64)
    for i in range(30):
        for j in range(40):
            kept[i, j] = x[0] + i * j
    out[0] = kept[x[1], x[2]]


@cuda.jit("void(int64[::1], int64[::1])")
def reads_one_more(x, out):
    kept = cuda.local.array(100, int64)
    for i in range(x.size):
        kept[i] = 9
    for i in range(x.size):
        out[i] = kept[i + 1]


@cuda.jit("void(int64[::1], int64[::1])")
def writes_some(x, out):
    kept = cuda.local.array(100, int64)
    for i in range(x.size):
        if x[i] % 3 == 0:
            continue
        kept[i] = 1
    for i in range(x.size):
        out[i] = kept[i]


def check(launch):
    for kernel in fills_first, fills_all, reads_one_more, writes_some:
        x, out = np.array([3, 29, 39, 5, 1, 8]), np.zeros(6, np.int64)
        launch(kernel.__name__, 1, 1, x, out)
        expected = {
            fills_first: [0, *np.diff(x)],
            fills_all: [3 + 29 * 39, 0, 0, 0, 0, 0],
            reads_one_more: [9, 9, 9, 9, 9, 0],
            writes_some: [0, 1, 0, 1, 1, 1],
        }
        assert out.tolist() == expected[kernel], kernel.__name__
