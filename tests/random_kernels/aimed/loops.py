"""Kernels around a loop that reads values which many points share."""

from random_kernels.aimed.frame import NUMBERS, Frame, Place
from random_kernels.interface import REAL, kind_of

TABLE_LENGTHS = 0, 1, 5, 31, 32, 33, 40, 64, 65, 100
TABLE_TYPES = *REAL * 3, "int32", "int64", "uint32", "uint8", "int8"


class Pairs(Frame):
    """For `tile`: products of matrices, distances, nearest neighbours."""

    AXES = 2, 2, 2, 2, 2, 3

    def point(self):
        self.interface.most_threads = 10000
        self.usual_type = self.pick(*NUMBERS)
        size, out = self.length(0, 1, 3, 8, 15, 16, 17, 32, 37), self.own("owned")
        *batch, first, second = self.own_axes()
        sides = [[*batch, first], [*batch[: self.pick(0, 1)], second]]
        if self.chance(0.2):
            sides.append(self.pick([], [first], [first, second]))
        inputs = [self.along(side, size) for side in sides]
        self.perhaps_leave(0.08, out.operand())
        total = self.variable(self.any_type(NUMBERS))
        if self.chance(0.15):
            self.fold(total, [out.operand()])
        best = self.variable("int32") if self.chance(0.25) else None
        m = self.extent(size)
        others = f"1, {m}", f"0, {m}, 2", f"{m} - 1, -1, -1", f"min({m}, x)", f"{m} - 1"
        with self.counting(self.usually(m, 0.3, *others)) as k:
            term = self.term([place.operand(k) for place in inputs], total.kind)
            self.perhaps_leave(0.06, term)
            if best:
                self.line(f"d = {total.type}({term[0]})")
                with self.block(f"if d {self.pick('<', '<=', '>')} {total.name}:"):
                    self.line(f"{total.name}, {best.name} = d, {k}")
            elif self.misses(0.08):
                self.put(out, [term], updates=1)
            else:
                with self.perhaps_under(0.08, term):
                    self.fold(total, [term])
        with self.perhaps_under(0.1, total.operand()):
            self.put(out, [total.operand()])
        if best:
            self.put(self.own("result", "int32"), [best.operand()], updates=0)

    def along(self, axes, size):
        axes = list(axes)
        axes.insert(self.pick(len(axes), max(len(axes) - 1, 0)), ("{0}", size))
        return self.place("input", self.any_type(NUMBERS), axes)

    def term(self, operands, kind):
        a, b, *more = (self.converted(*operand, kind) for operand in operands)
        text = self.pick(
            *[f"{a} * {b}"] * 3,
            f"max({a}, {b}) - min({a}, {b})" if kind == "u" else f"abs({a} - {b})",
            f"({a} - {b}) * ({a} - {b})",
            f"{a} + {b}",
            f"({a} + {a}) * {b}",
            f"({a} if {a} > {b} else {b})",
        )
        return f"({' + '.join([text, *more])})", kind


