# flags: --sig 'timed(int)' --sig 'options(int)' --sig 'namespace(int)' --sig 'checked(float32[::1])' --sig 'Counted(int)'
# flags: --sig 'Counted.step(float)' --sig 'Levels(int)' --sig 'in_place(float64[::1])'
# flags: --sig 'defaulted(int)' --sig 'merged(int)' --sig 'windowed(int)'
# flags: --sig 'Spectral(int)' --sig 'Spectral.damping(int)'
"""The ordinary Python around launches: wrappers, keywords, enums and fields that are built up."""

import enum
import functools
import gc
import platform
import types

import numpy as np
from numba import cuda

DEFAULTS = {"scale": 4, "unused": 1}


class Settings(enum.Enum):
    SYSTEM = platform.system()
    DTYPES = (np.float32, np.float64)


@cuda.jit
def add(a, v):
    i = cuda.grid(1)
    if i < a.size:
        a[i] += v


def repeated(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        function(*args, **kwargs)
        gc.collect()
        return function(*args, **kwargs)

    return wrapper


def counting(method):
    def wrapper(self, *args, **kwargs):
        self.calls += 1
        return method(self, *args, **kwargs)

    return wrapper


@repeated
def timed(n, v=1.5):
    a = np.zeros(n)
    add[1, 8](a, v)
    return a


def scaling(function):
    def wrapper(*args, **kwargs):
        kwargs.setdefault("scale", 5.0)
        return function(*args, **kwargs)

    return wrapper


def doubled(method):
    return lambda self: 2 * method(self)


@scaling
def defaulted(n, scale=2.0):
    return n * scale


def merged(n, options=None):
    options = options or {}
    table = {"a": 1} | {"a": n, "b": 2}
    table.update(b=3 * n)
    return not options, bool(table), table["a"], table["b"]


@functools.lru_cache
def window(n):
    return np.hanning(n)


def windowed(n):
    return window(n) * window(n)


def apply(a, scale=1.0, **rest):
    k = rest.pop("k", 2)
    rest["z"] = 3
    add[1, 8](a, scale * k + rest.get("m", 0) + len(rest))


def options(n, **ignored):
    a, given = np.zeros(n), {"scale": 2.0, "k": n}
    apply(a, **given)
    apply(a, m=1, **{**given, "k": 7})
    apply(a, **DEFAULTS)
    apply(a)
    return a, np.full(**dict(shape=n, fill_value=2)), len(ignored)


def namespace(n):
    state, other = types.SimpleNamespace(a=np.zeros(n), v=2.0), types.SimpleNamespace(a=n)
    state.v += other.a
    add[1, 8](state.a, state.v)
    return state.a


def checked(a):
    return a.dtype in Settings.DTYPES.value


def in_place(a):
    add[1, 8](a, 1.0)
    copy = cuda.to_device(a).copy_to_host()
    return a, copy, copy


class Counted:
    @repeated
    def __init__(self, n):
        self.n, self.calls, self.made = n, 0, 0

    @functools.cached_property
    def _u(self):
        self.made += 1
        return cuda.to_device(np.zeros(self.n))

    @counting
    @repeated
    def step(self, v, *, k=2):
        add[1, 8](self._u, v * k)
        return self

    @functools.cached_property
    def first_calls(self):
        return self.calls

    def forget(self):
        del self.first_calls

    @property
    @doubled
    def size(self):
        return self.n

    def result(self):
        return self._u.copy_to_host()


class Level:
    def __init__(self, n):
        self.a, self.steps = cuda.to_device(np.zeros(n)), 0


class Levels:
    def __init__(self, n):
        self.n = n
        self.levels = []
        self.fields = {}
        self.history = []
        for k in range(3):
            self.levels.append(Level(self.n >> k))
            self.history.append(float(len(self.levels)))
        for name in ("u", "v"):
            self.fields[name] = cuda.to_device(np.ones(n))

    def step(self):
        for level in self.levels:
            add[1, 32](level.a, 1.0)
            level.steps += 1
        self.fields["u"], self.fields["v"] = self.fields["v"], self.fields["u"]
        add[1, 32](self.fields["u"], 1.0)
        self.history.append(1.0 * self.levels[-1].steps)
        return self.levels[1].a.copy_to_host(), self.fields["u"].copy_to_host()


class Sampled:
    @functools.cache
    def grid(self):
        return self.u + 1


class Spectral(Sampled):
    def __init__(self, n):
        self.n, self.u, self.runs = n, np.ones(n), 0

    @functools.cache
    def grid(self):
        return 2 * super().grid()

    @property
    @functools.lru_cache
    def first_total(self):
        self.runs += 1
        return self.u.sum()

    @functools.lru_cache(maxsize=4)
    def damping(self, order):
        return np.arange(self.n) ** order

    def step(self):
        self.u += self.grid() + self.damping(2)
        self.grid()[0] += 1
        return self.u.copy(), Sampled.grid(self), self.first_total


def use_cached_methods(m):
    spectral = m.Spectral(4)
    steps = spectral.step(), spectral.step()
    return steps, spectral.grid(), spectral.first_total, spectral.runs, spectral.damping(3)


def use_functions(m):
    return m.timed(3), m.options(3), m.namespace(3), m.checked(np.ones(2, np.float32))


def use_a_returned_argument(m):
    a = np.ones(3)
    same, copy, again = m.in_place(a)
    return same is a, copy is a, again is copy, a, copy


def use_wrapped_methods(m):
    counted = m.Counted(3)
    return counted.step(1.5).step(1.0).result(), counted.calls, counted.made


def use_properties(m):
    counted = m.Counted(3).step(1.0)
    return counted.first_calls, counted.step(1.0).first_calls, counted.size


def use_a_cache_that_is_cleared(m):
    counted = m.Counted(3)
    before = counted.first_calls
    counted.step(1.0).forget()
    return before, counted.first_calls


def use_deleting_twice_raises(m):
    m.Counted(3).forget()


def use_tables(m):
    return m.defaulted(4), m.merged(4), m.windowed(5)


def use_built_fields(m):
    levels = m.Levels(16)
    return levels.step(), levels.step(), levels.step(), np.array(levels.history)
