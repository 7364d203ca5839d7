"""Where the kind of an array decides the result, and the simulator has no such kind."""

import numpy as np
from modules import build_module, raised
from tools.programs import write

KERNELS = """
import cupy
import numpy as np
from numba import cuda

@cuda.jit
def twice_into(out, a):
    out[cuda.grid(1)] = 2 * a[cuda.grid(1)]

@cuda.jit
def twice(a, out):
    out[cuda.grid(1)] = 2 * a[cuda.grid(1)]

@cuda.jit
def running(a, out):
    for i in range(1, len(a)):
        out[i] = a[i - 1] + a[i]

@cuda.jit
def strided(a, out):
    for i in range(cuda.grid(1) + 1, len(a), cuda.gridsize(1)):
        out[i] = a[i - 1] + a[i]

@cuda.jit
def cleared_first(a, out):
    out[cuda.grid(1)] = 0
    out[cuda.grid(1)] += a[cuda.grid(1)]
"""


def source_of(parameters, *lines):
    return KERNELS + "\n    ".join([f"def f({parameters}):", *lines]) + "\n"


def error_of(tool, source, signature):
    write(tool, {"k.py": source})
    message = tool("--check", "k.py", f"--sig={signature}", status=1).stderr
    assert message.count("error:") == 1
    return message


def test_an_unknown_kind_that_matters_is_refused(tool):
    for made in "x", "x * 2", "np.zeros_like(x)", "np.ones(3) if x[0] else cupy.ones(3)":
        for launch in "twice_into[1, 3]", "running[1, 1]", "cleared_first[1, 3]":
            source = source_of("x", f"y = {made}", f"{launch}(y, y)", "return y")
            assert "`device_array(TYPE)`" in error_of(tool, source, "f(float64[:])")


def test_what_is_computed_has_the_kind_of_its_source(tool):
    source = source_of(
        "x",
        "ys = x.astype(cupy.float32), np.sqrt(x * x), cupy.asarray(x) + 0, np.ones(3) * 5",
        "for y in ys:",
        "    twice_into[1, 3](y, y)",
        "return ys",
    )
    x = np.arange(3.0)
    for kind, factor in ("device_array", 2), ("host_array", 1):
        found = build_module(tool, source, f"--sig=f({kind}(float64[:]))").f(x)
        for y, wanted in zip(found, [factor * x, factor * x, 2 * x, [5] * 3], strict=True):
            np.testing.assert_array_equal(y, wanted)


def test_numpy_works_on_a_copy_of_numbas_array(tool):
    source = source_of(
        "n",
        "d = cuda.to_device(np.ones(n))",
        "seen, roots, view = np.asarray(d), np.sqrt(d), np.reshape(d, n)",
        "twice_into[1, n](roots, roots)",
        "twice_into[1, n](view, view)",
        "return seen, roots, d.copy_to_host()",
    )
    assert np.array(build_module(tool, source, "--sig=f(int)").f(2))[:, 0].tolist() == [1, 1, 2]


def test_conversions_copy_all_but_a_device_array(tool):
    for convert in "cupy.asarray", "cuda.to_device":
        source = source_of("x", f"d = {convert}(x)", "twice[1, 2](d, d)", "return d.sum()")
        for declared, left in ("{}", 1), ("host_array({})", 1), ("device_array({})", 2):
            x = np.ones(2)
            assert build_module(tool, source, f"--sig=f({declared.format('f8[:]')})").f(x) == 4
            assert x.tolist() == [left] * 2


def test_a_store_that_only_a_device_array_would_keep(tool):
    source = source_of("x, out", "twice[1, 2](x, cupy.asarray(out))")
    assert "only if it passes a device array" in error_of(tool, source, "f(f8[:], f8[:])")


def test_an_overlap_that_shows_only_in_the_call(tool):
    source = source_of("x, k", "twice_into[1, 2](x[k : k + 2], x[:2])")
    module, x = build_module(tool, source, "--sig=f(f8[:], int)"), np.arange(8.0)
    assert "whose kind is not known" in raised(module.f, x, 1) and x[1] == 1
    module.f(x, 2)
    assert x[:4].tolist() == [0, 1, 0, 2]


