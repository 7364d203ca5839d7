"""Every way in which the sweep may find us to differ from Numba. Any other fails.

Each name is the first cell of a row in docs/differences.md.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sweep import oracles
from sweep.cases import dtype_of, operands, parts_of


class Difference(NamedTuple):
    name: str
    witness: str | None  # a group in which it must show
    expressions: str  # patterns, which must be found in the expression,
    types: str  # and in the operands' types
    oracle: Callable = oracles.python  # for the values that we give instead
    result: str | None = None  # the type that we give instead
    target: str | None = None

    def covers(self, case, target):
        return bool(
            self.target in (None, target)
            and re.search(self.expressions, case.expression)
            and re.search(self.types, " ".join(case.types))
        )


def in_result_type(case, result):
    return oracles.numpy(case, result, dtype_of(parts_of(result)[0][1]))


def python_says(expression):
    return partial(oracles.python, expression=expression)


def rounding(case, result):
    """The digits convert to int64 as in any call, and round(x, n) works on floats."""
    digits = "max(-400, min(400, y - 2**64 * (y >= 2**63 and type(y) is int) if y == y else -400))"
    text = case.expression.replace("y", f"int({digits})").replace("(x,", "(float(x),")
    return oracles.python(case, result, text)


def addition(name, *fields):
    return Difference(name, None, *fields)


def involves_subnormals(case, parts):
    sizes = np.abs([array.astype(float) for array in (*operands(case.types), *parts)])
    return np.any((sizes > 0) & (sizes < np.finfo(np.float32).tiny), axis=0)


# Not tried here; kernels/arithmetic/fastmath.py checks the flushing.
FLUSHING = Difference("Subnormal float32 values under `fastmath`", None, "", "^f32")

MIXED_SIGNS = r"^(i\d+ u64|u64 i\d+)$"

# Where Numba compiles a case too.
CHANGES = [
    Difference("Float `%`, `//` and `divmod`", "arithmetic", r"//|%|divmod", "", in_result_type),
    Difference("`round`", "unary", r"^round", "", rounding),
    Difference("Comparing a signed integer with a uint64", "literals", r"^x < \d+$", "^i64$"),
    Difference(
        "A uint64 and a signed integer in one variable",
        None,
        " or ",
        MIXED_SIGNS,
        python_says("((x or y) + 2**63) % 2**64 - 2**63"),
        result="i64",
    ),
    Difference("float16 to an integer", "unary", r"^u?int\d*\(", "^f16$", python_says("int(x)")),
    Difference(
        "An imaginary number to an imaginary power", "arithmetic", r"\*\* y|pow\(x, y", "c.* c"
    ),
    Difference("`cmath.sqrt` of huge numbers", "cmath", r"cmath\.sqrt", ""),
    Difference(
        "Complex functions at infinities and zeros",
        "ufuncs",
        r"(cmath|np)\.(cosh?|a(rc)?tan)\(|np\.(sinh|tanh|arccosh|divide)",
        "^c",
        lambda case, result: oracles.numpy(
            case._replace(expression=case.expression.replace("cmath", "np")), result
        ),
    ),
    Difference(
        "The CPU target's math library",
        "math_pairs",
        r"hypot|abs|polar|log|\*\*",
        "f64|c128",
        target="cpu",
    ),
]

# Where Numba refuses a case and we do not.
ADDITIONS = [
    addition("NumPy's ufuncs", r"^np\.", "f16", oracles.numpy),
    addition("float16 and bfloat16", "", "f16"),
    addition("float16 and bfloat16", "bfloat16", "^[iu]8$"),
    addition("Bools as numbers", r"^(min|max|float|complex)\(|^x\.(real|imag|conj)", "b1"),
    addition("`cmath` on real numbers", r"^cmath\.", "^[^c]*$"),
    addition(
        "`operator.itruediv` on integers",
        "itruediv",
        "^[^fc]*$",
        python_says("float(x) / float(y)"),
    ),
]
