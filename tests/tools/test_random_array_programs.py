"""Seeded random NumPy programs against NumPy. Their values are whole numbers that stay small, so
that no order of additions can change a comparison or a position."""

import os
import random
import re

import numpy as np
from array_programs import HEADER, same_as_numpy

SEEDS = range(int(os.environ.get("PYK_RANDOM_PROGRAMS", "4")))
STEPS = 14
LARGEST = 1000
DTYPES = ["int16", "int32", "int64", "float32", "float64"]

# X and Y are arrays, A is an axis of X, V is a view of X, S is a scalar and T a dtype.
EXPRESSIONS = """X + Y; X - Y; X * Y; V + Y; V - V; X * S; S - V; -X; abs(V); X % 3;
np.maximum(X, Y);
np.where(X > Y, X, S); np.clip(X, -2, 3); (X < Y).astype(T); V.astype(T); V.copy(); V; V; X.T;
X.sum(A); V.sum(); X.sum(A, keepdims=True); X.max(A); X.min(A, keepdims=True); X.argmax(A);
V.argmin(); (X > 0).any(A) * 1; X.cumsum(A); X @ Y; X @ X.T; X[..., None] - Y; X.reshape(-1);
np.zeros_like(X); np.roll(X, 1, A); X[Y.astype(int) % len(X)]; X - X.max(A, keepdims=True);
abs(X[:, None] - X).sum(-1); np.arange(X.shape[-1]) + X"""
STATEMENTS = """V = S; V = V; V = V + Y; X += Y; V -= V; V *= S; X[X > S] = S; X[...] = X[::-1];
for i in range(len(X)): X[i] = X[i] + Y; for i in range(1, len(X)): X[i] = X[i - 1] - X[i];
for i in range(len(X)): X[i] = (Y * i).max(); if Y.sum() > S: X += 1"""
KEYS = ["1:", ":-1", "::2", "::-1", "0", "-1", ":", ":", "None", "1:3", ":1"]


class Program:
    def __init__(self, seed):
        self.random, self.lines = random.Random(seed), []
        rng = np.random.default_rng(seed)
        rows, columns = self.random.sample([1, 2, 3, 5, 33, 70], 2)
        shapes = [(rows, columns), (rows, columns), (columns,), (columns, columns), (rows, 1)]
        self.inputs = {
            f"x{i}": rng.integers(-4, 5, shape).astype(self.random.choice(DTYPES))
            for i, shape in enumerate(shapes)
        }
        self.scope = self.run([])
        while len(self.lines) < STEPS:
            self.try_line(self.random_line())

    def run(self, lines):
        scope = {name: x.copy() for name, x in self.inputs.items()}
        exec(HEADER + "\n".join(lines), scope)
        return {name: x for name, x in scope.items() if name[0] == "x"}

    def random_line(self):
        pick = self.random.choice
        arrays = [name for name, x in self.scope.items() if x.ndim]
        x, y = pick(arrays[-4:] + arrays), pick(list(self.scope))
        ndim = self.scope[x].ndim
        fillers = {
            "X": lambda: x,
            "Y": lambda: y,
            "A": lambda: str(self.random.randrange(-ndim, ndim)),
            "V": lambda: f"{x}[{', '.join(pick(KEYS) for _ in range(ndim))}]",
            "S": lambda: pick(["2", "-1", "0", "3.0"]),
            "T": lambda: f"np.{pick(DTYPES)}",
        }
        is_statement = self.random.random() < 0.3
        form = pick((STATEMENTS if is_statement else EXPRESSIONS).split(";")).strip()
        text = re.sub(r"(?<!\w\.)\b[XYAVST]\b", lambda mark: fillers[mark[0]](), form)
        return text if is_statement else f"x{len(self.scope)} = {text}"

    def try_line(self, line):
        try:
            scope = self.run([*self.lines, line])
        except (ValueError, TypeError, IndexError):
            return
        if all(
            0 < x.size < 20_000 and x.ndim < 4 and abs(x).max() < LARGEST for x in scope.values()
        ):
            self.lines.append(line)
            self.scope = scope


def test_random_programs(tool):
    for seed in SEEDS:
        program = Program(seed)
        made = [name for name in program.scope if name not in program.inputs]
        results = [
            f"{name} + 0" for name in made[-1:] + program.random.sample(made, len(made) // 3)
        ]
        same_as_numpy(tool, "\n".join(program.lines), results or ["0"], **program.inputs)
