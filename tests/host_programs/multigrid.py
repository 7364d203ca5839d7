# flags: --sig 'Multigrid(int)' --sig 'Multigrid.solve(float64[::1], int)' --sig 'pyramid(int)'
# flags: --sig 'halving(int)' --sig 'runge_kutta(float64[::1])'
"""Short loops and recursions whose counter chooses among instances, arrays or rows of a table."""

import numpy as np
from numba import cuda

WEIGHTS = (), (0.5,), (0.0, 0.5), (0.0, 0.0, 1.0)


@cuda.jit
def jacobi(u, f, out, h2):
    i = cuda.grid(1)
    if 0 < i < u.size - 1:
        out[i] = (u[i] + u[i - 1] + u[i + 1] + h2 * f[i]) / 3


class Level:
    def __init__(self, n):
        self.h2 = 1 / (n - 1) ** 2
        self.u, self.f, self.spare = (np.zeros(n) for _ in range(3))

    def smooth(self):
        for _ in range(2):
            jacobi[1, 32](self.u, self.f, self.spare, self.h2)
            self.u, self.spare = self.spare, self.u

    def residual(self):
        r = np.zeros_like(self.u)
        r[1:-1] = self.f[1:-1] + np.diff(self.u, 2) / self.h2
        return r


class Multigrid:
    def __init__(self, n):
        self.n = n
        self._allocate()

    def _allocate(self):
        self.levels = []
        for k in range(3):
            self.levels.append(Level((self.n >> k) | 1))

    def _restrict(self, k):
        self.levels[k].smooth()
        self.levels[k + 1].f[:] = self.levels[k].residual()[::2]
        self.levels[k + 1].u.fill(0)

    def _correct(self, k):
        self.levels[k].u[::2] += self.levels[k + 1].u
        self.levels[k].smooth()

    def _v_cycle(self):
        for k in range(len(self.levels) - 1):
            self._restrict(k)
        self.levels[-1].smooth()
        for k in reversed(range(len(self.levels) - 1)):
            self._correct(k)

    def _w_cycle(self, k=0):
        if k + 1 == len(self.levels):
            self.levels[k].smooth()
            return
        self._restrict(k)
        self._w_cycle(k + 1)
        self._w_cycle(k + 1)
        self._correct(k)

    def solve(self, f, cycles):
        self.levels[0].f[:] = f
        for _ in range(cycles):
            self._v_cycle()
            self._w_cycle()
        return self.levels[0].u


def pyramid(n):
    grids = []
    for k in range(3):
        grids.append(np.zeros(n >> k))
    for k in range(3):
        grids[k] += k
    return grids[1], grids[2]


def coarsened(a, depth):
    return a if depth == 0 else coarsened(a[::2] + a[1::2], depth - 1)


def halving(n):
    return coarsened(np.arange(n), 3)


def runge_kutta(y):
    slopes = []
    for stage in range(4):
        slopes.append(-(y + 0.1 * sum(w * k for w, k in zip(WEIGHTS[stage], slopes))))  # noqa: B905
    return slopes[3]


def use_cycles(m):
    return m.Multigrid(16).solve(np.ones(17), 2)


def use_functions(m):
    return m.pyramid(12), m.halving(32), m.runge_kutta(np.arange(3.0))
