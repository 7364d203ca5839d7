# Atomics lose no update, give the old value, and can build a lock.
import numpy as np
from numba import cuda


@cuda.jit(["void(int32[:], int32[:, :])", "void(int64[:], int64[:, :])", "void(float32[:], float32[:, :])", "void(float64[:], float64[:, :])"])
def fold(x, out):
    value = x[cuda.grid(1)]
    cuda.atomic.add(out, (0, -1), value)
    cuda.atomic.sub(out, (0, 0), value)
    cuda.atomic.max(out[1], 0, value)
    cuda.atomic.min(out[1], 1, value)


@cuda.jit("void(int32[:], int32[:])")
def tickets(counter, taken):
    taken[cuda.atomic.add(counter, 0, 1)] += 1


@cuda.jit("void(int32[:], int64[:])")
def locked(lock, total):
    while cuda.atomic.cas(lock, 0, 0, 1) != 0:
        pass
    cuda.threadfence()
    total[0] += cuda.grid(1)
    cuda.threadfence()
    cuda.atomic.exch(lock, 0, 0)


@cuda.jit("void(int32[:])")
def wait_for_later_thread(flags):
    t = cuda.threadIdx.x
    while t < cuda.blockDim.x - 1 and cuda.atomic.add(flags, t + 1, 0) == 0:
        pass
    cuda.atomic.exch(flags, t, 1)


def check_fold(launch):
    for dtype in np.int32, np.int64, np.float32, np.float64:
        x, out = np.random.default_rng(0).integers(-99, 99, 4096).astype(dtype), np.zeros((2, 2), dtype)
        launch("fold", 32, 128, x, out)
        assert out.tolist() == [[-x.sum(), x.sum()], [x.max(), x.min()]]


def check_tickets(launch):
    counter, taken = np.zeros(1, np.int32), np.zeros(5000, np.int32)
    launch("tickets", 50, 100, counter, taken)
    assert counter[0] == 5000 and (taken == 1).all()


def check_waiting(launch):
    total, flags = np.zeros(1, np.int64), np.zeros(40, np.int32)
    launch("locked", 4, 40, np.zeros(1, np.int32), total)
    launch("wait_for_later_thread", 1, 40, flags)
    assert total[0] == sum(range(160)) and flags.all()
