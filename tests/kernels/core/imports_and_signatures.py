# Decorators and types are recognised by value, however they are spelt, and host code is skipped.
import math as m
import numba
import numba.cuda as gpu
import numpy
import some_package_we_lack
from math import *
from numba import types
from numba.cuda import jit as kernel

SCALE = 2**-1 * m.pi
SHIFT = 1
vector = types.float64[::1]


@kernel(types.void(vector, numba.int32))
def early(out, n):
    out[gpu.threadIdx.x] = SCALE * n + SHIFT + sqrt(numpy.float32(4))


SHIFT = 100



@gpu.jit(["(f4[:], f4)", "(i8[:], i8)"], max_registers=32)
def fill(out, value):
    out[0] = value / 2


def check(launch):
    out = numpy.zeros(2)
    launch("early", 1, 2, out, 3)
    assert out.tolist() == [SCALE * 3 + 1 + 2] * 2
    for dtype, expected in (numpy.float32, 3.5), (numpy.int64, 3):
        out = numpy.zeros(1, dtype)
        launch("fill", 1, 1, out, 7)
        assert out[0] == expected


if __name__ == "__main__":
    with open(some_package_we_lack.path) as file:
        print(f"{file.read()!r:>10}")
