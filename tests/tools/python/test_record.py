"""`python -m pyk2cubin.record`, with Numba's simulator."""

import shlex
import sys

import numpy as np
from harness import ROOT
from modules import build_module
from tools.programs import write
from tools.projects import environment

KERNELS = """
    import os
    import numpy as np
    from numba import cuda, vectorize

    GAIN = float(os.environ["GAIN"])
    TABLE = np.frombuffer(os.urandom(4), np.uint8)
    KNOWN = 3

    @cuda.jit
    def scale(x, by, corner):
        i = cuda.grid(1)
        if i < x.shape[0]:
            x[i, corner[0]] *= by * GAIN * KNOWN

    @cuda.jit
    def look_up(out):
        out[cuda.grid(1)] = TABLE[cuda.grid(1)]

    @cuda.jit
    def never(x):
        x[0] = 1

    def make(offset=1):
        @cuda.jit
        def shift(x):
            x[0].mass += offset
        return shift

    @cuda.reduce
    def total(a, b):
        return a + b

    @vectorize(["float32(float32)"], target="cuda")
    def twice(a):
        return 2 * a
"""
SCRIPT = """
    import sys
    import numpy as np
    from numba import cuda
    import kernels

    if __name__ == "__main__":
        x = np.ones((4, 2), np.float32)
        kernels.scale[1, 4](cuda.to_device(x), np.float32(2), (0, 1))
        kernels.scale[1, 4](np.asfortranarray(x), 2, (0, 1))
        kernels.scale[10**6, 256](x, np.float32(2), (1, 1))
        kernels.look_up[1, 4](cuda.to_device(np.zeros(8, np.int16))[::2])
        kernels.make(int(sys.argv[1]))[1, 1](np.zeros(1, [("id", "i2"), ("mass", "f8")]))
        kernels.total(np.arange(3.0))
        np.save("seen.npy", kernels.TABLE)

        @cuda.jit
        def own(flags):
            flags[0] = True

        own[1, 1](np.zeros(1, bool))
        raise RuntimeError("the end")
"""


def record(tool, *words):
    env = {**environment(tool), "PYTHONPATH": str(ROOT / "runtime/python"), "GAIN": "0.5"}
    command = sys.executable, "-m", "pyk2cubin.record", *words
    return tool.execute(*command, env={**env, "NUMBA_ENABLE_CUDASIM": "1"}, status=1).stderr


def test_the_files_have_what_was_launched(tool):
    write(tool, {"kernels.py": KERNELS, "script.py": SCRIPT})
    log = record(tool, "script.py", "7")
    assert log.count("it compiles") == 2 and "scale was typed but not run" in log, log
    words = shlex.split((tool.scratch / "kernels.args").read_text(), comments=True)
    assert {
        "--sig=scale(float32[:, ::1], float32, Tuple((int64, int64,)))",
        "--sig=scale(float32[::1, :], int64, Tuple((int64, int64,)))",
        "--sig=look_up(int16[:])",
        "--sig=total(float64, float64)",
        "--kernel=twice",
        "-DGAIN=0.5",
        "-Dmake.offset=7",
    } < set(words) and not any("KNOWN" in word or "never" in word for word in words), words
    assert "__main__.own(boolean[::1])" in (tool.scratch / "script.args").read_text()
    module, out = build_module(tool, tool.scratch / "kernels.py", *words[1:]), np.zeros(4, np.int16)
    module.look_up[1, 4](out)
    np.testing.assert_array_equal(out, np.load(tool.scratch / "seen.npy"))


def test_a_users_file_is_kept(tool):
    write(tool, {"kernels.py": KERNELS, "script.py": SCRIPT, "kernels.args": "mine"})
    assert "left as it is" in record(tool, "script.py", "7")
    assert (tool.scratch / "kernels.args").read_text() == "mine"


def test_each_kernel_of_a_factory_is_kept_or_reported(tool):
    source = """
        import numpy as np
        from numba import cuda

        def make(factor):
            @cuda.jit
            def scale(x):
                x[0] *= factor
            return scale

        double, triple = make(2.0), make(3.0)
        for kernel in double, triple, make(4.0), make(5.0):
            kernel[1, 1](np.ones(1))
    """
    write(tool, {"s.py": source})
    assert "make.factor had several values" in record(tool, "s.py")
    text = (tool.scratch / "s.args").read_text()
    assert "--sig=double(" in text and "--sig=triple(" in text
