"""Kernels in which each point has a row of its own, long or of a few columns."""

from dataclasses import replace

from random_kernels.aimed.frame import NUMBERS, Frame, Place
from random_kernels.interface import COMPLEX

ROW_LENGTHS = 0, 1, 3, 4, 8, 16, 31, 32, 32, 33, 64, 70, 130, 300


class RowFrame(Frame):
    def __init__(self, seed):
        super().__init__(seed)
        self.usual_form = self.pick(*["plain"] * 8, "flat", "looked up")

    def row(self, role, size, spare):
        """A row with `size` elements, and at times `spare` more."""
        type_name, axes = self.any_type(), self.own_axes()
        (x, n), column = axes[0], ("{0}", f"{size} + {spare}" if self.chance(0.25) else size)
        form = self.usually(
            self.usual_form, 0.35, "flat", "looked up", "column", "skewed", "chained"
        )
        if form == "flat":
            return self.flat_row(role, type_name, size)
        if form == "looked up":
            contents = self.pick("permutation", "indices" if role == "input" else "permutation")
            axes[0] = self.looked_up(n, axes[:1], contents), n
        if form == "skewed":
            axes[0] = f"({x} + {{0}}) % {self.extent(n)}", n
        place = self.place(
            role, type_name, [column, *axes] if form == "column" else [*axes, column]
        )
        owner = ", ".join(index for index, _ in axes)
        if form == "chained":
            place = replace(place, subscript=f"[{owner}][{{0}}]")
        row = f"[:, {owner}]" if form == "column" else f"[{owner}{self.pick('', ', :')}]"
        return place if form == "skewed" else replace(place, row=row)

    def flat_row(self, role, type_name, size):
        (number, count), *others = self.own_axes()
        for x, n in others:
            number, count = f"({number} * {self.extent(n)} + {x})", f"{count} * {n}"
        start = f"{number} * {self.extent(size)}"
        place = self.place(role, type_name, [(f"{start} + {{0}}", f"{count} * {size}")])
        return replace(place, row=f"[{start} : {start} + {self.extent(size)}]")

    def perhaps_viewed(self, place):
        if not (place.row and self.chance(0.15)):
            return place
        return Place(self.named(place.name + place.row, "row"), place.type, "[{0}]", "[:]")


class Rows(RowFrame):
    """For `stage-rows`."""

    AXES = *[1] * 7, 2

    def point(self):
        self.interface.most_threads = 400
        self.size = self.pick(3, 8, 33, 64) if self.chance(0.12) else self.length(*ROW_LENGTHS)
        spare = self.pick(1, 3, 4)
        written = [self.row("owned", self.size, spare) for _ in range(self.pick(0, 1, 1, 1, 2))]
        count = self.pick(1, 1, 2, 0 if written else 1)
        read = [self.row("input", self.size, spare) for _ in range(count)]
        if written and self.chance(0.2):
            read.append(self.mirror_of(written[0]))
        if self.chance(0.15):  # one row for all the points
            read.append(self.place("input", self.any_type(), [("{0}", self.size)]))
        self.written = [self.perhaps_viewed(place) for place in written]
        self.rows = [self.perhaps_viewed(place) for place in read] + self.written
        self.totals = [self.variable(self.any_type(NUMBERS)) for _ in range(self.pick(1, 1, 2))]
        for _ in range(self.pick(1, 1, 1, 2, 2, 3)):
            self.perhaps_leave(0.06, self.totals[0].operand())
            if self.misses(0.25):
                self.touch_ends()
            with self.perhaps_under(0.06, self.totals[0].operand()):
                self.pick(*[self.walk] * 6, self.iterate)
        self.keep_variables()

    def touch_ends(self):
        m = self.extent(self.size)
        with self.block(f"if {m} > 0:"):
            self.step(["0", f"{m} - 1", f"{m} // 2"])

    def walk(self):
        m, x = self.extent(self.size), self.pick(*self.positions)
        bounds, shifts = self.usually(
            self.pick(*[(m, [])] * 4, (f"1, {m}", [" - 1"])),
            0.6,
            (f"{m} - 1", [" + 1"]),
            (f"1, {m} - 1", [" - 1", " + 1"]),
            (f"{self.pick(2, 3, 4, 5)}, {m}", [" - 2"]),
            (f"{m} - 1, -1, -1", []),
            (f"{m} - 2, -1, -1", [" + 1"]),
            (f"0, {m} - 1, 2", [" + 1"]),
            (self.pick(f"{x} % 5, {m}", f"min({m}, {x})", f"{m} // 2"), []),
        )
        with self.counting(bounds) as k:
            others = [k + shift for shift in shifts] + [f"{m} - 1 - {k}"] * self.chance(0.15)
            for _ in range(self.pick(1, 1, 2, 2, 3)):
                self.perhaps_leave(0.08, self.pick(*self.rows).operand(k))
                self.step([k, k, *others])
            if self.written and shifts and self.chance(0.5):  # a running total, in memory
                out = self.pick(*self.written)
                self.put(out, [out.operand(others[0]), self.pick(*self.rows).operand(k)], k, 0)

    def step(self, indices):
        count = self.pick(1, 1, 2)
        operands = [self.pick(*self.rows).operand(self.pick(*indices)) for _ in range(count)]
        total = self.pick(*self.totals)
        with self.perhaps_under(0.15, operands[0]):
            if self.written and self.chance(0.6):
                operands += [total.operand()] * self.chance(0.4)
                self.put(self.pick(*self.written), operands, self.pick(*indices))
            else:
                self.fold(total, operands)

    def iterate(self):
        rows = [place for place in self.rows if place.row]
        if not rows:
            return self.walk()
        place, v, k = self.pick(*rows), self.fresh("v"), self.fresh("k")
        row, has_index = place.name + place.row, self.chance(0.4)
        head = f"{v} in {row}{self.pick('', '', '', '[1:]', '[::-1]')}"
        if has_index:
            head = f"{k}, {v} in enumerate({row}[: {self.extent(self.size)}])"
        with self.loop_block(f"for {head}:"):
            self.perhaps_leave(0.15, (v, place.kind))
            if has_index:
                self.step([k])
            self.fold(self.pick(*self.totals), [(v, place.kind)])


