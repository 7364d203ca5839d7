# flags: --variant coarse
# Each kernel takes lanes another way: in step, agreeing, apart, or starting again.
import numpy as np
from numba import cuda, int32


@cuda.jit("void(int32[:, :, :, :, ::1])")
def positions(out):
    b, t = cuda.blockIdx, cuda.threadIdx
    row = out[b.z, b.y, b.x, t.x]
    row[0] += 1
    row[1], row[2], row[3] = cuda.gridDim.x, cuda.gridDim.y, cuda.grid(2)[0]
    row[4] = cuda.gridsize(2)[1] + 100 * b.y + 10000 * b.z


@cuda.jit("void(int32[::1], int32[::1], int32[::1])")
def early_returns(x, y, out):
    i = cuda.grid(1)
    if i == 0:
        out[-1] = 77
    if i >= x.size:
        return
    if x[i] % 3 == 0:
        return
    out[i] = 1
    for k in range(4):
        if y[i] == k:
            continue
        if x[i] == k:
            break
        out[i] += y[i] * k


@cuda.jit("void(int32[::1], int32[::1], int32[::1])")
def strides_over(x, totals, counts):
    total = 0
    for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
        if x[i] == 2:
            continue
        total += x[i]
        cuda.atomic.add(counts, x[i], 1)
    totals[cuda.grid(1)] = total


@cuda.jit("void(int32[::1], int32[::1])")
def own_scratch(x, out):
    i = cuda.grid(1)
    scratch = cuda.local.array(5, int32)
    if i < x.size:
        scratch[x[i] % 5] = i
        n = 0
        while x[i] >> n:
            n += 1
        out[i] = scratch[1] + scratch[i % 5] + 1000 * n


@cuda.jit("void(int32[:, :], int32[:, :], int32[:, :])")
def product(a, b, c):
    j, i = cuda.grid(2)
    if i < c.shape[0] and j < c.shape[1]:
        c[i, j] = 0
        for k in range(a.shape[1]):
            if b[k, j] != 3:
                c[i, j] += a[i, k] * b[k, j]


RNG = np.random.default_rng(3)


def numbers(*shape):
    return RNG.integers(0, 7, shape, np.int32)


def lanes(shape):
    return {"flags": [f"-fcoarsen={shape}"], "variant": "coarse"}


def check_positions(launch):
    for shape, grid in ("4", (9, 2, 2)), ("2x4", (5, 9, 1)), ("1x2", (1, 1, 1)):
        out = np.zeros((*grid[::-1], 3, 5), np.int32)
        launch("positions", grid, 3, out, **lanes(shape))
        z, y, x, t = np.indices(out.shape[:4])
        expected = [x * 0 + 1, x * 0 + grid[0], x * 0 + grid[1], 3 * x + t, grid[1] + 100 * y + 10000 * z]
        assert np.array_equal(out, np.stack(expected, -1))


def check_early_returns(launch):
    x, y, out = numbers(75), numbers(75), np.zeros(76, np.int32)
    launch("early_returns", 13, 8, x, y, out, **lanes("4"))
    stop = np.where((x < 4) & (x != y), x, 4)
    sums = sum(y * k * (k < stop) * (y != k) for k in range(4))
    assert np.array_equal(out, [*np.where(x % 3, 1 + sums, 0), 77])


def check_grid_stride_loops(launch):
    for size in 30, 171:
        x, totals, counts = numbers(size), numbers(36), np.zeros(7, np.int32)
        launch("strides_over", 9, 4, x, totals, counts, **lanes("4"))
        assert np.array_equal(totals, np.bincount(np.arange(size) % 36, x * (x != 2), 36))
        assert np.array_equal(counts, np.bincount(x[x != 2], minlength=7))


def check_local_arrays(launch):
    x, out, i = numbers(61), numbers(61), np.arange(61)
    launch("own_scratch", 8, 8, x, out, **lanes("2"))
    bits = np.array([int(v).bit_length() for v in x])
    assert np.array_equal(out, i * (x % 5 == 1) + i * (x % 5 == i % 5) + 1000 * bits)


def check_shared_loads(launch):
    a, b, c = numbers(21, 11), numbers(11, 37), numbers(21, 37)
    launch("product", (10, 11), (4, 2), a, b, c, **lanes("4x4"))
    assert np.array_equal(c, a @ np.where(b == 3, 0, b))


def check_overlap_is_left_to_the_general_variant(launch):
    x = numbers(16)
    bits = np.array([int(v).bit_length() for v in x])
    expected = np.arange(16) * ((x % 5 == 1) * 1 + (x % 5 == np.arange(16) % 5)) + 1000 * bits
    launch("own_scratch", 8, 2, x, x, flags=["-fcoarsen"], variant="general")
    assert np.array_equal(x, expected)
