"""`scipy.special` at compile time, computed by the Python that device code uses."""

import math

import numpy as np
from _pyk import host


def _apply(module, name, *args):
    """As a ufunc: arrays broadcast, and the result is float32 or float64."""
    dtype = np.result_type(*[x if type(x) in (int, float) else np.asarray(x) for x in args])
    if dtype.kind == "c":
        return host.unknown(f"`scipy.special.{name}` is computed only for real numbers")
    dtype = np.dtype(np.float32 if dtype == np.float32 else np.float64)
    function = getattr(module, name)
    arrays = [np.asarray(x, dtype) for x in args]
    shape = sum(arrays).shape
    columns = [np.broadcast_to(a, shape).ravel() for a in arrays]
    return np.array([function(*row) for row in zip(*columns)], dtype).reshape(shape)[()]


def _ufunc(load, name):
    return lambda *args: _apply(load(), name, *args)


# Each file is read only when one of its functions is called.
def _elementary():
    import special.elementary as module

    return module


def _normal():
    import special.normal as module

    return module


def _bessel():
    import special.bessel as module

    return module


def _gamma():
    import special.gamma as module

    return module


def _incomplete_gamma():
    import special.incomplete_gamma as module

    return module


def _incomplete_beta():
    import special.incomplete_beta as module

    return module


erf, erfc = _ufunc(lambda: math, "erf"), _ufunc(lambda: math, "erfc")
erfinv, erfcinv = _ufunc(_normal, "erfinv"), _ufunc(_normal, "erfcinv")
ndtr, ndtri = _ufunc(_normal, "ndtr"), _ufunc(_normal, "ndtri")
gamma, gammaln = _ufunc(_gamma, "gamma"), _ufunc(_gamma, "gammaln")
beta, betaln = _ufunc(_gamma, "beta"), _ufunc(_gamma, "betaln")
psi = digamma = _ufunc(_gamma, "digamma")
expit, logit = _ufunc(_elementary, "expit"), _ufunc(_elementary, "logit")
xlogy, xlog1py = _ufunc(_elementary, "xlogy"), _ufunc(_elementary, "xlog1py")
gammainc, gammaincc = _ufunc(_incomplete_gamma, "gammainc"), _ufunc(_incomplete_gamma, "gammaincc")
pdtr = _ufunc(_incomplete_gamma, "pdtr")
betainc, betaincinv = _ufunc(_incomplete_beta, "betainc"), _ufunc(_incomplete_beta, "betaincinv")
stdtr, stdtrit = _ufunc(_incomplete_beta, "stdtr"), _ufunc(_incomplete_beta, "stdtrit")
i0, i1 = _ufunc(_bessel, "i0"), _ufunc(_bessel, "i1")
j0, j1 = _ufunc(_bessel, "j0"), _ufunc(_bessel, "j1")
