"""`run --time`: on the target of the tests, on the stand-in driver, and on a GPU."""

import os
import re

import numpy as np
from tools.interface.test_stub_on_stand_in import build_driver

SOURCE = """import numpy as np
from numba import cuda, float32, guvectorize, int64, vectorize
from numba.experimental import jitclass
@cuda.jit
def saxpy(a, x, y):
    i = cuda.grid(1)
    if i < y.size:
        y[i] += a * x[i]
@cuda.jit
def once(x, count):
    i = cuda.grid(1)
    if x[i] != i:
        raise ValueError("not the input")
    x[i] += 100
    if cuda.atomic.add(count, 0, 1) == 0:
        print("first")
@cuda.jit
def staged(x):
    fixed, dynamic = cuda.shared.array(64, float32), cuda.shared.array(0, float32)
    i = cuda.threadIdx.x
    fixed[i % 64] = dynamic[i] = x[i]
    cuda.cg.this_grid().sync()
    x[i] = fixed[(i + 1) % 64] + dynamic[0]
@cuda.jit
def spin(steps, out):
    value = out[0]
    for _ in range(steps[0]):
        value = value * 0.999 + 1.0
    out[0], steps[0] = value, 0
def centred(a):
    return a - a.mean()
def shrinking(a, n):
    for i in range(n):
        a[i:] += np.float32(1)
def settle(a):
    while a.max() > 1:
        a *= np.float32(0.5)
@vectorize(["float32(float32, float32)"], target="cuda")
def plus(a, b):
    return a + b
@guvectorize(["void(float32[:], float32[:])"], "(n)->()", target="cuda")
def accumulate(a, out):
    out[0] += a[0]
@jitclass
class Clock:
    ticks: int64
    def tick(self, a):
        if self.ticks != 7:
            raise ValueError("not the input")
        self.ticks += 1
        a += float32(1)
"""
SAXPY = "saxpy", "2.0", "x.npy", "y.npy"
UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1}
KERNEL = re.compile(
    r"kernel: +(?P<symbol>\w+) \(variant: (?P<variant>\w+)\), (?P<launches>\d+) launch(es)?"
    r"(, median (?P<median>.*))?\n"
    r" +grid (?P<grid>\S+), block (?P<block>\S+), (?P<shared>\d+) bytes of shared memory"
    r"(?P<varies> \(the largest launch\))?\n"
    r" +(?P<registers>\d+) registers, theoretical occupancy (?P<occupancy>.*)\n"
)


class Report:
    """The figures of a report, in seconds and bytes, which must agree with each other."""

    def __init__(self, text):
        self.text = text
        lines = dict(re.findall(r"^(\w+): +(.*)", text, re.MULTILINE))
        self.note = lines.get("note", "")
        self.variant = re.search(r"\(variant: (\w+)\)", text)[1]
        self.kernels = [match.groupdict() for match in KERNEL.finditer(text)]
        self.calls = int(re.search(r"median of (\d+) call", lines["time"])[1])
        (self.median,) = seconds(lines["time"].split(",")[0])
        least, lower, upper, most = seconds(lines["spread"])
        assert least <= lower <= self.median <= upper <= most, text
        if "none was launched" in text:
            return
        rate, size = re.match(r"(\S+) GB/s, for (\d+) bytes", lines["bandwidth"]).groups()
        self.bytes = int(size)
        assert abs(self.bytes / (float(rate) * 1e9) - self.median) < self.median / 100 + 1e-8, text


def seconds(text):
    return [float(n) * UNITS[unit] for n, unit in re.findall(r"([\d.]+) (us|ms|s)\b", text)]


def prepare(tool, size=1024, **arrays):
    tool.write("k.py", SOURCE)
    given = {"x": np.arange(size, dtype="f4"), "y": np.ones(size, "f4"), **arrays}
    for name, array in given.items():
        np.save(tool.scratch / f"{name}.npy", array)


def timed(tool, *words, target=None, **options):
    words = *words, "--time", "--out=out", "--target", target or tool.target
    return Report(tool("run", "k.py", *words, **options).stderr)


def on_stand_in(tool, *words):
    """There, a launch takes 10 us, and 1 ms more if the GPU has to wait for the host."""
    env = {**os.environ, "LD_LIBRARY_PATH": str(tool.scratch)}
    return timed(tool, *words, "-arch=sm_90", target="cuda", env=env)


def test_outputs_are_those_of_one_call(tool):
    """`once` and `tick` raise if a repetition sees anything but the inputs."""
    prepare(tool, 8, count=np.zeros(1, "i4"), table=np.ones((8, 2), "f4"))
    for words, size in [
        (("once", "x.npy", "count.npy", "--block=8"), 36),
        (("centred", "x.npy"), 64),
        (("settle", "x.npy"), 32),
        (("plus", "x.npy", "y.npy", "y.npy"), 64),
        (("plus.reduce", "x.npy"), 36),
        (("accumulate", "table.npy", "y.npy"), 96),
        (("Clock.tick", "x.npy", "self.ticks=7"), 32),
    ]:
        plain = tool("run", "k.py", *words, "--target", tool.target)
        done = tool("run", "k.py", *words, "--target", tool.target, "--time")
        assert done.stdout == plain.stdout != "" and done.stderr.startswith(plain.stderr)
        report = Report(done.stderr)
        assert report.bytes == size and 5 <= report.calls <= 1000, done.stderr
        assert bool(report.kernels) == (tool.target == "cuda"), done.stderr


