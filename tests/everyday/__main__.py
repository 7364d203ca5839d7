"""Checks the tables with other seeds, which choose the dtypes and values."""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from harness import Tool

from everyday.compare import TABLES, check_lines, read_table
from everyday.inputs import ROUNDS


def check(options, job):
    name, seed = job
    lines = [line for line in read_table(name, seed) if options.only in line.text]
    with tempfile.TemporaryDirectory() as scratch:
        tool = Tool(options.compiler.resolve(), options.target, Path(scratch))
        return len(lines), check_lines(tool, lines, options.flag, ROUNDS) if lines else []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path)
    parser.add_argument("tables", nargs="*", default=[x.stem for x in TABLES.glob("*.txt")])
    parser.add_argument("--target", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--first", type=int, default=1, metavar="SEED")
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--only", default="", metavar="TEXT", help="the lines that hold it")
    parser.add_argument("--flag", action="append", default=[], help="for the compiler")
    options = parser.parse_intermixed_args()
    seeds = range(options.first, options.first + options.count)
    lines = failed = 0
    with ProcessPoolExecutor() as pool:
        jobs = [(name, seed) for seed in seeds for name in options.tables]
        for count, faults in pool.map(partial(check, options), jobs):
            print(*faults, sep="\n", end="\n" * bool(faults), flush=True)
            lines, failed = lines + count, failed + len(faults)
    print(f"{lines - failed} passed, {failed} failed")
    return int(failed > 0)


sys.exit(main())
