"""Device time of each kernel: through our stub, under numba-cuda, and as its twin's builds."""

import importlib
import statistics
import subprocess
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy as cp
import numpy as np
from stub import Stub
from workloads import SUITES, Workload, small_launches

HERE = Path(__file__).resolve().parent
COLUMNS = ("pyk2cubin", "general", "numba-cuda", "nvcc", "restrict")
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
    np.__dict__["row_stack"] = np.vstack  # numba-cuda 0.30 asks for this, which NumPy 2.5 removed
    cuda = importlib.import_module("numba.cuda")
    kernel = getattr(importlib.import_module(suite), work.name)[work.grid, work.block]
    args = [
        cuda.as_cuda_array(a, sync=False) if isinstance(a, cp.ndarray) else a for a in work.args
    ]
    return lambda: kernel(*args)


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


def time_kernels(suite: str, compiler: Path, folder: Path) -> bool:
    """Prints the table, and returns whether every kernel agreed with its twin."""
    warnings.simplefilter("ignore")
    stub = Stub(compiler, HERE / f"{suite}.py", folder)
    twins = [
        build_twins(HERE / f"{suite}.cu", folder / "plain.cubin"),
        build_twins(HERE / f"{suite}.cu", folder / "tuned.cubin", "-DRESTRICT=__restrict__"),
    ]
    print(cp.cuda.runtime.getDeviceProperties(0)["name"].decode())
    print(f"{'device time, us':16}" + "".join(f"{c:>11}" for c in COLUMNS) + "  variant  error")
    ratios, all_agree = [], True
    for work in SUITES[suite]():
        shape = work.grid, work.block
        launches = [stub.launcher(work.name, shape, work.args, v) for v in (None, "general")]
        launches += [numba_launcher(suite, work), *(twin_launcher(twin, work) for twin in twins)]
        general, twin, ours = (result_of(launches[i], work) for i in (1, 3, 0))
        variant = stub.text("last_variant")
        error = float(cp.linalg.norm(ours - twin) / cp.linalg.norm(twin))
        agrees = error <= work.tolerance and (not work.exact or bool((ours == general).all()))
        all_agree &= agrees
        times = [gpu_us(launch) for launch in launches]
        ratios.append([time / min(times[-2:]) for time in times])
        row = "".join(f"{time:11.1f}" for time in times)
        print(f"{work.name:16}{row}  {variant:8} {error:.0e}{'' if agrees else '  WRONG'}")
    means = [statistics.geometric_mean(column) for column in zip(*ratios, strict=True)]
    print(f"{'over best twin':16}" + "".join(f"{mean:11.2f}" for mean in means))
    return all_agree


def time_small_launches(compiler: Path, folder: Path) -> bool:
    """Ragged launches from one block up, beside the fast variant with no tunings."""
    tunings = "coarsen", "unroll", "hoist-bounds", "invariant-division", "swap-axes"
    (folder / "plain").mkdir()
    tuned = Stub(compiler, HERE / "kernels.py", folder)
    plain = Stub(compiler, HERE / "kernels.py", folder / "plain", [f"-fno-{t}" for t in tunings])
    twin = build_twins(HERE / "kernels.cu", folder / "twin.cubin", "-DRESTRICT=__restrict__")
    print(f"{'device time, us':32}{'pyk2cubin':>11}{'untuned':>11}{'restrict':>11}  variant")
    for work in small_launches():
        shape = work.grid, work.block
        launches = [stub.launcher(work.name, shape, work.args) for stub in (tuned, plain)]
        times = [gpu_us(launch, 20, 3) for launch in (*launches, twin_launcher(twin, work))]
        title = f"{work.name} {'x'.join(map(str, work.extents))}"
        print(f"{title:32}" + "".join(f"{t:11.1f}" for t in times), "", tuned.text("last_variant"))
    return True
