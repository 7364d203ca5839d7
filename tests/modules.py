"""Builds a source as a shared library and imports its Python module, or runs it under Numba's
simulator."""

import importlib.util
import os
import pickle
import sys
import tempfile
import textwrap
from pathlib import Path

import numpy as np
from harness import TESTS

SIMULATE = """
import pickle, runpy, sys, types
from modules import outcomes
scope = runpy.run_path(sys.argv[1])
pickle.dump(outcomes(scope, types.SimpleNamespace(**scope)), open(sys.argv[2], "wb"))
"""


def load_module(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def build_module(tool, source, *flags):
    """`source` is a path or a text."""
    folder = Path(tempfile.mkdtemp(dir=tool.scratch))
    if isinstance(source, str):
        source = tool.write(folder / "source.py", textwrap.dedent(source))
    target = ["-arch=native"] if tool.target == "cuda" else ["--target=cpu"]
    tool(
        source, "-o", folder / "libk.so", "--python", folder / "k.py", "--prefix=k", *target, *flags
    )
    return load_module(folder / "k.py")


def plain(value):
    """With a NumPy array for each array of any kind."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return np.array(value.copy_to_host() if hasattr(value, "copy_to_host") else value)


def outcomes(scope, module):
    """What each function of `scope` that is named `use*` gives for the module, or raises."""
    found = {}
    for name, use in scope.items():
        if name.startswith("use"):
            try:
                found[name] = plain(use(module))
            except (
                AssertionError,
                ArithmeticError,
                AttributeError,
                LookupError,
                RuntimeError,
                ValueError,
            ) as error:
                found[name] = f"{type(error).__name__}\n{error}"
    return found


def simulated_outcomes(tool, path):
    environment = {**os.environ, "NUMBA_ENABLE_CUDASIM": "1", "PYTHONPATH": str(TESTS)}
    answer = tool.scratch / "outcomes.pickle"
    tool.execute(sys.executable, "-c", SIMULATE, path, answer, env=environment)
    return pickle.loads(answer.read_bytes())


def assert_alike(found, wanted, what):
    if isinstance(wanted, str) or isinstance(found, str):
        kinds = [str(x).partition("\n")[0] for x in (found, wanted)]
        assert kinds[0] == kinds[1], f"{what}: {found!r}, not {wanted!r}"
    elif isinstance(wanted, dict):
        assert list(found) == list(wanted), what
        for key in wanted:
            assert_alike(found[key], wanted[key], f"{what} {key}")
    elif isinstance(wanted, list):
        for i, pair in enumerate(zip(found, wanted, strict=True)):
            assert_alike(*pair, f"{what}[{i}]")
    elif wanted.dtype.kind in "fc":
        np.testing.assert_allclose(found, wanted, 1e-5, 1e-7, err_msg=what, strict=True)
    else:
        np.testing.assert_array_equal(found, wanted, err_msg=what, strict=True)


def raised(call, *arguments):
    try:
        call(*arguments)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    raise AssertionError("it raised nothing")
