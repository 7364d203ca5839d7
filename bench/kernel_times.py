"""Device time of each kernel: through our stub, under numba-cuda, as its twin and its expert."""

import importlib
import itertools
import os
import statistics
import subprocess
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cupy as cp
import numpy as np
from compiled import EXTRA_FLAGS, compiled, numba_cuda
from unseen_workloads import unseen
from workloads import Workload, as_written, held_out, losses, small_launches, yardstick

HERE = Path(__file__).resolve().parent
COLUMNS = ("pyk2cubin", "general", "numba-cuda", "nvcc", "restrict", "expert")
WITH_NUMBA = os.environ.get("BENCH_NUMBA") != "0"
# Each has its kernels in NAME.py, and their twins in NAME.cu.
SUITES = {
    "kernels": yardstick,
    "held_out": held_out,
    "as_written": as_written,
    "unseen": unseen,
    "losses": losses,
}
Launches = dict[str, Callable[[], Any]]  # by column
SPIN = cp.RawKernel(
    'extern "C" __global__ void spin() { long long t = clock64();'
    " while (clock64() - t < 20000000) {} }",
    "spin",
)


def gpu_us(launch: Callable[[], Any], launches: int = 5, rounds: int = 5) -> float:
    """Median device time of one launch. A spinning kernel goes first, so host time stays hidden."""
    launch()
    times = []
    for _ in range(rounds):
        start, stop = cp.cuda.Event(), cp.cuda.Event()
        SPIN((1,), (1,), ())
        start.record()
        for _ in range(launches):
            launch()
        stop.record()
        stop.synchronize()
        times.append(float(cp.cuda.get_elapsed_time(start, stop)) * 1000 / launches)
    return statistics.median(times)


def build_twins(source: Path, cubin: Path, *flags: str) -> Any:
    command = ["nvcc", "-O3", "-cubin", "-arch=native", *flags, str(source), "-o", str(cubin)]
    subprocess.run(command, check=True)
    return cp.RawModule(path=str(cubin))


def numba_launcher(suite: str, work: Workload) -> Callable[[], Any]:
    cuda = numba_cuda()
    kernel = getattr(importlib.import_module(suite), work.name)[work.grid, work.block]
    args = [
        cuda.as_cuda_array(a, sync=False) if isinstance(a, cp.ndarray) else a for a in work.args
    ]
    return lambda: kernel(*args)


def our_launcher(module: Any, work: Workload, variant: str | None = None) -> Callable[[], Any]:
    kernel = getattr(module, work.name)[work.grid, work.block]

    def launch() -> None:
        module.force_variant(variant)
        kernel(*work.args)

    return launch


def twin_launcher(module: Any, work: Workload) -> Callable[[], Any]:
    args = work.args + tuple(np.int32(extent) for extent in work.extents)
    return lambda: module.get_function(work.name)(work.grid, work.block, args)


def result_of(launch: Callable[[], Any], work: Workload) -> Any:
    """Leaves the arguments as they were, since some kernels update theirs."""
    arrays = [(array, array.copy()) for array in work.args if isinstance(array, cp.ndarray)]
    launch()
    result = work.output.astype(np.float64)
    for array, before in arrays:
        array[...] = before
    return result


def launch_us(launch: Callable[[], Any]) -> float:
    """As `gpu_us`, with fewer launches where one takes over a millisecond."""
    slow = gpu_us(launch, 1, 1) > 1000
    return gpu_us(launch, 2, 3) if slow else gpu_us(launch)


def cells(columns: Sequence[str], values: dict[str, float], digits: int) -> str:
    return "".join(f"{values[c]:11.{digits}f}" if c in values else " " * 11 for c in columns)


def check(work: Workload, launches: Launches, module: Any) -> tuple[bool, str]:
    """Whether the results agree, and the end of the row: variant, largest error and complaints."""
    ours = result_of(launches["pyk2cubin"], work)
    variant = module.last_variant()
    results = {
        c: result_of(launches[c], work) for c in ("nvcc", "expert", "numba-cuda") if c in launches
    }
    errors = {
        f"{a}/{b}": float(cp.linalg.norm(x - y) / cp.linalg.norm(y))
        for (a, x), (b, y) in itertools.combinations({"pyk2cubin": ours, **results}.items(), 2)
    }
    wrong = [pair for pair, error in errors.items() if not error <= work.tolerance]  # or is NaN
    if work.exact and not (ours == result_of(launches["general"], work)).all():
        wrong.append("pyk2cubin/general")
    complaint = f"  WRONG: {' '.join(wrong)}" if wrong else ""
    return not wrong, f"{variant:8} {np.max(list(errors.values())):.0e}{complaint}"


