"""Compiles a source, and imports the Python module that the compiler writes for it."""

import importlib.util
import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

EXTRA_FLAGS = shlex.split(os.environ.get("BENCH_FLAGS", ""))
ON_CPU = os.environ.get("BENCH_TARGET") == "cpu"


def compiled(compiler: Path, source: Path, folder: Path, flags: Sequence[str] = ()) -> Any:
    folder.mkdir(exist_ok=True)
    library, module = folder / f"lib{source.stem}.so", folder / f"{source.stem}.py"
    options = ["--target=cpu" if ON_CPU else "-arch=native", *flags, *EXTRA_FLAGS]
    subprocess.run([compiler, source, "-o", library, "--python", module, *options], check=True)
    spec = importlib.util.spec_from_file_location(f"compiled_{source.stem}", module)
    assert spec and spec.loader
    loaded = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


def numba_cuda() -> Any:
    np.__dict__["row_stack"] = np.vstack  # numba-cuda 0.30 asks for this, which NumPy 2.5 removed
    return importlib.import_module("numba.cuda")
