# A zero divisor gives 0, an infinity or NaN; under debug=True it raises, as a complex one always does.
import math

import numpy as np
from numba import cuda


@cuda.jit("void(int64, int64, float64, float64[:])")
def quietly(zero, lowest, real, out):
    out[:] = (
        7 / (zero + 2), 1 / zero, zero / zero, 7 // zero, 7 % zero, lowest // (zero - 1), lowest % (zero - 1),
        real // 0, real % 0, real % -2.0, (real * 2.5e16) % 3.0, -real // 3, 1 // 0,
    )


@cuda.jit("void(int64, int64, float32, float64[:])", debug=True, opt=False)
def loudly(which, n, x, out):
    if which == 0: out[0] = 1 / n
    if which == 1: out[0] = 1 // n
    if which == 2: out[0] = 1 % n
    if which == 3: out[0] = x / x
    if which == 4: out[0] = x // x
    if which == 5: out[0] = x % x
    if which == 6: out[0] = divmod(1, n)[0]
    if which == 7: out[0] = n**-1
    if which == 8: out[:] = np.divide(1, x), math.sqrt(x - 1), math.log(x), (n + 2**62) * 4


@cuda.jit("void(complex64[:])")
def complex_quotient(z):
    z[0] /= z[1]


def check_quietly(launch):
    out = np.ones(13)
    launch("quietly", 1, 1, 0, -(2**63), 4.0, out)
    expected = [3.5, math.inf, math.nan, 0, 0, 0, 0, math.inf, math.nan, 4 % -2.0, 1e17 % 3, -2, 0]
    assert list(map(repr, out.tolist())) == [repr(float(value)) for value in expected]


def check_loudly(launch):
    out = np.ones(4)
    for which in range(8):
        assert "ZeroDivisionError" in launch.fails("loudly", 1, 1, which, 0, 0.0, out)
    launch("loudly", 1, 1, 8, 0, 0.0, out)  # no ufunc, domain or overflow raises
    np.testing.assert_equal(out, [math.inf, math.nan, -math.inf, 0])
    assert "ZeroDivisionError" in launch.fails("complex_quotient", 1, 1, np.complex64([1, 0]))
