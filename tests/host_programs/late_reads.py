# flags: --sig 'closures(int)' --sig 'closures_in_instances(int)' --sig 'closures_in_loops(int)' --sig 'composed(int)'
# flags: --sig 'kernels(int)' --sig 'generators(int)' --sig 'filters(int)' --sig 'nested(int)' --sig 'exhausted(int)'
# flags: --sig 'lists(int)' --sig 'dicts(int)' --sig 'fields(int)' --sig 'dict_grows(int)' --sig 'views(int)'
# flags: --sig 'through_nonlocal(int)' --sig 'iterator_in_a_field(int)'
"""Python reads a closure's variables when it runs, and an iterator's items as they are asked for."""

import functools
import itertools

import numpy as np
from numba import cuda


class Holder:
    def __init__(self, function):
        self.function = function


class Stepper:
    def __init__(self, rate):
        self.rate, self.y = rate, 1.0

    def step(self):
        self.y += self.rate(self.y)


class Tables:
    def __init__(self, n):
        self.items, self.named = [1.0, 2.0, 4.0], {"a": 1.0 * n, "b": 2.0}


def same(x):
    return x


def closures(n):
    s = 1.0
    mapped = map(lambda x: x * s, range(n))
    table = {"a": lambda x: x * s}
    partial = functools.partial(lambda x, y: x * s + y, 2)
    kept = same(lambda x: x * s)
    listed = []
    listed.append(lambda x: x * s)
    s = 2.0
    return max(mapped), table["a"](n), partial(n), kept(n), listed[0](n)


def closures_in_instances(n):
    s = 1.0
    holder = Holder(lambda x: x * s)
    alias = holder
    s = 2.0 * n
    total = 0.0
    for k in range(n):
        stepper = Stepper(lambda y: k * y)
        stepper.step()
        total += stepper.y
    return alias.function(3), total


def closures_in_loops(n):
    appended = []
    for i in range(3):
        appended.append(lambda: i * n)
    late = [lambda: n + j for j in range(3)]
    early = [lambda j=j: n + j for j in range(3)]
    return appended[0](), late[0](), early[0]()


def through_nonlocal(n):
    dt = 1.0

    def halve():
        nonlocal dt
        dt /= 2
        return table["dt"]()

    table, stepper = {"dt": lambda: dt}, Stepper(lambda y: dt * y)
    for _ in range(n):
        stepper.step()
        last = halve()
    return stepper.y, table["dt"](), last


def iterator_in_a_field(n):
    holder = Holder(i for i in range(n))
    first = next(holder.function, -1)
    return first, sum(holder.function), sum(holder.function), next(holder.function, -1)


def scaled(g, s):
    s = s * 2
    return lambda x: g(x) * s


def composed(n):
    return scaled(scaled(lambda x: x + 1, n), 3)(2)


def kernels(n):
    @cuda.jit
    def fill(a):
        a[cuda.grid(1)] = later

    later, step = 2 * n, 1.0
    a = np.zeros(n)
    fill[1, n](a)
    for _ in range(3):

        @cuda.jit
        def add(a):
            a[cuda.grid(1)] += step

        add[1, n](a)
        step *= 2
    return a


def generators(n):
    a, s, totals = np.ones(n), 1.0, np.zeros(4)
    for v in (x * s for x in range(n)):
        s += 1
        totals[0] += v
    for v in (a[0] * x for x in (1, 2.0, 3)):
        a[0] += 1
        totals[1] += v
    for v in (a[i] for i in (1, 2, 99)):
        totals[2] += v
        if totals[2] > 1:
            break
    for x, y in itertools.product(a, a):
        a[:] += 1
        totals[3] += x * y
    return totals


def filters(n):
    a, seen = np.ones((3, n)), []
    for i in filter(lambda i: a[0, i] > 0, range(n)):
        a[0, (i + 1) % n] = 0
        seen.append(i)
    for i in (i for i in range(n) if a[1, i] > 0):
        a[1, (i + 1) % n] = 0
        seen.append(i)
    for count, i in enumerate(i for i in range(n) if a[2, i] > 0):
        a[2, (i + 1) % n] = 0
        seen.append(10 * count + i)
    for x in filter(None, [0, 1, n]):
        seen.append(x)
    return np.array(seen)


def nested(n):
    seen = []
    for i, j in ((i, j) for i in range(n) if i % 2 for j in range(i + 1) if j != 1):
        if j == 2:
            continue
        if j == 4:
            break
        seen.append(10 * i + j)
    else:
        seen.append(-1)
    return np.array(seen)


def twice(items):
    return sum(items) + sum(items)


def exhausted(n):
    squares = (i * i for i in range(n + 2))
    first = next(squares)
    for square in squares:
        if square > 3:
            break
    short = map(lambda x: x * n, (1, 2))
    return first, np.array(list(squares)), sum(short) + sum(short), twice(x for x in range(n))


def lists(n):
    fixed, growing = [1.0 * n, 2.0, 5.0], [1.0 * k for k in range(n)]
    for i, x in enumerate(fixed):
        fixed[(i + 1) % 3] += x
    for i, x in enumerate(growing):
        growing[(i + 1) % n] += x
    return np.array(fixed), np.array(growing)


def dicts(n):
    named, numbered, total = {"a": 1.0 * n, "b": 2.0}, {1: 1.0, 2: 2.0 * n}, 0.0
    for value in named.values():
        named["b"] = 10.0
        total += value
    for key in named:
        named[key] *= 2
    for key, value in numbered.items():
        numbered[2] += value + key
    return total, named["a"], named["b"], sum(numbered.values())


def fields(n):
    tables, total = Tables(n), 0.0
    pairs, values = zip(tables.items, tables.items), tables.named.values()  # noqa: B905
    for i, x in enumerate(tables.items):
        tables.items[(i + 1) % 3] += x * n
    for _, value in tables.named.items():
        tables.named["b"] = 10.0
        total += value
    return max(a * b for a, b in pairs), sum(values), total


def dict_grows(n):
    table = {"a": 1.0 * n}
    for value in table.values():
        table["b"] = value


def views(n):
    rows, x = np.zeros((2, n)), np.ones(n)
    first, second = rows[0], rows[1]
    now, other = first, second
    for _ in range(n):
        now, other = other, now
    part, flat = x[1:] if n > 4 else x, x.reshape(n)
    new = x[:] is x, x.T is x, x.ravel() is x, flat is x, rows[0] is rows[0]
    kept = np.asarray(flat) is flat, np.ascontiguousarray(flat) is flat, same(flat) is flat
    return now is first, now is not second, part is x, new, kept, np.ones(n - 4) is np.ones(n - 4)


def use_closures(m):
    return m.closures(4), m.closures_in_instances(4), m.closures_in_loops(4), m.composed(4)


def use_later_changes(m):
    return m.through_nonlocal(4), m.iterator_in_a_field(4)


def use_kernels(m):
    return m.kernels(4)


def use_generators(m):
    return [(m.generators(n), m.filters(n), m.nested(n), m.exhausted(n)) for n in (4, 7)]


def use_containers(m):
    return m.lists(4), m.dicts(4), m.fields(4)


def use_a_dict_that_grows_raises(m):
    return m.dict_grows(1)


def use_views(m):
    return m.views(4), m.views(5)