def launchers(suite: str, work: Workload, module: Any, twins: Sequence[Any]) -> Launches:
    launches = {
        "pyk2cubin": our_launcher(module, work),
        "general": our_launcher(module, work, "general"),
        "nvcc": twin_launcher(twins[0], work),
        "restrict": twin_launcher(twins[1], work),
    }
    if WITH_NUMBA:
        launches["numba-cuda"] = numba_launcher(suite, work)
    if work.expert:
        grid, block = work.expert
        expert = work._replace(name=f"{work.name}_expert", grid=grid, block=block)
        launches["expert"] = twin_launcher(twins[1], expert)
    return launches


def print_ratios(columns: Sequence[str], rows: list[dict[str, float]]) -> None:
    """Each column's geomean and worst ratio to a peer, over the rows that have that peer."""
    for title, peers in ("best twin", ("nvcc", "restrict")), ("expert", ("expert",)):
        ratios: dict[str, list[float]] = {}
        for row in (row for row in rows if peers[0] in row):
            for column in row if title == "expert" else row.keys() - {"expert"}:
                ratios.setdefault(column, []).append(row[column] / min(row[p] for p in peers))
        if ratios:
            means = {column: statistics.geometric_mean(ratios[column]) for column in ratios}
            worst = {column: max(ratios[column]) for column in ratios}
            print(f"{'over ' + title:16}{cells(columns, means, 2)}".rstrip())
            print(f"{'  worst':16}{cells(columns, worst, 2)}".rstrip())


def time_kernels(suite: str, compiler: Path, folder: Path) -> bool:
    """Prints the table, and returns whether every kernel ran and agreed with its peers."""
    warnings.simplefilter("ignore")
    module, source = compiled(compiler, HERE / f"{suite}.py", folder), HERE / f"{suite}.cu"
    twins = [
        build_twins(source, folder / "plain.cubin"),
        build_twins(source, folder / "tuned.cubin", "-DRESTRICT=__restrict__"),
    ]
    shown = {"numba-cuda": WITH_NUMBA, "expert": "_expert(" in source.read_text()}
    columns = [column for column in COLUMNS if shown.get(column, True)]
    print(cp.cuda.runtime.getDeviceProperties(0)["name"].decode(), *EXTRA_FLAGS)
    print(f"{'device time, us':16}" + "".join(f"{c:>11}" for c in columns) + "  variant  error")
    rows, all_agree = [], True
    for work in SUITES[suite]():
        try:
            launches = launchers(suite, work, module, twins)
            agrees, verdict = check(work, launches, module)
            rows.append({column: launch_us(launch) for column, launch in launches.items()})
            row = f"{cells(columns, rows[-1], 1)}  {verdict}"
        except Exception as error:
            agrees, row = False, f"  FAILED: {type(error).__name__}: {' '.join(str(error).split())}"
        all_agree &= agrees
        print(f"{work.name + ' ' + work.case:16}{row}", flush=True)
    print_ratios(columns, rows)
    return all_agree


def time_small_launches(compiler: Path, folder: Path) -> bool:
    """Ragged launches from one block up, beside the fast variant with no tunings."""
    tunings = "coarsen", "unroll", "hoist-bounds", "invariant-division", "swap-axes"
    tuned = compiled(compiler, HERE / "kernels.py", folder)
    plain = compiled(
        compiler, HERE / "kernels.py", folder / "plain", [f"-fno-{t}" for t in tunings]
    )
    twin = build_twins(HERE / "kernels.cu", folder / "twin.cubin", "-DRESTRICT=__restrict__")
    print(f"{'device time, us':32}{'pyk2cubin':>11}{'untuned':>11}{'restrict':>11}  variant")
    for work in small_launches():
        launches = [our_launcher(module, work) for module in (tuned, plain)]
        times = [gpu_us(launch, 20, 3) for launch in (*launches, twin_launcher(twin, work))]
        title = f"{work.name} {'x'.join(map(str, work.extents))}"
        print(f"{title:32}" + "".join(f"{t:11.1f}" for t in times), "", tuned.last_variant())
    return True
