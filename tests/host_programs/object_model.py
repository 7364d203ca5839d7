# flags: --sig 'Viewer(int)' --sig 'viewed(int)' --sig 'Overridden(int)' --sig 'options(int)'
# flags: --sig 'zipped(int)' --sig 'Tabled()' --assume-unchanged WEIGHTS
# flags: --sig 'from_factories(int)' --sig 'Late()' --sig 'sweep(int)'
"""Views in fields, the options of dataclasses, and what `zip` takes from an iterator."""

import functools
from dataclasses import KW_ONLY, dataclass, field

import numpy as np

WEIGHTS = np.arange(6.0).reshape(2, 3)


class Viewer:
    def __init__(self, n):
        self.a = np.zeros((n, n))
        self.diagonal = self.a.diagonal()
        self.rows = np.broadcast_to(self.a[0], (2, n))
        self._grids = np.meshgrid(self.a[0], self.a[1], copy=False)

    def step(self):
        self.a += np.arange(len(self.a))
        return self.diagonal.sum(), self.rows.sum(), self._grids[1].sum()


def viewed(n):
    viewer = Viewer(n)
    return viewer.step(), viewer.step()


class Tabled:
    def __init__(self):
        self.columns = WEIGHTS[:, ::2]

    def total(self):
        return self.columns.sum()


class Overridden:
    def __init__(self, n):
        self.n = n

    @functools.cached_property
    def size(self):
        return 2 * self.n

    def shrink(self):
        self.size = 1

    def __del__(self):
        if hasattr(self, "n"):
            self.n = None
        try:
            del self.size
        except AttributeError:
            return


@dataclass
class Base:
    scale: int = field(default=1, kw_only=True)
    size: int = 2
    _: KW_ONLY
    label: int = field(default=0, compare=False)


@dataclass
class Child(Base):
    depth: int = 4


class Undecorated(Base):
    def __post_init__(self):
        self.size = 9


def options(n):
    child = Child(n, 7, scale=5)
    equal = Base(n, label=1) == Base(n, label=2), Base(n) == Base(n + 1)
    return child.scale, child.size, child.label, child.depth, equal, Undecorated(n).size


@dataclass
class Made:
    n: int
    gain: float = field(init=False, default_factory=lambda: 3.0)
    work: np.ndarray = field(default_factory=functools.partial(np.zeros, 3))


def from_factories(n):
    first, second = Made(n), Made(n)
    first.work[0] = n
    return first.gain, first.work, second.work


class Late:
    def __init__(self):
        pass

    def clear(self):
        self.found = None

    def find(self):
        self.found = 2

    def forget(self):
        del self.found


class Swept:
    def __init__(self, n):
        self.u = np.ones(n)

    @functools.lru_cache
    def first_total(self):
        return self.u.sum()


def sweep(n):
    total = 0.0
    for i in range(n):
        swept = Swept(i)
        total += swept.first_total()
        swept.u += 1
        total += swept.first_total()
    return total


def mark(taken, i):
    taken[i] += 1
    return i


def zipped(n):
    first, middle, last = iter(range(9)), iter(range(9)), iter(range(9))
    total = sum(x * y for x, y in zip(first, range(n)))
    for _, x, _ in zip(range(3), middle, range(n)):
        total += x
    for _, x in zip(range(n), last):
        total += x
    taken = np.zeros(9)
    for x, _ in zip((mark(taken, i) for i in range(4)), range(n)):
        total += x
    return total, next(first), next(middle), next(last), taken


def use_views(m):
    viewer, tabled = m.Viewer(3), m.Tabled()
    return m.viewed(3), viewer.step(), viewer.step(), tabled.total(), tabled.columns


def use_an_assigned_cached_property(m):
    overridden = m.Overridden(4)
    before = overridden.size
    overridden.shrink()
    return before, overridden.size


def use_dataclass_options(m):
    return m.options(3)


def use_zip(m):
    return m.zipped(2), m.zipped(3), m.zipped(5)


def use_default_factories(m):
    return m.from_factories(4)


def use_a_field_that_is_unset_or_none(m):
    late, seen = m.Late(), []
    for change in int, late.clear, late.find, late.forget:
        change()
        seen += [hasattr(late, "found"), getattr(late, "found", 0) is None]
    return seen


def use_more_instances_than_a_cache_holds(m):
    return m.sweep(200)
