"""An unrolled round that is sure to leave the loop must be the last of its group."""
import numpy as np
from numba import cuda


@cuda.jit("void(int64[::1])")
def breaks(a):
    for k in range(a.size):
        a[k] += 1
        break


@cuda.jit("void(int64[::1])")
def returns(a):
    for k in range(a.size):
        a[k] += 1
        return


@cuda.jit("void(int64[::1])")
def breaks_in_the_second_round(a):
    seen = False
    for k in range(a.size):
        a[k] += 1
        if seen:
            break
        seen = True


def check_no_round_follows(launch):
    for kernel in breaks, returns, breaks_in_the_second_round:
        for flags in [], ["-funroll=4"]:
            a, expected = np.zeros(20, np.int64), np.zeros(20, np.int64)
            kernel(expected)
            launch(kernel.__name__, 1, 1, a, variant="fast", flags=flags)
            assert np.array_equal(a, expected), kernel.__name__
