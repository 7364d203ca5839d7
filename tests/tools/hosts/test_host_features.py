"""What Numba's simulator lacks, so NumPy gives the expected values."""

import copy
import inspect
import re
import sys
import textwrap
import time

import numpy as np
from harness import ROOT, TESTS
from modules import build_module, raised
from tools.programs import write

UFUNCS = """
    import numpy as np
    from numba import cuda, guvectorize, vectorize

    @vectorize(["float32(float32, float32)"], target="cuda")
    def hypot2(a, b):
        return a * a + b * b

    @guvectorize(["void(float32[:], float32[:], float32[:])"], "(n),(n)->()", target="cuda")
    def dot(a, b, out):
        out[0] = 0
        for i in range(len(a)):
            out[0] += a[i] * b[i]

    @cuda.reduce
    def larger(a, b):
        return max(a, b)

    def f(table, row):
        stream = cuda.stream()
        d = cuda.to_device(table, stream=stream)
        squares = hypot2(d, cuda.to_device(row), stream=stream)
        out = cuda.device_array(len(table), np.float32)
        dot(squares, row, out=out)
        return squares.copy_to_host(), dot(table, row), out.copy_to_host(), larger(out, init=-1)
"""


def test_ufuncs_gufuncs_and_reductions(tool):
    module = build_module(tool, UFUNCS, "--sig=f(float32[:, :], float32[:])")
    table, row = np.arange(12, dtype="f4").reshape(3, 4), np.float32([1, -2, 3, 0.5])
    squares = table**2 + row**2
    wanted = squares, table @ row, squares @ row, (squares @ row).max()
    for found, value in zip(module.f(table, row), wanted, strict=True):
        np.testing.assert_array_equal(found, value, strict=True)


def test_cupy_wins_over_its_stand_in(tool):
    source = """
        from numba import cuda
        try:
            import cupy
        except ImportError:
            class cupy:
                ndarray = False

        @cuda.jit
        def smooth(a, out):
            i = cuda.grid(1)
            if 0 < i < len(a) - 1:
                out[i] = a[i - 1] + a[i + 1]

        def f(x):
            a = cupy.asarray(x).astype(cupy.float32)
            out = cupy.empty(a.shape, dtype="f4")
            out[:] = cupy.nan
            smooth[1, 32](a, out)
            cupy.cuda.Stream.null.synchronize()
            return out.get(), float(cupy.nansum(out)), cupy.asnumpy(a)
    """
    out, total, a = build_module(tool, source, "--sig=f(int64[:])").f(np.arange(5))
    np.testing.assert_array_equal(out, np.float32([np.nan, 2, 4, 6, np.nan]), strict=True)
    assert total == 12 and a.tolist() == [0, 1, 2, 3, 4]


def test_try_around_what_cannot_raise(tool):
    source = """
        from numba import cuda

        def is_ready():
            try:
                if not cuda.is_available():
                    return False
                cuda.current_context()
                return True
            except Exception:
                return False

        def f(x):
            n = 1
            try:
                n += is_ready()
            except RuntimeError:
                n = 100
            else:
                n *= 3
            try:
                x[0] = n
            finally:
                n += 1
            return n
    """
    x = np.zeros(1)
    assert build_module(tool, source, "--sig=f(float64[:])").f(x) == 7 and x[0] == 6


def test_timers_and_events(tool):
    source = """
        import time
        import numpy as np
        from numba import cuda

        def f(x):
            start, end, began = cuda.event(), cuda.event(), time.time()
            start.record()
            times = np.zeros(3)
            for i in range(3):
                x += 1
                times[i] = time.perf_counter() - began
            end.record()
            return times, began, cuda.event_elapsed_time(start, end)
    """
    module, before = build_module(tool, source, "--sig=f(float64[:])"), time.time()
    times, began, milliseconds = module.f(np.zeros(100))
    assert before - 1e-3 <= began <= time.time() and times[0] >= 0 and (np.diff(times) >= 0).all()
    assert 0 <= milliseconds <= 1e3 * (time.time() - before)


def test_an_inner_kernel_alone_takes_the_numbers_around_it(tool):
    source = """
        from numba import cuda

        def run(x, gain: float):
            rows, cols = x.shape

            @cuda.jit
            def scale(a):
                i, j = cuda.grid(2)
                if i < rows and j < cols:
                    a[i, j] *= gain

            scale[(1, 1), (8, 8)](x)
    """
    module, x = build_module(tool, source, "--sig=run.scale(float64[:, :])"), np.ones((3, 3))
    names = list(inspect.signature(module.run_scale.model).parameters)[1:]
    module.run_scale[1, (8, 8)](x, *[{"rows": 1, "cols": 2, "gain": 5.0}[name] for name in names])
    assert x.tolist() == [[5, 5, 1], [1, 1, 1], [1, 1, 1]]


