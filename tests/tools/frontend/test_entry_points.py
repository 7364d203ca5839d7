"""Which entry points are compiled, with which types, and under which C names."""

import re

from tools.programs import expect_error, listed, run, write

HEAD = "import numpy as np\nfrom numba import cuda, float32, njit, vectorize\n"
SCALE = f"""{HEAD}
@cuda.jit
def scale(x, a):
    x[0] *= a

@cuda.jit("void(int32[:])")
def clear(x):
    x[0] = 0
"""
NESTED = f"""{HEAD}
def make(radius, gain=2):
    if radius < 0:
        raise ValueError("negative")
    width = 2 * radius + 1

    @cuda.jit
    def kernel(out):
        out[0] = width * gain

    return kernel

class Solver:
    @staticmethod
    @cuda.jit
    def reset(out):
        out[0] = 1

    def build(self, debug):
        if debug:
            return None
        steps = self.steps

        def step(out):
            out[cuda.grid(1)] = steps

        self.kernel = cuda.jit(step)
"""


def c_functions(tool, *flags):
    tool("main.py", "-o", "k.cubin", *flags)
    return re.findall(r"pyk_status k_(\w+)(?<!_dl)\(pyk_launch", (tool.scratch / "k.h").read_text())


def test_signatures_select_and_name(tool):
    write(tool, {"main.py": SCALE})
    assert c_functions(tool, "--kernel", "clear") == ["clear"]
    signatures = [
        "scale(f4[:], f4)",
        "scale(float64[::1], float) -> None",
        "wide=clear(np.int64[:])",
    ]
    names = c_functions(tool, *(f"--sig={text}" for text in signatures))
    assert names == ["scale", "scale_f64_1c_f64", "wide"]


def test_mistakes_in_selection(tool):
    write(tool, {"main.py": SCALE + "N = 3\n@cuda.jit(device=True)\ndef helper(x):\n    return x"})
    for flag, status, *pieces in [
        ("--sig=scale(flaot32[:], f4)", 1, "--sig:1:7", "did you mean `float32`?"),
        ("--sig=scale(f4[:])", 1, "has 1 parameter", "--sig 'scale(float64[:], float64)'"),
        ("--sig=void(f4[:], f4)", 1, "--sig 'scale(f4[:], f4)'"),
        ("--sig=scale(f4[:], f4) -> f4", 1, "cannot return"),
        ("--sig=helper(f4)", 1, "is a device function"),
        ("--sig=scale(f4[:", 2, "never closed"),
        ("--sig=scale", 2, "NAME(TYPES)"),
        ("--kernel=scael", 1, "did you mean `scale`?"),
        ("--kernel=N", 1, "is a number"),
        ("--kernel=scale(f4[:], f4)", 2, "--sig 'scale(f4[:], f4)'"),
    ]:
        expect_error(tool, ["main.py", flag], *pieces, status=status)


def test_nested_kernels(tool):
    write(tool, {"main.py": NESTED})
    assert list(listed(tool, "main.py")) == ["make.kernel", "Solver.reset", "Solver.build.step"]
    expect_error(
        tool, ["main.py", "--sig=make.kernel(f8[:])"], "`radius` is a parameter", "-D make."
    )
    values, messages = run(tool, "main.py", "make.kernel", 1, "-D", "make.radius=3")
    assert values == [14] and "default for `gain`" in messages
    assert run(tool, "main.py", "k", 1, "-D", "k=make(1, 5)")[0] == [15]
    assert run(tool, "main.py", "Solver.reset", 1)[0] == [1]
    assert run(tool, "main.py", "Solver.build.step", 1, "-DSolver.build.self.steps=9")[0] == [9]


def test_a_nested_kernel_takes_the_values_of_real_calls(tool):
    for call in (
        "make(1, 5)",
        "if __name__ == '__main__':\n    make(1, gain=5)",
        "def f():\n    make(1, 5)",
    ):
        write(tool, {"main.py": NESTED + call})
        assert run(tool, "main.py", "make.kernel", 1)[0] == [15], call
    write(tool, {"main.py": NESTED + "def f(gain):\n    make(1, gain)"})
    expect_error(
        tool, ["main.py", "--sig=make.kernel(f8[:])"], "do not show one value", "-D make.gain"
    )


def test_host_code_under_an_unknown_decorator(tool):
    source = f"""{HEAD}import cluster
@cluster.task
def work(table):
    width = table.shape[1]
    @cuda.jit
    def inner(out):
        out[cuda.grid(1)] = width
    inner[1, 1](table)
"""
    write(tool, {"main.py": source})
    assert list(listed(tool, "main.py")) == ["work.inner"]
    assert run(tool, "main.py", "work.inner", 1, "-D", "work.width=3")[0] == [3]


def test_a_kernel_in_the_main_block(tool):
    source = f"""{HEAD}
if __name__ == "__main__":
    N = 6

    @cuda.jit
    def fill(out, *values):
        out[0] = N * len(values)

    fill[1, 1](np.zeros(1), 1, 2.5)
"""
    write(tool, {"main.py": source})
    expect_error(tool, ["main.py"], "--kernel __main__.fill")
    signature = "__main__.fill(float64[::1], Tuple((int64, float64)))"
    assert listed(tool, "main.py")["__main__.fill"]["signatures"] == [signature]
    assert run(tool, "main.py", "__main__.fill", 1, "(1, 2, 3)")[0] == [18]


