"""Seeded points across the domain of each function of `scipy.special`, and how to run them."""

import itertools
from pathlib import Path

import numpy as np

NAMES = {
    1: "erf erfc erfinv erfcinv ndtr ndtri gamma gammaln digamma expit logit i0 i1 j0 j1",
    2: "beta betaln xlogy xlog1py gammainc gammaincc pdtr stdtr stdtrit",
    3: "betainc betaincinv",
}
ARITY = {name: count for count, names in NAMES.items() for name in names.split()}
EXPECTED = Path(__file__).with_name("expected.npy")
RECORDED = 200  # points for each function, which its edges follow
EDGES = [-np.inf, -2.0, -0.5, -0.0, 0.0, 0.5, 1.0, 2.0, np.inf, np.nan]


class Draw:
    """Each method gives `count` numbers. Only exact operations shape them, so that they are the
    same on every machine."""

    def __init__(self, count):
        self.count, self.bits = count, np.random.PCG64(5)

    def even(self, low, high):
        return low + (high - low) * ((self.bits.random_raw(self.count) >> 11) * 2.0**-53)

    def scales(self, low, high):
        """From 2**low to 2**high."""
        return np.ldexp(self.even(1, 2), np.floor(self.even(low, high)).astype(int))

    def signed(self, x):
        return np.copysign(x, self.even(-1, 1))

    def any_of(self, *choices):
        return np.choose(self.even(0, len(choices)).astype(int), choices)

    def probability(self):
        tails = self.scales(-1000, -1), self.scales(-40, -1), 1 - self.scales(-52, -1)
        middle = 0.5 + self.signed(self.scales(-50, -2))
        return self.any_of(self.even(0, 1), self.even(0, 1), middle, *tails)

    def line(self, limit, largest):
        wide = self.scales(-1000, 0), self.scales(-8, largest)
        return self.signed(self.any_of(self.even(0, 10), self.even(0, limit), *wide))

    def shape(self, least=-30, largest=40):
        halves = np.ceil(self.even(0, 60)) / 2
        return self.any_of(
            halves, self.scales(-4, 5), self.scales(3, 12), self.scales(least, largest)
        )

    def deviations(self):
        return self.any_of(self.even(-4, 4), self.even(-38, 38))


def gamma_points(d):
    a = d.shape()
    near = abs(a + d.deviations() * np.sqrt(a))
    return a, d.any_of(near, near, a * d.scales(-3, 3), d.scales(-6, 10), d.scales(-300, 0))


def incomplete_beta_points(d):
    a, b = d.shape(), d.shape()
    near = (a + d.deviations() * np.sqrt(a * b / (a + b))) / (a + b)
    return a, b, np.where((near > 0) & (near < 1), near, d.probability())


def beta_points(d):
    return [d.any_of(d.shape(-300, 300), d.shape(), d.shape(), d.even(-200, 50)) for _ in "ab"]


DOMAINS = {
    "erf erfc": lambda d: [d.line(27, 5)],
    "ndtr": lambda d: [d.line(38, 5)],
    "erfinv": lambda d: [d.signed(d.probability())],
    "erfcinv": lambda d: [d.any_of(d.probability(), 2 * d.probability())],
    "ndtri logit": lambda d: [d.probability()],
    "gamma": lambda d: [d.line(171, 7)],
    "gammaln digamma": lambda d: [d.any_of(d.line(200, 40), d.scales(0, 1000), d.even(0.9, 2.1))],
    "expit i0 i1": lambda d: [d.line(709, 9)],
    "j0 j1": lambda d: [d.line(100, 60)],
    "beta betaln": beta_points,
    "xlogy": lambda d: [d.line(100, 60), abs(d.line(2, 1000))],
    "xlog1py": lambda d: [d.line(100, 60), d.any_of(-d.probability(), abs(d.line(2, 1000)))],
    "gammainc gammaincc pdtr": gamma_points,
    "stdtr": lambda d: [d.shape(-10, 60), d.any_of(d.line(38, 20), d.line(5, 500))],
    "stdtrit": lambda d: [d.shape(-6, 60), d.probability()],
    "betainc": incomplete_beta_points,
    "betaincinv": lambda d: [d.shape(-6), d.shape(-6), d.probability()],
}


def points(name, count):
    """A row for each argument."""
    domain = next(domain for names, domain in DOMAINS.items() if name in names.split())
    return np.array(domain(Draw(count)))


def edges(name):
    return np.array(list(itertools.product(EDGES, repeat=ARITY[name]))).T


def least_scale(name, x):
    """Where a function crosses zero by cancellation, the size of what cancels."""
    if name in ("j0", "j1"):
        return np.where(abs(x) >= 8, np.maximum(abs(x), 8) ** -0.5, 0)
    return x < 0 if name in ("gammaln", "digamma") else name == "betaln"


def errors(name, arguments, found, expected):
    """Relative errors, but absolute ones below `least_scale` and among subnormal numbers."""
    same = (found == expected) | (np.isnan(found) & np.isnan(expected))
    with np.errstate(all="ignore"):
        least = np.maximum(least_scale(name, arguments[0]), np.finfo(found.dtype).tiny)
        error = abs(found - expected) / np.maximum(abs(expected), least)
    return np.where(same, 0, np.nan_to_num(error, nan=np.inf, posinf=np.inf))


def evaluate(launcher_for, arguments, dtype=np.float64):
    """Runs all the functions in one launch. `arguments` maps each name to its rows."""
    width = max(rows.shape[1] for rows in arguments.values())
    table = np.ones((len(arguments), 3, width), dtype)
    lines = ["from numba import cuda", "from scipy import special", "@cuda.jit", "def k(x, out):"]
    lines += ["    for i in range(cuda.grid(1), out.shape[1], cuda.gridsize(1)):"]
    for n, (name, rows) in enumerate(arguments.items()):
        table[n, : len(rows), : rows.shape[1]] = rows
        call = ", ".join(f"x[{n}, {k}, i]" for k in range(len(rows)))
        lines += [f"        out[{n}, i] = special.{name}({call})"]
    out = np.zeros((len(arguments), width))
    launcher_for("\n".join(lines))("k", 4, 64, table, out)
    return {name: out[n, : rows.shape[1]] for n, (name, rows) in enumerate(arguments.items())}
