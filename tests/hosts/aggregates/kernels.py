"""Kernels whose parameters are not just numbers and arrays, for main.c."""

import enum
from collections import namedtuple

import numpy as np
from numba import carray, cuda, float32, float64, from_dtype, int32, int64, types

Extent = namedtuple("Extent", "width height")
body = from_dtype(np.dtype([("tag", "u1"), ("position", "f8", 3), ("class", [("id", "i2")], 2)]))
shuffled = from_dtype(np.dtype({"names": ["b", "a"], "formats": ["f4", "i4"], "offsets": [8, 0]}))


class Mode(enum.Enum):
    ADD = 1
    SUBTRACT = 2


@cuda.jit((body[::1], shuffled))
def records(bodies, change):
    b = bodies[cuda.grid(1)]
    b.position[2] += change.b * b.tag
    b["class"][1].id = change.a


@cuda.jit(
    (
        types.Tuple((float64[::1], types.UniTuple(int32, 2))),
        types.NamedTuple((int64, float32), Extent),
        types.EnumMember(Mode, int64),
    )
)
def tuples(work, extent, mode):
    out, (i, j) = work
    area = extent.width * extent.height
    out[i + j] += area if mode is Mode.ADD else -area


@cuda.jit((types.CPointer(float32), types.voidptr, types.optional(float32[::1]), types.none))
def pointers(out, raw, weights, nothing, scale=10):
    value = carray(raw, 2, int32)[1] * scale
    out[0] = value if weights is None or nothing else value * weights[-1]
