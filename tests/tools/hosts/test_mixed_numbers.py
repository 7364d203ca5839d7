"""A number that is a Python float on one path and a float32 on another keeps its value."""

import re
import textwrap

import numpy as np
from modules import build_module, raised

STEPS = np.float32([0.3, 0.07, 0.9])  # only the second is under the limit of 0.1
SMALL = np.float32([0.03, 0.07])


def both(tool, source, *signatures):
    """Our module, and Python's names."""
    scope = {}
    exec(textwrap.dedent(source), scope)
    return build_module(tool, source, *[f"--sig={each}" for each in signatures]), scope


def assert_same(found, wanted):
    np.testing.assert_array_equal(found, np.asarray(wanted), strict=True)


LISTS = """
    import numpy as np

    def limited(x):
        steps = []
        for value in x:
            steps.append(min(0.1, value))
        return steps

    def items(x):
        steps, out = limited(x), np.zeros((len(x), 2))
        for i, step in enumerate(steps):
            out[i, 0], out[i, 1] = step, step * 0.7
        return out

    def converted(x):
        out = np.zeros(len(x))
        out[:] = limited(x)
        return out + np.array(limited(x), np.float64)

    def ordered(x):
        return np.array([float(step) for step in sorted(limited(x))[::-1]])

    def started(x):
        seen = [0.1]
        for value in x:
            seen.append(value)
        return np.array(seen)

    def from_zero(x):
        seen = [0.0]
        for value in x:
            seen.append(value)
        return seen

    def ended(x):
        seen = [value for value in x]
        seen.append(0.1)
        return np.array(seen) * (seen[0] * 0.7)

    def pairs(x):
        seen = [(i * 0.3, min(0.1, x[i])) for i in range(len(x))]
        return np.array(seen)

    def rows(x):
        seen = [[value for value in x]]
        for _ in x:
            seen.append(limited(x))
        return np.array(seen, np.float64) * (seen[0][0] * 0.7) * (seen[1][0] * 0.7)

    def replaced(x):
        seen = [0.1] * len(x)
        for i in range(len(x)):
            seen[i] = x[i]
        return np.array(seen)

    def means(x):
        seen = []
        for _ in x:
            total = 0.0
            for value in x:
                total += value
            seen.append(total / len(x))
        return np.array(seen)

    def as_array(x):
        return np.array(limited(x))
"""


def test_in_lists(tool):
    names = re.findall(r"def (\w+)", LISTS)[1:-1]
    module, python = both(tool, LISTS, *[f"{name}(f4[:])" for name in [*names, "as_array"]])
    for name in names:
        for x in STEPS, SMALL:
            assert_same(getattr(module, name)(x), python[name](x))
    assert_same(module.as_array(SMALL), python["as_array"](SMALL))
    assert "another dtype" in raised(module.as_array, STEPS)


def test_in_fields(tool):
    source = """
        class C:
            floor = 1e-300

            def __init__(self):
                self.step, self.count, self.error, self.last = 0.1, 2**24 + 1, 0.0, None
                self.steps = []

            def take(self, x, i):
                self.step = self.last = min(0.1, x[i])
                self.count = self.error = self.floor = x[i]
                self.steps.append(self.step)
    """
    module, python = both(tool, source, "C()", "C.take(f4[:], int)")
    ours, theirs = module.C(), python["C"]()
    for i in range(len(STEPS)):
        for name in "step", "count", "error", "floor":
            assert float(getattr(ours, name)) == float(getattr(theirs, name)), name
        ours.take(STEPS, i)
        theirs.take(STEPS, i)
        assert float(ours.last) == float(theirs.last)
    assert_same(ours.steps, theirs.steps)
    assert_same(ours.error, theirs.error)


def test_in_launches(tool):
    source = """
        import numpy as np
        from numba import cuda

        @cuda.jit("void(float64[:], float64)")
        def declared(out, step):
            out[0] = step

        @cuda.jit(["void(float64[:], float32)", "void(float64[:], float64)"])
        def chosen(out, step):
            out[1] = step * step

        @cuda.jit
        def paired(out, pair):
            out[2] = pair[1]

        def f(x, i):
            out, step = np.zeros(3), min(0.1, x[i])
            declared[1, 1](out, step)
            chosen[1, 1](out, step)
            paired[1, 1](out, (i, step))
            return out
    """
    module = build_module(tool, source, "--sig=f(f4[:], int)")
    for i in range(2):
        step = min(0.1, STEPS[i])
        assert module.f(STEPS, i).tolist() == [float(step), float(step * step), float(step)]


RESULTS = """
    import math

    def lowest(x, limit):
        for i in range(len(x)):
            if x[i] < limit:
                limit = x[i]
        return limit

    def halved(x, limit):
        return len(x), lowest(x, -abs(limit if len(x) else 0) / -2)

    def named(x, limit):
        return {"step": min(math.sqrt(limit), x[0])}

    def listed(x, limit):
        return [min(float(limit), value) for value in x]

    class Tracker:
        def __init__(self, limit):
            self.limit = limit

        def lowest(self, x):
            return min(self.limit, x[0])
"""


def test_in_results(tool):
    signatures = [f"{name}(f4[:], float)" for name in ("lowest", "halved", "named", "listed")]
    module, python = both(tool, RESULTS, *signatures, "Tracker(float)", "Tracker.lowest(f4[:])")
    for limit in 0.1, 1e-300, 0.05, 7.0:
        for results in (
            lambda m, x: [m["lowest"](STEPS, x), *m["halved"](STEPS, x), *m["listed"](STEPS, x)],
            lambda m, x: [m["named"](STEPS, x)["step"], m["Tracker"](x).lowest(STEPS)],
        ):
            ours, theirs = results(vars(module), limit), results(python, limit)
            assert list(map(float, ours)) == list(map(float, theirs)), limit
    assert module.lowest(STEPS[:0], 1e300) == 1e300


NARROW_RESULTS = """
    def first(x, y):
        return x[0] if len(x) else float(y[0])

    def unfound(x, y):
        return x[0] if len(x) else 1e30

    def tiny(x, y):
        return (x[0], 1) if len(x) else (-1e-300, 0)

    def declared(x, y):
        return first(x, y)
"""


def test_a_float32_result_does_not_overflow_or_vanish(tool):
    signatures = [f"{name}(f4[:], f8[:])" for name in ("first", "unfound", "tiny")]
    module, python = both(tool, NARROW_RESULTS, *signatures, "declared(f4[:], f8[:]) -> float64")
    empty = STEPS[:0]
    for number in 1e300, -1e-300, 0.1, 0.0, np.inf:
        y = np.array([number])
        assert float(module.declared(empty, y)) == number
        assert_same(module.first(STEPS, y), python["first"](STEPS, y))
        if abs(number) in (1e300, 1e-300):
            assert f"cannot hold {number}; end the --sig" in raised(module.first, empty, y)
        else:
            assert module.first(empty, y) == number
    assert module.unfound(empty, y) == python["unfound"](empty, y)
    assert "cannot hold -1e-300" in raised(module.tiny, empty, y)
