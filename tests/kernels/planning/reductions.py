# flags: --sig 'sums(int32[:, :, :])' --sig 'first_best(float32[:, :])' --sig 'softmax(float64[:, :])'
import numpy as np


def sums(a):
    return a.sum(), a.sum(axis=0), a.sum(axis=2), a.max(axis=(0, 2))


def first_best(a):
    return np.argmin(a), np.argmax(a, axis=0), a.argmax(axis=1)


def softmax(x):
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def check(launch):
    rng = np.random.default_rng(0)
    for shape in (1, 1, 1), (3, 2, 20011), (9001, 3, 2):
        a = rng.integers(-1000, 1000, shape, np.int32)
        np.testing.assert_equal(launch.call("sums", a), sums(a))
    a = rng.integers(0, 50, (3000, 7)).astype(np.float32)
    np.testing.assert_equal(launch.call("first_best", a), first_best(a))
    x = rng.random((13, 700))
    np.testing.assert_allclose(launch.call("softmax", x), softmax(x), rtol=1e-13)
