# Reductions and searches inside a thread. The data add exactly, so NumPy's order is no matter.
# flags: -O0
import numpy as np
from numba import cuda, float32, float64, int32, int64, uint64


@cuda.jit(device=True)
def summary(a, out):
    out[:] = (
        a.sum(), np.sum(a, dtype=np.float64), a.prod(), a.mean(), a.var(), a.min(), np.max(a),
        a.argmin(), np.argmax(a), a.any(), np.all(a), np.count_nonzero(a), np.nansum(a),
        np.nanprod(a), np.nanmean(a), np.nanvar(a), np.nanmin(a), np.nanmax(a), np.ptp(a),
        sum(a[0]), sum(a[1], 10), min(a[1]), max(a.flat), any(a[0]), all(a[1]), a[0].sum(axis=0),
        3 in a, np.dot(a[0], a[1]),
    )


@cuda.jit("void(f4[:, ::1], f8[:, :, :], i2[:, :], f8[:, :])")
def reductions(floats, holed, small, out):
    summary(floats, out[0])
    for i in range(2):
        summary(holed[i], out[1 + i])
    summary(small[:, ::-1], out[3])


@cuda.jit("void(f8[:], f8[:], i8[:, :])")
def searches(edges, keys, out):
    for i, x in enumerate(keys):
        out[i, :2] = np.searchsorted(edges, x), np.searchsorted(edges, x, side="right")
        out[i, 2:] = np.digitize(x, edges[:-1]), np.digitize(x, edges[-2::-1], right=True)


@cuda.jit("void(f4[:], i4[:], u1[:], b1[:], b1[:])")
def types(f, i, u, b, out):
    out[:] = (
        isinstance(f.sum(), float32), isinstance(f.prod(), float32), isinstance(f.mean(), float64),
        isinstance(f.std(), float64), isinstance(sum(f), float64), isinstance(min(i), int32),
        isinstance(i.sum(), int64), isinstance(u.sum(), uint64), isinstance(u.prod(), uint64),
        isinstance(b.sum(), int64), isinstance(np.nansum(u), int64), isinstance(np.finfo(f.dtype).eps, float32),
        f.sum() == 2**24, u.sum() == 400, f.dtype.kind == "f", i.std() == 1.5,
    )


@cuda.jit("void(f8[:])")
def limits(out):
    single, half = np.finfo(np.float32), np.finfo(np.float16)
    out[:] = (
        single.eps, single.max, single.min, single.tiny, single.epsneg, single.resolution, single.nmant,
        single.minexp, single.maxexp, half.max, half.precision, np.finfo(out.dtype).max,
        np.finfo(float).resolution, np.iinfo(np.int8).min, np.iinfo(np.uint64).max, np.iinfo(np.int32).bits,
    )


@cuda.jit("void(float32[:])")
def empty(a):
    a[0] = a[1:1].max()


def check(launch):
    from oracle import same_as_python

    floats = np.array([[3, -1, 4, 1], [5, -9, 5, 0]], np.float32)
    holed = np.array([[[np.nan, 2, 4], [np.nan, 6, 8]], [[1, np.nan, 3], [5, 7, np.nan]]])
    small = np.array([[3, 1, 4, 1], [5, 9, 2, 7]], np.int16)
    same_as_python(launch, reductions, floats, holed, small, np.zeros((4, 28)))
    keys = np.array([-1, 0, 1, 1.5, 4, 5, np.nan])
    same_as_python(launch, searches, np.array([0, 1, 1, 4, np.nan]), keys, np.zeros((7, 4), int))
    same_as_python(launch, limits, np.zeros(16))
    out = np.zeros(16, bool)
    small = np.array([200, 200], np.uint8)
    launch("types", 1, 1, np.float32([2**24, 1, 1]), np.int32([1, 4]), small, small > 0, out)
    assert out.all(), out
    assert "ValueError: an empty array" in launch.fails("empty", 1, 1, floats[0].copy())
