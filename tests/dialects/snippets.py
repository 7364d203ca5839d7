"""Function bodies whose values depend on who runs them: CPython, or Numba's CPU target.

A body's last line is its result, and its parameters are those of `arguments` that it names. `|`
separates its lines. It is compared bit for bit, or to a few last bits if it starts with `~ `.
"""

import numpy as np


def arguments():
    return {
        "u": np.array([200, 100, 255, 0], np.uint8),
        "s": np.array([100, -128, 127, -3], np.int8),
        "n": np.array([2**31 - 1, -7, 3, 40], np.int32),
        "k": np.array([3, -1, 0, 2]),
        "q": np.array([2**63 + 5, 7, 2**40, 1], np.uint64),
        "x": np.array([0.1, 2**24, 1, -0.7], np.float32),
        "d": np.array([2.675, np.nan, -1.5, 0.0]),
        "z": np.array([1 + 2j, 0.1 - 0.3j, -2, 3j], np.complex64),
        "m": np.array([True, True, False, True]),
        "a": np.arange(36.0).reshape(6, 6),
        "g": np.arange(12, dtype=np.float32).reshape(3, 4) / np.float32(7),
    }


def bodies(text):
    parts = (part.strip() for part in text.split(";"))
    return [part.replace(" | ", "\n") for part in parts if part]


SCALARS = bodies("""
    (u[0] + u[1]) // 2; u[0] * u[1] - 1; s[1] - s[0]; -s[1]; -u[0]; ~u[0]; n[0] + 1; n[0] * n[0];
    u[0] << 4; x[0] * 2.0; x[0] * 3; x[0] + n[1]; x[0] / s[0]; x[0] > 0.1; u[0] / u[1]; m[0] + m[1];
    x[0] ** 2; ~ x[0] ** 0.3; x[0] / len(x); z[1] * 2.0; z[0] ** 2; abs(s[1]); int(u[0]) * 2;
    float(x[0]) * x[0]; math.floor(x[3]); math.ceil(d[0]); math.trunc(d[2]); math.floor(n[1]);
    a[math.floor(d[0]), 1]; ~ math.sqrt(x[0]); ~ math.pow(x[0], n[2]); round(d[2]); divmod(n[1], 2);
    max(d[1], 0.0); max(0.0, d[1]); min(d[1], d[0], d[2]); min(d[0], d[1]); max((d[1], d[0]));
    int(max(u[1], 150) + 100); max(d); min(d[1:]); np.add(u[0], u[1]); np.add(u[0], 100);
    ~ np.sqrt(u[0]); ~ np.exp(s[3]); np.multiply(x[0], 0.1); np.power(x[0], 2); np.abs(s[1]);
    np.maximum(x[0], 0.05); np.divide(s[0], s[3]); np.power(k[3], k[1]); np.round(x[0] * 7, 1);
    np.round(n[3], -2); np.uint8(d[2] * 100); x[0] / x[3] // 1; d[0] / d[3]; k[0] // k[2];
    k[0] % k[2]; d[0] // d[3]; 1 / (len(k) - 4); 1.0 % (len(k) - 4); k[2] ** k[1];
    t = 0.0 | for v in x: t += v | t;
    t = 0 | for v in u: t += v | t;
    t = 0 | for i in range(len(n)): t += n[i] | t;
    t = 1 | for v in s[2:]: t *= v | t;
    best = 0 | for v in u: best = max(best, v) | best;
    best = -1.0 | for v in d: best = max(best, v) | best;
    best = -1.0 | for v in d[:3]: best = max(v, best) | best;
    sum((u[0], u[1])); sum((x[0], x[2])); sum(range(len(k)))""")

