# Negative indices, column-major input and indices past 32 bits are all legal, so no fast variant may change these results.
import numpy as np
from numba import cuda

@cuda.jit("void(int64[:], float32[:, :], float32[:])")
def pick(rows, table, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = table[rows[i], i - 3] + (i * 3_000_000_000) // 3_000_000_000

def check(launch):
    rows, out = np.array([0, -1, 2, -5, 4]), np.zeros(5, np.float32)
    for order in "CF":
        table = np.arange(20, dtype=np.float32).reshape(5, 4).copy(order)
        launch("pick", 3, 3, rows, table, out)
        assert out.tolist() == [table[rows[i], i - 3] + i for i in range(5)]
