# Signed indices wrap once and unsigned ones never; `+=` promotes and then narrows.
import numpy as np
from numba import cuda, uint32


@cuda.jit("void(int64[:], uint32, uint32, int64[:])")
def indices(whole, u, v, out):
    a = whole[4:8]
    out[:] = a[cuda.grid(1) - 1], a[u - 1], a[u - v], a[-5], a[4], a[uint32(3)]


@cuda.jit("void(float32[:], int32[:], uint8[:], boolean[:], float64)")
def updates(f, i, small, flags, nan):
    f[0] += i[0]
    i[1] += f[1]
    small[0] += 200
    small[1] = f[2]
    f[2] = 0.1
    flags[0], flags[1], flags[2] = nan, 256, 0.0


@cuda.jit("void(float32[:, ::1])", device=True)
def needs_rows(a):
    a[0, 0] += 1


@cuda.jit("void(float32[::1, :])", device=True)
def needs_columns(a):
    a[0, 0] += 2


@cuda.jit("void(float32[:, :, ::1])")
def layouts(a):
    needs_rows(a[1])
    needs_rows(a[0, 1:])
    needs_columns(a[1].T)


def check(launch):
    out = np.zeros(6, np.int64)
    launch("indices", 1, 1, np.arange(12), 0, 1, out)
    assert out.tolist() == [7, 7, 3, 3, 8, 7]
    f, i = np.float32([1, -2.5, 300]), np.int32([2**24 + 1, 2**24 + 3])
    small, flags = np.uint8([100, 0]), np.ones(3, bool)
    launch("updates", 1, 1, f, i, small, flags, np.nan)
    assert f.tolist() == [2**24 + 2, -2.5, np.float32(0.1)] and i[1] == 2**24
    assert small.tolist() == [44, 44] and flags.tolist() == [True, True, False]
    a = np.zeros((2, 2, 2), np.float32)
    launch("layouts", 1, 1, a)
    assert a.ravel().tolist() == [0, 0, 1, 0, 3, 0, 0, 0]
