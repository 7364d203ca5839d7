# NumPy's functions of scalars agree with NumPy, and those that Numba lacks keep a float32.
# ptx-not: single \.f64
import numpy as np
from numba import cuda

SIZE = 5


@cuda.jit(device=True)
def everything(x):
    return (
        np.clip(x, -1, 2), np.clip(x, a_min=None, a_max=0.5), np.clip(x, min=1), np.around(x, decimals=-1),
        np.nan_to_num(x), np.nan_to_num(x, nan=3, neginf=-4), np.sinc(x), np.angle(complex(x, 1)),
        np.angle(x, deg=True), np.isposinf(x), np.isneginf(x), np.isclose(x, 2, atol=0.6),
        np.isclose(x, x, equal_nan=True), np.clip(np.uint8(200), -1, 300), np.less(np.uint8(200), 300),
        np.asin(x), np.pow(x, 3), np.fix(x), np.mod(x, 2), np.true_divide(x, 4), np.conj(x),
        np.spacing(x), np.isreal(complex(1, x)), np.iscomplex(x), np.bitwise_count(np.int8(-7)),
    )


@cuda.jit("void(float64[:], float64[:, :])")
def tabulate(x, out):
    i = cuda.grid(1)
    scratch = cuda.local.array(int(np.ceil(np.sqrt(SIZE))), np.float64)  # still a constant
    out[i] = everything(x[i] + scratch[2])


@cuda.jit("void(float32[:], float32)")
def single(out, x):
    out[0] = np.clip(np.power(x, 1.5), 0.0, 1.0) + np.where(x > x, np.exp(x), 0) + np.add(x, 2 * SIZE)


@cuda.jit("void(int32[:])")
def negative_power(n):
    n[0] = np.power(n[0], n[1])


def check(launch):
    x, out = np.array([0, -0.3, 1.5, 26.0, np.inf, -np.inf, np.nan]), np.zeros((7, 25))
    launch("tabulate", 1, 7, x, out)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(out, np.array([everything(v) for v in x], float), 1e-15, 1e-16)
    assert "ValueError" in launch.fails("negative_power", 1, 1, np.int32([2, -1]))
