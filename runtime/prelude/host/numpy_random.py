"""`numpy.random`. The numbers are never known, but the dtype and shape of an array of them are."""

import numpy as np
from _pyk import host


def _drawn(size, dtype):
    why = host.unknown("random numbers are not drawn at compile time")
    return why if size is None else host.forget(np.zeros(size, dtype), why)


def seed(seed=None):
    pass


def rand(*shape):
    return _drawn(shape or None, float)


def random(size=None, dtype=float):
    return _drawn(size, dtype)


def uniform(low=0.0, high=1.0, size=None):
    return _drawn(size, float)


def normal(loc=0.0, scale=1.0, size=None):
    return _drawn(size, float)


def randint(low, high=None, size=None, dtype=int):
    return _drawn(size, dtype)


randn = rand
random_sample = standard_normal = random


class _Generator:
    random, standard_normal = staticmethod(random), staticmethod(random)
    uniform, normal = staticmethod(uniform), staticmethod(normal)
    integers, randint = staticmethod(randint), staticmethod(randint)
    rand, randn = staticmethod(rand), staticmethod(rand)

    def __getattr__(self, name):
        return getattr(np.random, name)


def default_rng(seed=None):
    return _Generator()


RandomState = default_rng
