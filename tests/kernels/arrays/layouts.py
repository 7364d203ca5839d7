# An array may have any strides; the fast variant runs only when rows are dense.
import numpy as np
from numba import cuda


@cuda.jit("void(int32[:, :, :], int32[:, :, :])")
def mirror(source, out):
    k, j, i = cuda.grid(3)
    depth, height, width = source.shape
    if i < depth and j < height and k < width:
        out[i, j, k] = source[-1 - i, j, width - 1 - k] + len(source)


@cuda.jit("void(int32[::1, :], int64[:])")
def columns(table, out):
    out[:] = table[1, 2], table.strides[0], table.strides[1], table.size, table.T[2, 1]


def check(launch):
    whole = np.arange(5 * 6 * 7, dtype=np.int32).reshape(5, 6, 7)
    cases = [
        (whole, whole, "fast"),
        (whole.copy("F"), whole, "general"),
        (View(whole, "1:, ::2, 2:5"), whole[1:, ::2, 2:5], "fast"),
        (View(whole, "::-1, :, ::-3"), whole[::-1, :, ::-3], "general"),
    ]
    for argument, source, variant in cases:
        out = np.zeros(source.shape, np.int32)
        launch("mirror", (2, 2, 3), (4, 3, 2), argument, out, variant=variant)
        assert np.array_equal(out, source[::-1, :, ::-1] + len(source))


def check_column_major(launch):
    table, out = np.arange(12, dtype=np.int32).reshape(3, 4).copy("F"), np.zeros(5, np.int64)
    launch("columns", 1, 1, table, out)
    assert out.tolist() == [table[1, 2], *table.strides, table.size, table[1, 2]]
