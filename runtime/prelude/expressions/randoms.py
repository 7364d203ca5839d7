"""`numpy.random`, whose functions serve as the methods of a `Generator` too."""

import math

import _pyk
import distributions
import numpy as np
from expressions.arranging import along, as_tuple


def sampled(sample, size, *parameters):
    """The array of `sample(place, *parameters)`; with no size or arrays, a Python number."""
    ticket = _pyk.draw()
    if size is None and all(np.isscalar(x) for x in parameters):
        return sample((ticket, 0), *parameters).item()
    shape = (
        np.broadcast_shapes(*(np.shape(x) for x in parameters)) if size is None else as_tuple(size)
    )
    spread = [x if np.isscalar(x) else np.broadcast_to(x, shape) for x in parameters]

    def element(*index):
        place = 0
        for i, n in _pyk.unrolled(zip(index, shape)):
            place = place * int(n) + i
        return sample(
            (ticket, place), *(x if np.isscalar(x) else _pyk.at(x, index) for x in spread)
        )

    return np.asarray(_pyk.tabulate(shape, element))


def of_reals(sample, size, *parameters):
    return sampled(
        sample,
        size,
        *(np.float64(x) if np.isscalar(x) else np.asarray(x, float) for x in parameters),
    )


def in_precision(drawn, dtype):
    return drawn if np.isscalar(drawn) else np.asarray(drawn, dtype)


def require(condition, message):
    _pyk.check(condition if np.isscalar(condition) else np.all(condition), "ValueError", message)


def seed(seed=None):
    if seed is not None:
        _pyk.seed(np.uint64(seed))


def default_rng(seed=None):
    np.random.seed(seed)
    return np.random


def random(size=None, dtype=float, out=None):
    sample = distributions.random32 if _pyk.dtype(dtype) == np.float32 else distributions.random
    return _pyk.store(out, sampled(sample, size if out is None else out.shape))


def rand(*shape):
    return random(shape if len(shape) > 0 else None)


def standard_normal(size=None, dtype=float, out=None):
    drawn = sampled(distributions.gaussian, size if out is None else out.shape, 0)
    return _pyk.store(out, in_precision(drawn, dtype))


def randn(*shape):
    return standard_normal(shape if len(shape) > 0 else None)


def integers(low, high=None, size=None, dtype=int, endpoint=False):
    first, end = [
        x if np.isscalar(x) else _pyk.array(x) for x in ((0, low) if high is None else (low, high))
    ]
    T, last = _pyk.dtype(dtype), end if _pyk.constant(endpoint, "endpoint") else end - 1
    require(first <= end if endpoint else first < end, "low >= high")
    require(
        first >= (0 if T.kind == "b" else np.iinfo(T).min), "low is out of bounds for the dtype"
    )
    require(
        last <= (1 if T.kind == "b" else np.iinfo(T).max), "high is out of bounds for the dtype"
    )
    drawn = sampled(
        lambda place, a, b: T(distributions.integer(place, np.int64(a), np.int64(b))),
        size,
        first,
        last,
    )
    return T(drawn) if np.isscalar(drawn) else drawn


def randint(low, high=None, size=None, dtype=int):
    drawn = integers(low, high, size, dtype)
    return drawn.item() if np.isscalar(drawn) and _pyk.name(dtype) == "int" else drawn


def uniform(low=0.0, high=1.0, size=None):
    return of_reals(distributions.uniform, size, low, high)


def scaled(sample, size, loc, scale):
    require(~np.less(scale, 0), "scale < 0")
    return of_reals(sample, size, loc, scale)


def normal(loc=0.0, scale=1.0, size=None):
    return scaled(distributions.normal, size, loc, scale)


def lognormal(mean=0.0, sigma=1.0, size=None):
    return scaled(distributions.lognormal, size, mean, sigma)


def laplace(loc=0.0, scale=1.0, size=None):
    return scaled(distributions.laplace, size, loc, scale)


def logistic(loc=0.0, scale=1.0, size=None):
    return scaled(distributions.logistic, size, loc, scale)


def gumbel(loc=0.0, scale=1.0, size=None):
    return scaled(distributions.gumbel, size, loc, scale)


def gamma(shape, scale=1.0, size=None):
    require(~np.less(shape, 0), "shape < 0")
    return scaled(distributions.gamma, size, shape, scale)


def standard_gamma(shape, size=None):
    return gamma(shape, 1.0, size)


def exponential(scale=1.0, size=None):
    require(~np.less(scale, 0), "scale < 0")
    return of_reals(distributions.exponential, size, scale)


def standard_exponential(size=None, dtype=float):
    return in_precision(exponential(1.0, size), dtype)


def rayleigh(scale=1.0, size=None):
    require(~np.less(scale, 0), "scale < 0")
    return of_reals(distributions.rayleigh, size, scale)


def standard_cauchy(size=None):
    return sampled(distributions.cauchy, size)


def weibull(a, size=None):
    require(~np.less(a, 0), "a < 0")
    return of_reals(distributions.weibull, size, a)


def pareto(a, size=None):
    require(np.greater(a, 0), "a <= 0")
    return of_reals(distributions.pareto, size, a)


def power(a, size=None):
    require(np.greater(a, 0), "a <= 0")
    return of_reals(distributions.power, size, a)


def beta(a, b, size=None):
    require(np.greater(a, 0), "a <= 0")
    require(np.greater(b, 0), "b <= 0")
    return of_reals(distributions.beta, size, a, b)


