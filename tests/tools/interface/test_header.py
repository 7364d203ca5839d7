"""Names and constants in the header, and what a stub embeds."""

import json

import numpy as np
from harness import TESTS, Launcher

STRICT = "-Wall", "-Wextra", "-pedantic", "-Werror"
RELEASED = TESTS / "hosts" / "released"


def run_program(tool, body, before=""):
    """As C and as C++, with the stub."""
    tool.write(
        "main.c", f'#include <stdio.h>\n{before}#include "k.h"\nint main(void) {{ {body} }}\n'
    )
    outputs = set()
    for compiler in ("cc", "-std=c99"), ("c++", "-x", "c++"):
        tool.execute(*compiler, *STRICT, "main.c", "k.c", "-x", "none", "k.o", "-lm", "-o", "main")
        outputs.add(tool.execute("./main").stdout)
    (output,) = outputs
    return output


def test_names_keep_their_case_and_greek_is_spelt_out(tool):
    tool(RELEASED / "names.py", "--target=cpu", "-o", "k.o")
    header = (tool.scratch / "k.h").read_text()
    assert "pyk_f64_1c_ro X, pyk_f64_1c x, double mu, double Sigma, int64_t N," in header
    body = """double in = 2, out = 0;
        pyk_f64_1c_ro X = {&in, 1};
        pyk_f64_1c x = {&out, 1};
        k_scale_p_tuple p;
        p.sigma_ = 10, p.sigma = 100, p.Deltat = 1000;
        k_scale(pyk_1d(1, 1, NULL), X, x, 3, 4, N, p);
        printf("%g", out);"""
    assert float(run_program(tool, body, "#define N 5\n")) == (2 - 3) * 4 + 5 + 10 + 2 * 100 + 3000


def test_a_report_from_the_first_release_still_passes(tool):
    """The JSON files were written by that release, with `--check --report`."""
    sources = json.loads((RELEASED / "report.json").read_text())["files"]
    names = [entry["file"] for entry in sources]
    tool("--check", "--target=cpu", "-O0", *names, "--check-abi", "report.json", cwd=RELEASED)
    flags = "--check", "--target=cpu", "-O0", "@results.options", "--check-abi=results.json"
    tool("results.py", *flags, cwd=RELEASED)


CONSTANTS = """
import enum
from collections import namedtuple
import numpy as np
from numba import cuda
ω = 1 / 0.6
BLOCK, TINY, HUGE, FAR = 128, np.float32(0.1), -(2**40), -np.inf
SHAPE, MIXED, TITLE = (3, 4), (1, 2.5), 'a "b" */ ??/'
GRID = namedtuple("Grid", "nx dx")(64, 0.5)
TABLE = (np.arange(6).reshape(2, 3) / 7).T
ROOTS = np.array([1j, 2 - 1j], np.complex64)
class Mode(enum.IntEnum):
    FAST = 1
    EXACT = 4
@cuda.jit("void(f8[:])")
def sync(x):
    x[0] = ω
"""


def test_constants(tool):
    source = tool.write("k.py", CONSTANTS)
    names = "ω BLOCK TINY HUGE FAR SHAPE MIXED TITLE GRID TABLE ROOTS Mode".split()  # noqa: SIM905
    tool(source, "--target=cpu", "-o", "k.o", *(f"--constant={name}" for name in names))
    values = {"__name__": "k"}
    exec(CONSTANTS.partition("@cuda")[0].replace("from numba import cuda", ""), values)
    pairs = {"omega": "ω", "TINY": "TINY", "HUGE": "HUGE", "FAR": "FAR", "SHAPE[1]": "SHAPE[1]"}
    pairs |= {"MIXED_1": "MIXED[1]", "GRID_dx": "GRID.dx", "TABLE[2][1]": "TABLE[2, 1]"}
    pairs |= {"ROOTS[1].im": "ROOTS[1].imag", "Mode_EXACT": "Mode.EXACT"}
    prints = "".join(f'printf("%.17g\\n", (double)k_{name});' for name in pairs)
    body = f"static char room[k_BLOCK * k_GRID_nx]; {prints}"
    body += 'printf("%d %s", (int)sizeof room, k_TITLE);'
    *numbers, last = run_program(tool, body).split("\n")
    assert list(map(float, numbers)) == [float(eval(x, values)) for x in pairs.values()]
    assert last == f"{128 * 64} {values['TITLE']}"


def test_what_cannot_be_a_constant(tool):
    source = tool.write("k.py", f"import os\nN = int(os.environ['N'])\nload = 1\n{CONSTANTS}")
    for name, words in {
        "N": "is not known at compile time",
        "absent": "has no `absent`",
        "sync": "which C cannot have",
        "load": "something else is called `k_load`",
    }.items():
        assert words in tool(source, "--check", "--target=cpu", "--constant", name, status=1).stderr


TABLES = """
import numpy as np
from numba import cuda
LARGE, MEDIUM = np.arange(50_001) / 7, (np.arange(9_001) * 7 % 251).astype(np.int16)
@cuda.jit("void(i8[::1], f8[::1])")
def look_up(places, out):
    i = cuda.grid(1)
    out[i] = LARGE[places[i]] + MEDIUM[places[i] % len(MEDIUM)] + LARGE[7]
def total(places):
    return np.sort(LARGE[places])
"""


def test_a_large_table_is_stored_once(tool):
    flags = "--kernel=look_up", "--sig=total(i8[:])", "-arch=sm_80", "-arch=sm_90", "--keep"
    tool(tool.write("k.py", TABLES), "-o", "k.cubin", *flags)
    large = (np.arange(50_001) / 7).tobytes()
    assert (tool.scratch / "k.c").read_text().count("static const char pyk_table") == 2
    assert large in (tool.scratch / "k.cubin").read_bytes()
    assert ", ".join(map(str, large)) in (tool.scratch / "k.image0.ptx").read_text()


def test_large_tables_reach_the_gpu_in_cubins_and_in_ptx(tool):
    tool.need_gpu()
    source, places = tool.write("k.py", TABLES), np.array([0, 1, 9000, 50_000])
    for flags in (), ("-arch=sm_75",):
        out = np.zeros(4)
        Launcher(tool, source, flags)("look_up", 1, 4, places, out)
        np.testing.assert_array_equal(out, places / 7 + places % 9001 * 7 % 251 + 1)
