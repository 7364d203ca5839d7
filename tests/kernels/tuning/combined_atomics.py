# flags: -fcombine-atomics
# ptx: pyk_coarse2_dot shfl\.sync\.bfly
# ptx: pyk_coarse_summarise atom[.\w]*\.shared[.\w]*cas
# ptx: pyk_coarse2_count (atom|red)[.\w]*\.shared
"""Atomics whose results are unused give what they would one by one."""

import numpy as np
from numba import cuda


@cuda.jit("void(float64[:], float64[:], float64[:])")
def dot(a, b, out):
    i = cuda.grid(1)
    if i < a.size:
        cuda.atomic.add(out, 0, a[i] * b[i])


@cuda.jit("void(int32[:], int32[:])")
def count(bins, counts):
    for i in range(cuda.grid(1), bins.size, cuda.gridsize(1)):
        cuda.atomic.add(counts, bins[i], 1)


@cuda.jit("void(float32[:, :], float32[:], float32[:, :])")
def summarise(a, row_sums, box):
    j, i = cuda.grid(2)
    if i >= a.shape[0] or j >= a.shape[1] or a[i, j] == 7:
        return
    cuda.atomic.sub(row_sums, i, a[i, j] if a[i, j] == a[i, j] else 0)
    cuda.atomic.min(box, (0, j), a[i, j])
    cuda.atomic.nanmax(box, (1, j), a[i, j])


@cuda.jit("void(int64[:], int64[:])")
def add_then_limit(values, cell):
    for value in values:
        cuda.atomic.add(cell, cuda.grid(1), value)
        cuda.atomic.min(cell, 0, 10)


def check_one_cell(launch):
    a, out = np.arange(5000.0), np.array([0.5, -1])
    launch("dot", 17, 256, a, a, out, variant="coarse")
    assert out.tolist() == [0.5 + a[: 17 * 256] @ a[: 17 * 256], -1]


def check_small_and_large_arrays(launch):
    for cells in 5, 20000:
        bins = np.random.default_rng(cells).integers(-cells, cells, 9001, np.int32)
        counts = np.ones(cells, np.int32)
        launch("count", 3, 7, bins, counts, variant="coarse")
        assert np.array_equal(counts, 1 + np.bincount(bins % cells, minlength=cells))


def check_rows_and_extremes(launch):
    a = np.random.default_rng(0).integers(-9, 9, (37, 70)).astype(np.float32)
    a[3, 5] = a[:, 9] = np.nan
    sums, box = np.zeros(37, np.float32), np.full((2, 70), np.nan, np.float32)
    box[0, 1:] = 99
    launch("summarise", (5, 3), (16, 16), a, sums, box, variant="coarse")
    taken = np.where(a == 7, np.nan, a)
    assert np.array_equal(sums, -np.nansum(taken, 1))
    assert np.isnan(box[0, 0]) and np.array_equal(box[0, 1:], np.fmin.reduce(taken, initial=99)[1:])
    assert np.array_equal(box[1], np.fmax.reduce(taken), equal_nan=True)


def check_two_operations_on_one_cell_keep_their_order(launch):
    cell = np.zeros(1, np.int64)
    launch("add_then_limit", 1, 1, np.array([8, 8, -3, 1]), cell, flags=["--variant", "coarse"])
    assert cell[0] == 8
