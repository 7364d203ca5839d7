"""Runs the tests, in parallel.

    run.py [--target cpu|cuda] [--tuned] [--verbose] [--stop-early] [--unit PROGRAM]...
           [--stubs DIR] [--no-launches] PYK2CUBIN [WORD...]

With WORDs, only the tests whose names hold one of them run.
"""

import argparse
import importlib
import sys
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path

from harness import TESTS, Case, SkipError, Tool


def run_case(path, tool):
    Case(tool, path).verify()


def run_unit(program, tool):
    tool.execute(program)


def find_tests(options):
    """Pairs of a name and a function that takes a Tool."""
    for path in sorted([*TESTS.glob("kernels/*/*.py"), *TESTS.glob("errors/*.py")]):
        yield str(path.relative_to(TESTS)), partial(run_case, path)
    for path in sorted(TESTS.glob("tools/*/test_*.py")):
        module = importlib.import_module(f"tools.{path.parent.name}.{path.stem}")
        for name, function in vars(module).items():
            if name.startswith("test_"):
                yield f"{path.relative_to(TESTS)}:{name}", function
    for program in options.unit:
        yield f"unit/{program.name}", partial(run_unit, program.resolve())


def run_test(options, test):
    start = time.perf_counter()
    outcome = outcome_of(options, *test)
    if options.verbose:
        print(f"{outcome:8}{time.perf_counter() - start:6.1f} s  {test[0]}", flush=True)
    return outcome


def outcome_of(options, name, function):
    with tempfile.TemporaryDirectory() as scratch:
        try:
            compiler, stubs = options.compiler.resolve(), options.stubs.resolve()
            function(
                Tool(
                    compiler, options.target, Path(scratch), options.tuned, stubs, options.launches
                )
            )
        except SkipError:
            return "skipped"
        except Exception:
            print(f"FAIL {name}\n{traceback.format_exc(limit=-2)}", flush=True)
            return "failed"
    return "passed"


def run_tests(options, tests):
    outcomes = []
    with ProcessPoolExecutor() as pool:
        for future in as_completed([pool.submit(run_test, options, test) for test in tests]):
            outcomes.append(future.result())
            if options.stop_early and outcomes[-1] == "failed":
                pool.shutdown(cancel_futures=True)
                break
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--tuned", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="show each outcome and time")
    parser.add_argument("--stop-early", action="store_true", help="at the first failure")
    parser.add_argument("--unit", type=Path, action="append", default=[])
    parser.add_argument("--stubs", type=Path, help="keep built stubs there, for another run")
    parser.add_argument(
        "--no-launches", dest="launches", action="store_false", help="only compile the kernel files"
    )
    parser.add_argument("compiler", type=Path)
    parser.add_argument("words", nargs="*")
    options = parser.parse_intermixed_args()
    tests = [t for t in find_tests(options) if any(w in t[0] for w in options.words or [""])]
    with tempfile.TemporaryDirectory() as stubs:
        options.stubs = options.stubs or Path(stubs)
        outcomes = run_tests(options, tests)
    passed, failed, skipped = map(outcomes.count, ("passed", "failed", "skipped"))
    if skipped:
        print(f"{skipped} skipped; --verbose names them")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
