"""The programs of programs.py in JAX: the same algorithms, with no library factorisation.

Scalar arguments are static. Shapes must be static too, so a triangular slice becomes a mask, and a
recurrence in two directions runs along anti-diagonals.
"""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

UNROLL = 8  # for loops whose steps take less time than a launch


def cholesky_solve(a: Any, b: Any) -> Any:
    n = len(a)
    index = jnp.arange(n)

    def column(j: Any, lower: Any) -> Any:
        rest = a[j] - lower @ lower[j]
        return lower.at[:, j].set(jnp.where(index >= j, rest / jnp.sqrt(rest[j]), 0))

    def substitute(matrix: Any, right: Any, reverse: bool) -> Any:
        def step(x: Any, i: Any) -> Any:
            return x.at[i].set((right[i] - matrix[i] @ x) / matrix[i, i]), None

        return lax.scan(step, jnp.zeros(n), index, reverse=reverse, unroll=UNROLL)[0]

    lower = lax.fori_loop(0, n, column, jnp.zeros_like(a))
    return lower, substitute(lower.T, substitute(lower, b, False), True)


def thomas(lower: Any, diag: Any, upper: Any, rhs: Any) -> Any:
    def eliminate(above: Any, row: Any) -> Any:
        (c, d), (low, middle, up, right) = above, row
        m = middle - low * c
        return ((up / m, (right - low * d) / m),) * 2

    def substitute(below: Any, row: Any) -> Any:
        return (row[1] - row[0] * below,) * 2

    zero = jnp.zeros_like(rhs[0])
    rows = lax.scan(eliminate, (zero, zero), (lower, diag, upper, rhs), unroll=UNROLL)[1]
    return lax.scan(substitute, zero, rows, reverse=True, unroll=UNROLL)[1]


def adi_heat(u0: Any, kappa: Any, dt: float, steps: int) -> Any:
    r = kappa[1:-1, 1:-1] * dt * (len(u0) - 1) ** 2 / 2

    def half_step(u: Any, r: Any) -> Any:
        rhs = u[1:-1, 1:-1] + r * (u[1:-1, 2:] - 2 * u[1:-1, 1:-1] + u[1:-1, :-2])
        return u.at[1:-1, 1:-1].set(thomas(-r, 1 + 2 * r, -r, rhs))

    return lax.fori_loop(0, steps, lambda _, u: half_step(half_step(u, r).T, r.T).T, u0)


def neighbours(u: Any) -> Any:
    return u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]


def cavity_flow(n: int, steps: int, sweeps: int, reynolds: float) -> Any:
    h, nu = 1 / (n - 1), 1 / reynolds
    dt = min(0.2 * h * h / nu, 0.5 * h)

    def slopes(f: Any) -> Any:
        return (f[1:-1, 2:] - f[1:-1, :-2]) / (2 * h), (f[2:, 1:-1] - f[:-2, 1:-1]) / (2 * h)

    def step(_: Any, fields: Any) -> Any:
        psi, w = fields
        source = h * h * w[1:-1, 1:-1]
        psi = lax.fori_loop(0, sweeps, lambda _, p: jnp.pad((neighbours(p) + source) / 4, 1), psi)
        wall = -2 * psi / h**2
        w = w.at[0].set(wall[1]).at[:, 0].set(wall[:, 1]).at[:, -1].set(wall[:, -2])
        w = w.at[-1].set(wall[-2] - 2 / h)
        (psi_x, psi_y), (w_x, w_y) = slopes(psi), slopes(w)
        laplacian = (neighbours(w) - 4 * w[1:-1, 1:-1]) / h**2
        return psi, w.at[1:-1, 1:-1].add(dt * (nu * laplacian - psi_y * w_x + psi_x * w_y))

    return lax.fori_loop(0, steps, step, (jnp.zeros((n, n)), jnp.zeros((n, n))))


def unsharp_mask(photo: Any, sigma: float, amount: float) -> Any:
    q = 0.98711 * sigma - 0.96330
    b0 = 1.57825 + 2.44413 * q + 1.4281 * q**2 + 0.422205 * q**3
    a1 = (2.44413 * q + 2.85619 * q**2 + 1.26661 * q**3) / b0
    a2 = -(1.4281 * q**2 + 1.26661 * q**3) / b0
    a3 = 0.422205 * q**3 / b0

    def step(last: Any, row: Any) -> Any:
        new = (1 - (a1 + a2 + a3)) * row + a1 * last[0] + a2 * last[1] + a3 * last[2]
        return (new, *last[:2]), new

    def smooth(x: Any) -> Any:
        y = x.at[3:].set(lax.scan(step, (x[2], x[1], x[0]), x[3:], unroll=UNROLL)[1])
        back = lax.scan(step, (y[-3], y[-2], y[-1]), y[:-3], reverse=True, unroll=UNROLL)[1]
        return y.at[:-3].set(back)

    image = photo.astype(jnp.float32) / 255
    blurred = smooth(smooth(image).swapaxes(0, 1)).swapaxes(0, 1)
    return jnp.clip(image + amount * (image - blurred), 0, 1)


