"""Questions about classes and identity get CPython's answers in undecorated functions."""

import numpy as np
from modules import build_module, raised
from tools.programs import expect_error

HEAD = """
import collections, dataclasses, enum, math, numbers, types
import numpy as np
Pair = collections.namedtuple("Pair", "first shape")
def helper():
    pass
class Level(enum.IntEnum):
    LOW = 0
class Mode(str, enum.Enum):
    FAST = "fast"
@dataclasses.dataclass
class Base:
    a: float = 1.0
@dataclasses.dataclass
class Derived(Base):
    b: int = 2
class Plain:
    def __init__(self):
        self.v = 1
class Child(Plain):
    pass
class Log:
    def __init__(self):
        self.seen = []
    def add(self, value):
        self.seen.append(value)
def logged(x):
    log = Log()
    for value in x:
        log.add(value)
    return log
def tail(items):
    _, *rest = items
    return rest
TABLE, SAME, ITEMS = {"a": 1}, {"a": 1}, [1, 2]
"""
NUMBERS = """
k[0]; x[0]; y[0]; k[0] > 0; x[0] * 1j; y[0] * 1j; x.sum(); x.argmax(); x.any(); np.finfo(float).eps
n; t; True; 1j * t; n > 0; not k[0]; len(x); x.ndim; x.itemsize; round(t); bool(n)
k[0].item(); np.pi
n in (1, 2); 1 in x; x is y; x.shape == y.shape; all(v > 0 for v in x); any(x); np.isscalar(t)
np.allclose(x, y); np.array_equal(x, y); np.iscomplexobj(x); math.isnan(t); x.dtype == float
x.shape < (5,); bool(x[0] > 0)
[v for v in k].index(1); [v for v in k].count(1); slice(n).indices(2)[1]
type(t)(n); type(x[0])(n); x.tolist()[0]; sum(len(x) for v in x)
"""
OTHERS = "x; x[0, ...]; (1, 2); Pair(1, 2); [1]; [v for v in x]; {1: 2}; 'a'; range(n); None"
VARYING = "min(t, y[0]); max(t, y[0]); x if n > 5 else None; t if n < 5 else None"
FUNCTIONS = "helper; lambda: n; np.sin; len; x.sum; Pair; helper if n > 5 else None"
CLASSES = """
int; float; bool; complex; tuple; list; np.ndarray; np.integer; np.floating; np.number; np.generic
np.float64; np.int64; np.float32; np.bool_; dict; str; object; int | float; np.ndarray | None
type(t); type(x[0]); (int, np.integer)
"""
TYPES = """
int; float; bool; np.float64; np.int64; np.ndarray; tuple; list; str; dict; type(t); type(x[0])
"""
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


def test_abstract_classes(tool):
    classes = "numbers.Number", "numbers.Integral", "numbers.Real", "collections.abc.Sequence"
    compare(tool, [f"isinstance(V, {x})" for x in classes], listed(NUMBERS, "(1, 2); [1]; x; 'a'"))


def test_the_programs_own_classes(tool):
    values = "Level.LOW; Mode.FAST; Base(); Derived(); Plain(); Child(); Pair(1, 2); TABLE; f'{n}'"
    classes = "int; str; tuple; dict; Level; enum.Enum; Base; Derived; Plain; Child; Pair\n"
    classes += "types.SimpleNamespace"
    compare(
        tool,
        [f"isinstance(V, {x})" for x in listed(classes)],
        listed(values, "types.SimpleNamespace(a=1)"),
    )
    bases = "np.floating; float; Plain; (int, np.integer)"
    compare(
        tool,
        [f"issubclass(V, {x})" for x in listed(bases)],
        listed("x.dtype.type; type(n); bool; Child; Base"),
    )


def test_a_field_that_grows_is_a_list(tool):
    values = [f"logged(x).seen if {test} else None" for test in ("n > 5", "n < 5")]
    questions = "isinstance(V, list)", "isinstance(V, tuple)", "hasattr(V, 'append')", "callable(V)"
    compare(tool, questions, values)


def test_dtypes_are_not_their_classes(tool):
    values = listed(
        "x.dtype; y.dtype; x.dtype.type; np.float64; np.dtype(np.float64)",
        "float; type(t); type(x[0])",
    )
    questions = [f"V {op} {x}" for op in ("==", "is") for x in [*values, "None"]]
    questions += "V == 'f8'", "V in (np.float64,)", "V in {np.float64}", "V not in {x.dtype: 1}"
    compare(tool, [*questions, "{np.float64: 1}.get(V, 0)"], values)
    compare(
        tool, ["V == 'float64'"], listed("str(x.dtype); x.dtype.name; f'float{64}'; f'{y.dtype}'")
    )


