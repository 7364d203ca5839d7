import math

import numba
from curves import normal


@numba.vectorize(["float64(float64, float64)"], target="cuda")
def lognormal_quantile(q, deviation):
    return math.exp(normal.quantile(q, 0.0, deviation))
