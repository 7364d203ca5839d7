# Every way of spelling a type at module level gives the type that Numba gives it.
from collections import namedtuple
from typing import NamedTuple

import numba
import numpy as np
from numba import cuda, float32, float64, int32, typeof, types
from numba.np import numpy_support
from packaging.version import Version
from scipy import constants

BOHR = constants.value("Bohr radius")
Point = namedtuple("Point", "x y")
CELL = np.dtype([("flag", "i1"), ("corners", "f4", (2,))], align=True)
Cell = types.Record.make_c_struct([("flag", types.int8), ("corners", types.NestedArray(float32, (2,)))])


class Range(NamedTuple):
    low: float32
    count: int32


AGREEMENTS = (
    Cell == numpy_support.from_dtype(CELL) == typeof(np.zeros(1, CELL)[0]),
    numpy_support.as_dtype(float32) == np.float32 != float32,
    typeof(Point(1.0, 2.0)) == types.NamedUniTuple(float64, 2, Point) != types.UniTuple(float64, 2),
    typeof((1, np.float32(2))) == types.Tuple([types.intp, float32]),
    typeof(np.zeros((2, 2), "f4", order="F")) == float32[::1, :],
    typeof(np.zeros(4, "i4")[::2]) == types.Array(int32, 1, "A"),
    typeof(cuda.to_device(np.zeros(2))) == float64[::1],
    cuda.float4 is cuda.float32x4,
    isinstance(int32, types.Integer) and not isinstance(int32[:], types.Number),
    (float32[:, :].dtype, float32[:, :].ndim, int32.bitwidth, f"{float32}") == (float32, 2, 32, "float32"),
    Version(numba.__version__) > Version("0.59") and numba.version_info.short >= (0, 59),
    cuda.is_available() and not numba.config.ENABLE_CUDASIM,
)


@cuda.jit(types.void(Cell[::1], float64[::1]))
def spellings(cells, out):
    cells[1].corners[1] = 5
    out[0] = sum(AGREEMENTS) - len(AGREEMENTS)
    out[1], out[2], out[3] = constants.c, constants.m_e, BOHR


@cuda.jit
def annotated(limits: Range, pair: tuple[float32, int32], out: float64[::1]):
    out[0] = limits.low * limits.count + pair[0] * pair[1]


def check(launch):
    cells, out = np.zeros(2, CELL), np.ones(4)
    launch("spellings", 1, 1, cells, out)
    assert cells["corners"].tolist() == [[0, 0], [0, 5]]
    assert out.tolist() == [0, 299792458, 9.1093837139e-31, 5.29177210544e-11]
    launch("annotated", 1, 1, (0.1, 3), (0.5, 4), out)
    assert out[0] == float(np.float32(0.1)) * 3 + 2
