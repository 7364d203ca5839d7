"""Random expressions, by kind: i signed, u unsigned, f real, b bool, c complex.

Only the kind is tracked. The exact type is the compiler's to infer, and shows in the values.
"""

import re

from random_kernels.interface import COMPLEX, LONGEST_AXIS, REAL, SIGNED, TYPES, UNSIGNED, Dice
from random_kernels.scope import Array, Scope

MOST_ROUNDS = 2 * LONGEST_AXIS**2  # of one statement in one thread
SMALL = 0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 16, 31, -1, -1, -2, -5
EDGES = 127, 128, 255, 256, 32767, 65535, 2**30, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**62
EDGES += -128, -32768, -(2**30), -(2**31), -(2**31) - 1, 2**63 - 1, 6364136223846793005
MASKS = -2, -256, -(2**32), 2**40 - 1, 2**33 + 255, 0xFFFF0000, 0x0F0F0F0F0F0F0F0F
FRACTIONS = 0.0, 1.0, 0.5, 2.0, 0.1, -1.5, 3.0, -0.0, 1e-3, 1e10, 16777217.0
RELATIONS = "<", "<", "<=", ">", ">=", ">=", "==", "!="
TRANSCENDENTALS = "sin", "cos", "exp", "log", "log2", "tanh", "atan", "expm1", "log1p", "asinh"


def typed(integer):
    """Python computes with bare literals by itself, and its result may not be an int64."""
    return integer if re.search("[a-z]", integer) else f"int64({integer})"


