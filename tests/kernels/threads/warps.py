# Warp operations wait for the lanes in their mask, and for no others.
# ptx: shuffles shfl\.sync\.idx.*shfl\.sync\.up.*shfl\.sync\.down.*shfl\.sync\.bfly
# ptx: votes vote\.sync\.all.*vote\.sync\.any.*vote\.sync\.uni.*vote\.sync\.ballot
import numpy as np
from numba import cuda

ALL = 0xFFFFFFFF


@cuda.jit(["void(float64[:], float64[:, :])", "void(uint32[:], uint32[:, :])", "void(int8[:], int8[:, :])", "void(complex64[:], complex64[:, :])"])
def shuffles(x, out):
    i = cuda.grid(1)
    out[0, i] = cuda.shfl_sync(ALL, x[i], 37)
    out[1, i] = cuda.shfl_up_sync(ALL, x[i], 3)
    out[2, i] = cuda.shfl_down_sync(-1, x[i], delta=3)
    out[3, i], _ = cuda.shfl_xor_sync(ALL, (x[i], i > 0), 5)


@cuda.jit("void(int64[:], int64[:, :])")
def votes(x, out):
    i = cuda.grid(1)
    out[0, i] = cuda.all_sync(ALL, x[i])
    out[1, i] = cuda.any_sync(ALL, x[i])
    out[2, i] = cuda.eq_sync(ALL, x[i] != 0)
    out[3, i] = cuda.ballot_sync(ALL, x[i] != 0)
    out[4, i] = cuda.match_any_sync(ALL, x[i])
    out[5, i], out[6, i] = cuda.match_all_sync(ALL, np.float32(x[i]))
    out[7, i] = cuda.lanemask_lt()


@cuda.jit("void(int64[:, :])")
def halves(out):
    t = cuda.threadIdx.x + cuda.blockDim.x * cuda.threadIdx.y
    lane, total = cuda.laneid, t
    if t >= 40:
        return
    if lane < 16 and t < 32:
        for step in 8, 4, 2, 1:
            total += cuda.shfl_xor_sync(0xFFFF, total, step)
    elif t < 32:
        total = cuda.shfl_sync(0xFFFF0000, total, 31)
    out[0, t] = total
    cuda.syncwarp()
    out[1, t] = cuda.ballot_sync(ALL, True)
    out[2, t] = cuda.activemask() >> lane & 1
    out[3, t] = cuda.syncthreads_count(t % 3 == 0) + 100 * cuda.syncthreads_and(t) + 1000 * cuda.syncthreads_or(t)


def check_shuffles(launch):
    lane, base = np.arange(64) % 32, np.arange(64) // 32 * 32
    sources = [lane * 0 + 5, np.where(lane < 3, lane, lane - 3), np.where(lane > 28, lane, lane + 3), lane ^ 5]
    for dtype in np.float64, np.uint32, np.int8, np.complex64:
        x = np.random.default_rng(1).integers(0, 127, 64 * dtype().itemsize, np.uint8).view(dtype)
        out = np.zeros((4, 64), dtype)
        launch("shuffles", 1, 64, x, out)
        assert out.tobytes() == x[base + np.array(sources)].tobytes()


def check_votes(launch):
    x = np.concatenate([np.zeros(32), np.full(32, 7), np.arange(32) % 3 * 2**32]).astype(np.int64)
    out = np.zeros((8, 96), np.int64)
    launch("votes", 1, 96, x, out)
    for i, value in enumerate(x):
        warp = x[i // 32 * 32 :][:32]
        ballot, alike = (np.packbits(bits, bitorder="little").view(np.int32)[0] for bits in (warp != 0, warp == value))
        same = alike == -1
        assert out[:, i].tolist() == [warp.all(), warp.any(), same, ballot, alike, -int(same), same, 2 ** (i % 32) - 1]


def check_masks_and_ended_threads(launch):
    out = np.zeros((4, 40), np.int64)
    launch("halves", 1, (16, 4), out)
    assert out[0].tolist() == [120] * 16 + [31] * 16 + list(range(32, 40))
    assert out[1].tolist() == [-1] * 32 + [0xFF] * 8
    assert (out[2] == 1).all() and (out[3] == 1014).all()
