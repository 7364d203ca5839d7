# Each kernel has one bug, which --sanitize must name. `# at:` and `# with:` mark the two lines.
import re
from pathlib import Path

import numpy as np
from numba import cuda, float64, from_dtype, int32, uint8

SIGNATURE = "void(float64[:])"
PAIR = np.dtype([("key", "u1"), ("value", "f8")], align=True)
Pair = from_dtype(PAIR)


@cuda.jit(SIGNATURE)
def reads_too_late(a):
    s, t = cuda.shared.array(64, float64), cuda.threadIdx.x
    s[t] = t  # with: reads_too_late
    a[t] = s[max(t - 1, 0)]  # at: reads_too_late RaceError reads what thread (0, 0, 0) wrote


@cuda.jit(SIGNATURE)
def reads_too_early(a):
    s, t = cuda.shared.array(64, float64), cuda.threadIdx.x
    s[t] = 0  # at: reads_too_early RaceError `s[t]` writes what thread (0, 0, 0) read
    a[t] = s[(t + 1) % 64]  # with: reads_too_early


@cuda.jit(SIGNATURE)
def refills_tile_too_soon(a):
    s, t = cuda.shared.array(64, float64), cuda.threadIdx.x
    for _ in range(2):
        s[t] = a[t]  # with: refills_tile_too_soon
        cuda.syncthreads()
        a[t] += s[63 - t]  # at: refills_tile_too_soon RaceError reads what thread (31, 0, 0) wrote


@cuda.jit(SIGNATURE)
def all_write_one_cell(a):
    s = cuda.shared.array(0, float64)
    s[0] = cuda.threadIdx.x  # at: all_write_one_cell RaceError writes what thread (0, 0, 0) wrote
    cuda.syncthreads()
    a[0] = s[0]


@cuda.jit(SIGNATURE)
def last_thread_overwrites(a):
    s = cuda.shared.array(1, float64)
    s[0] = 0  # with: last_thread_overwrites
    if cuda.threadIdx.x == 63:
        s[0] = 1  # at: last_thread_overwrites RaceError writes what thread (0, 0, 0) wrote


@cuda.jit(SIGNATURE)
def last_thread_adds(a):
    s = cuda.shared.array(1, float64)
    s[0] = 0  # with: last_thread_adds
    if cuda.threadIdx.x == 63:
        cuda.atomic.add(s, 0, 1)  # at: last_thread_adds RaceError writes what thread (0, 0, 0)


@cuda.jit(SIGNATURE)
def first_thread_changes_its_mind(a):
    s = cuda.shared.array(1, float64)
    if cuda.threadIdx.x == 0:
        s[0] = 1  # with: first_thread_changes_its_mind
    s[0] = 0  # at: first_thread_changes_its_mind RaceError writes what thread (0, 0, 0) wrote


@cuda.jit(SIGNATURE)
def views_overlap(a):
    s, t = cuda.shared.array(0, float64), cuda.threadIdx.x
    if t == 0:
        s[0] = 1  # with: views_overlap
    if t == 1:
        cuda.shared.array(0, uint8)[7] = 2  # at: views_overlap RaceError writes what


@cuda.jit(SIGNATURE)
def reads_counts_too_soon(a):
    counts, t = cuda.shared.array(64, int32), cuda.threadIdx.x
    counts[t] = 0
    cuda.syncthreads()
    cuda.atomic.add(counts, (t + 1) % 64, 1)  # with: reads_counts_too_soon
    a[t] = counts[t]  # at: reads_counts_too_soon RaceError reads what


@cuda.jit(SIGNATURE)
def forgets_a_reader_in_another_warp(a):
    s, t = cuda.shared.array(64, float64), cuda.threadIdx.x
    s[t] = t
    cuda.syncthreads()
    for readers in (0, 40), (1, 2):
        if t in readers:
            a[t] = s[0]  # with: forgets_a_reader_in_another_warp
        cuda.syncwarp()
    if t == 0:
        s[0] = 1  # at: forgets_a_reader_in_another_warp RaceError thread (40, 0, 0) read


@cuda.jit(SIGNATURE)
def trusts_syncwarp_across_warps(a):
    s, t = cuda.shared.array(64, float64), cuda.threadIdx.x
    s[t] = t  # with: trusts_syncwarp_across_warps
    cuda.syncwarp()
    a[t] = s[t ^ 32]  # at: trusts_syncwarp_across_warps RaceError reads what thread (32, 0, 0) wrote


@cuda.jit(SIGNATURE)
def needs_second_syncwarp(a):
    s, t = cuda.shared.array(64, float64), cuda.threadIdx.x
    s[t] = t
    cuda.syncwarp()
    s[t] += s[t ^ 1]  # at: needs_second_syncwarp RaceError `s[t ^ 1]` reads what thread (0, 0, 0)
    cuda.syncwarp()
    a[t] = s[t]


@cuda.jit(SIGNATURE)
def sums_unfilled_tail(a):
    s, t = cuda.shared.array(64, float64), cuda.threadIdx.x
    if t < 60 or cuda.blockIdx.x == 0:
        s[t] = 1
    cuda.syncthreads()
    if t == 0:
        a[0] = s.sum()  # at: sums_unfilled_tail UnsetError block (1, 0, 0), thread (0, 0, 0)


