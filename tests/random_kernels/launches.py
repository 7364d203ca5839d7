"""Random launches for a kernel: its shape, its arguments, and the memory that they point into."""

import math
from dataclasses import dataclass

import numpy as np
from random_kernels.interface import LONGEST_AXIS, MOST_LANES, Dice

BLOCKS = (
    ((3,), (7,), (32,), (33,), (64,), (MOST_LANES,)),
    ((1, 5), (3, 2), (4, 8), (32, 1), (32, 2), (7, 5)),
    ((1, 1, 3), (2, 3, 2), (4, 4, 2), (32, 1, 2), (3, 5, 3)),
)
GRIDS = (
    ((1,), (2,), (5,), (9,), (17,)),
    ((1, 1), (2, 3), (5, 2), (4, 4), (9, 1), (1, 9)),
    ((1, 1, 1), (2, 1, 3), (4, 5, 1), (3, 2, 2)),
)
LARGEST_INPUTS = {1: LONGEST_AXIS, 2: 40, 3: 9}  # extents, by the number of axes
HUGE_EXTENTS = 2**30 - 1, 2**30, 2**31 - 1, 2**31 + 3, 2**32 + 5
SPECIAL_FLOATS = 0.0, -0.0, np.inf, -np.inf, np.nan, 1e-40, 3e38, 2.0**31, 0.5
ALIGNMENT = 16


def dtype_of(type_name):
    return np.dtype("bool" if type_name == "boolean" else type_name)


@dataclass
class Buffer:
    values: np.ndarray
    is_rough: bool
    start: int = 0  # in bytes, within the launch's memory


@dataclass
class View:
    buffer: Buffer
    offset: int  # this and the strides count elements
    shape: tuple
    strides: tuple

    def address(self, base):
        return base + self.buffer.start + self.offset * self.buffer.values.itemsize


