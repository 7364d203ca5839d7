# flags: --sig 'relax(float64[:, ::1], float64)' --sig 'shapes(int64)' --sig 'timed(float32[:], int)'
# flags: --sig 'widening(float64[::1], int)' --sig 'options(float64[::1], literal("wrap"))'
# flags: --sig 'declared(float32[:, :], int)' --sig 'walk(int, int)' --sig 'tables(float64[::1])'
# flags: --sig 'checked(float64[::1], int)' --sig 'in_parallel(float64[:, ::1])'
import math
import time
from collections import namedtuple

import numpy as np
from numba import cuda, float32, int32, prange, void
from numba.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float64

BLOCK = (4, 4)
WEIGHTS = np.array([1.0, 2.0, 4.0])
Step = namedtuple("Step", "size gain")


@cuda.jit
def average(old, new):
    i, j = cuda.grid(2)
    if 0 < i < old.shape[0] - 1 and 0 < j < old.shape[1] - 1:
        new[i, j] = (old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1]) / 4


@cuda.jit
def largest_change(old, new, change):
    i, j = cuda.grid(2)
    if i < old.shape[0] and j < old.shape[1]:
        cuda.atomic.max(change, 0, abs(new[i, j] - old[i, j]))


def relax(plate, tolerance):
    grid = tuple(math.ceil(n / b) for n, b in zip(plate.shape, BLOCK))
    old, new = cuda.to_device(plate), cuda.to_device(plate)
    change, rounds = cuda.device_array(1), 0
    while True:
        change[0] = 0
        average[grid, BLOCK](old, new)
        largest_change[grid, BLOCK](old, new, change)
        old, new = new, old
        rounds += 1
        if change[0] < tolerance:
            return {"plate": old.copy_to_host(), "rounds": rounds}


def use_relax(m):
    plate = np.zeros((5, 7))
    plate[0] = 1
    return m.relax(plate, 0.02), plate


@cuda.jit
def note_shape(out, row):
    if cuda.grid(3) == (0, 0, 0):
        out[row, 0], out[row, 1], out[row, 2] = cuda.gridDim.x, cuda.gridDim.y, cuda.gridDim.z
        out[row, 3], out[row, 4], out[row, 5] = cuda.blockDim.x, cuda.blockDim.y, cuda.blockDim.z


@cuda.jit
def reverse(a):
    held = cuda.shared.array(0, int32)
    held[cuda.threadIdx.x] = a[cuda.threadIdx.x]
    cuda.syncthreads()
    a[cuda.threadIdx.x] = held[a.size - 1 - cuda.threadIdx.x]


def launch_row(kernel, configuration, *args):
    kernel[configuration](*args)


def shapes(n):
    out, stream = np.zeros((4, 6), np.int32), cuda.stream()
    note_shape[n, 2](out, 0)
    note_shape[[1, n], (2, 1, 2), stream](out, 1)
    configured = note_shape[(int(np.ceil(n / 2)),), max(n // 8, 1)]
    configured(out, 2)
    launch_row(note_shape, ((2, 1, n), 1), out, 3)
    with stream.auto_synchronize():
        reverse[1, 6, stream, 6 * out.itemsize](out[1])
    return out


def use_shapes(m):
    return m.shapes(3)


@cuda.jit
def add(a, x):
    i = cuda.grid(1)
    if i < a.size:
        a[i] += x


def timed(a, steps):
    start, end = cuda.event(), cuda.event()
    began = time.perf_counter()
    start.record()
    for _ in range(steps):
        add.forall(a.size)(a, 1)
    end.record()
    cuda.synchronize()
    add.forall(0)(a, 100)
    return 0 <= time.perf_counter() - began < 60


def use_timed(m):
    a = np.arange(6, dtype=np.float32)
    return m.timed(a, 3), a


@cuda.jit
def shifted(a, row, x):
    a[row] = (x + 2**53 + 1) - 2**53


def widening(a, n):
    x = 0
    for row in range(n):
        shifted[1, 1](a, row, x)
        x += 2.0


def use_widening(m):
    a = np.zeros(3)
    m.widening(a, 3)
    return a


@cuda.jit
def roll(a, out, step):
    i = cuda.grid(1)
    out[(i + step.size) % a.size] = a[i] * step.gain


def options(a, mode, gain=2.0):
    out = np.zeros_like(a)
    if mode == "wrap":
        roll[1, len(a)](a, out, Step(1, gain))
    elif mode == "show":
        open("out.txt", "w").write(str(a))
    else:
        raise ValueError(f"no mode {mode}")
    return out


def use_options(m):
    return m.options(np.arange(4.0), "wrap")


@cuda.jit(void(float32[::1], float32))
def scale(a, x):
    a[cuda.grid(1)] *= x


def declared(a, x):
    for row in a:
        scale[1, row.size](row, x)


def use_declared(m):
    a = np.arange(12, dtype=np.float32).reshape(3, 4)
    m.declared(a[::2], 3)
    return a


@cuda.jit
def draw(states, out):
    i = cuda.grid(1)
    out[i] += xoroshiro128p_uniform_float64(states, i)


def walk(n, seed):
    states, out = create_xoroshiro128p_states(n, seed=seed, subsequence_start=2), np.zeros(n)
    for _ in range(3):
        draw[1, n](states, out)
    return out


def use_walk(m):
    return m.walk(4, 7)


def tables(a):
    roll[1, 3](WEIGHTS, a, Step(2, 0.5))


def use_tables(m):
    a = np.zeros(3)
    m.tables(a)
    return a


def checked(a, n):
    assert n > 0, "n must be positive"
    add[1, n](a, -1.0)
    if a.min() < 0:
        raise ValueError("it went below zero")
    return a.sum()


def use_checked(m):
    return m.checked(np.ones(2) * 3, 2)


def use_assertion_raises(m):
    m.checked(np.ones(2), 0)


def use_data_raises(m):
    m.checked(np.zeros(2), 2)


def in_parallel(a):
    for i in prange(len(a)):
        add[1, a.shape[1]](a[i], i)


def use_in_parallel(m):
    a = np.zeros((3, 2))
    m.in_parallel(a)
    return a
