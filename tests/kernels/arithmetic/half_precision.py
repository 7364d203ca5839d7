# The half types compute in their own precision, and fuse like other floats, on every GPU.
# ptx: halves fma\.rn\.f16
# ptx: halves fma\.rn\.bf16
# ptx-not: halves \.f64
import numpy as np
from numba import cuda, float16, float32
from numba.cuda.types import bfloat16


@cuda.jit("void(float32[:, :], float32[:, :])")
def halves(x, out):
    a, b = float16(x[0, 0]), bfloat16(x[1, 0])
    out[0] = a * float16(x[0, 2]), a * a - float16(x[0, 1]), a / (a + a + a)
    out[1] = b * bfloat16(x[1, 2]), b * b - bfloat16(x[1, 1]), b / (b + b + b)


def check(launch):
    steps = np.array([2.0**-10, 2.0**-7])
    x, out = np.float32([1 + steps, 1 + 2 * steps, 1 + steps]).T.copy(), np.zeros((2, 3), np.float32)
    launch("halves", 1, 1, x, out)
    assert out[:, 0].tolist() == x[:, 1].tolist() and out[:, 1].tolist() == (steps**2).tolist()
    assert np.all(np.abs(out[:, 2] - 1 / 3) < steps / 2)
    launch.tool(launch.path, "-arch=sm_75", "-arch=sm_80", "--check")
