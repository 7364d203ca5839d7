"""What the patterns share: the ways to find a thread's point, to guard it, and to reach arrays.

A pattern writes the work of one point (x, y, z), and declares arrays as it needs them. Their sizes
are expressions in named extents, to which each launch gives values: nx, ny and nz for the points,
and the pattern's own. A point writes only elements that no other point touches.

A *near miss* is a choice that may rule a schedule out. A kernel has dozens of chances of one, so
half of the kernels pass up nearly all of them, or few would get their schedule.
"""

from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

from random_kernels.interface import (
    ANY_TYPE,
    POSITIONS,
    TYPES,
    AimedInterface,
    Parameter,
    kind_of,
)
from random_kernels.statements import HEAD, UPDATES, Statements

NUMBERS = "float32", "float32", "float32", "float64", "int32", "int32", "int64", "uint8", "int16"
INDICES = (
    "cuda.blockIdx.{0} * cuda.blockDim.{0} + cuda.threadIdx.{0}",
    "cuda.threadIdx.{0} + cuda.blockDim.{0} * cuda.blockIdx.{0}",
)
INTERLEAVED_INDEX = "cuda.threadIdx.{0} * cuda.gridDim.{0} + cuda.blockIdx.{0}"


@dataclass(frozen=True)
class Place:
    """An element, or a row of them."""

    name: str
    type: str
    subscript: str  # with {0} for the index along a row
    row: str = ""  # the subscript that gives all of that row, if any does

    @property
    def kind(self):
        return kind_of(self.type)

    def at(self, index=""):
        return self.name + self.subscript.format(index)

    def operand(self, index=""):
        return self.at(index), self.kind


