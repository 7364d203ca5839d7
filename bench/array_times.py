"""Device time of NumPy functions through our stub, beside PyTorch, cuBLAS and CuPy."""

import ctypes
import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cupy as cp
import torch
from kernel_times import gpu_us
from stub import Stub, c_argument
from workloads import rand

HERE = Path(__file__).resolve().parent
SIGNATURES = (
    "Classifier.label(float32[:, :])",
    "product(float32[:, :], float32[:, :])",
    "softmax(float32[:, :])",
    "standardise(float32[:, :])",
    "stencil(float32[:, :])",
)


def view(array: Any, layout: str = "s") -> Any:
    return c_argument(f"pyk_any_{array.ndim}{layout}", array)


def compare(stub: Stub, name: str, args: list[Any], peer: str, theirs: Callable[[], Any]) -> bool:
    """Prints one row, and returns whether the results agree."""
    expected = cp.asarray(theirs())
    result = cp.zeros_like(expected)
    sizes = (ctypes.c_int64 * (result.ndim + 1))()
    stub.call(f"{name}_measure", sizes, *args)

    def ours() -> None:
        stub.call(name, None, *args, view(result, "c"))

    times = [gpu_us(launch, launches=2, rounds=3) for launch in (ours, theirs)]
    error = float(cp.linalg.norm(result - expected) / cp.linalg.norm(expected))
    figures = f"{times[0]:11.0f}{times[1]:11.0f}{times[1] / times[0]:8.2f}{sizes[-1] / 1e6:12.1f}"
    print(f"{name:18}{figures}  {peer:12} {error:.0e}{'' if error < 1e-5 else '  WRONG'}")
    return error < 1e-5


def compare_neighbours(stub: Stub) -> bool:
    """The values are small integers, so every sum is exact and the labels must be equal."""
    samples, queries = (cp.floor(rand(count, 3072) * 256) for count in (50_000, 1000))
    labels = cp.arange(len(samples), dtype=cp.int32)
    fields = view(samples), view(labels)
    layout = {"_fields_": [(f"field{i}", type(field)) for i, field in enumerate(fields)]}
    instance = ctypes.pointer(type("Classifier", (ctypes.Structure,), layout)(*fields))
    tensors = torch.as_tensor(queries), torch.as_tensor(samples)

    def theirs() -> Any:
        return torch.cdist(*tensors, p=1).argmin(1).int()

    return compare(stub, "Classifier_label", [instance, view(queries)], "torch.cdist", theirs)


def time_arrays(compiler: Path, folder: Path) -> bool:
    flags = [word for signature in SIGNATURES for word in ("--sig", signature)]
    stub = Stub(compiler, HERE / "array_functions.py", folder, flags)
    source: Any = importlib.import_module("array_functions")
    source.np = cp
    print(f"{'device time, us':18}{'pyk2cubin':>11}{'peer':>11}{'times':>8}{'scratch MB':>12}")
    a, b, table = rand(4096, 4096), rand(4096, 4096), rand(16384, 4096)
    cases = [("product", "cuBLAS", [a, b])]
    cases += [(name, "CuPy", [table]) for name in ("softmax", "standardise", "stencil")]
    agree = compare_neighbours(stub)
    for name, peer, arrays in cases:
        theirs = partial(getattr(source, name), *arrays)
        agree &= compare(stub, name, [view(array) for array in arrays], peer, theirs)
    return agree
