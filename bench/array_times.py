"""Device time of NumPy functions through our stub, beside PyTorch, cuBLAS and CuPy."""

import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cupy as cp
import torch
from compiled import compiled
from kernel_times import gpu_us
from workloads import rand

HERE = Path(__file__).resolve().parent
SIGNATURES = (
    "Classifier.label(float32[:, :])",
    "product(float32[:, :], float32[:, :])",
    "softmax(float32[:, :])",
    "standardise(float32[:, :])",
    "stencil(float32[:, :])",
)


def compare(name: str, ours: Callable[[], Any], peer: str, theirs: Callable[[], Any]) -> bool:
    """Prints one row, and returns whether the results agree."""
    expected = cp.asarray(theirs())
    error = float(cp.linalg.norm(ours() - expected) / cp.linalg.norm(expected))
    times = [gpu_us(launch, launches=2, rounds=3) for launch in (ours, theirs)]
    figures = f"{times[0]:11.0f}{times[1]:11.0f}{times[1] / times[0]:8.2f}"
    print(f"{name:18}{figures}  {peer:12} {error:.0e}{'' if error < 1e-5 else '  WRONG'}")
    return error < 1e-5


def compare_neighbours(module: Any) -> bool:
    """The values are small integers, so every sum is exact and the labels must be equal."""
    samples, queries = (cp.floor(rand(count, 3072) * 256) for count in (50_000, 1000))
    labels = cp.arange(len(samples), dtype=cp.int32)
    ours = partial(module.Classifier(samples, labels).label, queries)
    tensors = torch.as_tensor(queries), torch.as_tensor(samples)

    def theirs() -> Any:
        return torch.cdist(*tensors, p=1).argmin(1).int()

    return compare("Classifier.label", ours, "torch.cdist", theirs)


def time_arrays(compiler: Path, folder: Path) -> bool:
    flags = [word for signature in SIGNATURES for word in ("--sig", signature)]
    module = compiled(compiler, HERE / "array_functions.py", folder, flags)
    source: Any = importlib.import_module("array_functions")
    source.np = cp
    print(f"{'device time, us':18}{'pyk2cubin':>11}{'peer':>11}{'times':>8}")
    a, b, table = rand(4096, 4096), rand(4096, 4096), rand(16384, 4096)
    cases = [("product", "cuBLAS", [a, b])]
    cases += [(name, "CuPy", [table]) for name in ("softmax", "standardise", "stencil")]
    agree = compare_neighbours(module)
    for name, peer, arrays in cases:
        theirs = partial(getattr(source, name), *arrays)
        agree &= compare(name, partial(getattr(module, name), *arrays), peer, theirs)
    return agree
