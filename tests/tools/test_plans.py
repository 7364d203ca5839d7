"""What array functions are turned into, as --explain and the header tell it."""

import numpy as np
from harness import ROOT, TESTS, Launcher, SkipError


def explained(tool, path, signature, *flags):
    stderr = tool(path, "--sig", signature, "--explain", "-o", "f.cubin", *flags).stderr
    return " ".join(
        line for line in stderr.splitlines() if ": note: " in line or ": warning: " in line
    )


def test_chains_and_their_reductions_store_nothing(tool):
    source = tool.write(
        "f.py", "import numpy as np\ndef f(a, b):\n    return np.abs(a * 2 - b).sum(0)\n"
    )
    signature = "f(float32[:, :], float32[:])"
    remarks = explained(tool, source, signature)
    assert "is stored" not in remarks and remarks.count("one step") == 1
    assert "is stored" in explained(tool, source, signature, "-fno-fuse")


def test_the_nearest_neighbour_loop_is_parallel_and_tiled(tool):
    path, signature = ROOT / "bench" / "array_functions.py", "Classifier.label(float32[:, :])"
    remarks = explained(tool, path, signature)
    assert "rounds of this loop are independent" in remarks and "is tiled" in remarks
    assert remarks.count("is stored") == 1 and "warning" not in remarks
    assert "cannot be captured" not in (tool.scratch / "f.h").read_text()


def test_fastmath_lets_a_float_sum_go_parallel(tool):
    path, signature = TESTS / "kernels" / "planning" / "loops.py", "ordered(float32[:])"
    assert "runs in order" in explained(tool, path, signature)
    assert "are independent" in explained(tool, path, signature, "--use_fast_math")


def test_the_header_says_when_a_function_waits(tool):
    explained(tool, TESTS / "kernels" / "planning" / "loops.py", "relax(float64[:], float64)")
    assert "cannot be captured" in (tool.scratch / "f.h").read_text()


def test_reversed_rounds_show_a_race_in_a_prange(tool):
    if tool.target != "cpu":
        raise SkipError("only the CPU has an order of threads")
    loop = "for i in prange(1, len(a)):\n        a[i] = a[i - 1]"
    source = tool.write("f.py", f"from numba import prange\ndef f(a):\n    {loop}\n")
    for flags, expected in ([], [0, 0, 0, 0]), (["-freverse-rounds"], [0, 0, 1, 2]):
        a = np.arange(4)
        Launcher(tool, source, flags).call("f", a)
        assert a.tolist() == expected
