# Integer operators work in 64 bits, unsigned only if both sides are; `-` and `~` widen afterwards.
import numpy as np
from numba import cuda, int64, uint64

MULTIPLIER = 0x2545F4914F6CDD1D


@cuda.jit("void(int32, uint32, uint64, boolean, int64, int64[:], boolean[:])")
def integers(lowest, one, hash, yes, count, out, facts):
    out[:] = (
        lowest + lowest, one - (one + one), (hash * MULTIPLIER) >> 32, hash >> 60, yes + yes, -yes,
        ~one, -one, -lowest, one << 40, one << count, lowest >> count, int64(2**62) * 4, one << 70,
    )
    facts[:] = (
        type(one - one) == uint64, type(hash + 1) == int64, type(hash & 255) == int64,
        type(one << 1) == uint64, not ~yes, type(yes ^ yes) == type(yes), lowest < one,
        int64(2**53) != uint64(2**53 + 1), lowest < hash, hash != int64(hash),
    )


def signed(n):
    return (n + 2**63) % 2**64 - 2**63


def check(launch):
    out, facts, hash = np.zeros(14, np.int64), np.zeros(10, bool), 0xFEDCBA9876543217
    launch("integers", 1, 1, -(2**31), 1, hash, True, 64, out, facts)
    assert out.tolist() == [
        -(2**32), -1, signed(hash * MULTIPLIER) >> 32, 15, 2, -1,
        2**32 - 2, 2**32 - 1, -(2**31), 2**40, 0, -1, 0, 0,
    ]
    assert facts.all(), np.flatnonzero(~facts)
