# A type takes one round to pass from a variable to the next, so a loop is typed until none changes.
import numpy as np
from numba import cuda


@cuda.jit("void(float64[:], int64)")
def relay(out, rounds):
    a = b = c = d = 0
    for _ in range(rounds):
        d, c, b, a = c, b, a, a + 0.25
    out[0] = d
    e = f = g = 1
    while rounds > 0:
        for _ in range(1):
            g, f = f, e
        e, rounds = e / 2, rounds - 1
    out[1] = g


def check(launch):
    out, expected = np.zeros(2), np.zeros(2)
    launch("relay", 1, 1, out, 6)
    relay(expected, 6)
    assert out.tolist() == expected.tolist() == [0.75, 0.0625]
