# flags: --sig 'saves(f4[:])' --sig 'opens(f4[:])' --sig 'plots(f4[:])' --sig 'fetches(f4[:])'
# flags: --sig 'fractional(f4[:])' --sig 'ragged(f4[:])' --sig 'unconfigured(f4[:])' --sig 'too_few(f4[:])'
# flags: --sig 'catches(f4[:])' --sig 'leaves(f4[:])' --sig 'recurses(f4[:], int)' --sig 'captures(f4[:])'
# flags: --sig 'reassigns(f4[:])' --sig 'fills_a_cache(int)' --sig 'extends(int)' --sig 'Counter(int)'
# flags: --sig 'makes_functions(int)' --sig 'reads_a_descriptor(int)' --sig 'finds(f4[:])'
# flags: --sig 'draws_once(int)' --sig 'times_once(int)' --sig 'reads_a_stale_field(int)'
# flags: --sig 'reads_a_stale_array(int)' --sig 'changes_a_cached_list(int)' --sig 'cached_entry(int)'
# flags: --sig 'fills_a_cached_dict(int)' --sig 'starts_again(int)' --sig 'caches_a_closure(int)'
# flags: --sig 'Clamped(int)' --sig 'Validated(int)' --sig 'asks_a_proxy(int)' --sig 'Single(int)'
# flags: --sig 'announces(int)' --sig 'compares_results(int)' --sig 'shares_results(int)' --sig 'leaves_a_mark(int)'
# flags: --sig 'Linked(int)' --sig 'Closing(int)' --sig 'crowds_a_cache(int)'
import dataclasses
import functools
import time
import matplotlib.pyplot as plt
import numpy as np
import requests
from numba import cuda


@cuda.jit
def clear(x):
    x[cuda.grid(1)] = 0


def saves(x):
    clear[1, 1](x)
    np.save("x.npy", x)  # error: is for files, the network or plots ... split the function here


def opens(x):
    with open("log.txt", "w") as log:  # error: `open` is for files ... split the function here
        log.write("done")


def plots(x):
    plt.plot(x)  # error: is for files, the network or plots ... split the function here


def fetches(x):
    requests.post("results", data=x)  # error: is for files, the network or plots


def fractional(x):
    clear[len(x) / 32, 32](x)  # error: the shape of this launch is not known ... split the function here


def ragged(x):
    clear[[n for n in range(len(x))], 32](x)  # error: the shape of this launch is not known


def unconfigured(x):
    clear(x)  # error: grid


def too_few(x):
    clear[1, 1]()  # error: `x`


def first(x):
    return x[0]


def catches(x):
    try:  # error: cannot catch the exceptions that this `try` may meet
        return first(x)
    except IndexError:
        return 0


def leaves(x):
    try:  # error: left early and has a `finally`
        return x[0]
    finally:
        x[0] = 1


def recurses(x, depth):
    clear[1, 1](x)  # error: recursive
    if depth:
        recurses(x, depth - 1)


def captures(x):
    @cuda.jit
    def inner(out):
        out[0] = x[0]

    inner[1, 1](x)  # error: `inner` reads a `float32[:]` of the function around it


def reassigns(x):
    value = 1

    @cuda.jit
    def inner(out):
        out[0] = value

    value = len(x)
    inner[1, 1](x)  # error: `value` changes after `inner`, which reads it, is given to Numba


@functools.cache
def workspace(n):
    return np.zeros(n)


def fills_a_cache(n):
    workspace(n)[0] = 1  # error: read-only ... cached results


def extends(n):
    powers = [1]
    powers.extend(powers[-1] * 2 for _ in range(n))  # error: reads what its items are added to


class Counter:  # error: cannot keep the field `_rest`: it is an iterator
    def __init__(self, n):
        self._rest = iter(range(n))


def makes_functions(n):
    return sum(f() for f in (lambda: i * n for i in range(3)))  # error: a generator of functions


@dataclasses.dataclass
class Grid:
    n: int

    @functools.cached_property
    def is_large(self):
        return self.n > 100


def reads_a_descriptor(n):
    return 1 if Grid(n).is_large else 0  # error: `cached_property` ... `@property`


