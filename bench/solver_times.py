"""1,000 steps of examples/flow: as a C++ class, from host code by hand, and under numba-cuda."""

import math
import runpy
import subprocess
import time
import warnings
from pathlib import Path

from compiled import EXTRA_FLAGS, ON_CPU, numba_cuda

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent / "examples" / "flow" / "solver.py"
STEPS, ROUNDS = 1000, 3  # as in solver.cpp
CELLS, FIELD = "f8[:, :, ::1]", "f8[:, ::1]"
SIGNATURES = {
    "solver": ["Cavity(int, float, float)"],
    "by_hand": [
        f"moments({CELLS}, *[{FIELD}] * 3)",
        f"collide({CELLS}, *[{FIELD}] * 3, f8)",
        f"advect({CELLS}, {CELLS})",
        f"drag_lid({CELLS}, f8)",
    ],
}


def build(compiler: Path, folder: Path) -> None:
    target = "--target=cpu" if ON_CPU else "-arch=native"
    for name, signatures in SIGNATURES.items():
        options = [target, f"--cpp={name}.hpp", *[f"--sig={each}" for each in signatures]]
        subprocess.run(
            [compiler, SOURCE, "-o", f"{name}.o", *options, *EXTRA_FLAGS], cwd=folder, check=True
        )
    inputs = [f"{name}.{kind}" for name in SIGNATURES for kind in ("co" if ON_CPU else "c")]
    command = ["c++", "-O2", "-std=c++17", "-I.", str(HERE / "solver.cpp"), *inputs, "-ldl"]
    subprocess.run(command, cwd=folder, check=True)


def under_numba(side: int) -> tuple[float, float]:
    """The best time in ms, and the energy at the end."""
    cuda = numba_cuda()
    cavity, times = runpy.run_path(str(SOURCE))["Cavity"](side), []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        cavity.run(STEPS)
        cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e3)
    return min(times), cavity.energy()


def time_solver(compiler: Path, folder: Path) -> bool:
    warnings.simplefilter("ignore")
    build(compiler, folder)
    print(f"{'1,000 steps, ms':16}{'class':>11}{'by hand':>11}{'numba-cuda':>11}")
    all_agree = True
    for side in 64, 2048:
        printed = subprocess.check_output([folder / "a.out", str(side)], text=True)
        ours, by_hand, *energies = map(float, printed.split())
        theirs, expected = under_numba(side)
        agrees = all(math.isclose(energy, expected, rel_tol=1e-9) for energy in energies)
        all_agree &= agrees
        figures = f"{ours:11.1f}{by_hand:11.1f}{theirs:11.1f}"
        print(f"{f'{side} x {side}':16}{figures}{'' if agrees else '  WRONG'}")
    return all_agree
