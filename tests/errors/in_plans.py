# flags: --sig 'late(float64[:])'
import numpy as np


def late(a):
    return np.zeros(int(a[0]))  # error: shape of the result of `late` depends on its data ... largest size
