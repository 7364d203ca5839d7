# ptx-not: pyk_fast_lengths pyk_first_fault
# ptx: lengths pyk_first_fault
"""A row that is unpacked has a known length in the tuned variants, which then cannot raise."""

import numpy as np
from numba import cuda


@cuda.jit("void(int64[:, :], int64[:])")
def lengths(points, out):
    i = cuda.grid(1)
    if i < out.size:
        x, y, z = points[i]
        out[i] = x * x + y * y + z * z


@cuda.jit("void(int64[:, :], int64[:])")
def flat_or_not(points, out):
    i = cuda.grid(1)
    if points.shape[1] == 2:
        x, y = points[i]
        out[i] = x + y
        return
    x, y, z = points[i]
    out[i] = x + y + z


def check_another_length_still_raises(launch):
    points, out = np.arange(15).reshape(5, 3), np.zeros(5, np.int64)
    launch("lengths", 1, 8, points, out, variant="fast")
    assert np.array_equal(out, (points**2).sum(1))
    assert "ValueError" in launch.fails("lengths", 1, 8, np.zeros((5, 4), np.int64), out)


def check_a_choice_among_lengths_assumes_neither(launch):
    for length in 2, 3:
        points, out = np.arange(5 * length).reshape(5, length), np.zeros(5, np.int64)
        launch("flat_or_not", 1, 5, points, out, variant="fast")
        assert np.array_equal(out, points.sum(1))
