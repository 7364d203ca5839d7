# The functions of `math` and `operator` that Numba lacks agree with Python's.
import cmath
import math
import operator

import numpy as np
from numba import cuda


@cuda.jit(device=True)
def of_integers(m, n):
    small, k = abs(m) % 21, abs(n) % 9
    return (
        math.gcd(m, n), math.gcd(m, n, 6), math.lcm(m % 1000, n % -999), math.lcm(small, k, 4),
        math.isqrt(abs(m)), math.factorial(small), math.comb(small + 46, k + 29), math.comb(k, small),
        math.perm(small, k), math.perm(k), m.bit_length(), math.prod((small, k, 3)),
        operator.index(m), operator.abs(n), operator.inv(m), operator.ior(m, n),
    )


@cuda.jit(device=True)
def of_floats(x, y):
    return (
        math.hypot(x), math.hypot(x, y, 2), math.dist((x, y, 1), (y, 0.5, x)), math.ulp(x),
        math.log(abs(x) + 1, 7), math.prod((x, y), start=2), float(math.isclose(x, y)),
        float(math.isclose(x, y, rel_tol=0.5)), float(math.isclose(x, y, abs_tol=10)),
        float(cmath.isclose(complex(x, 1), complex(y, 1))),
    )


@cuda.jit("void(int64[:, :], float64[:, :], int64[:, :], float64[:, :])")
def tabulate(integers, floats, whole, real):
    i = cuda.grid(1)
    whole[i] = of_integers(integers[i, 0], integers[i, 1])
    real[i] = of_floats(floats[i, 0], floats[i, 1])


@cuda.jit("void(int64[:])")
def root(n):
    n[0] = math.isqrt(n[0])


def check(launch):
    near = 3037000499**2
    integers = [(0, 0), (12, -18), (-35, 49), (20, 4), (near - 1, 7), (near, 2**40), (2**63 - 1, -1)]
    floats = [(0, 0), (1, 1 + 1e-12), (3, 4), (-2.5, 100), (1e300, 1e-300), (5e-324, 0), (0.1, -0.1)]
    whole, real = np.zeros((7, 16), np.int64), np.zeros((7, 10))
    launch("tabulate", 1, 7, np.array(integers), np.array(floats), whole, real)
    assert whole.tolist() == [list(of_integers(*pair)) for pair in integers]
    np.testing.assert_allclose(real, [of_floats(*pair) for pair in floats], rtol=1e-15)
    assert "ValueError" in launch.fails("root", 1, 1, np.array([-1]))
