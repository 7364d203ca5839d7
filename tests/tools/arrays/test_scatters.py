"""Loops that update cells which data chooses are parallel, and give Python's very bits."""

import numpy as np
from array_calls import RaisedError, build_functions

RNG = np.random.default_rng(0)
BUILDS = [("-fsort-scatters",), ("-O0", "-freverse-rounds")]


def group_means(x, labels):
    sums, counts = np.zeros((20, x.shape[1])), np.ones(20, np.int64)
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


def build(tool, flags, signatures):
    return build_functions(tool, signatures, "-Werror=serial-loop", "--fmad=false", *flags)


def wild(*shape):
    """Any other order of adding these gives other bits."""
    return RNG.normal(size=shape) * 10.0 ** RNG.integers(-6, 6, shape)


def test_rows(tool):
    for flags in BUILDS:
        library = build(tool, flags, {group_means: "float64[:, :], int64[:]"})
        for x in wild(1500, 5), wild(3, 400).T, wild(1, 40), wild(0, 3), wild(9, 0):
            library.same_as_numpy(group_means, x, RNG.integers(-20, 20, len(x)))
        try:
            library.same_as_numpy(group_means, wild(300, 2), np.arange(300))
        except RaisedError as error:
            assert "IndexError" in str(error)
        else:
            raise AssertionError("a label is out of range")


def test_neighbouring_cells(tool):
    library = build(tool, BUILDS[0], {deposit: "float32[:], float32[:], float32[:]"})
    for count, cells in (0, 5), (50, 5), (1100, 5), (2500, 9000):
        position = RNG.uniform(0, cells * 1.2, count).astype("f4")
        library.same_as_numpy(deposit, position, wild(count).astype("f4"), np.ones(cells, "f4"))


def test_several_arrays(tool):
    types = "int32[:], float64[:], float64[:], int64[:], int64[:]"
    library = build(tool, BUILDS[1], {nearest: types})
    pixel, depth = RNG.integers(-300, 300, 2000, np.int32), RNG.integers(0, 9, 2000) * 1.0
    for winners in 300, 307:  # with other extents, a negative index means other cells
        arrays = np.full(300, np.inf), np.zeros(winners, np.int64), np.zeros(150, np.int64)
        library.same_as_numpy(nearest, pixel, depth, *arrays)


def test_ragged_loops(tool):
    library = build(
        tool, BUILDS[1], {transposed: "int64[:], int32[:], complex128[:], complex128[:]"}
    )
    starts = np.cumsum(RNG.integers(0, 9, 400))
    columns, values = RNG.integers(0, 40, starts[-1], np.int32), wild(starts[-1], 2) @ [1, 1j]
    for bounds in starts, starts * 0, starts[:0]:
        library.same_as_numpy(transposed, bounds, columns, values, np.ones(40, complex))


def cluster(points, centres, place):
    sums, counts = np.zeros_like(centres), np.zeros(len(centres), np.int64)
    for i in range(len(points)):
        nearest = np.argmin(np.abs(centres - points[i]).max(axis=1))
        sums[nearest] += points[i]
        place[i] = counts[nearest]
        counts[nearest] += 1
    return sums


def test_cells_that_a_reduction_chooses_and_places_within_them(tool):
    library = build(tool, BUILDS[1], {cluster: "float64[:, :], float64[:, :], int64[:]"})
    library.same_as_numpy(cluster, wild(300, 3), wild(7, 3), np.zeros(300, np.int64))
    words = "--sig=cluster(float64[:, :], float64[:, :], int64[:])", "--explain", "--emit=ir"
    assert "keeps their order" in tool(library.source, *words).stderr
