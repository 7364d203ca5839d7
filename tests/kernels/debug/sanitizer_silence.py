# Correct kernels that look like the ones with bugs: --sanitize must let them be.
import numpy as np
from numba import cuda, float64, from_dtype, int32

SIGNATURE = "void(float64[:], float64[:])"
PAIR = np.dtype([("key", "u1"), ("value", "f8")], align=True)
Pair = from_dtype(PAIR)


@cuda.jit(SIGNATURE)
def tree_then_warp(a, out):
    s, t = cuda.shared.array(96, float64), cuda.threadIdx.x
    s[t] = a[cuda.grid(1)]
    cuda.syncthreads()
    if t >= 32:
        return
    s[t] += s[t + 32] + s[t + 64]
    for step in (16, 8, 4, 2, 1):
        cuda.syncwarp()
        if t < step:
            s[t] += s[t + step]
    if t == 0:
        out[cuda.blockIdx.x] = s[0]


@cuda.jit(SIGNATURE)
def early_returns(a, out):
    s, t = cuda.shared.array(96, float64), cuda.threadIdx.x
    s[t] = a[cuda.grid(1)]
    size = 96
    while size > 1:
        half = (size + 1) // 2
        if t >= half:
            return
        cuda.syncthreads()
        if t + half < size:
            s[t] += s[t + half]
        size = half
    out[cuda.blockIdx.x] = s[0]


@cuda.jit(SIGNATURE)
def others_work_elsewhere(a, out):
    s, t = cuda.shared.array(96, float64), cuda.threadIdx.x
    s[t] = a[cuda.grid(1)]
    if t < 2:
        cuda.syncthreads()
        out[cuda.blockIdx.x] = s.sum()
        return
    out[2] = 0


@cuda.jit(SIGNATURE)
def nothing_follows(a, out):
    s, t = cuda.shared.array(96, float64), cuda.threadIdx.x
    s[t] = a[cuda.grid(1)]
    if t < 3:
        for _ in range(t + 1):
            cuda.syncthreads()
            out[cuda.blockIdx.x] = s.sum()


@cuda.jit(SIGNATURE)
def under_a_lock(a, out):
    total, lock = cuda.shared.array(1, float64), cuda.shared.array(1, int32)
    total[0], lock[0] = 0, 0  # every thread stores the same
    cuda.syncthreads()
    while cuda.atomic.cas(lock, 0, 0, 1) != 0:
        pass
    cuda.threadfence_block()
    total[0] += a[cuda.grid(1)]
    cuda.threadfence_block()
    cuda.atomic.exch(lock, 0, 0)
    cuda.syncthreads()
    out[cuda.blockIdx.x] = total[0]


@cuda.jit(SIGNATURE)
def by_compare_and_swap(a, out):
    total = cuda.shared.array(2, float64)
    if cuda.threadIdx.x < 2:
        cuda.atomic.exch(total, cuda.threadIdx.x, 0)
    cuda.syncthreads()
    cuda.atomic.sub(total, 0, a[cuda.grid(1)])
    cuda.atomic.min(total, 1, a[cuda.grid(1)])
    cuda.syncthreads()
    out[cuda.blockIdx.x] = total[1] - total[0]


@cuda.jit(SIGNATURE)
def padded_records(a, out):
    s, own = cuda.shared.array(96, Pair), cuda.local.array(1, Pair)
    s[cuda.threadIdx.x].key, s[cuda.threadIdx.x].value = 1, a[cuda.grid(1)]
    cuda.cg.this_grid().sync()
    total = 0.0
    for i in range(96):
        own[0] = s[i]
        total += own[0].value
    out[cuda.blockIdx.x] = total


@cuda.jit(SIGNATURE)
def uniform_branches(a, out):
    s, t = cuda.shared.array(96, float64), cuda.threadIdx.x
    for k in range(96):
        if k % 3 == cuda.blockIdx.x or k == 0:
            cuda.syncthreads()
        if t == k:
            s[t] = a[cuda.grid(1)]
            if t < 95:
                return
    cuda.syncthreads()
    out[cuda.blockIdx.x] = s.sum()


@cuda.jit(SIGNATURE)
def raises_a_flag_again(a, out):
    flag = cuda.shared.array(1, float64)
    for i in range(a.size):
        if a[i] >= cuda.threadIdx.x:
            flag[0] = 1
            out[2] = flag[0]
    cuda.syncthreads()
    out[cuda.blockIdx.x] = flag[0] * a[96 * cuda.blockIdx.x :][:96].sum()


@cuda.jit(SIGNATURE)
def continues_after_barrier(a, out):
    s, t = cuda.shared.array(96, float64), cuda.threadIdx.x
    for i in range(a.size):
        if i < 96:
            cuda.syncthreads()
            if t != i:
                continue
            s[t] = a[cuda.grid(1)]
    cuda.syncthreads()
    out[cuda.blockIdx.x] = s.sum()


def check_each(launch):
    a = np.arange(192.0)
    names = """tree_then_warp early_returns others_work_elsewhere under_a_lock by_compare_and_swap
        padded_records uniform_branches nothing_follows raises_a_flag_again continues_after_barrier"""
    for name in names.split():
        out = np.zeros(3)
        launch(name, 2, 96, a, out, flags=["--target", "cpu", "--sanitize"])
        assert out[:2].tolist() == a.reshape(2, 96).sum(1).tolist(), name
