# Under --promotion=numpy2 a Python number takes the type of the operand beside it.
# flags: --promotion=numpy2
# ptx-not: smooth \.f64
import math

import numpy as np
from numba import complex64, cuda, float16, float32, float64, int64, uint64

RATE = 0.1


@cuda.jit(device=True)
def blend(old, new, rate=RATE):
    return (1 - rate) * old + rate * new


@cuda.jit("void(float32[:], float32[:])")
def smooth(samples, out):
    level = 0.0
    for sample in samples:
        level = blend(level, max(sample, 0) ** 2 / math.sqrt(2.0))
    out[0] = level if level > 1e-3 else 0


@cuda.jit("void(float32, float16, uint64, int32, boolean[:])")
def kinds(x, half, big, n, types):
    types[:] = (
        type(x * 2) == float32, type(2**x) == float32, type(x**0.5) == float32, type(x**2) == float32,
        type(half + 0.5) == float16, type(x * 1j) == complex64, type(complex(x, 0.0)) == complex64,
        type(big + 1) == uint64, type(big + -1) == int64, type(n + 1) == int64, type(n * 0.5) == float64,
        type(x * float64(2)) == float64, type(math.atan2(x, 1)) == float32, type(pow(x, 0.5)) == float32,
        type(np.maximum(x, 0.0)) == float32, type(math.ldexp(x, 2)) == float32, x == 0.1,
        type(cuda.fma(x, 2.0, 1)) == float32, cuda.shfl_sync(0x1, x, 0) == x, type(round(x, 1)) == float32,
        (n if x < 0 else 2**40) == 2**40,
    )


def check(launch):
    samples, out, types = np.float32([1.5, -2, 3.25]), np.zeros(1, np.float32), np.zeros(21, bool)
    launch("smooth", 1, 1, samples, out, flags=["--fmad=false"])
    expected = np.zeros(1, np.float32)
    smooth(samples, expected)
    assert out == expected
    launch("kinds", 1, 1, 0.1, 1.0, 5, 5, types)
    assert types.all(), np.flatnonzero(~types)
