# A kernel stops taking in its callees' loops once it has dozens, and gives the same values.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def scramble(x, rounds):
    if rounds < 0:
        raise ValueError("a negative count")
    for k in range(rounds):
        x = (x * 31 + k) % 1009
    return x


@cuda.jit(device=True)
def four_times(x, rounds):
    return scramble(scramble(scramble(scramble(x, rounds), rounds + 1), rounds + 2), rounds + 3)


@cuda.jit(device=True)
def sixteen_times(x, rounds):
    return four_times(four_times(four_times(four_times(x, rounds), rounds), rounds), rounds)


@cuda.jit("void(int64[:], int64)")
def scramble_all(values, rounds):
    i = cuda.grid(1)
    x = sixteen_times(sixteen_times(values[i], rounds), rounds)
    values[i] = sixteen_times(sixteen_times(x, rounds), rounds)


def check(launch):
    values = np.arange(0, 640, 10)
    expected = values.tolist()
    for _ in range(4):
        expected = [sixteen_times(x, 2) for x in expected]
    launch("scramble_all", 2, 32, values, 2)
    assert values.tolist() == expected
