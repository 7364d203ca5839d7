"""The entry points of ufuncs.py as a share of the rate of a copy, beside their peers."""

import importlib
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cupy as cp
import numpy as np
from compiled import compiled, numba_cuda
from kernel_times import gpu_us

HERE = Path(__file__).resolve().parent
COUNT = 1 << 27
Launch = Callable[[], Any]


class Case(NamedTuple):
    title: str
    name: str
    inputs: tuple[Any, ...]
    out: Any
    cupy: Callable[..., Any]  # these two take the inputs and `out`
    torch: Callable[..., Any] | None
    axis: int | None = None  # of a reduction
    in_numba: bool = True


def cases(torch: Any) -> Iterator[Case]:
    a, b, out = (cp.random.random(COUNT, dtype=np.float32) for _ in range(3))
    rows, row = a.reshape(-1, 1024), b[:1024]
    blend = cp.ElementwiseKernel("uint8 a, uint8 b", "uint8 c", "c = (a + b) >> 1")
    sigmoid = cp.ElementwiseKernel("float32 x", "float32 y", "y = 1.f / (1.f + expf(-x))")
    add = cp.add, lambda x, y, out: torch.add(x, y, out=out)
    norm = lambda x, _: cp.linalg.norm(x, axis=1), lambda x, _: torch.linalg.vector_norm(x, dim=1)

    def sums(axis: int) -> tuple[Callable[..., Any], Callable[..., Any], int]:
        return lambda x, _: x.sum(axis), lambda x, _: x.sum(axis), axis

    yield Case("add", "add", (a, b), out, *add)
    yield Case("add, broadcast", "add", (rows, row), out.reshape(rows.shape), *add)
    yield Case("blend", "blend", (a.view("u1"), b.view("u1")), out.view("u1"), blend, None)
    yield Case("sigmoid", "sigmoid", (a,), out, sigmoid, lambda x, out: torch.sigmoid(x, out=out))
    yield Case("row_norm", "row_norm", (rows,), out[: len(rows)], *norm)
    yield Case("total", "total", (a,), out[:1].reshape(()), *sums(0))

    yield Case("add, misaligned", "add", (a[1:], b[:-1]), out[1:], *add, in_numba=False)
    column = b[: len(rows), None]
    yield Case("add, column", "add", (rows, column), out.reshape(rows.shape), *add, in_numba=False)
    for length in 16, 128, 4096:
        other = a.reshape(-1, length)
        yield Case(
            f"row_norm, {length}", "row_norm", (other,), out[: len(other)], *norm, in_numba=False
        )
    yield Case("total, axis 0", "total", (rows,), out[:1024], *sums(0), in_numba=False)
    yield Case("total, axis 1", "total", (rows,), out[: len(rows)], *sums(1), in_numba=False)


def our_launch(module: Any, case: Case) -> Launch:
    function = getattr(module, case.name)
    if case.axis is None:
        return lambda: function(*case.inputs, out=case.out)
    return lambda: function.ufunc.reduce(*case.inputs, case.axis, out=case.out)


def numba_launch(case: Case) -> Launch | None:
    cuda = numba_cuda()
    function = getattr(importlib.import_module("ufuncs"), case.name)
    *inputs, out = (
        cuda.as_cuda_array(cp.atleast_1d(x), sync=False) for x in (*case.inputs, case.out)
    )
    keyword = {"out" if case.axis is None else "res": out}
    return (lambda: function(*inputs, **keyword)) if case.in_numba else None


def peer_launches(torch: Any, case: Case) -> list[Launch | None]:
    arrays = (*case.inputs, case.out)
    tensors, in_torch = [torch.from_dlpack(array) for array in arrays], case.torch
    return [
        numba_launch(case),
        lambda: case.cupy(*arrays),
        (lambda: in_torch(*tensors)) if in_torch else None,
    ]


def agrees_with_cupy(launch: Launch, case: Case) -> bool:
    expected = case.cupy(*case.inputs, cp.empty_like(case.out))
    case.out.fill(0)
    launch()
    return bool(cp.allclose(case.out, expected, rtol=1e-5, atol=0))


def bytes_moved(case: Case) -> int:
    return int(sum(array.nbytes for array in (*case.inputs, case.out)))


def copy_rate(torch: Any) -> float:
    """In bytes read and written per microsecond."""
    source, target = (torch.rand(COUNT, device="cuda") for _ in range(2))
    return 8 * COUNT / gpu_us(lambda: target.copy_(source))


def share_of_copy(launch: Launch | None, floor_us: float) -> str:
    """What is hopelessly slow is timed only once."""
    if launch is None:
        return "-"
    time = gpu_us(launch, 1, 1)
    return f"{100 * floor_us / (time if time > 100 * floor_us else gpu_us(launch)):.0f}"


def time_ufuncs(compiler: Path, folder: Path) -> bool:
    """Prints the table, and returns whether every result agreed with CuPy's."""
    warnings.simplefilter("ignore")
    torch = importlib.import_module("torch")
    module, rate, all_agree = compiled(compiler, HERE / "ufuncs.py", folder), copy_rate(torch), True
    print(f"{torch.cuda.get_device_name()}, copying at {rate / 1e6:.2f} TB/s")
    print(
        f"{'% of copy rate':18}"
        + "".join(f"{c:>11}" for c in ("pyk2cubin", "numba-cuda", "CuPy", "PyTorch"))
    )
    for case in cases(torch):
        ours = our_launch(module, case)
        agrees = agrees_with_cupy(ours, case)
        all_agree &= agrees
        shares = [
            share_of_copy(launch, bytes_moved(case) / rate)
            for launch in (ours, *peer_launches(torch, case))
        ]
        print(
            f"{case.title:18}"
            + "".join(f"{share:>11}" for share in shares)
            + ("" if agrees else "  WRONG"),
            flush=True,
        )
    return all_agree
