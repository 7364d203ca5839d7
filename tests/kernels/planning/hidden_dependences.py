# flags: --sig 'stepped(float64[:, ::1])' --sig 'shifted(uint8[:, ::1], int64)' --sig 'picked(uint8[:, ::1], int64[:])'
# flags: --sig 'later_rows(float64[:, ::1])' --sig 'chained(float64[:, ::1])' --sig 'regrouped(float64[::1])' --sig 'prefixes(float64[:, :], float64[:])'
# flags: --sig 'accumulated(float64[:, :], float64[:])'
import numba
import numpy as np


def stepped(a):
    flat = a.reshape(1200)
    flat[4::2] += flat[2:-2:2]


def shifted(a, k):
    flat = a.reshape(1200)
    flat[k:] = flat[:-k]


def picked(a, order):
    flat = a.reshape(1200)
    flat[:] = flat[order]


def later_rows(a):
    a[2:].reshape(1140)[:] = a[1:-1].reshape(1140)


def chained(a):
    flat = a.reshape(1200)
    behind, ahead = flat[2:-2:2], flat[4::2]
    for i in range(len(ahead)):  # warning: runs in order
        ahead[i] = behind[i] + 1


def regrouped(a):
    pairs = a.reshape(-1, 2)
    for i in range(len(pairs)):
        pairs[i, 0] += pairs[i, 1]


def prefixes(a, out):
    for i in range(len(out)):
        out[i] = a[:i].sum()


def accumulated(a, total):
    for i in numba.prange(len(a)):  # warning: one iteration reads what another writes
        total += a[i]


def check_an_array_that_prange_adds_to(launch):
    a, total = np.arange(6000.0).reshape(200, 30), np.ones(30)
    launch.call("accumulated", a, total)
    assert np.array_equal(total, 1 + a.sum(axis=0))


def check(launch):
    rng = np.random.default_rng(0)
    small = rng.integers(0, 200, (40, 30)).astype(np.uint8)
    large = small.astype(np.float64)
    for function, *args in [
        (stepped, large),
        (shifted, small, 3),
        (picked, small, rng.permutation(small.size)),
        (later_rows, large),
        (chained, large),
        (regrouped, large.ravel()),
        (prefixes, large, np.zeros(40)),
    ]:
        ours, theirs = ([a.copy() if np.ndim(a) else a for a in args] for _ in range(2))
        launch.call(function.__name__, *ours)
        function(*theirs)
        assert all(map(np.array_equal, ours, theirs)), function.__name__