EXPRESSIONS = bodies("""
    (u + u) // 2; t = u + u | t // 2; u + u; u * 2; u - 1; u + s; (u - u[::-1]) > 0; -u; ~u;
    u / u[0]; (u + u) / 2; np.sqrt(u * u + u * u); ~ np.sqrt(u); np.abs(s - s[::-1]); (s * s) >> 2;
    u ** 2; x * 2; x * 0.1; x / 3 * 3; x * n; x + k; x > 0.1; x == 0.1; (x + 1) - x; x ** 2;
    ~ x ** 0.5; n + n; n * 2; n / n; n // 0; k % 0; d / 0; m + m; (m + m) * 1; ~m; m & (u > 100);
    q + k; q + 1; z * 2; z * 0.1; z * x; np.maximum(x, 0); np.maximum(x, 0.5); np.add(u, u);
    np.add(u + u, 1); np.power(k, k); k ** k; np.floor(x / 3); np.sign(s); np.square(u);
    np.minimum(u + u, u); (u + u) * (u if len(u) > 3 else u[::-1]); (u + u)[1:] // 2;
    np.sum(u * 2); (u + u).max();
    x *= 0.1 | x; x += k | x; u += u | u; u += 100 | u; n *= 3 | n; x /= 3 | x; u //= u[1] | u;
    np.multiply(x, 0.1, x) | x; np.add(u, u, n) | n; s[:] = (s + s) // 2 | s;
    np.where(m, u, 0); np.where(m, x, 0.1); np.where(m, 1, 0); np.where(m, s, u);
    np.clip(u, 1, 150); np.clip(x, 0.2, 0.3); np.clip(u, 1.5, 150.5); np.clip(d, 0, None);
    x.clip(0, 1); np.round(x, 1); np.round(d, 2); np.round(n[1:], -1); np.nan_to_num(d);
    u.astype(np.float32) * 2; (x * 100).astype(np.int64); (d[2:] * 100).astype(np.uint8)""")

FUNCTIONS = bodies("""
    ~ g.mean(); ~ x[::3].var(); ~ x[::3].std(); ~ np.var(z); u.mean(); ~ s.std(); u.sum(); m.sum();
    u.prod(); ~ sum(g[1]); sum(u); sum(s, 0.5); ~ np.nanmean(g); ~ np.nanvar(d); ~ np.nanstd(g);
    np.nansum(u); np.ptp(s); np.ptp(u); np.ptp(g); ~ np.average(g); ~ np.average(u, weights=u);
    ~ g.sum(axis=0); ~ np.average(g[1], weights=k + 2); u.cumsum(); np.diff(u); ~ np.trace(g);
    np.trace(a, 1); np.outer(x, x); ~ np.dot(g[0], g[1]); ~ np.linalg.norm(g[1]);
    ~ np.linspace(x[0], x[2], 4); np.arange(n[2]).sum(); ~ np.arange(x[0], x[2], x[0])[7];
    np.full(2, x[0]); np.array([x[0], 1.0]); np.concatenate((u, s)); np.count_nonzero(u); d.max();
    d.argmin(); ~ np.sinc(g[0]);
    np.average(d, weights=k * 0); ~ np.linalg.norm(g[1], 1); z / 0""")

VIEWS = bodies("""
    v = np.diag(a) | a *= 2 | v.sum();
    v = np.diag(a, -2) | a[3, 1] = -1 | v + 0;
    v = a[1:].reshape(-1) | v += 1 | a;
    v = a[1:-1, 1:-1].reshape(2, 2, 2, 2) | v += 1 | a;
    v = a[:, ::2].reshape(-1) | v[4] = -1 | a;
    v = a[:, :4].reshape(-1) | v[4] = -1 | a;
    v = a[::2].reshape(3, 2, 3) | a[2, 4] = -1 | v;
    v = a[::-1, ::-1].reshape(4, 9) | v[1] = -1 | a;
    v = a.T.reshape(4, 9) | v[1] = -1 | a + v.sum();
    v = a[:, 2:3].reshape(2, 1, 3) | v[1] = -1 | a;
    v = a[:, 0].ravel() | v[1] = -1 | a;
    v = a[2].ravel() | v[1] = -1 | a;
    v = np.ascontiguousarray(a[:, :2]) | v[1] = -1 | a;
    v = np.ascontiguousarray(a[2:]) | v[1] = -1 | a;
    v = a[1, 2, ...] | a[1, 2] = -1 | v + 1;
    v = np.squeeze(a[1, 2:3], 0) | v += 1 | a;
    v = x.conj() | v[0] = 1 | x; v = np.diff(k, 0) | v[0] = 1 | k;
    v = a.take(1, 0) | v += 1 | a;
    np.nan_to_num(d, copy=False) | d; v = np.nan_to_num(k) | v[0] = 1 | k;
    v = (a * 2).reshape(-1) | v[3] = -1 | v;
    w = a * 2 | w.reshape(-1)[3] = -1 | w;
    w = a + a.T | w.ravel()[::7] = 0 | w;
    v = (a.T * 2).reshape(-1) | v[3] = -1 | v""")

