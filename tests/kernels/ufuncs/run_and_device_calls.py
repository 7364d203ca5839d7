# `run` chooses a loop, makes the outputs and reduces; device code calls ufuncs by their signatures.
# ptx: pyk_fast_add_f32_f32 ld\.global\.(v4\.[bf]32|v2\.b64).*st\.global\.(v4\.[bf]32|v2\.b64)
# ptx-not: add_f32_f32 (div|rem)\.
# ptx: pyk_reduce_add_f32_f32 ld\.global\.(v4\.[bf]32|v2\.b64)
# ptx: pyk_fast2_extremes_f32 ld\.global\.(v4\.[bf]32|v2\.b64).*ld\.shared
import numpy as np
from numba import cuda, float32, float64, guvectorize, vectorize


@vectorize([kind(kind, kind) for kind in (float32, float64)], target="cuda")
def add(a, b):
    return a + b


@vectorize(("int8(int8)", "int16(int8)"), target="cuda")
def doubled(a):
    if a < 0:
        raise ValueError("negative")
    return 2 * a


@guvectorize([(float32[:], float32[:], float32[:])], "(n)->(),()", target="cuda")
def extremes(row, low, high):
    low[0], high[0] = row.min(), row.max()


@vectorize
def untyped(a, b):
    return a * b + 1


@cuda.jit("void(float32[:], float64[:])")
def caller(x, out):
    out[0] = doubled(100)
    out[1] = add(x[0], x[1])
    out[2] = untyped(x[2], 2)
    extremes(x[:3], x[3:4], x[4:])


def check_calls(launch):
    a, b = np.float32([[1], [2]]), np.float32([10, 20, 30])
    got = launch.call("add", a, View(b, "::-1"))
    assert got.dtype == np.float32 and np.array_equal(got, a + b[::-1])
    got = launch.call("add", 0.1, 2)
    assert got.shape == () and got == 2.1
    launch.call("add", b, 1, b)
    assert b.tolist() == [11, 21, 31]
    low, high = launch.call("extremes", a * b)
    assert low.tolist() == [11, 22] and high.tolist() == [31, 62]
    assert launch.call("untyped", np.int32([3]), 4).tolist() == [13]


def check_reductions(launch):
    a = np.arange(6.0).reshape(2, 3)
    assert launch.call("add.reduce", a).tolist() == [3, 5, 7]
    assert launch.call("add.reduce", a, flags=["axis=-1", "initial=10"]).tolist() == [13, 22]
    assert launch.call("untyped.reduce", a + 1, flags=["axis=None"]) == 1237


def check_failures(launch):
    assert "ValueError: negative" in launch.fails("doubled", 1, 1, np.int8([1, -1]))
    assert "never converted" in launch.run("add", 1, 1, [np.int32([1]), 2], status=2)[2].stderr
    assert "do not broadcast" in launch.fails("add", 1, 1, np.zeros(2), np.zeros(3))


def check_device_calls(launch):
    x, out = np.float32([1, 1e-9, 3, 0, 0]), np.zeros(3)
    launch("caller", 1, 1, x, out)
    assert out.tolist() == [-56, 1, 7] and x[3:].tolist() == [x[1], 3]
