# flags: --sig 'windows(float64[:], float64[:], int64)' --sig 'shifted(int64[:], int64)'
# flags: --sig 'mirrored(float64[:, :], float64[:])' --sig 'moved(int64[:], int64, int64)'
# flags: --sig 'clamped(int32[:, :])' --sig 'unused_room(float64[:], int64, int64)'
"""Loops that the index analysis proves independent, outright or after a test in the stub. A loop
that ran in order would draw a warning, and only `moved` should."""

import numpy as np


def windows(x, out, w):
    for i in range(w - 1, len(x)):
        out[i] = x[i] - x[i - w + 1]


def shifted(a, n):
    for i in range(n):
        a[i] = a[i + n]


def mirrored(out, x):
    for p in range(len(x)):
        out[p, p:] = x[p] + x[p:]
        out[p:, p] = x[p] + x[p:]


def moved(a, n, k):
    for i in range(n):  # warning: in parallel for the arguments with which that cannot happen
        a[i + k] = a[i] + 1


def clamped(x):
    for i in range(x.shape[0]):
        for j in range(-x.shape[1], 0):
            x[i, j] += np.sum(x[j:, 2:])


def unused_room(x, n, k):
    for i in range(n):
        room = np.ones(k)
        room[::2] = x[i]
        x[i] = room.sum()


def expect_as_python(launch, function, *args):
    expected = [np.copy(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
    function(*expected)
    for flags in [], ["-freverse-rounds"]:
        given = [np.copy(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
        launch.call(function.__name__, *given, flags=flags)
        assert all(map(np.array_equal, given, expected)), function.__name__


def check(launch):
    x = np.random.default_rng(0).random(300)
    for w in 1, 7, 301:
        expect_as_python(launch, windows, x, np.zeros(300), w)
    expect_as_python(launch, shifted, np.arange(700), 350)
    expect_as_python(launch, mirrored, np.zeros((40, 40)), x[:40])
    for k in 0, 1, 299, 300, 400:
        expect_as_python(launch, moved, np.arange(700), 300, k)
    expect_as_python(launch, clamped, np.array([[1, 2, 3]], np.int32))
    for n, k in (0, -3), (0, 2**61), (30, 40):
        expect_as_python(launch, unused_room, np.arange(30.0), n, k)
