"""The regularised incomplete beta function by the methods of tails.py, its inverse, and Student's
t distribution, which is a case of them."""

import math

import numpy as np
import special.tails as tails
from special.gamma import LOG_ROOT_2_PI, stirling_error

MOST_STEPS = 30
LEAST_ODDS, MOST_ODDS = 1e-300, 1e300
CONCENTRATED = 1e28  # with both parameters above this, every quantile is the mean to 12 digits
NORMAL_FREEDOM = 1e30  # from here on, Student's distribution is the normal one to the last bit
LEAST_FREEDOM = 1e-30  # up to here, each half of it lies at infinity
POWER_LAW_START = 1e100


def offset_from_mean(a, b, x, y):
    """`(a + b) x - a`, rounded about once. The lesser of x and y is taken to be exact."""
    total = a + b
    lost = min(a, b) - (total - max(a, b))
    return math.fma(total, x, -a) + lost * x if x < y else math.fma(-total, y, b) - lost * y


def lower_tail(a, b, x, y, offset, errors):
    """(tail, front, exponent): the first two lack the factor `exp(exponent)`, and so do not
    underflow. `errors` is what `stirling_errors` gives."""
    deviation = np.sqrt(min(a, b) / (1.0 + min(a, b) / max(a, b)))
    deviance = tails.deviance(a, offset, a + b, x) + tails.deviance(b, -offset, a + b, y)
    exponent = errors - deviance
    is_near = tails.is_near_mean(a, b, offset, deviation)
    is_lower = offset < 0 if is_near else offset < y - x
    if not is_lower:
        a, b, x, y, offset = b, a, y, x, -offset
    if is_near:
        tail = deviation * tails.quadrature(a, b, offset, deviation, deviance)
    else:
        tail = deviation / min(a, 1.0) * (tails.fraction(a, b * x, x, y, offset) / max(a, 1.0))
    if is_lower:
        return tail, deviation, exponent
    scale = np.exp(exponent)
    if a < tails.SMALL and tail * scale > 0.75:
        return tails.small_upper_tail(a, b, b * x, x), deviation * scale, 0.0
    return 1.0 - tail * scale, deviation * scale, 0.0


def stirling_errors(a, b):
    total = -LOG_ROOT_2_PI
    for i in range(3):  # a loop, to have one copy of the code
        error = stirling_error(a if i == 0 else b if i == 1 else a + b)
        total += error if i == 2 else -error
    return total


def probability(a, b, x, y):
    tail, _, exponent = lower_tail(a, b, x, y, offset_from_mean(a, b, x, y), stirling_errors(a, b))
    tail *= np.exp(exponent)
    return 1.0 if tail > 1 else tail


def betainc(a, b, x):
    a, b, x = np.float64(a), np.float64(b), np.float64(x)
    if not (a >= 0 and b >= 0 and 0 <= x <= 1) or (a == b and (a == 0 or a == math.inf)):
        return math.nan
    if x == 0 or x == 1:
        return abs(x)
    if a == 0 or b == math.inf:
        return 1.0
    if b == 0 or a == math.inf:
        return 0.0
    if a + b == math.inf:  # the distribution is far narrower than the spacing of floats
        a, b = 0.5 * a, 0.5 * b
    return probability(a, b, x, 1.0 - x)


def first_odds(a, b, log_p):
    """Chernoff's bounds put this below the answer, unless that is less than half of the mean."""
    reach = np.sqrt(-2.0 * log_p)
    distance = min(reach * np.sqrt(a), reach * np.sqrt(b) - log_p, 0.5 * a)
    return (a - distance) / (b + distance)


def solve_for_odds(a, b, p):
    """(odds, rest): the lower tail is p where x / y is `odds * exp(rest)`, which may be no float.

    The tail's logarithm is concave in that of the odds, so Newton's method converges from anywhere.
    Halley's correction joins in where it is small.
    """
    log_p, errors = np.log(p), stirling_errors(a, b)
    odds, step = first_odds(a, b, log_p), 0.0
    for count in range(MOST_STEPS):
        moved = min(max(odds * np.exp(step), LEAST_ODDS), MOST_ODDS)
        if count > 0 and moved == odds:
            break
        odds = moved
        x, y = odds / (1.0 + odds), 1.0 / (1.0 + odds)
        offset = offset_from_mean(a, b, x, y)
        tail, front, exponent = lower_tail(a, b, x, y, offset, errors)
        shortfall = (log_p - exponent) - np.log(tail)
        if odds == MOST_ODDS and shortfall > 0:  # from here on, the upper tail is a power law
            return odds, (np.log1p(-tail * np.exp(exponent)) - np.log1p(-p)) / b
        step = shortfall * (tail / front)
        bend = -0.5 * (step * offset + shortfall)
        if abs(bend) < 0.5:
            step /= 1.0 + bend
        if not max(abs(step), abs(shortfall)) > 1e-6 or abs(step) < 1e-15:
            break
    return odds, step


def quantile_odds(a, b, p):
    """Solves for the lesser tail, whose probability has all its digits."""
    is_lower = p <= 0.5
    odds, rest = solve_for_odds(a if is_lower else b, b if is_lower else a, min(p, 1.0 - p))
    return (odds, rest) if is_lower else (1.0 / odds, -rest)


def betaincinv(a, b, p):
    a, b, p = np.float64(a), np.float64(b), np.float64(p)
    if not (a > 0 and b > 0 and 0 <= p <= 1):
        return math.nan
    if p == 0 or p == 1:
        return abs(p)
    if a == math.inf or b == math.inf:  # SciPy has the limit only beside a parameter of 1
        return 0.0 if a == 1 else 1.0 if b == 1 else math.nan
    if min(a, b) > CONCENTRATED:
        return 1.0 / (1.0 + b / a)
    odds, rest = quantile_odds(a, b, p)
    odds *= np.exp(rest)
    return odds / (1.0 + odds) if odds < 1 else 1.0 - 1.0 / (1.0 + odds)


def stdtr(freedom, t):
    freedom, t = np.float64(freedom), np.float64(t)
    if not freedom > 0 or t != t:
        return math.nan
    freedom = min(max(freedom, LEAST_FREEDOM), NORMAL_FREEDOM)
    root = np.sqrt(freedom)
    size = min(abs(t), POWER_LAW_START * root)
    ratio = size / root * (size / root)
    if ratio == 0:
        return 0.5
    tail = 0.5 * probability(0.5 * freedom, 0.5, 1.0 / (1.0 + ratio), ratio / (1.0 + ratio))
    if size < abs(t):
        tail *= np.exp(freedom * (np.log(size) - np.log(abs(t))))
    return tail if t < 0 else 1.0 - tail


def stdtrit(freedom, p):
    freedom, p = np.float64(freedom), np.float64(p)
    if not (freedom > 0 and 0 <= p <= 1):
        return math.nan
    if p == 0 or p == 1:
        return math.copysign(math.inf, p - 0.5)
    if p == 0.5:
        return 0.0
    freedom = min(max(freedom, LEAST_FREEDOM), NORMAL_FREEDOM)
    odds, rest = quantile_odds(0.5 * freedom, 0.5, 2.0 * min(p, 1.0 - p))
    return math.copysign(np.sqrt(freedom) / np.sqrt(odds) * np.exp(-0.5 * rest), p - 0.5)
