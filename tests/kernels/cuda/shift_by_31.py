# ptxas 13.0 can give `shl.b64` by 31 the wrong upper half.
# ptx: shifted shf\.l\.clamp\.b32
# ptx-not: shifted shl\.b64 \t%rd\d+, %rd\d+, 31;
import numpy as np
from numba import cuda


@cuda.jit("void(int64[::1], int64)")
def shifted(out, n):
    total = n << 31
    for k in range(cuda.grid(1)):
        total = total * 3 + k
    out[cuda.grid(1)] = total


def check(launch):
    for n in 5, -7, 2**28 + 1:
        out = np.zeros(3, np.int64)
        launch("shifted", 1, 3, out, n)
        assert out.tolist() == [n << 31, 3 * (n << 31), 9 * (n << 31) + 1]
