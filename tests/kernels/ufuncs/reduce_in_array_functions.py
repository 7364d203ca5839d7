# flags: --sig 'total(float64[:])' --sig 'along_axes(float64[:, :])'
# flags: --sig 'in_order(int64[:, :])' --sig 'widened(int8[:])'
"""`f.reduce` of the user's own ufuncs, against NumPy's ufuncs of the same functions."""

import numpy as np
from numba import vectorize


@vectorize(["float64(float64, float64)"])
def plus(a, b):
    return a + b


@vectorize(["int64(int64, int64)"])
def horner(a, b):
    return (3 * a + b) % 1000003


@vectorize(["int8(int8, int8)", "int64(int64, int64)"], identity=0)
def add(a, b):
    return a + b


def total(x):
    return plus.reduce(x * 2)


def along_axes(x):
    return plus.reduce(x), plus.reduce(x, 1, keepdims=True), plus.reduce(x, None, initial=7)


def in_order(k):
    return horner.reduce(k), horner.reduce(k, axis=1, initial=5)


def widened(k):
    return add.reduce(k)


def check(launch):
    rng = np.random.default_rng(0)
    for count in 1, 37, 70001:
        x = rng.integers(-99, 99, count) * 1.0
        assert launch.call("total", x) == (x * 2).sum()
    assert "zero-size" in launch.fails("total", 1, 1, np.zeros(0))

    x = rng.integers(-99, 99, (301, 67)) * 1.0
    expected = x.sum(0), x.sum(1, keepdims=True), x.sum() + 7
    assert all(map(np.array_equal, launch.call("along_axes", x), expected))

    k, theirs = rng.integers(0, 99, (45, 70)), np.frompyfunc(horner, 2, 1)
    expected = theirs.reduce(k), theirs.reduce(k, axis=1, initial=5)
    assert all(map(np.array_equal, launch.call("in_order", k), expected))

    for k in np.full(300, 100, np.int8), np.zeros(0, np.int8):
        assert launch.call("widened", k) == np.add.reduce(k)
