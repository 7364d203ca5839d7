# Every kind of branch and loop gives what the same function gives in Python.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def collatz(n):
    steps = 0
    while n > 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
        if steps == 50:
            break
    else:
        steps = -steps
    return steps


@cuda.jit(device=True)
def first_factor(n):
    for d in range(2, n):
        if d * d > n:
            return n
        if n % d:
            continue
        break
    else:
        return -1
    return d


@cuda.jit(device=True)
def nested(n):
    total = 0
    for i in range(n, -3, -2):
        for j in range(i):
            if j == 5:
                break
            elif (i + j) % 3 == 0:
                continue
            total += i * j
        else:
            total += 1000
        i = 99
    return total


@cuda.jit(device=True)
def strided(n):
    total = 0
    for k in range(-n, 3 * n, n % 5 - 2 or 7):
        total = 3 * total % 1009 + k
    return total


@cuda.jit(device=True)
def choose(n):
    a, b = n, n + 1
    for _ in range(n % 7):
        a, b = b, a
    match n % 6:
        case 0 | 1:
            return a
        case 2 if a > b:
            return b
        case other if (twice := 2 * other) > 6:
            return twice
    return int(0 < n < 9 <= 2 * n or not n) + (n and 4)


@cuda.jit("void(int64[:], int64[:, :])")
def run_all(numbers, out):
    i = cuda.grid(1)
    if i >= numbers.size:
        return
    n = numbers[i]
    out[i, 0], out[i, 1], out[i, 2] = collatz(n), first_factor(n), nested(n)
    out[i, 3], out[i, 4] = strided(n), choose(n)


@cuda.jit("void(int32, int32, int32, int64[:])")
def near_limits(start, stop, step, out):
    for k in range(start, stop, step):
        out[0] += 1
        out[1] = k


def check(launch):
    numbers, out = np.arange(-4, 60), np.zeros((64, 5), np.int64)
    launch("run_all", 3, 32, numbers, out)
    functions = collatz, first_factor, nested, strided, choose
    assert out.tolist() == [[f(n) for f in functions] for n in numbers.tolist()]


def check_counter_does_not_overflow(launch):
    for bounds in (2**31 - 10, 2**31 - 1, 4), (-(2**31) + 9, -(2**31), -2**30), (0, 2**31 - 1, 2**30):
        out = np.zeros(2, np.int64)
        launch("near_limits", 1, 1, *bounds, out)
        assert out.tolist() == [len(range(*bounds)), range(*bounds)[-1]]
