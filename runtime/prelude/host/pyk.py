"""The prelude's primitives, for the parts of it that also run at compile time."""

import numpy as np


def polynomial(coefficients, x):
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total


def cupy_asarray(a, dtype=None):
    """Unlike NumPy's, it copies an array of the host."""
    return np.array(a, dtype)
