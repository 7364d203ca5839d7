"""The arguments of the tables' lines. A name says what it is; `n` and `m` change in each round."""

import numpy as np

DTYPES = ("float64", "float32", "int64", "int32", "uint8", "int16", "float64", "float32")
ROUNDS = ((5, 2), (0, 3), (1, 1), (2, 5), (7, 7), (4, 0), (37, 4), (6, 4), (3, 4), (12, 3))


def mixed(rng, dtype, *shape):
    """Few different values, and in some rounds NaNs and both zeros."""
    values = rng.integers(0 if dtype == "uint8" else -4, 6, shape).astype(dtype)
    if values.dtype.kind == "f":
        values *= rng.choice([1, -1, 0.375], shape)
        values[rng.random(shape) < rng.choice([0, 0, 0.2])] = np.nan
    return values


def complexes(rng, *shape):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def definite(rng, n):
    root = rng.normal(size=(n, n))
    return root @ root.T + np.eye(n)


MAKERS = {
    "u": lambda rng, n, m, dtype: mixed(rng, dtype, m),
    "v": lambda rng, n, m, dtype: mixed(rng, dtype, n),
    "M": lambda rng, n, m, dtype: mixed(rng, dtype, n, m),
    "N": lambda rng, n, m, dtype: mixed(rng, dtype, n, m),
    "T": lambda rng, n, m, dtype: mixed(rng, dtype, n, m, 3),
    "x": lambda rng, n, m, dtype: rng.normal(size=n),
    "y": lambda rng, n, m, dtype: rng.normal(size=n),
    "s": lambda rng, n, m, dtype: rng.normal(size=m),
    "f": lambda rng, n, m, dtype: rng.normal(size=n).astype("float32"),
    "w": lambda rng, n, m, dtype: rng.random(n) + 0.25,
    "z": lambda rng, n, m, dtype: complexes(rng, n),
    "X": lambda rng, n, m, dtype: rng.normal(size=(n, m)),
    "Y": lambda rng, n, m, dtype: rng.normal(size=(n, m)),
    "F": lambda rng, n, m, dtype: rng.normal(size=(n, m)).astype("float32"),
    "Z": lambda rng, n, m, dtype: complexes(rng, n, m),
    "A": lambda rng, n, m, dtype: rng.normal(size=(n, n)),
    "S": lambda rng, n, m, dtype: definite(rng, n),
    "H": lambda rng, n, m, dtype: complexes(rng, n, n),
    "B": lambda rng, n, m, dtype: rng.normal(size=(m, n, n)),
    "i": lambda rng, n, m, dtype: rng.integers(0, max(n, 1), m),
    "j": lambda rng, n, m, dtype: rng.integers(0, 5, n),
    "p": lambda rng, n, m, dtype: rng.random(n) < 0.5,
    "q": lambda rng, n, m, dtype: rng.random(m) < 0.5,
    "P": lambda rng, n, m, dtype: rng.random((n, m)) < 0.5,
    "k": lambda rng, n, m, dtype: int(rng.integers(1, 4)),
    "n": lambda rng, n, m, dtype: n,
}


def scattered(rng, value):
    """The same values, perhaps in a view with gaps or negative strides."""
    if not isinstance(value, np.ndarray) or rng.random() < 0.5:
        return value
    steps = rng.choice([1, 2, -1], value.ndim)
    view = np.zeros(np.multiply(value.shape, abs(steps)), value.dtype)
    view = view[tuple(slice(None, None, step) for step in steps)]
    view[...] = value
    return view


def arguments(rng, names, n, m, dtype):
    return [scattered(rng, MAKERS[name](rng, n, m, dtype)) for name in names]


def type_of(value):
    if not isinstance(value, np.ndarray):
        return "int64"
    return f"{value.dtype.name.replace('bool', 'boolean')}[{', '.join(':' * value.ndim)}]"
