"""`isinstance`, `type`, `hasattr` and `callable` give CPython's answers in undecorated functions."""

import numpy as np
from modules import build_module
from tools.programs import expect_error

HEAD = """
import collections, math, numbers
import numpy as np
Pair = collections.namedtuple("Pair", "first shape")
def helper():
    pass
"""
NUMBERS = """
k[0]; x[0]; y[0]; k[0] > 0; x[0] * 1j; y[0] * 1j; x.sum(); x.argmax(); x.any(); np.finfo(float).eps
n; t; True; 1j * t; n > 0; not k[0]; len(x); x.ndim; x.itemsize; round(t); bool(n); k[0].item(); np.pi
n in (1, 2); 1 in x; x is y; x.shape == y.shape; all(v > 0 for v in x); any(x); np.isscalar(t)
np.allclose(x, y); np.array_equal(x, y); np.iscomplexobj(x); math.isnan(t); x.dtype == float
type(t)(n); type(x[0])(n); x.tolist()[0]; sum(len(x) for v in x)
"""
OTHERS = "x; x[0, ...]; (1, 2); Pair(1, 2); [1]; [v for v in x]; {1: 2}; 'a'; range(n); None"
VARYING = "min(t, y[0]); max(t, y[0]); x if n > 5 else None; t if n < 5 else None"
FUNCTIONS = "helper; lambda: n; np.sin; len; x.sum; Pair; helper if n > 5 else None"
CLASSES = """
int; float; bool; complex; tuple; list; np.ndarray; np.integer; np.floating; np.number; np.generic
np.float64; np.int64; np.float32; np.bool_; numbers.Number; numbers.Integral; numbers.Real; object
type(t); type(x[0]); (int, np.integer)
"""
TYPES = "int; float; bool; np.float64; np.int64; np.ndarray; tuple; list; str; dict; type(t); type(x[0])"
NAMES = """
shape dtype item tobytes real append keys count first __len__ __iter__ __getitem__
__setitem__ __array__ __index__ __float__ __call__ __cuda_array_interface__ values to_numpy nonsense
"""


def listed(*texts):
    return [x.strip() for text in texts for x in text.replace("\n", ";").split(";") if x.strip()]


def compare(tool, questions, values):
    """Each question has `V` for the value."""
    asked = [each.replace("V", f"({value})") for each in questions for value in values]
    source = f"{HEAD}\ndef f(out, k, x, y, t, n):\n"
    source += "".join(f"    out[{i}] = {each}\n" for i, each in enumerate(asked))
    module, python = (
        build_module(
            tool, source, "--sig=f(b1[:], i8[:], host_array(f8[:]), f4[:], float, int)", "-O0"
        ),
        {},
    )
    exec(source, python)
    ours, theirs = np.zeros((2, len(asked)), bool)
    for function, out in (module.f, ours), (python["f"], theirs):
        function(out, np.array([1]), np.array([1.0]), np.float32([1]), 0.5, 3)
    wrong = [asked[i] for i in np.flatnonzero(ours != theirs)]
    assert not wrong, wrong


def test_isinstance(tool):
    compare(
        tool, [f"isinstance(V, {x})" for x in listed(CLASSES)], listed(NUMBERS, OTHERS, VARYING)
    )


def test_type(tool):
    questions = [f"type(V) {op} {x}" for op in ("==", "is not") for x in listed(TYPES)]
    compare(tool, [*questions, "type(V) in (int, float)"], listed(NUMBERS, OTHERS))
    compare(
        tool,
        ["x.dtype == V", "V != x.dtype"],
        ["float", "int", "np.float64", "type(t)", "type(x[0])"],
    )


def test_hasattr(tool):
    compare(tool, [f"hasattr(V, '{x}')" for x in NAMES.split()], listed(NUMBERS, OTHERS, VARYING))


def test_callable(tool):
    compare(tool, ["callable(V)", "hasattr(V, '__call__')"], listed("n", OTHERS, FUNCTIONS))


def test_pythons_bools_add_up(tool):
    compare(tool, ["V + V == 2 * V"], listed(NUMBERS))


def test_a_declared_number_is_of_either_kind(tool):
    source = """
        import numpy as np
        def f(n, t, flag):
            return isinstance(n, int), isinstance(n, np.int64), type(t) is float, isinstance(flag, bool)
    """
    assert all(build_module(tool, source, "--sig=f(int64, float64, boolean)").f(1, 1.0, False))


def test_what_cannot_be_told_is_refused(tool):
    for question in (
        "hasattr(np, 'nonsense')",
        "hasattr(x, '__rpow__')",
        "hasattr(x.sum, 'nonsense')",
    ):
        tool.write("k.py", f"import numpy as np\ndef f(x):\n    return {question}\n")
        expect_error(tool, ["k.py", "--sig=f(f8[:])"], "is not known at compile time")
