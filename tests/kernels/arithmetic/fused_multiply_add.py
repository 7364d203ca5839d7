# A product that is added is rounded once, on both targets and at every -O, unless --fmad=false.
from fractions import Fraction

import numpy as np
from numba import cuda


@cuda.jit("void(float64, float64, float64[:])")
def residuals(x, y, out):
    product = x * x
    out[0], out[1], out[2] = product - y, y - product, -product + y


def check(launch):
    x, out = 1 + 2.0**-30, np.zeros(3)
    exact = float(Fraction(x) ** 2 - Fraction(x * x))
    for level in "-O0", "-O3":
        launch("residuals", 1, 1, x, x * x, out, flags=[level])
        assert exact != 0 and out.tolist() == [exact, -exact, -exact]
    launch("residuals", 1, 1, x, x * x, out, flags=["--fmad=false"])
    assert not out.any()
