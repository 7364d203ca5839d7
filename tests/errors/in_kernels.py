# Each failing kernel gets one error, at the mistake, and all are reported in one run.
import math
import os

import numpy as np
from numba import cuda, float32

SIZE = int(os.environ["SIZE"])


@cuda.jit("void(float32[:])")
def misspelt(values):
    valeus[0] = 1  # error: `valeus` is not defined ... did you mean `values`


@cuda.jit("void(float32[:])")
def float_index(x):
    x[len(x) / 2] = 1  # error: an index must be an integer, not `float64` ... `//`


@cuda.jit("void(float32[:])")
def too_many_indices(x):
    x[0, 1] = x[1, 0]  # error: has 1 dimension but is given 2 indices


@cuda.jit("void(float32[:], int32)")
def two_types(x, flag):
    v = x if flag else 0
    x[0] = v  # error: `v` has no single type here ... `float32[:]` on this path ... `int64`


@cuda.jit("void(float32[:])")
def returns(x):
    return x[0]  # error: cannot return a value


@cuda.jit("void(float32[:])")
def unknown_value(x):
    x[0] = SIZE  # error: `SIZE` is not known at compile time ... `os.environ`


@cuda.jit("void(float32[:])")
def unsupported(x):
    x[0] = math.sqr(2)  # error: `math.sqr` cannot be used ... did you mean `sqrt`


@cuda.jit("void(float32[:], int64)")
def allocates(x, n):
    tally = np.zeros(n)  # error: cuda.local.array
    tally[n - 1] += 1
    x[0] = tally[0]


@cuda.jit("void(float32[:])")
def shape_from_launch(x):
    stage = cuda.shared.array(cuda.blockDim.x, float32)  # error: compile-time constant ... dynamic
    stage[0] = x[0]


@cuda.jit("void(float32[:])")
def too_much_shared(x):
    stage = cuda.shared.array((128, 128), float32)  # error: 65536 bytes of static shared memory
    x[0] = stage[0, 0]


@cuda.jit("void(float32[:])")
def statement(x):
    try:  # error: `try` cannot be used in device code
        x[0] = 1
    except ValueError:
        pass


@cuda.jit(device=True)
def scratch():
    return cuda.local.array(4, float32)[1:]  # error: would outlive ... called from here


@cuda.jit("void(float32[:])")
def dangling(x):
    x[0] = scratch()[0]


@cuda.jit("void(float32[:])")
def also_dangling(x):
    x[1] = scratch()[1]


@cuda.jit("void(float32[:])")
def wrong_call(x):
    scratch(x)  # error: `scratch` takes 0 arguments but is given 1
