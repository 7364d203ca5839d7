# A table keeps its order in memory, as in Numba.
import numpy as np
from numba import cuda

TABLE = np.arange(6.0).reshape(2, 3).T


@cuda.jit("void(int64[:], float64[:, :])")
def describe(strides, copy):
    strides[0], strides[1] = TABLE.strides
    for i in range(3):
        for j in range(2):
            copy[i, j] = TABLE[i, j]


def check_strides_and_values(launch):
    strides, copy = np.zeros(2, np.int64), np.zeros((3, 2))
    launch("describe", 1, 1, strides, copy)
    assert tuple(strides) == TABLE.strides and np.array_equal(copy, TABLE)
