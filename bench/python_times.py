"""The Python module beside numba-cuda: its results, and the host time of a launch."""

import importlib
import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cupy as cp
import torch
from compiled import compiled, numba_cuda
from kernel_times import numba_launcher, result_of
from workloads import yardstick

HERE = Path(__file__).resolve().parent
BURST, ROUNDS = 200, 31


def host_us(launch: Callable[[], Any]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for _ in range(BURST):
            launch()
        times.append((time.perf_counter() - start) * 1e6 / BURST)
        cp.cuda.runtime.deviceSynchronize()
    return statistics.median(times)


def compare_results(module: Any) -> bool:
    """A kernel whose atomics make it differ from run to run need only be within its tolerance."""
    all_agree = True
    for work in yardstick():
        kernel = getattr(module, work.name)[work.grid, work.block]
        tensors = [torch.as_tensor(x) if isinstance(x, cp.ndarray) else x for x in work.args]
        expected = result_of(numba_launcher("kernels", work), work)
        found = [result_of(partial(kernel, *args), work) for args in (work.args, tensors)]
        error = max(float(cp.linalg.norm(x - expected) / cp.linalg.norm(expected)) for x in found)
        agrees = error <= work.tolerance
        all_agree &= agrees
        difference = f"{error:.0e}" if error else "the same bits"
        print(f"{work.name:16}{difference}{'' if agrees else '  WRONG'}")
    return all_agree


def time_python_launches(compiler: Path, folder: Path) -> bool:
    warnings.simplefilter("ignore")
    module, cuda = compiled(compiler, HERE / "kernels.py", folder), numba_cuda()
    kernels = module.saxpy, importlib.import_module("kernels").saxpy
    print(f"{'one launch, us':16}{'pyk2cubin':>11}{'numba-cuda':>11}{'ratio':>11}")
    for name, convert in (
        ("CuPy", cp.asarray),
        ("PyTorch", torch.as_tensor),
        ("Numba", cuda.to_device),
    ):
        arrays = [convert(cp.zeros(32, "f4")) for _ in range(3)]
        ours, theirs = (host_us(partial(launch_once, each, arrays)) for each in kernels)
        print(f"{name:16}{ours:11.1f}{theirs:11.1f}{ours / theirs:11.2f}")
    return compare_results(module)


def launch_once(kernel: Any, arrays: list[Any]) -> None:
    kernel[1, 32](2.0, *arrays)
