# flags: --sig 'group_means(float64[:, :], int64[:])' --sig 'deposit(float32[:], float32[:], float32[:])'
# flags: --sig 'nearest(int32[:], float64[:], float64[:], int64[:], int64[:])'
# flags: --sig 'transposed(int64[:], int32[:], complex128[:], complex128[:])'
"""Updates of cells that data chooses. None draws a warning, and all give Python's very bits."""

import numpy as np


def group_means(x, labels):
    sums, counts = np.zeros((20, x.shape[1])), np.zeros(20, np.int64)
    for i in range(len(x)):
        sums[labels[i]] += x[i]
        counts[labels[i]] += 1
    return sums / counts[:, None]


def deposit(position, mass, density):
    outside = 0
    for i in range(len(position) - 1, -1, -1):
        cell = int(position[i])
        if cell + 1 >= len(density):
            outside += 1
            continue
        share = position[i] - np.float32(cell)
        for corner in range(2):
            density[cell + corner] += mass[i] * (share if corner else np.float32(1) - share)
    return outside


def nearest(pixel, depth, least, winner, last):
    for i in range(len(pixel)):
        if depth[i] < least[pixel[i]]:
            least[pixel[i]] = depth[i]
            winner[pixel[i]] = i
        last[pixel[i] // 2] = i


def transposed(starts, columns, values, y):
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            y[columns[at]] += values[at]


RNG = np.random.default_rng(0)


def same(launch, function, *args):
    copies = [arg.copy() for arg in args]
    np.testing.assert_equal(launch.call(function.__name__, *args), function(*copies))
    np.testing.assert_equal(args, tuple(copies))


def wild(*shape):
    """Any other order of adding these gives other bits."""
    return RNG.normal(size=shape) * 10.0 ** RNG.integers(-6, 6, shape)


def check_rows(launch):
    same(launch, group_means, wild(3000, 5), RNG.integers(-20, 20, 3000))
    same(launch, group_means, wild(3, 400).T, np.arange(400) % 20)


def check_neighbouring_cells(launch):
    for count, cells in (0, 5), (50, 5), (2500, 5), (2500, 9000):
        position = RNG.uniform(0, cells * 1.2, count).astype("f4")
        same(launch, deposit, position, wild(count).astype("f4"), np.ones(cells, "f4"))


def check_several_arrays(launch):
    pixel, depth = RNG.integers(-300, 300, 2000, np.int32), RNG.integers(0, 9, 2000) * 1.0
    for winners in 300, 307:  # with other extents, a negative index means other cells
        arrays = np.full(300, np.inf), np.zeros(winners, np.int64), np.zeros(150, np.int64)
        same(launch, nearest, pixel, depth, *arrays)


def check_ragged_loops(launch):
    starts = np.cumsum(RNG.integers(0, 9, 400))
    columns, values = RNG.integers(0, 40, starts[-1], np.int32), wild(starts[-1], 2) @ [1, 1j]
    same(launch, transposed, starts, columns, values, np.ones(40, complex))
    same(launch, transposed, starts * 0, columns, values, np.ones(40, complex))