def chisquare(df, size=None):
    require(np.greater(df, 0), "df <= 0")
    return gamma(np.divide(df, 2), 2.0, size)


def standard_t(df, size=None):
    require(np.greater(df, 0), "df <= 0")
    return of_reals(distributions.student, size, df)


def f(dfnum, dfden, size=None):
    require(np.greater(dfnum, 0), "dfnum <= 0")
    require(np.greater(dfden, 0), "dfden <= 0")
    return of_reals(distributions.fisher, size, dfnum, dfden)


def triangular(left, mode, right, size=None):
    require(np.less_equal(left, mode), "left > mode")
    require(np.less_equal(mode, right), "mode > right")
    require(np.less(left, right), "left == right")
    return of_reals(distributions.triangular, size, left, mode, right)


def poisson(lam=1.0, size=None):
    require(np.greater_equal(lam, 0), "lam < 0 or lam is NaN")
    require(np.less(lam, 9.2e18), "lam value too large")
    return of_reals(distributions.poisson, size, lam)


def binomial(n, p, size=None):
    require(np.greater_equal(n, 0), "n < 0")
    require(np.greater_equal(p, 0) & np.less_equal(p, 1), "p < 0, p > 1 or p is NaN")
    return of_reals(distributions.binomial, size, n, p)


def require_chance(p):
    require(np.greater(p, 0) & np.less_equal(p, 1), "p <= 0, p > 1 or p contains NaNs")


def negative_binomial(n, p, size=None):
    require(np.greater(n, 0) & np.less(n, 1e18), "n <= 0")
    require_chance(p)
    return of_reals(distributions.negative_binomial, size, n, p)


def geometric(p, size=None):
    require_chance(p)
    return of_reals(distributions.geometric, size, p)


def with_last_axis(size, n):
    return (n,) if size is None else (*as_tuple(size), n)


def multivariate_normal(mean, cov, size=None):
    mean, (values, vectors) = _pyk.array(mean), np.linalg.eigh(np.asarray(cov, float))
    require(len(mean) == len(values), "mean and cov must have same length")
    return (
        mean + standard_normal(with_last_axis(size, len(mean))) @ (vectors * np.sqrt(abs(values))).T
    )


def dirichlet(alpha, size=None):
    require(np.greater(alpha, 0), "alpha <= 0")
    logs = sampled(
        distributions.log_of_gamma, with_last_axis(size, len(alpha)), np.asarray(alpha, float), 0
    )
    parts = np.exp(logs - logs.max(-1, keepdims=True))
    return parts / parts.sum(-1, keepdims=True)


def multinomial(n, pvals, size=None):
    chances = np.asarray(pvals, float)
    require(chances[:-1].sum() <= 1 + 1e-12, "sum(pvals[:-1]) > 1.0")
    counts = np.empty(with_last_axis(size, len(chances)), np.int64)
    counts[..., -1], rest = n, np.float64(1)
    for k in _pyk.steps(len(chances) - 1):
        share = np.fmin(np.fmax(chances[k] / rest, 0), 1)
        counts[..., k] = binomial(counts[..., -1], share, counts.shape[:-1])
        counts[..., -1] -= counts[..., k]
        rest -= chances[k]
    return counts


def permutation(x, axis=0):
    if np.isscalar(x):
        return np.argsort(sampled(distributions.bits, x))
    return np.take(x, permutation(np.shape(x)[axis]), axis)


def shuffle(x, axis=0):
    if not isinstance(x, np.ndarray):
        _pyk.refuse("only an array can be shuffled in place", "write `np.random.permutation(x)`")
    x[...] = permutation(x, axis)


def permuted(x, *, axis=None):
    a = _pyk.array(x)
    order = np.argsort(sampled(distributions.bits, a.shape), axis)
    return np.take_along_axis(a, order, axis).reshape(a.shape)


def by_weight(totals, size):
    """Indices, from the running sums of their weights."""
    return np.minimum(np.searchsorted(totals, random(size) * totals[-1], "right"), len(totals) - 1)


def chosen_indices(n, size, replace, chances):
    if _pyk.constant(replace, "replace") or size is None:
        return (
            integers(max(n, 1), None, size)
            if chances is None
            else by_weight(np.cumsum(chances), size)
        )
    count = math.prod(as_tuple(size))
    require(count <= n, "Cannot take a larger sample than population when 'replace=False'")
    if chances is None:
        return permutation(n)[:count].reshape(size)
    require(np.count_nonzero(chances) >= count, "Fewer non-zero entries in p than size")
    return np.argsort(exponential(1.0, n) / chances)[:count].reshape(size)


def choice(a, size=None, replace=True, p=None, axis=0):
    n = int(a) if np.isscalar(a) else np.shape(a)[axis]
    wants_none = size is not None and math.prod(as_tuple(size)) == 0
    require(n > 0 or wants_none, "'a' cannot be empty unless no samples are taken")
    chances = None if p is None else np.asarray(p, float)
    if p is not None:
        require(len(chances) == n, "'a' and 'p' must have same size")
        require(chances >= 0, "probabilities are not non-negative")
        require(
            abs(chances.sum() - 1) <= np.sqrt(np.finfo(np.result_type(_pyk.array(p), 1.0)).eps),
            "probabilities do not sum to 1",
        )
    indices = chosen_indices(n, size, replace, chances)
    if np.isscalar(a):
        return int(indices) if size is None else indices
    return _pyk.array(a)[along(_pyk.axis(axis, np.ndim(a)), indices)]