class Frame(Statements):
    AXES = 1, 1, 2, 3
    FORMS = *["if"] * 4, *["return"] * 4, "none"  # of the guard; or "stride" for grid-stride loops
    SERIAL_SHARE = 0  # of kernels that are only for one thread alone

    def __init__(self, seed):
        super().__init__(AimedInterface(seed))
        interface = self.interface
        self.miss_factor = self.pick(0.1, 0.1, 1, 1.5)
        self.positions = interface.positions = POSITIONS[: self.pick(*self.AXES)]
        self.order = self.pick(
            self.positions, self.positions[::-1], self.sample(self.positions, len(self.positions))
        )
        interface.is_serial = self.misses(self.SERIAL_SHARE)
        self.form = "stride" if interface.is_serial or self.misses(0.2) else self.pick(*self.FORMS)
        self.has_function = self.chance(0.15)
        self.margins = self.usually((0, 0), 0.25, (1, 0), (1, 1), (3, 0))  # idle points at ends
        self.usual_type, self.spellings, self.preamble = self.pick(*NUMBERS, *ANY_TYPE[::3]), {}, []
        self.own_register = self.misses(0.15) and self.register()
        self.scope.positions += self.positions
        self.scope.exits = ["return"]
        if self.form == "stride" and not self.has_function:
            self.scope.exits = [self.pick("continue", "continue", "return", "break")]

    def point(self):
        """Writes the work of one point."""
        raise NotImplementedError

    def misses(self, probability):
        return self.chance(probability * self.miss_factor)

    def usually(self, usual, probability, *near_misses):
        return self.pick(*near_misses) if self.misses(probability) else usual

    # Parameters

    def any_type(self, among=ANY_TYPE):
        is_usual = self.usual_type in among and self.chance(0.75)
        return self.usual_type if is_usual else self.pick(*among)

    def declare(self, role, type_name, sizes, **fields):
        """Returns the name. A launch may lay `mirror` over the first owned array, `out`."""
        is_first = role == "owned" and not self.interface.having("owned")
        name = "out" if is_first else self.fresh({"input": "a"}.get(role, role))
        layout = self.usually(self.pick(*"ACC"), 0.12 * (len(sizes) > 1), "F")
        fields = {"layout": layout, "sizes": tuple(map(str, sizes)), **fields}
        parameter = Parameter(name, role, type_name, (None,) * len(sizes), **fields)
        self.interface.parameters.append(parameter)
        return name

    def length(self, *choices):
        """A new extent, which each launch draws from these."""
        name = self.fresh("m")
        self.interface.lengths[name] = choices
        return name

    def extent(self, size):
        """The kernel's text for an extent, which is mostly the same throughout."""
        if str(size).isdigit():
            return str(size)
        if size not in self.spellings or self.misses(0.08):
            shapes = [
                f"{p.name}.shape[{axis}]" if axis or self.chance(0.8) else f"len({p.name})"
                for p in self.interface.parameters
                for axis, its in enumerate(p.sizes)
                if its == size and not p.is_record
            ]
            self.spellings[size] = self.pick(*shapes) if shapes and self.chance(0.7) else size
        if self.spellings[size] == size and size not in (p.name for p in self.interface.parameters):
            self.interface.parameters.append(Parameter(size, "extent", self.pick("int32", "int64")))
        return self.spellings[size]

    def own_axes(self):
        """(index, size) for each axis of an array with an element for each point."""
        return [(position, f"n{position}") for position in self.order]

    def place(self, role, type_name, axes, **fields):
        name = self.declare(role, type_name, [size for _, size in axes], **fields)
        return Place(name, type_name, f"[{', '.join(index for index, _ in axes)}]")

    def own(self, role, type_name=None, **fields):
        return self.place(role, type_name or self.any_type(), self.own_axes(), **fields)

    def mirror_of(self, out):
        (model,) = (p for p in self.interface.parameters if p.name == "out")
        self.interface.parameters.append(replace(model, name="mirror", role="mirror"))
        return replace(out, name="mirror")

    def looked_up(self, size, axes, contents="indices"):
        """An index below `size` that is read from a table."""
        type_name = self.pick("int32", "int64")
        return self.place("input", type_name, axes, contents=contents, limit=size, layout="C").at()

    # Values

    def register(self):
        name = self.pick("threadIdx", "threadIdx", "blockIdx", "blockDim", "gridDim")
        return f"cuda.{name}.{self.pick(*self.positions)}"

    def loaded(self, operand):
        """Names a value, which later expressions may then use."""
        text, kind = operand
        self.scope.constants.append((self.named(text, "v"), kind))
        return self.scope.constants[-1]

    def mix(self, operands, kind):
        """A value that depends on all the operands, each (text, kind)."""
        extras = [(self.own_register, "i")] * bool(self.own_register)
        extras += [(self.pick(*self.positions), "i")] * self.chance(0.1)
        text, *others = (self.converted(*operand, kind) for operand in [*operands, *extras])
        if self.chance(0.3):
            others.append(self.value(kind, self.pick(0, 1)))
        for other in others:
            text = f"({text} {self.pick(*UPDATES[kind], *'*' * (kind == 'f'))} {other})"
        return text

    def put(self, place, operands, index="", updates=0.25):
        operator = self.pick(*UPDATES[place.kind][:2]) if self.chance(updates) else ""
        self.line(f"{place.at(index)} {operator}= {self.mix(operands, place.kind)}")

    def test(self, operand, is_rare=False):
        """A condition on this value or on the point, which holds now and then."""
        text, kind = operand
        text += ".real" * (kind == "c")
        on_value = f"int64({text}) & {self.pick(15, 31) if is_rare else self.pick(1, 3)} == 1"
        if kind in "fc":
            on_value = f"0 < {text} < 0.4" if is_rare else f"{text} > 0"
        on_point = f"{self.pick(*self.positions)} % {self.pick(2, 3, 7, 40)} == 1"
        return self.pick(on_value, on_value, on_value, on_point, lambda: self.condition(0))

    def perhaps_under(self, probability, operand):
        is_tested = self.misses(probability)
        return self.block(f"if {self.test(operand)}:") if is_tested else nullcontext()

    def perhaps_leave(self, probability, operand):
        if self.scope.exits and self.misses(probability):
            with self.block(f"if {self.test(operand, is_rare=True)}:"):
                self.line(self.pick(*self.scope.exits))

    def variable(self, type_name):
        name = self.named(f"{type_name}({self.pick(0, 0, 1, 7)})", "s")
        self.scope.variables.append((name, kind_of(type_name)))
        return Place(name, type_name, "")

    def fold(self, total, operands):
        """Takes the operands into a variable, in a way that may depend on their order."""
        name, kind, term = total.name, total.kind, self.mix(operands, total.kind)
        steps = [f"{name} {UPDATES[kind][0]} {term}"] * 3
        if kind in "iuf":
            steps.append(f"{self.pick('min', 'max')}({name}, {term})")
            steps.append(f"{name} * {total.type}({0.5 if kind == 'f' else 3}) + {term}")
        self.line(f"{name} = {self.pick('', total.type)}({self.pick(*steps)})")

    def keep_variables(self):
        for name, kind in self.scope.variables:
            type_name = self.pick(*TYPES[kind][-2:])
            self.line(f"{self.own('result', type_name).at()} = {name}")

    @contextmanager
    def counting(self, bounds, is_uniform=False):
        k = self.fresh("k")
        with self.loop_block(f"for {k} in range({bounds}):", k, is_uniform):
            yield k

    # The kernel around the point

    def program(self):
        interface = self.interface
        self.point()
        work, self.lines = self.lines, [HEAD]
        interface.coverage = {"none": "unguarded", "stride": "strided"}.get(self.form, "guarded")
        is_bounded = self.form != "none"
        extents = {x: self.extent(f"n{x}") for x in self.positions if is_bounded}
        self.shuffle(interface.parameters)
        names = [p.name for p in interface.parameters]
        if self.has_function:
            call = f"{interface.name}_point({', '.join([*self.positions, *names])})"
            self.lines += ["@cuda.jit(device=True)", f"def {call}:", *indented(work, 1)]
            work = [call]
        signature = interface.signature()
        if any(p.is_record for p in interface.parameters):
            self.lines += ["from numba import from_dtype, void", f"@cuda.jit({signature})"]
        else:
            self.line(f'@cuda.jit("{signature}")')
        self.line(f"def {interface.name}({', '.join(names)}):")
        self.depth = 1
        self.find_point()
        self.lines += indented(self.preamble, 1)
        if is_bounded:
            {"if": self.enter, "return": self.turn_back, "stride": self.stride}[self.form](extents)
        return "\n".join(self.lines + indented(work, self.depth)) + "\n"

    def open(self, head):
        self.line(head)
        self.depth += 1

    def find_point(self):
        names = [x + "0" * (self.form == "stride") for x in self.positions]
        if self.chance(0.6):
            return self.line(f"{', '.join(names)} = cuda.grid({len(names)})")
        for name in names:
            index = self.usually(self.pick(*INDICES), 0.08, INTERLEAVED_INDEX)
            self.line(f"{name} = {index.format(name[0])}")

    def tests_of(self, extents):
        """Pairs of conditions, for being inside and for being outside."""
        (low, high), tests = self.margins, []
        for x, n in self.sample(list(extents.items()), len(extents)):
            n += f" - {high}" * bool(high)
            if low and self.chance(0.5):
                tests.append((f"{low} <= {x} < {n}", f"{x} < {low} or {x} >= {n}"))
                continue
            tests += [(f"{x} > {low - 1}", f"{x} < {low}")] * (low > 0 or self.misses(0.05))
            inside = self.usually(f"{x} < {n}", 0.25, f"{n} > {x}", f"{x} <= {n} - 1")
            tests.append((inside, self.usually(f"{x} >= {n}", 0.15, f"{x} > {n} - 1")))
        if self.own_register and self.chance(0.3):
            tests.append((f"{self.own_register} != 1", f"{self.own_register} == 1"))
        return tests

    def enter(self, extents):
        tests = [inside for inside, _ in self.tests_of(extents)]
        for test in self.pick(tests, [" and ".join(tests)], [" and ".join(tests)]):
            self.open(f"if {test}:")

    def turn_back(self, extents):
        tests = [outside for _, outside in self.tests_of(extents)]
        for test in self.pick(tests, [" or ".join(tests)]):
            with self.block(f"if {test}:"):
                self.line("return")

    def stride(self, extents):
        low, high = self.margins
        for x in self.pick(self.order, self.order[::-1]):
            size = f"cuda.gridsize({len(extents)})" + f"[{POSITIONS.index(x)}]" * (len(extents) > 1)
            step = self.pick(size, f"cuda.gridDim.{x} * cuda.blockDim.{x}")
            start, stop = f"{x}0" + f" + {low}" * bool(low), extents[x] + f" - {high}" * bool(high)
            self.open(f"for {x} in range({start}, {stop}, {step}):")


def indented(lines, depth):
    return ["    " * depth + line for line in lines]
