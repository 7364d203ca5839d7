"""Writes a random kernel that is free of races and stays inside its arrays.

A thread reads the inputs as it likes. It writes only its own part of each output, its local arrays,
its own cell of shared memory between barriers, and the counters through atomics.
"""

from dataclasses import replace

from random_kernels.aimed.patterns import pattern_of
from random_kernels.interface import (
    ANY_TYPE,
    MOST_LANES,
    REAL,
    TYPES,
    Interface,
    kind_of,
)
from random_kernels.scope import Array, Helper, Scope
from random_kernels.statements import DEEPEST_LOOP, HEAD, Statements

THREAD_NUMBERS = (
    "x",
    "y * cuda.gridsize(2)[0] + x",
    "(z * cuda.gridsize(2)[1] + y) * cuda.gridsize(2)[0] + x",
)
BLOCK_FACTS = (
    "lanes = cuda.blockDim.x * cuda.blockDim.y * cuda.blockDim.z",
    "lane = (cuda.threadIdx.z * cuda.blockDim.y + cuda.threadIdx.y) * cuda.blockDim.x"
    " + cuda.threadIdx.x",
    "width = min(32, lanes - lane // 32 * 32)",
    "mask = (1 << width) - 1",
)


def array_of(parameter):
    is_written = parameter.role != "input" and parameter.role != "mirror"
    fields = parameter.name, parameter.type, parameter.axes, is_written, parameter.extents
    return Array(*fields, is_global=True)


