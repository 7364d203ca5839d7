"""The inputs and launch shape of each kernel in kernels.py."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import cupy as cp
import numpy as np


class Workload(NamedTuple):
    name: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    args: tuple[Any, ...]  # as the Python kernel takes them
    extents: tuple[int, ...]  # the ints that the CUDA C twin takes after them
    output: Any
    tolerance: float = 1e-6  # on |ours - twin| / |twin|


def rand(*shape: int, dtype: Any = np.float32) -> Any:
    return cp.random.random(shape, dtype=dtype)


def grids() -> Iterator[Workload]:
    out = rand(8192, 8192)
    yield Workload("heat2d", (256, 1024), (32, 8), (rand(8192, 8192), out), (8192, 8192), out)
    out = rand(256, 512, 512)
    yield Workload("laplace3d", (16, 64), (32, 8), (rand(256, 512, 512), out), out.shape, out)
    out = rand(4096, 4096)
    args = (rand(4096, 4096), rand(7, 7), out)
    yield Workload("convolve", (128, 512), (32, 8), args, (4096, 4096, 7, 7), out)
    for name in ("matmul_naive", "matmul_tiled"):
        out = rand(2048, 2048)
        args = (rand(2048, 2048), rand(2048, 2048), out)
        yield Workload(name, (128, 128), (16, 16), args, (2048,) * 3, out)


def sparse_product() -> Workload:
    rows = 1 << 22
    starts = cp.arange(0, 8 * rows + 1, 8, dtype=np.int32)
    near = cp.arange(8 * rows) // 8 + cp.random.randint(0, 4096, 8 * rows)
    out = rand(rows)
    args = (starts, (near % rows).astype(np.int32), rand(8 * rows), rand(rows), out)
    return Workload("spmv", (rows // 256,), (256,), args, (rows,), out)


def workloads() -> Iterator[Workload]:
    n = 1 << 27
    out = rand(n)
    yield Workload("saxpy", (n // 256,), (256,), (np.float32(2), rand(n), rand(n), out), (n,), out)
    yield from grids()
    out = rand(1056)
    yield Workload("block_sum", (1056,), (256,), (rand(n), out), (n,), out)
    out = cp.zeros(256, np.int32)
    data = (rand(n) * 256).astype(np.uint8)
    yield Workload("histogram", (1056,), (256,), (data, out), (n,), out, 0)
    # At the set's edge, which multiplies are fused decides when a point escapes.
    out = cp.zeros(4096 * 4096, np.int32)
    view = (out, np.int32(4096), np.int32(256))
    yield Workload("mandelbrot", (65536,), (256,), view, (out.size,), out, 1e-2)
    out = rand(32768, 3)
    yield Workload("nbody", (256,), (128,), (rand(32768, 4), out), (32768, 4, 3), out)
    m = 1 << 24
    spot, strike, years, out = (rand(m, dtype=np.float64) + 0.5 for _ in range(4))
    market = (spot, strike, years, np.float64(0.02), np.float64(0.3), out)
    yield Workload("black_scholes", (m // 256,), (256,), market, (m,), out, 1e-13)
    yield sparse_product()
