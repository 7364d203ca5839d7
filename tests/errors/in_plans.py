# flags: --sig 'ordered(float64[:, ::1])'
import numpy as np


def ordered(a):
    b = a.T * 2
    b.reshape(-1)[3] = 0  # error: order in memory ... `.copy()`
    return b