def test_copies_that_nothing_can_tell_cost_nothing(tool):
    source = """
        from numba import cuda

        @cuda.jit
        def square(a, out):
            out[cuda.grid(1)] = a[cuda.grid(1)] ** 2

        def f(x, steps):
            for _ in range(steps):
                d = cuda.to_device(x)
                out = cuda.device_array_like(d)
                square[len(x), 1](d, out)
                cuda.synchronize()
    """
    write(tool, {"k.py": source})
    tool("k.py", "--sig=f(float32[::1], int)", "-O1", "--keep")
    entries = sum(path.read_text().count(".entry") for path in tool.scratch.glob("*.ptx"))
    assert entries == 1 and "This waits" not in (tool.scratch / "k.h").read_text()


def test_a_result_that_the_data_chooses(tool):
    source = """
        import numpy as np

        def best(x):
            top = -1.0
            for _ in range(3):
                x = (x + 2) % 5
                if x[0] > top:
                    top, kept = x[0], x.copy()
            return kept

        def grown(x):
            y = x[:1]
            while y.sum() < 3:
                y = x + y[0]
            return y
    """
    module, scope = build_module(tool, source, "--sig=best(f8[:])", "--sig=grown(f8[:])"), {}
    exec(textwrap.dedent(source), scope)
    for name in "best", "grown":
        for x in np.arange(3.0), np.arange(4.0, 7):
            np.testing.assert_array_equal(getattr(module, name)(x), scope[name](x), strict=True)


def test_a_loop_of_small_launches_is_one_kernel(tool):
    source = ROOT / "examples/flow/solver.py", "--sig=Cavity(int, float, float)"
    assert "this loop runs as one kernel" in tool("--check", "--explain", *source).stderr
    fields = []
    for option in "-fresident-loops=2", "-fno-resident-loops":
        cavity = build_module(tool, *source, option).Cavity(11)
        cavity.run(5)
        fields.append(cavity.f)
    np.testing.assert_array_equal(*fields)


def test_string_options(tool):
    source = """
        def f(mode):
            return mode.lower() == "wrap", mode.upper().startswith("WR"), mode.endswith("P")
    """
    signatures = [f"--sig=f(literal({mode!r}))" for mode in ("Wrap", "clamP")]
    module, scope = build_module(tool, source, *signatures), {}
    exec(textwrap.dedent(source), scope)
    for mode in "Wrap", "clamP":
        assert module.f(mode) == scope["f"](mode)
    assert raised(module.f, "other").startswith("TypeError")


def test_progress_bars_are_left_out(tool):
    source = """
        from tqdm import trange
        from tqdm.auto import tqdm

        def f(n):
            total = sum(i for i in trange(n, desc="first"))
            with tqdm(total=n) as bar:
                for i in tqdm(range(n)):
                    total += i
                    bar.update(1)
            return total
    """
    assert build_module(tool, source, "--sig=f(int)").f(4) == 12


def test_what_a_list_cannot_follow_is_refused(tool):
    kernel = "from numba import cuda\n@cuda.jit\ndef bump(a):\n    a[0] += 1\n"
    sources = {
        "changed once it is in the list": """
            def f(n):
                d, seen = cuda.device_array(1), []
                for _ in range(n):
                    bump[1, 1](d)
                    seen.append(d)
                return seen
        """,
        "a later method could change": """
            class f:
                def __init__(self, n):
                    self.d, self.seen = cuda.device_array(n), []
                    for _ in range(n):
                        self.seen.append(self.d)
        """,
        "in two fields": """
            class f:
                def __init__(self, n):
                    self.first = []
                    self.second = self.first
                    self.first.append(n)
        """,
        "gets a second name": """
            class f:
                def __init__(self, n):
                    given = [n]
                    self.sizes = given
                    self.sizes.append(len(given))
        """,
    }
    for message, source in sources.items():
        write(tool, {"k.py": kernel + textwrap.dedent(source)})
        assert message in tool("--check", "k.py", "--sig=f(int)", status=1).stderr


def test_a_handle_in_python_takes_no_stores_and_no_copies(tool):
    source = "class C:\n    def __init__(self):\n        self._step = 1\n"
    instance = build_module(tool, source, "--sig=C()").C()
    assert raised(setattr, instance, "_step", 2).startswith("AttributeError")
    assert raised(copy.copy, instance).startswith("TypeError")


