"""Kernels on which a tuning could make us slower than nvcc. losses.cu holds their twins."""

import math

from numba import cuda, float32


@cuda.jit("void(float64[::1], float64[::1], float64, float64[::1])")
def rare_divide(x, marks, reach, out):
    i = cuda.grid(1)
    if i < x.size:
        total = 0.0
        for k in range(marks.size):
            gap = abs(x[i] - marks[k])
            if gap < reach:
                total += marks[k] / (gap + reach)
        out[i] = total


@cuda.jit("void(float32[::1], float32[::1], float32, float32[::1])")
def rare_sqrt(x, marks, reach, out):
    i = cuda.grid(1)
    if i < x.size:
        total = float32(0)
        for k in range(marks.size):
            gap = abs(x[i] - marks[k])
            if gap < reach:
                total += math.sqrt(reach - gap)
        out[i] = total


@cuda.jit("void(float32[::1], float32[::1], float32, float32[::1])")
def rare_exp(x, marks, reach, out):
    i = cuda.grid(1)
    if i < x.size:
        total = float32(0)
        for k in range(marks.size):
            gap = abs(x[i] - marks[k])
            if gap < reach:
                total += math.exp(float32(-1000) * gap)
        out[i] = total


@cuda.jit("void(float32[:, ::1], float32[:, ::1], float32[:, ::1])")
def transform(m, x, out):
    i = cuda.grid(1)
    if i < x.shape[0]:
        for r in range(m.shape[0]):
            total = float32(0)
            for c in range(m.shape[1]):
                total += m[r, c] * x[i, c]
            out[i, r] = total


@cuda.jit("void(int32[::1], float32[::1], float32[::1])")
def scatter_add(places, values, target):
    i = cuda.grid(1)
    if i < places.size:
        cuda.atomic.add(target, places[i], values[i])


@cuda.jit("void(float32[:, ::1], float32[::1])")
def row_sums(x, out):
    i = cuda.grid(1)
    if i < x.shape[0]:
        total = float32(0)
        for j in range(x.shape[1]):
            total += x[i, j]
        out[i] = total


@cuda.jit("void(float32[:, ::1], float32[:, ::1], float32)")
def drift(position, velocity, dt):
    i = cuda.grid(1)
    if i < position.shape[0]:
        for d in range(3):
            position[i, d] += dt * velocity[i, d]
