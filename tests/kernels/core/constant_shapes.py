# Any expression that is constant at compile time can be a shape.
import math

import numpy as np
from numba import cuda, float32

TILE = 12
SIZES = [3, 5]
OPTIONS = {"halo": 2}


class Limits:
    DEPTH = 7


@cuda.jit(device=True)
def next_power_of_two(n):
    size = 1
    while size < n:
        size *= 2
    return size


@cuda.jit(device=True)
def length_of_copy(like):
    return cuda.local.array(like.shape, like.dtype).size


@cuda.jit("void(int64[:])")
def shapes(out):
    tile = cuda.shared.array((TILE + 2 * OPTIONS["halo"], max(TILE // 8, 2)), float32)
    if TILE * TILE > 100:
        width = TILE // 2
    else:
        width = TILE
    out[:] = (
        tile.size,
        length_of_copy(tile[1:]),
        len(cuda.local.array(width, "float32")),
        len(cuda.local.array(next_power_of_two(TILE), np.uint8)),
        len(cuda.local.array(sum(SIZES) * len(SIZES), float32)),
        len(cuda.local.array(int(math.ceil(TILE / 5)) + divmod(TILE, 5)[1], float32)),
        cuda.local.array((Limits.DEPTH, SIZES[-1]), float32).size,
    )


def check(launch):
    out = np.zeros(7, np.int64)
    launch("shapes", 1, 1, out)
    assert out.tolist() == [16 * 2, 15 * 2, 6, 16, 8 * 2, 3 + 2, 7 * 5]