def train_network(
    x: Any, labels: Any, w1: Any, w2: Any, epochs: int, batch: int, rate: float
) -> Any:
    def loss(weights: Any, xb: Any, yb: Any) -> Any:
        w1, b1, w2, b2 = weights
        log_p = jax.nn.log_softmax(jnp.tanh(xb @ w1 + b1) @ w2 + b2)
        return -jnp.take_along_axis(log_p, yb[:, None], 1).mean()

    def step(weights: Any, data: Any) -> Any:
        value, slopes = jax.value_and_grad(loss)(weights, *data)
        return jax.tree.map(lambda w, slope: w - rate * slope, weights, slopes), value

    batches = x.reshape(-1, batch, x.shape[1]), labels.reshape(-1, batch)
    start = w1, jnp.zeros_like(w1[0]), w2, jnp.zeros_like(w2[0])
    weights, losses = lax.scan(lambda w, _: lax.scan(step, w, batches), start, length=epochs)
    return weights[0], weights[2], losses.astype(float).mean(1)


def k_means(points: Any, k: int, iterations: int) -> Any:
    def step(_: Any, state: Any) -> Any:
        labels = ((points[:, None] - state[0]) ** 2).sum(2).argmin(1)
        members = jax.nn.one_hot(labels, k, dtype=points.dtype)
        return members.T @ points / members.sum(0)[:, None], labels

    return lax.fori_loop(0, iterations, step, (points[:k], jnp.zeros(len(points), int)))


def n_body(pos: Any, vel: Any, mass: Any, dt: float, steps: int) -> Any:
    def accelerations(pos: Any) -> Any:
        d = pos - pos[:, None]
        inv_r3 = lax.rsqrt((d**2).sum(-1) + 0.1**2) ** 3
        return (d * (inv_r3 * mass)[:, :, None]).sum(1)

    def step(state: Any, _: Any) -> Any:
        pos, vel, acc = state
        vel += 0.5 * dt * acc
        pos += dt * vel
        acc = accelerations(pos)
        vel += 0.5 * dt * acc
        return (pos, vel, acc), 0.5 * mass @ (vel**2).sum(1)

    start = pos, vel - mass @ vel / mass.sum(), accelerations(pos)
    state, kinetic = lax.scan(step, start, length=steps)
    return state[0], kinetic


def smith_waterman(a: Any, b: Any, scores: Any, gap_open: int, gap_extend: int) -> Any:
    i, width = jnp.arange(len(a) + 1), len(b) + 1

    def diagonal(state: Any, d: Any) -> Any:
        before, h, e, f = state
        j = d - i
        e = jnp.maximum(e - gap_extend, h - gap_open)
        f = jnp.roll(jnp.maximum(f - gap_extend, h - gap_open), 1)
        match = jnp.roll(before, 1) + scores[a[i - 1], b[j - 1]]
        best = jnp.maximum(jnp.maximum(match, 0), jnp.maximum(e, f))
        best, e, f = (jnp.where((i > 0) & (j > 0) & (j < width), x, 0) for x in (best, e, f))
        return (h, best, e, f), best

    start = (jnp.zeros(len(i), jnp.int32),) * 4
    diagonals = lax.scan(diagonal, start, jnp.arange(len(a) + width), unroll=UNROLL)[1]
    table = diagonals[i[:, None] + jnp.arange(width), i[:, None]]
    return table, table.max()


def sor_poisson(charge: Any, tolerance: float) -> Any:
    n = len(charge)
    h = 1 / (n - 1)
    omega = 2 / (1 + jnp.sin(jnp.pi * h))
    diagonals = jnp.arange(n - 2)[:, None] + jnp.arange(n - 2)

    def relax(d: Any, phi: Any) -> Any:
        change = (neighbours(phi) + h * h * charge[1:-1, 1:-1]) / 4 - phi[1:-1, 1:-1]
        return phi + jnp.pad(jnp.where(diagonals == d, omega * change, 0), 1)

    def sweep(state: Any) -> Any:
        phi = lax.fori_loop(0, 2 * n - 5, relax, state[0])
        return phi, state[1] + 1, jnp.abs(phi - state[0]).max()

    start = jnp.zeros((n, n)), 0, jnp.inf
    return lax.while_loop(lambda s: (s[1] < 10000) & (s[2] >= tolerance), sweep, start)[:2]


def gram_schmidt(a: Any) -> Any:
    index = jnp.arange(a.shape[1])

    def step(q: Any, k: Any) -> Any:
        length = jnp.linalg.norm(q[:, k])
        unit = q[:, k] / length
        row = jnp.where(index > k, unit @ q, 0)
        return jnp.where(index == k, unit[:, None], q - jnp.outer(unit, row)), row.at[k].set(length)

    return lax.scan(step, a, index)
