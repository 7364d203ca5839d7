"""The tables in tests/everyday/, and the paths that only large problems take."""

import numpy as np
from array_calls import E_TOO_SMALL, build_functions
from everyday.compare import check_table
from harness import Launcher


def test_masks(tool):
    check_table(tool, "masks")


def test_order(tool):
    check_table(tool, "order")


def test_counting(tool):
    check_table(tool, "counting")


def test_products(tool):
    check_table(tool, "products")


def test_arranging(tool):
    check_table(tool, "arranging")


def test_linear(tool):
    check_table(tool, "linear")


def test_spectra(tool):
    check_table(tool, "spectra")


def test_fourier(tool):
    check_table(tool, "fourier")


def test_scipy(tool):
    check_table(tool, "scipy")


def test_python(tool):
    check_table(tool, "python")


def test_the_radix_sort(tool):
    check_table(tool, "long", "-fradix-sort", rounds=[(0, 1), (3, 1), (9001, 1)])


def test_the_libraries(tool):
    tool.need_gpu()
    for name in "linear", "fourier", "factors":
        check_table(tool, name, "-flibraries", rounds=[(5, 2), (2, 5), (37, 30), (30, 37)])


def test_factors_of_larger_matrices(tool):
    check_table(tool, "factors", rounds=[(37, 30)])


def test_cupy_means_numpy(tool):
    source = """import cupy as cp
import numpy as np
from cupy.fft import rfft
host = np.arange(3.0)
WEIGHTS = cp.asarray(host)
host[0] = 9
def f(x):
    xp = cp.get_array_module(x)
    y = xp.sort(cp.asarray(x, cp.float64)) * WEIGHTS
    return cp.asnumpy(abs(rfft(y))) + cp.linalg.norm(y).get()
"""
    x = np.array([3.0, 1, 2])
    y = np.sort(x) * np.arange(3)
    found = Launcher(tool, tool.write("k.py", source)).call("f", x)
    np.testing.assert_allclose(found, abs(np.fft.rfft(y)) + np.linalg.norm(y))


def test_where_wraps_a_python_integer_that_does_not_fit(tool):
    """As NumPy does before 2.5, which raises instead."""
    source = "import numpy as np\ndef f(x):\n    return np.where(x > 0, x, 130)\n"
    x = np.array([1, -1], np.int8)
    found = Launcher(tool, tool.write("k.py", source)).call("f", x)
    wanted = np.where(x > 0, x, np.int64(130).astype(np.int8))
    np.testing.assert_array_equal(found, wanted, strict=True)


def test_masks_move_nothing_and_do_not_wait(tool):
    source = "def f(x, y, m):\n    y[m] = x[m] * 2\n    return x[m].mean(0)\n"
    tool(tool.write("k.py", source), "--sig=f(f4[:, :], f4[:, :], b1[:])", "-o", "k.cubin")
    assert "waits" not in (tool.scratch / "k.h").read_text().partition("/* f(")[2]


def test_results_whose_shape_depends_on_the_data(tool):
    library = build_functions(tool, {positive: "float64[:]", counted: "int64[:]"})
    x, n = np.array([1.0, -2, 3]), np.array([5, 2])
    assert library.measure("positive", [x])[0] == len(x)
    sizes = library.measure("counted", [n])
    assert sizes[0] == 0
    assert library.attempt("counted", [n], sizes)[0] == E_TOO_SMALL and sizes[0] == n.sum()
    assert b"needs room for 7 elements" in library.c.k_last_error()
    library.same_as_numpy(counted, n)
    library.same_as_numpy(positive, x)


def positive(x):
    return x[x > 0]


def counted(n):
    return np.arange(n.sum())


def test_the_report_names_the_libraries(tool):
    source = tool.write("k.py", "import numpy as np\ndef f(x):\n    return np.fft.fft(x)\n")
    tool(source, "--check", "--sig=f(c16[::1])", "-O0", "--report", "r.json")
    assert "cuFFT" in (tool.scratch / "r.json").read_text()
