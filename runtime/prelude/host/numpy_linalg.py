"""`numpy.linalg`, as far as normalising a table needs it."""

import numpy as np


def norm(x, *, axis=None, keepdims=False):
    x = np.asarray(x)
    x = x if x.dtype.kind in "fc" else x.astype(np.float64)
    return np.sqrt(np.sum((x.conj() * x).real, axis, keepdims=keepdims))