def test_only_the_viewed_bytes_count(tool):
    prepare(tool)
    assert timed(tool, "saxpy", "2.0", "x.npy[::4]", "y.npy[:8]").bytes == 1024 + 32
    assert timed(tool, "saxpy", "2.0", "y.npy[:8]", "y.npy[:8]").bytes == 32
    assert timed(tool, "saxpy", "2.0", "y.npy[1:]", "y.npy[:-1]").bytes == 4096


def test_a_failure_is_reported_as_without_it(tool):
    prepare(tool, count=np.ones(1, "i4"))
    for words in ("once", "y.npy", "count.npy"), (*SAXPY, "--block=2000"):
        command = "run", "k.py", *words, "--target", tool.target
        plain, done = tool(*command, status=1), tool(*command, "--time", status=1)
        assert (done.stdout, done.stderr) == (plain.stdout, plain.stderr)


def test_it_is_only_for_run(tool):
    prepare(tool)
    assert "--time-report" in tool("k.py", "--time", status=2).stderr
    tool("k.py", "--kernel=plus")
    assert "cuEvent" not in (tool.scratch / "k.c").read_text()


def test_a_kernel_on_the_stand_in(tool):
    prepare(tool)
    build_driver(tool)
    report = on_stand_in(tool, *SAXPY, "--grid=2,3", "--block=128", "--variant=general")
    assert "on Stand-in GPU" in report.text and not report.note
    assert np.isclose(report.median, 10e-6) and report.bytes == 8192
    assert report.text.endswith(
        "kernel:    saxpy (variant: general), 1 launch\n"
        "           grid 2,3,1, block 128,1,1, 0 bytes of shared memory\n"
        "           24 registers, theoretical occupancy 100% (64 of 64 warps)\n"
    )
    (kernel,) = on_stand_in(tool, "staged", "x.npy", "--block=768", "--shared=3072").kernels
    assert (kernel["shared"], kernel["occupancy"]) == ("3072", "75% (48 of 64 warps)")
    empty = on_stand_in(tool, *SAXPY, "--grid=0").text
    assert "none was launched" in empty and "bandwidth" not in empty


def test_the_launch_that_the_stub_chose_on_the_stand_in(tool):
    prepare(tool, 1 << 18)
    build_driver(tool)
    report = on_stand_in(tool, *SAXPY, "--grid=1024", "--block=256")
    (kernel,) = report.kernels
    assert kernel["variant"] == report.variant == "coarse" and kernel["symbol"] != "saxpy"
    assert kernel["grid"] != "1024,1,1", report.text


def test_several_launches_on_the_stand_in(tool):
    prepare(tool, 1 << 12)
    build_driver(tool)
    for words in ("centred", "x.npy"), ("shrinking", "x.npy", "2000", "-fno-resident-loops"):
        report = on_stand_in(tool, *words)
        launches = sum(int(kernel["launches"]) for kernel in report.kernels)
        assert launches > 1 and np.isclose(report.median, launches * 10e-6), report.text
        assert all(kernel["median"] == "10.00 us" for kernel in report.kernels), report.text
    assert launches == 2000 and any(kernel["varies"] for kernel in report.kernels), report.text
    report = on_stand_in(tool, "settle", "x.npy", "-fno-resident-loops")
    assert "includes the host's" in report.note and report.median > 1e-3


def test_a_kernel_on_the_gpu(tool):
    tool.need_gpu()
    size = 1 << 24
    prepare(tool, size)
    report = timed(tool, *SAXPY, f"--grid={size // 256}", "--block=256")
    assert np.array_equal(np.load(tool.scratch / "out/y.npy"), np.arange(size, dtype="f4") * 2 + 1)
    assert 2e10 < report.bytes / report.median < 2e13 and not report.note, report.text
    (kernel,) = report.kernels
    assert kernel["variant"] == report.variant and kernel["launches"] == "1"

    report = timed(tool, "staged", "x.npy", "--block=64", "--shared=60000", "--variant=general")
    (kernel,) = report.kernels
    assert int(kernel["shared"]) >= 60256 and int(kernel["occupancy"].split("%")[0]) < 25
    tool("k.py", "--sig=staged(float32[::1])", "-arch=native", "--report=report.json")
    compiled = re.findall(r'"registers": (\d+)', (tool.scratch / "report.json").read_text())
    assert kernel["registers"] in compiled, report.text


def test_the_time_is_that_of_the_inputs_on_the_gpu(tool):
    """`spin` leaves itself no steps to take."""
    tool.need_gpu()
    prepare(tool, few=np.array([1]), many=np.array([1_000_000]))
    few, many = (timed(tool, "spin", f"{steps}.npy", "y.npy") for steps in ("few", "many"))
    assert few.median < 50e-6 and many.median > 1e-3, few.text + many.text


def test_more_launches_than_the_gpu_queues(tool):
    tool.need_gpu()
    prepare(tool, 1 << 16)
    report = timed(tool, "shrinking", "x.npy", "20000", "-fno-resident-loops")
    assert sum(int(kernel["launches"]) for kernel in report.kernels) == 20000, report.text
    assert "may include the host's" in report.note, report.text
    blocking = {**os.environ, "CUDA_LAUNCH_BLOCKING": "1"}
    assert timed(tool, *SAXPY, env=blocking).calls >= 5
