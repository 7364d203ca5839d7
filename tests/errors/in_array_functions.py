# flags: --sig 'seeded(float32[:])' --sig 'float_slice(float32[:])' --sig 'subscripts(float32[:])'
# flags: --sig 'shared_list(float32[:])' --sig 'solves(float32[:, :])' --sig 'no_such_axis(float32[:])'
# flags: --sig 'chosen_axis(float32[:, :], int64)' --sig 'truth(float32[:])' --sig 'narrows(int32[:])'
# flags: --sig 'too_large(uint8[:])' --sig 'float_indices(float32[:])' --sig 'two_extents(int64)'
# flags: --sig 'scalar_math(float32[:])' --sig 'sometimes(float32[:])' --sig 'shares(float32[:])'
# flags: --sig 'misspelt(float32[:])' --sig 'ragged(float32)' --sig 'repeated(float64[:])'
# flags: --sig 'matrix_by_scalar(float32[:, :])'
# flags: --sig 'extended_list(int64)' --sig 'stored_filter(int64)' --sig 'passed_filter(int64)'
# flags: --sig 'zipped_filter(int64)' --sig 'stored_view(int64)' --sig 'two_values(int64)'
import math

import numpy as np
from numba import cuda, float32


def seeded(x):
    np.random.seed(1)  # error: seeds its random numbers ... --any-random-stream


def float_slice(x):
    return x[: len(x) / 2]  # error: a bound of a slice must be an integer


def subscripts(x):
    return np.einsum("ij->i", x)  # error: `ij` do not fit an array with 1 dimension


def shared_list(x):
    first = [1]
    second = first  # error: gets a second name ... `list(x)`
    first.append(2)
    return len(second)


def extended_list(x):
    first = [1]
    second = first
    second += [2]  # error: gets a second name
    return len(first)


def stored_filter(n):
    odd = filter(lambda i: i % 2, range(n))  # error: only straight to a builtin ... `list(...)`
    return sum(odd)


def total_of(items):
    return sum(items)


def passed_filter(n):
    return total_of(i for i in range(n) if i % 2)  # error: only straight to a builtin


def zipped_filter(n):
    for i, j in zip((i for i in range(n) if i % 2), range(n)):  # noqa: B905  # error: only straight
        n += i * j


def stored_view(n):
    table = {"a": n}
    values = table.values()  # error: gets a second name
    table["a"] = 2
    return sum(values)


def two_values(n):
    return np.zeros(shape=n, **{"shape": 2})  # error: two values for `shape`


def solves(x):
    return np.linalg.eig(x)  # error: `numpy.linalg.eig` cannot be used ... `np.linalg.eigh`


def no_such_axis(x):
    return x.mean(axis=1)  # error: axis 1 is out of bounds for an array of dimension 1


def chosen_axis(x, axis):
    return x.sum(axis)  # error: known at compile time


def truth(x):
    return 1 if x > 0 else 2  # error: `.any()` or `.all()`


def narrows(n):
    n /= 2  # error: `/=` gives `float64` here, which cannot be stored in `int32[:]`


def too_large(x):
    return x + 300  # error: 300 does not fit in `uint8`


def float_indices(x):
    return x[x]  # error: indices must be integers, not `float32` ... astype


def two_extents(n):
    return np.zeros(n, n)  # error: `int64` is not a dtype ... one tuple


def scalar_math(x):
    return math.sqrt(x)  # error: `math.sqrt` cannot take ... NumPy function


def sometimes(x):  # error: which C cannot receive ... every path
    if x[0] > 0:
        return x + 1


def shares(x):
    return x + cuda.shared.array(4, float32)  # error: only a kernel has threads


def misspelt(x):
    return x.sum(axes=0)  # error: `sum` ... `axes`


def ragged(x):
    return np.array([[x, 1], [x]])  # error: cannot be made into an array ... equal length


def repeated(x):
    np.broadcast_to(x, (2, 4))[0] = 1  # error: read-only


def matrix_by_scalar(x):
    return x @ 1  # error: `@` cannot take a scalar
