# A store to a view broadcasts, and reads its source as if before writing, as in NumPy.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def store(target, source):
    target[...] = source


@cuda.jit("void(int64[:, ::1], int64[:, :, ::1])")
def overlapping(cases, grids):
    """Each case is a start and a step for both axes of both sides, and then the two extents."""
    for case, a in zip(cases, grids):
        rows, columns = case[8], case[9]
        target = a[case[0]::case[1], case[2]::case[3]][:rows, :columns]
        source = (a.T if case[10] else a)[case[4]::case[5], case[6]::case[7]]
        store(target, source[:1 if case[11] == 1 else rows, :1 if case[11] == 2 else columns])


@cuda.jit("void(i4[:, ::1], f8[:], i4[:], b1[:], c16[:])")
def stores(a, b, picks, mask, z):
    a[0] = 7
    a[1] = b
    a[2:4] = b[::-1]
    a[4, 1:4] = 1, 2.9, True
    a[5:7, :2] = (1, 2), (3, 4)
    a[5:7, 2:] = (5, 6, 7)
    a[7] = range(3, 8)
    a[8] = [9]
    a[9] = a[1:2]
    a[10, picks] = 5
    a[11][mask] = 6
    a[12:, 1::2].fill(3)
    z[:] = z.imag


@cuda.jit("void(float32[:], float32[:])")
def through_local(a, b):
    saved = cuda.local.array(3, np.float32)
    saved[:] = a
    a[:] = b
    b[:] = saved[::-1]


def check_overlap(launch):
    from oracle import same_as_python

    random, cases = np.random.default_rng(1), []
    while len(cases) < 400:
        starts, steps = random.integers(0, 5, 4), random.choice([1, 1, -1, -1, 2, -2], 4)
        lengths = [len(range(5)[start::step]) for start, step in zip(starts, steps)]
        extents = min(lengths[0], lengths[2]), min(lengths[1], lengths[3])
        if min(extents) > 1:
            kinds = random.integers(2), random.choice([0, 0, 0, 1, 2])
            cases.append([*np.stack([starts, steps], 1).ravel(), *extents, *kinds])
    same_as_python(launch, overlapping, np.array(cases), np.arange(400 * 25).reshape(400, 5, 5))


def check_forms(launch):
    from oracle import same_as_python

    picks, mask = np.array([0, -2], np.int32), np.array([1, 0, 0, 1, 1], bool)
    z = np.array([1 + 2j, 3 + 4j])
    same_as_python(launch, stores, np.zeros((14, 5), np.int32), np.arange(5) * 1.5, picks, mask, z)


def check_lengths(launch):
    a, b = np.array([1, 2, 3], np.float32), np.array([4, 5, 6], np.float32)
    launch("through_local", 1, 1, a, b)
    assert a.tolist() == [4, 5, 6] and b.tolist() == [3, 2, 1]
    message = launch.fails("through_local", 1, 1, a, b[:2].copy())
    assert "stores.py:42: ValueError: cannot broadcast 2 values to 3" in message
