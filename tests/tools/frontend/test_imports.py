"""Imports of other files, and of modules that are not there."""

import os
import subprocess
import sys
import textwrap

import numpy as np
from modules import build_module
from tools.programs import expect_error, expect_unknown, expect_values, listed, write, write_reader

PACKAGE = {
    "pkg/__init__.py": "from .base import A\nfrom . import settings\nsettings.B += 1",
    "pkg/base.py": "A = 1",
    "pkg/settings.py": "B = 20",
    "pkg/listed.py": "__all__ = ['C', '_D']\nC, _D, A = 3, 4, -1",
    "pkg/unlisted.py": "from math import *\nE, _D = 5, -1",
    "pkg/sub/__init__.py": "",
    "pkg/sub/deep.py": "from ..base import A\nF = A + 5",
    "pkg/bare/loose.py": "from ..sub.deep import F\nG = F + 1",
    "pkg/first.py": "H = 8\nfrom . import second\nJ = second.I + 1",
    "pkg/second.py": "from .first import H\nI = H + 1",
}
IMPORTS = """
import pkg.sub.deep
import pkg.bare.loose as loose
from pkg import A, settings
from pkg.listed import *
from pkg.unlisted import *
from ..first import J as renamed
"""
READS = ["A", "settings.B", "C", "_D", "E", "pkg.sub.deep.F", "loose.G", "renamed", "sqrt(4.0)"]


def test_packages_mean_what_python_makes_them_mean(tool):
    write(tool, {**PACKAGE, "pkg/sub/plain.py": f"{IMPORTS}print({', '.join(READS)})"})
    command = [sys.executable, "-B", "-m", "pkg.sub.plain"]
    printed = subprocess.check_output(command, cwd=tool.scratch, text=True)
    expected = dict(zip(READS, map(float, printed.split()), strict=True))
    expect_values(tool, IMPORTS, expected, path="pkg/sub/main.py")


def test_search_order_and_namespace_packages(tool):
    files = {"app/a.py": "V = 1", "inc/a.py": "V = -1", "inc/b.py": "V = 2", "env/b.py": "V = -2"}
    write(tool, {**files, "env/c.py": "V = 3", "inc/ns/d.py": "V = 4", "env/ns/e.py": "V = 5"})
    expected = {"a.V": 1, "b.V": 2, "c.V": 3, "ns.d.V": 4, "ns.e.V": 5}
    source, env = "import a, b, c, ns.d, ns.e", {**os.environ, "PYTHONPATH": "nowhere:env"}
    expect_values(tool, source, expected, "-I", "inc", path="app/main.py", env=env)


def test_a_script_extends_its_own_path(tool):
    write(tool, {"lib/a.py": "V = 1", "more/b.py": "V = 2", "c.py": "V = 3"})
    source = """
        import os, sys
        from pathlib import Path
        sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), os.pardir, "lib"))
        sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "more"))
        sys.path.append("..")
        import a, b, c
    """
    expect_values(tool, source, {"a.V": 1, "b.V": 2, "c.V": 3}, path="app/main.py")


def test_a_cycle_works_from_either_end(tool):
    write(tool, {"other.py": "from main import N\ndef twice():\n    return 2 * N"})
    expect_values(tool, "from other import twice\nN = 4", {"twice()": 8})


def test_a_broken_module_matters_only_when_needed(tool):
    write(tool, {"broken.py": "N = (1,\n", "good.py": "import broken\nM = 2"})
    expect_values(tool, "from good import M", {"M": 2})
    expect_unknown(tool, "from broken import N", "N", "broken.py:1:5", "never closed")


def test_a_missing_module_is_never_guessed_at(tool):
    expect_unknown(tool, "import settings", "settings.N", "-I DIR", "-D settings.N=")
    fallback = "try:\n    from settings import N\nexcept ImportError:\n    N = 16"
    expect_unknown(tool, fallback, "N", "`settings` is not on the import path")
    flag = "try:\n    import fast\n    ON = True\nexcept ImportError:\n    ON = False"
    expect_unknown(tool, flag, "ON", "`fast`")
    source = "import settings\nfrom absent.deep import config\nM = settings.N + config.K"
    expect_values(tool, source, {"M": 5}, "-D", "settings.N=2", "-D", "config.K=3")


def test_kernels_are_found_behind_optional_imports(tool):
    write(tool, {"constants.py": "N = 7"})
    source = """
        try:
            from installed.constants import N
        except ImportError:
            from constants import N
        try:
            import cupy
            from numba import cuda as gpu
            HAVE_GPU, SAME = cupy.is_available(), 1
        except Exception:
            gpu, HAVE_GPU, SAME = None, False, 1
        if HAVE_GPU:
            HALF = cupy.float32(0.5)

            @gpu.jit(device=True)
            def scaled(x):
                return x * HALF
    """
    expect_values(tool, source, {"N": 7, "SAME": 1, "scaled(4)": 2})


def test_an_unread_star_import_may_replace_data(tool):
    expect_unknown(tool, "N = 3\nfrom absent import *", "N", "--assume-unchanged N")
    expect_values(tool, "from absent import *\nN = 3", {"N": 3})
    expect_unknown(tool, "from absent import *", "N", "from absent import *")


def test_the_help_names_the_folder_of_a_missing_module(tool):
    write(tool, {"my project/src/shared/__init__.py": "N = 4", "my project/tools.py": "M = 5"})
    for module, name, folder in [("shared", "N", "my project/src"), ("tools", "M", "my project")]:
        path, source = "my project/scripts/main.py", f"from {module} import {name}"
        write_reader(tool, path, source, [name])
        expect_error(tool, [path, "--sig", "reader(float64[:])"], f"`-I '{folder}'`")
        expect_values(tool, source, {name: 4 + (name == "M")}, "-I", folder, path=path)


