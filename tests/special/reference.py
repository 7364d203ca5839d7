"""The functions in mpmath, with enough digits to be exact once rounded to float64."""

import mpmath as mp
import scipy.special

mp.mp.dps = 60
CLOSE = mp.mpf(10) ** -30


def continued_fraction(term):
    """1 / (1 + term(1) / (1 + term(2) / ...)), by the forward recurrence."""
    value, before, c, d, n = mp.mpf(1), 0, mp.mpf(1), mp.mpf(0), 1
    while abs(before / value - 1) > CLOSE:
        before = value
        for t in term(n), term(n + 1):
            c, d = 1 + t / c or CLOSE**2, 1 / (1 + t * d or CLOSE**2)
            value *= c * d
        n += 2
    return 1 / value


def beta_front(a, b, x, y):
    return x**a * y**b * mp.exp(mp.loggamma(a + b) - mp.loggamma(a) - mp.loggamma(b))


def beta_tail(a, b, x, y):
    """The textbook fraction, since mpmath's own function gives up on large parameters."""
    if x * (b + 1) > y * (a + 1):
        return 1 - beta_tail(b, a, y, x)

    def term(n):
        m = n // 2
        return x * (-(a + m) * (a + b + m) if n % 2 else m * (b - m)) / ((a + n - 1) * (a + n))

    return beta_front(a, b, x, y) / a * continued_fraction(term)


def gamma_tails(a, x):
    if a < 100:
        return mp.gammainc(a, 0, x, regularized=True), mp.gammainc(a, x, regularized=True)
    with mp.workdps(120):  # the limit of the beta distribution
        b = mp.mpf(10) ** 60
        u, v = x / (b + x), b / (b + x)
        tail = beta_tail(a, b, u, v) if x < a else beta_tail(b, a, v, u)
        return (tail, 1 - tail) if x < a else (1 - tail, tail)


def quantile_odds(a, b, p):
    if p > 0.5:
        return 1 / quantile_odds(b, a, 1 - p)
    start = scipy.special.betaincinv(float(a), float(b), float(p))
    odds, step = mp.mpf(start) / (1 - start) if 0 < start < 1 else a / b, 1
    while abs(step) > 1e-22:
        x, y = odds / (1 + odds), 1 / (1 + odds)
        tail = beta_tail(a, b, x, y)
        step = mp.log(p / tail) * tail / beta_front(a, b, x, y)
        odds *= mp.exp(min(step, 1 + abs(mp.log(odds))))
    return odds


def erfcinv(y):
    if y > 0.5:
        return mp.erfinv(1 - y) if y < 1.5 else -erfcinv(2 - y)
    return mp.findroot(lambda z: mp.log(mp.erfc(z) / y), mp.sqrt(-mp.log(y)))


def beta(a, b):
    with mp.workdps(260):
        return mp.beta(a, b)


def stdtr(df, t):
    tail = beta_tail(df / 2, mp.mpf(0.5), df / (df + t * t), t * t / (df + t * t)) / 2
    return tail if t < 0 else 1 - tail


def stdtrit(df, p):
    return mp.sign(p - 0.5) * mp.sqrt(df / quantile_odds(df / 2, mp.mpf(0.5), 2 * min(p, 1 - p)))


FUNCTIONS = {
    "erf": mp.erf,
    "erfc": mp.erfc,
    "erfinv": mp.erfinv,
    "erfcinv": erfcinv,
    "ndtr": mp.ncdf,
    "ndtri": lambda p: -mp.sqrt(2) * erfcinv(2 * p),
    "gamma": mp.gamma,
    "gammaln": lambda x: mp.loggamma(x).real,
    "digamma": mp.digamma,
    "expit": mp.sigmoid,
    "logit": lambda p: mp.log(p / (1 - p)),
    "i0": lambda x: mp.besseli(0, x),
    "i1": lambda x: mp.besseli(1, x),
    "j0": mp.j0,
    "j1": mp.j1,
    "beta": beta,
    "betaln": lambda a, b: mp.log(abs(beta(a, b))),
    "xlogy": lambda x, y: x * mp.log(y),
    "xlog1py": lambda x, y: x * mp.log1p(y),
    "gammainc": lambda a, x: gamma_tails(a, x)[0],
    "gammaincc": lambda a, x: gamma_tails(a, x)[1],
    "pdtr": lambda k, mean: gamma_tails(mp.floor(k) + 1, mean)[1],
    "stdtr": stdtr,
    "stdtrit": stdtrit,
    "betainc": lambda a, b, x: beta_tail(a, b, x, 1 - x),
    "betaincinv": lambda a, b, p: 1 / (1 + 1 / quantile_odds(a, b, p)),
}


def exact(name, arguments):
    """A value for each column of `arguments`."""
    return [float(FUNCTIONS[name](*map(mp.mpf, point))) for point in arguments.T.tolist()]
