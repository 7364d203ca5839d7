"""What array functions are turned into, as --explain, the header and the stub tell it."""

import re

import numpy as np
from array_calls import Functions
from harness import ROOT, TESTS, Launcher, SkipError
from modules import build_module


def explained(tool, path, signature, *flags):
    stderr = tool(path, "--sig", signature, "--explain", "-o", "f.cubin", *flags).stderr
    return " ".join(
        line for line in stderr.splitlines() if ": note: " in line or ": warning: " in line
    )


def test_chains_and_their_reductions_store_nothing(tool):
    source = tool.write(
        "f.py", "import numpy as np\ndef f(a, b):\n    return np.abs(a * 2 - b).sum(0)\n"
    )
    signature = "f(float32[:, :], float32[:])"
    remarks = explained(tool, source, signature)
    assert "is stored" not in remarks and remarks.count("one step") == 1
    assert "is stored" in explained(tool, source, signature, "-fno-fuse")


def kernels_of(tool, body, signature):
    source = tool.write("f.py", f"import numpy as np\ndef f(x):\n    {body}\n")
    ptx = tool(source, "--sig", signature, "--emit=ptx", "-arch=sm_90").stdout
    return ptx.split(".entry ")[1:]


def test_reductions_of_one_array_share_a_pass(tool):
    alone, together = (
        kernels_of(tool, f"return {results}", "f(float32[::1])")
        for results in ("x.sum()", "x.min(), x.max(), x.sum()")
    )
    reading = [
        [kernel for kernel in each if "ld.global.nc" in kernel] for each in (alone, together)
    ]
    assert len(reading[0]) == len(reading[1]) == 1


def test_a_running_sum_is_one_kernel(tool):
    assert len(kernels_of(tool, "return np.cumsum(x)", "f(float32[:])")) == 1


def test_equal_steps_share_their_kernels(tool):
    step = "x = x + (np.roll(x, 1) - x) / x.max(); "
    few, many = (kernels_of(tool, step * n + "return x", "f(float32[:])") for n in (4, 40))
    assert len(few) == len(many)


def test_the_nearest_neighbour_loop_is_parallel_and_tiled(tool):
    path, signature = ROOT / "bench" / "array_functions.py", "Classifier.label(float32[:, :])"
    remarks = explained(tool, path, signature)
    assert "iterations of this loop are independent" in remarks and "is tiled" in remarks
    assert remarks.count("is stored") == 1 and "warning" not in remarks
    assert "cannot be captured" not in (tool.scratch / "f.h").read_text()


def test_fastmath_lets_a_float_sum_go_parallel(tool):
    path, signature = TESTS / "kernels" / "planning" / "loops.py", "ordered(float32[:])"
    assert "runs in order" in explained(tool, path, signature)
    assert "are independent" in explained(tool, path, signature, "--use_fast_math")


