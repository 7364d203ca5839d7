"""Compare our syntax trees with the `ast` module's, over this Python's standard library.

    check_parser.py PYK2CUBIN [--every N] [FILE_OR_FOLDER...]

A file that CPython accepts must give the same nodes, values and positions; one that it refuses
must be refused. Before Python 3.12, CPython misplaces what is inside f-strings, so those
positions are compared only from 3.12 on.
"""

import argparse
import ast
import json
import subprocess
import sys
import sysconfig
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

FIELDS_WE_OMIT = {"ctx", "type_comment", "type_ignores", "kind"}
OPERATORS = (ast.operator, ast.unaryop, ast.cmpop, ast.boolop)


def our_literal(value):
    if not isinstance(value, dict):
        return ... if value == "..." else value
    ((form, text),) = value.items()
    readers = {
        "int": lambda: int(text, 0),
        "float": lambda: float(text),
        "imaginary": lambda: complex(0, float(text)),
        "str": lambda: text,
        "bytes": lambda: text.encode("latin-1"),
    }
    return readers[form]()


def same_literal(ours, theirs):
    ours = our_literal(ours)
    if isinstance(theirs, str):  # JSON joins adjacent surrogates
        theirs = json.loads(json.dumps(theirs))
    return type(ours) is type(theirs) and ours == theirs


def difference(ours, theirs, positions=True):
    """The first place where the two trees differ, or None."""
    if isinstance(theirs, list):
        if len(ours) != len(theirs):
            return f"{len(ours)} items, expected {len(theirs)}"
        found = (difference(a, b, positions) for a, b in zip(ours, theirs, strict=True))
        return next(filter(None, found), None)
    if isinstance(theirs, OPERATORS):
        theirs = type(theirs).__name__
    if not isinstance(theirs, ast.AST):
        return None if ours == theirs else f"{ours!r}, expected {theirs!r}"
    problem = node_difference(ours, theirs, positions)
    if problem and not problem.startswith("line") and hasattr(theirs, "lineno"):
        return f"line {theirs.lineno}: {type(theirs).__name__}: {problem}"
    return problem


def node_difference(ours, theirs, positions):
    if not ours or ours["node"] != type(theirs).__name__:
        return f"we have {ours and ours['node']}"
    if positions and hasattr(theirs, "lineno"):
        at = [theirs.lineno, theirs.col_offset, theirs.end_lineno, theirs.end_col_offset]
        if ours["at"] != at:
            return f"at {ours['at']}, expected {at}"
    if isinstance(theirs, ast.Constant | ast.MatchSingleton):
        return None if same_literal(ours["value"], theirs.value) else f"value {ours['value']!a}"
    if isinstance(theirs, ast.JoinedStr):
        positions = positions and sys.version_info >= (3, 12)
    fields = [name for name in theirs._fields if name not in FIELDS_WE_OMIT]
    found = (difference(ours[name], getattr(theirs, name), positions) for name in fields)
    return next(filter(None, found), None)


def check_file(compiler, path):
    """A description of what is wrong, or None."""
    sys.setrecursionlimit(20000)
    sys.set_int_max_str_digits(0)
    done = subprocess.run([compiler, "--emit=ast", path], capture_output=True, timeout=60)
    try:
        with warnings.catch_warnings(action="ignore"):
            expected = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        return None if done.returncode == 1 else f"accepted, but CPython says: {error}"
    if done.returncode:
        return done.stderr.decode(errors="replace")
    return difference(json.loads(done.stdout), expected)


def python_files(places):
    found = (p for place in places for p in ([place] if place.is_file() else place.rglob("*.py")))
    return sorted(p for p in found if "site-packages" not in p.parts and p.is_file())


def standard_library():
    return python_files([Path(sysconfig.get_path("stdlib"))])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("places", type=Path, nargs="*")
    parser.add_argument("--every", type=int, default=1, help="check only every Nth file")
    options = parser.parse_args()
    paths = (python_files(options.places) or standard_library())[:: options.every]
    with ProcessPoolExecutor() as pool:
        problems = list(pool.map(partial(check_file, options.compiler), paths, chunksize=8))
    failed = [(path, problem) for path, problem in zip(paths, problems, strict=True) if problem]
    for path, problem in failed:
        print(f"FAIL {path}: {problem}")
    print(f"{len(paths) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
