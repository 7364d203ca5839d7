"""Implicit QR iterations, which make a tridiagonal or bidiagonal matrix diagonal.

`d` is the diagonal and `e` what lies beside it. Each row of `vectors`, `left` and `right` is one
vector; rows may be empty. The choices of shift, direction and sign are those that LAPACK makes, so
that the vectors point the way that NumPy's do.
"""

import math

import _pyk

EPSILON = 2.0**-53
SMALLEST = 2.0**-1022
TOLERANCE = EPSILON**0.875
MOST_SWEEPS = 30  # for each value


def sign(x):
    return math.copysign(1.0, x)


def givens(f, g):
    """The cosine and sine that turn (f, g) into (r, 0), and r."""
    if g == 0:
        return 1.0, 0.0, f
    r = math.hypot(f, g) * (-1.0 if f < 0 else 1.0)
    return f / r, g / r, r


def rotate(vectors, i, cosine, sine):
    for k in _pyk.steps(vectors.shape[1]):
        x, y = vectors[i, k], vectors[i + 1, k]
        vectors[i, k], vectors[i + 1, k] = cosine * x + sine * y, cosine * y - sine * x


def exchange(vectors, i, j):
    for k in _pyk.steps(vectors.shape[1]):
        vectors[i, k], vectors[j, k] = vectors[j, k], vectors[i, k]


def put_in_order(d, left, right):
    for i in _pyk.steps(len(d) - 1):
        least = i
        for j in _pyk.steps(i + 1, len(d)):
            least = j if d[j] < d[least] else least
        d[i], d[least] = d[least], d[i]
        exchange(left, i, least)
        exchange(right, i, least)


def solve_symmetric_pair(d, e, vectors):
    a, b, c = d[0], e[0], d[1]
    spread = math.hypot(a - c, 2 * b)
    d[0] = (a + c + (-spread if a + c < 0 else spread)) / 2
    d[1], e[0] = a / d[0] * c - b / d[0] * b, 0.0
    lead = a - c + (spread if a >= c else -spread)
    length = math.hypot(lead, 2 * b) * (sign(lead) if abs(lead) > abs(2 * b) else -sign(b))
    cosine, sine = -2 * b / length, lead / length
    if (a + c < 0) == (a < c):
        cosine, sine = -sine, cosine
    rotate(vectors, 0, cosine, sine)


def sweep_symmetric(d, e, vectors):
    """One QL step with Wilkinson's shift, which drives `e[0]` towards zero."""
    g = (d[1] - d[0]) / (2 * e[0])
    g = d[-1] - d[0] + e[0] / (g + math.copysign(math.hypot(g, 1.0), g))
    cosine, sine, change = 1.0, 1.0, 0.0
    for i in _pyk.steps(len(e) - 1, -1, -1):
        b = cosine * e[i]
        cosine, sine, r = givens(g, sine * e[i])
        if i + 1 < len(e):
            e[i + 1] = r
        g = d[i + 1] - change
        r = (d[i] - g) * sine + 2 * cosine * b
        change = sine * r
        d[i + 1], g = g + change, cosine * r - b
        rotate(vectors, i, cosine, -sine)
    d[0], e[0] = d[0] - change, g


def end_of_block(d, e, start):
    """One past the last row that is still coupled to `start`."""
    for i in _pyk.steps(start, len(e)):
        if e[i] * e[i] <= EPSILON**2 * abs(d[i]) * abs(d[i + 1]) + SMALLEST:
            e[i] = 0.0
            return i + 1
    return len(d)


def solve_symmetric_block(d, e, vectors):
    """Values settle at the end where the diagonal is smaller."""
    way = -1 if abs(d[-1]) < abs(d[0]) else 1
    d, e, vectors, start = d[::way], e[::way], vectors[::way], 0
    for _ in _pyk.steps((MOST_SWEEPS + 1) * len(d)):
        stop = end_of_block(d, e, start)
        if stop - start > 2:
            sweep_symmetric(d[start:stop], e[start : stop - 1], vectors[start:stop])
            continue
        if stop - start == 2:
            solve_symmetric_pair(d[start:stop][::way], e[start:], vectors[start:stop][::way])
        start = stop
        if start == len(d):
            return True
    return False


def solve_tridiagonal(d, e, vectors):
    """Leaves the eigenvalues in `d`, rising. False if they do not converge."""
    start = 0
    while start < len(d):
        stop = end_of_block(d, e, start)
        if not solve_symmetric_block(d[start:stop], e[start : stop - 1], vectors[start:stop]):
            return False
        start = stop
    put_in_order(d, vectors, vectors[:, :0])
    return True


def least_of_pair(f, g, h):
    """The smaller singular value of [[f, g], [0, h]], where g is not zero."""
    return abs(f) * (2 * abs(h) / (math.hypot(abs(f) + abs(h), g) + math.hypot(abs(f) - abs(h), g)))


def turns_of_pair(f, g, h):
    """The left and right rotations for [[f, g], [0, h]], where f is at least as large as h."""
    if abs(f) < EPSILON * abs(g):
        return 1.0, h / g, f / g, 1.0
    gap, ratio = (abs(f) - abs(h)) / abs(f), g / f
    outer, inner = math.hypot(2 - gap, ratio), math.hypot(gap, ratio)
    growth = (outer + inner) / 2
    tangent = (ratio / (outer + 2 - gap) + ratio / (inner + gap)) * (1 + growth) / 2
    cosine = 1 / math.hypot(tangent, 1.0)
    sine = tangent * cosine
    return (cosine + sine * ratio) / growth, h / f * sine / growth, cosine, sine