def test_a_result_that_is_still_none(tool):
    source = "def f(x):\n    found = None\n    if x[0]:\n        found = x * 2\n    return found\n"
    module = build_module(tool, source, "--sig=f(f8[:])")
    assert module.f(np.ones(1)) == 2 and "got None" in raised(module.f, np.zeros(1))


def test_listing_offers_host_code(tool):
    path = TESTS / "host_programs/solvers.py"
    assert "--sig 'Springs(float64[:], float64)'" in tool("--list", path).stdout
    source = "from numba import cuda\n@cuda.jit\ndef k(a):\n    a[0, 0] = 1\ndef run(x):\n"
    write(tool, {"k.py": source + "    k.forall(1)(cuda.to_device(x))\n"})
    assert "--sig 'run(float64[:, :])'" in tool("--check", "k.py", status=1).stderr


def test_what_is_left_out_cannot_be_compared(tool):
    for test in "log.level == logging.DEBUG", "log.level != 10", "log.level in (10, 20)":
        source = f"import logging\nlog = logging.getLogger()\ndef f(n):\n    return n + ({test})\n"
        write(tool, {"k.py": source})
        assert "is left out" in tool("--check", "k.py", "--sig=f(int)", status=1).stderr


def test_a_list_that_changes_during_a_loop_over_it(tool):
    for items, change in ("c.xs", "c.xs.pop()"), ("enumerate(c.xs)", "c.xs.append(9)"):
        source = f"""
            class C:
                def __init__(self):
                    self.xs = [1, 2, 3]

            def f(n):
                c, rounds = C(), 0
                for _ in {items}:
                    rounds += 1
                    if rounds == n:
                        {change}
                    if rounds == 3:
                        break
                return rounds
        """
        module = build_module(tool, source, "--sig=f(int)")
        assert module.f(0) == 3 and "changed size during a loop" in raised(module.f, 1)


def test_a_view_that_only_one_path_makes(tool):
    source = "def f(x, n):\n    return (x[n:] if n >= 0 else x) is x\n"
    module, x = build_module(tool, source, "--sig=f(f8[:], int)"), np.ones(3)
    assert module.f(x, -1) and not module.f(x, 1)
    assert "`is` could not tell" in raised(module.f, x, 0)


def test_results_that_are_fields_or_new_instances(tool):
    source = """
        import numpy as np

        class C:
            def __init__(self, n):
                self.u = np.zeros(n)

            def parts(self):
                return self.u[1:], self.u.copy()

            def bigger(self):
                return C(len(self.u) + 1)
    """
    instance = build_module(tool, source, "--sig=C(int)").C(3)
    assert [part.flags.writeable for part in instance.parts()] == [False, True]
    assert not hasattr(instance, "bigger")


def test_freeing_memory_does_nothing(tool):
    source = """
        import cupy
        from numba import cuda

        def f(n):
            a = cupy.ones(n)
            cupy.get_default_memory_pool().free_all_blocks()
            cupy.get_default_pinned_memory_pool().free_all_blocks()
            cuda.current_context().memory_manager.deallocations.clear()
            return a.sum()
    """
    assert build_module(tool, source, "--sig=f(int)").f(3) == 3


def test_arrays_print_as_in_numpy_but_for_padding(tool):
    source = """
        import numpy as np

        def f(n):
            a = np.arange(2 * n).reshape(2, n)
            print("a", a, f"and {a[0] > 2}!", np.arange(500 * n), np.zeros((0, 2)), "n=" + str(n))
            print(np.arange(500 * n).reshape(2, 10, -1))
            print(n / 8, 1e-10 * n, -3.0 * n, 1e20 * n, np.float32(0.1) * n, np.inf * n)
            print("{:>6}|{:6}|{:<3}|".format("step", "Δt", "long"), "%5s|%-5s|" % ("a", "b"))
    """
    write(tool, {"k.py": source})
    wanted = tool.execute(sys.executable, "-c", "import k; k.f(4)").stdout
    found = tool("run", "k.py", "f", "4", f"--target={tool.target}").stdout
    assert re.sub(r"(?<=[ \[]) +", "", found) == re.sub(r"(?<=[ \[]) +", "", wanted)


