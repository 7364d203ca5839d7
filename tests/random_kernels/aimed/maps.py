"""Kernels that store an element or two for each point: for `packets` and for the launch's shape."""

from itertools import product

from random_kernels.aimed.frame import Frame, Place

NARROW = "uint8", "uint8", "uint8", "int8", "uint16", "int16", "float32"


class Map(Frame):
    AXES, SERIAL_SHARE = (1, 1, 1, 2, 2, 3), 0.15

    def point(self):
        if self.interface.is_serial:
            return self.recurrence()
        out = self.place("owned", self.any_type(), self.moved_axes(0.15))
        operands = [self.source().operand() for _ in range(self.pick(1, 1, 2, 3))]
        if self.chance(0.25):
            operands.append(self.mirror_of(out).operand())
        if self.chance(0.3):
            operands.append((self.declare("scalar", out.type, ()), out.kind))
        if self.chance(0.5):
            operands[0] = self.loaded(operands[0])
        self.perhaps_leave(0.06, operands[0])
        self.interface.may_repeat = self.chance(0.4) and not self.own_register
        with self.perhaps_under(0.1, operands[0]):
            self.put(out, operands, updates=0 if self.interface.may_repeat else 0.4)
        if not self.interface.may_repeat and self.chance(0.5):
            again = self.pick(out, lambda: self.own("owned"), lambda: self.own("owned"))
            self.put(again, [self.pick(out.operand(), *operands), self.pick(*operands)])

    def moved_axes(self, probability):
        """Each point still has an element of its own."""
        axes = self.own_axes()
        if self.chance(probability / 3) or self.misses(probability):
            at = self.pick(-1, -1, 0)
            x, n = axes[at]
            shift = self.pick(1, 2, 3, 5)
            axes[at] = self.pick(
                (f"{x} + {shift}", f"{n} + {shift}"),
                (x, f"{n} + {shift}"),
                (f"{x} - 1", n),
                (f"-1 - {x}", n),
                (f"2 * {x}", f"2 * {n}"),
                lambda: (f"{self.extent(n)} - 1 - {x}", n),
            )
        return axes

    def source(self):
        axes = self.moved_axes(0.3)
        if self.misses(0.4):
            size = self.length(1, 5, 256)
            axes = self.pick(
                axes[::-1],
                axes[:1],
                axes[-1:],
                [(self.pick("0", "-1"), size)],
                [*axes, (self.pick("0", "2"), "3")],
                lambda: [(self.looked_up(size, self.own_axes()), size)],
            )
        return self.place("input", self.any_type(), axes)

    def recurrence(self):
        """One thread walks all the points, and sees what it stored at earlier ones."""
        self.margins, out = (1, 1), self.own("owned")
        near = [x + self.pick(" - 1", " - 1", " + 1", "") for x in self.order]
        neighbour = f"out[{', '.join(near)}]", out.kind
        self.put(out, [neighbour, self.pick(("1", "i"), lambda: self.source().operand())])


class Grid(Map):
    AXES, FORMS = (2, 2, 3), (*Map.FORMS, "none", "none")


class Stencil(Frame):
    AXES, FORMS = (1, 2, 2), ("if", "return")

    def point(self):
        self.usual_type = self.pick(*NARROW)
        out, self.image = self.own("owned"), self.own("input")
        self.radius = radius = self.pick(1, 1, 2) if len(self.order) == 1 else 1
        self.border = self.usually("margin", 0.6, "else", "clamp", "wrap")
        self.interface.may_repeat = not self.own_register
        if self.border == "margin":
            self.margins = radius, radius
        if self.border != "else":
            return self.gather(out)
        tests = (f"{radius} <= {x} < {self.extent(n)} - {radius}" for x, n in self.own_axes())
        with self.block(f"if {' and '.join(tests)}:"):
            self.gather(out)
        with self.block("else:"):
            self.put(out, [self.pick(self.image.operand(), ("0", "i"))], updates=0)

    def gather(self, out):
        operands = self.pick(self.spelled_out, self.summed, self.summed, self.ranked)
        self.put(out, operands, updates=0)

    def near(self, steps):
        indices = []
        for (x, n), step in zip(self.own_axes(), steps, strict=True):
            index = f"{x} + {step}"
            if self.border == "clamp":
                index = f"min(max({index}, 0), {self.extent(n)} - 1)"
            indices.append(f"({index}) % {self.extent(n)}" if self.border == "wrap" else index)
        return f"{self.image.name}[{', '.join(indices)}]", self.image.kind

    def spelled_out(self):
        steps = list(product(range(-self.radius, self.radius + 1), repeat=len(self.order)))
        return [self.near(each) for each in self.sample(steps, self.randint(2, min(len(steps), 5)))]

    def visit(self, action, steps=(), slot="0"):
        """Loops over the window. The action takes each element, and its number."""
        if len(steps) == len(self.order):
            return action(self.near(steps), slot)
        radius, side = self.radius, 2 * self.radius + 1
        is_centred = self.chance(0.6)
        with self.counting(f"-{radius}, {radius + 1}" if is_centred else side) as k:
            step, offset = (k, f"{k} + {radius}") if is_centred else (f"{k} - {radius}", k)
            slot = f"({slot}) * {side} + {offset}" if steps else offset
            return self.visit(action, (*steps, step), slot)

    def window_size(self):
        return (2 * self.radius + 1) ** len(self.order)

    def summed(self):
        total = self.variable(self.pick("int32", "int64", "float32", self.image.type))
        axes = [("{0}", self.window_size())]
        weights = [self.place("input", self.any_type(), axes)] if self.chance(0.4) else []
        self.visit(lambda near, slot: self.fold(total, [near, *(w.operand(slot) for w in weights)]))
        return [total.operand()]

    def ranked(self):
        """Sorts the window in a local array, in whole or in part."""
        size, type_name = self.window_size(), self.any_type(NARROW)
        kept = Place(
            self.named(f"cuda.local.array({size}, {type_name})", "kept"), type_name, "[{}]"
        )
        self.visit(lambda near, slot: self.put(kept, [near], slot, updates=0.1))
        with self.counting(self.pick(1, 2, 3)), self.counting(size - 1) as k:
            left, right = kept.at(k), kept.at(f"{k} + 1")
            if self.chance(0.5):
                self.line(f"{left}, {right} = min({left}, {right}), max({left}, {right})")
            else:
                with self.block(f"if {left} > {right}:"):
                    self.line(f"{left}, {right} = {right}, {left}")
        return [kept.operand(self.pick(size // 2, size // 2, -1, f"x % {size}"))]