def solve_triangular_pair(d, e, left, right):
    f, g, h = d[0], e[0], d[1]
    if abs(h) > abs(f):
        right_sine, right_cosine, left_sine, left_cosine = turns_of_pair(h, g, f)
    else:
        left_cosine, left_sine, right_cosine, right_sine = turns_of_pair(f, g, h)
    d[0] = left_cosine * (f * right_cosine + g * right_sine) + left_sine * h * right_sine
    d[1], e[0] = f / d[0] * h, 0.0
    rotate(left, 0, left_cosine, left_sine)
    rotate(right, 0, right_cosine, right_sine)


def sweep_without_shift(d, e, left, right):
    """Demmel and Kahan's step, which keeps small values accurate."""
    cosine, left_cosine, left_sine = 1.0, 1.0, 0.0
    for i in _pyk.steps(len(e)):
        cosine, sine, r = givens(d[i] * cosine, e[i])
        if i > 0:
            e[i - 1] = left_sine * r
        left_cosine, left_sine, d[i] = givens(left_cosine * r, d[i + 1] * sine)
        rotate(right, i, cosine, sine)
        rotate(left, i, left_cosine, left_sine)
    e[-1], d[-1] = d[-1] * cosine * left_sine, d[-1] * cosine * left_cosine


def sweep_with_shift(d, e, left, right, shift):
    f, g = (abs(d[0]) - shift) * (sign(d[0]) + shift / d[0]), e[0]
    for i in _pyk.steps(len(e)):
        cosine, sine, r = givens(f, g)
        if i > 0:
            e[i - 1] = r
        f, e[i] = cosine * d[i] + sine * e[i], cosine * e[i] - sine * d[i]
        g, d[i + 1] = sine * d[i + 1], cosine * d[i + 1]
        rotate(right, i, cosine, sine)
        cosine, sine, d[i] = givens(f, g)
        f, d[i + 1] = cosine * e[i] + sine * d[i + 1], cosine * d[i + 1] - sine * e[i]
        if i + 1 < len(e):
            g, e[i + 1] = sine * e[i + 1], cosine * e[i + 1]
        rotate(left, i, cosine, sine)
    e[-1] = f


def least_value(d, e, splits):
    """About the least singular value. If `splits`, a negligible `e` is cleared, which gives -1."""
    if splits and abs(e[-1]) <= TOLERANCE * abs(d[-1]):
        e[-1] = 0.0
        return -1.0
    least = estimate = abs(d[0])
    for i in _pyk.steps(len(e)):
        if splits and abs(e[i]) <= TOLERANCE * estimate:
            e[i] = 0.0
            return -1.0
        estimate = abs(d[i + 1]) * (estimate / (estimate + abs(e[i]))) if estimate > 0 else 0.0
        least = min(least, estimate)
    return least


def sweep_bidiagonal(d, e, left, right, order):
    """One step on a block of a matrix of that order. False if the block split instead."""
    least, largest = least_value(d, e, True), abs(d[-1])
    if least < 0:
        return False
    for i in _pyk.steps(len(e)):
        largest = max(largest, abs(d[i]), abs(e[i]))
    shift = least_of_pair(d[-2], e[-1], d[-1])
    if order * TOLERANCE * (least / largest) <= EPSILON or (shift / d[0]) ** 2 < EPSILON:
        sweep_without_shift(d, e, left, right)
    else:
        sweep_with_shift(d, e, left, right, shift)
    return True


def make_upper(d, e, left):
    for i in _pyk.steps(len(e)):
        cosine, sine, d[i] = givens(d[i], e[i])
        e[i], d[i + 1] = sine * d[i + 1], cosine * d[i + 1]
        rotate(left, i, cosine, sine)


def finish_singular_values(d, left, right):
    for i in _pyk.steps(len(d)):
        if d[i] < 0:
            for k in _pyk.steps(right.shape[1]):
                right[i, k] = -right[i, k]
        d[i] = abs(d[i])
    put_in_order(d[::-1], left[::-1], right[::-1])


def solve_bidiagonal(d, e, left, right, is_lower):
    """Leaves the singular values in `d`, falling. False if they do not converge."""
    if is_lower:
        make_upper(d, e, left)
    n = stop = len(d)
    floor = max(TOLERANCE * least_value(d, e, False) / math.sqrt(n), 6 * n * n * SMALLEST)
    last_start, last_stop, way = -1, -1, 1
    for _ in _pyk.steps(MOST_SWEEPS * n):
        start = stop - 1
        while start > 0 and abs(e[start - 1]) > floor:
            start -= 1
        if start > 0:
            e[start - 1] = 0.0
        if stop - start == 2:
            solve_triangular_pair(d[start:], e[start:], left[start:], right[start:])
        if stop - start <= 2:
            stop = start
            if stop == 0:
                finish_singular_values(d, right if n == 1 else left, left if n == 1 else right)
                return True
            continue
        if start >= last_stop or stop <= last_start:
            way = 1 if abs(d[start]) >= abs(d[stop - 1]) else -1
        first, second = (left, right) if way > 0 else (right, left)
        block = slice(start, stop)
        values, beside = d[block][::way], e[start : stop - 1][::way]
        if sweep_bidiagonal(values, beside, first[block][::way], second[block][::way], n):
            last_start, last_stop = start, stop
    return False