def test_a_field_that_is_being_built_shows_no_old_value(tool):
    source = """
        class Base:
            @property
            def count(self):
                return len(self.sizes)

        class C(Base):
            def fill(self):
                self.sizes = []
                self.sizes.append(self.count)

        def f():
            c = C()
            c.sizes = [1]
            c.fill()
            return c.sizes[0]
    """
    assert "no attribute 'sizes'" in raised(build_module(tool, source, "--sig=f()").f)


def test_views_that_is_could_not_tell_apart(tool):
    source = """
        def f(x, step):
            view = x[:1]
            for i in range(len(x) - 1):
                old, view = view, x[i * step :]
            return old is view

        class C:
            def __init__(self, x, start):
                self.whole, self.part = x, x[start:]

            def is_whole(self):
                return self.part is self.whole
    """
    module = build_module(tool, source, "--sig=f(f8[:], int)", "--sig=C(f8[:], int)")
    x = np.ones(4)
    assert not module.f(x, 1) and not module.C(x, 1).is_whole()
    assert all("`is` could not tell" in raised(call, x, 0) for call in (module.f, module.C))


def test_none_in_a_signature_takes_only_none(tool):
    source = "def f(x, weights=None):\n    return x if weights is None else x * weights\n"
    module, x = build_module(tool, source, "--sig=f(f8[:], none)"), np.arange(3.0)
    assert module.f(x).tolist() == [0, 1, 2]
    assert "compiled as None" in raised(module.f, x, x)
    module = build_module(tool, source, "--sig=f(f8[:], none)", "--sig=f(f8[:], f8[:])")
    assert module.f(x, x).tolist() == [0, 1, 4] and module.f(x, None).tolist() == [0, 1, 2]


def test_messages_of_exceptions_show_numbers_as_python_does(tool):
    source = """
        import numpy as np

        def f(x, value):
            if value == 1:
                raise ValueError(f"{x.shape} {x.dtype} {[value, 2]} {len(x) > 1} {len(x):+04d}%")
            if value == 2:
                raise ValueError("%d is under %5.2f, by %.1e" % (len(x), value, x[1]))
            if value == 3:
                raise ValueError(x[1] / 10)
            raise ValueError(f"{value} or {value:.1%} or {value:.3g}")

        def g(x):
            raise ValueError(f"{x} of {len(x)}: {[len(x) + i for i in range(8)]}")
    """
    module, scope = build_module(tool, source, "--sig=f(f4[:], float)", "--sig=g(f4[:])"), {}
    exec(textwrap.dedent(source), scope)
    x = np.arange(3, dtype="f4")
    for value in 1.0, 2.0, 3.0, 0.1, -0.0, 1 / 3, 1e-4, 1e-5, 1200.0, 1e15, 1e16, -np.inf, np.nan:
        assert f"{raised(scope['f'], x, value)} (" in raised(module.f, x, value).replace("f: ", "")
    assert "... of 3: [3, 4, 5, 6, 7, 8, 9, ...]" in raised(module.g, x)


def test_a_dataclass_is_a_handle_or_a_struct(tool):
    source = "import dataclasses\n@dataclasses.dataclass\nclass C:\n    n: int\n"
    write(tool, {"k.py": source + "def f(c):\n    return c.n\nclass Bare:\n    pass\n"})
    both = tool("--check", "k.py", "--sig=C(int)", "--sig=f(C)", status=1)
    assert "`C` is a handle" in both.stderr
    assert "give it an `__init__`" in tool("--check", "k.py", "--sig=Bare()", status=1).stderr


def test_an_exception_shows_a_value_that_may_be_none(tool):
    source = "def f(n):\n    raise ValueError(n if n > 0 else None)\n"
    module, scope = build_module(tool, source, "--sig=f(int)"), {}
    exec(source, scope)
    for n in 3, 0:
        assert raised(module.f, n).startswith(f"{raised(scope['f'], n)} (")


def test_an_entry_point_is_still_python_to_its_callers(tool):
    source = """
        def positive(x):
            return [value for value in x if value > 0]

        def twice(x):
            return positive(x) + positive(x)

        def evens(x, n):
            return [value for value in x if value > n]

        def joined(x, n):
            return evens(x, n) * 2
    """
    signatures = "positive(f8[:])", "twice(f8[:])", "joined(f8[:], i8)", "evens(f8[:], i8)"
    module = build_module(tool, source, *[f"--sig={each}" for each in signatures])
    x = np.array([1.0, -2, 3])
    assert module.positive(x).tolist() == module.evens(x, 0).tolist() == [1, 3]
    assert module.twice(x).tolist() == module.joined(x, 0).tolist() == [1, 3, 1, 3]
