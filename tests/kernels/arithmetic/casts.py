# Stores and casts narrow silently: integers keep their low bits, and floats truncate and saturate.
import numpy as np
from numba import boolean, cuda, float32, int8, int32, int64, uint8, uint32


@cuda.jit("void(int64[:], int64[:, :])")
def integers(x, out):
    i = cuda.grid(1)
    out[i] = int8(x[i]), uint8(x[i]), np.int16(x[i]), int32(x[i]), uint32(x[i]), boolean(x[i]), float32(x[i])


@cuda.jit("void(float64[:], int64[:, :])")
def floats(x, out):
    i = cuda.grid(1)
    out[i] = int32(x[i]), uint32(x[i]), int(x[i]), uint8(x[i]), int64(bool(x[i]))


def check_integers(launch):
    x, out = np.array([0, -1, 200, 2**31, -(2**40) - 3, 2**24 + 1]), np.zeros((6, 7), np.int64)
    launch("integers", 1, 6, x, out)
    types = np.int8, np.uint8, np.int16, np.int32, np.uint32, bool, np.float32
    assert np.array_equal(out.T, [x.astype(t) for t in types])


def check_floats(launch):
    x, out = [0.0, -2.9, 300.0, 3e9, -1e30, 1e30], np.zeros((6, 5), np.int64)
    launch("floats", 1, 6, np.array(x), out)
    for value, row in zip(x, out.tolist()):
        limits = [(-(2**31), 2**31 - 1), (0, 2**32 - 1), (-(2**63), 2**63 - 1), (0, 65535)]
        *wide, short = (min(max(int(value), low), high) for low, high in limits)
        assert row == [*wide, short % 256, value != 0]
