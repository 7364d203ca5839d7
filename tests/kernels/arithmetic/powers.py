# An integer exponent keeps a float32 base's type, and a literal one becomes multiplications.
# ptx-not: literal_exponents \.f64|call|ex2|bra
import math

import numpy as np
from numba import complex128, cuda, float32, float64


@cuda.jit("void(float32[:], float32)")
def literal_exponents(out, x):
    out[0], out[1] = x**5, x**-2


@cuda.jit("void(float32, int32, int64, int64[:], float64[:], boolean[:])")
def powers(x, n, minus_three, whole, real, types):
    zero = n - n
    whole[:] = (
        n**minus_three, (zero + 1) ** minus_three, (zero - 1) ** minus_three, zero**minus_three,
        zero**zero, n**39, pow(n, 10**18, 10**18 + 9), pow(-n, 5, 7), pow(n, 5, -7), pow(n, 0, 1),
    )
    real[:] = x**n, x**minus_three, float64(1 + 2.0**-30) ** (n * 100000)
    types[:] = (
        type(x**minus_three) == float32, type(x**2.0) == float64, type(2**x) == float64,
        type(math.pow(x, 2)) == float64, type(math.pow(x, n)) == float32,
        type(complex(x, x) ** 2) == complex128,
    )


def check(launch):
    whole, real, types = np.zeros(10, np.int64), np.zeros(3), np.zeros(6, bool)
    launch("powers", 1, 1, 2.0, 3, -3, whole, real, types)
    modular = [pow(3, 10**18, 10**18 + 9), pow(-3, 5, 7), pow(3, 5, -7), 0]
    assert whole.tolist() == [0, 1, -1, -(2**63), 1, 3**39, *modular]
    np.testing.assert_allclose(real, [8, 0.125, (1 + 2.0**-30) ** 300000], rtol=1e-15)
    assert types.all()