class Writer(Statements):
    def program(self):
        self.lines = [HEAD]
        tables = [self.table()] if self.chance(0.2) else []
        arrays = [array_of(p) for p in self.interface.having("input", "owned", "mirror")]
        helpers = []
        for _ in range(self.pick(0, 0, 0, 1, 1, 2)):
            helpers.append(self.helper(arrays, Scope(arrays=tables[:], helpers=helpers[:])))
        self.scope = Scope(arrays=arrays + tables, helpers=helpers)
        self.kernel()
        return "\n".join(self.lines) + "\n"

    def table(self):
        type_name, shape = self.pick(*ANY_TYPE), self.pick((3,), (8,), (2, 3))
        count, name = shape[0] * (shape[-1] if shape[1:] else 1), f"{self.interface.name}_table"
        values = [self.randrange(-100, 300) for _ in range(count)]
        dtype = "bool_" if type_name == "boolean" else type_name
        self.line(f"{name} = np.array({values}).astype(np.{dtype}).reshape({shape})")
        return Array(name, type_name, (None,) * len(shape))

    def helper(self, arrays, scope):
        name, self.scope = self.fresh(f"{self.interface.name}_helper"), scope
        self.busiest = 1
        parameters = {self.fresh("v"): kind for kind in ("i", self.any_kind())}
        scope.variables += parameters.items()
        models = [array for array in arrays if array.shape]
        if self.chance(0.5):
            model = self.pick(*models)
            row = replace(model, name="row", axes=(None,) * len(model.shape), extents="small")
            parameters["row"] = replace(row, is_global=False)
            scope.arrays.append(parameters["row"])
        results = "".join(self.any_kind() for _ in range(self.pick(1, 1, 2)))
        self.line(f"@cuda.jit(device=True{self.pick('', '', ', forceinline=True')})")
        with self.block(f"def {name}({', '.join(parameters)}):"):
            self.scope.exits = [self.returning(results)]
            self.body(self.pick(1, 2, 3))
            self.line(self.returning(results))
        return Helper(name, list(parameters.values()), results, self.busiest)

    def returning(self, kinds):
        """Numba does not join tuples whose members differ in type, so those are cast."""
        if len(kinds) == 1:
            return f"return {self.value(kinds, 1)}"
        return "return " + ", ".join(f"{TYPES[kind][-1]}({self.value(kind, 1)})" for kind in kinds)

    def body(self, budget):
        self.budget = budget
        while self.budget > 0:
            self.statement()

    def kernel(self):
        interface = self.interface
        self.line(f'@cuda.jit("{interface.signature()}")')
        names = ", ".join(p.name for p in interface.parameters)
        with self.block(f"def {interface.name}({names}):"):
            self.introduce_positions()
            self.introduce_variables()
            if interface.cooperates:
                self.lines += ["    " + line for line in BLOCK_FACTS]
                self.scope.is_uniform = True
                self.pick(*self.cooperation())
            else:
                self.leave_early()
            kept = self.local_array(self.pick(*ANY_TYPE)) if self.chance(0.25) else None
            self.body(24 if self.chance(0.01) else self.pick(2, 3, 4, 6, 9))
            if kept:
                self.accumulate(kept.at(f"(t + p) % {size}" for size in kept.shape), kept.kind)
            self.conclude()

    def introduce_positions(self):
        scope, positions = self.scope, self.interface.positions
        if self.chance(0.7):
            self.line(f"{', '.join(positions)} = cuda.grid({len(positions)})")
        else:
            for a in positions:
                self.line(f"{a} = cuda.blockIdx.{a} * cuda.blockDim.{a} + cuda.threadIdx.{a}")
        self.line(f"t = {THREAD_NUMBERS[len(positions) - 1]}")
        axis = self.pick(*positions)
        scope.positions += [*positions, "t", f"cuda.{self.pick('threadIdx', 'blockIdx')}.{axis}"]
        scope.invariants += ["n", "n", f"cuda.{self.pick('blockDim', 'gridDim')}.{axis}"]
        for array in self.interface.having("input"):
            scope.invariants.append(self.pick(*array_of(array).shape, f"{array.name}.size"))
        scope.constants += [(p.name, kind_of(p.type)) for p in self.interface.having("scalar")]

    def introduce_variables(self):
        for name, kind in zip("pqsv", "i" + self.kinds[3:], strict=True):
            value = self.value(kind, self.pick(0, 0, 1))
            self.line(f"{name} = {value}")
            self.scope.variables.append((name, kind))

    def leave_early(self):
        """The usual guard, after which the position indexes an input."""
        self.scope.exits = [self.pick(*["return"] * 9, "raise ValueError('odd')")]
        array = array_of(self.pick(*self.interface.having("input")))
        positions = self.pick(self.interface.positions, self.interface.positions[::-1])
        facts = list(zip(positions, array.shape, strict=False))
        if self.chance(0.5):
            with self.block(f"if {' or '.join(f'{x} >= {extent}' for x, extent in facts)}:"):
                self.line("return")
            self.scope.inside += facts

    def conclude(self):
        whole, real = (
            next(array_of(p).at([]) for p in self.interface.parameters if p.name == name)
            for name in ("whole", "real")
        )
        variables = self.scope.variables
        terms = [f"{name} * {2 * i + 1}" for i, (name, k) in enumerate(variables) if k in "iub"]
        self.line(f"{whole} = {' + '.join(terms)}")
        terms = [name for name, kind in variables if kind == "f"]
        terms += [f"{name}.real - {name}.imag" for name, kind in variables if kind == "c"]
        if terms:
            self.line(f"{real} = {' + '.join(terms)}")
        for p in self.interface.having("rough"):
            self.line(f"{array_of(p).at([])} = {self.rough(p.type)}")

    def choices(self):
        found = super().choices()
        if self.scope.helpers:
            found += [self.use_helper] * 3
        if self.scope.positions and self.interface.having("counter"):
            found += [self.count] * 3
        return found + self.cooperation() * self.scope.is_uniform

    def use_helper(self):
        helper = self.pick(*self.scope.helpers)
        call = self.call(helper, 1)
        if call and len(helper.results) == 1:
            return self.accumulate(self.named(call, "e"), helper.results)
        return self.unpack()

    def count(self):
        (counter,) = self.interface.having("counter")
        value = self.number(1)
        if counter.type in REAL:
            value = f"{value} & 7"  # so that every partial sum is exact
        self.line(self.atomic(counter.operation, array_of(counter), f"{counter.type}({value})"))

    def cooperation(self):
        found = [self.exchange, self.exchange, self.tree_sum, self.shuffle, self.vote]
        return found + [self.uniform_loop] * (self.scope.loops < DEEPEST_LOOP)

    def uniform_loop(self):
        k, limit = self.fresh("k"), self.pick(*self.scope.invariants)
        with self.loop_block(f"for {k} in range({limit} % 4):", k, is_uniform=True):
            self.pick(self.exchange, self.shuffle, self.vote)
            self.statements()

    def shared_array(self, type_name):
        """Each thread fills its cell. There is one dynamic array, and a barrier ends each use."""
        size = self.pick(MOST_LANES, MOST_LANES, 0)
        name = self.named(f"cuda.shared.array({size}, {type_name})[:lanes]", "tile")
        self.line(f"{name}[lane] = {self.convertible(type_name, 1)}")
        self.line("cuda.syncthreads()")
        return Array(name, type_name, (None,), sizes=("lanes",))

    def exchange(self):
        tile = self.shared_array(self.pick(*ANY_TYPE))
        outer, self.scope = self.scope, self.scope.nested()
        self.scope.is_uniform = False
        self.scope.arrays.append(tile)
        self.scope.inside += [("lane", "lanes"), ("lanes - 1 - lane", "lanes")]
        self.choice((self.touch, self.touch, self.array_loop, self.guarded))(tile)
        self.scope = outer
        self.line("cuda.syncthreads()")

    def tree_sum(self):
        tile = self.shared_array(self.pick("int32", "int64", "uint32", *REAL))
        k = self.named("64", "k")
        with self.block(f"while {k} > 0:"):
            with self.block(f"if lane < {k} and lane + {k} < lanes:"):
                self.line(f"{tile.name}[lane] += {tile.name}[lane + {k}]")
            self.line("cuda.syncthreads()")
            self.line(f"{k} //= 2")
        self.accumulate(f"{tile.name}[0]", tile.kind)
        self.line("cuda.syncthreads()")

    def shuffle(self):
        type_name = self.pick("int32", "int64", *REAL)
        value = f"{type_name}({self.value(kind_of(type_name), 1)})"
        moved = self.pick(
            f"cuda.shfl_sync(mask, {value}, {self.leaf('i')} % width)",
            f"cuda.shfl_up_sync(mask, {value}, {self.pick(1, 2, 16)})",
        )
        self.accumulate(self.named(moved, "e"), kind_of(type_name))

    def vote(self):
        test = self.condition(0)
        text, kind = self.pick(
            (f"cuda.ballot_sync(mask, {test})", "i"),
            (f"cuda.{self.pick('any', 'all')}_sync(mask, {test})", "b"),
            (f"cuda.syncthreads_{self.pick('count', 'and', 'or')}(int32({test}))", "i"),
        )
        self.accumulate(self.named(text, "e"), kind)


def generate(seed):
    """Returns the kernel's text, and its interface."""
    pattern = pattern_of(seed)
    writer = pattern(seed) if pattern else Writer(Interface(seed))
    return writer.program(), writer.interface