class Tables(Frame):
    """For `share-work`: a loop with costly parts that are the same for all threads."""

    AXES, SERIAL_SHARE = (1, 1, 1, 2, 2, 3), 0.08

    def point(self):
        interface = self.interface
        interface.most_threads = 600
        self.size = self.pick(7, 32, 50) if self.chance(0.1) else self.length(*TABLE_LENGTHS)
        role = "owned" if interface.is_serial else "input"
        self.tables = [
            self.place(role, self.any_type(TABLE_TYPES), [("{0}", self.size)])
            for _ in range(self.pick(1, 2, 2))
        ]
        self.waits_in_loop = False
        if not interface.is_serial and self.chance(0.15):
            self.add_barriers()
        self.seen = self.loaded(self.own("input", self.any_type(NUMBERS)).operand())
        self.totals = [self.variable(self.any_type(NUMBERS)) for _ in range(self.pick(1, 1, 2))]
        self.perhaps_leave(0.3, self.seen)
        for _ in range(self.pick(1, 1, 1, 2)):
            with self.perhaps_under(0 if self.waits_in_loop else 0.15, self.seen):
                self.loop(self.pick(0, 0, 0, 0, 1))
        self.keep_variables()

    def add_barriers(self):
        self.interface.cooperates, self.has_function = True, False
        if self.chance(0.5):  # every thread then runs every iteration
            self.form, self.scope.exits = "none", []
            self.waits_in_loop = self.scope.is_uniform = True
            return
        self.form, self.scope.exits = self.pick("if", "return"), ["return"]
        table = self.tables[0]
        self.preamble = [
            f"copied = cuda.shared.array({max(TABLE_LENGTHS)}, {table.type})",
            "if cuda.threadIdx.y == 0 and cuda.threadIdx.z == 0:",
            f"    for k in range(cuda.threadIdx.x, {self.extent(self.size)}, cuda.blockDim.x):",
            f"        copied[k] = {table.at('k')}",
            "cuda.syncthreads()",
        ]
        self.tables.append(Place("copied", table.type, "[{0}]"))

    def loop(self, nested, outer=()):
        m, x = self.extent(self.size), self.pick(*self.positions)
        ranges = [m] * 8 + [f"1, {m}", f"5, {m}", f"0, {m}, 2", f"2, {m}, 3", f"{m} - 1, -1, -1"]
        ranges += [f"{m} + 40", f"{m} - 1, 0, -2"]
        if not self.waits_in_loop and self.misses(0.7):
            ranges += [f"min({m}, {x})", f"{x} % 3, {m}", f"{m} - {x} % 2"]
        bounds = self.pick(*ranges, *(f"{k}, {m}" for k in outer))
        if nested or (outer and self.chance(0.2)):
            bounds = f"min({m}, {self.pick(2, 3, 5)})"
        with self.counting(bounds, self.waits_in_loop) as k:
            if bounds.endswith("+ 40"):  # the tables end first
                with self.block(f"if {k} >= {m}:"):
                    self.line(self.pick("break", "continue"))
            self.perhaps_leave(0.15, self.pick(self.seen, self.totals[0].operand()))
            self.perhaps_leave(0.15, self.tables[0].operand(k))
            for _ in range(self.pick(1, 1, 2)):
                self.use(self.costly([k, k, *outer]), k)
            if self.interface.is_serial:
                index = self.pick(k, f"({k} + 1) % {m}")
                self.put(self.tables[0], [self.totals[0].operand()], index)
            if self.waits_in_loop and self.chance(0.7):
                self.line("cuda.syncthreads()")
            if nested:
                self.loop(nested - 1, [*outer, k])

    def use(self, shared, k):
        total = self.pick(*self.totals)
        if self.chance(0.5):
            shared = self.loaded(shared)
            self.perhaps_leave(0.08, shared)
        with self.perhaps_under(0.2, self.pick(self.seen, self.tables[-1].operand(k))):
            self.fold(total, [shared, self.seen] if self.chance(0.85) else [shared])

    def costly(self, counters):
        table, other = self.pick(*self.tables), self.pick(*self.tables)
        k = self.pick(*counters)
        w, u = table.at(k), other.at(self.pick(*counters, f"-1 - {k}"))
        if table.kind != "f" and self.chance(0.7):
            divisor = self.converted(u, other.kind, table.kind)
            text = self.pick(f"{w} // {divisor}", f"{w} % {divisor}", f"1000003 // int64({w})")
            type_name = self.pick(table.type, "int32", "int64", "uint8")
            return f"{type_name}({text})", kind_of(type_name)
        w = w if table.kind == "f" else f"{self.pick(*REAL)}({w})"
        text = self.pick(f"1 / {w}", f"math.sqrt(abs({w}))", f"{u} / {w}", f"{w} / ({k} + 1)")
        if self.chance(0.5):
            self.interface.is_transcendental = True
            function = self.pick("cos", "cos", "sin", "tanh", "atan")
            text = self.pick(
                *[f"math.{function}({w})"] * 3,
                f"abs({w}) ** 2.5",
                f"math.exp(-abs({w}))",
                f"math.log(abs({w}) + {k} + 1)",
                f"math.cos({w} * {self.converted(*self.seen, 'f')})",  # which is not shared
            )
        return self.pick(
            *[(f"({text})", "f")] * 4, (f"float32({text})", "f"), (f"({text} > 0.5)", "b")
        )
