from collections import namedtuple

from numba import cuda, float64, int64, types

Parameters = namedtuple("Parameters", "σ sigma Δt")
PARAMETERS = types.NamedUniTuple(float64, 3, Parameters)


@cuda.jit((float64[::1], float64[::1], float64, float64, int64, PARAMETERS))
def scale(X, x, μ, Σ, N, P):
    x[0] = (X[0] - μ) * Σ + N + P.σ + 2 * P.sigma + 3 * P.Δt
