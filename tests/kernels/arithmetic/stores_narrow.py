# A store converts as a cast does, and `a[i] += v` computes in the promoted type before it stores.
import math

import numpy as np
from numba import cuda


@cuda.jit("void(float64[:], int32, uint8[:], int32[:], float32[:], boolean[:])")
def store(x, odd, tiny, whole, single, flags):
    for i in range(len(x)):
        tiny[i], whole[i], single[i], flags[i] = x[i], x[i], x[i], x[i]
    single[-1] += odd
    whole[-1] += single[0] / single[0] / 2


def check(launch):
    x = np.array([300.0, -2.9, 1e30, 0.1, 0.0, -1.0])
    out = [np.zeros(6, dtype) for dtype in (np.uint8, np.int32, np.float32, bool)]
    launch("store", 1, 1, x, 2**24 + 1, *out)
    assert out[0].tolist() == [44, 0, 255, 0, 0, 0]
    assert out[1].tolist() == [300, -2, 2**31 - 1, 0, 0, math.trunc(-0.5)]
    assert out[2].tolist() == [*np.float32(x[:-1]), 2**24]
    assert out[3].tolist() == [bool(value) for value in x]
