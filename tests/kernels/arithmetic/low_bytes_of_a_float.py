# Storing part of a float's bits must not convert it, as ptxas does when left to itself.
# ptx-not: low_bytes st\.global\.b(8|16|32)\s+\[[^;]*\], %rd
import numpy as np
from numba import cuda


@cuda.jit("void(float64[::1], float32[::1], uint8[::1], uint16[::1], uint32[::1])")
def low_bytes(wide, narrow, bytes, halves, words):
    bytes[0] = np.float64(wide[0] * 3).view(np.uint64)
    halves[0] = np.float64(wide[1] * 3).view(np.uint64)
    words[0] = np.float64(wide[2] * 3).view(np.uint64)
    bytes[1] = np.float32(narrow[0] + narrow[1]).view(np.uint32)
    halves[1] = np.float32(narrow[0] * narrow[1]).view(np.uint32)
    wide[0] = np.uint64(words[1]).view(np.float64) * wide[3]


def check(launch):
    wide, narrow = np.array([1.1, 2.2, 3.3, 1e300]), np.float32([4.4, 5.5])
    outputs = np.zeros(2, np.uint8), np.zeros(2, np.uint16), np.full(2, 77, np.uint32)
    bits, more = (wide * 3).view(np.uint64), np.float32([narrow.sum(), narrow.prod()]).view(np.uint32)
    launch("low_bytes", 1, 1, wide, narrow, *outputs)
    assert outputs[0].tolist() == [bits[0] & 0xFF, more[0] & 0xFF]
    assert outputs[1].tolist() == [bits[1] & 0xFFFF, more[1] & 0xFFFF]
    assert outputs[2][0] == bits[2] & 0xFFFFFFFF and wide[0] == 77 * 5e-324 * 1e300
