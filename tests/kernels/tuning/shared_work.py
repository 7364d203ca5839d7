# flags: -fshare-work
# ptx: pyk_fast_mixture shfl\.sync\.idx
"""What is the same for all threads is computed once in a warp, if its lanes do agree."""

import math

import numpy as np
from numba import cuda


@cuda.jit("void(float64[:], float64[:], float64[:])")
def mixture(x, widths, out):
    i = cuda.grid(1)
    if i < x.size:
        total = 0.0
        for c in range(1, widths.size, 2):
            total = max(total - 1, x[i] / math.sqrt(widths[c]) ** 3)
        out[i] = total


@cuda.jit("void(int64[:], int64[:], int64[:])")
def by_branch(flags, table, out):
    i = cuda.grid(1)
    scale = 1000
    while flags[i] > scale:
        scale += 1
    for k in range(table.size):
        out[i] += scale // table[k]


@cuda.jit(device=True)
def with_place(x, depth):
    return x + cuda.threadIdx.x if depth == 0 else with_place(x, depth - 1)


@cuda.jit("void(float64[:], float64[:])")
def through_a_call(table, out):
    for k in range(table.size):
        out[cuda.grid(1)] = math.sqrt(with_place(table[k], 2))


def check_a_callee_that_knows_its_thread(launch):
    out = np.zeros(32)
    launch("through_a_call", 1, 32, np.arange(40.0), out, variant="fast")
    assert np.array_equal(out, np.sqrt(39 + np.arange(32)))


def check_chunks_and_partial_warps(launch):
    for count in 0, 9, 64, 141:
        x, widths, out = np.arange(75.0), 4.0 ** (np.arange(count) % 7), np.ones(75)
        expected = np.zeros(75)
        for width in widths[1::2]:
            expected = np.maximum(expected - 1, x / np.sqrt(width) ** 3)
        launch("mixture", 2, 64, x, widths, out, variant="fast")
        assert np.array_equal(out, expected)


def check_an_operand_that_only_seems_the_same(launch):
    flags, table, out = np.zeros(64, np.int64), np.arange(1, 41), np.zeros(64, np.int64)
    flags[40] = 1200
    launch("by_branch", 1, 64, flags, table, out, variant="fast")
    assert np.array_equal(out, (np.maximum(flags, 1000)[:, None] // table).sum(1))
