"""After an exception, a handle holds what Python's instance would, or can only be destroyed."""

import numpy as np
from modules import build_module, raised

SOURCE = """
    import numpy as np
    from numba import cuda

    @cuda.jit(debug=True, opt=False)
    def checked(u):
        assert u[0] < 2, "too large"

    class Counter:
        def __init__(self):
            self.calls = 0

    class Solver:
        def __init__(self, n):
            self.u, self.steps, self.counter = np.zeros(n), 0, Counter()

        def step(self, count: int):
            if count < 0:
                raise ValueError("it is negative")
            if self.u.min() > 4:
                raise ValueError("it has diverged")
            self.u += count
            self.steps += count

        def look(self, i: int):
            return self.u[i]

        def counts_first(self, n: int):
            self.steps += 1
            assert n > 0

        def counts_inside(self, n: int):
            self.counter.calls += 1
            assert n > 0

        def stores_first(self, n: int):
            self.u += 1
            assert n > 0

        def gives_up(self, n: int):
            for i in range(3):
                if i > n + 1:
                    raise ArithmeticError("it did not converge")
                self.u += 1

        def gives_up_on_data(self, n: int):
            self.u += 1
            if self.u[0] > n:
                raise ArithmeticError("it did not converge")
            self.steps += 1

        def gathers(self, n: int):
            self.u[:] = np.arange(3.0)[np.arange(len(self.u)) + 3 - 3 * n]

        def cleans_up(self, n: int):
            try:
                assert n > 0
            finally:
                self.steps += 1

        def launches(self, n: int):
            checked[1, 1](self.u + 2 - 2 * n)
            self.steps += 1
"""


def test_an_exception_before_any_change(tool):
    solver = build_module(tool, SOURCE, "--sig=Solver(int)").Solver(2)
    assert "negative" in raised(solver.step, -1) and "IndexError" in raised(solver.look, 2)
    solver.step(5)
    assert "diverged" in raised(solver.step, 1)
    assert solver.steps == 5 and solver.u.tolist() == [5, 5] and solver.look(0) == 5


def test_an_exception_after_a_change(tool):
    module = build_module(tool, SOURCE, "--sig=Solver(int)")
    names = "counts_first counts_inside stores_first gives_up gives_up_on_data gathers"
    for name in [*names.split(), "cleans_up", "launches"]:
        solver = module.Solver(2)
        getattr(solver, name)(1)
        assert np.isfinite(solver.look(0))
        assert "failed midway" not in raised(getattr(solver, name), 0), name
        assert "failed midway" in raised(solver.look, 0), name
        assert "failed midway" in raised(getattr, solver, "steps"), name


def test_a_store_through_an_argument_that_a_field_views(tool):
    source = """
        class Viewer:
            def __init__(self, x):
                self.x = x

            def spoil(self, y, n):
                y[0] = 10
                assert n > 0
    """
    module, x = (
        build_module(tool, source, "--sig=Viewer(f8[:])", "--sig=Viewer.spoil(f8[:], int)"),
        np.ones(2),
    )
    viewer = module.Viewer(x)
    assert "AssertionError" in raised(viewer.spoil, x, 0)
    assert "failed midway" in raised(getattr, viewer, "x")
