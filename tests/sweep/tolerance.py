"""When two results count as the same.

Integers, and floats from IEEE 754's operations, must have the same bits, down to the sign of a
zero; only NaNs are all alike. The rest may be off by the amounts here, since the CPU has another
math library than the GPU, and Numba leaves to ptxas which multiply-adds are fused.
"""

import re

import numpy as np
from sweep.cases import dtype_of, operands, parts_of

FORMATS = {  # epsilon, smallest normal
    "f16": (2.0**-10, 2.0**-14),
    "bf16": (2.0**-7, 2.0**-126),
    "f32": (2.0**-23, 2.0**-126),
    "f64": (2.0**-52, 2.0**-1022),
}

# In epsilons of the result's magnitude; the first match counts.
REAL_TOLERANCES = [
    (r"gamma|erfc", 8),
    (r"\*\* (y|x|\d\.)|pow|sin|cos|tan|log|\.exp|erf|hypot|cbrt|abs\(|phase|polar", 3),
]
COMPLEX_TOLERANCES = [
    (r"\*\*|pow", 1000),  # an error in the angle grows with the exponent
    (r"cmath|sin|cos|tan|log|exp|sqrt|sign", 8),
    (r"[*/]|div|multiply|square|reciprocal", 2),
]
HALF_TOLERANCE = 1
FASTMATH_DIVISION_TOLERANCE = 2
OPEN_ZEROS = "max|min|clip|nextafter|round"


def tolerance(case, result):
    if (
        case.group == "fastmath"
        and result == "f32"
        and re.search(r"divide|\*\* -", case.expression)
    ):
        return FASTMATH_DIVISION_TOLERANCE
    table = COMPLEX_TOLERANCES if result.startswith("c") else REAL_TOLERANCES
    if "abs(" in case.expression and not case.types[0].startswith("c"):
        return 0
    found = next((n for pattern, n in table if re.search(pattern, case.expression)), 0)
    return min(found, HALF_TOLERANCE) if "f16" in result else found


def allowance(case, short, result, size):
    """How far a part of type `short` may be from a result of magnitude `size`."""
    epsilon, tiny = FORMATS[short]
    if (
        "cmath" in case.expression
        and min(dtype_of(t).itemsize // len(parts_of(t)) for t in case.types) <= 4
    ):
        epsilon = FORMATS["f32"][0]  # some complex128 results are partly computed in float32
    return tolerance(case, result) * epsilon * np.maximum(size, tiny)


def has_arbitrary_signs(case):
    """A complex result may take a sign from a NaN, or from a huge multiple of a rounded angle."""
    arrays = operands(case.types)
    is_power = len(arrays) == 2 and re.search(r"\*\*|pow", case.expression)
    huge = np.abs(arrays[-1].astype(complex)) > (1e6 if is_power else np.inf)
    return huge | np.any([np.isnan(x) for x in arrays], axis=0)


def agree(case, result, got, expected, from_numba):
    """A mask of the operands for which each part of `got` is as expected.

    NumPy and Python give some zeros a sign that depends on their version and on the machine.
    """
    signed_zeros = from_numba or not (
        result.startswith("c") or re.search(OPEN_ZEROS, case.expression)
    )
    is_complex = result.startswith("c")
    mask = np.ones(len(got[0]), bool)
    with np.errstate(all="ignore"):
        sizes = [np.nan_to_num(np.abs(part.astype(float)), posinf=0) for part in expected]
        for (_, short), a, b, size in zip(parts_of(result), got, expected, sizes, strict=True):
            if short not in FORMATS:
                mask &= a == b
                continue
            a, b = a.astype(float), b.astype(float)
            if is_complex:
                a, b = np.where(has_arbitrary_signs(case), np.abs([a, b]), [a, b])
            if not signed_zeros:
                a, b = a + 0.0, b + 0.0
            limit = allowance(case, short, result, np.max(sizes, 0) if is_complex else size)
            same = np.where(a == b, np.signbit(a) == np.signbit(b), np.abs(a - b) <= limit)
            mask &= same | (np.isnan(a) & np.isnan(b))
    return mask
