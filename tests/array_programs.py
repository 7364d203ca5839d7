"""Runs NumPy code as array functions and in NumPy itself, and compares all that comes of it."""

import textwrap

import numpy as np
from harness import Launcher

HEADER = "import math\nimport numpy as np\n"
TOLERANCE = {2: 1e-2, 4: 1e-4, 8: 1e-10}  # by the bytes of a float


def assert_alike(found, wanted, what):
    found, wanted = np.asarray(found), np.asarray(wanted)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), (
        f"{what}: {found.dtype}{found.shape}, but NumPy gives {wanted.dtype}{wanted.shape}"
    )
    if wanted.dtype.kind in "fc":
        tolerance = TOLERANCE[wanted.real.itemsize]
        np.testing.assert_allclose(found, wanted, tolerance, tolerance, err_msg=what)
    else:
        np.testing.assert_array_equal(found, wanted, what)


def same_as_numpy(tool, statements, expressions, **inputs):
    """Runs `statements`, then compares each of `expressions`, and the inputs afterwards."""
    body = f"{textwrap.dedent(statements)}\nreturn ({', '.join(expressions)},)"
    source = f"{HEADER}def program({', '.join(inputs)}):\n{textwrap.indent(body, '    ')}\n"
    scope = {}
    exec(source, scope)
    ours, theirs = ([x.copy(order="K") for x in inputs.values()] for _ in range(2))
    with np.errstate(all="ignore"):
        wanted = scope["program"](*theirs)
    found = Launcher(tool, tool.write("program.py", source)).call("program", *ours)
    found = found if isinstance(found, tuple) else (found,)
    names = [*expressions, *inputs]
    for name, x, y in zip(names, [*found, *ours], [*wanted, *theirs], strict=True):
        assert_alike(x, y, f"{name} after\n{statements}" if statements else name)
