import math

from numba import cuda
from numba.cuda.random import xoroshiro128p_normal_float32


@cuda.jit("void(xoroshiro128p_type[::1], int32, float32, float32, float32, float64[::1])")
def price_call(states, paths, strike, rate, volatility, total):
    """Adds to total[0] the discounted payoffs of a one-year call on a share that is worth 1."""
    i = cuda.grid(1)
    if i >= states.size:
        return
    drift = rate - volatility * volatility / 2
    payoffs = 0.0
    for _ in range(paths):
        share = math.exp(drift + volatility * xoroshiro128p_normal_float32(states, i))
        payoffs += max(share - strike, 0.0)
    cuda.atomic.add(total, 0, payoffs * math.exp(-rate))
