"""The functions of scientific.py in JAX, whose shapes must be static."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from programs_jax import UNROLL, neighbours

product, softmax, running_total = jnp.matmul, jax.nn.softmax, jnp.cumsum


def rescale(x: Any) -> Any:
    return (x - x.mean()) / (x.max() - x.min())


def moments(x: Any) -> Any:
    return x.T @ x


def factorise(matrix: Any) -> Any:
    index = jnp.arange(len(matrix))

    def eliminate(k: Any, f: Any) -> Any:
        column = jnp.where(index > k, f[:, k] / f[k, k], 0)
        rest = f - jnp.outer(column, jnp.where(index > k, f[k], 0))
        return jnp.where((index > k)[:, None] & (index == k), column[:, None], rest)

    return lax.fori_loop(0, len(matrix), eliminate, matrix)


def substitute(lower: Any, right: Any) -> Any:
    def step(row: Any, x: Any) -> Any:
        return x.at[row].set((right[row] - lower[row] @ x) / lower[row, row])

    return lax.fori_loop(0, len(right), step, jnp.zeros_like(right), unroll=UNROLL)


def diffuse(start: Any) -> Any:
    def step(_: Any, u: Any) -> Any:
        u = u.at[1:-1, 1:-1].add(0.1 * (neighbours(u) - 4 * u[1:-1, 1:-1]))
        return u.at[0].set(u[1]).at[:, -1].set(0)

    return lax.fori_loop(0, 5000, step, start)


def conjugate_gradient(a: Any, b: Any) -> Any:
    def iterate(state: Any) -> Any:
        x, r, p, old = state
        q = a @ p
        step = old / (p @ q)
        r -= step * q
        return x + step * p, r, r + (r @ r) / old * p, r @ r

    return lax.while_loop(lambda s: s[3] > 1e-18, iterate, (jnp.zeros_like(b), b, b, b @ b))[0]


def sweep(rhs: Any) -> Any:
    def along(u: Any, factor: float, reverse: bool) -> Any:
        def step(last: Any, column: Any) -> Any:
            return (column - factor * last,) * 2

        return lax.scan(step, jnp.zeros_like(u[0]), u, reverse=reverse, unroll=UNROLL)[1]

    return along(along(rhs.T, 0.4, False), 0.3, True).T


def warp_cost(a: Any, b: Any) -> Any:
    i = jnp.arange(len(a) + 1)

    def diagonal(state: Any, d: Any) -> Any:
        before, last = state
        j = d - i
        best = jnp.minimum(jnp.roll(jnp.minimum(before, last), 1), last)
        is_inside = (i > 0) & (j > 0) & (j <= len(b))
        new = jnp.where(is_inside, abs(a[i - 1] - b[j - 1]) + best, 1e30)
        return (last, new), new[-1]

    far, diagonals = jnp.full(len(i), 1e30), jnp.arange(2, len(a) + len(b) + 1)
    return lax.scan(diagonal, (far.at[0].set(0), far), diagonals, unroll=UNROLL)[1][-len(b) :]


def group_means(x: Any, labels: Any) -> Any:
    return jax.ops.segment_sum(x, labels, 64) / jnp.bincount(labels, length=64)[:, None]