def test_kernels_behind_wrappers_and_conditions(tool):
    source = f"""{HEAD}import os, profiler
class lazy:
    def __init__(self, function):
        self.function = function
    def __getitem__(self, shape):
        return cuda.jit(self.function)[shape]

@lazy
def wrapped(out):
    out[cuda.grid(1)] = 1

@profiler.timed
@cuda.jit
def timed(out):
    out[0] = 2

if os.environ.get("GPU"):
    @cuda.jit
    def optional(out):
        out[0] = 3
else:
    def optional(out):
        raise RuntimeError

@profiler.kernel
def doubtful(out):
    out[cuda.grid(1)] = 4
"""
    write(tool, {"main.py": source})
    names = ["wrapped", "timed", "optional", "doubtful"]
    assert list(listed(tool, "main.py")) == names
    for value, name in enumerate(names, 1):
        values, messages = run(tool, "main.py", name, 1)
        assert values == [value] and ("-Wunknown-decorator" in messages) == (name == "doubtful")


def test_list_shows_every_kind(tool):
    source = f"""{HEAD}
@cuda.jit
def annotated(x: float32[:, ::1], n: int, y: "int16[:]"):
    pass

@vectorize(["float32(float32)"], target="cuda")
def double(x):
    return 2 * x

@cuda.reduce
def total(a, b):
    return a + b

@njit
def norm(x):
    return x[0]
"""
    write(tool, {"main.py": source})
    entries = listed(tool, "main.py")
    signatures = ["annotated(float32[:, ::1], int64, int16[:])"]
    place = {"file": "main.py", "line": 5}
    assert entries["annotated"] == {
        "name": "annotated",
        "kind": "kernel",
        **place,
        "signatures": signatures,
    }
    assert [e["kind"] for e in entries.values()] == ["kernel", "ufunc", "reduction", "function"]
    assert entries["double"]["signatures"] == ["double(float32) -> float32"]
    assert entries["total"]["suggested"] == "total(float64, float64)"
    expect_error(tool, ["main.py"], "--sig 'total(float64, float64)'")


def test_the_suggested_signature_compiles(tool):
    source = f"""{HEAD}from numba.cuda.random import xoroshiro128p_uniform_float32 as uniform
particle = np.dtype([("mass", "f4")])

@cuda.jit(device=True)
def corner(block, k):
    return block[k, 0]

@cuda.jit
def k(volume, order, n, scale, states, bounds, counts, wave, mirrored, image, people):
    i = cuda.grid(1)
    low, high = bounds
    rows, columns = image.shape
    if i < n and not mirrored:
        wave[i] = corner(volume[i], order[i] + 1) * 1j / scale
        cuda.atomic.add(counts, (i, 0), uniform(states, i) * low * high * people[i].mass)
"""
    write(tool, {"main.py": source})
    suggested = (
        "k(float64[:, :, :], int64[:], int64, float64, xoroshiro128p_type[:], UniTuple(float64, 2),"
        " float64[:, :], complex128[:], boolean, float64[:, :], particle[:])"
    )
    expect_error(tool, ["main.py"], f"--sig '{suggested}'")
    tool("--check", "main.py", "--sig", suggested)


def test_suggestions_follow_tuples_and_inner_functions(tool):
    source = f"""{HEAD}
@cuda.jit
def k(matrix, x, weights):
    def row_sum(values, row):
        return values[row, 0] * x[columns[row]]

    columns, data, scale = matrix
    x[0] = row_sum(weights, 0) + data[0, 1] * scale
"""
    write(tool, {"main.py": source})
    suggested = "k(Tuple((int64[:], float64[:, :], float64)), float64[:], float64[:, :])"
    expect_error(tool, ["main.py"], f"--sig '{suggested}'")
    tool("--check", "main.py", "--sig", suggested)


def test_suggestions_follow_conversions_and_wrappers(tool):
    source = f"""{HEAD}
import numpy as np

def logged(function):
    return lambda *args, **kwargs: function(*args, **kwargs)

@cuda.jit
def k(x):
    x[0, 0] = 1

@logged
def f(x, **options):
    k[1, 1](cuda.to_device(np.ascontiguousarray(x).astype(np.float32)))
"""
    write(tool, {"main.py": source})
    assert "--sig 'f(float64[:, :])'" in tool("--list", "main.py").stdout
    tool("--check", "main.py", "--sig", "f(float64[:, :])")


def test_source_as_people_save_it(tool):
    source = "from numba import cuda\n\f\n@cuda.jit\ndef größe(int):\n\tint[0] = 1  # é"
    for encoded in [
        source.encode("utf-8-sig"),
        source.replace("\n", "\r\n").encode(),
        f"# -*- coding: latin-1 -*-\n{source}".encode("latin-1"),
    ]:
        tool.write("données d'été/k.py", encoded)
        assert run(tool, "données d'été/k.py", "größe", 1)[0] == [1]
    tool.write("wide.py", source.encode("utf-16"))
    expect_error(tool, ["wide.py"], "UTF-16")


def test_a_signature_cannot_leave_out_a_parameter_that_follows_a_default(tool):
    tool.write("k.py", "def f(a, b=2, *, c):\n    return a + c\n")
    stderr = tool("k.py", "--sig", "f(float32[:])", status=1).stderr
    assert "this signature has 1 parameter, but `f` has 3" in stderr
