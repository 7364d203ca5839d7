"""What one GPU cannot show: the scenarios of tests/hosts/conditions/stand_in.c."""

import os
import re

import numpy as np
from harness import TESTS, SkipError

HERE = TESTS / "hosts" / "conditions"
KERNELS = HERE / "kernels.py", f"@{HERE}/options.txt", "-w"
SCENARIOS = re.findall(r"SCENARIO\((\w+)\)", (HERE / "stand_in.c").read_text())
FLAGS = "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-g", "-I.", "-pthread"


def build_driver(tool, *flags):
    shared = "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", "libcuda.so.1"
    tool.execute("cc", *FLAGS, *flags, *shared, HERE / "stand_in_driver.c")


def build(tool, *flags):
    tool(*KERNELS, "-arch=sm_80", "-arch=sm_90a")
    build_driver(tool)
    sources = HERE / "stand_in.c", "kernels.c", "libcuda.so.1"
    tool.execute("cc", *FLAGS, *flags, *sources, "-ldl", "-o", "program")


def run(tool, *words):
    """Sanitizers can fail to start where addresses are much randomised."""
    fixed = (
        ("setarch", "-R")
        if tool.execute("setarch", "-R", "true", status=None).returncode == 0
        else ()
    )
    env = {**os.environ, "LD_LIBRARY_PATH": str(tool.scratch)}
    done = tool.execute(*fixed, "./program", *words, env=env)
    assert (done.stdout, done.stderr) == ("", "")


def sanitizer(tool, name):
    """The option for it, if it works on this machine."""
    option = f"-fsanitize={name}"
    tool.write("empty.c", "int main(void) { return 0; }\n")
    try:
        tool.execute("cc", option, "empty.c", "-o", "program")
        run(tool)
    except AssertionError:
        raise SkipError(f"needs {option}") from None
    return option


def test_scenarios(tool):
    build(tool, sanitizer(tool, "address,undefined"))
    tool(HERE / "kernels.py", "--kernel=refuse", "-o", "plugin.cubin")
    tool.execute(
        "cc",
        *FLAGS,
        "-shared",
        "-fPIC",
        "-DPYK_LINK_CUDA",
        "plugin.c",
        "libcuda.so.1",
        "-o",
        "plugin.so",
    )
    for scenario in SCENARIOS:
        if scenario != "the_driver_is_too_old":
            run(tool, scenario)
    build_driver(tool, "-DcuGetProcAddress_v2=cuGetProcAddress")
    run(tool, "the_driver_is_too_old")


def test_each_gpu_gets_code_that_it_can_run(tool):
    """Tegra's sm_87 and sm_88 share no machine code with the rest of sm_8x."""
    build_driver(tool)
    env = {**os.environ, "LD_LIBRARY_PATH": str(tool.scratch)}
    for archs, expected in {
        (80, 86, 87): {
            (89, 0): "sm_86",
            (87, 0): "sm_87",
            (88, 0): "compute_80",
            (89, 86): "sm_80",
            (87, 87): "compute_80",
        },
        (80, "90a"): {(87, 0): "compute_80", (89, 80): "compute_80", (91, 0): "compute_80"},
    }.items():
        tool(HERE / "kernels.py", "--kernel=refuse", *[f"-arch=sm_{arch}" for arch in archs])
        sources = HERE / "chosen_image.c", "kernels.c", "libcuda.so.1"
        tool.execute("cc", *FLAGS, *sources, "-ldl", "-o", "program")
        assert {c: tool.execute("./program", *c, env=env).stdout for c in expected} == expected


def test_threads_do_not_race(tool):
    build(tool, sanitizer(tool, "thread"))
    for scenario in ["threads_on_one_gpu", "threads_on_unlike_gpus"] * 3:
        run(tool, scenario)


def test_threads_do_not_race_on_the_cpu(tool):
    tool(*KERNELS, "--target=cpu")
    sources = HERE / "cpu_threads.c", "kernels.c", "kernels.o", "-lm"
    tool.execute("cc", *FLAGS, sanitizer(tool, "thread"), *sources, "-o", "program")
    run(tool)


def test_a_missing_library_is_a_status_that_names_it(tool):
    build_driver(tool)
    for name in "libcufft.so.12", "libcusolver.so.12":
        tool.execute("cc", "-shared", "-x", "c", "/dev/null", "-o", name)  # hides a real one
    source = "import numpy as np\ndef f(a):\n    return np.{}(a)\n"
    np.save(tool.scratch / "a.npy", np.eye(300, dtype=complex))
    env = {**os.environ, "LD_LIBRARY_PATH": str(tool.scratch)}
    for function, library in ("fft.fft", "cuFFT"), ("linalg.det", "cuSOLVER"):
        words = "run", tool.write("k.py", source.format(function)), "f", "a.npy", "-O0"
        assert f"{library} lacks" in tool(*words, "--target=cuda", env=env, status=1).stderr
