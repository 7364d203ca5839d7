"""Python's `random`, from NumPy's."""

import _pyk
import numpy as np
from expressions.randoms import by_weight


def seed(a=None):
    np.random.seed(a)


def random():
    return np.random.random()


def uniform(a, b):
    return np.random.uniform(a, b)


def randrange(start, stop=None, step=1):
    values = range(start) if stop is None else range(start, stop, step)
    _pyk.check(len(values) > 0, "ValueError", "empty range for randrange()")
    return int(values[np.random.randint(len(values))])


def randint(a, b):
    _pyk.check(a <= b, "ValueError", "empty range for randrange()")
    return int(np.random.integers(a, b, endpoint=True))


def getrandbits(k):
    _pyk.check(0 <= k < 64, "ValueError", "the number of bits must be from 0 to 63")
    return int(np.random.integers(0, 2**63 - 1, endpoint=True)) >> 63 - int(k)


def gauss(mu=0.0, sigma=1.0):
    return mu + sigma * np.random.standard_normal()


def lognormvariate(mu, sigma):
    return float(np.exp(gauss(mu, sigma)))


def expovariate(lambd=1.0):
    return np.random.exponential() / lambd


def gammavariate(alpha, beta):
    return np.random.gamma(alpha, beta)


def betavariate(alpha, beta):
    return np.random.beta(alpha, beta)


def paretovariate(alpha):
    return 1 + np.random.pareto(alpha)


def weibullvariate(alpha, beta):
    return alpha * np.random.weibull(beta)


def triangular(low=0.0, high=1.0, mode=None):
    return np.random.triangular(low, (low + high) / 2 if mode is None else mode, high)


def choice(seq):
    _pyk.check(len(seq) > 0, "IndexError", "Cannot choose from an empty sequence")
    return seq[np.random.randint(len(seq))]


def choices(population, weights=None, *, k=1):
    if weights is None:
        return [choice(population) for _ in range(k)]
    message = "The number of weights does not match the population"
    _pyk.check(len(weights) == len(population), "ValueError", message)
    totals = np.cumsum(np.asarray(weights, float))
    return [population[by_weight(totals, None)] for _ in range(k)]


def sample(population, k):
    _pyk.check(
        0 <= k <= len(population), "ValueError", "Sample larger than population or is negative"
    )
    order = np.random.permutation(len(population))
    return [population[order[i]] for i in range(k)]
