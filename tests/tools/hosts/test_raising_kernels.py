"""A kernel's exception ends the host function that launched it."""

import numpy as np
from modules import build_module, raised

SOURCE = """
    import numpy as np
    from numba import cuda

    class Negative(ValueError):
        pass

    @cuda.jit(OPTIONS)
    def relax(u):
        i = cuda.grid(1)
        if u[i] < 0:
            raise Negative(f"density {u[i]}")
        u[i] *= 0.5

    def converge(u):
        d = cuda.to_device(u)
        while np.abs(d.copy_to_host()).max() > 0.3:
            relax[1, len(u)](d)
        return d.copy_to_host()

    def give_up(u):
        d = cuda.to_device(u)
        if u[0] > 0:
            relax[1, len(u)](d)
            raise RuntimeError("it did not converge")
        return d.copy_to_host()

    def gather(u, places):
        if u[0] > 0:
            u[:] = u[places]
            raise RuntimeError("it is gathered")

    def count(u, launches):
        for _ in range(3):
            relax[1, len(u)](u)
            launches[0] += 1

    class Solver:
        def __init__(self, u):
            self.u = cuda.to_device(u)

        def step(self):
            relax[1, len(self.u)](self.u)
"""
SIGNATURES = "converge(f8[:])", "give_up(f8[:])", "gather(f8[:], i8[:])", "Solver(f8[:])"
GOOD, BAD = np.array([1.0, 0.5]), np.array([1.0, -2.5])


def built(tool, options):
    flags = [f"--sig={each}" for each in SIGNATURES]
    return build_module(tool, SOURCE.replace("OPTIONS", options), *flags)


def test_the_first_exception_is_the_calls_own(tool):
    for options in "", "debug=True, opt=False":
        module = built(tool, options)
        bystander = module.Solver(GOOD)
        for call in module.converge, module.give_up, lambda u, m=module: m.Solver(u).step():
            assert raised(call, BAD).startswith("Negative: density -2.5 (at ")
            assert module.converge(GOOD).tolist() == [0.25, 0.125]
        assert raised(module.gather, GOOD.copy(), np.array([0, 7])).startswith("IndexError")
        assert raised(module.give_up, GOOD).startswith("RuntimeError: it did not converge")
        bystander.step()
        assert bystander.u.tolist() == [0.5, 0.25]
        assert issubclass(module.Negative, ValueError)


def test_nothing_follows_a_kernel_that_is_being_debugged(tool):
    source = SOURCE.replace("OPTIONS", "debug=True, opt=False")
    module = build_module(tool, source, "--sig=count(f8[:], i8[:])")
    launches = module.to_device(np.zeros(1, np.int64))
    assert raised(module.count, module.to_device(BAD), launches).startswith("Negative")
    assert launches.copy_to_host()[0] == 0
