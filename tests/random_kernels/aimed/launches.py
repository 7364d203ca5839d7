"""Launches of an aimed kernel, whose arrays have the sizes that its pattern asks for."""

import math

import numpy as np
from random_kernels.interface import POSITIONS
from random_kernels.launches import Launch, dtype_of

# By the number of axes. Full warps come first, and then ragged ones.
BLOCKS = (
    ((32,), (32,), (64,), (96,), (128,), (256,), (1,), (3,), (7,), (33,), (50,)),
    (
        (16, 16),
        (16, 16),
        (8, 8),
        (32, 1),
        (32, 4),
        (4, 8),
        (1, 32),
        (1, 1),
        (3, 2),
        (7, 5),
        (33, 2),
    ),
    ((4, 4, 4), (8, 8, 2), (32, 1, 2), (8, 4, 1), (2, 2, 8), (1, 1, 3), (2, 3, 2), (3, 5, 3)),
)
EXTENTS = (
    (1, 2, 5, 31, 32, 33, 64, 100, 129, 257, 300, 600, 1100),
    (1, 3, 5, 8, 16, 17, 32, 33, 40, 70, 130),
    (1, 2, 3, 4, 5, 8, 9, 17, 35),
)
FITS = "ragged", "ragged", "exact", "short", "over", "any", "any", "any", "any", "any"
SPECIAL_FLOATS = {
    "whole": (0.0,),
    "addends": (0.0, -0.0),
    "ordered": (np.nan, np.inf, -np.inf, 0.0),
}


class AimedLaunch(Launch):
    WILDNESS, FIRST_ALONE, MIRRORED_SHARE = (0, 0, 0, 0, 0, 0.5, 0.1, 0, 0, 0.2), 8, 0.2

    def choose_shape(self):
        interface, axes = self.interface, len(self.interface.positions)
        self.is_alone |= interface.is_serial
        block = [1] * axes if self.is_alone else list(self.pick(*BLOCKS[axes - 1]))
        extents = [self.pick(*EXTENTS[axes - 1]) for _ in block]
        while math.prod(grid := blocks_for(extents, block)) > 1 and (
            math.prod(grid + block) > interface.most_threads
        ):
            extents[grid.index(max(grid))] //= 2
        self.extents = {name: self.pick(*choices) for name, choices in interface.lengths.items()}
        for axis, extent in enumerate(extents):
            grid[axis], extent = self.fit(grid[axis], block[axis], extent)
            self.extents[f"n{POSITIONS[axis]}"] = extent
        self.grid, self.block = ([*dims, 1, 1][:3] for dims in (grid, block))
        self.repeats = interface.may_repeat and axes < 3 and not self.is_alone and self.chance(0.15)
        if self.repeats:  # along an axis that the kernel ignores
            self.pick(self.grid, self.block)[self.randrange(axes, 3)] = 2
        self.shared_bytes = 64 * self.chance(0.03)

    def fit(self, blocks, threads, extent):
        """The number of blocks along an axis, and of points."""
        fit = FITS[self.number]
        if fit == "any":
            fit = self.pick("ragged", "ragged", "ragged", "exact", "short", "over", "empty")
        if fit == "exact" and not self.is_alone:
            extent = blocks * threads
        if fit == "short" and self.chance(0.7):
            blocks = self.pick(max(blocks - 1, 1), (blocks + 1) // 2)
            extent = max(extent, blocks * threads + self.pick(1, 3))
        blocks += self.pick(0, 1, 1) * (fit == "over")
        if self.interface.coverage == "strided":
            blocks = self.pick(1, min(blocks, 2), blocks)
        blocks = 1 if self.is_alone else blocks
        least = blocks * threads * (self.interface.coverage == "unguarded")
        return blocks, max(least, extent * (fit != "empty"))

    def evaluate(self, size):
        return eval(str(size), {}, self.extents)

    def argument(self, parameter):
        if parameter.role == "extent":
            return dtype_of(parameter.type).type(self.extents[parameter.name])
        return super().argument(parameter)

    def shape(self, parameter):
        return tuple(map(self.evaluate, parameter.sizes))

    def mirror(self, parameter):
        out = next(view for p, view in self.arguments.items() if p.name == "out")
        return None if self.repeats else out

    def may_share(self, parameter):
        """A thread that is always alone has its arrays apart in the first launches."""
        is_special = parameter.limit or (parameter.contents and "float" in parameter.type)
        if is_special or parameter.is_record:
            return False
        return self.number >= self.FIRST_ALONE or (parameter.role == "input" and self.is_wild())

    def start_after(self, used):
        return super().start_after(used) if used else self.pick(0, 0, 0, 0, 0, 1, 2, 3)

    def contents(self, parameter, count):
        dtype, numbers = dtype_of(parameter.type), self.numbers
        if parameter.limit:
            limit = self.evaluate(parameter.limit)
            if parameter.contents == "permutation":
                values = np.resize(numbers.permutation(limit), count)
            else:
                values = numbers.integers(0, max(self.pick(limit, limit, min(limit, 2)), 1), count)
            is_from_end = numbers.random(count) < self.pick(0, 0, 0.3)
            return (values - limit * is_from_end).astype(dtype)
        if not parameter.contents or dtype.kind != "f":
            return self.values(dtype, count)
        values = numbers.integers(-9, 10, count)
        if parameter.contents == "ordered":
            values = numbers.standard_normal(count) * 100
        special = numbers.choice(SPECIAL_FLOATS[parameter.contents], count)
        is_special = numbers.random(count) < self.pick(0, 0, 0.02, 0.3, 0.9)
        return np.where(is_special, special, values).astype(dtype)


def blocks_for(extents, block):
    return [-(-extent // threads) for extent, threads in zip(extents, block, strict=True)]
