# flags: --sig 'in_turn(float64[::1], int)' --sig 'by_function(float64[::1], bool)' --sig 'Chooser(int)'
# flags: --sig 'inner(float64[::1], int)' --sig 'best(float64[::1], int)' --sig 'records(int)' --sig 'one_way(float64[::1])'
# flags: --sig 'toggled(float64[::1], int)'
import numpy as np
from numba import cuda


@cuda.jit
def add(a, x):
    a[cuda.grid(1)] += x


@cuda.jit
def scale(a, x):
    a[cuda.grid(1)] *= x


def in_turn(a, steps):
    kernel = add
    for step in range(steps):
        kernel[1, len(a)](a, 2)
        kernel = scale if step % 2 else kernel
        (add, scale)[step % 2].forall(len(a), 1)(a, 3)
        configured = add[1, 1] if a[0] > 30 else scale[1, 2]
        configured(a, -1)
        {0: add, 1: scale, 2: add}[step % 3][1, 1](a, 2)


def use_in_turn(m):
    a = np.arange(3.0)
    m.in_turn(a, 5)
    return a


def doubled(a):
    return 2 * a


def by_function(a, flag):
    first = np.sin if flag else doubled
    offset = a[1]
    second = (lambda x: x + offset) if a[0] > 0 else first
    return second(first(a))


def use_by_function(m):
    return [m.by_function(np.arange(3.0) + k, flag) for k in (0, 1) for flag in (False, True)]


def inner(a, n):
    @cuda.jit
    def up(x):
        x[cuda.grid(1)] += n

    @cuda.jit
    def down(x):
        x[cuda.grid(1)] -= 2 * n

    (up if n % 2 else down)[1, len(a)](a)
    return a


def use_inner(m):
    return m.inner(np.zeros(2), 3), m.inner(np.zeros(2), 4)


class Chooser:
    def __init__(self, order):
        self.u, self.kernel = cuda.to_device(np.ones(2)), add if order == 1 else scale

    def forward(self):
        self.kernel[1, 2](self.u, 3)

    def back(self):
        add[1, 2](self.u, -1)

    def step(self):
        method = self.forward if self.u[0] < 4 else self.back
        method()
        return self.u.copy_to_host()


def use_chooser(m):
    return [[each.step() for _ in range(4)] for each in (m.Chooser(1), m.Chooser(2))]


def best(a, rounds):
    found, top = None, None
    for _ in range(rounds):
        add[1, len(a)](a, 1)
        if top is None or a[0] % 3 > top:
            found, top = a.copy(), a[0] % 3
    return found, top


def use_best(m):
    return m.best(np.arange(3.0), 4)


@cuda.jit
def count(bodies):
    bodies[cuda.grid(1)]["n"] += 1


def records(n):
    bodies = np.zeros(n, dtype=[("x", "f4"), ("n", np.int32), ("v", "f8", 2)])
    bodies["x"] = np.arange(n)
    count[1, n](bodies)
    others, saved = np.zeros_like(bodies), bodies.copy()
    count[1, n](bodies)
    count[1, 1](others)
    return bodies["x"], bodies["n"], bodies["v"], others["n"], saved["n"]


def use_records(m):
    return m.records(3)


def one_way(a):
    add[1, len(a)](cuda.In(a), 1)
    add[1, len(a)](cuda.InOut(a), 2)
    return a


def use_one_way(m):
    return m.one_way(np.zeros(2))


def toggled(a, steps):
    kernel, other, last, same = add, scale, None, 0
    for step in range(steps):
        kernel[1, len(a)](a, 3)
        kernel = scale if kernel is add else add
        other = add if step == 1 else other
        same += (kernel == other) + 10 * (scale is not kernel) + 100 * (other in (add, None))
        same += 1000 * (last == add)
        last = kernel
    return a, same


def use_toggled(m):
    return m.toggled(np.ones(2), 5)
