"""The normal distribution, and the inverses of the error function.

Like all files in this folder, this also runs at compile time. Numbers are NumPy's so that they
overflow and divide by zero there as they do in device code.
"""

import math

import _pyk
import numpy as np
import special.fits as fits

ROOT_2 = math.sqrt(2.0)
ROOT_HALF = math.sqrt(0.5)


def ndtr(x):
    return 0.5 * math.erfc(-ROOT_HALF * np.float64(x))


def inverse_error(x, rest):
    """erfinv(x), given also `rest = 1 - |x|`, which has the digits that x lacks in the tails."""
    if not rest > 0:
        return x * math.inf if rest == 0 else math.nan
    w = -np.log(rest * (2.0 - rest))
    if w < fits.ERFINV_TAIL_START:
        return x * _pyk.polynomial(fits.ERFINV_BODY, w - fits.ERFINV_BODY_CENTRE)
    leading, log_w = x * np.sqrt(w), np.log(w)
    if w < fits.ERFINV_FAR_START:
        return leading * _pyk.polynomial(fits.ERFINV_TAIL, log_w - fits.ERFINV_TAIL_CENTRE)
    return leading * _pyk.polynomial(fits.ERFINV_FAR, log_w - fits.ERFINV_FAR_CENTRE)


def erfinv(x):
    x = np.float64(x)
    return inverse_error(x, 1.0 - abs(x))


def erfcinv(y):
    y = np.float64(y)
    return inverse_error(1.0 - y, y if y < 1 else 2.0 - y)


def ndtri(p):
    p = np.float64(p)
    return ROOT_2 * inverse_error(2.0 * p - 1.0, 2.0 * (p if p < 0.5 else 1.0 - p))
