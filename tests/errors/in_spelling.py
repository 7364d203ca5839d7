# Slips of the pen, and habits from CUDA C, get the spelling that was meant.
import math
import random
import time

from numba import cuda


@cuda.jit("void(float32[:])")
def wrong_case(x):
    i = cuda.threadidx.x  # error: `cuda.threadidx` cannot be used ... `threadIdx`
    x[i] = 1


@cuda.jit("void(float32[:])")
def no_package(x):
    x[threadIdx.x] = 1  # error: `threadIdx` is not defined ... `cuda.threadIdx`


@cuda.jit("void(float32[:])")
def wrong_package(x):
    x[0] = math.max(x[0], 0)  # error: `math.max` cannot be used ... `max`


@cuda.jit("void(float32[:])")
def atomic_as_in_c(x):
    cuda.atomicAdd(x, 0, 1)  # error: `cuda.atomicAdd` cannot be used ... `cuda.atomic.add`


@cuda.jit("void(float32[:])")
def atomic_on_element(x):
    cuda.atomic.add(x[0], 1)  # error: cannot take ... the array and the index apart


@cuda.jit("void(float32[:])")
def range_of_shape(x):
    for i in range(x.shape):  # error: `range` cannot take ... a.shape[0]
        x[i] = 0


@cuda.jit("void(float32[:])")
def host_random(x):
    x[0] = random.random()  # error: only an array function ... numba.cuda.random


@cuda.jit("void(float32[:])")
def host_clock(x):
    x[0] = time.time()  # error: `time.time` ... call it on the host


@cuda.jit("void(float32[:])")
def no_effect(x):
    cuda.syncthreads  # warning: does nothing ... add `()`
    x[0] == 1  # warning: does nothing ... write `=`
