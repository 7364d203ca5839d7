# flags: -fpackets -fstage-rows
# ptx: pyk_coarse_blend ld\.global\.nc\.v4
# ptx: pyk_coarse_normalise bar(rier)?\.
"""Kernels whose threads do not cooperate, under the schedules of the map that they amount to."""

import numpy as np
from numba import cuda


@cuda.jit("void(uint8[:], uint8[:], uint8[:])")
def blend(a, b, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = (a[i] + b[i]) >> 1


@cuda.jit("void(int16[:, :], int16[:], int16[:, :])")
def add_row(a, row, out):
    i, j = cuda.grid(2)
    if i >= out.shape[0] or j >= out.shape[1]:
        return
    out[i, j] = a[i, j] + row[j]


@cuda.jit("void(float64[:, :], float64[:, :])")
def normalise(a, out):
    i = cuda.grid(1)
    if i < a.shape[0]:
        total = 0.0
        for k in range(a.shape[1]):
            total += a[i, k]
        for k in range(a.shape[1]):
            out[i, k] = a[i, k] / total


def check_every_alignment(launch):
    rng = np.random.default_rng(0)
    for start, other, threads in (0, 0, 1024), (3, 3, 1024), (5, 2, 1024), (1, 1, 128):
        a, b, out = (rng.integers(0, 256, 600, np.uint8) for _ in range(3))
        expected, count = out.copy(), min(590, threads)
        sums = a[start:][:count].astype(int) + b[other:][:count]
        expected[start:][:count] = sums >> 1
        views = View(a, f"{start}:"), View(b, f"{other}:"), View(out, f"{start}:{start + 590}")
        launch("blend", threads // 64, 64, *views, flags=["--variant", "coarse"])
        assert np.array_equal(out, expected)


def check_two_axes(launch):
    a = np.arange(9 * 75, dtype=np.int16).reshape(9, 75)
    out = np.zeros_like(a)
    launch("add_row", (1, 5), (8, 16), a, a[3].copy(), out, variant="coarse")
    assert np.array_equal(out[:8], a[:8] + a[3]) and not out[8].any()


def check_rows(launch):
    for columns in 1, 6, 33:
        a = np.random.default_rng(columns).integers(1, 99, (300, columns)) * 1.0
        out = np.zeros_like(a)
        launch("normalise", 5, 64, a, out, variant="coarse")
        assert np.array_equal(out, a / a.sum(1, keepdims=True))
