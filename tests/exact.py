"""Compares library functions with references in Python, which can round exactly."""

import math
from fractions import Fraction

import numpy as np
from harness import Launcher

# Bits of precision, and the lowest and highest exponent of a normal number.
FORMATS = {
    "float16": (11, -14, 15),
    "bfloat16": (8, -126, 127),
    "float32": (24, -126, 127),
    "float64": (53, -1022, 1023),
}
MODES = {"rn": round, "rz": math.trunc, "rd": math.floor, "ru": math.ceil}


def rounded(exact, name, mode="rn"):
    """`exact` in the named format, as a Python float. Infinities and NaN stay."""
    if isinstance(exact, float) and not math.isfinite(exact):
        return exact
    exact, (precision, lowest, highest) = Fraction(exact), FORMATS[name]
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    step = Fraction(2) ** (max(exponent, lowest) + 1 - precision)
    result = MODES[mode](exact / step) * step
    if abs(result) < 2 ** (highest + 1):
        return float(result)
    overflows = mode in ("rn", "ru" if exact > 0 else "rd")
    size = math.inf if overflows else math.ldexp(2 - 2 ** (1 - precision), highest)
    return size if exact > 0 else -size


def saturated(value, bits, signed, mode):
    """A float as an integer of that width."""
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)
    return MODES[mode](max(low, min(value, high)))


def wrapped(value, bits):
    """The signed integer with the same low bits."""
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def evaluate(tool, module, dtype, rows, calls):
    """For each call, such as "pow(a, b)", its results on the `rows` of values for a, b and c."""
    lines = [f"    keep(reals, ints, ({n}, i), {call})" for n, call in enumerate(calls)]
    inputs = ", ".join(f"{dtype}(x[i, {n}])" for n in range(3))
    source = f"""from numba import cuda, types, {dtype}
from numba.cuda.{module} import *
def keep(reals, ints, place, value):
    if isinstance(value, (types.Integer, bool)):
        ints[place] = value
    else:
        reals[place] = value
@cuda.jit
def kernel(x, reals, ints):
    i = cuda.grid(1)
    a, b, c = {inputs}
""" + "\n".join(lines)
    if dtype in FORMATS:
        x = np.array([[rounded(float(value), dtype) for value in row] for row in rows])
    else:
        x = np.array(rows, dtype)
    reals, ints = np.zeros((len(calls), len(x))), np.zeros((len(calls), len(x)), np.int64)
    launch = Launcher(tool, tool.write("k.py", source), ["-O1"])
    launch("kernel", len(x), 1, x, reals, ints)
    return x.tolist(), [(n if n.any() else r).tolist() for r, n in zip(reals, ints, strict=True)]


def compare(tool, module, dtype, rows, references, tolerance=0.0, floor=0.0):
    """A reference that raises or gives None leaves that result open."""
    rows, results = evaluate(tool, module, dtype, rows, list(references))
    wrong = []
    for (call, reference), values in zip(references.items(), results, strict=True):
        checked = 0
        for row, value in zip(rows, values, strict=True):
            try:
                expected = reference(*row)
            except (ArithmeticError, ValueError):
                continue
            if expected is None:
                continue
            checked += 1
            if tolerance:
                expected = rounded(expected, dtype)
            is_close = tolerance and math.isclose(value, expected, rel_tol=tolerance, abs_tol=floor)
            if not (is_close or value == expected or (value != value and expected != expected)):
                wrong.append(f"{call} of {row} is {value}, not {expected}")
        assert checked, call
    assert not wrong, "\n".join(wrong[:30])


def of_one(functions, suffix=""):
    return {f"{name}{suffix}(a)": lambda a, b, c, f=f: f(a) for name, f in functions.items()}


def of_two(functions, suffix=""):
    return {f"{name}{suffix}(a, b)": lambda a, b, c, f=f: f(a, b) for name, f in functions.items()}


def from_math(names):
    return {name: getattr(math, name) for name in names.split()}
