# flags: --sig 'chain(float32[:, :], float32[:])' --sig 'shift(int64[:], int64[:])' --sig 'update(int64[:, :], int64[:])'
# flags: --sig 'views(int64[:, :])' --sig 'stale(int64[:])' --sig 'spin(complex64[:])'
import numpy as np


def chain(x, row):
    return np.sqrt(x * x + row) - 1


def shift(a, b):
    a[1:] = b[:-1] * 2


def update(a, row):
    a += row
    a[:, ::-1] = a + 1


def views(a):
    t = a * 3 + 1
    return t.T[1:, ::-2] + t[0, 1]


def stale(a):
    before = a + 1
    a[0] = 100
    return before * 2


def spin(z):
    w = z * z
    return w.real - w.imag, (w + 1).sum()


RNG = np.random.default_rng(0)


def same(launch, function, *args, **options):
    copies = [arg.copy() for arg in args]
    expected = function(*copies)
    np.testing.assert_equal(launch.call(function.__name__, *args, **options), expected)
    np.testing.assert_equal(args, tuple(copies))


def check_values(launch):
    same(launch, chain, RNG.random((37, 19), np.float32), RNG.random(19, np.float32))
    same(launch, chain, RNG.random((37, 1), np.float32), RNG.random(19, np.float32))
    same(launch, chain, RNG.random((0, 19), np.float32), RNG.random(1, np.float32))
    same(launch, update, RNG.integers(0, 99, (9, 300)), RNG.integers(0, 99, 300))
    same(launch, views, RNG.integers(0, 99, (9, 30)))
    same(launch, stale, RNG.integers(0, 99, 300))
    same(launch, spin, (np.arange(40) + 2j).astype(np.complex64))


def check_arguments_that_overlap(launch):
    same(launch, shift, np.arange(700), np.arange(700) * 3)
    a = np.arange(700)
    launch.call("shift", a, a)
    assert np.array_equal(a, [0, *range(0, 1398, 2)])


def check_mismatched_shapes(launch):
    message = launch.fails("chain", 1, 1, np.ones((2, 3), np.float32), np.ones(4, np.float32))
    assert "ValueError" in message and "could not be broadcast" in message, message
