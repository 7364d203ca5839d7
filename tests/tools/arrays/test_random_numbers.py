"""`np.random` and `random`: their distributions, and what their numbers depend on."""

import ctypes
import dataclasses

import numpy as np
from array_calls import Functions
from scipy import stats

COUNT = 20_000
CONTINUOUS = {
    "rng.random(n)": stats.uniform(),
    "rng.random(n, np.float32)": stats.uniform(),
    "np.random.randn(n // 4, 4)": stats.norm(),
    "rng.normal(np.full(n, 2), 3)": stats.norm(2, 3),
    "rng.uniform(-1, 3, n)": stats.uniform(-1, 4),
    "rng.lognormal(0, 0.5, n)": stats.lognorm(0.5),
    "rng.exponential(2, n)": stats.expon(0, 2),
    "rng.laplace(1, 2, n)": stats.laplace(1, 2),
    "rng.logistic(1, 2, n)": stats.logistic(1, 2),
    "rng.gumbel(1, 2, n)": stats.gumbel_r(1, 2),
    "rng.standard_cauchy(n)": stats.cauchy(),
    "rng.rayleigh(2, n)": stats.rayleigh(0, 2),
    "rng.weibull(1.5, n)": stats.weibull_min(1.5),
    "rng.pareto(3, n)": stats.lomax(3),
    "rng.power(3, n)": stats.powerlaw(3),
    "rng.triangular(0, 1, 4, n)": stats.triang(0.25, 0, 4),
    "rng.gamma(0.3, 2, n)": stats.gamma(0.3, 0, 2),
    "rng.chisquare(7, n)": stats.chi2(7),
    "rng.beta(0.5, 3, n)": stats.beta(0.5, 3),
    "rng.standard_t(4, n)": stats.t(4),
    "rng.f(3, 9, n)": stats.f(3, 9),
    "rng.dirichlet([1, 2, 3], n)[:, 1]": stats.beta(2, 4),
    "rng.multivariate_normal([1, 2], [[2, 1], [1, 5]], n).sum(1)": stats.norm(3, 3),
    "[random.gauss(0, 1) + random.gauss(0, 1) for _ in range(n)]": stats.norm(0, 2**0.5),
    "[random.expovariate(4) for _ in range(n)]": stats.expon(0, 0.25),
    "[first_above(0.5) for _ in range(n)]": stats.uniform(0.5, 0.5),
}
DISCRETE = {
    "rng.integers(-3, 4, n)": stats.randint(-3, 4),
    "rng.poisson(3, n)": stats.poisson(3),
    "rng.poisson(45.5, n)": stats.poisson(45.5),
    "rng.binomial(12, 0.3, n)": stats.binom(12, 0.3),
    "rng.binomial(200, 0.8, n)": stats.binom(200, 0.8),
    "rng.negative_binomial(3, 0.4, n)": stats.nbinom(3, 0.4),
    "rng.geometric(0.2, n)": stats.geom(0.2),
    "rng.multinomial(9, [0.2, 0.3, 0.5], n)[:, 1]": stats.binom(9, 0.3),
    "rng.choice(3, n, p=[0.25, 0.5, 0.25])": stats.binom(2, 0.5),
    "rng.permuted(np.tile(np.arange(5), (n, 1)), axis=1)[:, 2]": stats.randint(0, 5),
    "[random.randint(1, 6) for _ in range(n)]": stats.randint(1, 7),
    "[random.choice((0, 1, 1, 2)) for _ in range(n)]": stats.binom(2, 0.5),
}
HEADER = """
import random
import numpy as np
rng = np.random.default_rng()
def first_above(limit):
    while True:
        x = random.random()
        if x > limit:
            return x
"""


def build_draws(tool, expressions, *flags):
    text = "".join(
        f"def draw{i}(n):\n    return np.array({x})\n" for i, x in enumerate(expressions)
    )
    signatures = [f"--sig=draw{i}(int64)" for i in range(len(expressions))]
    return Functions(tool, tool.write("k.py", HEADER + text), *signatures, *flags)


def test_each_distribution(tool):
    """Dvoretzky, Kiefer and Wolfowitz: a right one strays so far once in a million times."""
    distributions = CONTINUOUS | DISCRETE
    library = build_draws(tool, distributions, "-O1")
    for number, (text, distribution) in enumerate(distributions.items()):
        drawn = np.sort(library.start(f"draw{number}", COUNT)[0], None)
        shares = np.searchsorted(drawn, drawn, "right") / COUNT
        assert abs(shares - distribution.cdf(drawn)).max() < (7.3 / COUNT) ** 0.5, text
        assert (drawn.dtype.kind == "i") == (text in DISCRETE), text


def walks(tool, *flags):
    steps = "[[rng.random() + rng.random(3).sum() for _ in range(20)] for _ in range(n)]"
    return build_draws(tool, [steps, "rng.permutation(n)", "rng.choice(n, 9, False)"], *flags)


def test_numbers_follow_from_the_seed_alone(tool):
    library = walks(tool)

    def drawn(library, seed):
        library.must(library.c.k_seed(ctypes.c_uint64(seed)))
        return [library.start("draw0", 50)[0] for _ in range(2)]

    first, second = drawn(library, 7)
    assert len(np.unique([first, second, *drawn(library, 8)])) == 4 * first.size
    assert sorted(library.start("draw1", 100)[0]) == list(range(100))
    assert len(set(library.start("draw2", 10)[0])) == 9
    np.testing.assert_array_equal(drawn(library, 7), [first, second])
    folder = tool.scratch / "serial"
    folder.mkdir()
    serial = walks(dataclasses.replace(tool, scratch=folder), "-fno-parallel-loops", "-fno-fuse")
    np.testing.assert_allclose(drawn(serial, 7), [first, second], 1e-15)


def test_code_that_seeds_needs_the_flag(tool):
    for top, body in (
        ("np.random.seed(1)", "np.random.rand(n)"),
        ("import random; random.seed(1)", "random.random()"),
        ("rng = np.random.default_rng(1)", "rng.random(n)"),
        ("", "np.random.default_rng(1).random(n)"),
    ):
        source = tool.write("s.py", f"import numpy as np\n{top}\ndef f(n):\n    return {body}\n")
        words = source, "--sig=f(int64)", "--target=cpu", "-o", "s.o"
        assert "--any-random-stream" in tool(*words, status=1).stderr
        tool(*words, "--any-random-stream")
