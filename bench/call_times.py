"""Wall time of one finished call of each function of a suite in call_cases.py, beside peers.

Each case has a process of its own, so that a fault or a hang costs only its row. All compile at
once. Then the peers for one core are timed together, and then each case has the GPU in turn.

    BENCH_CASES=a,b   only the cases whose names hold one of these words
    BENCH_JAX=0       leaves out a peer, as do BENCH_NUMBA, BENCH_NUMPY, BENCH_CUPY, BENCH_PYTORCH
    BENCH_SECONDS=10  a case is stopped if one column's timing takes longer
    BENCH_SMALL=1     small arguments
    BENCH_ONCE=1      just one call of ours, on small arguments, checked against NumPy
    BENCH_TARGET=cpu  ours and JAX run on the CPU, to try the benchmark without a GPU
"""

import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from call_cases import SUITES, Case, error_of
from compiled import EXTRA_FLAGS
from runners import ON_ONE_CORE, OURS, RUNNERS, Job, Runner, time_limit

ONCE = os.environ.get("BENCH_ONCE") == "1"
SMALL = ONCE or os.environ.get("BENCH_SMALL") == "1"
PATIENCE = float(os.environ.get("BENCH_SECONDS", 120 if ONCE else 10))
COMPILE_PATIENCE = 120
CUPY_SECONDS = 2  # Python loops over its elements would take minutes
ENOUGH_SECONDS, ENOUGH_CALLS, LONG_CALL_SECONDS = 0.25, 30, 1
ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}


def has_enough(times: Sequence[float]) -> bool:
    """The first call only warms up, unless it is long."""
    if len(times) == 1:
        return ONCE or times[0] > LONG_CALL_SECONDS
    return len(times) >= ENOUGH_CALLS or sum(times[1:]) > ENOUGH_SECONDS


class Trial:
    """A case, in its own process."""

    def __init__(self, suite: str, number: int, compiler: Path, folder: Path) -> None:
        case = SUITES[suite][number]
        (folder / case.name).mkdir()
        self.job = Job(suite, case, case.arguments(SMALL), compiler, folder / case.name)
        self.runners: dict[str, Runner] = {}
        self.returned: dict[str, Any] = {}
        self.expected: list[Any] = []

    def prepare(self, column: str) -> None:
        self.runners[column] = RUNNERS[column](self.job)

    def time(self, column: str) -> float | None:
        """The median in milliseconds, or None if CuPy was given up."""
        times: list[float] = []
        limit = time_limit if column == "CuPy" else nullcontext
        with suppress(TimeoutError):
            while not has_enough(times):
                with limit(CUPY_SECONDS):
                    start = time.perf_counter()
                    returned = self.runners[column].call()
                    times.append(time.perf_counter() - start)
                self.returned[column] = returned
        return 1000 * statistics.median(times[1:] or times) if times else None

    def check(self, column: str) -> float | None:
        """The error. The first column to be asked is the reference, and has none."""
        results = self.runners[column].fetch(self.returned[column])
        if self.expected:
            return error_of(results, self.expected)
        self.expected = results
        return None