def test_one_thread_does_not_race(tool):
    module = build_module(tool, source_of("x, n", "strided[1, n](x, x)"), "--sig=f(f8[:], int)")
    x = np.ones(4)
    assert "whose kind is not known" in raised(module.f, x, 1)
    module.f(x, 4)
    assert x.tolist() == [1, 2, 2, 2]


def test_columns_were_never_numpys(tool):
    source = source_of("x", "twice_into[1, len(x)](x[:, 1], x[:, 0])")
    x = np.arange(6.0).reshape(3, 2)
    build_module(tool, source, "--sig=f(f8[:, ::1])").f(x)
    assert x[:, 1].tolist() == [0, 4, 8]


def test_numpy_arguments_that_the_caller_makes_overlap(tool):
    signature, x = "--sig=f(f8[:], f8[:])", np.arange(4.0)
    module = build_module(tool, source_of("a, b", "twice[1, len(a)](a, b)"), signature)
    assert "overlap" in raised(module.f, x[:-1], x[1:])
    module.f(x, x)
    assert x.tolist() == [0, 2, 4, 6]
    module = build_module(tool, source_of("a, b", "running[1, 1](a, b)"), signature)
    assert "overlap" in raised(module.f, x, x)


def test_a_kernel_of_the_module_copies_back_in_turn(tool):
    signatures = [f"--sig={name}(f8[:], f8[:])" for name in ("twice", "twice_into")]
    module, x = build_module(tool, KERNELS, *signatures), np.ones(2)
    module.twice[1, 2](x, x)
    module.twice_into[1, 2](x, x)
    assert x.tolist() == [2, 2]


def test_a_kind_is_no_part_of_the_interface(tool):
    write(tool, {"k.py": source_of("x", "twice[1, 2](x, x)")})
    for declared in "{}", "host_array({})", "device_array({})":
        array = declared.format("f8[:]")
        tool("k.py", f"--sig=f({array})", f"--sig=twice({array}, {array})", "--report=k.json")
        tool("--check", "k.py", "--sig=f(f8[:])", "--sig=twice(f8[:], f8[:])", "--check-abi=k.json")


def test_cupy_is_known_by_any_import(tool):
    imports = (
        "from cupy import ones",
        "ones = cupy.ones",
        "try:\n    import cupy as xp\nexcept ImportError:\n    import numpy as xp\nones = xp.ones",
    )
    body = "b = ones(n)", "running[1, 1](b, b)", "return b"
    sources = [f"{source_of('n', *body)}{text}\n" for text in imports]
    sources.append(source_of("n", "import cupy as cp", "ones = cp.ones", *body))
    for source in sources:
        np.testing.assert_array_equal(build_module(tool, source, "--sig=f(int)").f(4), [1, 2, 3, 4])


def test_questions_about_the_kind(tool):
    questions = (
        "isinstance(a, np.ndarray), isinstance(a, cupy.ndarray), type(a) == np.ndarray, "
        "cuda.is_cuda_array(a), hasattr(a, 'get'), hasattr(a, 'copy_to_host'), "
        "hasattr(a, '__cuda_array_interface__'), cuda.to_device(a) is a"
    )
    arrays = "np.ones(n), cupy.ones(n), cuda.device_array(n)"
    source = source_of("n", f"return [({questions}) for a in ({arrays})]")
    assert np.int8(build_module(tool, source, "--sig=f(int)").f(2)).tolist() == [
        [1, 0, 1, 0, 0, 0, 0, 0],
        [0, 1, 0, 1, 1, 0, 1, 1],
        [0, 0, 0, 1, 0, 1, 1, 1],
    ]


def test_a_kind_that_depends_on_the_path(tool):
    start = "a = np.ones(2)", "if on_gpu:", "    a = cuda.to_device(a)"
    for use in "cuda.to_device(a)", "np.asarray(a)", "a if cuda.is_cuda_array(a) else a.copy()":
        source = source_of("on_gpu", *start, f"b = {use}", "twice[1, 2](b, b)", "return a, b")
        assert "separate variables" in error_of(tool, source, "f(bool)")
    source = source_of("on_gpu", *start, "b = cuda.to_device(a)", "twice[1, 2](b, b)", "return b")
    module = build_module(tool, source, "--sig=f(bool)")
    np.testing.assert_array_equal([module.f(False), module.f(True)], 2)