class Expressions(Dice):
    def __init__(self, interface):
        super().__init__(f"body {interface.seed}")
        self.interface, self.scope = interface, Scope()
        self.busiest = 1  # the most `Scope.rounds` in the current function
        # A kernel that keeps to a few features takes each of them further.
        self.kinds = "iii" + "".join(self.sample("iiuuufffbbc", 3))

    def value(self, kind, depth=2):
        if depth <= 0 or self.chance(0.15):
            return self.leaf(kind)
        if self.chance(0.3):
            return self.load(kind, depth - 1)
        if self.chance(0.15):
            return self.choice_among(kind, depth - 1)
        makers = self.signed, self.unsigned, self.real, self.condition, self.complex
        return makers["iufbc".index(kind)](depth - 1)

    def any_kind(self, among="iufbc"):
        return self.pick(*(kind for kind in self.kinds if kind in among))

    def number(self, depth, among="iu"):
        return self.value(self.any_kind(among), depth)

    def convertible(self, type_name, depth=2):
        """A value that a store or a cast turns into this type."""
        if type_name in REAL + COMPLEX:
            kind = "c" if type_name in COMPLEX else "f"
            return self.value(self.pick(kind, kind, "f", self.any_kind("iuf")), depth)
        if type_name == "boolean" or not self.interface.is_portable:
            return self.number(depth, "iufb")
        return self.number(depth, "iub")  # a float may be out of range

    def literal(self, kind):
        if kind == "i":
            return f"({self.pick(*EDGES if self.chance(0.25) else SMALL)})"
        if kind == "u":
            return self.pick(f"{self.pick(*UNSIGNED)}{self.literal('i')}", f"uint64({2**64 - 59})")
        if kind == "f":
            return f"{self.pick('', 'float32')}({self.pick(*FRACTIONS)})"
        return self.pick("True", "False") if kind == "b" else self.pick("1j", "(0.5 - 2j)")

    def leaf(self, kind):
        scope = self.scope
        names = [name for name, its in scope.variables * 2 + scope.constants if its == kind]
        if kind == "i":
            groups = scope.positions, scope.invariants, scope.counters, scope.counters
            names += [self.pick(*group) for group in groups if group]
        return self.pick(*names, lambda: self.literal(kind))

    def choice_among(self, kind, depth):
        x, y = self.value(kind, depth), self.value(kind, depth)
        helpers = [h for h in self.scope.helpers if h.results == kind]
        if helpers and (call := self.call(self.pick(*helpers), depth)):
            return call
        if kind == "i" and self.chance(0.3):
            y = f"{self.pick(*UNSIGNED[: 3 if self.interface.is_portable else 4])}({y})"
        cast = self.pick(*TYPES[kind])
        if kind in "iuf" and "8" not in cast and self.chance(0.1):  # Numba has no 8-bit selp
            return f"cuda.selp({self.condition(0)}, {cast}({x}), {cast}({y}))"
        return self.pick(
            lambda: f"({x} if {self.condition(depth)} else {y})",
            lambda: f"({x} if {self.condition(depth)} else {y})",
            lambda: f"({x} {self.pick('and', 'or')} {y})",
            lambda: f"({self.number(0)}, {x})[{self.pick(1, -1)}]",
            lambda: f"({cast}({x}), {cast}({y}))[{self.index('2', 0)}]",
        )

    def call(self, helper, depth):
        """None if no array here suits it, or if the kernel would run for too long."""
        rounds = self.scope.rounds * helper.rounds
        if rounds > MOST_ROUNDS:
            return None
        self.busiest = max(self.busiest, rounds)
        arguments = []
        for wanted in helper.parameters:
            is_array = isinstance(wanted, Array)
            arguments.append(self.array_like(wanted) if is_array else self.value(wanted, depth))
        return f"{helper.name}({', '.join(arguments)})" if all(arguments) else None

    def array_like(self, wanted):
        found = [
            array.at([":"] * len(array.shape)) if any(array.axes) else array.name
            for array in self.scope.arrays
            if (array.type, len(array.shape)) == (wanted.type, len(wanted.shape))
            and array.extents == "small"
            and array.is_writable >= wanted.is_writable
        ]
        return self.pick(*found) if found else None

    def neighbour(self):
        """An index that a thread moves over its surroundings."""
        scope = self.scope
        centre = self.pick(*scope.positions[:3] or ["0"]) if self.chance(0.85) else self.leaf("i")
        step = self.pick(*scope.counters * 4, "1", lambda: self.leaf("i"))
        return f"{typed(centre)} {self.pick('+', '+', '-')} {step}"

    def index(self, extent, depth=1):
        """An index in [-extent, extent)."""
        known = self.scope.valid_indices(extent)
        if known and self.chance(0.85):
            index = self.pick(*known)
            return self.pick(index, index, index, index, f"-1 - ({index})")
        if known or self.chance(0.25):
            return self.pick("0", "-1", f"{extent} - 1", f"{extent} // 2", f"-{extent}")
        return self.pick(
            lambda: f"{self.value('i', depth)} % {extent}",
            lambda: f"{self.leaf('i')} % {extent} - {extent}",
            lambda: f"{self.value('u', depth)} % uint64({extent})",
            lambda: f"({self.neighbour()} + {extent}) % {extent}",
            lambda: f"min(max({self.neighbour()}, 0), {extent} - 1)",
            lambda: f"max(min({self.neighbour()}, {extent} - 1), -{extent})",
        )

    def indices(self, array, depth=0):
        return [self.index(extent, depth) for extent in array.shape]

    def element(self, array, depth=0):
        indices = self.indices(array, depth)
        if len(array.axes) > 1 and not any(array.axes) and self.chance(0.15):
            return array.name + "".join(f"[{index}]" for index in indices)
        return array.at(indices)

    def load(self, kind, depth):
        arrays = self.scope.reachable_arrays()
        if not arrays:
            return self.leaf(kind)
        array = self.pick(*arrays, *[a for a in arrays if a.kind == kind] * 3)
        return self.converted(self.element(array, depth), array.kind, kind)

    def converted(self, text, source, kind):
        if source == kind:
            return text
        if source == "c":
            return self.converted(f"{text}.{self.pick('real', 'imag')}", "f", kind)
        if kind == "b":
            return f"({text} {self.pick(*RELATIONS)} {self.literal(source)})"
        if source == "f" and kind in "iu" and self.interface.is_portable:
            text = f"{self.pick('int', 'int32', 'round')}(min(max({text}, -2e9), 2e9))"
        elif source == "b" and kind in "fc":
            text = f"int8({text})"
        return f"{self.pick(*TYPES[kind])}({text})"

    def recast(self, kind, depth):
        source = self.any_kind()
        text = self.value(source, depth)
        if source == kind:
            return f"{self.pick(*TYPES[kind])}({text})"
        return self.converted(text, source, kind)

    def shift(self, text, depth):
        count = self.pick(1, 2, 5, 16, 31, 32, 33, 63, lambda: f"({self.value('i', depth)} & 63)")
        if not self.interface.is_portable and self.chance(0.5):
            count = self.pick(64, 100, lambda: f"uint8({self.number(depth)})")
        return f"({text} {self.pick('<<', '>>')} {count})"

    def divisor(self, depth):
        return self.pick(
            lambda: self.number(depth),
            lambda: self.pick(*self.scope.invariants or ["6"]),
            lambda: self.pick(*self.scope.invariants or ["-1"]),
            lambda: self.literal("i"),
            lambda: self.pick("3", "8", "-3", "-4"),
        )

    def signed(self, depth):
        x = typed(self.value("i", depth))
        return self.pick(
            lambda: f"({x} {self.pick(*'+-*')} {self.number(depth, 'iub')})",
            lambda: f"({self.number(depth)} {self.pick(*'+-*')} {x})",
            lambda: f"({x} {self.pick(*'&|^')} {self.number(depth)})",
            lambda: f"({x} {self.pick(*'&&|*+')} ({self.pick(*EDGES, *MASKS)}))",
            lambda: f"({x} {self.pick('//', '%')} {self.divisor(depth)})",
            lambda: self.shift(x, depth),
            lambda: self.recast("i", depth),
            lambda: f"{self.pick('min', 'max')}({x}, {self.value('i', depth)})",
            lambda: self.pick(
                f"(-{x})",
                f"(~{x})",
                f"abs({self.pick('int8', 'int32', 'int64')}({x}))",  # not int16: see differences.md
                f"({f'int16({x})' if self.interface.is_portable else x} ** {self.pick(2, 3)})",
                f"divmod(int64({x}), int64({self.divisor(0)}))[{self.pick(0, 1)}]",
                f"cuda.{self.pick('popc', 'clz')}({self.pick('int32', 'int64')}({x}))",
            ),
        )

    def unsigned(self, depth):
        x = self.value("u", depth)
        return self.pick(
            lambda: f"({x} {self.pick(*'+-*')} {self.value('u', depth)})",
            lambda: f"({x} {self.pick(*'&|^%', '//')} {self.value('u', depth)})",
            lambda: self.shift(x, depth),
            lambda: self.recast("u", depth),
            lambda: self.recast("u", depth),
            lambda: f"{self.pick('min', 'max')}({x}, {self.value('u', depth)})",
            lambda: self.pick(f"(-{x})", f"(~{x})", f"cuda.brev({self.pick(*UNSIGNED[2:])}({x}))"),
        )

    def real(self, depth):
        x = self.value("f", depth)
        operators = "+-" if self.interface.may_fuse else "+-+**/"
        if not self.interface.is_portable:
            operators = *operators, "%", "//"
        return self.pick(
            lambda: f"({x} {self.pick(*operators)} {self.value('f', depth)})",
            lambda: f"({x} {self.pick(*operators)} {self.value('f', depth)})",
            lambda: f"({self.number(depth, 'iuf')} {self.pick(*operators)} {x})",
            lambda: self.recast("f", depth),
            lambda: f"{self.pick('min', 'max')}({x}, {self.number(depth, 'if')})",
            lambda: self.pick(
                f"(-{x})",
                f"abs({x})",
                f"math.sqrt(abs({x}))",
                f"math.{self.pick('floor', 'ceil', 'trunc', 'fabs')}({x})",
                f"math.copysign({x}, float32({self.leaf('i')}))",  # a NaN's sign is left open
                f"cuda.fma({x}, {self.leaf('f')}, {self.leaf('f')})",
                f"({self.leaf('i')} / {self.divisor(0)})",
            ),
        )

    def complex(self, depth):
        z, operators = self.value("c", depth), "+-" if self.interface.may_fuse else "+-*"
        return self.pick(
            lambda: f"({z} {self.pick(*operators)} {self.value(self.pick(*'ccfi'), depth)})",
            lambda: f"complex({self.value('f', depth)}, {self.value('f', depth)})",
            lambda: self.recast("c", depth),
            lambda: self.pick(f"(-{z})", f"{z}.conjugate()"),
        )

    def comparison(self, depth):
        kind = self.any_kind("iuf")
        x, y = self.value(kind, depth), self.value(kind, depth)
        if self.chance(0.25):  # Numba compares a uint64 with a signed integer inexactly
            narrow = SIGNED + UNSIGNED[: 3 if self.interface.is_portable else 4]
            y = f"{self.pick(*UNSIGNED if kind == 'u' else narrow)}({self.number(depth)})"
        return f"({x} {self.pick(*RELATIONS)} {y})"

    def condition(self, depth=1):
        relation, limits = self.pick(*RELATIONS), self.scope.invariants or ["3"]
        if depth > 0 and self.chance(0.3):
            x, y = self.condition(depth - 1), self.value("b", depth - 1)
            operator = self.pick("and", "or", "and not", "or not", "&", "|", "^", "==")
            return f"({x} {operator} {y})"
        return self.pick(
            lambda: self.comparison(depth),
            lambda: self.comparison(depth),
            lambda: f"({self.neighbour()} {relation} {self.pick(*limits)})",
            lambda: f"({self.value('i', depth)} & {self.pick(1, 2, 3, 4)} == 0)",
            lambda: self.pick(
                f"({self.leaf('i')} {relation} {self.leaf('i')} <= {self.pick(*limits)})",
                f"math.{self.pick('isnan', 'isinf', 'isfinite')}({self.leaf('f')})",
                f"(not {self.leaf(self.any_kind())})",
                f"(int64({self.leaf('i')}) in (0, 3, -1))",
            ),
        )

    def rough(self, type_name):
        """A value whose relative error is small, however it is rounded or fused."""
        x, y, z = (f"{type_name}({self.number(1, 'iuf')})" for _ in range(3))
        if self.interface.may_fuse and self.chance(0.7):
            return f"abs({x}) * abs({y}) + abs({z})"
        return self.pick(
            f"math.{self.pick(*TRANSCENDENTALS)}({x})",
            f"math.{self.pick(*TRANSCENDENTALS)}({x})",
            f"math.{self.pick('atan2', 'pow')}({x}, {y})",
        )
