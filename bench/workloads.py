"""The inputs and launch shape of each kernel in kernels.py and held_out.py."""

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
    exact: bool = True  # whether its result is the same on every run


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


def yardstick() -> Iterator[Workload]:
    n = 1 << 27
    out = rand(n)
    yield Workload("saxpy", (n // 256,), (256,), (np.float32(2), rand(n), rand(n), out), (n,), out)
    yield from grids()
    out = rand(1056)
    yield Workload("block_sum", (1056,), (256,), (rand(n), out), (n,), out)
    out = cp.zeros(256, np.int32)
    data = random_bytes(n)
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


def random_bytes(*shape: int, limit: int = 256) -> Any:
    return (rand(*shape) * limit).astype(np.uint8)


def held_out() -> Iterator[Workload]:
    out = rand(8000, 8192)
    yield Workload("transpose", (250, 256), (32, 8), (rand(8192, 8000), out), (8192, 8000), out, 0)
    n = 1 << 26
    out = cp.zeros(n, np.int32)
    values = (random_bytes(n).astype(np.int32), out)
    yield Workload("block_scan", (n // 256,), (256,), values, (n,), out, 0)
    n, out = 20_000_000, rand(1025, 1025)
    particles = (rand(n) * 1023, rand(n) * 1023, rand(n), out)
    yield Workload("deposit", (n // 256,), (256,), particles, (n, 1025), out, 1e-5, exact=False)
    n = 1 << 20
    out = cp.zeros(n, np.int32)
    words = (random_bytes(n, 24, limit=4), random_bytes(20, limit=4), out)
    yield Workload("edit_distance", (n // 128,), (128,), words, (n, 24, 20), out, 0)
    out = rand(n)
    walks = ((rand(n) * 4e9).astype(np.uint32), np.int32(200), out)
    yield Workload("random_walk", (n // 256,), (256,), walks, (n,), out, 1e-5)
    n = 4_000_000
    out = cp.zeros(n, np.int32)
    clusters = (rand(n, 3, dtype=np.float64), rand(64, 3, dtype=np.float64), out)
    yield Workload("nearest_centre", (n // 256,), (256,), clusters, (n, 64, 3), out, 0)
    out = random_bytes(8640, 15360)
    picture = (random_bytes(8640, 15360, 3), out)
    yield Workload("to_grey", (480, 1080), (32, 8), picture, (8640, 15360, 3), out, 0)
    n = 1 << 25
    position, velocity, stiffness = (rand(n, dtype=np.float64) for _ in range(3))
    springs = (position, velocity, stiffness, np.float64(0.01))
    yield Workload("leapfrog", (1056,), (256,), springs, (n,), position, 1e-13)


def small_launches() -> Iterator[Workload]:
    for n in 100, 100_003, 2_000_003:
        out, grid = rand(n), (n // 256 + 1,)
        yield Workload("saxpy", grid, (256,), (np.float32(2), rand(n), rand(n), out), (n,), out)
        yield Workload("block_sum", (min(grid[0], 1056),), (256,), (rand(n), out), (n,), out)
    for n in 30, 500, 1500:
        out, tiles = rand(n, n), (n // 32 + 1, n // 8 + 1)
        yield Workload("heat2d", tiles, (32, 8), (rand(n, n), out), (n, n), out)
        for m in 3, 7:
            args = (rand(n, n), rand(m, m), out)
            yield Workload("convolve", tiles, (32, 8), args, (n, n, m, m), out)
        args = (rand(n, n), rand(n, n), out)
        yield Workload("matmul_naive", (n // 16 + 1,) * 2, (16, 16), args, (n, n, n), out)


SUITES = {"kernels": yardstick, "held_out": held_out}
