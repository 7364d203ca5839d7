# Array expressions in a kernel are loops in one thread, with NumPy's promotion.
# flags: --kernel pairs --kernel small_arrays
import numpy as np
from numba import cuda, vectorize


@vectorize(["float32(float32, float32)"], target="cuda")
def gap(x, y):
    return abs(x - y)


@cuda.jit(device=True)
def centred(row):
    return row - row.max()


@cuda.jit("void(float32[:, :], float32[:, :], float32[:, :], int64[:])")
def pairs(a, b, out, nearest):
    for i in range(len(a)):
        for j in range(len(b)):
            out[i, j] = np.sum(np.abs(a[i] - b[j]))
        nearest[i] = np.argmin(((b - a[i]) ** 2).sum(axis=1))
        out[i, 0] += (centred(a[i]) * 0.1).max() + gap(a[i], b[0]).sum() + a[i] @ b[1]


@cuda.jit("void(float64[:, :], float64[:], int64[:])")
def small_arrays(m, v, counts):
    total, tally = np.zeros(3), np.zeros(4, np.int64)
    for row in m:
        total += np.cross(row[:3], np.array([1.0, 2.0, v[0]]))
        tally[int(row[0]) % 4] += 1
    v[:3] = total * 2 + np.eye(3) @ total
    v[3:] += 1
    counts[:] = tally.cumsum()
    m[0] = m[0] * 2 + m.shape[0] - v[:1] + np.ones(1)
    m[1, :5] += v


def check(launch):
    from oracle import same_as_python

    rng = np.random.default_rng(3)
    a, b = (rng.integers(-9, 9, (n, 6)).astype(np.float32) for n in (4, 5))
    same_as_python(launch, pairs, a, b, np.zeros((4, 5), np.float32), np.zeros(4, np.int64))
    same_as_python(launch, small_arrays, b.astype(float), np.arange(5.0), np.zeros(4, np.int64))
