"""What a message advises must work, so these tests follow it."""

import re
import shlex

import numpy as np
from tools.programs import expect_error, listed

HEAD = "import numpy as np\nfrom numba import cuda\n"


def paste(tool, source, *words):
    """Compiles with the --sig that the error offers, as a shell reads it. Returns both."""
    tool.write("k.py", source)
    message = tool("--check", "k.py", *words, status=1).stderr
    option = shlex.split(re.search(r"--sig '.*", message)[0])
    assert not tool("--check", "k.py", *option).stderr
    return option[1], message


def test_suggestions_know_records(tool):
    source = f"""{HEAD}from collections import namedtuple
from typing import Tuple
Mesh = namedtuple("Mesh", "points count spare")
ONLY_MASS = np.dtype([("mass", "f4")])
BODY = np.dtype([("mass", "f4"), ("spin", "f4")])

@cuda.jit
def k(hits, columns, mesh, bodies, pair, out, mode="fast"):
    gain, slot = pair
    hit = hits[slot]
    out[hit["cell"]] = hit["energy"] * hit.place[2] * hit.source.age * gain
    if mode == "fast":
        for i in range(mesh.count):
            out[i] = columns["x"][i] + mesh.points[i, 0] + bodies[i].mass * bodies[i].spin
"""
    signature, message = paste(tool, source)
    assert signature == (
        'k(from_dtype([("energy", float64), ("place", (float64, (3,))),'
        ' ("source", [("age", float64)]), ("cell", int64)])[:], from_dtype([("x", float64)])[:],'
        " Mesh(float64[:, :], int64, float64), BODY[:], Tuple((float64, int64)), float64[:])"
    )
    assert "a guess for `hits`, `columns`, `mesh`, `pair`, `out`;" in message


def test_listed_signatures_can_be_pasted(tool):
    source = f"""{HEAD}from numba import from_dtype, types
def padded():
    return from_dtype(np.dtype([("a", "u1"), ("b", "f8"), ("c", "U2", (3,))], align=True))

@cuda.jit((types.Tuple((padded()[:], types.int8)), types.Array(types.int8, 1, "C", readonly=True)))
def k(rows, table):
    rows[0][0].b = table[0]
"""
    tool.write("k.py", source)
    (signature,) = listed(tool, "k.py")["k"]["signatures"]
    pasted = shlex.split(f"--sig '{signature}'")
    assert tool("k.py", "--emit=ir", *pasted).stdout == tool("k.py", "--emit=ir").stdout


def test_a_file_of_plain_numpy(tool):
    source = """import numpy as np
def greet(name):
    print("hello", name)

def centre(points, scale: np.float32):
    return (points - points.mean(axis=0)) * scale

def project(matrix, x):
    return np.sum(matrix @ x)
"""
    signature, message = paste(tool, source)
    assert signature == "centre(float64[:, :], float32)" and "cuda.jit" not in message
    entries = listed(tool, "k.py")
    assert list(entries) == ["centre", "project"] and entries["centre"]["guessed"] == ["points"]
    tool("--check", "k.py", "--sig", entries["project"]["suggested"])
    assert "(guessed: matrix, x)" in tool("--list", "k.py").stdout


def test_a_file_stands_for_its_type(tool):
    tool.write(
        "k.py", f"{HEAD}@cuda.jit\ndef k(image, pair, n):\n    pair[0][0].id = image[n, n]\n"
    )
    (tool.scratch / "run-1").mkdir()
    np.save(tool.scratch / "run-1/0.npy", np.zeros((2, 3), ">u2", "F"))
    np.save(tool.scratch / "my rows.npy", np.zeros(2, [("id", "i4")]))
    np.save(tool.scratch / "n.npy", np.int8(1))
    option = '--sig=k(./run-1/0.npy, Tuple(("my rows.npy", n.npy)),n.npy)'
    written = 'k(uint16[::1, :], Tuple((from_dtype([("id", int32)])[::1], int8)), int8)'
    assert listed(tool, "k.py", option)["k"]["signatures"] == [written]
    tool("k.py", option, "-o", "k.cubin", "-MD", "-MF", "k.d")
    inputs = (tool.scratch / "k.d").read_text()
    assert "run-1/0.npy" in inputs and r"my\ rows.npy" in inputs
    tool.write("text.npy", "1, 2, 3, 4, 5, 6, 7")
    for name, problem in [("absent.npy", "No such file"), ("text.npy", "not a .npy file")]:
        expect_error(tool, ["k.py", f"--sig=k(f4, {name}, i4)"], "--sig:1:7", problem, status=2)


def test_a_kernel_that_was_meant_to_run_once(tool):
    source = "def dot(a, b):\n    return (a * b).sum()\n"
    tool.write("k.py", f"{HEAD}@cuda.jit\n{source}")
    expect_error(tool, ["k.py", "--sig=dot(f4[:], f4[:])"], "remove `@cuda.jit`")
    tool.write("k.py", HEAD + source)
    tool("--check", "k.py", "--sig=dot(f4[:], f4[:])")
    tool.write("k.py", f"{HEAD}@cuda.jit\ndef k(a):\n    return a[cuda.grid(1)]\n")
    expect_error(tool, ["k.py", "--sig=k(f4[:])"], "help: store results")


def test_a_kernel_that_is_a_method(tool):
    method = "    @cuda.jit\n    def clear(self):\n        self.cells[cuda.grid(1)] = 0\n"
    tool.write("k.py", f"{HEAD}class Grid:\n{method}")
    expect_error(tool, ["k.py"], "`@staticmethod`", "`@dataclass`")
    static = method.replace("self.", "").replace("self", "cells")
    assert paste(tool, f"{HEAD}class Grid:\n    @staticmethod\n{static}")[0].endswith(
        "(float64[:])"
    )
    declared = (
        "import dataclasses, numba\n@dataclasses.dataclass\nclass Grid:\n    cells: numba.f4[:]\n"
    )
    assert paste(tool, HEAD + declared + method)[0] == "Grid.clear(Grid)"


def test_real_names_are_not_taken_for_misspelt_ones(tool):
    calls = [f"np.{name}" for name in dir(np)] + [f"x.{name}" for name in dir(np.ndarray)]
    calls += ["cuda.to_device", "cuda.list_devices", "np.sqtr"]
    body = "".join(f"    {call}(x)\n" for call in calls if "._" not in call)
    tool.write("k.py", f"{HEAD}def f(x):\n{body}")
    messages = tool("--check", "k.py", "--sig=f(f8[:])", status=1).stderr
    assert re.findall(r"did you mean `(.*)`", messages) == ["sqrt"]


def test_only_work_on_one_thread_draws_a_warning(tool):
    source = """from numba import prange
def steps(u, v, n):
    for _ in range(n):
        for i in range(1, len(u)):
            v[i] = u[i - 1]
        u[:] = v * 0.5

def total(x):
    s = 0.0
    for i in range(len(x)):
        s += x[i]
    return s
"""
    tool.write("k.py", source)
    stepping = ["--check", "k.py", "--sig=steps(f8[:], f8[:], int)"]
    assert not tool(*stepping).stderr
    assert "the work inside it is parallel" in tool(*stepping, "--explain").stderr
    warning = tool("--check", "k.py", "--sig=total(f8[:])").stderr
    assert "on a single GPU thread" in warning and "`numba.prange`" in warning
    tool.write("k.py", source.replace("in range(len(x))", "in prange(len(x))"))
    assert not tool("--check", "k.py", "--sig=total(f8[:])").stderr
