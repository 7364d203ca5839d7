# What a debugger is shown must change no result.
import numpy as np
from numba import cuda, float64, vectorize

STEPPED = ["-g", "-O0"]


@cuda.jit("void(float64[:])")
def local_array_across_a_wait(out):
    kept = cuda.local.array(2, float64)
    t = cuda.threadIdx.x
    kept[t % 2] = t
    cuda.syncthreads()
    out[t] = kept[0] + 2 * kept[1]


@cuda.jit("void(float64[:], float64[:])")
def product_with_an_idle_use(a, out):
    product = a[0] * a[1]
    _twice = product * 2
    out[0] = product - 1


@cuda.jit("void(float64[:, :], float64[:])")
def named_temporary(m, out):
    gap = m[0] - m[1]
    _first = gap[0]
    out[0] = np.sum(gap * gap)


@vectorize(["float64(float64, float64)"], target="cuda")
def larger(x, y):
    best = x
    if y > x:
        best = y
    return best


def check_local_array(launch):
    out = np.zeros(4)
    launch("local_array_across_a_wait", 1, 4, out, flags=STEPPED)
    assert out.tolist() == [0, 2, 2, 6]


def check_fusion(launch):
    for flags in [], STEPPED, ["-G"]:
        out = np.zeros(1)
        launch("product_with_an_idle_use", 1, 1, 1 + np.array([1, -1]) / 2**30, out, flags=flags)
        assert out[0] == -(2.0**-60), flags


def check_arrays(launch):
    out = np.zeros(1)
    launch("named_temporary", 1, 1, np.array([[4.0, 6], [1, 2]]), out, flags=["-G"])
    assert out[0] == 25
    assert launch.call("larger.reduce", np.arange(5000.0), flags=["-G"]) == 4999
