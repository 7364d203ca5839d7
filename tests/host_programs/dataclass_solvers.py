# flags: --sig 'Wave(int, float)' --sig 'Wave.run(int)' --sig 'Damped(int)' --sig 'Damped.run(int)'
# flags: --sig 'solve(int)' --sig 'windowed(int)' --sig 'configured(int)'
# flags: --sig 'refined(float)' --sig 'by_axis(int)' --sig 'paired(f8[:], f8[:], bool)'
"""Dataclasses that allocate, windows of arrays, and tables of defaults."""

from dataclasses import InitVar, asdict, astuple, dataclass, field, replace

import numpy as np
from numba import cuda

DEFAULTS = {"n": 3, "gain": 0.5}
WEIGHTS = np.array([0.25, 0.75])


@cuda.jit
def advance(u, v, c):
    i = cuda.grid(1)
    if i < u.size:
        v[i] -= c * u[i]
        u[i] += v[i]


@dataclass
class Wave:
    n: int
    c: float = 0.3
    method: str = "leapfrog"
    peak: InitVar[float] = 2.0
    energies: list = field(default_factory=list)
    steps: int = field(default=0, init=False)
    u: np.ndarray = field(init=False, repr=False)

    def __post_init__(self, peak):
        self.had_u = hasattr(self, "u")
        self.u = cuda.to_device(peak * np.hanning(self.n))
        self.v = cuda.to_device(np.zeros(self.n))

    def run(self, steps):
        for _ in range(steps if self.method == "leapfrog" else 0):
            advance[1, 8](self.u, self.v, self.c)
            self.steps += 1
        self.energies.append((self.v.copy_to_host() ** 2).sum())
        return self.u.copy_to_host()


@dataclass(kw_only=True)
class Damped(Wave):
    loss: float = 0.125

    def __post_init__(self, peak):
        super().__post_init__(peak)
        self.c *= 1 - self.loss


def solve(n):
    wave = Damped(n, peak=3.0, loss=0.5)
    return wave.run(2), wave.run(3), wave.steps, np.array(wave.energies)


def windowed(n):
    last, older, u = [], [], np.arange(3.0)
    for _ in range(n):
        u = u * 2
        last.append(u.copy())
        if len(last) > 2:
            older.append(last.pop(0))
            older = older[-3:]
    return np.array(last), np.array(older)


class Model:
    def __init__(self, **options):
        self.options = {**DEFAULTS, **options}
        self.f = cuda.to_device(np.einsum("q,i->qi", WEIGHTS, np.ones(self.options["n"])))


def configured(n):
    model = Model(n=n)
    return model.f.copy_to_host() * model.options["gain"]


@dataclass
class Run:
    dt: float
    u: np.ndarray
    steps: int = 4
    span: float = field(init=False, default=0.0)

    def __post_init__(self):
        self.span = self.dt * self.steps


USUAL = Run(0.5, np.arange(2.0))


def total(dt, u, steps, span):
    u += span
    return dt * steps * u


def refined(dt):
    coarse = Run(dt, np.ones(2))
    fine = replace(coarse, steps=coarse.steps * 2)
    fine.u[0] = 3
    return total(**asdict(fine)), total(*astuple(coarse)), fine.span, coarse.u, replace(USUAL, dt=dt).span


class Velocities:
    def __init__(self, n):
        self.parts = {axis: cuda.to_device(np.full(n, i)) for i, axis in enumerate("xyz")}

    def release(self):
        del self.parts

    def __del__(self):
        self.release()


def by_axis(n):
    v, (first, *_, last), weighted = Velocities(n), "xyz", np.zeros(n)
    for axis, weight in zip("zy", (10, 100), strict=True):
        weighted += weight * v.parts[axis].copy_to_host()
    for axis in last + first:
        weighted = 2 * weighted + v.parts[axis].copy_to_host()
    return weighted, len([axis for axis in "αβ"]), len(list(""))


def paired(x, y, is_strict):
    return np.array([a * b for a, b in zip(x, y, strict=is_strict)])


def use_a_strict_zip(m):
    return m.paired(np.ones(2), np.arange(2.0), True), m.paired(np.ones(3), np.arange(2.0), False)


def use_a_strict_zip_that_raises(m):
    return m.paired(np.ones(3), np.arange(2.0), True)


def use_copies_of_a_dataclass(m):
    return m.refined(0.25)


def use_the_characters_of_a_string(m):
    return m.by_axis(2)


def use_handles(m):
    wave, damped = m.Wave(5, 0.2), m.Damped(6)
    runs = wave.run(2), wave.run(3), damped.run(4)
    return runs, wave.steps, wave.had_u, np.array(wave.energies), damped.c, damped.loss


def use_inside_a_function(m):
    return m.solve(7)


def use_a_window(m):
    return m.windowed(3), m.windowed(8)


def use_defaults(m):
    return m.configured(4)
