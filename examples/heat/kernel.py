from numba import cuda, float32
from stencils import laplacian

RATE = 0.1


@cuda.jit
def step(old, new):
    """Lets heat spread for one step, on a plate whose edges are joined."""
    column, row = cuda.grid(2)
    if row < old.shape[0] and column < old.shape[1]:
        new[row, column] = old[row, column] + float32(RATE) * laplacian(old, row, column)
