"""Wall time and peak memory from source to a linkable object, beside nvcc. Needs no GPU."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 5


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


STENCIL = """
@cuda.jit("void(f4[:, ::1], f4[:, ::1], f4)")
def k{n}(a, out, s):
    j, i = cuda.grid(2)
    if 0 < i < a.shape[0] - 1 and j < a.shape[1]:
        out[i, j] = s * (a[i - 1, j] + a[i + 1, j]) + np.float32({n})
"""
STENCIL_TWIN = """
extern "C" __global__ void k{n}(float *a, float *out, float s, int n, int m) {{
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (0 < i && i < n - 1 && j < m)
    out[i * m + j] = s * (a[(i - 1) * m + j] + a[(i + 1) * m + j]) + {n};
}}
"""
LOOKUP = """
T = np.arange({count}) / 7
@cuda.jit("void(i8[::1], f8[::1])")
def k(a, out):
    out[cuda.grid(1)] = T[a[cuda.grid(1)]]
"""
LOOKUP_TWIN = """
__device__ double T[] = {{{values}}};
__global__ void k(long *a, double *out) {{ out[threadIdx.x] = T[a[threadIdx.x]]; }}
"""
IMPORTS = "import numpy as np\nfrom numba import cuda\n"


def stencils(count: int) -> tuple[str, str]:
    python = "".join(STENCIL.format(n=n) for n in range(count))
    return IMPORTS + python, "".join(STENCIL_TWIN.format(n=n) for n in range(count))


def lookup(count: int) -> tuple[str, str]:
    values = ",\n".join(repr(i / 7) for i in range(count))
    return IMPORTS + LOOKUP.format(count=count), LOOKUP_TWIN.format(values=values)


def compare(name: str, compiler: Path, texts: tuple[str, str], folder: Path) -> None:
    python, twin, cubin, stub, linkable = (
        str(folder / f"timed.{suffix}") for suffix in ("py", "cu", "cubin", "c", "o")
    )
    for path, text in zip((python, twin), texts, strict=True):
        Path(path).write_text(text)
    commands = (
        [str(compiler), python, "-arch=sm_90", "-o", cubin],
        [os.environ.get("CC", "cc"), "-O2", "-c", stub, "-o", linkable],
        ["nvcc", "-O3", "-arch=sm_90", f"-I{HERE}", "-c", twin, "-o", linkable],
    )
    rounds = [[run_once(command) for command in commands] for _ in range(ROUNDS)]
    ours, cc, nvcc = (statistics.median(times) for times in zip(*rounds, strict=True))
    memory = max(map(peak_megabytes, commands[:2]))
    print(f"{name:16}{ours:11.0f}{cc:11.0f}{nvcc:11.0f}{(ours + cc) / nvcc:11.2f}{memory:11.0f}")


def time_compiles(compiler: Path, folder: Path) -> bool:
    print(f"{'compile, ms':16}{'pyk2cubin':>11}{'cc':>11}{'nvcc':>11}{'ratio':>11}{'our MB':>11}")
    twelve = (HERE / "kernels.py").read_text(), (HERE / "kernels.cu").read_text()
    compare("one kernel", compiler, stencils(1), folder)
    compare("twelve kernels", compiler, twelve, folder)
    compare("100 kernels", compiler, stencils(100), folder)
    compare("2 MB table", compiler, lookup(1 << 18), folder)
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
