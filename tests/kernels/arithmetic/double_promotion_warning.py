# One warning for each kernel in which a literal takes a float32 loop into float64, and no others.
import math

import numpy as np
from numba import cuda, float32, float64

DECAY = 0.9


@cuda.jit("void(float32[:], float32[:])")
def accumulator(a, out):
    total = 0.0  # warning: `0.0` makes a float32 loop in `accumulator` run in float64 ... `float32(0.0)` ... --promotion=numpy2
    for x in a:
        total += x * x
    for x in a:
        total += x * 0.3
    out[0] = total / len(a)


@cuda.jit("void(float32[:], float32[:])")
def named_constant(a, out):
    level = float32(0)
    for k in range(len(a)):
        level = DECAY * level + a[k]  # warning: `DECAY` makes ... `float32(DECAY)`
    out[0] = level


@cuda.jit(device=True)
def logistic(x):
    return float32(1) / (1 + math.exp(-x))  # warning: `1` makes a float32 loop in `in_a_callee`


@cuda.jit("void(float32[:])")
def in_a_callee(a):
    i = cuda.grid(1)
    while i < len(a):
        a[i] = logistic(a[i])
        i += cuda.gridsize(1)


@cuda.jit("void(float32[:], float32[:])")
def assigned_late(a, out):
    for k in range(len(a)):
        if k % 2:
            scaled = a[k] * 0.3  # warning: `0.3` makes a float32 loop in `assigned_late`
        out[k] = scaled**-2 + a[k]


@cuda.jit("void(float32[:], complex64[:])")
def imaginary(a, out):
    for k in range(len(a)):
        out[k] = a[k] * 0.3j  # warning: `0.3j` makes ... `complex64(0.3j)`


@cuda.jit("void(float32[:], float32[:])")
def fixed(a, out):
    total = float32(0.0)
    for x in a:
        total += x * float32(0.3) + np.power(x, 0.3) + x**2 + round(x, 2)
    out[0] = total * 0.1  # outside the loop


@cuda.jit("void(float64[:], float32[:], float64, float32[:])")
def double_anyway(wide, a, scale, out):
    for k in range(len(a)):
        out[k] = wide[k] * 0.3 + a[k] * scale * 0.3
        out[k] += a[k] / k * 0.3


@cuda.jit("void(float32[:], float32[:], float64[:])")
def double_on_purpose(a, out, wide):
    precise, kept, total = float64(0), 0.0, 0.0
    for x in a:
        precise += x * x
        total += float64(x) * 0.3 + x * (np.float64(1) / 3)
        kept += x
    out[0], out[1], wide[0] = precise, total, kept


# ptx-not: narrowed_again \.f64
@cuda.jit("void(float32[:])")
def narrowed_again(a):
    for k in range(len(a)):
        if a[k] > 0.5:
            a[k] = a[k] * 2.0


def check(launch):
    for flag in "-Wno-double-promotion", "--promotion=numpy2":
        assert not launch.tool(launch.path, "--check", flag).stderr
