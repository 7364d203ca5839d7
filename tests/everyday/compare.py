"""Compiles each line of a table, and compares it with Python over seeded arguments.

A line is an expression, or statements that end with one. Indented lines continue it, as they are.
"""

import dataclasses
import re
import tempfile
import warnings
import zlib
from pathlib import Path

import numpy as np
from array_calls import Functions, RaisedError

from everyday.inputs import DTYPES, MAKERS, ROUNDS, arguments, type_of

TABLES = Path(__file__).parent
HEADER = (TABLES / "header.py").read_text()


class Line:
    def __init__(self, number, text, seed):
        self.name, self.text = f"line_{number}", text
        self.rng = np.random.default_rng([seed, zlib.crc32(text.encode())])
        self.dtype = self.rng.choice(DTYPES)
        *steps, last = text.replace("\n  ", "\n").replace("; ", "\n").split("\n")
        used = compile(text.replace("\n  ", "\n"), "line", "exec")
        self.names = sorted(MAKERS.keys() & names_in(used))
        body = "".join(f"    {step}\n" for step in [*steps, f"return {last}"])
        self.source = f"def {self.name}({', '.join(self.names)}):\n{body}"

    def signature(self):
        types = map(type_of, arguments(self.rng, self.names, 1, 1, self.dtype))
        return f"--sig={self.name}({', '.join(types)})"


def names_in(code):
    inner = [names_in(each) for each in code.co_consts if hasattr(each, "co_names")]
    return set(code.co_names).union(*inner)


def read_table(name, seed):
    entries = re.findall(r"^[^#\s].*(?:\n  .*)*", (TABLES / f"{name}.txt").read_text(), re.M)
    return [Line(number, text, seed) for number, text in enumerate(entries)]


def leaves(result):
    if isinstance(result, dict):
        return leaves(tuple(result.values()))
    if isinstance(result, (tuple, list)):
        return [leaf for part in result for leaf in leaves(part)]
    return [] if result is None else [np.asarray(result)]


def assert_alike(found, wanted, tolerance):
    found, wanted = np.asarray(found), np.asarray(wanted)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), (
        f"{found.dtype}{found.shape}, but Python gives {wanted.dtype}{wanted.shape}"
    )
    if wanted.dtype.kind in "fc":
        tolerance = max(tolerance, np.finfo(wanted.dtype).eps * 1000)
        np.testing.assert_allclose(found, wanted, tolerance, tolerance)
    else:
        np.testing.assert_array_equal(found, wanted)


def compare_once(library, function, args):
    copies = [arg.copy() if isinstance(arg, np.ndarray) else arg for arg in args]
    try:
        with warnings.catch_warnings(action="ignore"):
            wanted = leaves(function(*copies))
    except (ValueError, IndexError, TypeError, ZeroDivisionError, np.linalg.LinAlgError) as error:
        wanted = error
    try:
        found = library.start(function.__name__, *args)
        library.sync()
    except RaisedError as error:
        assert isinstance(wanted, Exception), f"raised {error}"
        assert type(wanted).__name__ in str(error), f"raised {error}, not {wanted!r}"
        return False
    assert not isinstance(wanted, Exception), f"did not raise {wanted!r}"
    is_single = any(getattr(arg, "dtype", None) == np.float32 for arg in args)
    for pair in zip([*found, *args], [*wanted, *copies], strict=True):
        assert_alike(*pair, 1e-4 if is_single else 1e-8)
    return True


def faults_of(library, line, function, rounds):
    compared = rounds is not ROUNDS
    for n, m in rounds:
        args = arguments(line.rng, line.names, n, m, line.dtype)
        try:
            compared += compare_once(library, function, args)
        except AssertionError as error:
            return [f"{line.text}\n    {line.dtype}, n={n}, m={m}: {error}"]
    return [] if compared else [f"{line.text}\n    always raises"]


def check_lines(tool, lines, flags, rounds):
    """The faults. Lines are compiled together, and apart if that fails."""
    own = dataclasses.replace(tool, scratch=Path(tempfile.mkdtemp(dir=tool.scratch)))
    source, scope = "\n".join([HEADER, *(line.source for line in lines)]), {}
    try:
        library = Functions(own, own.write("k.py", source), *map(Line.signature, lines), *flags)
    except AssertionError as error:
        if len(lines) == 1:
            return [f"{lines[0].text}\n    {lines[0].dtype}: {str(error).partition(': status')[2]}"]
        return [fault for line in lines for fault in check_lines(tool, [line], flags, rounds)]
    exec(compile(source, own.scratch / "k.py", "exec"), scope)
    return [x for line in lines for x in faults_of(library, line, scope[line.name], rounds)]


def check_table(tool, name, *flags, seed=0, rounds=ROUNDS):
    faults = check_lines(tool, read_table(name, seed), flags, rounds)
    assert not faults, "\n".join(faults)
