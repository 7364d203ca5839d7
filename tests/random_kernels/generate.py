"""Writes random kernels that are free of races and stay inside their arrays.

Each thread reads the inputs as it likes, and writes only its own row of each output, its own local
array, its own cell of shared memory between barriers, and the counters through atomics.
"""

import random
from contextlib import contextmanager

COLUMNS = 6
HEAD = """import numpy as np
from numba import cuda, float32, int8, int16, int32, int64, uint8, uint16, uint32

SIGNATURE = ("void(int32[:, :], int64[:], float32[::1], int32, int64,"
             " int64[:, :], float32[:, :], int32[::1])")
"""
PARAMETERS = "a, b, f, n, r, out, reals, counts"
INTEGERS, REALS = ("p", "q", "s"), ("u", "v")
CASTS = "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32"
CONSTANTS = 0, 1, 2, 3, 7, -1, -5, 31, 255, 2**30, 2**31 - 1, -(2**31), 2**32, 2**62
POSITIONS = "x", "y", "t", "cuda.threadIdx.x", "cuda.blockIdx.x", "cuda.blockIdx.y"
INVARIANTS = "n", "r", "b.size", "a.shape[0]", "a.shape[1]", "cuda.blockDim.x", "cuda.gridDim.x"


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = f"kernel{seed}"
        self.lines, self.depth, self.counters = [], 0, []
        self.in_loop = self.has_helper = False
        self.has_barriers = self.chance(0.15)
        self.has_local = self.chance(0.3)
        self.budget = self.random.choice((3, 6, 12, 20))

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        """Choices that are functions are called, so only the chosen one draws numbers."""
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def line(self, text):
        self.lines.append("    " * self.depth + text)

    @contextmanager
    def block(self, head, counter=None):
        self.line(head)
        self.depth += 1
        outer = self.in_loop, self.counters
        if counter:
            self.in_loop, self.counters = True, [*self.counters, counter]
        yield
        self.in_loop, self.counters = outer
        self.depth -= 1

    def neighbour(self):
        """An index that a thread moves over its surroundings."""
        step = self.pick(*self.counters, *self.counters, "1", "r")
        return f"{self.pick('x', 'y', 't', 'p')} {self.pick('+', '-')} {step}"

    def index(self, size, depth=1):
        return self.pick(
            lambda: f"({self.integer(depth)}) % {size}",
            lambda: f"({self.neighbour()} + {size}) % {size}",
            lambda: f"min(max({self.neighbour()}, 0), {size} - 1)",
            lambda: f"max(min({self.neighbour()}, {size} - 1), -{size})",
            lambda: f"-1 - ({self.pick(*POSITIONS, *self.counters)}) % {size}",
        )

    def load(self, depth):
        return self.pick(
            lambda: f"b[{self.index('b.size', depth)}]",
            lambda: f"a[{self.index('a.shape[0]', depth)}, {self.index('a.shape[1]', 0)}]",
            lambda: f"a[::-1, 0][{self.index('a.shape[0]', depth)}]",
            lambda: f"out[t, {self.index(COLUMNS, 0)}]",
            lambda: f"kept[{self.index(5, 0)}]" if self.has_local else "b[-1]",
        )

    def integer(self, depth=2):
        if depth <= 0 or self.chance(0.15):
            constant = f"({self.pick(*CONSTANTS)})"
            return self.pick(
                *INTEGERS, *self.counters, constant, self.pick(*POSITIONS), self.pick(*INVARIANTS)
            )
        x, y = (lambda: self.integer(depth - 1),) * 2
        return self.pick(
            lambda: f"({x()} {self.pick(*'+-*&|^+-')} int64({y()}))",
            lambda: f"({x()} {self.pick('//', '%')} {self.pick(y, *INVARIANTS, '3', '-4')})",
            lambda: f"(int64({x()}) {self.pick('<<', '>>')} ({y()} & 63))",
            lambda: f"int64({self.pick(*CASTS)}({x()}))",
            lambda: f"{self.pick('min', 'max')}({x()}, {y()})",
            lambda: f"({x()} if {self.condition(depth - 1)} else {y()})",
            lambda: f"({x()}, int64({y()}))[1]",
            lambda: f"{self.name}_helper({x()}, {y()})" if self.has_helper else f"abs({x()})",
            lambda: self.load(depth - 1),
            lambda: self.load(depth - 1),
        )

    def real(self, depth=2):
        if depth <= 0:
            return self.pick(*REALS, "float32(0.3)", lambda: f"f[{self.index('f.size', 0)}]")
        return self.pick(
            lambda: f"({self.real(depth - 1)} {self.pick(*'+-*/+*')} {self.real(depth - 1)})",
            lambda: f"float32({self.integer(depth - 1)})",
            lambda: self.real(0),
        )

    def condition(self, depth=1):
        relation = self.pick("<", "<=", ">", ">=", "==", "!=")
        return self.pick(
            lambda: f"{self.integer(depth)} {relation} {self.integer(depth)}",
            lambda: f"{self.pick('x', 'y', self.neighbour())} {relation} {self.pick(*INVARIANTS)}",
            lambda: f"{self.real(0)} {relation} {self.real(0)}",
            lambda: f"({self.condition(0)} {self.pick('and', 'or')} not {self.condition(0)})",
        )

    def assign(self):
        self.line(
            self.pick(
                lambda: f"{self.pick(*INTEGERS)} {self.pick('=', '+=', '^=')} {self.integer()}",
                lambda: f"{self.pick(*REALS)} {self.pick('=', '+=')} {self.real()}",
                lambda: f"p, q = q, {self.integer(1)}",
                lambda: f"out[t, {self.index(COLUMNS, 0)}] {self.pick('=', '+=')} {self.integer()}",
                lambda: f"reals[t, 1] += {self.real()}",
                lambda: f"cuda.atomic.add(counts, {self.index('counts.size')}, {self.integer(1)})",
                lambda: f"kept[{self.index(5, 0)}] = {self.integer(1)}"
                if self.has_local
                else "s += 1",
            )
        )

    def guarded_load(self):
        index, low = self.neighbour(), self.pick("0", "0", "-b.size", "1")
        if self.in_loop and self.chance(0.4):
            with self.block(f"if {index} < {low} or {index} >= b.size:"):
                self.line("continue")
            self.line(f"s += b[{index}]")
            return
        with self.block(f"if {low} <= {index} < b.size:"):
            self.line(f"s += b[{index}] * {self.integer(1)}")

    def branch(self):
        with self.block(f"if {self.condition()}:"):
            self.statements()
            exits = ["break", "continue"] * self.in_loop + ["return"] * (not self.has_barriers)
            if exits and self.chance(0.3):
                self.line(self.pick(*exits))
        if self.chance(0.3):
            with self.block("else:"):
                self.statements()

    def loop(self):
        k = f"k{len(self.counters)}"
        bounds, first = self.pick(
            ("cuda.grid(1), b.size, cuda.gridsize(1)", f"s += b[{k}]"),
            ("a.shape[1]", f"q += a[y % a.shape[0], {k}] * a[x % a.shape[0], -1 - {k}]"),
            ("f.size", f"u += f[{k}]"),
            (f"n % {COLUMNS + 1}", f"out[t, {k}] += b[{k} % b.size]"),
            (f"1, n % {COLUMNS + 1}", f"out[t, {k}] += out[t, {k} - 1]"),
            lambda: (
                f"{self.integer(1)} % 9 - 4, {self.integer(1)} % 13, {self.pick(1, 1, 2)}",
                "pass",
            ),
            lambda: (f"{self.integer(1)} % 9, -2, {self.pick(-1, -3)}", "pass"),
            ("-r, r + 1", "pass"),
            ("-1, 2", "pass"),
        )
        with self.block(f"for {k} in range({bounds}):", k):
            self.line(first)
            self.pick(self.statements, self.guarded_load, None)

    def while_loop(self):
        k = f"k{len(self.counters)}"
        self.line(f"{k} = {self.integer(1)} & 31")
        with self.block(f"while {k} > 0:", k):
            self.line(f"{k} //= 2")
            self.statements()

    def exchange(self):
        self.line(f"shared[lane] = {self.integer()}")
        self.line("cuda.syncthreads()")
        self.line(f"q += shared[{self.index('lanes', 0)}]")
        self.line("cuda.syncthreads()")

    def statement(self):
        self.budget -= 1
        kinds = [self.assign] * 3 + [self.guarded_load]
        if self.budget > 0 and self.depth < 5:
            kinds += [self.branch] * 2 + [self.loop, self.loop, self.while_loop] * (
                len(self.counters) < 2
            )
        self.pick(*kinds, *[self.exchange] * 3 * (self.has_barriers and self.depth == 1))

    def statements(self):
        for _ in range(self.pick(1, 1, 2, 3)):
            self.statement()

    def helper(self):
        self.line("@cuda.jit(device=True)")
        with self.block(f"def {self.name}_helper(i, j):"):
            with self.block(f"if i {self.pick('<', '==', '>')} j:"):
                self.line(f"return int64(i) {self.pick(*'+-*^')} j")
            self.line(f"return int64({self.pick(*CASTS)}(j))")
        self.has_helper = True

    def kernel(self):
        if self.chance(0.3):
            self.helper()
        self.line("@cuda.jit(SIGNATURE)")
        with self.block(f"def {self.name}({PARAMETERS}):"):
            self.line("x, y = cuda.grid(2)")
            self.line("t = y * cuda.gridsize(2)[0] + x")
            self.line("p, q, s, u, v = x, r, 0, float32(1), float32(y)")
            if self.has_local:
                self.line("kept = cuda.local.array(5, int64)")
            if self.has_barriers:
                self.line("shared = cuda.shared.array(64, int64)")
                self.line("lane = cuda.threadIdx.y * cuda.blockDim.x + cuda.threadIdx.x")
                self.line("lanes = cuda.blockDim.x * cuda.blockDim.y")
            elif self.chance(0.6):
                with self.block(f"if x >= b.size or y > {self.pick('a.shape[0]', 'n')}:"):
                    self.line("return")
            while self.budget > 0:
                self.statement()
            self.line("out[t, 0] += p + 3 * q + 5 * s")
            self.line("reals[t, 0] = u + v")
        return "\n".join(self.lines) + "\n"


def source_of(seeds):
    return "\n\n".join([HEAD, *(Writer(seed).kernel() for seed in seeds)])
