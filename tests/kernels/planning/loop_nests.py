# flags: --sig 'edits(int64[:], int64[:])' --sig 'aligned(int64[:], int64[:])'
# flags: --sig 'relaxed(float64[:, :], int64)' --sig 'folded(int64[:])'
# flags: --sig 'factorised(float64[:, :])' --sig 'swept(float64[:, :], float64[:, :])'
# flags: --sig 'smoothed(int64[:, :], int64[:])' --sig 'backwards(int64[:, :])'
"""Nests whose loops are all in order as written: wavefronts, interchange and snapshots. One that
stayed on a single thread would draw a warning, and only `backwards` should."""

import numpy as np


def edits(a, b):
    d = np.empty((len(a) + 1, len(b) + 1), np.int64)
    d[0] = np.arange(len(b) + 1)
    for i in range(1, len(a) + 1):
        d[i, 0] = i
        letter = a[i - 1]
        for j in range(1, len(b) + 1):
            d[i, j] = min(d[i - 1, j] + 1, d[i, j - 1] + 1, d[i - 1, j - 1] + (letter != b[j - 1]))
    return d


def aligned(a, b):
    h, best = np.zeros((len(a) + 1, len(b) + 1), np.int64), np.int64(0)
    for i in range(len(a)):
        for j in range(len(b)):
            match = h[i, j] + (3 if a[i] == b[j] else -3)
            h[i + 1, j + 1] = max(match, h[i, j + 1] - 2, h[i + 1, j] - 2)
            best = max(best, h[i + 1, j + 1])
    return best


def relaxed(u, sweeps):
    for _ in range(sweeps):
        for i in range(1, u.shape[0] - 1):
            for j in range(1, u.shape[1] - 1):
                u[i, j] = (u[i - 1, j + 1] + u[i + 1, j - 1] + u[i, j - 1] + u[i, j + 1]) / 4


def folded(x):
    n = len(x)
    best = np.zeros((n, n), np.int64)
    for i in range(n - 2, -1, -1):
        for j in range(i + 1, n):
            paired = best[i + 1, j - 1] + (x[i] + x[j] == 3)
            best[i, j] = max(paired, (best[i, i:j] + best[i + 1 : j + 1, j]).max())
    return best


def factorised(matrix):
    a = matrix.copy()
    for i in range(len(a)):
        for j in range(i):
            a[i, j] = (a[i, j] - a[i, :j] @ a[j, :j]) / a[j, j]
        a[i, i] = np.sqrt(a[i, i] - a[i, :i] @ a[i, :i])
    return a


def swept(p, q):
    for j in range(1, q.shape[1]):
        scale = 1 / (2 + p[:, j - 1] ** 2)
        p[:, j] = -scale
        q[:, j] = (q[:, j] - q[:, j - 1]) * scale
    for j in range(q.shape[1] - 2, -1, -1):
        q[:, j] -= 0.5 * q[:, j + 1]


def smoothed(a, x):
    for i in range(a.shape[0] - 1):
        for j in range(a.shape[1] - 1):
            a[i, j] = a[i + 1, j] + 2 * a[i, j + 1]
    for i in range(len(x) - 1, 1, -2):
        x[i] = x[i - 2] * 3 + x[i]


def backwards(a):
    """Each row starts from the end of the one before, so no two iterations are independent."""
    for i in range(1, a.shape[0]):  # warning: on a single GPU thread
        for j in range(a.shape[1]):  # warning: on a single GPU thread
            a[i, j] += a[i - 1, j - 1] + a[i, j - 1]


FORCED = ["-freorder-loops", "-fresident-loops=2", "-freverse-rounds"]


def expect_as_python(launch, function, *args):
    changed = [np.copy(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
    expected = function(*changed)
    for flags in ([], FORCED) if launch.target == "cuda" else (FORCED,):
        given = [np.copy(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
        got = launch.call(function.__name__, *given, flags=flags)
        for ours, theirs in (got, expected), *zip(given, changed, strict=True):
            assert ours is theirs or np.allclose(ours, theirs, rtol=1e-12), function.__name__


def check_wavefronts(launch):
    random = np.random.default_rng(0)
    a, b = random.integers(0, 4, 70), random.integers(0, 4, 45)
    for n, m in (70, 45), (3, 0):
        expect_as_python(launch, edits, a[:n], b[:m])
    expect_as_python(launch, aligned, a, b)
    expect_as_python(launch, relaxed, random.random((21, 30)), 6)
    expect_as_python(launch, folded, a[:40])
    root = random.random((40, 40))
    expect_as_python(launch, factorised, root @ root.T + np.eye(40))
    expect_as_python(launch, backwards, random.integers(0, 9, (6, 7)))


def check_interchange(launch):
    random = np.random.default_rng(1)
    for rows in 70, 1:
        expect_as_python(launch, swept, random.random((rows, 40)), random.random((70, 40)))
    assert "IndexError" in launch.fails("swept", 1, 1, np.ones((5, 6)), np.ones((5, 7)))


def check_snapshots(launch):
    random = np.random.default_rng(2)
    expect_as_python(launch, smoothed, random.integers(0, 9, (30, 40)), random.integers(0, 9, 601))
