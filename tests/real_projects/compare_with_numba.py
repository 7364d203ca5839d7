"""Runs kernels of the projects through pyk2cubin and through numba-cuda, on the same inputs.

    compare_with_numba.py [--target cpu|cuda] [--downloads DIR] PYK2CUBIN

It needs numba-cuda and SciPy, and runs the projects' code; their other dependencies are faked.
With `--target cpu`, set NUMBA_ENABLE_CUDASIM=1: no GPU is needed then, but roundings differ.
"""

import argparse
import importlib
import importlib.abc
import importlib.machinery
import sys
import tempfile
import types
from pathlib import Path
from unittest import mock

import numpy as np
from projects import DOWNLOADS, HERE, load_projects

sys.path.append(str(HERE.parent))
from harness import Launcher, Tool, same_bits

FAKED = {"xarray", "dask", "datashader", "pandas", "PIL", "h5py", "mpi4py", "matplotlib", "sklearn"}
random = np.random.default_rng(4)


def f4(*shape):
    return random.random(shape, np.float32)


def f8(*shape):
    return random.random(shape)


def c16(*shape):
    return f8(*shape) + 1j * f8(*shape)


def matrix_profile_step():
    n, m, k = 40, 8, 3
    series = [f8(n + m - 1), f8(n + m - 1), m, *(f8(n) for _ in range(7))]
    flags = [np.zeros(n, bool), np.zeros(n, bool), n, True, 2]
    profiles = [np.full((n, k), np.inf), np.full(n, np.inf), np.full(n, np.inf)]
    indices = [np.full((n, k), -1), np.full(n, -1), np.full(n, -1)]
    return [10, *series, *flags, *profiles, *indices, False, np.array([1, 0, 2]), 2, k]


def transducer_alphas():
    batch, t, u, v = 2, 6, 4, 5
    outputs = [np.zeros(batch * t * u, "f4"), np.zeros(batch, "f4")]
    lengths = [np.int32([6, 5]), np.int32([3, 2]), random.integers(1, v, (batch, u - 1), "i4")]
    return [f4(batch * t * u * v), -f4(batch * t * u), *outputs, *lengths, batch, t, u, v, 0]


def field_gathering():
    particles, grid = [f8(50) for _ in range(3)], [2.0, 8.0, 0.0, 8, 4.0, 0.0, 8]
    return [*particles, *grid, *(c16(8, 8) for _ in range(12)), *(np.zeros(50) for _ in range(6))]


def momentum_push():
    return [*(f8(50) for _ in range(10)), -1.6e-19, 9.1e-31, 50, 1e-12]


def radon():
    spectra = [c16(7, 16).astype("c8"), np.zeros((8, 16), "c8")]
    return [*spectra, f4(16), f4(7), f4(8), 1, 14, 7, 8]


def slope():
    return [100 * f4(12, 14), f8(1) + 1, f8(1) + 1, np.zeros((12, 14), "f4")]


def focal():
    return [f4(12, 14), np.ones((3, 3)), np.zeros((12, 14), "f4")]


# Project, module, kernel, grid, block, arguments.
CASES = [
    ("stumpy", "stumpy.gpu_stump", "_compute_and_update_PI_kernel", 2, 16, matrix_profile_step),
    ("xarray-spatial", "xrspatial.slope", "_run_gpu", (2, 2), (8, 8), slope),
    ("xarray-spatial", "xrspatial.focal", "_focal_std_cuda", (2, 2), (8, 8), focal),
    (
        "pylops",
        "pylops.signalprocessing._fourierradon2d_cuda",
        "_radon_inner_2d_kernel",
        1,
        (8, 16),
        radon,
    ),
    ("fbpic", "fbpic.particles.push.cuda_methods", "push_p_gpu", 2, 32, momentum_push),
    (
        "fbpic",
        "fbpic.particles.gathering.cuda_methods",
        "gather_field_gpu_linear",
        2,
        32,
        field_gathering,
    ),
    (
        "warprnnt-numba",
        "warprnnt_numba.rnnt_loss.utils.cuda_utils.gpu_rnnt_kernel",
        "compute_alphas_kernel",
        2,
        4,
        transducer_alphas,
    ),
]


class Fakes(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Stands in for the host-side dependencies that are not installed."""

    @classmethod
    def install(cls):
        if not hasattr(np, "row_stack"):
            np.row_stack = np.vstack  # numba-cuda 0.30 still names it
        sys.meta_path.append(cls())

    def find_spec(self, name, path, target=None):
        if name.split(".")[0] in FAKED:
            return importlib.machinery.ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec):
        module = mock.MagicMock(__spec__=spec, __name__=spec.name, __path__=[])
        module.BaseEstimator, module.TransformerMixin = type("A", (), {}), type("B", (), {})
        return module

    def exec_module(self, module):
        pass


def original(project, module, name):
    """Imports the module without running the `__init__.py` of the packages around it."""
    parts = module.split(".")
    for count in range(1, len(parts)):
        package = types.ModuleType(".".join(parts[:count]))
        package.__path__ = [str(project.root.joinpath(*parts[:count]))]
        sys.modules.setdefault(package.__name__, package)
    return getattr(importlib.import_module(module), name)


def numba_kernel(project, module, name):
    from numba import cuda

    kernel = original(project, module, name)
    return cuda.jit(kernel.python_func) if hasattr(kernel, "python_func") else kernel


def compare(tool, downloads, case):
    projects = load_projects(downloads)
    project, module, name, grid, block, make_arguments = projects[case[0]], *case[1:]
    project.fetch()
    inputs = make_arguments()
    ours, theirs = ([a.copy() if isinstance(a, np.ndarray) else a for a in inputs] for _ in "12")
    file = module.replace(".", "/") + ".py"
    Launcher(tool, project.root / file, project.options(file, name))(name, grid, block, *ours)
    numba_kernel(project, module, name)[grid, block](*theirs)
    arrays = [each for each in zip(inputs, ours, theirs, strict=True) if np.ndim(each[0])]
    assert not all(same_bits(before, after) for before, _, after in arrays), "nothing was written"
    for _, mine, expected in arrays:
        precision = np.finfo(mine.dtype).eps if mine.dtype.kind in "fc" else 0
        np.testing.assert_allclose(mine, expected, rtol=64 * precision, atol=64 * precision)
    return "the same bits" if all(same_bits(a, b) for _, a, b in arrays) else "equal to rounding"


def run_cases(description, cases, compare_case):
    """`cases` are by title. Gives the exit status."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--target", choices=("cpu", "cuda"), default="cuda")
    parser.add_argument("--downloads", type=Path, default=DOWNLOADS)
    parser.add_argument("compiler", type=Path)
    options = parser.parse_args()
    Fakes.install()
    failed = 0
    for title, case in cases.items():
        with tempfile.TemporaryDirectory() as scratch:
            tool = Tool(options.compiler.resolve(), options.target, Path(scratch))
            try:
                verdict = compare_case(tool, options.downloads.resolve(), case)
            except Exception as problem:
                verdict, failed = f"FAILED: {problem!r:.1500}", failed + 1
        print(f"{title}: {verdict}", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(run_cases(__doc__, {f"{case[0]} {case[2]}": case for case in CASES}, compare))
