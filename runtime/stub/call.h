/* One call that runs plans: its stream, its status and its scratch memory. A target's scratch_*.h
 * comes before this. */
#pragma once

#include "runtime/stub/common.h"

enum {
    PYK_SCRATCH_ALIGNMENT = 256,
    /* A status: the plan ends here, with nothing to report. A dry run cannot go on without the
     * device, and what a kernel has raised is for `sync` to tell. */
    PYK_STOPPED = INT32_MIN
};

typedef struct {
    char *start;
    size_t bytes;
    int is_ours; /* and not part of the caller's workspace */
    int is_held;
    int is_pinned; /* it is held until the call ends */
} pyk_piece;

/* The caller's memory for a result. */
typedef struct {
    const void *data;
    int64_t room; /* in elements */
} pyk_destination;

typedef struct {
    const char *entry;
    pyk_stream stream;
    int is_dry_run;
    pyk_status status;
    int64_t *extents; /* of the results, one after another */
    char *workspace;
    size_t workspace_bytes, used;
    pyk_piece *pieces;
    size_t piece_count;
    uint64_t steps;
    const pyk_destination *results; /* or NULL */
    pyk_allocator allocator;        /* if there is one, it places the results */
    int is_harmless;                /* it has raised before any change to its handle */
} pyk_call;

PYK_HELPER pyk_call pyk_begin_call(const char *entry, pyk_stream stream, void *workspace,
                                   size_t bytes, int64_t *extents) {
    size_t misfit = -(uintptr_t)workspace % PYK_SCRATCH_ALIGNMENT;
    int is_usable = workspace && bytes > misfit;
    pyk_call call = {entry,
                     stream,
                     0,
                     0,
                     extents,
                     is_usable ? (char *)workspace + misfit : NULL,
                     is_usable ? bytes - misfit : 0,
                     0,
                     NULL,
                     0,
                     0,
                     NULL,
                     {NULL, NULL},
                     0};
    return call;
}

/* Its workspace has no end, and is never touched. */
PYK_HELPER pyk_call pyk_begin_dry_run(const char *entry, int64_t *extents) {
    pyk_call call =
        pyk_begin_call(entry, NULL, (void *)(UINT64_C(1) << 62), (size_t)1 << 61, extents);
    call.is_dry_run = 1;
    return call;
}

PYK_HELPER pyk_status pyk_end_call(pyk_call *call, pyk_status status) {
    for (size_t i = 0; i < call->piece_count; i++) {
        pyk_status freed =
            call->pieces[i].is_ours ? pyk_return_scratch(call->pieces[i].start, call->stream) : 0;
        if (!status) status = freed;
    }
    free(call->pieces);
    return status == PYK_STOPPED ? 0 : status;
}

/* Memory that none of these addresses points into can be used again at once, since launches keep
 * their order. */
PYK_HELPER int64_t pyk_hold(pyk_call *call, const int64_t *addresses, size_t count) {
    for (size_t p = 0; p < call->piece_count; p++) {
        pyk_piece *piece = &call->pieces[p];
        piece->is_held = piece->is_pinned;
        for (size_t i = 0; i < count; i++)
            piece->is_held |= (uintptr_t)addresses[i] - (uintptr_t)piece->start < piece->bytes;
    }
    return 0;
}

PYK_COLD const void *pyk_new_piece(pyk_call *call, size_t bytes) {
    pyk_piece piece = {NULL, bytes, bytes > call->workspace_bytes - call->used, 1, 0};
    pyk_piece *pieces = (pyk_piece *)realloc(call->pieces, (call->piece_count + 1) * sizeof piece);
    void *memory = NULL;
    if (pieces) call->pieces = pieces;
    if (!pieces || (piece.is_ours && call->is_dry_run))
        call->status =
            pyk_fail(PYK_OUT_OF_MEMORY, "%s: its arrays are too large for any memory", call->entry);
    else if (piece.is_ours)
        call->status = pyk_take_scratch(&memory, bytes, call->stream);
    if (call->status) return NULL;
    piece.start =
        (char *)(piece.is_ours ? memory : (void *)((uintptr_t)call->workspace + call->used));
    call->used += piece.is_ours ? 0 : bytes;
    call->pieces[call->piece_count++] = piece;
    return piece.start;
}

/* It is held until a pyk_hold leaves it out. A new piece is twice any that it outgrows, so growing
 * needs stay bounded. */
PYK_HELPER const void *pyk_scratch(pyk_call *call, int64_t wanted) {
    size_t bytes = ((size_t)wanted + PYK_SCRATCH_ALIGNMENT - 1) / PYK_SCRATCH_ALIGNMENT *
                   PYK_SCRATCH_ALIGNMENT,
           room = bytes;
    pyk_piece *best = NULL;
    if (!bytes) return NULL;
    for (size_t i = 0; i < call->piece_count; i++) {
        pyk_piece *piece = &call->pieces[i];
        if (piece->is_held) continue;
        if (piece->bytes >= bytes && (!best || piece->bytes < best->bytes)) best = piece;
        if (piece->bytes < bytes && 2 * piece->bytes > room) room = 2 * piece->bytes;
    }
    if (!best) return pyk_new_piece(call, room);
    best->is_held = 1;
    return best->start;
}

PYK_HELPER const void *pyk_zeroed_scratch(pyk_call *call, int64_t bytes) {
    const void *memory = pyk_scratch(call, bytes);
    if (memory && !call->is_dry_run)
        call->status = pyk_set_bytes((void *)(uintptr_t)memory, 0, (size_t)bytes, call->stream);
    return memory;
}

/* How the terms of a reduce or a scan are shared out; compiler/schedule/teams.h explains. */

enum {
    PYK_BLOCK_BITS = 8,
    PYK_ENOUGH_BLOCKS = 4096,  /* that the last few to finish do not matter */
    PYK_FEW_THREADS = 1 << 15, /* so few that all their loads can wait together */
    PYK_ENOUGH_PACKETS = 8     /* for a member of a team to be worth having */
};

/* A team of up to eight covers no more than a cache line, and is worth having sooner. */
PYK_HELPER int64_t pyk_least_packets(int64_t outputs, int64_t adjacent, int bits) {
    if (outputs <= PYK_FEW_THREADS >> bits) return 1;
    return adjacent == 1 && bits <= 3 ? PYK_ENOUGH_PACKETS / 2 : PYK_ENOUGH_PACKETS;
}

/* In C order, `adjacent` outputs have their terms side by side, and should share a warp. A few
 * packets always go to a team of one, and so in order. */
PYK_HELPER int64_t pyk_team_bits(int64_t outputs, int64_t packets, int64_t adjacent) {
    int most = packets < PYK_ENOUGH_PACKETS ? 0 : PYK_BLOCK_BITS, bits = 0;
    while (most > PYK_BLOCK_BITS - 5 && adjacent > 1 << (PYK_BLOCK_BITS - most)) most--;
    while (bits < most && packets >> (bits + 1) >= pyk_least_packets(outputs, adjacent, bits + 1))
        bits++;
    return bits;
}

/* The packets in each part of one output's terms. With a single part, more than there are. */
PYK_HELPER int64_t pyk_part_packets(int64_t outputs, int64_t packets, int64_t team_bits) {
    int64_t blocks = outputs > 0 ? ((outputs - 1) >> (PYK_BLOCK_BITS - team_bits)) + 1 : 1;
    int64_t wanted = PYK_ENOUGH_BLOCKS / blocks, least = (int64_t)PYK_ENOUGH_PACKETS << team_bits;
    return wanted > 1 && packets ? ((packets - 1) / (wanted * least) + 1) * least : packets + 1;
}
