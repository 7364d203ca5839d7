"""`numpy.random`. The numbers are never known, but the dtype and shape of an array of them are."""

import _pyk
import numpy as np
from _pyk import host

_seeds = []


def _drawn(size, dtype):
    why = host.unknown("random numbers are not drawn at compile time")
    return host.forget(np.zeros(() if size is None else size, dtype), why)[()]


def _size(size, first, second):
    return np.shape(np.add(first, second)) if size is None else size


def seed(seed=None):
    if seed is not None:
        _seeds.append(True)


def rand(*shape, dtype=float):
    return _drawn(shape, dtype)


def random(size=None, dtype=float):
    return _drawn(size, dtype)


def uniform(low=0.0, high=1.0, size=None, dtype=float):
    return _drawn(_size(size, low, high), dtype)


def normal(loc=0.0, scale=1.0, size=None, dtype=float):
    return _drawn(_size(size, loc, scale), dtype)


def exponential(scale=1.0, size=None, dtype=float):
    return _drawn(_size(size, scale, 0), dtype)


def choice(a, size=None, replace=True, p=None):
    a = np.asarray(a)
    drawn = _drawn(size, a.dtype if a.ndim else int)
    return drawn if a.ndim < 2 else host.unknown("random rows are not drawn at compile time")


def permutation(x):
    return _drawn(np.shape(x) or x, np.asarray(x).dtype if np.ndim(x) else int)


def randint(low, high=None, size=None, dtype=int):
    return _drawn(_size(size, low, high or 0), dtype)


randn = rand
random_sample = ranf = standard_normal = random


class _Generator:
    def __init__(self, is_seeded):
        self.is_seeded = is_seeded

    def __getattr__(self, name):
        return getattr(np.random, "randint" if name == "integers" else name)

    @property
    def _pyk_function(self):
        return _pyk.seeded_generator if self.is_seeded else np.random


def default_rng(seed=None):
    return _Generator(seed is not None)


RandomState = default_rng