@cuda.jit(SIGNATURE)
def counts_from_garbage(a):
    counts = cuda.shared.array(4, int32)
    cuda.atomic.add(counts, 2, 1)  # at: counts_from_garbage UnsetError reads unset shared memory


@cuda.jit(SIGNATURE)
def copies_unset_record(a):
    s, own = cuda.shared.array(2, Pair), cuda.local.array(1, Pair)
    own[0] = s[1]  # at: copies_unset_record UnsetError reads unset shared memory
    a[0] = own[0].value


@cuda.jit(SIGNATURE)
def skips_barrier(a):
    t = cuda.threadIdx.x
    if t < 16:  # with: skips_barrier
        cuda.syncthreads()  # at: skips_barrier BarrierError thread (16, 0, 0) goes round it
    a[t] = 1


@cuda.jit(SIGNATURE)
def barrier_inside_the_tree(a):
    s, t = cuda.shared.array(64, float64), cuda.threadIdx.x
    s[t] = a[t]
    cuda.syncthreads()
    for half in (32, 16, 8, 4, 2, 1):
        if t < half:  # with: barrier_inside_the_tree
            s[t] += s[t + half]
            cuda.syncthreads()  # at: barrier_inside_the_tree BarrierError thread (32, 0, 0) goes round it
    if t == 0:
        a[0] = s[0]


@cuda.jit(SIGNATURE)
def guesses_from_another_cell(a):
    s = cuda.shared.array(2, int32)
    s[0] = s[1] = 0
    cuda.syncthreads()
    cuda.atomic.cas(s, 1, s[0], 1)  # at: guesses_from_another_cell RaceError `s[0]` reads what
    cuda.atomic.add(s, 0, 1)


@cuda.jit(SIGNATURE)
def two_barriers(a):
    if cuda.threadIdx.x % 2 == 0:
        cuda.syncthreads()  # at: two_barriers BarrierError thread (1, 0, 0) waits
    else:
        cuda.syncthreads()  # with: two_barriers


@cuda.jit(SIGNATURE)
def uneven_rounds(a):
    t = cuda.threadIdx.x
    while t < 100:  # with: uneven_rounds
        cuda.syncthreads()  # at: uneven_rounds BarrierError thread (36, 0, 0) goes round it
        t += 64
    a[t % 64] = 1


@cuda.jit(SIGNATURE)
def continues_past_barrier(a):
    for i in range(a.size):  # with: continues_past_barrier
        if cuda.threadIdx.x % 2 == i % 2:
            continue
        cuda.syncthreads()  # at: continues_past_barrier BarrierError is in another iteration


@cuda.jit(SIGNATURE)
def uneven_inner_rounds(a):
    for i in range(a.size):  # with: uneven_inner_rounds
        for _ in range(1 + (cuda.threadIdx.x + i) % 2):
            cuda.syncthreads()  # at: uneven_inner_rounds BarrierError is in another iteration


@cuda.jit(device=True)
def meet():
    cuda.syncthreads()  # at: two_calls BarrierError barrier (called from sanitizer_findings.py:


@cuda.jit(SIGNATURE)
def two_calls(a):
    if cuda.threadIdx.x % 2 == 0:
        meet()
    else:
        meet()  # with: two_calls


@cuda.jit(device=True)
def meet_if_small(t):
    if t >= 8:
        return
    cuda.syncthreads()  # at: callee_returns_early BarrierError thread (8, 0, 0) goes round it


@cuda.jit(SIGNATURE)
def callee_returns_early(a):
    meet_if_small(cuda.threadIdx.x)  # with: callee_returns_early
    a[0] = 1


@cuda.jit(SIGNATURE)
def mask_names_absent_lanes(a):
    if cuda.threadIdx.x < 16:
        a[0] = cuda.shfl_sync(-1, a[1], 0)  # at: mask_names_absent_lanes BarrierError deadlock
    cuda.syncthreads()  # with: mask_names_absent_lanes


@cuda.jit(SIGNATURE)
def leaves_shared_array(a):
    s = cuda.shared.array(63, float64)
    s[cuda.threadIdx.x] = 1  # at: leaves_shared_array IndexError index 63


def check_each(launch):
    lines = list(enumerate(Path(launch.path).read_text().split("\n"), 1))
    others = {m[1]: n for n, line in lines if (m := re.search(r"  # with: (\w+)$", line))}
    marks = [(n, m) for n, line in lines if (m := re.search(r"  # at: (\w+) (\w+) (.*)", line))]
    assert len(marks) == 26
    for line, mark in marks:
        name, kind, words = mark.groups()
        flags = ["--target", "cpu", "--sanitize", f"-O{3 * (line % 2)}"]
        message = launch.fails(name, 2, 64, np.arange(64.0), shared_bytes=8, flags=flags)
        assert f"findings.py:{line}: {kind}: " in message and words in message, (name, message)
        assert name not in others or f" sanitizer_findings.py:{others[name]}" in message, message
