"""The prelude's primitives, for the parts of it that also run at compile time."""


def polynomial(coefficients, x):
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total
