"""The module that --python writes."""

import os
import sys

import numpy as np
from harness import TESTS
from modules import build_module, raised

FOLDER = TESTS / "hosts" / "cpp"
OPTIONS = f"@{FOLDER}/options.txt", "-w"


def test_it_is_called_like_the_source(tool):
    k = build_module(tool, FOLDER / "kernels.py", *OPTIONS)
    for dtype in "f4", "f8":
        x, y = np.arange(6, dtype=dtype), np.ones(6, dtype)
        k.axpy[1, 32](2, x[::-2], y[:3])
        k.axpy.forall(6)(1, x, y)
        assert y.tolist() == [11, 8, 5, 4, 5, 6]
    x = np.float32([1, 2, 3, 4])
    above, total, count = k.summarise(x)
    assert above.tolist() == [3, 4] and total.dtype == "f4" and (total, count) == (10, 4)
    assert k.summarise(x, threshold=3)[0].tolist() == [4]
    assert k.trace(x.reshape(2, 2).T) == 23 and k.scaled((x, 2)).tolist() == [2, 4, 6, 8]
    np.testing.assert_array_equal(k.add(x[:, None], x), x[:, None] + x, strict=True)
    np.testing.assert_array_equal(k.add(np.int32([1]), np.int32(2)), np.int32([3]), strict=True)
    assert k.largest(x.reshape(2, 2)).tolist() == [2, 4] and k.total(x, init=5) == 15
    counter = k.Counter(x[:2], step=3)
    assert counter.advance() == 1 and counter.calls == 1 and counter.doubled().tolist() == [8, 10]


def test_mistakes_raise_before_anything_runs(tool):
    k = build_module(tool, FOLDER / "kernels.py", *OPTIONS)
    x, y, frozen = np.ones(4, "f4"), np.ones(4, "f4"), np.ones(4, "f4")
    frozen.flags.writeable = False
    launch = k.axpy[1, 4]
    assert raised(launch, 1, x.astype("i4"), y).startswith("TypeError")
    assert raised(launch, 1, x[None], y).startswith("TypeError")
    assert raised(launch, 1, x).startswith("TypeError")
    assert raised(launch, "1", x, y).startswith("TypeError")
    assert "read-only" in raised(launch, 1, x, frozen)
    assert raised(k.axpy, 1, x, y).startswith("ValueError")
    assert raised(k.trace, np.ones((2, 2), "f4")).startswith("TypeError")
    assert raised(k.add, x, x[:3]).startswith("ValueError")
    assert "read-only" in raised(k.add, x, x, frozen)
    assert y.tolist() == frozen.tolist() == [1] * 4
    assert raised(k.Counter, x, 0).startswith("ValueError: the step is zero")
    assert raised(k.delete[1, 1], np.int32([-1])).startswith("ValueError: it is negative")
    assert raised(k.trace, np.ones((1, 1), "f4", order="F")).startswith("IndexError")


def test_a_class_with_fields(tool):
    source = """
        from dataclasses import dataclass

        @dataclass
        class Clock:
            dt: float
            now: float

            def tick(self, times: int):
                self.now += self.dt * times
                return self.now
    """
    clock = build_module(tool, source, "--sig=Clock.tick(int)").Clock(0.5, now=1)
    assert clock.tick(3) == 2.5 and clock.now == 2.5


def test_it_may_have_the_librarys_stem_and_it_passes_mypy(tool):
    (tool.scratch / "out").mkdir()
    tool(FOLDER / "kernels.py", *OPTIONS, "--target=cpu", "-o", "out/k.so", "--python", "out/k.py")
    env = {**os.environ, "PYTHONPATH": "out"}
    script = "import k, numpy as np; print(k.total(np.ones(3, 'f4')))"
    assert tool.execute(sys.executable, "-c", script, env=env).stdout == "3.0\n"
    if tool.target == "cpu":
        tool.execute(sys.executable, "-m", "mypy", "--strict", "--cache-dir=/dev/null", "out/k.py")


def test_device_arrays_are_not_copied_and_keep_their_stream(tool):
    tool.need_gpu()
    import cupy
    import torch

    k = build_module(tool, FOLDER / "kernels.py", *OPTIONS)
    size = 1 << 24
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.zeros(size, "f4")
        for _ in range(20):
            x += 1
        y = k.add(x, x)
        k.axpy.forall(size)(1, x, y)
        assert isinstance(y, cupy.ndarray) and float(y.min()) == float(y.max()) == 60
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(size, device="cuda")
        for _ in range(20):
            x += 1
        y = k.add(x, x)
        k.axpy.forall(size)(1, x, y)
        assert isinstance(y, torch.Tensor) and y.min().item() == y.max().item() == 60
        assert k.summarise(x[:4])[0].tolist() == [20] * 4
    on_cpu = build_module(tool, FOLDER / "kernels.py", *OPTIONS, "--target=cpu")
    assert raised(on_cpu.axpy[1, 1], 1, x, y).startswith("TypeError")
    assert raised(k.axpy[1, 1], 1, x.double(), y).startswith("TypeError")
    assert "it is on cpu" in raised(k.axpy[1, 1], 1, x.cpu(), y)


def test_overloads_keep_their_keywords_and_an_integer_stays_one(tool):
    signatures = "--sig=scale(int64[:], float)", "--sig=scale(int64[:], int)"
    scale = build_module(tool, "def scale(x, by=2):\n    return x * by\n", *signatures).scale
    x = np.arange(3)
    for found, wanted in (scale(x), x * 2), (scale(by=0.5, x=x), x * 0.5):
        np.testing.assert_array_equal(found, wanted, strict=True)


def test_a_sum_of_many_slices(tool):
    terms = " + ".join(f"u[{i}:{i - 7}, {j}:{j - 7}]" for i in range(7) for j in range(7))
    u = np.arange(90.0).reshape(9, 10)
    module = build_module(tool, f"def f(u):\n    return {terms}\n", "--sig=f(float64[:, ::1])")
    np.testing.assert_array_equal(module.f(u), eval(terms), strict=True)
