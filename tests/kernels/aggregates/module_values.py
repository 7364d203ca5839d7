# Tables, lists, dicts, enums, namedtuples and objects from module scope are constants in a kernel.
import enum
import functools
from collections import namedtuple
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import cuda

Point = namedtuple("Point", "x y", defaults=[0.5])


class Box(NamedTuple):
    low: Point
    high: Point


class Phase(enum.Enum):
    SOLID = 1
    LIQUID = 2
    GAS = 4


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 3


class Edge(enum.Enum):
    WRAP = "wrap"
    MIRROR = "mirror"


@dataclass(frozen=True)
class Grid:
    cells: int
    spacing: float = 0.25

    @property
    def length(self):
        return self.cells * self.spacing

    def centre(self, i):
        return (i + 0.5) * self.spacing


GRID = Grid(8)
UNIT = Box(Point(0.0, 0.0), Point(1.0, 2.0))
WEIGHTS = np.arange(12, dtype=np.float32).reshape(3, 4).T
ELEMENTS = np.array([(1, 1.008), (8, 15.999)], [("number", "u1"), ("mass", "f8")])
SQUARES = [i * i for i in range(5000)]
RATES = {"birth": 0.5, "death": 2}
BOILING = {Phase.LIQUID: 373, Phase.SOLID: 273.5}
PRIMES = {2, 3, 5, 7}
INNER, ODD = slice(1, -1), range(1, 9, 2)


def affine(x, scale, shift):
    return x * scale + shift


double = functools.partial(affine, scale=2, shift=0)


@cuda.jit(device=True)
def warmer(phase):
    match phase:
        case Phase.SOLID:
            return Phase.LIQUID
    return Phase.GAS


@cuda.jit("void(int64, float64[:])")
def constants(n, out):
    p = Point(n)
    for _ in range(n):
        p = Point(y=p.y + 1, x=p.x * 2)
    x, y = p._replace(y=-p[1])
    phase, level = warmer(Phase(n - 1)), Level.HIGH if n > 1 else Level.LOW
    out[:] = (
        x, y, UNIT.high.y - UNIT[0].x, isinstance(p, Point), len(p),
        phase.value, phase is Phase.LIQUID, phase != Phase["GAS"], phase.name == "LIQUID",
        level + n, level > Level.LOW, WEIGHTS[level, n], level.value, (level if n else 7) * 2,
        GRID.length, GRID.centre(n), double(n), double(n, shift=1),
        WEIGHTS[n].sum(), WEIGHTS.shape[0], ELEMENTS[n - 1]["mass"], ELEMENTS["number"].sum(),
        SQUARES[-n], len(SQUARES), RATES["death"], RATES.get("moves", 7), "birth" in RATES,
        sum(RATES.values()), BOILING[phase], BOILING.get(Phase.GAS if n else phase, -1),
        n in PRIMES, WEIGHTS[INNER].size, sum(ODD), len((Edge.WRAP if n > 5 else Edge.MIRROR).value),
    )


@cuda.jit("void(int64, float64[:])")
def missing(n, out):
    out[0] = BOILING[Phase(n)]


def check(launch):
    from oracle import same_as_python

    same_as_python(launch, constants, 2, np.zeros(34))
    assert "not a valid Phase" in launch.fails("missing", 1, 1, 3, np.zeros(1))
    assert "KeyError" in launch.fails("missing", 1, 1, 4, np.zeros(1))