class Structs(RowFrame):
    """For `stage-structs`."""

    AXES = 1, 1, 1, 2, 2, 3

    def point(self):
        self.interface.most_threads = 1500
        if self.chance(0.12):
            self.usual_type = self.pick(*COMPLEX)
        self.width = self.pick(2, 3, 3, 3, 4, 4, 5, 6, 9, 16)
        spare = self.length(0, 0, 1, 2, 5)
        is_record = self.width < 9 and self.chance(0.12)
        written = [self.record() if is_record else self.row("owned", self.width, spare)]
        if not is_record and self.chance(0.25):
            written.append(self.row("owned", self.width, spare))
        self.read = [self.perhaps_viewed(self.row("input", self.width, spare))]
        if self.chance(0.2):
            self.read.append(self.mirror_of(written[0]))
        self.seen = [self.loaded(self.own("input").operand())]
        self.perhaps_leave(0.15, self.seen[0])
        for out in map(self.perhaps_viewed, written):
            ways = [self.at_once, self.one_by_one, self.one_by_one] * (self.width < 16)
            ways += [self.in_a_loop] * 3 * (not is_record)
            for _ in range(self.pick(1, 1, 1, 2)):
                with self.perhaps_under(0.1, self.seen[0]):
                    self.choice(ways)(out)
        if self.chance(0.25):
            self.put(self.own("result"), [written[0].operand(self.randrange(self.width))])

    def record(self):
        self.interface.is_portable = False  # numba_builds.py passes no records
        type_name, axes = self.any_type(NUMBERS), self.own_axes()
        sizes = [*(size for _, size in axes), self.width]
        name = self.declare("owned", type_name, sizes, layout="C", is_record=True)
        return Place(name, type_name, f"[{', '.join(self.order)}]" + self.pick(".f{0}", "['f{0}']"))

    def columns(self):
        columns = list(range(self.width))
        if self.misses(0.3):
            columns.remove(self.pick(*columns))
        return self.sample(columns, len(columns)) if self.chance(0.2) else columns

    def operands(self, out, column):
        """They differ from column to column."""
        found = [self.pick(self.pick(*self.read).operand(column), (f"({column} + x)", "i"))]
        if self.misses(0.15):
            found.append(out.operand(self.randrange(self.width)))
        return found + self.seen * self.chance(0.5)

    def at_once(self, out):
        columns = self.columns()
        values = (self.mix(self.operands(out, column), out.kind) for column in columns)
        self.line(f"{', '.join(map(out.at, columns))} = {', '.join(values)}")

    def one_by_one(self, out):
        columns, updates = self.columns(), self.pick(0, 0, 0.3, 1)
        for column in columns + [self.pick(*columns)] * self.misses(0.3):
            self.perhaps_leave(0.04, self.seen[0])
            with self.perhaps_under(0.07, self.seen[0]):
                self.put(out, self.operands(out, column), column, updates)

    def in_a_loop(self, out):
        if out.row and self.chance(0.1):
            self.line(f"{out.name}{out.row}[:] = {out.type}({self.mix(self.seen, out.kind)})")
        width = self.width
        others = f"1, {width}", f"{width} - 1, -1, -1", f"0, {width}, 2", f"x % {width + 1}"
        with self.counting(self.usually(width, 0.35, *others)) as q:
            self.perhaps_leave(0.08, self.read[0].operand(q))
            with self.perhaps_under(0.1, self.read[0].operand(q)):
                self.put(out, self.operands(out, q), q, updates=0.35)
