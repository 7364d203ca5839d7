"""Runs the Student-t ufuncs of numba-stats, which it made for the CPU, against scipy.stats.t.

    student_t.py PYK2CUBIN [cpu|cuda]

The package is unedited, and none of its code is run by Python. This needs SciPy, and the network
once.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import scipy.stats
from projects import DOWNLOADS, Project

STATS = Project("numba-stats", "0.10.1", DOWNLOADS / "numba-stats-0.10.1", {})
TOLERANCES = {"float64": 1e-10, "float32": 2e-3}  # its float32 pdf subtracts two lgammas


def run(compiler, target, name, *arrays):
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{i}.npy") for i in range(len(arrays))]
        for file, array in zip(files, arrays, strict=True):
            np.save(file, array)
        command = [compiler, "run", STATS.root / "numba_stats/t.py", name, *files, "0", "2"]
        subprocess.run([*command, "--target", target, "--out", folder], check=True)
        return np.load(Path(folder, "result.npy"))


def main(compiler, target="cpu"):
    STATS.fetch()
    rng = np.random.default_rng(0)
    x, p = 3 * rng.standard_t(2, (500, 1)), np.r_[0, 1, rng.random(498)][:, None]
    freedom = np.geomspace(0.5, 300, 12)
    for dtype, tolerance in TOLERANCES.items():
        for name, first in ("pdf", x), ("cdf", x), ("ppf", p):
            arrays = first.astype(dtype), freedom.astype(dtype)
            got = run(compiler, target, name, *arrays)
            expected = getattr(scipy.stats.t, name)(*(a.astype("f8") for a in arrays), 0, 2)
            assert got.dtype == dtype
            np.testing.assert_allclose(got, expected, tolerance, np.finfo(dtype).tiny)
    print(f"pdf, cdf and ppf of numba-stats {STATS.version} agree with SciPy")


if __name__ == "__main__":
    main(*sys.argv[1:])
