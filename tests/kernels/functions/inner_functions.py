# Inner functions see their captures as they are at the call, and may assign them.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def twice(f, x):
    return f(f(x))


@cuda.jit(device=True)
def adder(step):
    return lambda x: x + step


@cuda.jit("void(f8[:], i8)")
def closures(out, n):
    def is_even(k):
        return True if k == 0 else is_odd(k - 1)

    def is_odd(k):
        return False if k == 0 else is_even(k - 1)

    def scaled(x, offset=n * 10):
        return x * scale + offset

    def shadowing(scale):
        return scaled(scale) + scale

    def count(by=1):
        nonlocal total

        def really():
            nonlocal total
            total += by

        really()
        return total

    def count_to(limit):
        while count() < limit:
            pass

    def power(k):
        return scale * power(k - 1) if k else 1

    scale, total = 2, 0
    out[0], out[1] = is_even(n), is_odd(n)
    out[2] = scaled(1)
    scale, n = 3.5, n + 1
    out[3], out[4], out[5] = scaled(1), scaled(offset=0, x=2), shadowing(100)
    for i in range(n):
        if i % 2:
            count(i)
        square = lambda: i * i
        out[6] += square()
    out[7] = total
    count_to(20)
    out[8], out[9] = total, power(n)
    out[10], out[11] = twice(scaled, 1), twice(lambda x: x * x + n, 2)
    out[12], out[13] = twice(adder(n), 0), (lambda *xs, k=2: len(xs) * k)(1, 2, 3)
    for f in (abs, scaled, adder(1)):
        out[14] += f(-4)


@cuda.jit(device=True, inline=True)
def vector(x, y):
    v = cuda.local.array(2, np.float64)
    v[0], v[1] = x, y
    return v


@cuda.jit(device=True, inline="always")
def swapped(v):
    if v[0] < 0:
        return v
    return vector(v[1], v[0])


@cuda.jit("int32(int32)", device=True, inline=True)
def half(x):
    return x / 2


@cuda.jit("void(f8[:])")
def inlined(out):
    """Numba copies such functions into their caller: their arrays live on, and signatures are moot."""
    a = vector(out[0], 2)
    b = swapped(a)
    c = swapped(b)
    out[:] = a[0], b[0], c[0], half(5)


@cuda.jit("void(f8[:], i8)")
def stored_closures(out, n):
    scale = 1
    steps = (lambda v: v * scale), abs
    for i in range(n):
        scale = i + 2
        out[i] = steps[0](3)


def check(launch):
    from oracle import same_as_python

    same_as_python(launch, closures, np.zeros(15), 5)
    same_as_python(launch, stored_closures, np.zeros(3), 3)
    out = np.ones(4)
    launch("inlined", 1, 1, out)
    assert out.tolist() == [1, 2, 1, 2.5]
