"""The regularised incomplete gamma functions, by the methods of tails.py."""

import math

import numpy as np
import special.tails as tails
from special.gamma import LOG_ROOT_2_PI, stirling_error


def upper_fraction(a, offset):
    """The upper tail over the front factor: Legendre's continued fraction, by Steed's method."""
    total = 1.0 + offset
    inverse = 1.0 / (3.0 + offset)
    change = (a - 1.0) * inverse
    m = 2.0
    while m < tails.MOST_TERMS and abs(change) > tails.EPSILON * total:
        total += change
        carried = (a - m) * inverse * m
        inverse = 1.0 / (offset + (2.0 * m + 1.0) + carried)
        change *= -carried * inverse
        m += 1.0
    return 1.0 / total


def both_tails(a, x):
    if not (a >= 0 and x >= 0) or (a == x and (a == 0 or a == math.inf)):
        return math.nan, math.nan
    if x == 0 or a == math.inf:
        return 0.0, 1.0
    if a == 0 or x == math.inf:
        return 1.0, 0.0
    offset, deviation = x - a, np.sqrt(a)
    deviance = tails.deviance(a, offset, 1.0, x)
    front = deviation * np.exp(-LOG_ROOT_2_PI - stirling_error(a) - deviance)
    is_lower = offset < 0 or x < 1
    if tails.is_near_mean(a, math.inf, offset, deviation):
        p, q = (a, math.inf) if is_lower else (math.inf, a)
        tail = front * tails.quadrature(p, q, -abs(offset), deviation, deviance)
    elif not is_lower:
        tail = front * upper_fraction(a, offset)
    else:
        tail = front / a * tails.fraction(a, x, 0.0, 1.0, offset)
        if a < tails.SMALL and tail > 0.5:
            upper = tails.small_upper_tail(a, math.inf, x, 0.0)
            return 1.0 - upper, upper
    return (tail, 1.0 - tail) if is_lower else (1.0 - tail, tail)


def gammainc(a, x):
    return both_tails(np.float64(a), np.float64(x))[0]


def gammaincc(a, x):
    return both_tails(np.float64(a), np.float64(x))[1]


def pdtr(k, mean):
    if k < 0:
        return math.nan
    return 1.0 if mean == 0 else gammaincc(np.floor(np.float64(k)) + 1.0, mean)
