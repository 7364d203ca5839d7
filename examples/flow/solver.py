"""A lid-driven cavity, by the lattice-Boltzmann method (D2Q9)."""

import math

import numpy as np
from numba import cuda

EX = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1])
EY = np.array([0, 0, 1, 0, -1, 1, 1, -1, -1])
BACK = np.array([0, 3, 4, 1, 2, 7, 8, 5, 6])
WEIGHT = np.array([4 / 9] + [1 / 9] * 4 + [1 / 36] * 4)
BLOCK = (32, 8)


@cuda.jit
def moments(f, density, u, v):
    x, y = cuda.grid(2)
    if y < density.shape[0] and x < density.shape[1]:
        mass = right = up = 0.0
        for q in range(9):
            mass += f[q, y, x]
            right += EX[q] * f[q, y, x]
            up += EY[q] * f[q, y, x]
        density[y, x], u[y, x], v[y, x] = mass, right / mass, up / mass


@cuda.jit
def collide(f, density, u, v, omega):
    x, y = cuda.grid(2)
    if y < density.shape[0] and x < density.shape[1]:
        square = u[y, x] ** 2 + v[y, x] ** 2
        for q in range(9):
            along = 3 * (EX[q] * u[y, x] + EY[q] * v[y, x])
            balance = WEIGHT[q] * density[y, x] * (1 + along + along**2 / 2 - 1.5 * square)
            f[q, y, x] += omega * (balance - f[q, y, x])


@cuda.jit
def advect(f, moved):
    x, y = cuda.grid(2)
    rows, columns = f.shape[1:]
    if y < rows and x < columns:
        for q in range(9):
            from_x, from_y = x - EX[q], y - EY[q]
            is_inside = 0 <= from_x < columns and 0 <= from_y < rows
            moved[q, y, x] = f[q, from_y, from_x] if is_inside else f[BACK[q], y, x]


@cuda.jit
def drag_lid(f, speed):
    x = cuda.grid(1)
    if x < f.shape[2]:
        f[7, -1, x] -= speed / 6
        f[8, -1, x] += speed / 6


class Cavity:
    def __init__(self, side: int, reynolds: float = 100.0, speed: float = 0.1):
        self.speed, self.omega = speed, 1 / (3 * speed * side / reynolds + 0.5)
        self.f = cuda.to_device(WEIGHT[:, None, None] * np.ones((side, side)))
        self.spare = cuda.device_array_like(self.f)
        self.density = cuda.to_device(np.ones((side, side)))
        self.u = cuda.to_device(np.zeros((side, side)))
        self.v = cuda.to_device(np.zeros((side, side)))
        self.grid = (math.ceil(side / BLOCK[0]), math.ceil(side / BLOCK[1]))
        self.steps = 0

    def run(self, steps: int):
        for _ in range(steps):
            moments[self.grid, BLOCK](self.f, self.density, self.u, self.v)
            collide[self.grid, BLOCK](self.f, self.density, self.u, self.v, self.omega)
            advect[self.grid, BLOCK](self.f, self.spare)
            self.f, self.spare = self.spare, self.f
            drag_lid[self.grid[0], BLOCK[0]](self.f, self.speed)
        self.steps += steps

    def energy(self):
        u, v = self.u.copy_to_host(), self.v.copy_to_host()
        return (u**2 + v**2).mean() / 2
