import numpy as np
from numba import cuda


@cuda.jit("void(int32[:, :], int32[:, :])")
def rows_first(a, out):
    i, j = cuda.grid(2)
    if i < a.shape[0] and j < a.shape[1]:
        out[i, j] = a[i, j] + 10 * cuda.blockDim.x + 100 * cuda.gridDim.y + 1000 * cuda.threadIdx.x


@cuda.jit("void(int32[:, :, ::1])")
def planes_first(out):
    i, j, k = cuda.grid(3)
    if i < out.shape[0] and j < out.shape[1] and k < out.shape[2]:
        out[i, j, k] = (i * out.shape[1] + j) * out.shape[2] + k % cuda.blockDim.z + k // cuda.blockDim.z * 2


def check_two_axes(launch):
    a = np.arange(13 * 9, dtype=np.int32).reshape(13, 9)
    out = np.zeros_like(a)
    launch("rows_first", (4, 5), (4, 2), a, out, variant="fast")
    assert np.array_equal(out, a + 540 + 1000 * (np.arange(13) % 4)[:, None])


def check_launches_that_cannot_be_swapped(launch):
    out = np.zeros((70, 3, 5), np.int32)
    for block, variant in ((64, 2, 2), "fast"), ((65, 2, 2), "general"):
        launch("planes_first", (2, 2, 3), block, out, variant=variant)
        assert np.array_equal(out.ravel(), np.arange(out.size))
    a, out = np.zeros((3, 1), np.int32), np.zeros((3, 1), np.int32)
    launch("rows_first", (3, 1, 2), 1, a, out, variant="general")
    assert (out == 110).all()


@cuda.jit("void(int32[:, :])")
def count_visits(out):
    i, j = cuda.grid(2)
    out[i, j] += cuda.gridDim.x


def check_a_grid_too_long_for_y(launch):
    out = np.zeros((65540, 2), np.int32)
    launch("count_visits", 65537, (1, 2), out, variant="fast")
    assert (out[:65537] == 65537).all() and not out[65537:].any()