def serve(connection: Any, *args: Any) -> None:
    """Answers each request, a method and a column, with a value and a complaint."""
    trial = Trial(*args)
    for method, column in iter(connection.recv, None):
        try:
            connection.send((getattr(trial, method)(column), ""))
        except Exception as error:
            connection.send((None, f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"))


class Row:
    """Drives a Trial, and keeps its figures by column."""

    def __init__(self, suite: str, case: Case, compiler: Path, folder: Path) -> None:
        peers = [p for p in case.peers if os.environ.get(f"BENCH_{p.upper()}") != "0"]
        self.suite, self.case, self.columns = suite, case, [*(["NumPy"] if ONCE else peers), OURS]
        self.times: dict[str, float | None] = {}
        self.errors: dict[str, float | None] = {}
        self.failures: dict[str, str] = {}
        context = multiprocessing.get_context("spawn")
        self.connection, other_end = context.Pipe()
        args = other_end, suite, SUITES[suite].index(case), compiler, folder
        self.process = context.Process(target=serve, args=args, daemon=True)
        self.process.start()
        other_end.close()

    def ask(self, method: str, columns: Sequence[str], seconds: float) -> dict[str, Any]:
        """The answers for those columns that have not failed."""
        answers = {}
        for column in (column for column in columns if column not in self.failures):
            try:
                self.connection.send((method, column))
                if not self.connection.poll(seconds):
                    self.process.kill()
                    self.process.join()
                    self.failures[column] = f"no answer in {seconds:g} s"
                    continue
                answer, complaint = self.connection.recv()
            except (EOFError, OSError):
                answer, complaint = None, "the case's process has ended"
            if complaint:
                self.failures[column] = complaint
            else:
                answers[column] = answer
        return answers

    def prepare(self) -> None:
        self.ask("prepare", self.columns, COMPILE_PATIENCE)

    def time_one_core(self) -> None:
        self.times |= self.ask("time", [c for c in self.columns if c in ON_ONE_CORE], 3 * PATIENCE)

    def time_gpu(self) -> None:
        print(self.case.name, end=" ", file=sys.stderr, flush=True)
        self.times |= self.ask("time", [c for c in self.columns if c not in ON_ONE_CORE], PATIENCE)

    def finish(self) -> None:
        if OURS not in self.failures:
            timed = [column for column in self.columns if self.times.get(column)]
            self.errors = self.ask("check", timed, COMPILE_PATIENCE)
        for column, error in self.errors.items():
            if error is not None and error > self.case.tolerance:
                self.failures[column] = f"WRONG, by {error:.0e}"
        with suppress(OSError):
            self.connection.send(None)
        self.process.join(PATIENCE)

    def ratio(self, peers: Sequence[str]) -> float | None:
        """Our time over the best of theirs."""
        ours, theirs = self.times.get(OURS), [t for p in peers if (t := self.times.get(p))]
        return ours / min(theirs) if ours and theirs and not ONCE else None

    def verdict(self) -> tuple[float | None, str]:
        """A function is held to its first peer. A program must beat it, and is held to others."""
        first, *others = self.case.peers
        is_program = self.suite == "programs"
        ratio = self.ratio(others if is_program else [first])
        if is_program and (self.ratio([first]) or 0) >= 1:
            return ratio, "missed: slower than one core"
        return ratio, "" if ratio is None else "met" if ratio <= self.case.wanted else "missed"

    def cell(self, column: str) -> str:
        if column not in self.times:
            return "failed" if column in self.failures else ""
        time = self.times[column]
        return f"> {1000 * CUPY_SECONDS}" if time is None else f"{time:.3f}"

    def show(self, columns: Sequence[str]) -> None:
        (ratio, verdict), error = self.verdict(), self.errors.get(OURS)
        line = f"{self.case.name:20}" + "".join(f"{self.cell(c):>11}" for c in columns)
        line += f"{'' if ratio is None else f'{ratio:.3g}':>9}{self.case.wanted:8g}"
        print(f"{line}  {'unchecked' if error is None else f'{error:.0e}':10}{verdict}".rstrip())
        for column, failure in self.failures.items():
            print(f"  FAILED: {column}: {failure}")


def at_once(step: Callable[[Row], None], rows: Sequence[Row], most: int) -> None:
    with ThreadPoolExecutor(max(most, 1)) as pool:
        list(pool.map(step, rows))


def time_calls(suite: str, compiler: Path, folder: Path) -> bool:
    """Prints the table, and returns whether everything ran and agreed. Targets may be missed."""
    os.environ.update(ENVIRONMENT)
    words, cores = os.environ.get("BENCH_CASES", "").split(","), len(os.sched_getaffinity(0))
    cases = [case for case in SUITES[suite] if any(word in case.name for word in words)]
    rows = [Row(suite, case, compiler, folder) for case in cases]
    at_once(Row.prepare, rows, cores)
    at_once(Row.time_one_core, rows, cores // 2)  # two threads may share a core
    at_once(Row.time_gpu, rows, 1)
    at_once(Row.finish, rows, cores)
    columns = [column for column in RUNNERS if any(column in row.columns for row in rows)]
    print(file=sys.stderr, flush=True)
    heads = "".join(f"{column:>11}" for column in columns)
    print(f"{'wall time, ms':20}{heads}{'ratio':>9}{'wanted':>8}  error", *EXTRA_FLAGS)
    for row in rows:
        row.show(columns)
    return not any(row.failures for row in rows)
