# flags: -fcoarsen=2x2 -fswap-axes --variant coarse
import numpy as np
from numba import cuda


@cuda.jit("void(int32[:, :], int32[:, :])")
def before_any_store(x, out):
    i, j = cuda.grid(2)
    assert x[i, j] >= 0, "negative"
    out[i, j] = 1


@cuda.jit("void(int32[:, :], int32[:, :])")
def after_a_store(x, out):
    i, j = cuda.grid(2)
    out[i, j] = 1
    if x[i, j] < 0:
        raise ValueError("negative")
    out[i, j] = 2


def check(launch):
    x = np.ones((8, 12), np.int32)
    x[7, 5] = -1
    for name in "before_any_store", "after_a_store":
        launch(name, (4, 4), (2, 3), abs(x), np.zeros_like(x), variant="coarse")
        message = launch.fails(name, (4, 4), (2, 3), x, np.zeros_like(x))
        assert "block (3, 1, 0), thread (1, 2, 0)" in message , message
