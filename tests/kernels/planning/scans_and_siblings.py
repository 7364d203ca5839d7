# flags: --sig 'summary(float64[:])' --sig 'running(int32[:])' --sig 'along(float64[:, :])'
"""Reductions that share a pass, and scans, at sizes with one team, one part and several."""

import numpy as np


def summary(x):
    return x.min(), x.max(), x.sum(), x.argmax()


def running(k):
    return np.cumsum(k), np.maximum.accumulate(k), np.minimum.accumulate(k[::-1])


def along(a):
    return np.cumsum(a, 0), np.cumsum(a * 2, 1)


def check(launch):
    rng = np.random.default_rng(0)
    for count in 1, 5, 1023, 70001:
        k = rng.integers(-999, 999, count, np.int32)
        assert launch.call("summary", k * 1.0) == summary(k * 1.0)
        assert all(map(np.array_equal, launch.call("running", k), running(k)))
    for shape in (3, 9001), (9001, 3), (65, 130), (0, 4):
        a = rng.integers(-9, 9, shape) * 1.0
        assert all(map(np.array_equal, launch.call("along", a), along(a)))
