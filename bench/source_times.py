"""The additions of sources.py as a share of the rate of a copy."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy as cp
from kernel_times import gpu_us
from stub import Stub, c_argument
from ufunc_times import COUNT, copy_rate

HERE = Path(__file__).resolve().parent
BLOCK = 256


def launches(compiler: Path, folder: Path, arrays: list[Any]) -> list[Callable[[], None]]:
    dtype = arrays[0].dtype
    array, short = f"{dtype}[:]", f"{dtype.kind}{8 * dtype.itemsize}"
    flags = ["--kernel", "as_ufunc", "--sig", f"as_function({array}, {array})"]
    flags += ["--sig", f"as_kernel({array}, {array}, {array})"]
    (folder / short).mkdir()
    stub = Stub(compiler, HERE / "sources.py", folder / short, flags)
    dense = [c_argument("pyk_any_1c", x) for x in arrays]
    strided = [c_argument("pyk_any_1s", x) for x in arrays[:2]]
    return [
        lambda: stub.call(f"as_ufunc_{short}_{short}", None, *dense),
        lambda: stub.call("as_function", None, *strided, dense[2]),
        stub.launcher("as_kernel", ([arrays[0].size // BLOCK], [BLOCK]), arrays),
    ]


def time_sources(compiler: Path, folder: Path) -> bool:
    """Prints the table, and returns whether every result agreed with CuPy's."""
    rate, agree = copy_rate(importlib.import_module("torch")), True
    print(f"{'% of copy rate':18}{'ufunc':>11}{'function':>11}{'kernel':>11}")
    for dtype in "uint8", "float32":
        a, b, out = (cp.random.random(COUNT, dtype=cp.float32).view(dtype) for _ in range(3))
        shares = ""
        for launch in launches(compiler, folder, [a, b, out]):
            out.fill(0)
            shares += f"{100 * 3 * a.nbytes / rate / gpu_us(launch):11.0f}"
            agree &= bool(cp.array_equal(out, a + b))
        print(f"{dtype:18}{shares}{'' if agree else '  WRONG'}", flush=True)
    return agree