def remarks_on_loop(tool, decorator, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    source = (
        f"import numpy as np\nfrom numba import njit, prange\n{decorator}\ndef f(a, k):\n{body}"
    )
    return explained(tool, tool.write("f.py", source), "f(int64[:], int64[:])")


def test_prange_is_a_promise_only_where_numba_takes_it_as_one(tool):
    moves = "for i in prange(len(k)):", "    a[k[i]] = i"
    for decorator in "", "@njit(parallel=True)":
        assert "are independent" in remarks_on_loop(tool, decorator, *moves)
    for decorator in "@njit", "@njit(parallel=False)":
        assert "keeps their order" in remarks_on_loop(tool, decorator, *moves)
    a, k = np.zeros(1, np.int64), np.zeros(300, np.int64)
    nested = "for j in prange(len(a)):", "    for i in prange(len(k)):", "        a[j + k[i]] = i"
    remarks_on_loop(tool, "@njit(parallel=True)", *nested)
    Launcher(tool, tool.scratch / "f.py", ["-freverse-rounds"]).call("f", a, k)
    assert a[0] == len(k) - 1


def test_a_prange_with_no_dependence_to_prove_stays_parallel(tool):
    red_cells = (
        "for i in prange(1, len(a) - 1):",
        "    if i % 2:",
        "        a[i] = a[i - 1] + a[i + 1]",
    )
    assert "runs in order" not in remarks_on_loop(tool, "", *red_cells)


def test_a_number_whose_type_depends_on_the_path_does_not_tie_a_loop(tool):
    for start, update in (
        ("0", "t += max(k[i], 0)"),
        ("0", "t += np.int32(k[i])"),
        ("0", "t = max(t, k[i])"),
        ("1e30", "t = min(t, np.float32(k[i]))"),
    ):
        lines = f"t = {start}", f"for i in range(len(k)): {update}", "a[0] = 7 // t"
        assert "are independent" in remarks_on_loop(tool, "", *lines), update


def test_an_extreme_that_is_returned_exactly_does_not_tie_a_loop(tool):
    x = np.float32(np.random.default_rng(0).random(5000)) + 1
    for start, test in ("limit", "<"), ("limit", "<="), ("limit", ">"), ("1e308", "<="):
        source = (
            f"def f(x, limit):\n    best, found = {start}, False\n    for i in range(len(x)):\n"
            f"        if x[i] {test} best:\n            best, found = x[i], True\n"
            "    return best, found\n"
        )
        module, python = build_module(tool, source, "--sig=f(f4[:], float)", "-Werror"), {}
        exec(source, python)
        for limit in 0.1, 1.1, 2.1, float(x.min()), float(x.min()) - 1e-12:
            with np.errstate(over="ignore"):
                assert list(map(float, module.f(x, limit))) == list(
                    map(float, python["f"](x, limit))
                )


def test_counts_are_added_atomically(tool):
    for loop in "prange", "range":
        lines = f"for i in {loop}(len(k)):", "    a[k[i]] += 1"
        assert "runs in order" not in remarks_on_loop(tool, "", *lines)
        ptx = tool("f.py", "--sig", "f(int64[:], int64[:])", "--emit=ptx", "-arch=sm_90").stdout
        assert re.search(r"(atom|red)\.[a-z.]*add\.[us]64", ptx)
        counts, labels = np.zeros(8, np.int64), np.arange(200_000) % 8
        Launcher(tool, tool.scratch / "f.py").call("f", counts, labels)
        assert np.array_equal(counts, np.bincount(labels))


def test_a_serial_loop_is_told_with_its_line_its_reason_and_its_speed(tool):
    def milliseconds(*lines):
        remarks = remarks_on_loop(tool, "", "i = 1", *lines)
        assert re.search(r"f.py:6:\d+: warning: .* single GPU thread, because", remarks)
        return int(re.search(r"roughly (\d+) ms for each million iterations", remarks)[1])

    loop = "for i in range(1, len(a)):"
    cheap = milliseconds(loop, "    a[i] += a[i - 1]")
    assert 2 * cheap < milliseconds(loop, "    a[i] += int(np.exp(np.sin(a[i - 1])))")
    assert milliseconds("while i < len(a):", "    a[i] = 0", "    i += 1")
    search = "i = len(a) - 1", "while i > 0 and a[i] > 0:", "    i //= 2", "return i"
    assert "warning" not in remarks_on_loop(tool, "", *search)


def test_the_header_says_when_a_function_waits(tool):
    explained(tool, TESTS / "kernels" / "planning" / "loops.py", "relax(float64[:], float64)")
    assert "cannot be captured" in (tool.scratch / "f.h").read_text()


def test_reversed_iterations_show_a_race_in_a_prange(tool):
    if tool.target != "cpu":
        raise SkipError("only the CPU has an order of threads")
    loop = "for i in prange(1, len(a)):\n        a[i] = a[before[i]]"
    source = tool.write("f.py", f"from numba import prange\ndef f(a, before):\n    {loop}\n")
    for flags, expected in ([], [0, 0, 0, 0]), (["-freverse-rounds"], [0, 0, 1, 2]):
        a = np.arange(4)
        Launcher(tool, source, flags).call("f", a, a - 1)
        assert a.tolist() == expected


def test_a_function_that_does_nothing_has_a_valid_stub(tool):
    source = tool.write("k.py", "def f(a):\n    pass\n")
    assert Functions(tool, source, "--sig", "f(float64[:])").start("f", np.ones(2)) == []
    tool(source, "--sig", "f(float64[:])", "-o", "gpu.cubin")
    tool.execute("cc", "-std=c99", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "gpu.c")


def test_comparisons_that_a_type_decides_draw_no_warning(tool):
    """The stub sizes each result, and `Functions` builds it with -Wextra -Werror."""
    forms = "{0} < {1}", "{1} <= {0}", "{0} <= {1}", "{1} < {0}", "min({0}, {1}) == {0}"
    forms += "max({0}, {1}) == {0}", "min({1}, {0}) == {0}", "max({1}, {0}) == {0}"
    dtypes = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 32, 64)]
    source = "import numpy as np\n"
    for dtype in dtypes:
        limits = [f"np.{dtype}({x})" for x in (np.iinfo(dtype).min, np.iinfo(dtype).max)]
        tests = [form.format("n", limit) for limit in limits for form in forms]
        sizes = ", ".join(f"np.ones(1 + int({test}))" for test in tests)
        source += f"def of_{dtype}(n):\n    return {sizes}\n"
    signatures = [word for dtype in dtypes for word in ("--sig", f"of_{dtype}({dtype})")]
    library, python = Functions(tool, tool.write("k.py", source), *signatures), {}
    exec(source, python)
    for dtype in dtypes:
        for n in np.array([np.iinfo(dtype).min, 1, np.iinfo(dtype).max], dtype):
            shapes = [result.shape for result in library.start(f"of_{dtype}", n)]
            assert shapes == [result.shape for result in python[f"of_{dtype}"](n)], n
