# flags: -fstage-rows -fno-coarsen
# ptx: pyk_coarse_smooth bar\.warp\.sync
"""Threads that walk their own rows keep their order of arithmetic, in whole and partial warps."""

import numpy as np
from numba import cuda, float32


@cuda.jit("void(float32[:, :], float32[:, :])")
def smooth(a, out):
    i = cuda.grid(1)
    if i >= a.shape[0] or a[i, 0] < 0:
        return
    out[i, 0] = a[i, 0]
    for k in range(1, a.shape[1]):
        out[i, k] = out[i, k - 1] + a[i, k]
    for k in range(a.shape[1] - 2, -1, -1):
        if out[i, k] > float32(3):
            out[i, k] = out[i, k + 1] - a[i, k]


@cuda.jit("void(uint8[:, :, :], float64[:], float64[:, :])")
def weigh(a, weights, out):
    j, i = cuda.grid(2)
    if i < a.shape[0] and j < a.shape[1]:
        total = 0.0
        for k, value in enumerate(a[i, j]):
            total += value * weights[k]
        out[i, j] = total


@cuda.jit("void(float32[:, :, :], int32[:, :])")
def mark_seen(a, flags):
    i, j = cuda.grid(2)
    for k in range(flags.shape[1]):
        if flags[(i + j) // 64, k] == 0 and a[j, i, k] > 0.99:
            flags[(i + j) // 64, k] = 1


@cuda.jit("void(int32[:], int64, int32[:])")
def flat_and_triangular(a, n, out):
    i = cuda.grid(1)
    for k in range(i * n, (i + 1) * n):
        out[k] = 2 * a[k]
    for k in range(i % n):
        out[i * n + k] += 1


def check_threads_that_share_a_row_keep_each_other_s_stores(launch):
    a, flags = np.random.default_rng(0).random((1, 128, 70), np.float32), np.zeros((2, 70), np.int32)
    launch("mark_seen", 2, 64, a, flags)
    assert np.array_equal(flags, (a.reshape(2, 64, 70) > 0.99).any(1))


def check_bounds_that_differ_between_lanes(launch):
    a, out = np.arange(64 * 45, dtype=np.int32), np.zeros(64 * 45, np.int32)
    launch("flat_and_triangular", 1, 64, a, 45, out, variant="coarse")
    assert np.array_equal(out, 2 * a + (a % 45 < a // 45 % 45))


def check_forwards_and_backwards(launch):
    for columns in 1, 3, 8, 33, 100:
        a = np.random.default_rng(columns).random((150, columns), np.float32)
        a[70, 0] = -1
        out, expected = np.zeros_like(a), np.cumsum(a, 1)
        for k in range(columns - 2, -1, -1):
            is_large = expected[:, k] > 3
            expected[is_large, k] = (expected[:, k + 1] - a[:, k])[is_large]
        expected[70] = 0
        launch("smooth", 5, 32, a, out, variant="coarse")
        assert np.array_equal(out, expected)


def check_narrow_elements_on_two_axes(launch):
    a = np.random.default_rng(0).integers(0, 256, (5, 45, 70), np.uint8)
    weights, out = np.arange(70.0), np.zeros((5, 40))
    launch("weigh", (5, 1), (8, 8), View(a, ":, :40"), weights, out, variant="coarse")
    assert np.array_equal(out, a[:, :40] @ weights)
