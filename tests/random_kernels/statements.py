"""Random statements that any function may hold: assignments, branches, loops and views."""

from contextlib import contextmanager
from dataclasses import replace

from random_kernels.expressions import RELATIONS, Expressions
from random_kernels.interface import ATOMIC_INTEGERS, LONGEST_AXIS
from random_kernels.scope import Array

HEAD = """import math
import numpy as np
from numba import boolean, complex64, complex128, cuda, float32, float64
from numba import int8, int16, int32, int64, uint8, uint16, uint32, uint64
"""
DEEPEST_BLOCK, DEEPEST_LOOP = 5, 2
SHORT_ROUNDS = 20
UPDATES = {"i": "+-*^|&", "u": "+-*^", "f": "+-", "b": "^|&", "c": "+-"}


class Statements(Expressions):
    def __init__(self, interface):
        super().__init__(interface)
        self.lines, self.depth, self.names, self.budget = [], 0, 0, 0

    def line(self, text):
        self.lines.append("    " * self.depth + text)

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def named(self, text, stem="j"):
        name = self.fresh(stem)
        self.line(f"{name} = {text}")
        return name

    @contextmanager
    def block(self, head, is_uniform=False):
        self.line(head)
        outer, self.scope = self.scope, self.scope.nested()
        self.scope.is_uniform &= is_uniform
        self.depth += 1
        yield
        self.depth -= 1
        self.scope = outer

    @contextmanager
    def loop_block(self, head, counter=None, is_uniform=False, rounds=SHORT_ROUNDS):
        with self.block(head, is_uniform):
            scope = self.scope
            scope.loops += 1
            scope.rounds *= rounds
            self.busiest = max(self.busiest, scope.rounds)
            scope.counters += [counter] * bool(counter)
            scope.exits = [] if scope.is_uniform else ["break", "continue"] * 2 + scope.exits[-1:]
            yield

    def statements(self):
        for _ in range(self.pick(1, 1, 1, 2, 2, 3)):
            self.statement()
            if self.budget <= 0:
                break

    def statement(self):
        self.budget -= 1
        self.pick(*self.choices())

    def choices(self):
        found = [self.assign] * 3 + [self.store] * 3 + [self.unpack, self.view, self.guarded]
        found += [self.probe, self.probe, self.reread]
        if self.depth < DEEPEST_BLOCK and self.budget > 0:
            found += [self.branch] * 3
            if self.scope.loops < DEEPEST_LOOP:
                found += [self.counted_loop, self.array_loop] * 2
                found += [self.while_loop, self.iteration, self.stencil]
        return found

    def accumulate(self, text, source):
        """Makes the value matter."""
        suited = [each for each in self.scope.variables if each[1] == source]
        name, kind = self.pick(*suited or self.scope.variables)
        text = self.converted(text, source, kind)
        if kind == "i" and self.chance(0.4):
            self.line(f"{name} = {name} * {self.pick(3, 31)} + {text}")  # the order matters
        elif kind == "f" and not self.interface.may_fuse and self.chance(0.4):
            self.line(f"{name} += {text} * {self.value('f', 1)}")
        else:
            self.line(f"{name} {'^' if kind == 'b' else '+'}= {text}")

    def assign(self):
        name, kind = self.pick(*self.scope.variables)
        operator = self.pick("", self.pick(*UPDATES[kind]), UPDATES[kind][0])
        self.line(f"{name} {operator}= {self.value(kind, self.pick(1, 2, 2, 3))}")

    def probe(self):
        """Goes wrong if the range that the compiler finds for a value is too narrow."""
        j, edge = self.named(self.signed(self.pick(0, 0, 1))), self.pick(0, 0, 0, 1, -1, 2, -3, 7)
        text = self.pick(
            f"{self.pick('min', 'max')}({j}, {edge})",
            f"({j} {self.pick(*RELATIONS)} {edge})",
            f"({j} {self.pick('// 3', '% 5', '>> 33')})",
            f"({j} * {j} & -256 if {j} {self.pick(*RELATIONS)} {edge} else {j} // 2)",
        )
        self.accumulate(f"int64({text})", "i")

    def reread(self):
        """Loads an element before and after a store, which may or may not have changed it."""
        arrays = self.scope.reachable_arrays()
        pairs = [(a, b) for a in arrays for b in arrays if b.is_writable and a.type == b.type]
        if not pairs:
            return self.assign()
        read, written = self.pick(*[(a, b) for a, b in pairs if a != b] * 4, *pairs)
        element = self.element(read)
        self.accumulate(self.named(element, "e"), read.kind)
        self.line(f"{self.element(written)} = {self.convertible(written.type, 1)}")
        return self.accumulate(element, read.kind)

    def unpack(self):
        variables = self.scope.variables
        helpers = [h for h in self.scope.helpers if len(h.results) > 1]
        if helpers and (call := self.call(helper := self.pick(*helpers), 1)):
            names = [self.fresh("e") for _ in helper.results]
            self.line(f"{', '.join(names)} = {call}")
            for name, kind in zip(names, helper.results, strict=True):
                self.accumulate(name, kind)
            return
        (first, kind), (second, other) = self.sample(variables, 2)
        values = f"{second if kind == other else self.value(kind, 1)}, {self.value(other, 1)}"
        self.line(f"{first}, {second} = {self.named(values, 'e') if self.chance(0.4) else values}")

    def store(self, array=None):
        arrays = [array] if array else [a for a in self.scope.reachable_arrays() if a.is_writable]
        if not arrays:
            return self.assign()
        array = self.pick(*arrays)
        if array.is_global and array.type in ATOMIC_INTEGERS and self.chance(0.15):
            self.own_atomic(array)
        elif array.shape and self.chance(0.1):
            slices = [self.any_slice() for _ in array.shape]
            self.line(f"{array.at(slices)} = {array.type}({self.value(array.kind, 1)})")
        elif self.chance(0.4):
            operator = self.pick(*UPDATES[array.kind])
            self.line(f"{self.element(array)} {operator}= {self.value(array.kind)}")
        else:
            self.line(f"{self.element(array)} = {self.convertible(array.type)}")

    def atomic(self, operation, array, *values):
        indices = [f"int64({index})" for index in self.indices(array)]
        place = array.subscript(indices)
        return f"cuda.atomic.{operation}({array.name}, ({place}), {', '.join(values)})"

    def own_atomic(self, array):
        """On an element that no other thread touches, even the old value is certain."""
        steps = ("inc", "dec") if array.kind == "u" else ()
        operation = self.pick("add", "exch", "max", "xor", "cas", *steps)
        values = [f"{array.type}({self.number(1)})" for _ in range(1 + (operation == "cas"))]
        self.accumulate(self.named(self.atomic(operation, array, *values), "e"), array.kind)

    def any_slice(self):
        def bound():
            return self.pick("", "", "1", "-1", "2", "-3", lambda: f"int32({self.leaf('i')})")

        step = self.pick("", "", ":2", ":-1", ":-2", ":3", lambda: f":{self.leaf('i')} % 7 - 4 | 1")
        return f"{bound()}:{bound()}{step}"

    def view(self):
        arrays = [a for a in self.scope.reachable_arrays() if a.shape and a.extents != "huge"]
        if not arrays:
            return self.assign()
        array, fixed = self.pick(*arrays), []
        parts = [self.pick(":", "::-1", "::2", self.any_slice) for _ in array.shape]
        for axis in self.sample(range(len(parts)), self.randrange(len(parts))):
            parts[axis] = self.index(array.shape[axis], 0)
            fixed.append(axis)
        kept = [part for axis, part in enumerate(parts) if axis not in fixed]
        text = array.at(parts) + ".T" * (len(kept) > 1 and self.chance(0.4))
        if len(array.axes) == 1 and self.chance(0.25):
            text = f"{text} if {self.condition(0)} else {array.name}"
        is_whole = array.extents == "small" and set(kept) <= {":", "::-1", "::2"}
        view = replace(array, name=self.named(text, "w"), axes=(None,) * len(kept), sizes=())
        view = replace(view, extents="small" if is_whole else "empty")
        self.scope.arrays.append(view)
        return self.guarded(view) if self.chance(0.5) else self.array_loop(view)

    def touch(self, array):
        if array not in self.scope.reachable_arrays():
            self.accumulate(f"{array.name}.size", "i")
        elif array.is_writable and self.chance(0.5):
            self.store(array)
        else:
            self.accumulate(self.element(array), array.kind)

    def guarded(self, array=None):
        """Tests indices before it uses them."""
        arrays = [array] if array else [a for a in self.scope.arrays if a.shape]
        if not arrays:
            return self.assign()
        array, tests, facts = self.pick(*arrays), [], []
        for extent in array.shape:
            index = self.named(self.neighbour() if self.chance(0.8) else self.value("i"))
            low = self.pick("0", "0", "0", "1", f"-{extent}")
            tests.append(
                (f"{low} <= {index} < {extent}", f"{index} < {low} or {index} >= {extent}")
            )
            facts.append((index, extent))
        if "continue" in self.scope.exits and self.chance(0.3):
            with self.block(f"if {' or '.join(outside for _, outside in tests)}:"):
                self.line("continue")
            self.scope.inside += facts
            return self.touch(array)
        with self.block(f"if {' and '.join(inside for inside, _ in tests)}:"):
            self.scope.inside += facts
            self.touch(array)

    def branch(self):
        heads = [f"if {self.condition()}:"]
        heads += [f"elif {self.condition(0)}:"] * self.chance(0.15) + ["else:"] * self.chance(0.35)
        leaves = self.pick(*heads) if self.scope.exits and self.chance(0.45) else None
        for head in heads:
            with self.block(head):
                if head != leaves or self.chance(0.5):
                    self.statements()
                if head == leaves:
                    self.line(self.pick(*self.scope.exits))
                    leaves = None

    def loop_tail(self):
        if self.chance(0.15):
            with self.block("else:"):
                self.statement()

    def bounds(self):
        """The arguments of a short `range`, and its counter's kind."""

        def near_an_edge():
            start = self.named(f"{self.pick('int32', 'uint32')}({self.number(1)}) + 0")
            step = self.pick(1, 1, 3, -1, 2**30, -(2**31))
            return f"{start}, {start} + {step * self.pick(1, 3, 9)}, {step}"

        limit = self.pick(*self.scope.invariants or ["11"])
        if self.chance(0.1):
            return f"uint8({self.leaf('i')} & 3), uint32({self.value('i', 1)} & 15)", "u"
        return self.pick(
            lambda: self.pick("3", "-1, 2", "1, 5", "4, 0, -1", "40", "0"),
            lambda: f"{limit} % {self.pick(7, 19)}",
            lambda: f"int32(min({self.value('i', 1)}, 12) & 15)",
            lambda: f"{self.value('i', 1)} % 9 - 4, {self.value('i', 1)} % 13, {self.pick(1, 2)}",
            lambda: f"{self.value('i', 1)} % 9, -2, {self.pick(-1, -3)}",
            lambda: f"{self.leaf('i')} % 9, {limit} % 11, {self.leaf('i')} % 7 - 4 | 1",
            near_an_edge,
        ), "i"

    def counted_loop(self):
        (bounds, kind), k = self.bounds(), self.fresh("k")
        with self.loop_block(f"for {k} in range({bounds}):", k if kind == "i" else None):
            self.scope.constants.append((k, kind))
            self.statements()
        self.loop_tail()

    def array_loop(self, array=None):
        """Walks an axis, which is what `unroll` looks for."""
        arrays = [a for a in self.scope.arrays if a.shape and a.extents != "huge"]
        if not arrays:
            return self.assign()
        array, k = array or self.pick(*arrays), self.fresh("k")
        extent = self.pick(*array.shape)
        others = [a for a in arrays if a != array]
        partner = self.pick(*others) if others and self.chance(0.5) else None
        extents = [extent, partner.shape[-1]] if partner else [extent]
        stop = f"min({', '.join(extents)})" if partner else extent
        strided = "cuda.grid(1), {}, cuda.gridsize(1)"
        form = self.pick("{}", "{}", "{}", "1, {}", "1, {}", "0, {}, 2", "{} - 1, -1, -1", strided)
        indices = [k, f"{k} - 1"] if form == "1, {}" else [k]
        with self.loop_block(f"for {k} in range({form.format(stop)}):", k, rounds=LONGEST_AXIS):
            self.scope.inside += [(index, each) for index in indices for each in extents]
            self.loop_body(array, partner)
        return self.loop_tail()

    def loop_body(self, array, partner):
        reachable = self.scope.reachable_arrays()
        source = partner if partner in reachable else array
        if array.is_writable and array in reachable and self.chance(0.7):
            value = self.converted(self.element(source), source.kind, array.kind)
            operator = self.pick("", UPDATES[array.kind][0])
            self.line(f"{self.element(array)} {operator}= {value}")
        else:
            self.touch(array)
            if partner:
                self.touch(partner)
        if self.chance(0.4) and self.depth < DEEPEST_BLOCK:
            self.statements()

    def stencil(self):
        """Visits a neighbourhood, which is what `hoist-bounds` looks for."""
        limit, k = self.pick(*self.scope.invariants or ["2"]), self.fresh("k")
        radius = self.pick(1, 2, 9, f"({limit} & 3)")
        with self.loop_block(f"for {k} in range(-{radius}, {radius} + 1):", k):
            arrays = [a for a in self.scope.reachable_arrays() if a.shape]
            if self.scope.loops < DEEPEST_LOOP and self.chance(0.3):
                self.stencil()
            elif arrays and self.chance(0.5):
                self.touch(self.pick(*arrays))
            else:
                self.guarded()

    def iteration(self):
        rows = [a for a in self.scope.arrays if len(a.shape) == 1 and a.extents != "huge"]
        if not rows:
            return self.counted_loop()
        row, other = self.pick(*rows), self.pick(*rows)
        k, e, text = self.fresh("k"), self.fresh("e"), row.at([self.pick(":", self.any_slice)])
        head, names = self.pick(
            (f"{e} in {text}", []),
            (f"{k}, {e} in enumerate({text})", [(k, "i")]),
            (f"{k}, {e} in zip({other.at([':'])}, {text})", [(k, other.kind)]),
        )
        with self.loop_block(f"for {head}:", rounds=LONGEST_AXIS):
            self.scope.constants += [*names, (e, row.kind)]
            self.accumulate(e, row.kind)
            self.pick(self.statements, None)
        return self.loop_tail()

    def while_loop(self):
        k = self.named(f"{self.value('i', 1)} & {self.pick(7, 31)}", "k")
        step = self.pick("//= 2", "-= 1", "-= 3", ">>= 1")
        if self.chance(0.3):
            with self.loop_block("while True:", k):
                with self.block(f"if {k} <= 0:"):
                    self.line("break")
                self.line(f"{k} {step}")
                return self.statements()
        test = f" and {self.condition(0)}" if self.chance(0.3) else ""
        with self.loop_block(f"while {k} > 0{test}:", k):
            self.line(f"{k} {step}")
            self.statements()
        return self.loop_tail()

    def local_array(self, type_name):
        """It starts as zeros, which `drop-zero-fill` may skip if every read follows a write."""
        shape = self.pick((4,), (5,), (9,), (2, 3), (3, 3))
        name = self.named(f"cuda.local.array({shape}, {type_name})", "kept")
        array = Array(name, type_name, (None,) * len(shape), True, sizes=tuple(map(str, shape)))
        if self.chance(0.7):
            self.fill(array, [])
        self.scope.arrays.append(array)
        if self.chance(0.3):
            self.array_loop(array)
        return array

    def fill(self, array, indices):
        if len(indices) == len(array.shape):
            return self.line(f"{array.at(indices)} = {self.convertible(array.type, 1)}")
        k, size = self.fresh("k"), array.shape[len(indices)]
        bounds = self.pick(*[size] * 3, f"1, {size}", f"{size} - 1", f"0, {size}, 2")
        with self.loop_block(f"for {k} in range({bounds}):", k):
            if self.chance(0.15):
                self.branch()
            return self.fill(array, [*indices, k])