def finds(x):
    seen = [x for _ in range(len(x))]
    return seen[len(x) - 1] is x  # error: holds copies


@functools.cache
def noise(n):
    return np.random.rand(n)  # error: a cached function ... draws random numbers


def draws_once(n):
    return noise(n) - noise(n)


@functools.cache
def cached_entry(n):
    return np.random.randn(n)  # error: a cached function ... draws random numbers


@functools.cache
def started():
    return time.time()  # error: a cached function ... reads the clock


def times_once(n):
    return started() - started() + n


class Weights:
    def __init__(self, n):
        self.scale, self.u = 2.0, np.zeros(n)

    @functools.cache
    def scaled(self, k):
        return self.scale * k  # error: a cached function ... reads the field `scale`

    @functools.cache
    def power(self, k):
        return self.u**k  # error: a cached function ... reads the field `u`


def reads_a_stale_field(n):
    weights = Weights(n)
    first = weights.scaled(n)
    weights.scale = 3.0
    return first + weights.scaled(n)


def reads_a_stale_array(n):
    weights = Weights(n)
    first = weights.power(2)
    weights.u[0] = 1
    return first + weights.power(2)


@functools.cache
def sizes(n):
    return [n]


def changes_a_cached_list(n):
    mine = sizes(n)  # error: gets a second name
    mine.append(1)
    return len(sizes(n))


@functools.cache
def workspaces(n):
    return {"u": np.zeros(n)}


def fills_a_cached_dict(n):
    workspaces(n)["u"][0] = 1  # error: read-only


class Restarted:
    def __init__(self, n):
        self.n = n

    @functools.cache
    def times(self, k):
        return self.n * k  # error: a cached function ... reads the field `n`


def starts_again(n):
    solver = Restarted(n)
    first = solver.times(2)
    solver.__init__(n + 1)
    return first + solver.times(2)


@functools.cache
def value_of(function):
    return function()


def caches_a_closure(n):
    return value_of(lambda: n)  # error: a cached function ... is given a closure


class Clamped:
    def __init__(self, n):
        self.n = n  # error: `Clamped` has a `__setattr__`, which compiled code does not call

    def __setattr__(self, name, value):
        self.__dict__[name] = max(value, 0)


class Positive:
    def __set__(self, instance, value):
        instance._size = abs(value)


class Validated:
    size = Positive()

    def __init__(self, n):
        self.size = n  # error: `Positive` has a `__set__`


class Proxy:
    def __getattr__(self, name):
        return 5


def asks_a_proxy(n):
    return getattr(Proxy(), "dt", n)  # error: `Proxy` has a `__getattr__`


class Single:
    def __new__(cls, n):
        return super().__new__(cls)

    def __init__(self, n):
        self.n = n  # error: `Single` has a `__new__`


@functools.cache
def announces(n):
    print("computing", n)  # error: a cached function ... prints


def compares_results(n):
    first = workspace(n)  # error: a cached function ... compares arrays with `is`
    return first is np.zeros(n)


class Alike:
    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return True

    def __hash__(self):
        return 0

    @functools.cache
    def size(self):
        return self.n  # error: a cached function ... `n`, which `==` may ignore


def shares_results(n):
    return Alike(n).size() + Alike(9).size()


class Marker:
    def __init__(self, marks):
        self.marks = marks  # error: `Marker` has a `__del__`

    def __del__(self):
        self.marks[0] = 1


def leaves_a_mark(n):
    marks = np.zeros(n)
    Marker(marks)
    return marks


class Linked:
    def __init__(self, n):
        self.owner = Alike(n)  # error: `Linked` has a `__del__`

    def __del__(self):
        owner = self.owner
        owner.n = 0


class Closing:
    def __init__(self, n):
        self.marks = np.zeros(n)  # error: `Closing` has a `__del__`

    def synchronize(self):
        print("done")

    def __del__(self):
        self.synchronize()


class Summed:
    def __init__(self, n):
        self.u = np.ones(n)

    @functools.lru_cache
    def total(self):
        return self.u.sum()


def crowds_a_cache(n):
    first = Summed(1)
    total = first.total()
    first.u += 1
    for i in range(n):
        total += Summed(i).total()  # error: so many of `Summed` that `lru_cache` forgets
    return total + first.total()
