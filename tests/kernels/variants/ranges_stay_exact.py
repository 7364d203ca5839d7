# Arithmetic is narrowed to 32 bits only where the result is the same as in 64.
import itertools

import numpy as np
from numba import cuda


@cuda.jit(device=True)
def edge_cases(a, b):
    small = 0
    if -5 <= a < 2**31 - 1 and b != 0:
        small = (a + 1) // b + (a + 2) % b
    grown = a & 0xFFFF
    while 0 < grown < 2**33:
        grown = grown * 3 + 1
    total = 0
    for k in range(a % 5, 9):
        total += a - k
    either = a if a > b or a < -b else b
    return (small, grown, total, either + 1, a + b, a * b, -a, abs(a + 0) + 1, (a * b) >> 31, (a << 3) // 7,
            (a * b) & 0xFFFFFFFF, min(a * b, 5), (a ^ b) - 1, ~a + b, a // -1, (a + b) % 2**31, a + b > 2**31 - 1,
            (a * 7 - b) & 0x1FFFFFFFF)


@cuda.jit("void(int32[:, :], int64[:, :])")
def tabulate(pairs, out):
    i = cuda.grid(1)
    if i < len(pairs):
        out[i] = edge_cases(pairs[i, 0] + 0, pairs[i, 1] + 0)


def check(launch):
    edges = -(2**31), -(2**31) + 1, -(2**30), -6, -5, -1, 0, 1, 3, 65535, 2**30, 2**31 - 2, 2**31 - 1
    pairs = list(itertools.product(edges, edges))
    out = np.zeros((len(pairs), 18), np.int64)
    launch("tabulate", 3, 64, np.int32(pairs), out)
    assert out.tolist() == [list(edge_cases(a, b)) for a, b in pairs]
