# `int`, `float`, `abs`, `round`, `min` and `max` keep their operands' types where they can, and
# `math.floor` gives a float.
import math

import numpy as np
from numba import complex64, cuda, float16, float32, float64, int8, int32, int64


@cuda.jit("void(int32, uint64, float32, float16, float64, boolean[:], float64[:])")
def builtins(lowest, big, x, half, nan, types, values):
    types[:] = (
        type(int(lowest)) == int32, type(int(x)) == int64, type(float(x)) == float32,
        type(float(lowest)) == float64, type(complex(x, x)) == complex64, type(abs(x > x)) == int8,
        type(abs(complex(x, x))) == float32, type(round(x)) == int64, type(round(x, 1)) == float32,
        type(math.floor(x)) == float32, type(math.ceil(lowest)) == float64,
        type(math.copysign(x, -1.0)) == float64, type(math.sqrt(half)) == float16,
        type(math.tan(half)) == float32, type(max(lowest, lowest)) == int32,
        type(max(x, 0)) == float64, type(max(big, 0)) == float64,
    )
    values[:] = (
        abs(lowest), round(x), round(x + 1), round(x * 4e18, 1), round(x, ndigits=None),
        round(number=x / 20, ndigits=2), max(nan, 1.0), max(nan, 1), max(nan, 1.0, 2.0),
        max(1.0, nan, 2.0), np.maximum(1.0, nan), float("-inf"), float(" 1e-3 "), float32("nan"),
        x.astype(np.int8), x.view(np.uint32), x.is_integer(), (x + x).is_integer(),
    )


def check(launch):
    types, values, nan = np.zeros(17, bool), np.zeros(18), math.nan
    launch("builtins", 1, 1, -(2**31), 1, 2.5, 1.0, nan, types, values)
    assert types.all(), np.flatnonzero(~types)
    np.testing.assert_equal(values, [
        -(2**31), 2, 4, 1e19, 2, 0.12, 1, nan, nan, 2, nan, -math.inf, 1e-3, nan,
        2, np.float32(2.5).view(np.uint32), 0, 1,
    ])
