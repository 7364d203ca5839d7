# Each function of `math` agrees with Python's, and float32 arguments stay in single precision.
# ptx-not: single \.f64
import math

import numpy as np
from numba import cuda


@cuda.jit(device=True)
def everything(x, y):
    return (
        math.sqrt(x), math.sin(x), math.cos(x), math.tan(x), math.asin(x), math.acos(x),
        math.atan(x), math.atan2(y, x), math.sinh(x), math.cosh(x), math.tanh(x), math.asinh(x),
        math.acosh(x - y), math.atanh(x), math.exp(x), math.exp2(x), math.expm1(x), math.log(x),
        math.log2(x), math.log10(x), math.log1p(x), math.pow(x, y), math.hypot(x, y), math.erf(x),
        math.erfc(x), math.gamma(x), math.lgamma(x), math.fabs(y), math.floor(y), math.ceil(y),
        math.trunc(y), math.copysign(x, y), math.fmod(y, x), math.remainder(y, x), math.cbrt(y),
        math.degrees(x), math.radians(x), math.modf(y)[0], math.frexp(y)[0], math.frexp(y)[1],
        math.ldexp(x, 3), math.log(x, 3), x**3, x**-2, x**y, y % x, y // x, abs(y), min(x, y),
        max(x, y), round(y), round(y, 1), math.isnan(x), math.isinf(x), math.isfinite(x),
    )


@cuda.jit(["void(float64[:], float64[:], float64[:, :])", "void(float32[:], float32[:], float32[:, :])"])
def tabulate(x, y, out):
    i = cuda.grid(1)
    for k, value in enumerate(everything(x[i], y[i])):
        out[i, k] = value


@cuda.jit("void(float32[:], float32)")
def single(out, x):
    out[0] = math.hypot(x, math.exp(x)) + math.sqrt(x) ** 2 + math.floor(x)


def check(launch):
    for dtype, tolerance in (np.float64, 1e-14), (np.float32, 2e-6):
        x, y = np.array([0.125, 0.3, 0.7, 0.9], dtype), np.array([-1.57, -2.5, -7.23, -3.49], dtype)
        expected = [everything(*pair) for pair in zip(x.tolist(), y.tolist())]
        out = np.zeros(np.shape(expected), dtype)
        launch("tabulate", 1, 4, x, y, out)
        np.testing.assert_allclose(out, np.array(expected, float), rtol=tolerance)