INDICES = bodies("""
    k[4]; k[-5]; k[-4]; k[k[0] + 1]; k[u[0]]; a[k[0], k[0] * 2]; d[k]; d[k + 1]; d[k - 4];
    a[:, k * 2]; np.take(d, k[0] + 1); np.take(d, k * 2); d[np.searchsorted(k[2:], k)];
    d[k + 1] = 1 | d;
    t = 0.0 | for i in range(len(a) + 1): t += a[i, 0] | t;
    t = 0.0 | for i in range(-len(a), len(a)): t += a[i, -1] | t;
    t = 0.0 | for i in range(len(a), 0, -1): t += a[0, i] | t;
    t = 0.0 | for i in range(0, 7, 2): t += a[0, i - 1] | t;
    t = 0.0 | for i in range(len(k), len(k)): t += a[9, i] | t;
    t = 0.0 | for i in range(9): t += a[i, 0] if i < len(a) else 1 | t;
    t = 0.0 | for i in range(9): |   t += a[i, 0] |   if t > 20: break | t;
    t = 0.0 | for i in range(6): |   for j in range(i + 2): t += a[i, j] | t;
    t = 0.0 | for i in range(6): |   for j in range(6): t += a.ravel()[i * len(a) + j + 1] | t""")

LOOPS = bodies("""
    for i in prange(1, len(a)): a[i] += a[i - 1] | a;
    v = np.ones(200) | for i in prange(20, len(v)): v[i] += v[i - 20] | v;
    v = np.ones(200) | for i in prange(len(v)): v[i] = v[-1 - i] + i | v;
    v = np.full(200, 2.0) | for i in prange(len(v)): v[i] /= v[0] | v;
    v = np.ones(200) | for i in prange(len(v)): |   if i > 0: v[i] += v[i - 1] | v;
    v = np.zeros(1) | for i in prange(200): v[0] = i | v;
    v = np.zeros(100) | for i in prange(200): v[i // 2] = i | v;
    v = np.zeros(4, np.int32) | for i in prange(5000): v[k[i % 4]] += i | v;
    v = np.zeros(4, np.int64) | for i in range(5000): v[k[i % 4]] -= 3 | v;
    v = np.zeros(4, np.uint8) | for i in prange(5000): v[k[i % 4]] += 1 | v;
    v = np.zeros(4) | for i in prange(5000): v[k[i % 4]] += 1 / (i + 1) | v;
    v = np.zeros(7, np.int64) | for i in prange(5000): v[i % 7] = max(v[i % 7], i * 31 % 1000) | v;
    v = np.zeros(204, np.int64) | for i in prange(200): |   for j in range(4): v[i + j] += k[j] | v
    """)

