"""Warp operations in terms of others, for the CPU."""

from numba import cuda, int32, uint32


def all_sync(mask, predicate):
    return cuda.ballot_sync(mask, not predicate) == 0


def any_sync(mask, predicate):
    return cuda.ballot_sync(mask, predicate) != 0


def eq_sync(mask, predicate):
    return match_all(mask, int32(predicate)) != 0


def match_all(mask, value):
    alike = cuda.match_any_sync(mask, value)
    return alike if alike == cuda.ballot_sync(mask, True) else int32(0)


def lower_lanes():
    return uint32((1 << cuda.laneid) - 1)
