# Every thread of a three-dimensional launch runs once and knows where it is, with and without barriers.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def record(out):
    x, y, z = cuda.grid(3)
    t, b = cuda.threadIdx, cuda.blockIdx
    for k, value in enumerate((t.x, t.y, t.z, b.x, b.y, b.z, cuda.laneid, cuda.blockDim.y, cuda.gridDim.z) + cuda.gridsize(3)):
        out[z, y, x, k] += value


@cuda.jit("void(int64[:, :, :, :])")
def plain(out):
    record(out)


@cuda.jit("void(int64[:, :, :, :])")
def waiting(out):
    cuda.syncthreads()
    record(out)


def check(launch):
    z, y, x = np.indices((6, 8, 10))
    lane = (x % 5 + 5 * (y % 4) + 20 * (z % 2)) % 32
    expected = np.stack(np.broadcast_arrays(x % 5, y % 4, z % 2, x // 5, y // 4, z // 2, lane, 4, 3, 10, 8, 6), -1)
    for name in "plain", "waiting":
        out = np.zeros_like(expected)
        launch(name, (2, 2, 3), (5, 4, 2), out)
        assert np.array_equal(out, expected)
