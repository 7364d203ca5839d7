"""Reads and writes numba-cuda's recorded answers.

types.txt has a table of result types for each expression: a row for each type of `x`, a column
for each type of `y`, and `.` where Numba refuses. values.txt.xz has a line for each case that
compiles: its results in the order of `cases.operands`, with `raises` where the thread ended.
"""

import lzma
import re
from functools import cache
from pathlib import Path

import numpy as np
from sweep.cases import GROUPS, TYPES, Case, arity, cases_of, dtype_of, parts_of

HERE = Path(__file__).resolve().parent
TYPES_FILE, VALUES_FILE = HERE / "types.txt", HERE / "values.txt.xz"
REFUSED, RAISES = ".", "raises"


def table_rows(group, expression):
    cases = cases_of(group, [expression])
    return [cases[start : start + len(TYPES)] for start in range(0, len(cases), len(TYPES))]


def write_types(folder, origin, results):
    lines = [f"# {origin}", f"# Columns: {' '.join(TYPES)}"]
    for group, expressions in GROUPS.items():
        for expression in expressions:
            lines.append(f"{group}: {expression}")
            for row in table_rows(group, expression):
                label = row[0].types[0] if arity(expression) == 2 and len(row) > 2 else ""
                cells = " ".join(f"{results[case]:4}" for case in row)
                lines.append(f"  {label:4} | {cells}".rstrip())
    (folder / TYPES_FILE.name).write_text("\n".join(lines) + "\n")


@cache
def recorded_types():
    results = {}
    for heading, table in re.findall(r"^(\w+: .*)\n((?: .*\n)+)", TYPES_FILE.read_text(), re.M):
        group, expression = heading.split(": ")
        cells = re.sub(r".*\|", "", table).split()
        results.update(zip(cases_of(group, [expression]), cells, strict=True))
    return results


def spell_values(parts, finished):
    words = (
        ",".join(str(p + 0 if p.dtype == bool else p) for p in v) for v in zip(*parts, strict=True)
    )
    return " ".join(word if ok else RAISES for word, ok in zip(words, finished, strict=True))


def write_values(folder, spelled):
    cases = [case for group in GROUPS for case in cases_of(group) if case in spelled]
    text = "".join(f"{c.group}\t{c.expression}\t{' '.join(c.types)}\t{spelled[c]}\n" for c in cases)
    (folder / VALUES_FILE.name).write_bytes(lzma.compress(text.encode()))


@cache
def spelled_values():
    lines = lzma.decompress(VALUES_FILE.read_bytes()).decode().splitlines()
    fields = (line.split("\t") for line in lines)
    return {Case(group, text, tuple(types.split())): v for group, text, types, v in fields}


def recorded_values(case):
    """An array for each part of the result, and a mask of the operands for which Numba raises."""
    parts = parts_of(recorded_types()[case])
    text = spelled_values()[case]
    raises = np.array([word == RAISES for word in text.split()])
    words = text.replace(RAISES, ",".join("0" * len(parts))).replace(",", " ").split()
    with np.errstate(all="ignore"):
        return [
            np.array(
                [*map(float if "f" in short else int, words[i :: len(parts)])], dtype_of(short)
            )
            for i, (_, short) in enumerate(parts)
        ], raises
