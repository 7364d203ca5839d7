# flags: -w --sig 'power(float64[:, :], float64[:], int64)' --sig 'k_means(float64[:, :], float64[:, :], int64)'
# flags: --sig 'chosen_row(float64[:, :])' --sig 'refuses(float64[:])' --sig 'square(float64[:])'
# flags: --sig 'sized_by_data(float64[:])' --sig 'small(float64[:])' --sig 'printer(int64[:])' --sig 'batches(int8[:], int8[:])'
# Work passes back and forth between the stub, single threads and parallel steps.
import math

import numpy as np


def power(m, v, steps):
    for _ in range(steps):
        v = m @ v
        v = v / np.linalg.norm(v)
    return v, v @ m @ v


def k_means(x, centres, steps):
    labels = np.zeros(len(x), np.int64)
    for _ in range(steps):
        labels = ((x[:, None, :] - centres[None]) ** 2).sum(axis=2).argmin(axis=1)
        for k in range(len(centres)):
            members = labels == k
            centres[k] = (x * members[:, None]).sum(axis=0) / max(members.sum(), 1)
    return labels


def chosen_row(a):
    row = a[np.argmax(a[:, 0])]
    return row / row.sum()


def refuses(a):
    if a.min() < 0:
        raise ValueError("negative")
    return np.sqrt(a)


def square(a):
    n = int(math.sqrt(len(a)))
    return a[: n * n].reshape(n, n).sum(axis=0)


def sized_by_data(a):
    return np.ones(int(a[0])).sum()


def small(x):
    out = np.empty((len(x), 3))
    for i in range(len(x)):
        t = np.zeros(3)
        t[i % 3] = x[i]
        out[i] = t * 2 + t.sum()
    return out


def printer(a):
    for i in range(len(a)):
        print(a[i])


def batches(marks, row):
    """Each round has 16 MiB of its own, so 128 MiB do not hold all of them."""
    total = 0
    for i in range(len(marks)):
        own = np.empty(1 << 24, np.int8)
        own[: len(row)] = row
        own[i] = marks[i]
        total += own[: len(row)].sum() * i
    return total


def check(launch):
    rng = np.random.default_rng(0)
    some = lambda *shape: rng.integers(1, 30, shape) * 1.0
    for function, *args in (
        (power, some(6, 6), some(6), 5),
        (k_means, some(60, 2), some(4, 2), 3),
        (chosen_row, some(5, 4)),
        (refuses, some(5)),
        (square, some(20)),
        (sized_by_data, some(3)),
        (small, some(40)),
        (batches, some(18).astype(np.int8), some(30).astype(np.int8)),
    ):
        expected = function(*(np.copy(arg) for arg in args))
        found = launch.call(function.__name__, *args)
        for ours, theirs in zip(found, expected) if type(found) is tuple else [(found, expected)]:
            np.testing.assert_allclose(ours, theirs, rtol=1e-12, err_msg=function.__name__)
    assert "ValueError: negative" in launch.fails("refuses", 1, 1, -some(5))
    assert sorted(launch("printer", 1, 1, np.arange(5)).split()) == list("01234")
