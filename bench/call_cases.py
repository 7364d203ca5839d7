"""The arguments, peers and targets of scientific.py, programs.py and everyday.py."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator


class Case(NamedTuple):
    name: str
    function: str
    make: Callable[..., Sequence[Any]]  # the arguments, from a Generator and the sizes
    sizes: tuple[int, ...]
    small_sizes: tuple[int, ...]  # for sanitizers and tests
    peers: tuple[str, ...]  # the first one's result is the expected one
    wanted: float  # the most that our time should be, over the peer's
    tolerance: float = 1e-10  # on the largest error in a result, over its largest element

    def arguments(self, is_small: bool) -> Sequence[Any]:
        return self.make(np.random.default_rng(1), *(self.small_sizes if is_small else self.sizes))


def signature(case: Case, args: Sequence[Any]) -> str:
    def type_of(x: Any) -> str:
        is_array = isinstance(x, np.ndarray)
        return f"{x.dtype}[{':, ' * (x.ndim - 1)}::1]" if is_array else type(x).__name__

    return f"{case.function}({', '.join(map(type_of, args))})"


def error_of(found: Sequence[Any], expected: Sequence[Any]) -> float:
    """The worst result's largest error, over its largest element. A NaN counts as infinite."""
    worst = 0.0
    for x, y in zip(found, expected, strict=True):
        if (x.dtype, x.shape) != (y.dtype, y.shape):
            raise ValueError(f"a result is {x.dtype}{x.shape}, not {y.dtype}{y.shape}")
        wide = np.promote_types(y.dtype, np.float32)
        error = float(np.max(abs(np.subtract(x, y, dtype=wide)))) / float(np.max(abs(y)))
        worst = max(worst, np.inf if np.isnan(error) else error)
    return worst


def factors(dtype: str) -> Callable[..., Sequence[Any]]:
    def make(rng: Generator, m: int, k: int, n: int, *batch: int) -> Sequence[Any]:
        drawn: Any = np.promote_types(dtype, np.float32)
        shapes = (*batch, m, k), (*batch, k, n)
        return [rng.random(shape, drawn).astype(dtype, copy=False) for shape in shapes]

    return make


def singles(rng: Generator, *shape: int) -> Sequence[Any]:
    return [rng.random(shape, np.float32)]


def doubles(rng: Generator, *shape: int) -> Sequence[Any]:
    return [rng.random(shape)]


def digits(rng: Generator, n: int) -> Sequence[Any]:
    return [rng.integers(9, size=n)]


def dominant(rng: Generator, n: int) -> Sequence[Any]:
    return [rng.random((n, n)) + n * np.eye(n)]


def dominant_system(rng: Generator, n: int) -> Sequence[Any]:
    return [*dominant(rng, n), rng.random(n)]


def string_system(rng: Generator, n: int) -> Sequence[Any]:
    return [2.001 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1), rng.random(n)]


def two_series(rng: Generator, m: int, n: int) -> Sequence[Any]:
    return [rng.random(m), rng.random(n)]


def labelled_rows(rng: Generator, n: int) -> Sequence[Any]:
    return [rng.random((n, 8)), rng.integers(64, size=n)]


def covariance_system(rng: Generator, n: int) -> Sequence[Any]:
    t = np.sort(rng.random(n)) * 50
    return [np.exp(-abs(t - t[:, None])) + 0.1 * np.eye(n), rng.normal(size=n)]


def hot_plate(rng: Generator, n: int, steps: int) -> Sequence[Any]:
    return [np.pad(rng.random((n - 2, n - 2)), 1), 0.5 + rng.random((n, n)), 1e-5, steps]


def cavity(_: Generator, n: int, steps: int, sweeps: int) -> Sequence[Any]:
    return [n, steps, sweeps, 100.0]


def photo(rng: Generator, height: int, width: int) -> Sequence[Any]:
    return [rng.integers(256, size=(height, width, 3), dtype=np.uint8), 3.0, 0.6]


def training_set(rng: Generator, n: int, inputs: int, hidden: int, batch: int) -> Sequence[Any]:
    labels = rng.integers(10, size=n)
    x = rng.normal(size=(n, inputs)) + 0.1 * rng.normal(size=(10, inputs))[labels]
    w1, w2 = (rng.normal(0, s[0] ** -0.5, s).astype("f4") for s in ((inputs, hidden), (hidden, 10)))
    return [x.astype("f4"), labels, w1, w2, 3, batch, 0.05]


def blobs(rng: Generator, n: int, features: int, k: int, iterations: int) -> Sequence[Any]:
    centres = 2 * rng.normal(size=(k, features))
    return [centres[rng.integers(k, size=n)] + rng.normal(size=(n, features)), k, iterations]


def star_cluster(rng: Generator, n: int, steps: int) -> Sequence[Any]:
    return [*rng.normal(size=(2, n, 3)), (0.5 + rng.random(n)) * 20 / n, 0.01, steps]


