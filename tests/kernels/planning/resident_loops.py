# flags: --sig 'diffused(float64[:, :], int64)' --sig 'substituted(float64[:, :], float64[:])'
# flags: --sig 'solved(float64[:, :], float64[:])' --sig 'eliminated(float64[:, :])'
# flags: --sig 'leapfrog(int64[:], int64)' --sig 'searched(int64[:, :], int64)'
# flags: --sig 'gathered(int64[:], int64[:], int64)' --sig 'shrinking(int64[:], int64[:])'
"""Loops of small steps that run as one kernel: in one block, and in a grid some of whose blocks
stand in for others."""

import numpy as np


def diffused(start, steps):
    u = start.copy()
    for _ in range(steps):
        u[1:-1, 1:-1] += 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] - 2 * u[1:-1, 2:])
        u[0] = u[1]
        u[:, -1] = 0
    return u


def substituted(lower, right):
    x = np.empty_like(right)
    for row in range(len(x)):
        x[row] = (right[row] - lower[row, :row] @ x[:row]) / lower[row, row]
    return x


def solved(a, b):
    x, r, p = np.zeros_like(b), b.copy(), b.copy()
    old, rounds = r @ r, 0
    while old > 1e-22:
        q = a @ p
        step = old / (p @ q)
        x += step * p
        r -= step * q
        new = r @ r
        p = r + new / old * p
        old = new
        rounds += 1
    return x, rounds


def eliminated(m):
    a = m.copy()
    for k in range(len(a) - 1):
        p = k + np.argmax(np.abs(a[k:, k]))
        if a[p, k] == 0:
            raise ValueError("singular")
        row = a[k].copy()
        a[k] = a[p]
        a[p] = row
        a[k + 1 :, k] /= a[k, k]
        a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :])
    return a


def leapfrog(u, steps):
    """Three arrays from one allocation are alive at once."""
    before, total = u, 0
    for step in range(steps):
        after = (np.roll(u, 1) + np.roll(u, -1) - before) % 1009
        before, u = u, after
        total += (after * step).sum()
    return before, u, total


def searched(table, wanted):
    found, seen = -1, 0
    for row in range(len(table)):
        seen += table[row].sum()
        if table[row].max() == wanted:
            found = row
            break
    return found, seen


def gathered(x, where, steps):
    for _ in range(steps):
        x[:] = x[where] + 1
        where[:] = where + 1


def shrinking(x, out):
    for k in range(len(x)):
        window = np.cumsum(x[k:] * k)
        out[k] = window[-1] + (window % 7).max()


CREWS = [], ["-fresident-loops=1"], ["-fresident-loops=4"]


def copies(args):
    return [np.copy(arg) if isinstance(arg, np.ndarray) else arg for arg in args]


def expect_as_python(launch, function, *args):
    changed = copies(args)
    expected = function(*changed)
    for flags in CREWS:
        given = copies(args)
        got = launch.call(function.__name__, *given, flags=flags)
        pairs = zip(got, expected, strict=True) if isinstance(got, tuple) else [(got, expected)]
        for ours, theirs in [*pairs, *zip(given, changed, strict=True)]:
            assert ours is theirs or np.allclose(ours, theirs, rtol=1e-9, atol=1e-12), flags


def check_steps_see_each_other(launch):
    random = np.random.default_rng(0)
    for shape in (37, 70), (3, 3):
        expect_as_python(launch, diffused, random.random(shape), 5)
    expect_as_python(launch, leapfrog, random.integers(0, 1000, 2100), 7)
    expect_as_python(launch, shrinking, random.integers(0, 9, 70), np.zeros(70, np.int64))


def check_linear_algebra(launch):
    random = np.random.default_rng(1)
    a, b = random.random((70, 70)), random.random(70)
    expect_as_python(launch, substituted, a + 70 * np.eye(70), b)
    expect_as_python(launch, solved, a + a.T + 70 * np.eye(70), b)
    expect_as_python(launch, eliminated, a[:40, :45])


def check_exits(launch):
    table = np.arange(6 * 700).reshape(6, 700)
    for wanted in 2799, 5:
        expect_as_python(launch, searched, table, wanted)
    x, where = np.arange(300), np.arange(300) % 290
    expect_as_python(launch, gathered, x, where, 11)
    for flags in CREWS:
        assert "singular" in launch.fails("eliminated", 1, 1, np.ones((20, 20)), flags=flags)
        assert "index 300" in launch.fails("gathered", 1, 1, x, where, 15, flags=flags)
        message = launch.fails("substituted", 1, 1, np.ones((20, 30)), np.ones(30), flags=flags)
        assert "index 20" in message
