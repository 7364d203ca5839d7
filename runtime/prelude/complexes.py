"""Arithmetic on complex numbers. Both operands have the same type."""

import math

import _pyk


def add(a, b):
    return complex(a.real + b.real, a.imag + b.imag)


def subtract(a, b):
    return complex(a.real - b.real, a.imag - b.imag)


def multiply(a, b):
    return complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def divide(a, b):
    """Smith's method: scaling by the larger part of the divisor avoids needless overflow."""
    _pyk.check(bool(b), "ZeroDivisionError", "complex division by zero")
    if abs(b.real) >= abs(b.imag):
        ratio = b.imag / b.real
        scale = b.real + b.imag * ratio
        return complex((a.real + a.imag * ratio) / scale, (a.imag - a.real * ratio) / scale)
    ratio = b.real / b.imag
    scale = b.real * ratio + b.imag
    return complex((a.real * ratio + a.imag) / scale, (a.imag * ratio - a.real) / scale)


def magnitude(z):
    return math.hypot(z.real, z.imag)


def power(a, b):
    """In polar form, as in Numba, also where the exponent is a small integer."""
    T = type(a)
    if not b:
        return T(1)
    if not a and not b.real:
        return T(0)
    radius, angle = abs(a), math.atan2(a.imag, a.real)
    length, phase = math.pow(radius, b.real), angle * b.real
    if b.imag:
        length /= math.exp(angle * b.imag)
        phase += b.imag * math.log(radius)
    return length * (math.cos(phase) + math.sin(phase) * T(1j))
