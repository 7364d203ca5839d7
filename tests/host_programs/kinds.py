# flags: --sig 'made_here(int)' --sig 'computed(host_array(float64[::1]))' --sig 'shared(device_array(float64[::1]))'
# flags: --sig 'either(float64[::1])' --sig 'rows(float64[:, ::1], int)' --sig 'two(host_array(float64[::1]), host_array(float64[::1]))'
# flags: --sig 'Pair(int)' --sig 'through_containers(int)'
"""Numba shares a device array with a kernel, and copies a NumPy array for each argument."""

from dataclasses import dataclass

import numpy as np
from numba import cuda, njit


@cuda.jit
def twice_into(out, a):
    i = cuda.grid(1)
    out[i] = 2 * a[i]


@cuda.jit
def twice(a, out):
    i = cuda.grid(1)
    out[i] = 2 * a[i]


@cuda.jit
def running(a, out):
    for i in range(1, len(a)):
        out[i] = a[i - 1] + a[i]


@cuda.jit
def neighbours(a, out):
    for i in range(cuda.grid(1) + 1, len(a) - 1, cuda.gridsize(1)):
        out[i] = a[i - 1] + a[i + 1]


@cuda.jit
def each_row(a, out):
    i = cuda.grid(1)
    for j in range(a.shape[1]):
        out[i, j] = a[i, j] + j


@njit
def ramp(n):
    return np.arange(n) + 1.0


def on_itself(a):
    twice_into[1, len(a)](a, a)
    running[1, 1](a, a)
    return a


def made_here(n):
    x, y = np.meshgrid(np.arange(n) + 1.0, np.ones(2))
    joined = np.concatenate((np.ones(n), np.zeros(1)))
    pinned = cuda.pinned_array(n)
    pinned[:] = 3
    device = on_itself(cuda.to_device(np.ones(n)))
    arrays = np.ones(n)[1:] * 2, x[0], joined, pinned, ramp(n), device.copy_to_host() + y[0]
    return [on_itself(a) for a in arrays], device


def use_made_here(m):
    return m.made_here(4)


def computed(x):
    return on_itself(x * 2), on_itself(x.astype(np.float32)), on_itself(x)


def use_computed(m):
    x = np.arange(4.0)
    return m.computed(x), x


def shared(x):
    on_itself(x[1:])


def use_shared(m):
    """The compiled module takes the kind from its signature."""
    x = m.cuda.to_device(np.arange(4.0)) if hasattr(m, "cuda") else np.arange(4.0)
    m.shared(x)
    return x


def either(x):
    """Both kinds give the same, or a device array would race."""
    y = x + 1
    twice[1, len(x)](y, y)
    twice[1, (len(x), 2)](y, y)
    neighbours[1, 2](y, y)
    table = np.stack((x, y))
    each_row[1, 2](table, table)
    return table


def use_either(m):
    return m.either(np.arange(7.0))


def rows(table, steps):
    for t in range(steps):
        twice_into[1, table.shape[1]](table[t + 1], table[t])


def use_rows(m):
    table = np.ones((4, 3))
    m.rows(table, 3)
    return table


def two(a, b):
    running[1, 1](a, b)
    twice_into[1, len(a)](a, b)


def use_two(m):
    x, y = np.arange(5.0), np.arange(5.0)
    m.two(x, x)
    m.two(y[:-1], y[1:])
    return x, y


class Pair:
    def __init__(self, n):
        self.a = np.arange(n) + 1.0
        self.b = self.a
        self.d = self.e = cuda.to_device(self.a)

    def step(self):
        on_itself(self.a)
        twice_into[1, len(self.a)](self.a, self.b)
        running[1, 1](self.b, self.a)
        twice_into[1, len(self.a)](self.d, self.e)
        return self.a.copy(), self.d.copy_to_host()


def use_fields(m):
    pair = m.Pair(4)
    return pair.step(), pair.step()


@dataclass
class Held:
    array: np.ndarray


def through_containers(n):
    hosts, devices = [np.ones(n), np.ones(n)], [cuda.to_device(np.ones(n)) for _ in range(2)]
    table, rows = np.ones((2, n)), cuda.to_device(np.ones((2, n)))
    for arrays in hosts, devices:
        for a in arrays:
            on_itself(a)
        on_itself(arrays[n % 2])
        for a in {"first": arrays[0]}.values():
            on_itself(Held(a).array)
    for row, i in zip(table, range(2)):
        on_itself(row)
        on_itself(rows[i])
    return hosts, devices, table, rows


def use_through_containers(m):
    return m.through_containers(3)
