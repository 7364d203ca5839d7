# Exceptions carry constants and run-time integers. `debug=True` adds only the zero divisor, and
# only to the functions that ask for it.
import math

import numpy as np
from numba import cuda

LIMIT = 10


class Diverged(ArithmeticError):
    pass


@cuda.jit(device=True)
def unchecked(x, y):
    return x / y


@cuda.jit("void(int64, float64[:], complex128)", debug=True)
def trouble(which, out, z):
    out[0] = unchecked(1.0, out[1])
    out[2], out[3] = math.sqrt(-out[0]), which * 2**62 * 4
    assert which != 1, f"case {which} of {LIMIT} at {cuda.grid(1) - 5}"
    if which == 2:
        raise Diverged("after", which, 0.5)
    if which == 3:
        raise NotImplementedError
    if which == 4:
        out[0] %= out[1]
    if which == 5:
        out[0] = abs(1 / z)


def check(launch):
    out = np.zeros(4)
    launch("trouble", 1, 1, 7, out, 0j)
    np.testing.assert_array_equal(out, [np.inf, 0, np.nan, 0])
    for which, message in enumerate([
        "py:24: AssertionError: case 1 of 10 at -5",
        "py:26: Diverged: after, 2, 0.5",
        "py:28: NotImplementedError",
        "py:30: ZeroDivisionError",
        "py:32: ZeroDivisionError",
    ], 1):
        assert message in launch.fails("trouble", 1, 1, which, out, 0j)
