"""The logistic function, its inverse, and products with logarithms. float32 stays float32."""

import numpy as np

ONE = np.float32(1)  # widens neither kind of float


def expit(x):
    return ONE / (ONE + np.exp(-x))


def logit(p):
    if 0.25 < p < 0.75:  # the odds are near 1 here, and would lose digits
        half = np.arctanh(p + p - ONE)
        return half + half
    return np.log(p / (ONE - p))


def xlogy(x, y):
    return abs(x) if x == 0 and y == y else x * np.log(y)


def xlog1py(x, y):
    return abs(x) if x == 0 and y == y else x * np.log1p(y)
