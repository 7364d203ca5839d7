# Device functions take defaults, keywords and star arguments, return tuples, nest and recurse.
import numpy as np
from numba import cuda, int64, njit


@cuda.jit(device=True)
def affine(x, scale=2, *rest, shift=1):
    return x * scale + shift + len(rest), x


@njit
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def is_even(n):
    return True if n == 0 else is_odd(n - 1)


def is_odd(n):
    return False if n == 0 else is_even(n - 1)


@cuda.jit(device=True)
def twice(f, x):
    return f(f(x))


@cuda.jit(device=True)
def closures(n):
    calls = 0

    def count(by=1):
        nonlocal calls
        calls += by * n

    for _ in range(3):
        count()
    n += 1
    count(10)
    return calls + twice(lambda v: v * n, 2)


@cuda.jit(device=True)
def everything(n):
    pair = affine(n)
    first, *others = affine(*pair, 7, 8, shift=n) + pair
    return pair[0], first, others[-2], fibonacci(n), int(is_even(n)), closures(n), twice(abs, -n)


@cuda.jit(device=True)
def window_sum(size):
    window = cuda.local.array(2 * size, int64)
    window[-1] += len(window)
    return window[0] + window[-1]


@cuda.jit("void(int64[:, :])")
def run_all(out):
    n = cuda.grid(1)
    out[n] = everything(n) + (window_sum(3) + window_sum(4),)


def check(launch):
    out = np.zeros((10, 8), np.int64)
    launch("run_all", 1, 10, out)
    assert out.tolist() == [[*everything(n), 6 + 8] for n in range(10)]
