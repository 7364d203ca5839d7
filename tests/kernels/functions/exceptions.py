# An exception ends its thread and reaches the host with its type, message, line and thread.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def descend(n):
    if n == 3:
        raise ValueError('100% "wrong"\n*/ ??/')
    return descend(n - 1) + 1 if n else 0


@cuda.jit("void(int64[:], int64)")
def walk(out, at):
    i = cuda.grid(1)
    assert i != at, "not this one"
    cuda.syncthreads()
    out[i] = descend(i % 3 - at % 3 + 2 if at < 0 else 0)


@cuda.jit("void(int64[:], int64)", debug=True)
def divide(out, by):
    out[by] = 7 // by


def check(launch):
    out = np.zeros(64, np.int64)
    message = launch.fails("walk", 2, 32, out, 37)
    assert "exceptions.py:16: AssertionError: not this one (in walk, block (1, 0, 0), thread (5, 0, 0))" in message
    assert 'exceptions.py:9: ValueError: 100% "wrong" */ ??/' in launch.fails("walk", 1, 8, out, -3)
    assert "ZeroDivisionError" in launch.fails("divide", 1, 1, out, 0)
    message = launch.fails("divide", 1, 1, out, -65, flags=["--bounds-check"])
    assert "IndexError: index -65 is out of bounds for axis 0 with size 64" in message
