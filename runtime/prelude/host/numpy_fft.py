"""`numpy.fft`, without the transforms."""

import numpy as np


def fftfreq(n, d=1.0):
    return ((np.arange(n) + n // 2) % n - n // 2) * (1.0 / (n * d))


def rfftfreq(n, d=1.0):
    return np.arange(n // 2 + 1) * (1.0 / (n * d))
