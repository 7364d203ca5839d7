# What device code cannot do gets one error, in Python's terms, with a fix.
import numpy as np
from numba import cuda, float32

SCALE = 2
PAIR = cuda.random.xoroshiro128p_type


@cuda.jit("void(float32[:])")
def changes_global(x):
    global SCALE
    SCALE = 3  # error: an assignment to a global ... array argument


@cuda.jit("void(float32[:])")
def never_assigned(x):
    x[0] = total  # error: `total` is used before it has a value
    total = 1


@cuda.jit("void(float32[:], float32[:, :], int32)")
def two_ranks(x, table, flag):
    chosen = x if flag else table
    chosen[0] = 1  # error: `chosen` has no single type ... `float32[:]` ... `float32[:, :]`


@cuda.jit("void(float32[:], int32)")
def mixed_tuple(x, n):
    x[0] = (n, 1)[n]  # error: differ in type, so the index must be a constant


@cuda.jit("void(float32[:])")
def constant_tuple_index(x):
    x[0] = x.shape[1]  # error: out of range for a tuple of 1 ... rank


@cuda.jit("void(float32[:])")
def bool_index(x):
    x[x[0] > 0] = 1  # error: an index must be an integer, not `boolean` ... int(...)


@cuda.jit("void(float32[:], complex64[:])")
def complex_to_real(x, z):
    x[:] = z  # error: `complex64` cannot be converted to `float32` ... .real


@cuda.jit("void(float32[:, ::1])", device=True)
def needs_rows(a):
    a[0, 0] = 1


@cuda.jit("void(float32[:, ::1])")
def stepped_view(x):
    needs_rows(x[:, ::2])  # error: no signature that takes (float32[:, :])


def inner(x):
    return x[0, 0]  # error: has 1 dimension ... in `inner(float32[:])` ... in `outer(float32[:], int64)`


def outer(x, n):
    return inner(x) * n


@cuda.jit("void(float32[:])")
def call_chain(x):
    x[0] = outer(x, 2)


@cuda.jit(device=True)
def own_record():
    return cuda.local.array(2, PAIR)[0], 1  # error: would outlive


@cuda.jit("void(uint64[:])")
def dangling_record(x):
    x[0] = own_record()[0].s0


@cuda.jit("void(uint64[:])")
def wrong_field(x):
    x[0] = cuda.local.array(2, PAIR)[0]["s2"]  # error: no field `s2` ... `s0`, `s1`


@cuda.jit("void(float32[:])")
def launches(x):
    call_chain[1, 1](x)  # error: cannot launch another kernel


def forever(n):  # error: no path that returns without calling itself
    return forever(n + 1)


@cuda.jit("void(float32[:])")
def endless(x):
    x[0] = forever(0)


@cuda.jit("void(float32[:])")
def comprehension(x):
    x[0] = [v for v in x][0]  # error: list


@cuda.jit("void(int64[:])")
def matches_an_array(x):
    match x:
        case 1:  # error: array
            x[0] = 2


@cuda.jit("void(int64[:])")
def global_parameter(x):
    global x  # error: a parameter that is also declared `global`