def test_equality_across_classes(tool):
    values = listed(
        "(1, 2); [1, 2]; ITEMS; Pair(1, 2); x.shape; [3]; tail((0, 1, 2)); 'fast'; None"
    )
    compare(tool, [f"V == {x}" for x in values] + ["V in [(1, 2)]"], values)
    compare(tool, ["Mode.FAST == V", "V != Mode.FAST", "V in {Mode.FAST: 1}"], ["'fast'", "'FAST'"])
    compare(tool, ["TABLE == V", "TABLE is V"], ["TABLE", "SAME", "None"])


def test_the_identity_of_numbers(tool):
    questions = "V is np.nan", "np.nan is not V", "V in (None, np.nan)", "V is ITEMS[0]"
    compare(tool, questions, listed("np.nan; x[0] * np.nan; k[0]; t; n - 2"))
    compare(tool, ["V is False", "V is not False"], ["x.any()", "bool(x.any())", "not x.any()"])
    source = f"{HEAD}\ndef f(x, t):\n    return t is np.nan or x.any() is True"
    module = build_module(tool, source, "--sig=f(f8[:], float)")
    assert not module.f(np.zeros(1), 1.0)
    assert "use math.isnan" in raised(module.f, np.zeros(1), np.nan)
    assert "neither True nor False" in raised(module.f, np.ones(1), 1.0)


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
    source = f"""{HEAD}
def f(n, t, flag):
    is_pythons = isinstance(n, int), type(t) is float, isinstance(flag, bool), (n > 0) is True
    stays_so = isinstance(2 * abs(n) + 1, int), isinstance(Derived(b=n).b, int)
    return *is_pythons, *stays_so, hasattr(n, "bit_length"), isinstance(n, np.int64)
"""
    assert all(build_module(tool, source, "--sig=f(int64, float64, boolean)").f(1, 1.0, False))


def test_functions_and_members_lack_other_attributes(tool):
    questions = "hasattr(V, 'jacobian')", "getattr(V, 'order', 0) == 0"
    compare(tool, questions, listed("helper; lambda: n; x.sum; Level.LOW; slice(n); zip(x, y)"))
    compare(tool, ["hasattr(V, '__len__')"], listed("lambda: n; slice(n); zip(x, y); iter(x)"))
    compare(tool, ["hasattr(np, 'V'[1:-1])"], ["bool", "trapezoid"])


def test_a_class_that_depends_on_the_path(tool):
    compare(tool, ["V is np.float32", "V == y.dtype"], ["y.dtype if n > 5 else np.float32"])


def test_a_starred_target_is_a_list(tool):
    source = """
def f(m, n):
    *lead, last = m.shape
    lead += [1, last]
    state = 1.0, 2.0, 3.0
    for _ in range(n):
        first, *state = *state, state[0] + state[2]
    return m.reshape(lead) + state[-1] * first
"""
    module, python = build_module(tool, source, "--sig=f(f8[:, ::1], int)"), {}
    exec(source, python)
    m = np.arange(6.0).reshape(2, 3)
    np.testing.assert_array_equal(module.f(m, 4), python["f"](m, 4), strict=True)


def test_what_cannot_be_told_is_refused(tool):
    for question, problem in (
        ("hasattr(np, 'nonsense')", "is not known at compile time"),
        ("hasattr(x, '__rpow__')", "is not known at compile time"),
        ("hasattr(x.dtype, 'nonsense')", "is not known at compile time"),
        ("str(len(x)) == '3'", "run-time values in it cannot be compared"),
        ("isinstance([1] if len(x) else (2,), list)", "a list on one path and a tuple on another"),
        ("np.ones(3) != None", "compare each element"),
        ("TABLE.keys() == SAME.keys()", "a comparison of a dict's views"),
        ("x[[1] if len(x) else (2,)]", "a list on one path and a tuple on another"),
        ("TABLE == {'a': 1}", "dicts cannot be compared"),
    ):
        tool.write("k.py", f"{HEAD}\ndef f(x):\n    return {question}\n")
        expect_error(tool, ["k.py", "--sig=f(f8[:])"], problem)
