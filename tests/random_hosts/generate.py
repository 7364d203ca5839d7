"""Seeded host programs: launches, copies and NumPy in loops, branches and helper functions, as a
function and as a class. All values are small integers, so results are exact."""

import random

HEAD = """import numpy as np
from numba import cuda

@cuda.jit
def bump(a, k):
    i = cuda.grid(1)
    if i < a.size:
        a[i] = (a[i] * 3 + k + i) % 101

@cuda.jit
def combine(a, b, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = (a[i] + 2 * b[i] + 1) % 101

@cuda.jit
def combine_into(out, a, b):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = (a[i] + 3 * b[i] + 2) % 101

@cuda.jit
def tally(a, total):
    i = cuda.grid(1)
    if i < a.size:
        cuda.atomic.add(total, 0, a[i])

def fetched(d):
    return d.copy_to_host()

def bumped(h, k):
    d = cuda.to_device(h)
    bump[1, len(h)](d, k)
    return d
"""


class Writer:
    """`own` is what comes before each variable: nothing, or `self.`."""

    def __init__(self, rng, own):
        self.rng, self.lines, self.depth, self.loops = rng, [], 1, 0
        self.hosts = [f"{own}h{i}" for i in range(3)]
        self.devices = [f"{own}d{i}" for i in range(3)]
        self.number, self.size = f"{own}k", f"{own}n"

    def add(self, *lines):
        self.lines += ["    " * self.depth + line for line in lines]

    def begin(self):
        n, (h0, h1, h2), (d0, d1, d2) = self.size, self.hosts, self.devices
        self.add(f"{n}, {self.number} = len(x), seed")
        self.add(f"{h0}, {h1}, {h2} = x.copy(), np.arange({n}), x * 2")
        self.add(f"{d0}, {d1}, {d2} = cuda.to_device(x), cuda.to_device({h1}), bumped({h2}, 1)")

    def configuration(self):
        n = self.size
        return self.rng.choice(
            [f"[1, {n}]", f"[({n} + 1) // 2, 2]", f"[({n},), (1,)]", f".forall({n})"]
        )

    def simple(self, given):
        pick, k = self.rng.choice, self.number
        h, g = pick(self.hosts), pick(self.hosts)
        d, e = pick(self.devices), pick(self.devices)
        arrays = [pick(self.hosts + self.devices) for _ in range(3)]
        source, launch = pick(self.hosts + given), self.configuration()
        return pick([
            [f"bump{launch}({pick([*arrays, *given])}, {k})"],
            [f"bump{launch}({pick([d, h])}, {pick([d, h])}[0])"],
            [f"bump{launch}({pick([d, h])}[1:], 5)"],
            [f"combine{launch}({', '.join(arrays)})"],
            [f"combine_into{launch}({', '.join(arrays)})"],
            [f"combine{launch}(cuda.to_device({source}), {source}, {d})"],
            [f"{d} = cuda.to_device({source})"],
            [f"{d} = cuda.to_device({source} + 1)"],
            [f"{d} = bumped({source}, {k})"],
            [f"{d} = cuda.device_array_like({e})", f"{d}.copy_to_device({source})"],
            [f"{d}.copy_to_device({pick([e, source])})"],
            [f"{d}, {e} = {e}, {d}"],
            [f"{d} = {e}"],
            [f"{h}, {g} = {g}, {h}"],
            [f"{h} = {g}"],
            [f"{h} = {d}.copy_to_host()"],
            [f"{h} = fetched({d})"],
            [f"{h} = (fetched({d}) + {source}) % 101"],
            [f"{d}.copy_to_host({pick([h, *given])})"],
            [f"{pick([h, *given])}[{pick(['0', '-1', '1:', ':'])}] = {k}"],
            [f"{h} += 1"],
            [f"{d}[0] = {k}"],
            [f"{k} = ({k} + int({pick([d, h])}[-1])) % 13"],
            ["total = np.zeros(1, np.int64)", f"tally{launch}({pick(arrays)}, total)",
             f"{k} = int(total[0]) % 13"],
            ["@cuda.jit", "def inner(a):", "    a[cuda.grid(1)] += m",
             f"inner[1, {self.size}]({d})"],
        ])  # fmt: skip

    def block(self, count, given):
        for _ in range(count):
            roll = self.rng.random()
            if roll < 0.75 or self.depth > 3:
                self.add(*self.simple(given))
            else:
                self.structure(roll, given)

    def nested(self, head, given, is_loop=False, *first):
        self.add(head)
        self.depth += 1
        self.loops += is_loop
        self.add(*first)
        self.block(self.rng.randint(1, 4), given)
        if self.loops and self.rng.random() < 0.2:
            self.add(f"if {self.number} % 3 == 0:", f"    {self.rng.choice(['break', 'continue'])}")
        self.loops -= is_loop
        self.depth -= 1

    def structure(self, roll, given):
        test = self.rng.choice([self.number, f"{self.rng.choice(self.devices)}[0]", "seed"])
        left = f"left{self.depth}"
        if roll < 0.85:
            self.nested(f"for _ in range({self.rng.choice(['2', 'seed % 3', 'm'])}):", given, True)
        elif roll < 0.9:
            self.add(f"{left} = 3")
            self.nested(f"while {left} and {test} % 5:", given, True, f"{left} -= 1")
        else:
            self.nested(f"if {test} % 2:", given)
            if self.rng.random() < 0.5:
                self.nested("else:", given)

    def results(self):
        names = self.rng.sample(self.hosts + self.devices, self.rng.randint(1, 3))
        values = [f"{name}.copy_to_host()" if name in self.devices else name for name in names]
        self.add(f"return {', '.join(values)}, {self.number}")


def function_source(rng):
    w = Writer(rng, "")
    w.add("m = seed % 2 + 1")
    w.begin()
    w.block(rng.randint(3, 10), ["x"])
    w.results()
    use = "def use(module):\n    xs = [np.arange(3) + seed for seed in range(3)]\n"
    use += "    return [module.f(x, seed) for seed, x in enumerate(xs)], xs\n"
    return "\n".join(
        ["# flags: --sig 'f(host_array(int64[::1]), int)'", HEAD, "def f(x, seed):", *w.lines, use]
    )


def class_source(rng):
    w = Writer(rng, "self.")
    for name in "__init__", "first", "second":
        w.depth = 1
        w.add(f"def {name}(self, x, seed):")
        w.depth = 2
        w.add("m = seed % 2 + 1")
        if name == "__init__":
            w.begin()
        w.block(rng.randint(1, 5), ["x"])
        if name != "__init__":
            w.results()
    flags = " ".join(
        f"--sig 'C{name}(host_array(int64[::1]), int)'" for name in ("", ".first", ".second")
    )
    use = """def use(module):
    x = np.arange(3)
    c, seen = module.C(x, 1), []
    for seed in range(3):
        seen += [[np.copy(value) for value in method(x, seed)] for method in (c.first, c.second)]
    return seen, x
"""
    return "\n".join([f"# flags: {flags}", HEAD, "class C:", *w.lines, use])


def source_of(seed):
    return (class_source if seed % 3 == 0 else function_source)(random.Random(seed))
