# flags: --sig 'snapshots(float64[::1])' --sig 'in_place(int)' --sig 'on_itself(float64[::1])'
# flags: --sig 'history(float64[::1], int)' --sig 'into(float32[:, :], float32[:, :])' --sig 'fortran(float64[::1, :])'
# flags: --sig 'records(int)' --sig 'refill(float64[::1], int)'
import numpy as np
from numba import cuda

PAIR = np.dtype([("x", np.float32), ("n", np.int32)])


@cuda.jit
def add(a, x):
    a[cuda.grid(1)] += x


@cuda.jit
def shift(a, out):
    i = cuda.grid(1)
    out[i] = a[i - 1] + 1


@cuda.jit
def shift_into(out, a):
    i = cuda.grid(1)
    out[i] = a[i - 1] + 1


def snapshots(a):
    first = cuda.to_device(a)
    a[0] = -1
    second = cuda.to_device(a)
    before = second.copy_to_host()
    add[1, a.size](second, 10)
    after = second.copy_to_host()
    after[1] = -2
    return first, before, after, second


def use_snapshots(m):
    a = np.arange(4.0)
    return m.snapshots(a), a


def in_place(n):
    """Each NumPy argument has its own copy on the device, and the last comes back last."""
    a, b, c = np.arange(n) * 1.0, np.arange(n) * 2.0, np.arange(n + 2) * 3.0
    shift[1, n](a, a)
    shift_into[1, n](b, b)
    shift[1, n](c[:-2], c[2:])
    return a, b, c


def use_in_place(m):
    return m.in_place(5)


def on_itself(a):
    shift[1, a.size](a, a)


def use_on_itself(m):
    a = np.arange(5.0)
    m.on_itself(a)
    return a


def history(a, steps):
    state, frames = cuda.to_device(a), np.zeros((steps, a.size))
    previous = state.copy_to_host()
    for step in range(steps):
        add[1, a.size](state, step + 1)
        now = state.copy_to_host()
        frames[step] = now - previous
        previous = now
    return frames


def use_history(m):
    return m.history(np.arange(3.0), 4)


def into(a, out):
    device = cuda.device_array_like(a)
    device.copy_to_device(a)
    add[1, a.shape[1]](device[1], 5)
    pinned = cuda.pinned_array(a.shape, a.dtype)
    device.copy_to_host(pinned)
    cuda.to_device(pinned * 2, to=device)
    device.copy_to_host(out)


def use_into(m):
    a, out = np.ones((2, 3), np.float32), np.zeros((2, 3), np.float32)
    m.into(a, out)
    return a, out


def use_mismatch_raises(m):
    m.into(np.ones((2, 3), np.float32), np.zeros((3, 3), np.float32))


def fortran(a):
    device = cuda.to_device(a)
    add[1, a.shape[0]](device[:, 1], 1)
    return device.copy_to_host()


def use_fortran(m):
    return m.fortran(np.asfortranarray(np.arange(6.0).reshape(2, 3)))


@cuda.jit
def number(pairs):
    i = cuda.grid(1)
    pairs[i]["x"], pairs[i]["n"] = i / 2, i


def records(n):
    pairs = cuda.device_array(n, PAIR)
    number[1, n](pairs)
    return pairs.copy_to_host()


def use_records(m):
    return m.records(3)


def refill(a, steps):
    start, total = a * 2, np.zeros_like(a)
    for _ in range(steps):
        fresh = cuda.to_device(start)
        add[1, a.size](fresh, 1)
        total += fresh.copy_to_host()
    return total


def use_refill(m):
    return m.refill(np.arange(3.0), 3)
