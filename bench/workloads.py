"""The inputs and launch of each kernel in kernels.py, held_out.py, as_written.py and losses.py."""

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
    tolerance: float = (
        1e-6  # on |a - b| / |b|, between the results of ours, the twin and the expert
    )
    exact: bool = True  # whether its result is the same on every run
    expert: tuple[tuple[int, ...], tuple[int, ...]] | None = None  # grid and block of NAME_expert
    case: str = ""  # tells apart the workloads of one kernel


def rand(*shape: int, dtype: Any = np.float32) -> Any:
    return cp.random.random(shape, dtype=dtype)


def blocks(threads: int, block: int) -> tuple[int]:
    return ((threads + block - 1) // block,)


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


def as_written_rows() -> Iterator[Workload]:
    n, out, expert = 2048, rand(2048, 2048, 9), ((64, 256), (32, 8))
    cells = (rand(n, n, 9) + 1, out, np.float32(1.2))
    yield Workload("lattice", (128, 128), (16, 16), cells, (n, n), out, expert=expert)
    n, out, expert = 4096, rand(4096, 4096), ((64, 64), (16, 16))
    points = (rand(n, 64), rand(n, 64), out)
    yield Workload("distances", (256, 256), (16, 16), points, (n, n, 64), out, expert=expert)
    out, shape = rand(131072, 512), ((1024,), (128,))
    yield Workload("row_softmax", *shape, (rand(*out.shape), out), out.shape, out, expert=shape)
    n, out = 65536, rand(65536, dtype=np.float64)
    args = (rand(n, 1024, dtype=np.float64), rand(1024, dtype=np.float64), out)
    yield Workload("matvec", (256,), (256,), args, (n, 1024), out, expert=((512,), (128,)))


def as_written_atomics() -> Iterator[Workload]:
    n, out, expert = 1 << 22, cp.zeros(1), ((528,), (256,))
    vectors = (rand(n, dtype=np.float64), rand(n, dtype=np.float64), out)
    yield Workload("atomic_dot", (n // 256,), (256,), vectors, (n,), out, 1e-9, False, expert)
    n, out, expert = 1 << 24, cp.zeros(150, np.int32), ((1056,), (256,))
    samples = (cp.random.normal(size=n, dtype=np.float32), np.float32(-4), np.float32(4), out)
    yield Workload("bin_counts", (1024,), (256,), samples, (n, 150), out, expert=expert)
    n, out = 1 << 21, cp.zeros((32, 8), np.float32)
    points = (rand(n, 8), (rand(n) * 31.9).astype(np.int32), out)
    grid = (n // 256,)
    yield Workload("cluster_sums", grid, (256,), points, (n, 8, 32), out, 1e-4, False, expert)


def as_written_stencils() -> Iterator[Workload]:
    out = random_bytes(8192, 8192)
    for name, limit in ("median3", 256), ("life", 2):
        boards = (random_bytes(8192, 8192, limit=limit), out)
        yield Workload(name, (512, 512), (16, 16), boards, out.shape, out)
    out, expert = rand(384, 384, 384), ((6, 96, 192), (64, 4, 2))
    fields = (*(rand(*out.shape) for _ in range(3)), out)
    yield Workload("wave3d", (48,) * 3, (8,) * 3, fields, out.shape, out, expert=expert)
    out = random_bytes(2160, 3840, 3)
    args = (random_bytes(2160, 3840, 3), rand(5, 5) / 25, out)
    yield Workload("blur_rgb", (135, 240), (16, 16), args, (2160, 3840, 5), out, 1e-3)
    n, out = 1 << 23, rand(1 << 23, dtype=np.float64)
    series = (rand(n + 100, dtype=np.float64), np.int32(100), out)
    yield Workload("rolling_std", (n // 256,), (256,), series, (n,), out)


def as_written() -> Iterator[Workload]:
    yield from as_written_rows()
    yield from as_written_atomics()
    n, out = 1 << 20, rand(1 << 20, 3)
    near = ((cp.arange(n)[:, None] + cp.random.randint(1, 600, (n, 48))) % n).astype(np.int32)
    atoms = (rand(n, 3) * 1.5, near, out)
    yield Workload("pair_forces", (n // 128,), (128,), atoms, (n, 48), out, 1e-5)
    out, shape = rand(1024, 1024), ((64, 64), (16, 16))
    scan = (rand(720, 1500), cp.linspace(0, 3.14, 720, dtype=np.float32), out)
    yield Workload("backproject", *shape, scan, (720, 1500, 1024), out, 1e-5, expert=shape)
    yield from as_written_stencils()
    n, out = 1 << 26, rand(1 << 26)
    step = (out, np.int32(4096), np.int32(65536))
    yield Workload("bitonic_step", (n // 256,), (256,), step, (), out)
    out = rand(2048, 2048, dtype=np.float64)
    balls = (rand(100, 4, dtype=np.float64) - 0.5) * cp.array([8, 8, 2, 1]) + cp.array([0, 0, 9, 0])
    yield Workload("spheres", (128, 128), (16, 16), (balls, out), (100, 2048, 2048), out)


def rare_branches() -> Iterator[Workload]:
    """A thread takes the branch in one iteration of 2,000, so a warp does in one of 60."""
    n, count = 2_000_000, 256
    for name in "rare_divide", "rare_sqrt", "rare_exp":
        real = np.float64 if name == "rare_divide" else np.float32
        out, reach = rand(n, dtype=real), real(2.5e-4)
        args = (rand(n, dtype=real), rand(count, dtype=real), reach, out)
        yield Workload(name, blocks(n, 256), (256,), args, (n, count), out)


def losses() -> Iterator[Workload]:
    yield from rare_branches()
    n = 8_000_000
    shape = blocks(n, 256), (256,)
    for m in 3, 4, 8:
        out = rand(n, m)
        args = (rand(m, m), rand(n, m), out)
        yield Workload("transform", *shape, args, (n, m, m), out, case=f"{m}x{m}")
    out = cp.zeros(1 << 24, np.float32)
    updates = (cp.random.randint(0, out.size, n, dtype=np.int32), rand(n), out)
    yield Workload("scatter_add", *shape, updates, (n,), out, exact=False)
    out = rand(n, 3)
    yield Workload("drift", *shape, (out, rand(n, 3), np.float32(0.01)), (n,), out)
    n = 300_000
    out = rand(n)
    yield Workload("row_sums", blocks(n, 256), (256,), (rand(n, 333), out), (n, 333), out)
