"""Runs whole host functions of the projects through our Python module and through numba-cuda.

    compare_hosts.py [--target cpu|cuda] [--downloads DIR] PYK2CUBIN

It needs a GPU, numba-cuda and CuPy. With `--target cpu` it only compiles and runs ours.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from compare_with_numba import c16, f4, f8, original, random, run_cases
from harness import same_bits
from modules import build_module
from projects import Project, load_projects

sys.path.append(str(Path(__file__).resolve().parents[2] / "runtime" / "python"))
from pyk2cubin.spelling import type_of


class Host:
    """An argument that stays a NumPy array. Any other array becomes CuPy's."""

    def __init__(self, array):
        self.array = array


def bands(count):
    return [f4(37, 50) + 0.1 for _ in range(count)]


def samples():
    return f4(90, 12), Host(random.integers(0, 2, 90, "i4"))


def radon_2d():
    return [c16(7, 16).astype("c8"), c16(8, 16).astype("c8"), f4(16), f4(7), f4(8), 1, 14, 7, 8]


def radon_3d():
    spectra = [c16(2, 3, 16).astype("c8"), np.zeros((2, 4, 16), "c8")]
    return [*spectra, f4(16), f4(2), f4(3), f4(2), f4(4), 1, 14, 2, 3, 2, 4, (1, 1, 1), (2, 4, 16)]


def filters():
    images = [f4(20, 24), np.zeros((20, 24), "f4"), f4(3, 3, 5, 5), (5, 5), (20, 24)]
    return [*images, 4.0, 4.0, 6.0, 8.0, 3, 3, False, (2, 2), (16, 16)]


def places():
    latitudes, longitudes = np.mgrid[40:40.01:37j, 8:8.01:50j]
    return [100 * f4(37, 50), latitudes, longitudes, 6378137.0**2, 6356752.3**2, 1.0]


NONE = np.zeros(12, bool)
# Project, then module, then function to its arguments.
CASES = {
    "xarray-spatial": {
        "xrspatial.aspect": {"_run_cupy": bands(1)},
        "xrspatial.classify": {
            "_run_cupy_binary": [np.floor(4 * f4(37, 50)), Host(np.float64([1, 3]))],
            "_run_cupy_bin": [*bands(1), np.float64([0.3, 0.6, 2]), f8(3)],
        },
        "xrspatial.convolution": {"_convolve_2d_cupy": [*bands(1), f8(3, 5)]},
        "xrspatial.curvature": {"_run_cupy": [*bands(1), 2.0]},
        "xrspatial.focal": {
            "_mean_cupy": [*bands(1), np.float64([np.nan])],
            "_focal_stats_func_cupy": [*bands(1), np.ones((3, 3))],
        },
        "xrspatial.hillshade": {"_run_cupy": [*bands(1), 225.0, 25.0]},
        "xrspatial.multispectral": {
            "_arvi_cupy": bands(3),
            "_ebbi_cupy": bands(3),
            "_evi_cupy": [*bands(3), 6.0, 7.5, 1.0, 2.5],
            "_gci_cupy": bands(2),
            "_run_normalized_ratio_cupy": bands(2),
            "_savi_cupy": [*bands(2), 0.5],
            "_sipi_cupy": bands(3),
        },
        "xrspatial.slope": {"_run_cupy": [*bands(1), 1.5, 2.0], "_run_cupy_geodesic": places()},
    },
    "pylops": {
        "pylops.signalprocessing._fourierradon2d_cuda": {
            "_radon_inner_2d_cuda": radon_2d(),
            "_aradon_inner_2d_cuda": radon_2d(),
        },
        "pylops.signalprocessing._fourierradon3d_cuda": {"_radon_inner_3d_cuda": radon_3d()},
        "pylops.signalprocessing._nonstatconvolve2d_cuda": {"_matvec_rmatvec_call": filters()},
    },
    "fast_select": {
        "fast_select.MultiSURF": {"_multisurf_gpu_host_caller": [*samples(), True, NONE]},
        "fast_select.ReliefF": {
            "_relieff_gpu_host_caller": [*samples(), NONE, Host(np.float32([0.5, 0.5])), 3]
        },
        "fast_select.SURF": {"_surf_gpu_host_caller": [*samples(), 3.9, 4.1, True, NONE]},
    },
}


def python_type(value):
    value = value.array if isinstance(value, Host) else value
    return type(value).__name__ if isinstance(value, int | float) else type_of(value)


def call(function, arguments, move):
    """The results, and the arrays as it leaves them."""
    given = [
        x.array.copy() if isinstance(x, Host) else move(x) if isinstance(x, np.ndarray) else x
        for x in arguments
    ]
    arrays = [x for x in (function(*given), *given) if hasattr(x, "strides")]
    return [x.get() if hasattr(x, "get") else np.asarray(x) for x in arrays]


def compare(tool, downloads, case):
    title, module, name, arguments = case
    fast_select = Project("fast_select", "0.3.0", downloads / "fast_select-0.3.0", {})
    project = {**load_projects(downloads), "fast_select": fast_select}[title]
    project.fetch()
    signature = f"--sig={name}({', '.join(map(python_type, arguments))})"
    ours = build_module(tool, project.root / f"{module.replace('.', '/')}.py", "-w", signature)
    if tool.target == "cpu":
        call(getattr(ours, name), arguments, np.copy)
        return "it runs"
    import cupy

    found = call(getattr(ours, name), arguments, cupy.asarray)
    wanted = call(original(project, module, name), arguments, cupy.asarray)
    assert np.nan_to_num(wanted[0]).any(), "the comparison would say nothing"
    for mine, theirs in zip(found, wanted, strict=True):
        scale = np.nanmax(abs(theirs), initial=0) if theirs.dtype.kind in "fc" else 0
        np.testing.assert_allclose(mine, theirs, rtol=1e-5, atol=1e-5 * scale, strict=True)
    return "the same bits" if all(map(same_bits, found, wanted)) else "equal to rounding"


def main():
    warnings.filterwarnings("ignore", "(?s).*Grid size")
    cases = {
        f"{module}.{name}": (project, module, name, arguments)
        for project, modules in CASES.items()
        for module, functions in modules.items()
        for name, arguments in functions.items()
    }
    return run_cases(__doc__, cases, compare)


if __name__ == "__main__":
    sys.exit(main())
