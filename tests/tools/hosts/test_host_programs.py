"""Each file of tests/host_programs/ has `use*` functions, which must find the same in our module as
in the file itself under Numba's simulator."""

import ast

import numpy as np
from harness import TESTS, Case
from modules import assert_alike, build_module, outcomes, simulated_outcomes


def uses_of(path):
    scope = {"np": np}
    functions = [n for n in ast.parse(path.read_text()).body if isinstance(n, ast.FunctionDef)]
    uses = [node for node in functions if node.name.startswith("use")]
    exec(compile(ast.Module(uses, []), path, "exec"), scope)
    return scope


def compare(tool, name):
    path = TESTS / "host_programs" / f"{name}.py"
    wanted = simulated_outcomes(tool, path)
    for key, outcome in wanted.items():
        assert isinstance(outcome, str) == key.endswith("raises"), f"{key}: {outcome}"
    assert_alike(
        outcomes(uses_of(path), build_module(tool, path, *Case(tool, path).flags)), wanted, name
    )


def test_launches(tool):
    compare(tool, "launches")


def test_copies(tool):
    compare(tool, "copies")


def test_kinds(tool):
    compare(tool, "kinds")


def test_lists(tool):
    compare(tool, "lists")


def test_choices(tool):
    compare(tool, "choices")


def test_classes(tool):
    compare(tool, "classes")


def test_inner_kernels(tool):
    compare(tool, "inner_kernels")


def test_solvers(tool):
    compare(tool, "solvers")


def test_late_reads(tool):
    compare(tool, "late_reads")


def test_plain_python(tool):
    compare(tool, "plain_python")


def test_multigrid(tool):
    compare(tool, "multigrid")


def test_object_model(tool):
    compare(tool, "object_model")


def test_dataclass_solvers(tool):
    compare(tool, "dataclass_solvers")


def test_chunks(tool):
    compare(tool, "chunks")
