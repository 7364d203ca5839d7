/* One call of an array function. Its plan runs twice: a rehearsal that launches nothing checks the
 * shapes and measures the results and the scratch memory, and then comes the real thing. A target's
 * scratch_*.h comes before this. */
#pragma once

#include "runtime/stub/common.h"

enum {
    PYK_SCRATCH_ALIGNMENT = 256,
    /* A status: the plan ends here, with nothing to report. A rehearsal cannot go on without the
     * device, and what a kernel has raised is for `sync` to tell. */
    PYK_STOPPED = INT32_MIN
};

typedef struct {
    char *start;
    size_t bytes;
    int is_ours; /* and not part of the caller's workspace */
} pyk_piece;

typedef struct {
    const char *entry;
    pyk_stream stream;
    int is_rehearsal;
    pyk_status status;
    int64_t *extents; /* of the results, one after another */
    char *workspace;
    size_t workspace_bytes, used;
    pyk_piece *pieces;
    size_t piece_count;
    uint64_t launches;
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
                     0};
    return call;
}

/* Its workspace has no end, and is never touched. */
PYK_HELPER pyk_call pyk_begin_rehearsal(const char *entry, int64_t *extents) {
    pyk_call call =
        pyk_begin_call(entry, NULL, (void *)(UINT64_C(1) << 62), (size_t)1 << 61, extents);
    call.is_rehearsal = 1;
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

PYK_HELPER int pyk_is_held(const pyk_piece *piece, const void *const *held, size_t count) {
    for (size_t i = 0; i < count; i++)
        if ((uintptr_t)held[i] - (uintptr_t)piece->start < piece->bytes) return 1;
    return 0;
}

PYK_COLD const void *pyk_new_piece(pyk_call *call, size_t bytes) {
    enum { PYK_OUT_OF_MEMORY = 2 };
    pyk_piece piece = {NULL, bytes, bytes > call->workspace_bytes - call->used};
    pyk_piece *pieces = (pyk_piece *)realloc(call->pieces, (call->piece_count + 1) * sizeof piece);
    void *memory = NULL;
    if (pieces) call->pieces = pieces;
    if (!pieces || (piece.is_ours && call->is_rehearsal))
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

/* Memory that none of the `held` addresses points into can be used again at once, since launches
 * keep their order. A new piece is twice any that it outgrows, so growing needs stay bounded. */
PYK_HELPER const void *pyk_scratch(pyk_call *call, int64_t wanted, const void *const *held,
                                   size_t count) {
    size_t bytes = ((size_t)wanted + PYK_SCRATCH_ALIGNMENT - 1) / PYK_SCRATCH_ALIGNMENT *
                   PYK_SCRATCH_ALIGNMENT,
           room = bytes;
    const pyk_piece *best = NULL;
    if (!bytes) return NULL;
    for (size_t i = 0; i < call->piece_count; i++) {
        const pyk_piece *piece = &call->pieces[i];
        if (pyk_is_held(piece, held, count)) continue;
        if (piece->bytes >= bytes && (!best || piece->bytes < best->bytes)) best = piece;
        if (piece->bytes < bytes && 2 * piece->bytes > room) room = 2 * piece->bytes;
    }
    return best ? best->start : pyk_new_piece(call, room);
}

/* Waits for the eight bytes of a slot. */
PYK_HELPER int64_t pyk_fetch(pyk_call *call, const void *slot) {
    int64_t bits = 0;
    call->status = call->is_rehearsal ? (pyk_status)PYK_STOPPED
                                      : pyk_copy(&bits, slot, sizeof bits, call->stream, 0);
    return bits;
}

/* Where work may follow a raise, a mark in device memory holds the number of the launch that
 * raised, or else all ones. Later launches see it, and do nothing. */
PYK_HELPER int64_t pyk_clear_mark(pyk_call *call, const void *mark) {
    if (!call->is_rehearsal)
        call->status =
            pyk_fill_scratch((void *)(uintptr_t)mark, 0xFF, sizeof(uint64_t), call->stream);
    return 0;
}

PYK_HELPER uint64_t pyk_number_launch(pyk_call *call) {
    return call->launches++;
}

/* The slot follows the mark, so one copy brings both. */
PYK_HELPER int64_t pyk_fetch_unless_raised(pyk_call *call, const void *slot) {
    int64_t both[2] = {0, 0};
    if (!call->is_rehearsal)
        call->status = pyk_copy(both, (const int64_t *)slot - 1, sizeof both, call->stream, 0);
    if (!call->status && both[0] != -1) call->status = (pyk_status)PYK_STOPPED;
    return both[1];
}

PYK_HELPER int64_t pyk_note_extent(pyk_call *call, int64_t number, int64_t extent) {
    return call->extents[number] = extent;
}

/* For a field of any pointer type. */
PYK_HELPER void pyk_set_pointer(void *field, const void *address) {
    memcpy(field, &address, sizeof address);
}

/* Sizes stop growing at more than any memory has. */
PYK_HELPER int64_t pyk_checked_product(int64_t x, int64_t y) {
    const int64_t huge = INT64_C(1) << 62;
    int64_t product;
    return __builtin_mul_overflow(x, y, &product) || product > huge || product < 0 ? huge : product;
}

PYK_COLD pyk_status pyk_wrong_result(const char *name, int axis, int64_t given, int64_t needed) {
    return pyk_fail(PYK_E_ARG, "%s has %lld elements along axis %d, and must have %lld", name,
                    (long long)given, axis, (long long)needed);
}

PYK_HELPER pyk_status pyk_check_result(const char *name, int ndim, const int64_t *given,
                                       const int64_t *needed) {
    for (int axis = 0; axis < ndim; axis++)
        if (given[axis] != needed[axis])
            return pyk_wrong_result(name, axis, given[axis], needed[axis]);
    return 0;
}

/* The bytes from an array's lowest to past its highest. */
typedef struct {
    uintptr_t start, end;
} pyk_span;

PYK_HELPER pyk_span pyk_span_of(const void *data, int ndim, const int64_t *shape,
                                const int64_t *stride, int64_t item_size) {
    int64_t below = 0, above = 1;
    for (int axis = 0; axis < ndim && above; axis++) {
        int64_t reach = stride ? stride[axis] * (shape[axis] - 1) : above * (shape[axis] - 1);
        *(reach < 0 ? &below : &above) += reach;
        if (!shape[axis]) below = above = 0;
    }
    pyk_span span = {(uintptr_t)data + (uintptr_t)(below * item_size),
                     (uintptr_t)data + (uintptr_t)(above * item_size)};
    return span;
}

/* The last `results` of the spans must be apart from all the others. */
PYK_HELPER pyk_status pyk_check_results_apart(const char *entry, const pyk_span *spans,
                                              const char *const *names, size_t count,
                                              size_t results) {
    for (size_t result = count - results; result < count; result++)
        for (size_t other = 0; other < result; other++)
            if (spans[result].start < spans[other].end && spans[other].start < spans[result].end &&
                spans[other].start < spans[other].end && spans[result].start < spans[result].end)
                return pyk_fail(PYK_E_ARG, "%s: %s overlaps %s", entry, names[result],
                                names[other]);
    return 0;
}

/* How a reduction is spread over blocks of 256 threads. These use the extents alone, so that the
 * order of a sum is the same on every GPU. */

PYK_HELPER int64_t pyk_power_of_two_below(int64_t limit, int64_t most) {
    int64_t power = 1;
    while (power < most && 2 * power <= limit) power *= 2;
    return power;
}

/* The threads of a block that share one output. Each should have several terms. Where it is the
 * outputs that are adjacent in memory, a warp should span those. */
PYK_HELPER int64_t pyk_fold_width(int64_t outputs, int64_t terms, int terms_are_adjacent) {
    if (terms_are_adjacent) return pyk_power_of_two_below(terms / 8, outputs < 4096 ? 256 : 32);
    return pyk_power_of_two_below(
        terms / 8, outputs >= 1 << 18 ? 1 : 256 / pyk_power_of_two_below(2 * outputs - 1, 32));
}

PYK_HELPER uint8_t pyk_fold_levels(int64_t width) {
    return (uint8_t)__builtin_ctzll((uint64_t)width);
}

/* The blocks that share one output: enough to fill a large GPU twice, if each has work enough. */
PYK_HELPER int64_t pyk_fold_parts(int64_t outputs, int64_t terms, int64_t width) {
    int64_t blocks = outputs / (256 / width) + 1, wanted = 2048 / (blocks > 1 ? blocks - 1 : 1),
            possible = terms / width / 16;
    int64_t parts = wanted < possible ? wanted : possible;
    return parts > 1 ? parts : 1;
}
