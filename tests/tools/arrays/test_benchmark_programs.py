"""The functions and programs that bench/ times give NumPy's results on small arguments."""

import runpy

import numpy as np
from array_calls import Functions
from harness import ROOT

CASES = runpy.run_path(ROOT / "bench" / "call_cases.py")


def compare_suite(tool, suite):
    path = ROOT / "bench" / f"{suite}.py"
    cases = [(case, case.arguments(is_small=True)) for case in CASES["SUITES"][suite]]
    flags = [f"--sig={case.name}={CASES['signature'](case, a)}" for case, a in cases]
    library, source = Functions(tool, path, "-w", "-O0", *flags), runpy.run_path(path)
    for case, args in cases:
        found = library.start(case.name, *args)
        library.sync()
        wanted = source[case.function](*args)
        wanted = list(map(np.asarray, wanted if isinstance(wanted, tuple) else [wanted]))
        assert CASES["error_of"](found, wanted) <= case.tolerance, case.name


def test_scientific_functions(tool):
    compare_suite(tool, "scientific")


def test_whole_programs(tool):
    compare_suite(tool, "programs")


def test_everyday_functions(tool):
    compare_suite(tool, "everyday")
