"""The inputs and launches of unseen.py, kept apart so that whoever tunes need not see them."""

from collections.abc import Iterator
from typing import Any

import cupy as cp
import numpy as np
from workloads import Workload, blocks, rand, random_bytes


def discs(across: int) -> Any:
    """Labels from 1 up: a disc of random radius in each square of 256 pixels, on zeros."""
    place = np.arange(across * 256, dtype=np.int32)
    square, offset = place // 256, place % 256 - 128
    label = square[:, None] * across + square
    radius = np.random.default_rng(0).integers(40, 100, across * across, dtype=np.int32)
    return cp.asarray((label + 1) * (offset[:, None] ** 2 + offset**2 < (radius**2)[label]))


def atomics() -> Iterator[Workload]:
    across = 16
    n, count = across * 256, across * across
    out = cp.asarray(np.array([[n, n, -1, -1]] * count, np.int32))
    grid, args, expert = (n // 16, n // 16), (discs(across), out), ((1024,), (256,))
    yield Workload("bounding_boxes", grid, (16, 16), args, (n, n, count), out, 0, expert=expert)
    n, out, expert = 16_000_000, cp.zeros(3), ((1056,), (256,))
    stars = (rand(n), rand(n), rand(n) * -2, out)
    yield Workload("escapers", (2048,), (128,), stars, (n,), out, 1e-9, False, expert)


def rows() -> Iterator[Workload]:
    n = 64_000
    out, expert = rand(n, 600), (blocks(n, 128), (128,))
    signals = (rand(n, 600), np.float32(0.2), out)
    yield Workload("zero_phase", blocks(n, 64), (64,), signals, out.shape, out, expert=expert)
    n = 192_000
    out, expert = cp.zeros(n, np.int32), (blocks(n, 128), (128,))
    rain = ((rand(n, 730) * 300).astype(np.int16), np.int32(200), out)
    yield Workload("dry_spells", blocks(n, 256), (256,), rain, (n, 730), out, 0, expert=expert)


def routes() -> Workload:
    n, hubs, m = 1920, 800, 2240
    out, expert = cp.zeros((n, m), np.int32), ((m // 64, n // 64), (16, 16))
    args = ((rand(n, hubs) * 1e6).astype(np.int32), (rand(hubs, m) * 1e6).astype(np.int32), out)
    grid = m // 16, n // 16
    return Workload("cheapest_route", grid, (16, 16), args, (n, hubs, m), out, 0, expert=expert)


def structs() -> Iterator[Workload]:
    n = 4_000_000
    out, expert = rand(n, 3, dtype=np.float64), (blocks(n, 128), (128,))
    mesh = (rand(n, 3, 3, dtype=np.float64), out)
    yield Workload("face_normals", (4096,), (256,), mesh, (n,), out, 1e-11, expert=expert)
    h, w = 4320, 7680
    out, expert = random_bytes(h, w, 3), (blocks(h * w // 4, 256), (256,))
    layers = (random_bytes(h, w, 3), random_bytes(h, w, 3), random_bytes(h, w), out)
    grid = h // 32, w // 32
    yield Workload("composite", grid, (32, 32), layers, out.shape, out, 0, expert=expert)


def spectrum() -> Workload:
    n, count = 400_000, 300
    lines = (rand(count, 5, dtype=np.float64) + 0.2) * cp.array([100, 1, 900, 0.1, 0.7])
    out, shape = rand(n, dtype=np.float64), (blocks(n, 256), (256,))
    args = (cp.linspace(20, 120, n), lines, np.float64(250), out)
    return Workload("absorption", *shape, args, (n, count), out, 1e-12, expert=shape)


def unseen() -> Iterator[Workload]:
    yield from atomics()
    yield from rows()
    yield routes()
    yield from structs()
    yield spectrum()
