# ptx: pyk_fast_skips vote\.sync
# ptx: pyk_fast_clamps vote\.sync
# ptx: pyk_fast_wraps vote\.sync
# ptx: pyk_fast_segments vote\.sync
import numpy as np
from numba import cuda


@cuda.jit("void(int64[:, :], int64, int64[:, :])")
def skips(a, r, out):
    x, y = cuda.grid(2)
    for dy in range(-r, r + 1):
        if y + dy < 0 or y + dy >= a.shape[0]:
            continue
        for dx in range(-r, r + 1, 2):
            if 0 <= x - dx < a.shape[1]:
                out[y, x] += a[y + dy, x - dx] * (dx + 3 * dy)


@cuda.jit("void(int64[:], int64, int64[:])")
def clamps(a, r, out):
    i = cuda.grid(1)
    for k in range(-r, r + 1):
        j = i + 2 * k
        if j < 0:
            j = 0
        out[i] += a[min(max(i + k, 0), a.size - 1)] * k + a[min(j, a.size - 1)]


@cuda.jit("void(int64[:], int64, int64[:])")
def wraps(a, r, out):
    i = cuda.grid(1)
    for k in range(-r, r + 1):
        out[i] += a[(i + k + a.size) % a.size] * k + a[i - r + k]


@cuda.jit("void(int32[:], int64[:], int64[:])")
def segments(ends, a, out):
    i = cuda.grid(1)
    for k in range(ends[i], ends[i + 1]):
        out[i] += a[k]


RNG = np.random.default_rng(5)


def check_skipped_neighbours(launch):
    a, expected = RNG.integers(0, 99, (12, 40)), np.zeros((12, 40), np.int64)
    for dy in range(-2, 3):
        for dx in -2, 0, 2:
            expected += np.pad(a, 2)[2 + dy : 14 + dy, 2 - dx : 42 - dx] * (dx + 3 * dy)
    for flags, variant in ([], "fast"), (["-fcoarsen=2x2", "--variant", "coarse"], "coarse"):
        out = np.zeros_like(a)
        launch("skips", (10, 12), (4, 1), a, 2, out, flags=flags, variant=variant)
        assert np.array_equal(out, expected)


def check_clamped_and_periodic_neighbours(launch):
    a, i = RNG.integers(0, 99, 30), np.arange(30)
    clamped, periodic = np.zeros_like(a), np.zeros_like(a)
    launch("clamps", 30, 1, a, 3, clamped, variant="fast")
    launch("wraps", 30, 1, a, 3, periodic, variant="fast")
    near = range(-3, 4)
    assert np.array_equal(clamped, sum(a.take(i + k, mode="clip") * k + a.take(i + 2 * k, mode="clip") for k in near))
    assert np.array_equal(periodic, sum(a[(i + k) % 30] * k + a[i - 3 + k] for k in near))


def check_negative_starts(launch):
    a, ends, out = RNG.integers(0, 99, 30), np.array([-20, -1, 0, 11, 11, -3, 30], np.int32), np.zeros(6, np.int64)
    launch("segments", 6, 1, ends, a, out, variant="fast")
    assert out.tolist() == [sum(a[k] for k in range(*ends[i : i + 2])) for i in range(6)]