class Launch(Dice):
    """Launches take turns to be tame, which the fast variants need, and wild.

    In the last few, one thread runs alone, so its arrays may overlap in any way.
    """

    WILDNESS = 0, 0.5, 0, 0.15, 0, 0, 0, 0.3  # of each launch of a kernel
    FIRST_ALONE, MIRRORED_SHARE = 5, 0.4

    def __init__(self, interface, number):
        super().__init__(f"launch {interface.seed} {number}")
        self.numbers = np.random.default_rng([interface.seed, number])
        self.interface, self.number = interface, number
        self.is_alone = number >= self.FIRST_ALONE
        self.wildness = self.WILDNESS[number]
        self.choose_shape()
        self.buffers, self.arguments = {}, {}
        for parameter in sorted(interface.parameters, key=lambda p: p.role == "mirror"):
            self.arguments[parameter] = self.argument(parameter)
        self.memory = self.lay_out()

    def choose_shape(self):
        interface = self.interface
        axes = len(interface.positions)
        grid, block = (
            self.pick(*table[axes - 1]) * (not self.is_alone) for table in (GRIDS, BLOCKS)
        )
        self.grid, self.block = ((*dims, 1, 1, 1)[:3] for dims in (grid, block))
        self.shared_bytes = 16 * MOST_LANES * interface.cooperates
        sizes = [blocks * threads for blocks, threads in zip(self.grid, self.block, strict=True)]
        self.threads = {**dict(zip("xyz", sizes, strict=True)), "t": math.prod(sizes)}

    def is_wild(self):
        return self.chance(self.wildness)

    def argument(self, parameter):
        dtype = dtype_of(parameter.type)
        if parameter.role == "scalar":
            return self.scalar(dtype)
        is_mirrored = parameter.role == "mirror" and self.chance(self.MIRRORED_SHARE)
        if is_mirrored and (view := self.mirror(parameter)):
            return view
        shape = self.shape(parameter)
        strides = self.strides(parameter, shape)
        reaches = [
            (extent - 1) * step for extent, step in zip(shape, strides, strict=True) if extent
        ]
        low, high = sum(min(r, 0) for r in reaches), sum(max(r, 0) for r in reaches)
        buffer, start = self.room(parameter, high - low + 1)
        return View(buffer, start - low, shape, strides)

    def scalar(self, dtype):
        if dtype.kind not in "iu":
            return self.values(dtype, 1)[0]
        edge = self.pick(2**30, 2**30, 2**31, 2**32, 2**63, 2**15, 2**7) * self.pick(1, 1, -1)
        wild = edge + self.pick(-2, -1, -1, 0, 1)
        tame = self.pick(1, 2, 3, 5, 8, 13, 40, 100, 0, -3, 2**30 - 1, 46341)
        return np.array((wild if self.is_wild() else tame) % 2**64, np.uint64).astype(dtype)[()]

    def shape(self, parameter):
        largest = LARGEST_INPUTS[len(parameter.axes)] if parameter.role == "input" else 11
        if self.is_alone:
            largest = self.pick(1, 2, 3, largest)
        shape = [
            self.threads[owner] if owner else self.pick(largest, self.randint(1, largest))
            for owner in parameter.axes
        ]
        if parameter.extents == "empty" and self.chance(0.3):
            shape[self.randrange(len(shape))] = 0
        if parameter.extents == "huge" and (len(shape) > 1 or self.wildness):
            shape[0] = self.pick(*HUGE_EXTENTS) if self.wildness else HUGE_EXTENTS[0]
        return tuple(shape)

    def strides(self, parameter, shape):
        is_free = parameter.layout == "A"
        order = list(range(len(shape)))[:: 1 if parameter.layout == "F" else -1]
        if is_free and self.is_wild():
            self.shuffle(order)
        strides, step = [0] * len(shape), 1
        for axis in order:
            may_repeat = is_free and parameter.role == "input"
            if shape[axis] >= HUGE_EXTENTS[0] or (
                may_repeat and self.is_wild() and self.chance(0.3)
            ):
                continue
            factor = self.pick(-1, -1, 2, -3) if is_free and self.is_wild() else 1
            strides[axis] = step * factor
            step = step * abs(factor) * shape[axis] + (self.pick(0, 0, 3) if is_free else 0)
        return tuple(strides)

    def mirror(self, parameter):
        """Lies over the first owned array, so that each thread reads what it alone writes."""
        model, view = next(item for item in self.arguments.items() if item[0].name == "out")
        if parameter.layout not in ("A", model.layout):
            return None
        offset, shape, strides = view.offset, list(view.shape), list(view.strides)
        for axis, owner in enumerate(parameter.axes):
            if owner or parameter.layout != "A" or shape[axis] == 1:
                continue
            skipped, sign = self.pick((0, 1), (1, 1), (shape[axis] - 1, -1))
            offset += skipped * strides[axis]
            shape[axis] -= skipped * (sign > 0)
            strides[axis] *= sign
        return View(view.buffer, offset, tuple(shape), tuple(strides))

    def room(self, parameter, count):
        """A buffer, and where in it these elements start."""
        key = parameter.type if self.may_share(parameter) else parameter.name
        dtype = dtype_of(parameter.type)
        buffer = self.buffers.setdefault(key, Buffer(np.empty(0, dtype), parameter.role == "rough"))
        used = len(buffer.values)
        start = self.start_after(used)
        added = self.contents(parameter, max(start + count - used, 0))
        buffer.values = np.concatenate([buffer.values, added])
        return buffer, start

    def may_share(self, parameter):
        is_wild = parameter.role == "input" and self.is_wild()
        return is_wild or (parameter.role not in ("rough", "counter") and self.is_alone)

    def start_after(self, used):
        return self.pick(0, 1, max(used - 1, 0), max(used - 1, 0), used, self.randint(0, used))

    def contents(self, parameter, count):
        dtype = dtype_of(parameter.type)
        return np.ones(count, dtype) if parameter.role == "counter" else self.values(dtype, count)

    def values(self, dtype, count):
        numbers = self.numbers
        if dtype.kind == "c":
            return self.values(np.dtype(f"f{dtype.itemsize // 2}"), 2 * count).view(dtype)
        if dtype.kind == "f":
            values = numbers.standard_normal(count) * self.pick(1, 10, 1000)
            is_special = numbers.random(count) < self.wildness / 5
            return np.where(is_special, numbers.choice(SPECIAL_FLOATS, count), values).astype(dtype)
        if dtype.kind == "b":
            return numbers.random(count) < 0.5
        limits = np.iinfo(dtype)
        edges = np.array([limits.min, limits.max, limits.max // 2, limits.max // 2 + 1], dtype)
        pools = [
            numbers.integers(-9, 40, count).astype(dtype),
            numbers.integers(limits.min, limits.max, count, dtype),
            numbers.choice(edges, count),
        ]
        return np.choose(numbers.choice(3, count, p=self.pick((1, 0, 0), (0.6, 0.3, 0.1))), pools)

    def lay_out(self):
        """All buffers in one block, with gaps in which a stray store shows."""
        memory = bytearray()
        for buffer in self.buffers.values():
            memory += b"\1" * (4 * ALIGNMENT - len(memory) % ALIGNMENT)
            buffer.start = len(memory)
            memory += buffer.values.tobytes()
        return np.frombuffer(memory + b"\1" * 4 * ALIGNMENT, np.uint8)

    def describe(self):
        def spell(value):
            is_view = isinstance(value, View)
            return f"{value.shape} by {value.strides} at {value.address(0)}" if is_view else value

        arguments = (f"{p.name}={spell(value)}" for p, value in self.arguments.items())
        return f"grid {self.grid}, block {self.block}, {', '.join(arguments)}"
