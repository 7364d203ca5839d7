"""Wall time and peak memory from source to cubin, beside nvcc. Needs no GPU."""

import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 15


def run_once(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return 1000 * (time.perf_counter() - start)


def peak_megabytes(command: list[str]) -> float:
    """The largest resident size of the process or of any one that it starts.

    A child starts with its parent's peak, so a fresh and small interpreter does the measuring.
    """
    measure = (
        "import os, sys; child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ);"
        "print(os.wait4(child, 0)[2].ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-S", "-c", measure, *command])) / 1024


def first_kernel(source: Path, start_of_kernel: str, folder: Path) -> Path:
    text = source.read_text()
    second = [match.start() for match in re.finditer(start_of_kernel, text, re.MULTILINE)][1]
    path = folder / f"saxpy{source.suffix}"
    path.write_text(text[:second])
    return path


def compare(name: str, compiler: Path, python: Path, twin: Path, folder: Path) -> None:
    output = ["-o", str(folder / "timed.cubin"), "-arch=sm_90"]
    commands = [str(compiler), str(python), *output], ["nvcc", "-cubin", str(twin), *output]
    rounds = [[run_once(command) for command in commands] for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    memory = peak_megabytes(commands[0])
    print(f"{name:16}{ours:11.1f}{theirs:11.1f}{theirs / ours:11.1f}{memory:11.0f}")


def time_compiles(compiler: Path, folder: Path) -> bool:
    print(f"{'compile, ms':16}{'pyk2cubin':>11}{'nvcc':>11}{'times':>11}{'our MB':>11}")
    python, twin = HERE / "kernels.py", HERE / "kernels.cu"
    one = first_kernel(python, r"^@cuda", folder), first_kernel(twin, r"^KERNEL", folder)
    compare("saxpy", compiler, *one, folder)
    compare("twelve kernels", compiler, python, twin, folder)
    return True


HEAD = "import math\nfrom numba import cuda\n"
KERNEL = """
@cuda.jit("void(float32[:, :], float32[:], int64)")
def kernel{n}(a, out, r):
    i = cuda.grid(1)
    if i >= out.size:
        return
    total = out[i]
"""
STEP = """
    for k in range(-r, r + {n}):
        if 0 <= i + k < a.shape[0]:
            total += a[i + k, {n}]
    if total > a[i, i % r]:
        total = math.sqrt(total)
    out[i] = total
"""


def synthetic(folder: Path, kernels: int, steps: int) -> Path:
    bodies = (
        KERNEL.format(n=k) + "".join(STEP.format(n=k + s) for s in range(steps))
        for k in range(kernels)
    )
    path = folder / f"synthetic{kernels}x{steps}.py"
    path.write_text(HEAD + "".join(bodies))
    return path


def repeated(folder: Path, statement: str, array: str, count: int) -> list[str]:
    path = folder / f"repeated{len(statement)}x{count}.py"
    body = f"    {statement}\n" * count
    path.write_text(f"import numpy as np\ndef f(u, c):\n{body}    return u\n")
    return [str(path), "--sig", f"f({array}, float32)"]


def scaled_programs(folder: Path) -> dict[str, list[list[str]]]:
    """The arguments that compile each program, and one that is ten times as large."""
    stencil = "u[1:-1, 1:-1] += c * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])"
    roll = "u = u + c * (np.roll(u, 1) - u) / u.max()"
    return {
        "100 kernels": [[str(synthetic(folder, n, 2))] for n in (100, 1000)],
        "a kernel of 600 lines": [[str(synthetic(folder, 1, n))] for n in (100, 1000)],
        "50 stencils": [repeated(folder, stencil, "float32[:, :]", n) for n in (50, 500)],
        "50 rolls": [repeated(folder, roll, "float32[:]", n) for n in (50, 500)],
    }


def time_scaling(compiler: Path, folder: Path) -> bool:
    """Our own stages, which end where LLVM begins, on a program and on one ten times as large."""
    print(f"{'our stages':24}{'ms':>9}{'MB':>7}{'x10 ms':>9}{'x10 MB':>8}{'time':>7}{'memory':>8}")
    for name, programs in scaled_programs(folder).items():
        commands = [[str(compiler), *words, "--emit=ir", "-o", "/dev/null"] for words in programs]
        ms = [min(run_once(command) for _ in range(3)) for command in commands]
        mb = [peak_megabytes(command) for command in commands]
        ratios = f"{ms[1] / ms[0]:7.1f}{mb[1] / mb[0]:8.1f}"
        print(f"{name:24}{ms[0]:9.0f}{mb[0]:7.0f}{ms[1]:9.0f}{mb[1]:8.0f}{ratios}")
    return True
