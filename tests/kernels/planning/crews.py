# flags: --sig 'relaxed(int64[:, :], int64)' --sig 'triangle(int64[:], int64[:, :])'
# flags: --sig 'peaks(int64[:, :, :], int64[:])' --sig 'swapped(int64[:, :], int64[:, :], int64)'
"""Parallel loops whose iterations hold serial code with parallel work in it."""

import numpy as np
from numba import prange


def relaxed(rows, steps):
    for i in range(len(rows)):
        for _ in range(steps):
            rows[i, 0] = rows[i].sum() % 101
            if rows[i, 0] == 7:
                break
            rows[i] = (rows[i] * 3 + rows[i, 0]) % 1009


def triangle(x, out):
    for i in range(len(x)):
        for j in range(i):
            out[i, j] = x[i] - x[j]


def peaks(cube, where):
    out = np.zeros(len(cube), np.int64)
    for i in range(len(cube)):
        at = where[i]
        for _ in range(3):
            at = (cube[i] * cube[i, at]).sum(axis=1).argmax()
        out[i] = at
    return out


def swapped(a, b, steps):
    """What one iteration of the inner loop stores, the next loads through the other name."""
    for i in prange(len(a)):
        u, v = a[i], b[i]
        for _ in range(steps):
            v[0] = u[0] * 2 + u[1]
            u, v = v, u


def expect_as_python(launch, function, *args):
    changed = [np.copy(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
    expected = function(*changed)
    for flags in [], ["-fcrews"]:
        given = [np.copy(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
        assert np.array_equal(launch.call(function.__name__, *given, flags=flags), expected)
        assert all(map(np.array_equal, given, changed)), function.__name__


def check(launch):
    random = np.random.default_rng(0)
    expect_as_python(launch, relaxed, random.integers(0, 99, (9, 333)), 30)
    expect_as_python(launch, triangle, random.integers(0, 99, 150), np.zeros((150, 150), np.int64))
    cube = random.integers(-9, 9, (3, 21, 50))
    expect_as_python(launch, peaks, cube, np.array([0, 20, 4]))
    assert "index 21" in launch.fails("peaks", 1, 1, cube, np.array([0, 21, 4]), flags=["-fcrews"])
    expect_as_python(launch, swapped, *random.integers(0, 9, (2, 40, 2)), 9)
