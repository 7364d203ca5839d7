"""What Python and NumPy make of a case, for where Numba has no answer or we differ from it.

An oracle gives an array for each part of the result, and a mask of the operands that it has an
answer for.
"""

import cmath
import math
import operator
import warnings

import numpy as np
from sweep.answers import REFUSED
from sweep.cases import SHORT_NAMES, TYPES, dtype_of, operands, parts_of

CONVERSIONS = {"b": bool, "i": int, "u": int, "f": float, "c": complex}
SCOPE = {
    **{name: CONVERSIONS[dtype_of(short).kind] for short, name in TYPES.items()},
    **{module.__name__: module for module in (cmath, math, operator)},
    "np": np,
}


def rounded(values, short):
    if short != "bf16":
        return values.astype(dtype_of(short))
    fraction, exponent = np.frexp(values.astype(float))
    unit = np.maximum(exponent, -125) - 8
    return np.ldexp(np.rint(np.ldexp(fraction, exponent - unit)), unit).astype(np.float32)


def as_parts(value, result):
    if result.startswith("c"):
        return value.real, value.imag
    return value if "," in result else (value,)


def python_parts(code, arguments, result):
    """None where Python raises, or has an answer that the result's type cannot hold."""
    try:
        parts = as_parts(eval(code, SCOPE, dict(zip("xy", arguments, strict=False))), result)
        return [
            dtype_of(short).type(part) if "f" not in short else float(part)
            for part, (_, short) in zip(parts, parts_of(result), strict=True)
        ]
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        return None


@np.errstate(all="ignore")
def python(case, result, expression=None):
    code = compile(expression or case.expression, "", "eval")
    arguments = zip(*(x.tolist() for x in operands(case.types)), strict=True)
    rows = [python_parts(code, each, result) for each in arguments]
    return [
        rounded(
            np.array(
                [row[i] if row else 0 for row in rows], float if "f" in short else dtype_of(short)
            ),
            short,
        )
        for i, (_, short) in enumerate(parts_of(result))
    ], np.array([row is not None for row in rows])


def evaluate(expression, arrays):
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return eval(expression, SCOPE, dict(zip("xy", arrays, strict=False)))


@np.errstate(all="ignore")
def numpy(case, result, convert_to=None):
    arrays = [x.astype(convert_to or x.dtype) for x in operands(case.types)]
    known = np.ones(len(arrays[0]), bool)
    if case.expression == "np.power(x, y)" and "f" not in result and "c" not in result:
        known = arrays[1] >= 0  # NumPy raises for the whole array
        arrays[1] = np.where(known, arrays[1], arrays[1][0])
    if case.expression == "np.reciprocal(x)" and "f" not in result:
        known = arrays[0] != 0  # NumPy's answer depends on the machine
    if "hypot" in case.expression or "np.abs" in case.expression:
        known = np.all(
            [abs(x.real * 1.0) != np.finfo(float).max for x in arrays], 0
        )  # libdevice overflows
    parts = as_parts(evaluate(case.expression, arrays), result)
    return [rounded(p, short) for p, (_, short) in zip(parts, parts_of(result), strict=True)], known


def is_numpy_a_guide(case):
    """It has no steps for bfloat16, and rounds a bool to float16 or fails."""
    is_step = "nextafter" in case.expression and "bf16" in case.types
    return not is_step and not ("round" in case.expression and case.types == ("b1",))


def numpy_type(case):
    """bfloat16 promotes as float16 does, but the two together give float32."""
    stand_in = "f32" if "f16" in case.types else "f16"
    types = [stand_in if short == "bf16" else short for short in case.types]
    try:
        value = evaluate(case.expression, [np.ones(1, dtype_of(short)) for short in types])
    except TypeError:
        return REFUSED
    parts = value if isinstance(value, tuple) else [value]
    name = ",".join(SHORT_NAMES.get(part.dtype.name, "b1") for part in parts)
    return name.replace("f16", "bf16") if "bf16" in case.types else name
