"""Runs the benchmarks; docs/performance.md explains them.

    run.py PYK2CUBIN [compile] [scaling] [launch] [kernels] [held_out] [as_written] [unseen]
           [losses] [python] [solver] [small] [arrays] [scientific] [programs] [everyday]
           [sources] [ufuncs]

All need nvcc. `launch` also needs a GPU, and the rest CuPy, PyTorch, JAX and numba-cuda.

BENCH_FLAGS in the environment adds compiler options, such as -fno-coarsen, to the parts from
`kernels` on. BENCH_NUMBA=0 leaves numba-cuda out of the tables from `kernels` to `losses`.
call_times.py lists the variables of `scientific`, `programs` and `everyday`.
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

from compile_times import time_compiles, time_scaling

HERE = Path(__file__).resolve().parent


def time_launch(compiler: Path, folder: Path) -> bool:
    cubin, program = folder / "kernels.cubin", folder / "launch"
    subprocess.run([compiler, HERE / "kernels.py", "-o", cubin, "-arch=native"], check=True)
    sources = [str(HERE / "launch.c"), str(cubin.with_suffix(".c"))]
    subprocess.run(["nvcc", "-O2", f"-I{folder}", *sources, "-lcuda", "-o", program], check=True)
    return subprocess.run([program, cubin], check=False).returncode == 0


def late(module: str, function: str, *first: str) -> Callable[[Path, Path], bool]:
    """Imported only when it runs, so that the other benchmarks need no CuPy."""
    return lambda *rest: bool(getattr(importlib.import_module(module), function)(*first, *rest))


def main() -> int:
    parts: dict[str, Callable[[Path, Path], bool]] = {
        "compile": time_compiles,
        "scaling": time_scaling,
        "launch": time_launch,
        "kernels": late("kernel_times", "time_kernels", "kernels"),
        "held_out": late("kernel_times", "time_kernels", "held_out"),
        "as_written": late("kernel_times", "time_kernels", "as_written"),
        "unseen": late("kernel_times", "time_kernels", "unseen"),
        "losses": late("kernel_times", "time_kernels", "losses"),
        "python": late("python_times", "time_python_launches"),
        "solver": late("solver_times", "time_solver"),
        "small": late("kernel_times", "time_small_launches"),
        "arrays": late("array_times", "time_arrays"),
        "scientific": late("call_times", "time_calls", "scientific"),
        "programs": late("call_times", "time_calls", "programs"),
        "everyday": late("call_times", "time_calls", "everyday"),
        "sources": late("source_times", "time_sources"),
        "ufuncs": late("ufunc_times", "time_ufuncs"),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no benchmark called {unknown.pop()}")
    succeeded = True
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            try:
                succeeded &= parts[name](options.compiler.resolve(), Path(folder))
            except Exception:
                traceback.print_exc()
                succeeded = False
        print(flush=True)
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
