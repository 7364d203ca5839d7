# What each atomic stores and gives back, at the edges of its type.
import numpy as np
from numba import cuda


@cuda.jit(["void(uint32[:, :], uint32[:], uint32[:, :])", "void(uint64[:, :], uint64[:], uint64[:, :])"])
def on_integers(cells, x, old):
    i = cuda.grid(1)
    old[0, i] = cuda.atomic.and_(cells, (0, i), x[i])
    old[1, i] = cuda.atomic.or_(cells, (1, i), x[i])
    old[2, i] = cuda.atomic.xor(cells, (2, i), x[i])
    old[3, i] = cuda.atomic.exch(cells, (3, i), x[i])
    old[4, i] = cuda.atomic.inc(cells, (4, i), x[i])
    old[5, i] = cuda.atomic.dec(cells, (5, i), x[i])
    old[6, i] = cuda.atomic.max(cells, (6, i), x[i])
    old[7, i] = cuda.atomic.sub(cells, (7, i), x[i])
    old[8, i] = cuda.atomic.compare_and_swap(cells[8, i:], x[i], 9)


@cuda.jit(["void(float32[:, :], float32[:], float32[:, :])", "void(float64[:, :], float64[:], float64[:, :])"])
def on_floats(cells, x, old):
    i = cuda.grid(1)
    old[0, i] = cuda.atomic.max(cells, (0, i), x[i])
    old[1, i] = cuda.atomic.min(cells, (1, i), x[i])
    old[2, i] = cuda.atomic.nanmax(cells, (2, i), x[i])
    old[3, i] = cuda.atomic.nanmin(cells, (3, i), x[i])


def run_pairs(launch, name, values, rows):
    a, x = (grid.ravel() for grid in np.meshgrid(values, values))
    cells = np.tile(a, (rows, 1))
    old = np.zeros_like(cells)
    launch(name, 1, len(a), cells, x, old)
    np.testing.assert_array_equal(old, np.tile(a, (rows, 1)))
    return a, x, cells


def check_integers(launch):
    for dtype in np.uint32, np.uint64:
        a, x, cells = run_pairs(launch, "on_integers", np.array([0, 1, 6, np.iinfo(dtype).max], dtype), 9)
        up, down = np.where(a >= x, 0, a + 1), np.where((a == 0) | (a > x), x, a - 1)
        assert (cells == [a & x, a | x, a ^ x, x, up, down, np.maximum(a, x), a - x, np.where(a == x, 9, a)]).all()


def check_floats(launch):
    for dtype in np.float32, np.float64:
        a, x, cells = run_pairs(launch, "on_floats", np.array([-np.inf, -2, 1, np.nan], dtype), 4)
        np.testing.assert_array_equal(cells, [np.where(x > a, x, a), np.where(x < a, x, a), np.fmax(a, x), np.fmin(a, x)])
