import numpy as np
from numba import cuda


@cuda.jit("void(int64[:, :], int64)")
def eliminate(m, pivot):
    m[0] -= 2 * m[pivot]
    m[2, 1:] += m[pivot, 1:] * m[2, 1:]


@cuda.jit("void(int64[:, :], int64[:, :])")
def differences(a, out):
    i = cuda.grid(1)
    out[i, 1:] = 2 * a[i, :-1]


def check(launch):
    for pivot in 0, 1, 2:
        m = np.arange(15).reshape(3, 5)
        expected = m.copy()
        eliminate(expected, pivot)
        launch("eliminate", 1, 1, m, pivot)
        assert np.array_equal(m, expected)
    a, out = np.arange(15).reshape(3, 5), np.zeros((3, 5), np.int64)
    launch("differences", 1, 3, a, out)
    assert np.array_equal(out[:, 1:], 2 * a[:, :-1])
    assert "`a` and `out` overlap" in launch.fails("differences", 1, 3, a, a)
