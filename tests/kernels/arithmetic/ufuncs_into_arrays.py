# With an output, a ufunc takes arrays too, broadcasts them, and loops in the thread.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def work(a, row, small, out):
    np.sin(a, out[0])
    np.add(a, row, out=out[1])
    np.multiply(a[:, :1], 0.1, out[2])
    np.power(2, row, out[3])
    np.add(small, 200, out[4])
    np.sqrt(np.abs(a, out[5]), out=out[5])
    np.less(small, -1, out[6, 0])
    np.clip(a, -1, 4, out=out[7])
    np.round(out[2], 1, out[8])


@cuda.jit("void(float32[:, :], float32[:], uint8[:], float64[:, :, :])")
def kernel(a, row, small, out):
    work(a, row, small, out)


def check(launch):
    a, row = np.float32([[1, -2, 3], [4, 5, -6]]), np.float32([0.5, 2, -1])
    small, out, expected = np.uint8([1, 100, 255]), np.ones((9, 2, 3)), np.ones((9, 2, 3))
    launch("kernel", 1, 1, a, row, small, out)
    work(a, row, small, expected)
    np.testing.assert_allclose(out[0], expected[0], rtol=3e-7)
    np.testing.assert_allclose(out[3], expected[3], rtol=3e-7)
    assert np.array_equal(out[[1, 2, 4, 5, 6, 7, 8]], expected[[1, 2, 4, 5, 6, 7, 8]])
    assert "ValueError" in launch.fails("kernel", 1, 1, a, row[:2].copy(), small, out)
