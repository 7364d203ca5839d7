"""Records the expected values of `scipy.special`, or measures a compiler. Needs SciPy and mpmath.

    record.py                                  writes expected.npy
    record.py PYK2CUBIN cpu|cuda [NAME...]     prints the table of docs/special-functions.md

Values at seeded points come from mpmath, and those at the edges of the domains from SciPy.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import scipy.special

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from harness import Launcher, Tool
from special import cases
from special.reference import exact

COMPARED_WITH_SCIPY = 100_000
COMPARED_WITH_MPMATH = 300  # the first ones, and a third as many where we and SciPy differ most


def at_edges(name):
    arguments = cases.edges(name)
    values = getattr(scipy.special, name)(*arguments)
    if name == "stdtrit":  # SciPy 1.17 gives +inf at probability 0
        values[(arguments[1] == 0) & np.isinf(values)] = -np.inf
    return values


def record():
    parts = [[*exact(n, cases.points(n, cases.RECORDED)), *at_edges(n)] for n in cases.ARITY]
    np.save(cases.EXPECTED, np.concatenate(parts))


def print_row(name, arguments, ours):
    theirs = getattr(scipy.special, name)(*arguments)
    apart = cases.errors(name, arguments, ours, theirs)
    disputed = np.argsort(apart)[-COMPARED_WITH_MPMATH // 3 :]
    chosen = np.union1d(np.arange(COMPARED_WITH_MPMATH), disputed)
    truth = np.array(exact(name, arguments[:, chosen]))
    errors = [cases.errors(name, arguments[:, chosen], x[chosen], truth) for x in (ours, theirs)]

    agreeing = np.mean(apart <= 1e-12)
    print(f"| `{name}` | {errors[0].max():.0e} | {errors[1].max():.0e} | {agreeing:.2%} |")


def measure(compiler, target, *names):
    arguments = {name: cases.points(name, COMPARED_WITH_SCIPY) for name in names or cases.ARITY}
    with tempfile.TemporaryDirectory() as scratch:
        tool = Tool(Path(compiler).resolve(), target, Path(scratch))
        results = cases.evaluate(lambda text: Launcher(tool, tool.write("k.py", text)), arguments)
    for name, ours in results.items():
        print_row(name, arguments[name], ours)


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else record()
