# ptx-not: pyk_fast_divide (div|rem)\.[su]
import numpy as np
from numba import cuda


@cuda.jit("void(int32[::1], uint16, int32, int64[:, ::1])")
def divide(x, small, large, out):
    i = cuda.grid(1)
    out[i, 0], out[i, 1] = x[i] // small, x[i] % small
    out[i, 2], out[i, 3] = x[i] // max(large, 1), x[i] % max(large, 1)
    out[i, 4] = i // (cuda.blockDim.x + 1)


def check(launch):
    for small, large in (0, 1), (1, 2**31 - 1), (7, 2**30), (641, 2**30 + 1), (65535, 1000003):
        top = (2**31 - 1) // large * large
        edges = [0, 1, -1, 2**31 - 1, -(2**31), large, large - 1, -large, top, top - 1, -top, 1 - top]
        x = np.array([*edges, *np.random.default_rng(small).integers(-(2**31), 2**31, 52)])
        out = np.zeros((64, 5), np.int64)
        launch("divide", 16, 4, x.astype(np.int32), small, large, out, variant="fast")
        by_small = np.divmod(x, small) if small else (0 * x, 0 * x)
        assert np.array_equal(out.T, [*by_small, *np.divmod(x, large), np.arange(64) // 5])
