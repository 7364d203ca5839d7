# flags: -fshape-blocks
"""Blocks of another shape run exactly the threads that were asked for."""

import numpy as np
from numba import cuda


@cuda.jit("void(int32[:, :, :])")
def mark_inside(a):
    i, j, k = cuda.grid(3)
    if 0 < i < a.shape[0] - 1 and j <= a.shape[1] - 1 and k < a.shape[2]:
        a[i, j, k] += 1


@cuda.jit("void(int32[:])")
def mark_blocks(a):
    a[cuda.grid(1)] = cuda.blockIdx.x


@cuda.jit("void(int32[:])")
def count_on(a):
    for i in range(cuda.grid(1), a.size - 1, cuda.gridsize(1)):
        a[i + 1] = a[i] + 1


def check_grids_that_cover_or_fall_short(launch):
    for grid in (2, 2, 9), (2, 2, 8), (1, 2, 3):
        a, expected = np.zeros((2, 6, 7, 70), np.int32)
        expected[1:5][: 4 * grid[0] - 1, :, : 8 * grid[2]] = 1
        launch("mark_inside", grid, (4, 4, 8), a, variant="fast")
        assert np.array_equal(a, expected)


def check_kernels_that_can_tell(launch):
    a = np.zeros(256, np.int32)
    launch("mark_blocks", 64, 4, a, variant="fast")
    assert np.array_equal(a, np.arange(256) // 4)
    launch("count_on", 1, 1, a, variant="fast")
    assert np.array_equal(a, np.arange(256))
