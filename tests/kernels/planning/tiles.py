# flags: -ftile --sig 'product(float32[:, :], float32[:, :])' --sig 'nearest(float64[:, :], float64[:, :])'
# flags: --sig 'in_order(float32[:, :, :], float32[:, :], float32[:, :, :])'
import numpy as np


def product(a, b):
    return a @ b


def nearest(samples, queries):
    answers = np.zeros(len(queries), np.int32)
    for q in range(len(queries)):
        answers[q] = np.argmin(np.sum(np.abs(samples - queries[q]), axis=1))
    return answers


def in_order(a, b, out):
    for n in range(a.shape[0]):
        for i in range(a.shape[1]):
            for j in range(b.shape[0]):
                total = out[n, i, j]
                for k in range(a.shape[2]):
                    total += a[n, i, k] * b[j, k]
                out[n, i, j] = total / 3


def check(launch):
    rng = np.random.default_rng(0)
    for m, k, n in (130, 37, 259), (1, 16, 2), (5, 0, 3):
        a, b = (rng.integers(-9, 9, shape).astype(np.float32) for shape in ((m, k), (k, n)))
        assert np.array_equal(launch.call("product", a, b), a @ b)
    samples, queries = rng.integers(0, 4, (211, 21)) * 1.0, rng.integers(0, 4, (70, 21)) * 1.0
    assert np.array_equal(launch.call("nearest", samples, queries), nearest(samples, queries))
    a, b, out = (rng.random(shape, np.float32) for shape in ((2, 9, 19), (7, 19), (2, 9, 7)))
    expected = out.copy()
    in_order(a, b, expected)
    launch.call("in_order", a, b, out)
    assert np.array_equal(out, expected)
