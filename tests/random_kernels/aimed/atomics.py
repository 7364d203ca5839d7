"""Kernels for `combine-atomics`, whose results do not depend on the order of their updates.

A cell takes one operation. Sums of floats take small whole numbers, so each partial sum is exact.
Minima and maxima of floats never meet -0.0. One thread alone is free to mix operations.
"""

from contextlib import nullcontext

from random_kernels.aimed.frame import Frame, Place
from random_kernels.interface import ATOMIC_INTEGERS, REAL

SUMS, EXTREMES = ("add", "add", "add", "sub"), ("min", "max", "nanmin", "nanmax")
BITWISE = "and_", "or_", "xor"
# Of each axis, by the number of axes. With the last, an array is larger than 48 KB.
BINS = {1: (1, 2, 7, 64, 256, 1000, 13000), 2: (1, 3, 16, 120, 120), 3: (1, 2, 5, 25, 25, 25)}


class Atomics(Frame):
    AXES, SERIAL_SHARE = (1, 1, 1, 2, 2, 2, 3), 0.2

    def point(self):
        self.interface.most_threads = 1500
        self.interface.may_repeat = True
        self.axes, loop = self.own_axes(), nullcontext()
        self.total = self.variable("float64") if self.interface.is_serial else None
        self.perhaps_leave(0.15, self.own("input", "int32").operand())
        if self.chance(0.3):
            size = self.pick(3, lambda: self.length(0, 1, 4, 9, 33))
            m = self.extent(size)
            loop = self.counting(self.pick(m, m, m, f"x % ({m} + 1)"))
        with loop as k:
            self.axes += [(k, size)] if k else []
            self.datum = self.loaded(self.data(self.pick("int32", "int64", "uint8")))
            self.perhaps_leave(0.1, self.datum)
            for _ in range(self.pick(1, 1, 1, 2, 2, 3)):
                with self.perhaps_under(0.5, self.datum):
                    self.pick(*[self.update] * 10, self.statistics, self.statistics, self.ticket)
        self.keep_variables()

    def data(self, type_name, **fields):
        return self.place("input", type_name, self.axes, **fields).operand()

    def operation(self, type_name):
        return self.pick(*SUMS, *EXTREMES, *BITWISE * (type_name not in REAL))

    def amount(self, type_name, contents):
        datum, x = self.datum[0], self.pick(self.own_register or "x", *self.positions)
        if type_name not in REAL:
            return self.pick(
                self.pick("1", "1", "3"),
                f"{type_name}({datum})",
                f"{type_name}({self.pick('', '~')}(1 << ({datum} & 63)))",
                lambda: self.data(type_name)[0],
                lambda: f"{type_name}({self.mix([self.datum], 'i')})",
            )
        return self.pick(
            self.pick("1", "1.0", "-2.0"),
            f"{type_name}(int64({self.pick(datum, x)}) % 16 - 7)",
            lambda: self.data(type_name, contents=contents)[0],
            lambda: self.data(self.pick(*REAL), contents=contents)[0],
        )

    def bin(self, size):
        datum, x = f"int64({self.datum[0]})", self.pick(*self.positions)
        return self.pick(
            lambda: self.looked_up(size, self.axes),
            lambda: self.looked_up(size, self.axes),
            lambda: f"{datum} % {self.extent(size)}",
            lambda: f"-1 - {datum} % {self.extent(size)}",
            lambda: f"min(max({datum}, 0), {self.extent(size)} - 1)",
            lambda: f"({self.own_register or x} // {self.pick(1, 4, 32)}) % {self.extent(size)}",
        )

    def cell(self):
        """(index, size) for each axis of a target."""

        def bins(count, lengths=()):
            sizes = [self.length(*lengths or BINS[count]) for _ in range(count)]
            return [(self.bin(size), size) for size in sizes]

        def fixed():
            return self.pick(("0", 1), ("0", 1), ("2", 5), ("-1", self.length(1, 4)))

        return self.pick(
            lambda: [fixed()],
            lambda: [fixed() for _ in range(self.pick(1, 1, 2))],
            lambda: [self.pick(*self.axes)],
            lambda: [self.pick(*self.axes), *self.pick([], [fixed()], lambda: bins(1, BINS[2]))],
            lambda: bins(1),
            lambda: bins(self.pick(1, 2, 2, 3)),
        )

    def target(self, type_name, contents, axes):
        """The array or a view of it, with the index as an atomic takes it."""
        indices, sizes, view = [i for i, _ in axes], [size for _, size in axes], ""
        if self.chance(0.15):
            view = self.pick("[::2]", "[::-1]", "[1:]", "[..., 1]")
            sizes[0] = {"[::2]": f"2 * {sizes[0]}", "[1:]": f"{sizes[0]} + 1"}.get(view, sizes[0])
            sizes += [3] * (view == "[..., 1]")
        elif len(axes) > 1 and self.chance(0.15):
            view = f"[{indices.pop(0)}]"
        name = self.declare("counter", type_name, sizes, contents=contents)
        return Place(name + view, type_name, f"[{', '.join(indices)}]")

    def call(self, operation, target, amount):
        return f"cuda.atomic.{operation}({target.name}, ({target.subscript[1:-1]}), {amount})"

    def update(self):
        type_name = self.pick(*ATOMIC_INTEGERS, "int32", *REAL)
        operation = self.operation(type_name)
        contents = "addends" if operation in SUMS else "ordered"
        contents = "whole" if self.interface.is_serial else contents
        target = self.target(type_name, contents, self.cell())
        for _ in range(self.pick(1, 1, 1, 1, 2)):
            call = self.call(operation, target, self.amount(type_name, contents))
            self.line(self.pick("", "", "", "", "unused = ") + call)
        if self.interface.is_serial:
            self.interfere(target)

    def interfere(self, target):
        """Makes the order matter."""
        amount = self.amount(target.type, "whole")
        other = self.call(self.operation(target.type), target, amount)
        self.line(
            self.pick(
                other,
                f"{self.total.name} += {other}",
                f"{self.total.name} += {target.at()}",
                f"{target.at()} = {amount}",
            )
        )

    def statistics(self):
        """Several operations on one array. For one thread alone, two may meet in a cell."""
        type_name = self.pick(*ATOMIC_INTEGERS, *REAL)
        size = self.length(3, 4) if self.interface.is_serial else self.length(4, 4, 9)
        name = self.declare("counter", type_name, [size], contents="whole")
        for index in self.sample([0, 1, 2, -1], self.randint(2, 4)):
            target, amount = Place(name, type_name, f"[{index}]"), self.amount(type_name, "whole")
            with self.perhaps_under(0.15, self.datum):
                self.line(self.call(self.operation(type_name), target, amount))

    def ticket(self):
        """Uses old values, which are the same as a set whichever thread gets each."""
        source = self.target(self.pick(*ATOMIC_INTEGERS), "", self.cell())
        operation, amount = self.pick(("add", 1), ("sub", 3), ("or_", 5), ("max", 20))
        old = self.named(self.call(operation, source, amount), "old")
        tally = self.target("int32", "", [(f"int64({old}) % 7", 7)])
        self.line(self.call("add", tally, 1))
