import numpy as np
from numba import cuda, from_dtype, guvectorize, vectorize

CELL = from_dtype(np.dtype([("ρ", "f4"), ("u", "f4", (2,))]))


@cuda.jit((CELL[:],))
def clear(Cells):
    Cells[0]["ρ"] = 0


@vectorize(["float32(float32, float32)"], target="cuda")
def add(A, b):
    return A + b


@guvectorize(["void(float64[:], float64[:])"], "(n)->()", target="cuda")
def total(row, out):
    out[0] = row.sum()
