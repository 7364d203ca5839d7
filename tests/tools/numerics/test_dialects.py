"""A function gives the values that it gave where its author ran it: tests/dialects/."""

from dialects import snippets
from dialects.compare import numbas_answers, pythons_answer, require_answers


def as_python(tool, bodies):
    require_answers(tool, {body: pythons_answer(body) for body in bodies})


def as_numba(tool, bodies):
    answers = numbas_answers()
    require_answers(tool, {body: answers[body] for body in bodies if body in answers}, "@njit")


def test_undecorated_scalars(tool):
    as_python(tool, snippets.SCALARS + snippets.ONLY_PYTHON)


def test_undecorated_arrays(tool):
    as_python(tool, snippets.EXPRESSIONS + snippets.FUNCTIONS)


def test_undecorated_views_indices_and_loops(tool):
    as_python(tool, snippets.VIEWS + snippets.INDICES + snippets.LOOPS)


def test_a_number_has_the_type_that_its_path_gave_it(tool):
    as_python(tool, snippets.BY_PATH)


def test_what_cannot_be_computed_raises(tool):
    raising = snippets.RAISING_INSTEAD.items()
    require_answers(tool, {body: error for error, bodies in raising for body in bodies})


def test_njit_scalars_and_arrays(tool):
    as_numba(tool, snippets.SCALARS + snippets.EXPRESSIONS + snippets.FUNCTIONS)


def test_njit_views_indices_and_loops(tool):
    as_numba(tool, snippets.VIEWS + snippets.INDICES + snippets.LOOPS)
