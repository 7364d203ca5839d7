"""The kernels of a radix sort, which orders long rows by one byte of their keys at a time.

A row is cut into tiles, one for each block. `count_digits` counts each tile's digits. Running sums
of those counts tell `move_by_digit` where each tile's share of each digit ends.
"""

import math

import numpy as np
from numba import cuda, int32, uint16, uint32, uint64

DIGITS = 256
THREADS = 512
WARPS = THREADS // 32
EVERY_LANE = 0xFFFFFFFF
TILE_BYTES = 32768


def items_per_thread(keys):
    return 8 if keys.itemsize == 8 else 16


def word_type(x):
    size = x.dtype.itemsize
    return np.uint8 if size == 1 else uint16 if size == 2 else uint32 if size == 4 else uint64


def ordered_bits(x):
    """An unsigned number that sorts as `x` does: the zeros are equal, and NaNs come last."""
    Word = word_type(x)
    sign = Word(1 << (8 * x.dtype.itemsize - 1))
    if isinstance(x, np.floating):
        bits = (x + x.dtype.type(0)).view(Word)
        return Word(-1) if x != x else Word(~bits) if bits >= sign else Word(bits | sign)
    return Word(Word(x) ^ sign) if isinstance(x, np.signedinteger) else Word(x)


def last_key(keys):
    T = keys.dtype
    return T(math.nan) if T.kind == "f" else T(np.iinfo(T).max)


def digit_of(x, shift):
    bits = ordered_bits(x)
    return uint32((bits if x.dtype.itemsize == 8 else uint32(bits)) >> uint32(shift) & uint32(255))


def own_tile(keys, counts):
    """This block's row and tile, where that starts, and its length."""
    row, tile = divmod(cuda.blockIdx.x, counts.shape[2])
    size = THREADS * items_per_thread(keys)
    return row, tile, tile * size, int32(min(size, keys.shape[1] - tile * size))


@cuda.jit(launch_bounds=THREADS)
def count_digits(keys, shift, counts):
    tally = cuda.shared.array(DIGITS, int32)
    row, tile, start, length = own_tile(keys, counts)
    thread = cuda.threadIdx.x
    if thread < DIGITS:
        tally[thread] = 0
    own = cuda.local.array(items_per_thread(keys), keys.dtype)
    for k in range(len(own)):
        own[k] = keys[row, uint64(start + min(k * THREADS + thread, length - 1))]
    cuda.syncthreads()
    for k in range(len(own)):
        if k * THREADS + thread < length:
            cuda.atomic.add(tally, digit_of(own[k], shift), 1)
    cuda.syncthreads()
    if thread < DIGITS:
        counts[row, thread, tile] = tally[thread]


def lanes_with(digit):
    others = uint32(0)
    for bit in range(8):
        is_set = digit & uint32(1 << bit) != 0
        votes = uint32(cuda.ballot_sync(EVERY_LANE, is_set))
        others = uint32(others | (uint32(~votes) if is_set else votes))
    return uint32(~others)


def rank_in_warp(tally, digit):
    """How many earlier keys of this warp have that digit. It adds those of this round."""
    peers = lanes_with(digit)
    earlier = cuda.popc(uint32(peers & cuda.lanemask_lt()))
    before = tally[digit]
    cuda.syncwarp()
    if earlier == 0:
        tally[digit] = before + cuda.popc(peers)
    cuda.syncwarp()
    return uint32(before + earlier)


def sum_up_to_thread(value, totals):
    """A running sum over the block."""
    warp, lane = cuda.threadIdx.x >> 5, cuda.threadIdx.x & 31
    for step in range(5):
        other = cuda.shfl_up_sync(EVERY_LANE, value, 1 << step)
        value = int32(value + other) if lane >= 1 << step else value
    if lane == 31:
        totals[warp] = value
    cuda.syncthreads()
    for other_warp in range(DIGITS // 32):
        value = int32(value + totals[other_warp]) if other_warp < warp else value
    return value


def place_digits(tallies, ends, offsets):
    """Makes each tally a place in the sorted tile, and each offset the way on to the row."""
    digit, count = cuda.threadIdx.x, int32(0)
    if digit < DIGITS:
        for warp in range(WARPS):
            count = int32(count + tallies[warp, digit])
    end = sum_up_to_thread(count, cuda.shared.array(WARPS, int32))
    if digit < DIGITS:
        offsets[digit] = ends[digit] - end
        place = end - count
        for warp in range(WARPS):
            tallies[warp, digit], place = place, place + tallies[warp, digit]
    cuda.syncthreads()


@cuda.jit(launch_bounds=(THREADS, 2))
def move_by_digit(keys, places, shift, ends, new_keys, new_places):
    """Sorts the tile in shared memory, so that it leaves in runs. `places` may be None."""
    stage = cuda.shared.array(TILE_BYTES // 8, uint64)
    tallies = cuda.shared.array((WARPS, DIGITS), uint16)
    offsets = cuda.shared.array(DIGITS, int32)
    row, tile, start, length = own_tile(keys, ends)
    thread = cuda.threadIdx.x
    own = cuda.local.array(items_per_thread(keys), keys.dtype)
    ranks = cuda.local.array(items_per_thread(keys), uint32)
    warp, lane = thread >> 5, thread & 31
    first = warp * 32 * len(own) + lane
    ahead = keys[row, start:][first:]
    for k in range(len(own)):
        own[k] = ahead[32 * k] if 32 * k < length - first else last_key(keys)
    for k in range(DIGITS // 32):
        tallies[warp, 32 * k + lane] = 0
    cuda.syncwarp()
    for k in range(len(own)):
        digit = digit_of(own[k], shift)
        ranks[k] = rank_in_warp(tallies[warp], digit) * DIGITS + digit
    cuda.syncthreads()
    place_digits(tallies, ends[row, :, tile], offsets)
    if thread == 0:  # what pads the last tile was counted as the highest digit
        offsets[DIGITS - 1] += THREADS * len(own) - length
    staged = stage.view(keys.dtype)
    for k in range(len(own)):
        ranks[k] = ranks[k] // DIGITS + tallies[warp, ranks[k] % DIGITS]
        staged[ranks[k]] = own[k]
    cuda.syncthreads()
    targets = cuda.local.array(items_per_thread(keys), uint32)
    for k in range(len(own)):
        at = k * THREADS + thread
        if at < length:
            targets[k] = offsets[digit_of(staged[at], shift)] + at
            new_keys[row, targets[k]] = staged[at]
    if places is not None:
        carried = stage.view(int32)
        cuda.syncthreads()
        for k in range(len(own)):
            if first + 32 * k < length:
                carried[ranks[k]] = places[row, uint64(start + first + 32 * k)]
        cuda.syncthreads()
        for k in range(len(own)):
            if k * THREADS + thread < length:
                new_places[row, targets[k]] = carried[k * THREADS + thread]
