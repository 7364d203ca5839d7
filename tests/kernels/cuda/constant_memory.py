# Tables fill the 64 KiB of constant memory, and the rest go to global memory.
# ptx: fits ld\.const
# ptx-not: fits ld\.global
# ptx-not: overflows ld\.const
import numpy as np
from numba import cuda

LARGE = np.arange(8189.0)
ODD = np.arange(5, dtype=np.int8)
EXTRA = np.arange(3.0) + 0.5


@cuda.jit("void(float64[:], int64)")
def fits(out, i):
    out[0] = cuda.const.array_like(ODD)[i % 5] + cuda.const.array_like(LARGE)[i]


@cuda.jit("void(float64[:], int64)")
def overflows(out, i):
    out[1] = cuda.const.array_like(EXTRA)[i]


def check_values(launch):
    out = np.zeros(2)
    launch("fits", 1, 1, out, 8188)
    launch("overflows", 1, 1, out, -1)
    assert out.tolist() == [8191, 2.5]
