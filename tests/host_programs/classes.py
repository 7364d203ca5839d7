# flags: --sig 'private()' --sig 'Tied(int)' --sig 'managed(int)' --sig 'Tuned(int)' --sig 'Tuned.retune(float64, int64)' --sig 'layouts(float64[:, :])'
import copy
import itertools
import logging
import warnings
from dataclasses import dataclass

import numpy as np

log = logging.getLogger(__name__)


class Base:
    __scale = 2

    def __init__(self):
        self.__k = 1
        self.__setup()

    def __setup(self):
        self.total = self.__k * self.__scale

    def own(self):
        return self.__k


class Derived(Base):
    __scale = 7

    def __init__(self):
        super().__init__()
        self.__k = 5
        self.__setup()

    def __setup(self):
        self.total += self.__k * self.__scale


def private():
    d = Derived()
    return d.total, d.own(), d._Derived__k


def use_private(m):
    return m.private()


class Tied:
    def __init__(self, n):
        self.u, self.w, self.log = np.ones(n), None, logging.getLogger("tied")

    def tie(self):
        self.log.info(f"tying {len(self.u)} elements")
        self.w = self.u
        self.ties = getattr(self, "ties", 0) + 1
        return self.ties

    def is_tied(self):
        return self.w is self.u, self.w is not self.u


def use_tied(m):
    tied = m.Tied(2)
    return tied.is_tied(), tied.tie(), tied.tie(), tied.is_tied()


class Counting:
    def __init__(self):
        self.depth = self.deepest = 0

    def __enter__(self):
        self.depth += 1
        self.deepest = max(self.deepest, self.depth)
        return self.depth

    def __exit__(self, *exception):
        self.depth -= 1


def managed(n):
    counting = Counting()
    for i in itertools.count(1, 2):
        with counting, counting as depth, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.warn("it is slow", stacklevel=1)
            log.debug("round %d", i)
        if i > n:
            break
    return i, depth, counting.depth, counting.deepest


def use_managed(m):
    return m.managed(4)


@dataclass
class Settings:
    dt: float = 0.5


class Tuned:
    def __init__(self, n):
        self.settings, self.u = Settings(), np.ones(n)

    def step(self):
        before = copy.deepcopy(self.u)
        self.settings.dt *= 2
        self.u += self.settings.dt
        return self.u - before

    def retune(self, dt, parts):
        self.settings.dt = dt / parts


def use_tuned(m):
    tuned = m.Tuned(2)
    steps = tuned.step(), tuned.step()
    tuned.retune(np.float64(0.3), np.int64(2))
    return steps, tuned.step()


def layouts(a):
    return a.flags.c_contiguous, a.flags["F_CONTIGUOUS"], a[0].flags["C"], type(a) is np.ndarray


def use_layouts(m):
    a = np.ones((3, 4))
    return [m.layouts(view) for view in (a, a.T, a[:1], a[:, ::2])]
