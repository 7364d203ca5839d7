# flags: -fstage-structs -fno-coarsen
# ptx: pyk_coarse_spread st\.shared.*bar\.warp\.sync
"""Stores to the fields of a thread's own struct, whole or in part."""

import numpy as np
from numba import cuda


@cuda.jit("void(float32[:, :], float32[:, :, :])")
def spread(a, out):
    x, y = cuda.grid(2)
    if x < a.shape[0] and y < a.shape[1]:
        for q in range(6):
            if a[x, y] != q:
                out[x, y, q] += a[x, y] * q
        out[x, y, 0] = out[x, y, 5]


def check(launch):
    for fields in 6, 7:
        a = np.random.default_rng(0).integers(6, 99, (11, 75)).astype(np.float32)
        a[2, 3], a[9, 70] = 5, 2
        out = np.ones((11, 75, fields), np.float32)
        expected, q = out.copy(), np.arange(6)
        expected[..., :6] += np.where(a[..., None] != q, a[..., None] * q, 0)
        expected[..., 0] = expected[..., 5]
        launch("spread", (1, 5), (16, 16), a, out, variant="coarse")
        assert np.array_equal(out, expected)
