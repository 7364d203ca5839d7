# Blocks can wait for one another: at a grid barrier, or by polling memory.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def wait(group):
    group.sync()


@cuda.jit("void(int64[:, :])")
def mirror(rows):
    group, (x, y) = cuda.cg.this_grid(), cuda.grid(2)
    i = x + y * cuda.gridsize(2)[0]
    for row in range(1, len(rows)):
        rows[row, i] = rows[row - 1, -1 - i] + i
        wait(group)


@cuda.jit("void(int32[:], int32[:])")
def own_barrier(arrived, seen):
    if cuda.threadIdx.x == 0:
        cuda.atomic.add(arrived, 0, 1)
        while cuda.atomic.add(arrived, 0, 0) < cuda.gridDim.x:
            cuda.nanosleep(20)
    cuda.syncthreads()
    seen[cuda.grid(1)] = cuda.ldcv(arrived, 0)


@cuda.jit("void(int32[:])")
def relay(flags):
    warp = cuda.threadIdx.x // cuda.warpsize
    while warp < 7 and flags[warp + 1] == 0:
        cuda.threadfence_block()
    flags[warp] = 8 - warp
    cuda.threadfence_system()


def check_grid_sync(launch):
    rows = np.zeros((6, 768), np.int64)
    expected = rows.copy()
    for row in range(1, 6):
        expected[row] = expected[row - 1, ::-1] + np.arange(768)
    launch("mirror", (4, 3), (16, 4), rows)
    assert (rows == expected).all()


def check_polling(launch):
    seen, flags = np.zeros(400, np.int32), np.zeros(8, np.int32)
    launch("own_barrier", 50, 8, np.zeros(1, np.int32), seen)
    launch("relay", 1, 256, flags)
    assert (seen == 50).all() and flags.tolist() == list(range(8, 0, -1))
