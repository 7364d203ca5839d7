# Kernels as researchers write them, against the same code in Python: a ray tracer on tuples, dynamic
# time warping on swapped rows, a tree walk with a stack, and a lattice update from tables.
import math

import numpy as np
from numba import cuda, float64, int32, njit

MAX_DEPTH = 16
VELOCITIES = np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]])
WEIGHTS = (0.5, 0.125, 0.125, 0.125, 0.125)


@cuda.jit(device=True, inline=True)
def dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(fastmath=False, cache=True)
def minus(a, b):
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@cuda.jit(device=True)
def hit(origin, direction, sphere, t_min: float = 1e-3):
    offset = minus(origin, sphere[:3])
    b = dot(offset, direction)
    discriminant = b**2 - dot(offset, offset) + sphere[3] ** 2
    if discriminant < 0:
        return False, math.inf
    for sign in (-1, 1):
        t = -b + sign * math.sqrt(discriminant)
        if t > t_min:
            return True, t
    return False, -1


@cuda.jit("void(float64[:, :], UniTuple(float64, 3), float64[:, :])")
def trace(spheres, eye, image):
    for x in range(image.shape[0]):
        for y in range(image.shape[1]):
            nearest, which = float("inf"), -1
            for k, sphere in enumerate(spheres):
                found, t = hit(minus(eye, (x, y, 0)), (0.0, 0.0, 1.0), sphere)
                if found and t < nearest:
                    nearest, which = t, k
            image[x][y] = 0 if which < 0 else which + round(nearest)


@cuda.jit(device=True)
def warp_distance(s, t, previous, current):
    previous[:] = np.inf
    previous[0] = 0
    for i in range(1, len(s) + 1):
        current[0] = np.inf
        for j in range(1, t.shape[0] + 1):
            current[j] = abs(s[i - 1] - t[j - 1]) + min(previous[j], previous[j - 1], current[j - 1])
        previous, current = current, previous
    return previous[len(t)]


@cuda.jit(device=True)
def subtree_sum(children, values, node, stack):
    top = total = 0
    stack[top] = node
    while top >= 0:
        node = stack[top]
        top -= 1
        if node == -1:
            continue
        total += values[node]
        left, right = children[node]
        stack[top + 1], stack[top + 2] = left, right
        top += 2
    return total


@cuda.jit("void(float32[:, ::1], int32[:, :], float64[:, :])")
def pairs(series, children, out):
    i, j = cuda.grid(2)
    if not (0 <= i < out.shape[0] and j < out.shape[1]):
        return
    rows = cuda.local.array(shape=(2, MAX_DEPTH + 1), dtype=float64)
    stack = cuda.local.array(MAX_DEPTH, dtype=int32)
    out[i, j] = warp_distance(series[i], series[j, 1:], rows[0], rows[1])
    out[i, j] += subtree_sum(children, series[j], i, stack)


@cuda.jit("void(float64[:, :, :], float64[:, :, :], boolean[:, :])")
def stream(f, g, solid):
    nx, ny, _ = f.shape
    for x, y in np.ndindex(nx, ny):
        density = 0
        for q in range(len(WEIGHTS)):
            density += f[x, y, q]
        for q in range(VELOCITIES.shape[0]):
            cx, cy = VELOCITIES[q]
            to = (x + cx) % nx, (y + cy) % ny
            if not solid[to]:
                g[to][q] = WEIGHTS[q] * density


def check(launch):
    from oracle import same_as_python

    random = np.random.default_rng(0)
    spheres = np.array([[-1, -1, 5, 1.5], [-3, -2, 3, 1.25], [0, 0, -4, 2]])
    same_as_python(launch, trace, spheres, (0.0, 0.0, 0.0), np.zeros((5, 4)))
    f = random.integers(0, 9, (3, 4, 5)).astype(float)
    same_as_python(launch, stream, f, np.zeros_like(f), random.random((3, 4)) < 0.3)
    series, out = random.integers(0, 9, (5, 6)).astype(np.float32), np.zeros((5, 5))
    children = np.int32([[1, 2], [3, -1], [-1, 4], [-1, -1], [-1, -1]])
    launch("pairs", (2, 2), (4, 4), series, children, out)
    for i, j in np.ndindex(out.shape):
        distance = warp_distance(series[i], series[j, 1:], np.zeros(9), np.zeros(9))
        assert out[i, j] == distance + subtree_sum(children, series[j], i, [0] * 9)
