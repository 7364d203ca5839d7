# Loops and unpacking over arrays, tuples, ranges and the builtins that combine them.
import numpy as np
from numba import cuda, literal_unroll, prange

STEPS = [(-1, 0), (1, 0), (0, -1), (0, 1), (1, 1), (-1, -1), (1, -1), (-1, 1), (0, 0)]


@cuda.jit("void(i4[:, ::1], f8[::1, :], f8[:], i8, f8[:])")
def loops(m, f, v, n, out):
    used = 0

    def put(*values):
        nonlocal used
        for value in values:
            out[used] = value
            used += 1

    for i, row in enumerate(m, start=n):
        for x, y in zip(row, reversed(v)):
            put(i, x, y)
    for i, (a, (j, b)) in enumerate(zip(range(9, 0, -n), enumerate(v))):
        put(i, a, j, b)
    for index in np.ndindex(m.shape):
        put(m[index])
    for (i, j), x in np.ndenumerate(f):
        put(i, j, x)
    for x in np.nditer(f):
        put(x.item())
    for x, y in np.nditer((m, v[:3])):
        put(x.item(), y[()])
    for dx, dy in STEPS:
        put(dx, dy)
    for k in reversed(range(1, 8, n)):
        put(k, STEPS[k][0], (2.5, 3.5)[k % 2], [1, 2.5, 4][k % 3])
    for x in (1, 2.5, True):
        if x == 2.5:
            continue
        put(x)
    else:
        put(len(range(n, 20, 3)), range(10)[-n], 7 in range(1, 9, n), 6 not in (1, n))
    pairs = zip(v, v[1:])
    put(*next(pairs))
    for x, y in pairs:
        put(x * y)
        break
    for x, y in pairs:
        put(x + y)
    rest = iter(v)
    for x in rest:
        put(x - 2 * next(rest))
    rest = iter(m[1])
    put(next(rest), next(rest), next(iter(v)))
    a, b, c = m[0]
    first, *middle, last = a, b, c, n
    put(first, last, len(middle), *middle)
    t = (*middle, 4) + (5,) * 2
    put(t.index(5), t.count(5), t[-1], t[2:][n], t[::-2] < (5, 4, 9), t == t[:], min(t), sum(t))


@cuda.jit("void(i1[:], f8[:])")
def unrolled(a, out):
    for i in prange(2):
        for array in literal_unroll((a, out[:2])):
            out[2 + i] += array[i]


@cuda.jit("void(int64[:], int64)")
def mistakes(a, which):
    if which == 0:
        x, y = a
    elif which == 1:
        x = (1, 2, 3)[len(a)]
    else:
        for x in range(0, 5, which - 2):
            a[0] = x


def check(launch):
    from oracle import same_as_python

    m = np.arange(6, dtype=np.int32).reshape(2, 3)
    same_as_python(launch, loops, m, np.asfortranarray(m * 2.0), np.arange(4.0) + 1, 2, np.zeros(200))
    out = np.array([1.0, 2, 0, 0])
    launch("unrolled", 1, 1, np.array([10, 20], np.int8), out)
    assert out.tolist() == [1, 2, 11, 22]
    for which, message in enumerate([
        "ValueError: expected 2 values to unpack, got 3",
        "IndexError: tuple index out of range",
        "ValueError: range() arg 3 must not be zero",
    ]):
        assert message in launch.fails("mistakes", 1, 1, np.zeros(3, np.int64), which)