# Numba has no Python numbers, and leaves most of these undefined. It gets the first two wrong.
ONLY_PYTHON = bodies("""
    r = np.empty_like(k) | r[:] = k[::-1] | k[:] = r | k;
    r = np.full(4, a[0, :4]) | a[0, 1:5] += r | a;
    x[1][..., None] - x; v = k[0][...] | v += 1 | k + v; u[0][()]; d.max()[None, None];
    v = a.T.reshape(2, 3, 6) | v[1] = -1 | a; a.flat[36];
    np.array([len(k) * 75], np.uint8); np.array([[1, len(k) * 75.0]], dtype=np.uint8);
    np.full_like(u, len(k) * 75); np.array([n[3] * 9], np.uint8); np.full(2, len(k) * 50, np.uint8);
    np.round(m); m ** 2; ~ np.angle(s); np.arange(q[3], q[3] + 2).sum();
    2 ** -len(k); 10 ** (len(k) - 7) * 1.0; 1 - 10 ** (len(k) - 7) + d[0]; 3 ** len(k);
    (-1) ** len(k); a[2 ** (len(k) - 2), 0]; 2 ** (len(k) - 1030) * 1.0; 0 ** -len(k);
    int(64 / 2 ** len(k));
    t = 0 | for i in range(5): t += 2 ** -i | t;
    ~ 1.0001 ** (len(k) * 2500); (len(k) - 4.0) ** -1; (len(k) * 1e200) ** 2; (len(k) * 1j) ** 2;
    round(float(d[0]), 2); round(float(d[2]), 0); round(float(d[0]) * 1e-30, 32); round(d[0], 2);
    round(float(d[0]) * 1000, -1); round(-0.01 * len(k), 1); round(len(k) * 0.03125, 2);
    round(len(k) * 625, -3); round(len(k) * 875, -3); round(float(d[1]));
    round(float(d[0]) * 1e30, -28); int(d[1]); math.floor(d[0] * np.inf); math.sqrt(d[2]);
    math.log(d[3]); math.exp(d[0] * 1000); math.acos(d[0]); math.pow(d[2], 0.5); math.sqrt(d[1]);
    math.sin(d[0] * np.inf); math.log1p(-len(k) / 4); math.factorial(len(k) * 5);
    math.comb(60, len(k) * 7); math.prod(u[:2]); pow(3, len(k) * 50, 1000); ~(len(k) > 3);
    (len(k) > 3) + True; len(k) << 60; len(k) << -len(k); -len(k) >> 70;
    h = 1 | for v in u: h = (h * 6364136223846793005 + int(v)) & 0xFFFFFFFF | h;
    h = 1 | for v in u: h = (h * 6364136223846793005 + int(v)) % 2**40 | h;
    h = 0xCBF29CE484222325 | for v in u: h = (h ^ int(v)) * 0x100000001B3 & 2**64 - 1 | h / 2.0;
    t = 0 | for i in prange(3000): t += i * i * i * i | t;
    t = 1 | for i in range(1, len(k) * 5): t *= i | t;
    u + len(k) * 50; u + len(k) * 100; u[0] = len(k) * 100 | u; np.uint8(-len(k));
    u[0] = 1.5 * len(k) | u;
    np.clip(u, 0, len(k) * 100); u < len(k) * 100; x * (0.5, 0.25)[len(k) % 2];
    t = x[0] | for c in (0.1, 0.2): t = t * c | t;
    y = 0 if u[3] < 5 else u[3] | int(y + 7);
    best = 10**18 | for v in n: best = min(best, v) | int(best);
    best = -1 | for v in u[3:3]: best = v | int(best + 1);
    for v in d[4:]: y = v | y; for v in d[3:]: y = v | y; for v in k[4:]: y = d * v | y.sum();
    if d[0] > 5: y = 1, "s" | y[0]; if d[0] < 5: y = None if d[2] > 0 else 1 | y is None;
    for i in range(4): |   if k[i] < 0: y = i |   d[i] = y | d;
    for i in range(4): |   if k[i] > 0: y = i |   d[i] = y | d;
    y = q[0] if k[0] > 0 else k[1] | q[1] = y | q;
    np.full(2, int(q[1])) - 8; np.array([int(q[1]), -1]); np.maximum(int(q[1]), 1) - 8;
    np.array([int(q[0])], np.uint64); np.bitwise_xor(q, int(q[0])); (-1) ** int(k[1]) * d;
    u * (2, 3).index(len(k) - 1) * 2; 0.1 in x; k[0] = d[1] | k; s[0] = u[0] | s; u[0] = n[0] | u;
    s[0] = u[1] | s; t = 0 | for i in range(len(u)): t += (u[i] - t) / (i + 1) | t;
    t = u[1] | for i in range(3): t = (t + u[1]) / 2 | t * 4; max(u[3], 220.0) * 2.0;
    for i in prange(len(k)): d[i] = i // 0 | d; for i in prange(len(k) - 4): d[i] = i // 0 | d;
    t = 0 | for i in prange(len(a)): |   for j in prange(len(k)): t += j // 0 | t; k ** -1""")

