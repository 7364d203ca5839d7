/* Barriers and warp operations on the CPU. Threads take turns, each running until it waits; these
 * functions then find the waits that are complete, give them their results and make them ready.
 * A thread that has ended counts as having arrived. */
#pragma once

#include "runtime/stub/common.h"

enum { PYK_WARP = 32 };

/* The lanes of a warp of `count` threads for which `wait` holds; PYK_READY asks for the live ones.
 */
PYK_HELPER uint32_t pyk_lanes(const pyk_thread *warp, int count, int wait) {
    uint32_t lanes = 0;
    for (int lane = 0; lane < count; lane++)
        lanes |=
            (uint32_t)(wait == PYK_READY ? warp[lane].wait != PYK_ENDED : warp[lane].wait == wait)
            << lane;
    return lanes;
}

PYK_HELPER uint64_t pyk_shuffled(const pyk_thread *warp, int lane, uint32_t group) {
    int wait = warp[lane].wait, by = (int)(warp[lane].operands[2] % PYK_WARP);
    int source = wait == PYK_WAIT_SHUFFLE        ? by
                 : wait == PYK_WAIT_SHUFFLE_UP   ? lane - by
                 : wait == PYK_WAIT_SHUFFLE_DOWN ? lane + by
                                                 : lane ^ by;
    return warp[source >= 0 && source < PYK_WARP && (group >> source & 1) ? source : lane]
        .operands[1];
}

PYK_HELPER uint64_t pyk_warp_result(const pyk_thread *warp, int lane, uint32_t group) {
    int wait = warp[lane].wait;
    if (wait >= PYK_WAIT_SHUFFLE && wait <= PYK_WAIT_SHUFFLE_XOR)
        return pyk_shuffled(warp, lane, group);
    if (wait != PYK_WAIT_BALLOT && wait != PYK_WAIT_MATCH) return group;
    uint64_t wanted = wait == PYK_WAIT_BALLOT ? 1 : warp[lane].operands[1], lanes = 0;
    for (int other = 0; other < PYK_WARP; other++)
        if ((group >> other & 1) && warp[other].operands[1] == wanted)
            lanes |= (uint64_t)1 << other;
    return lanes;
}

/* The lanes that take part with `lane`, or 0 while some have yet to arrive. */
PYK_HELPER uint32_t pyk_complete_group(const pyk_thread *warp, int count, int lane) {
    const pyk_thread *self = &warp[lane];
    int by_site = self->wait == PYK_WAIT_ACTIVE_MASK;
    uint32_t arrived = pyk_lanes(warp, count, self->wait);
    for (int other = 0; other < count; other++)
        if (by_site ? warp[other].site != self->site : warp[other].operands[0] != self->operands[0])
            arrived &= ~((uint32_t)1 << other);
    uint32_t expected = by_site
                            ? arrived
                            : ((uint32_t)self->operands[0] & pyk_lanes(warp, count, PYK_READY)) |
                                  (uint32_t)1 << lane;
    return (arrived & expected) == expected ? expected : 0;
}

PYK_HELPER void pyk_release_warp(pyk_thread *warp, int count) {
    for (int lane = 0; lane < count; lane++) {
        uint32_t group =
            warp[lane].wait >= PYK_WAIT_WARP ? pyk_complete_group(warp, count, lane) : 0;
        for (int other = 0; group && other < count; other++)
            if (group >> other & 1) warp[other].result = pyk_warp_result(warp, other, group);
        for (int other = 0; group && other < count; other++)
            if (group >> other & 1) warp[other].wait = PYK_READY;
    }
}

/* Releases `threads` if every live one waits for a reason from `first` to `last`. */
PYK_HELPER void pyk_release_barrier(pyk_thread *threads, int64_t count, int first, int last) {
    uint64_t live = 0, votes = 0;
    for (int64_t i = 0; i < count; i++) {
        if (threads[i].wait == PYK_ENDED) continue;
        if (threads[i].wait < first || threads[i].wait > last) return;
        live++;
        votes += threads[i].operands[0] != 0;
    }
    for (int64_t i = 0; i < count; i++) {
        int wait = threads[i].wait;
        threads[i].result = wait == PYK_WAIT_BLOCK_AND  ? votes == live
                            : wait == PYK_WAIT_BLOCK_OR ? votes != 0
                                                        : votes;
        if (wait != PYK_ENDED) threads[i].wait = PYK_READY;
    }
}

/* `threads` are whole blocks of `block_size`: one, or all if the kernel synchronises the grid. */
PYK_HELPER void pyk_release(pyk_thread *threads, int64_t count, int block_size) {
    for (pyk_thread *block = threads; block < threads + count; block += block_size) {
        pyk_release_barrier(block, block_size, PYK_WAIT_BLOCK, PYK_WAIT_BLOCK_OR);
        for (int first = 0; first < block_size; first += PYK_WARP)
            pyk_release_warp(block + first,
                             block_size - first < PYK_WARP ? block_size - first : PYK_WARP);
    }
    pyk_release_barrier(threads, count, PYK_WAIT_GRID, PYK_WAIT_GRID);
}
