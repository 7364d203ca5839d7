# ptxas 13.0 can miscompile a choice of 0 or -1 that feeds a bitwise operation, unless it is a mask.
# ptx: masked selp\.b64 mask, (-1, 0|0, -1), %p\d+; and\.b64
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def mix(v, flag, rounds):
    a = b = c = d = v
    for _ in range(rounds):
        a &= (a >> 1) * 3 if flag else 0
        b ^= 0 if flag else b // 3
        c |= (c >> 2) + 5 if flag else -1
        d ^= -1 if flag else d // 5
    return a, b, c, d


@cuda.jit("void(int64[:], boolean[:], int64[:, :])")
def masked(values, flags, out):
    i = cuda.grid(1)
    out[i] = mix(values[i], flags[i], i // 2)


def check(launch):
    values = np.random.default_rng(1).integers(-(2**40), 2**40, 24)
    flags, out = np.arange(24) % 2 == 0, np.zeros((24, 4), np.int64)
    launch("masked", 1, 24, values, flags, out)
    assert out.tolist() == [list(mix(int(v), i % 2 == 0, i // 2)) for i, v in enumerate(values)]
