# A literal is int64, uint64, float64 or complex128 whatever stands beside it, a NumPy scalar keeps
# its type, and Python folds constant expressions before any of that.
import numpy as np
from numba import complex64, complex128, cuda, float16, float32, float64, int8, int64, uint64
from numba.cuda.types import bfloat16

COUNT, HALF, SMALL = 3, np.float32(0.5), np.int8(2)


@cuda.jit("void(float32, float16, int32, int64, boolean[:], float64[:])")
def literals(single, half, narrow, wide, types, values):
    types[:] = (
        type(COUNT) == int64, type(2**63 - 1) == int64, type(2**63) == uint64, type(0.5) == float64,
        type(1j) == complex128, type(HALF) == float32, type(SMALL) == int8,
        type(single * 2) == float64, type(single * 2.0) == float64, type(single * 1j) == complex128,
        type(single * HALF) == float32, type(single * SMALL) == float32, type(single + narrow) == float64,
        type(complex64(single) * 2) == complex128, type(half * SMALL) == float16,
        type(half * single) == float32, type(half * 2) == float64, type(half**2) == float32,
        type(half % half) == float32, type(bfloat16(single) * single) == float32,
        type(bfloat16(single) * 0.5) == float64, single > 0.1,
    )
    values[:] = 2**-1, wide**-1, 7 / 2, -7 // 2


def check(launch):
    types, values = np.zeros(22, bool), np.zeros(4)
    launch("literals", 1, 1, 0.1, 1.0, 1, 2, types, values)
    assert types.all(), np.flatnonzero(~types)
    assert values.tolist() == [0.5, 0, 3.5, -4]