def proteins(rng: Generator, m: int, n: int) -> Sequence[Any]:
    a, b = (rng.integers(20, size=length, dtype=np.uint8) for length in (m, n))
    b[n // 4 : n // 2] = a[: n // 2 - n // 4]
    scores = rng.integers(-2, 1, (20, 20)) + 4 * np.eye(20)
    return [a, b, (scores + scores.T).astype(np.int32), 11, 1]


def charges(rng: Generator, n: int) -> Sequence[Any]:
    return [100 * rng.normal(size=(n, n)), 1e-6]


def signed(rng: Generator, n: int) -> Sequence[Any]:
    return [rng.standard_normal(n, np.float32)]


def waves(rng: Generator, n: int) -> Sequence[Any]:
    return [rng.random((n, 2 * n)).view(np.complex128)]


def option(_: Generator, paths: int) -> Sequence[Any]:
    return [paths, 100.0, 95.0, 0.05, 0.2]


def product(
    name: str, dtype: str, sizes: tuple[int, ...], small: tuple[int, ...], wanted: float
) -> Case:
    tolerance = {"f2": 2e-3, "f4": 5e-5, "f8": 1e-12}[dtype]
    return Case(
        f"{name}_product", "product", factors(dtype), sizes, small, TORCH, wanted, tolerance
    )


def case(function: str, *rest: Any) -> Case:
    return Case(function, function, *rest)


TORCH, CUPY, NUMBA = ("PyTorch", "JAX"), ("CuPy", "JAX"), ("Numba", "JAX")
PROGRAM = ("NumPy", "CuPy", "JAX"), 1.5  # over the better of the last two
LONG = (1 << 26,), (20_001,)
SQUARE = (4096, 4096, 4096), (200, 136, 264)

SUITES = {
    "scientific": [
        product("float64", "f8", *SQUARE, 1.25),
        product("float32", "f4", *SQUARE, 1.2),
        product("float16", "f2", *SQUARE, 2),
        product("eight_row", "f4", (8, 16384, 16384), (8, 1100, 1040), 1.1),
        product("batched", "f4", (32, 32, 32, 32768), (32, 32, 32, 150), 1.2),
        case("softmax", singles, (32768, 4096), (70, 4096), TORCH, 1, 1e-5),
        case("rescale", singles, (32768, 4096), (70, 4096), CUPY, 0.35, 5e-5),
        case("running_total", digits, (1 << 27,), (300_001,), TORCH, 1.1, 0),
        case("moments", doubles, (4000, 3000), (90, 140), TORCH, 5),
        case("factorise", dominant, (300,), (37,), NUMBA, 2),
        case("substitute", dominant_system, (6000,), (150,), NUMBA, 1),
        case("diffuse", doubles, (96, 96), (12, 14), NUMBA, 0.07),
        case("conjugate_gradient", string_system, (1000,), (70,), NUMBA, 0.05, 1e-8),
        case("sweep", doubles, (4096, 4096), (150, 100), NUMBA, 0.002),
        case("warp_cost", two_series, (3000, 3000), (150, 170), NUMBA, 0.3),
        case("group_means", labelled_rows, (200_000,), (5000,), NUMBA, 0.5),
    ],
    "programs": [
        case("cholesky_solve", covariance_system, (2000,), (70,), *PROGRAM),
        case("adi_heat", hot_plate, (512, 20), (45, 2), *PROGRAM),
        case("cavity_flow", cavity, (129, 300, 30), (21, 5, 4), *PROGRAM),
        case("unsharp_mask", photo, (1080, 1920), (50, 70), *PROGRAM, 1e-4),
        case(
            "train_network", training_set, (12800, 784, 128, 128), (96, 50, 24, 32), *PROGRAM, 1e-4
        ),
        case("k_means", blobs, (50_000, 16, 20, 10), (700, 16, 5, 3), *PROGRAM),
        case("n_body", star_cluster, (1000, 20), (70, 3), *PROGRAM),
        case("smith_waterman", proteins, (700, 800), (37, 45), *PROGRAM, 0),
        case("sor_poisson", charges, (65,), (13,), *PROGRAM),
        case("gram_schmidt", doubles, (2000, 400), (90, 20), *PROGRAM),
    ],
    "everyday": [
        case("sort", signed, *LONG, ("CuPy",), 1.3, 0),
        case("argsort", signed, *LONG, ("CuPy",), 1.3, 0),
        case("row_median", singles, (65536, 1024), (30, 100), ("CuPy",), 1.3, 1e-6),
        case("positives", signed, *LONG, ("CuPy",), 1.3, 0),
        case("histogram", signed, *LONG, ("CuPy",), 1.3, 0),
        case(
            "batched_einsum",
            factors("f4"),
            (128, 128, 128, 1024),
            (24, 20, 28, 9),
            ("CuPy",),
            1.3,
            5e-5,
        ),
        case("solve", dominant_system, (4096,), (260,), ("CuPy",), 1.3),
        case("fft2", waves, (4096,), (72,), ("CuPy",), 1.3),
        case("masked_k_means", blobs, (1_000_000, 8, 16, 10), (700, 8, 5, 3), ("CuPy",), 0.2),
        case("call_price", option, (1 << 26,), (1 << 20,), ("CuPy",), 0.2, 1e-2),
    ],
}
