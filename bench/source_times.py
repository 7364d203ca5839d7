"""The additions of sources.py as a share of the rate of a copy."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy as cp
from compiled import compiled
from kernel_times import gpu_us
from ufunc_times import COUNT, copy_rate

HERE = Path(__file__).resolve().parent
BLOCK = 256


def launches(compiler: Path, folder: Path, a: Any, b: Any) -> list[Callable[[], Any]]:
    """Each returns the sum."""
    array, out = f"{a.dtype}[:]", cp.zeros_like(a)
    flags = ["--kernel", "as_ufunc", "--sig", f"as_function({array}, {array})"]
    flags += ["--sig", f"as_kernel({array}, {array}, {array})"]
    module = compiled(compiler, HERE / "sources.py", folder / a.dtype.name, flags)
    return [
        lambda: module.as_ufunc(a, b),
        lambda: module.as_function(a, b),
        lambda: module.as_kernel[a.size // BLOCK, BLOCK](a, b, out) or out,
    ]


def time_sources(compiler: Path, folder: Path) -> bool:
    """Prints the table, and returns whether every result agreed with CuPy's."""
    rate, agree = copy_rate(importlib.import_module("torch")), True
    print(f"{'% of copy rate':18}{'ufunc':>11}{'function':>11}{'kernel':>11}")
    for dtype in "uint8", "float32":
        a, b = (cp.random.random(COUNT, dtype=cp.float32).view(dtype) for _ in range(2))
        shares = ""
        for launch in launches(compiler, folder, a, b):
            agree &= bool(cp.array_equal(launch(), a + b))
            shares += f"{100 * 3 * a.nbytes / rate / gpu_us(launch):11.0f}"
        print(f"{dtype:18}{shares}{'' if agree else '  WRONG'}", flush=True)
    return agree
