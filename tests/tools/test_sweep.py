"""Every operator and builtin, over every pair of scalar types, against numba-cuda and NumPy."""

import random
from functools import partial

import numpy as np
from harness import ROOT
from sweep import oracles, ours
from sweep.answers import REFUSED, recorded_types, recorded_values
from sweep.cases import GROUPS, NUMPY_GROUPS, cases_of, operands
from sweep.differences import ADDITIONS, CHANGES
from sweep.tolerance import agree

KERNEL_CASES = 400
SHOWN = 25


def covering(differences, case, tool):
    return next((each for each in differences if each.covers(case, tool.target)), None)


def is_recorded(case, result):
    return recorded_types().get(case) == result


def is_ordinary(case):
    """Python has float64 alone, and complex functions are loosely defined at their limits."""
    with np.errstate(all="ignore"):
        sizes = np.abs([x.astype(complex) for x in operands(case.types)])
    return np.all((sizes == 0) | ((sizes > 1e-3) & (sizes < 80)), axis=0)


def expected_type(case, found, tool):
    theirs = recorded_types()[case]
    if theirs != REFUSED:
        change = covering(CHANGES, case, tool)
        return (change and change.result) or theirs
    addition = covering(ADDITIONS, case, tool)
    if addition and addition.oracle is oracles.numpy:
        return oracles.numpy_type(case)
    return found if addition else REFUSED


def expected_values(case, result, tool):
    """The parts of the result, and a mask of the operands to try."""
    if is_recorded(case, result):
        parts, raises = recorded_values(case)
        return parts, ~raises
    oracle = oracles.numpy
    if case.group in GROUPS:
        is_refused = recorded_types()[case] == REFUSED
        oracle = covering(ADDITIONS if is_refused else CHANGES, case, tool).oracle
    parts, known = oracle(case, result)
    knows_the_limits = oracle is oracles.numpy and "c" not in result
    return parts, known & (knows_the_limits or is_ordinary(case))


def describe(case, index, got, expected):
    values = (
        [str(array[index]) for array in each] for each in (operands(case.types), got, expected)
    )
    return "{}: ({}) gives {}, not {}".format(case, *map(", ".join, values))


def wrong_values(tool, cases, results):
    expected = {case: expected_values(case, results[case], tool) for case in cases}
    found = ours.values(tool, cases, results, {case: ~expected[case][1] for case in cases})
    for case, got in found.items():
        result, (parts, tried) = results[case], expected[case]
        wrong = tried & ~agree(case, result, got, parts, is_recorded(case, result))
        for change in CHANGES if wrong.any() and is_recorded(case, result) else ():
            if change.covers(case, tool.target):
                others, known = change.oracle(case, result)
                wrong &= ~(known & agree(case, result, got, others, False))
        yield from (describe(case, i, got, parts) for i in np.flatnonzero(wrong))


def verify(tool, cases, results, expected_types):
    wrong = [f"{c} is {results[c]}, not {t}" for c, t in expected_types.items() if results[c] != t]
    cases = [case for case in cases if results[case] == expected_types[case] != REFUSED]
    for start in range(0, len(cases), KERNEL_CASES):
        wrong += wrong_values(tool, cases[start : start + KERNEL_CASES], results)
    assert not wrong, "\n".join([f"{len(wrong)} differences:", *wrong[:: 1 + len(wrong) // SHOWN]])


def against_numba(group, tool):
    if group == "fastmath":
        tool.need_gpu()
    cases = cases_of(group)
    results = ours.result_types(tool, cases)
    verify(tool, cases, results, {case: expected_type(case, results[case], tool) for case in cases})


def against_numpy(group, tool):
    """Types for every pair; values for equal types and a sample of the other pairs."""
    cases, sample = [c for c in cases_of(group) if oracles.is_numpy_a_guide(c)], random.Random(1)
    tried = [case for case in cases if len(set(case.types)) == 1 or sample.random() < 0.1]
    verify(tool, tried, ours.result_types(tool, cases), {c: oracles.numpy_type(c) for c in cases})


for name in GROUPS:
    globals()[f"test_{name}"] = partial(against_numba, name)
for name in NUMPY_GROUPS:
    globals()[f"test_{name}"] = partial(against_numpy, name)


def test_each_difference_is_documented(tool):
    page = (ROOT / "docs/differences.md").read_text()
    for difference in CHANGES + ADDITIONS:
        assert f"| {difference.name} |" in page, difference.name
