"""tests/hosts/solver/ and examples/flow."""

import os
import re
import sys

import numpy as np
from harness import ROOT, TESTS
from tools.interface.test_stub_on_stand_in import FLAGS, build_driver, run, sanitizer
from tools.projects import Project

FOLDER = TESTS / "hosts" / "solver"
KERNELS = FOLDER / "kernels.py", f"@{FOLDER}/options.txt", "-w"


def test_host_forms_on_the_cpu_leak_nothing(tool):
    tool(*KERNELS, "--target=cpu")
    sources = FOLDER / "main.c", "kernels.c", "kernels.o", "-lm"
    tool.execute("cc", *FLAGS, sanitizer(tool, "address,undefined"), *sources, "-o", "program")
    run(tool)


def test_each_allocation_may_fail_on_the_stand_in(tool):
    tool(*KERNELS)
    build_driver(tool)
    flags = *FLAGS, sanitizer(tool, "address,undefined")
    tool.execute("cc", *flags, FOLDER / "leaks.c", "-ldl", "-o", "program")
    run(tool)


def test_on_a_gpu_under_compute_sanitizer(tool):
    tool.need_gpu()
    tool(*KERNELS, "-arch=native")
    for sources in [FOLDER / "main.c", "kernels.c"], [FOLDER / "leaks.c"]:
        tool.execute("cc", *FLAGS, *sources, "-ldl", "-o", "program")
        options = "--leak-check=full", "--error-exitcode=1", "--report-api-errors=no"
        assert (
            "0 bytes leaked"
            in tool.execute(tool.need("compute-sanitizer"), *options, "./program").stdout
        )


def test_the_example_agrees_with_the_simulator(tool):
    """On a smaller grid and for fewer steps, which the simulator can manage."""
    project = Project(tool, "flow")
    assert len((project.folder / "main.cpp").read_text().splitlines()) < 15
    project.edit("main.cpp", "cavity(24)", "cavity(6)")
    project.edit("main.cpp", "run(200)", "run(4)")
    project.configure("Unix Makefiles")
    project.build()
    script = "import solver; c = solver.Cavity(6); c.run(4); print(c.energy(), c.u[-1, -1])"
    env = {**os.environ, "NUMBA_ENABLE_CUDASIM": "1", "PYTHONPATH": str(ROOT / "examples/flow")}
    wanted = tool.execute(sys.executable, "-B", "-c", script, env=env).stdout.split()
    found = re.findall(r"-?\d+\.\d+", project("build/flow"))
    np.testing.assert_allclose(np.float64(found), np.float64(wanted), atol=1e-6)


def test_run_says_that_it_keeps_no_handle(tool):
    done = tool("run", ROOT / "examples/flow/solver.py", "Cavity", "8", status=1)
    assert "cannot keep a handle" in done.stderr