# A number whose type depends on the path taken. A result has one type, so most end in `float`.
BY_PATH = bodies("""
    y = 0 if u[3] < 5 else u[3] | int(y - 1); y = 0 if u[3] > 5 else u[3] | int(y - 1);
    y = q[0] if k[0] > 0 else k[1] | y > 0; y = q[0] if k[0] < 0 else k[1] | y > 0;
    t = u[0] | for i in range(3): t = (t + u[1]) / 2 | t; float(max(u[0], 0.5) * 2);
    t = 0 | for v in u: t = 0.5 * (t + v + v) | t; t = 0 | for v in u: t += v | int(t + 250);
    t = 0 | for v in u[4:]: t += v | int(t + 250 + 250);
    best = 1e30 | for v in x[4:]: best = min(best, v) | float(best);
    best = 0.05 | for v in x: best = min(best, v) | float(best / 3);
    best = -0.9 | for v in x: best = min(best, v) | float(best / 3);
    best = 1e8 + 1 | for v in x: |   if v > best: best = v | float(best * 0.1);
    best = 0.3 | for r in g: |   for v in r: |     if v > best: best = v | float(best * 0.1);
    best = 2 | for v in k: best = max(best, v) | float(x[0] * best);
    best = 3 | for v in k: best = max(best, v) | float(x[0] * best);
    float(1 / max(x[3], 1e-8)); math.log(max(x[3], 0.1)); math.log(max(x[0], 0.01));
    d[0] = max(x[3], 0.1) | d; d * max(x[3], 0.1); x / max(1e-8, x[3]); x * max(1e-8, d[0]);
    u * max(2, k[0]); x *= max(0.3, d[2]) | x; x > max(0.1, d[2]);
    x > max(0.1, d[3] + 0.1000000001);
    np.where(m, d, max(x[3], 0.1)); np.clip(d, max(x[3], 0.1), 2); np.full(2, max(x[0], 0.01));
    np.ones(max(2, n[2])).sum(); a[max(1, k[1]), min(5, n[2])]; a[: max(1, u[3])].sum();
    t = 0.0 | for v in x: t += max(v, 0.3) | float(t);
    t = 0.0 | for v in x[3:]: t += max(v, 0.3) | float(t);
    t = 0 | for v in k: t += max(v, 0) | float(x[0] / t);
    t = 0 | for v in k[1:3]: t += max(v, 1) | float(x[0] / t);
    t = 0 | for v in m[2:3]: |   if v: t += v | 1 // t; t = 0 | for v in m: t += v | 1 // (t - 3);
    f = False | for v in d[4:]: f = v > 0 | int(f + f);
    f = False | for v in d[:1]: f = v > 0 | int(f + f);
    p = (1, 0.1) if k[0] > 0 else (u[0], x[0]) | float(p[0] * 300 + p[1]);
    y = 1 if k[0] > 0 else 1.5 | y << 2; y = 0.1 if k[0] > 0 else z[0] | complex(y * 3);
    y = None if k[0] < 0 else 0.1 if k[1] < 0 else x[0] | float(y * 3);
    float(max(x[0], 0.1).real * 3); float(min(x[0], 0.1).conjugate() * 3); max(x[0], -9.0).item();
    max(u[3], 0).astype(np.int8);
    t = 0.0 | for c in [0.1, x[0], 3]: t = float(t + c * 0.7) | t""")

# Python goes on with a larger int, a float or a complex number, or as the path that it took says.
RAISING_INSTEAD = {
    "OverflowError": bodies("""
        len(k) << 61; 3 ** (len(k) * 10); int(d[0] * 1e19); math.factorial(len(k) * 6);
        -(len(k) - 2**63 + -4); math.comb(100, len(k) * 10); math.lcm(2**62 + 1, len(k));
        t = 1 | for i in range(1, len(k) * 6): t *= i | t;
        t = 0 | for i in prange(50000): t += i * i * i * i | t;
        t = 0 | for i in range(len(k) * 20): t += 2**57 | t;
        h = 1 | for v in u: h = (h * 6364136223846793005 + int(v)) % 1000003 | h;
        y = q[0] if k[0] > 0 else k[1] | y;
        y = int(k[0]) * 2**53 + 1 | if y < 0: y = 0.0 | y; len(k) * 2**53 + 1 == 2.0**55"""),
    "TypeError": bodies("""
        x * max(1e-8, d[2]); u * min(2, k[0]); u * (2 if k[0] > 2 else 0.5);
        np.full(2, max(x[3], 0.1)); np.array([max(x[3], 0.1), x[0]]);
        y = 1.5 if k[0] > 0 else 1 | y << 2"""),
    "ValueError": bodies("""
        (2 ** (len(k) - 5)) % 3; (-2.0 * len(k)) ** 0.5; np.cumsum(k[:1], 0, out=k);
        w = a[::-1].T * 2 | w.reshape(-1)[3] = -1 | w"""),
}

IN_BOTH = [*SCALARS, *EXPRESSIONS, *FUNCTIONS, *VIEWS, *INDICES, *LOOPS]
