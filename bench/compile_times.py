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
