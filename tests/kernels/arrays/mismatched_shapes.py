# Shapes that do not fit are errors when an array function runs, in NumPy's words.
# flags: --sig 'mismatch(int64, float64[:, :], float64[:])'
import numpy as np


def mismatch(which, m, v):
    if which == 0:
        return (m + v).sum()
    if which == 1:
        return (m @ v).sum()
    if which == 2:
        m[:] = v
    if which == 3:
        return v[:0].max()
    if which == 4:
        return np.ones(len(m) - len(v)).sum()
    return (m + v[:1]).sum()


def check(launch):
    m, v = np.ones((2, 3)), np.ones(4)
    messages = [
        "operands could not be broadcast together with shapes (2,3) (4,)",
        "(size 4 is different from 3)",
        "could not broadcast input array from shape (4,) into shape (2,3)",
        "zero-size array to reduction operation",
        "negative dimensions are not allowed",
    ]
    for which, message in enumerate(messages):
        assert message in launch.fails("mismatch", 1, 1, which, m, v)
    assert launch.call("mismatch", 5, m, v) == 12
