# `match`, `:=`, `del`, optional values and constant strings behave as in Python.
import numpy as np
from numba import cuda

LIMIT = 4
MODE = "wrap"


@cuda.jit(device=True)
def classify(x, y):
    kept = -1
    match x, y:
        case 0, 0:
            return 0
        case (1, kept) | (kept, 1) if kept > 2:
            return 10 + kept
        case (2 | 3) as first, 2:
            return 20 + first
        case (_, _, _):
            return 99
        case kept, 3:
            return 30
        case first, *rest if rest[0] == 4:
            return 40 + first
    return kept


@cuda.jit(device=True)
def find(a, wanted):
    for i, x in enumerate(a):
        if x == wanted:
            return i


@cuda.jit(device=True)
def fold(i, n, mode=MODE, weights=None):
    match mode:
        case "wrap":
            i %= n
        case "clamp" | "edge":
            i = min(i, n - 1)
    return i if weights is None else weights[i]


@cuda.jit("void(i8[:], i8[:, :], i8[:])")
def statements(a, table, out):
    for x, y in np.ndindex(5, 5):
        table[x, y] = classify(x, y)
    if (at := find(a, 7)) is not None:
        out[0] = a[at - 1] + at
    out[1] = find(a, 8) is None
    best = None
    for x in a:
        if best is None or x > best:
            best = x
    out[2] = best
    while (best := best - 2) > 0:
        out[3] += best
    del best
    out[4], out[5], out[6] = fold(7, 3), fold(7, 3, "edge"), fold(7, 3, weights=a)
    name = "clamp" if a[0] > 0 else "other"
    out[7], out[8], out[9] = fold(7, 3, name), len(name), ("a", "wrap")[a[0] % 2] == MODE
    out[10:15] = len("né"), ord(MODE[-1]), "ra" in MODE, MODE[:2] + "x" > "wr", MODE != "wrap"
    if LIMIT * 2 > 100:
        row = 0
    else:
        row = table[0]
    out[15] = row[3]


@cuda.jit("void(int64[:])")
def missing(a):
    a[0] = find(a, 8) + 1


def check(launch):
    from oracle import same_as_python

    a = np.array([3, 7, 5])
    same_as_python(launch, statements, a, np.zeros((5, 5), int), np.zeros(16, int))
    assert "TypeError: expected int64, got None" in launch.fails("missing", 1, 1, a)
