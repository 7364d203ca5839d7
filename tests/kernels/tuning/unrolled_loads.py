# ptx: pyk_fast_total (ld\.global[^;]*;(?:(?!add\.rn).)*){8}
import numpy as np
from numba import cuda, float32


@cuda.jit("void(float32[::1], int32, float32[::1])")
def total(x, step, out):
    n = cuda.grid(1)
    s = float32(0)
    for i in range(0, n, step):
        s += x[i]
    out[n] = s


@cuda.jit("void(int64[::1], int64[::1], int64[::1])")
def carried_through_memory(a, b, c):
    for i in range(1, a.size):
        a[i] = a[i - 1] + b[i]
    for i in range(a.size):
        b[i] = 2 * b[i] + a[i]
    for i in range(a.size):
        c[a[i] % 3] += b[i]


@cuda.jit("void(int64[::1], int64[::1], int64[::1])")
def skips_bad_indices(where, x, out):
    for i in range(where.size):
        if where[i] >= x.size:
            continue
        out[0] += x[where[i]]


@cuda.jit("void(int32[::1], int32[::1], int64[::1])")
def near_the_limits(ends, x, out):
    t = cuda.grid(1)
    for i in range(ends[2 * t], ends[2 * t + 1]):
        out[t] += x[i & 7]


def check_every_remainder(launch):
    x = np.random.default_rng(1).random(70, np.float32)
    for step in 1, 3:
        out = np.ones(70, np.float32)
        launch("total", 2, 35, x, step, out, variant="fast")
        assert np.array_equal(out, [np.cumsum([np.float32(0), *x[:n:step]])[-1] for n in range(70)])


def check_dependences(launch):
    a, b, c = np.arange(23), np.arange(23) * 7 % 11, np.zeros(3, np.int64)
    expected = a.copy(), b.copy(), c.copy()
    carried_through_memory(*expected)
    launch("carried_through_memory", 1, 1, a, b, c, variant="fast")
    assert all(map(np.array_equal, (a, b, c), expected))


def check_no_load_moves_past_its_test(launch):
    where, out = np.array([1, 1 << 45, 2] * 7), np.zeros(1, np.int64)
    launch("skips_bad_indices", 1, 1, where, np.array([5, 6, 7]), out, variant="fast")
    assert out[0] == 7 * 13


def check_limits_do_not_overflow(launch):
    spans = [(-(2**31), -(2**31) + 3), (2**31 - 12, 2**31 - 1), (5, -(2**31)), (-9, 9)]
    x, out = np.arange(8, dtype=np.int32) ** 2, np.zeros(4, np.int64)
    launch("near_the_limits", 1, 4, np.array(spans, np.int32).ravel(), x, out, variant="fast")
    assert out.tolist() == [sum(x[i & 7] for i in range(*span)) for span in spans]
