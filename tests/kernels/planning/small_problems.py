"""Sorting, linear algebra and FFTs in one thread, on sizes that are known only at run time."""

import numpy as np
from numba import cuda


@cuda.jit("void(float64[:, :, :], float64[:, :], float64[:, :, :])")
def each_matrix(matrices, vectors, out):
    i = cuda.grid(1)
    if i < len(matrices):
        a, x = matrices[i], vectors[i]
        out[i, 0] = np.linalg.solve(a, x)
        out[i, 1] = np.linalg.eigvalsh(a)
        out[i, 2] = np.sort(x) + np.median(x)
        out[i, 3] = np.abs(np.fft.fft(x))
        out[i, 4] = x[x > 0].sum() + sum(v * v for v in x)


def check(launch):
    rng = np.random.default_rng(0)
    matrices, vectors, out = rng.normal(size=(9, 6, 6)), rng.normal(size=(9, 6)), np.zeros((9, 5, 6))
    launch("each_matrix", 1, 32, matrices, vectors, out, exact=False)
    for a, x, found in zip(matrices, vectors, out):
        wanted = [np.linalg.solve(a, x), np.linalg.eigvalsh(a), np.sort(x) + np.median(x)]
        wanted += [abs(np.fft.fft(x)), np.full(6, x[x > 0].sum() + x @ x)]
        np.testing.assert_allclose(found, wanted, 1e-9)


def check_too_large(launch):
    arguments = np.eye(17)[None], np.ones((1, 17)), np.zeros((1, 5, 17))
    assert "one thread has room for 256" in launch.fails("each_matrix", 1, 1, *arguments)