def test_a_large_package_is_read_only_when_needed(tool):
    write(tool, {f"large/part{i}.py": "" for i in range(60)})
    write(
        tool,
        {"large/__init__.py": "import shared\nshared.READ = 1\nN = 9", "shared.py": "READ = 0"},
    )
    source = "import large, shared\nunused = large.N"
    expect_values(tool, source, {"shared.READ": 0})
    expect_values(tool, source, {"unused": 9})
    factory = "from numba import cuda\ndef make():\n    return cuda.jit(lambda: None)"
    write(tool, {"large/part0.py": factory, "made.py": "import large.part0 as p\nk = p.make()"})
    tool("--check", "made.py")


def test_imported_kernels_are_compiled_only_by_name(tool):
    kernel = "from numba import cuda\n@cuda.jit('void(int32[:])')\ndef k(x):\n    x[0] = 1"
    write(tool, {"other.py": kernel, "main.py": "import other\nfrom other import k"})
    expect_error(tool, ["main.py"], "only imports kernels", "--kernel k")
    assert listed(tool, "main.py", "--kernel", "other.k")["other.k"]["file"] == "other.py"


LAZY = {
    "lazy/__init__.py": "",
    "lazy/config.py": "THREADS, SCALE = 32, 3.0",
    "lazy/kernels.py": """
from numba import cuda
import numpy as np
from . import config
WEIGHTS = np.zeros(4)
WEIGHTS[:] = config.THREADS / 32

@cuda.jit
def scale(x, factor):
    i = cuda.grid(1)
    if i < len(x):
        x[i] *= factor * WEIGHTS[i]
""",
    "lazy/helpers.py": "def shifted(x):\n    from .offsets import ONE\n    return x + ONE",
    "lazy/offsets.py": "ONE = 1",
    "lazy/unused.py": "from . import config\nconfig.SCALE = -1.0",
    "lazy/api.py": """
import numpy as np
from lazy import config

def run(x, plot=False):
    import logging, lazy.helpers
    from .kernels import scale as kernel
    if plot:
        import matplotlib.pyplot as plt
        from . import unused
    logging.info("starting")
    out = lazy.helpers.shifted(x)
    kernel[1, config.THREADS](out, config.SCALE)
    return out

class Solver:
    def __init__(self):
        self.x = np.ones(3)

    def step(self):
        from lazy import offsets
        self.x += offsets.ONE
        return self.x
""",
}


def test_a_function_imports_what_it_needs(tool):
    write(tool, LAZY)
    api, flags = tool.scratch / "lazy/api.py", ("--sig=run(f8[:])", "--sig=Solver()", "-w")
    module = build_module(tool, api, *flags, "-MD", "-MF", "k.d")
    assert module.run(np.arange(4.0)).tolist() == ((np.arange(4.0) + 1) * 3).tolist()
    assert module.Solver().step().tolist() == [2, 2, 2]
    inputs = (tool.scratch / "k.d").read_text()
    assert "kernels.py" in inputs and "offsets.py" in inputs and "unused.py" not in inputs
    module = build_module(tool, api, *flags, "-D", "offsets.ONE=5")
    assert module.Solver().step().tolist() == [6, 6, 6]


def test_a_function_cannot_use_what_it_fails_to_import(tool):
    write(tool, {"sizes.py": "N = 1\ndef grow():\n    global N\n    N += 1\ninput(grow)"})
    write(
        tool,
        {
            "known.py": "N = 1\nTABLE = [1]",
            "patch.py": "import known\nknown.N = known.TABLE[0] = 2",
        },
    )
    patching = "if len(x) > 5:\n        import patch\n    N = known."
    for lines, *words in (
        (patching + "N", "patch.py", "imported inside a function"),
        (patching + "TABLE[0]", "patch.py", "imported inside a function"),
        ("from absent import N", "`absent` is not on the import path", "-I"),
        ("from sizes import N", "N` is not known at compile time"),
        ("from sizes import M as N", "has no attribute `M`"),
        (
            "try:\n        import absent\n        N = 1\n    except ImportError:\n        N = 2",
            "`try`",
        ),
        ("from sizes import *", "`import *`"),
    ):
        tool.write("main.py", f"import known\ndef f(x):\n    {lines}\n    return x + N\n")
        expect_error(tool, ["main.py", "--sig=f(f8[:])"], *words)


def test_an_import_may_fail_because_of_the_module_that_it_runs(tool):
    guarded = "try:\n    import absent\nexcept ImportError:\n    pass"
    files = {"needy.py": "import absent", "outer.py": "import needy", "guarded.py": guarded}
    write(tool, {**files, "raising.py": "raise ImportError('not here')"})
    attempt = "try:\n    import {}\n    N = 1\nexcept ImportError:\n    N = 2\n"
    for name in "needy", "outer", "raising":
        tool.write("main.py", f"{attempt.format(name)}def f():\n    return N\n")
        expect_error(tool, ["main.py", "--sig=f()"], "`N` is not known at compile time")
        tool.write(
            "main.py", f"def f():\n{textwrap.indent(attempt.format(name), '    ')}    return N\n"
        )
        expect_error(tool, ["main.py", "--sig=f()"], "a `try` whose import may fail")
    expect_values(tool, attempt.format("guarded"), {"N": 1})
