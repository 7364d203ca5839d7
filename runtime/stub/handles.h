/* The memory of a handle. It takes over each piece of a call's scratch memory that one of its
 * fields points into, and gives a piece back once none does. */
#pragma once

#include "runtime/stub/call.h"

PYK_COLD int pyk_is_pointed_into(const pyk_piece *piece, const void *const *addresses,
                                 size_t count) {
    int is_found = 0;
    for (size_t i = 0; i < count; i++)
        is_found |= (uintptr_t)addresses[i] - (uintptr_t)piece->start < piece->bytes;
    return is_found;
}

/* There is a place in `kept` for each of the addresses. The call's status is passed on. */
PYK_COLD pyk_status pyk_keep_memory(pyk_call *call, pyk_piece *kept, const void *const *addresses,
                                    size_t count, pyk_status status) {
    for (pyk_piece *piece = kept; piece < kept + count; piece++) {
        if (!piece->bytes || pyk_is_pointed_into(piece, addresses, count)) continue;
        pyk_status freed = pyk_return_scratch(piece->start, call->stream);
        if (!status) status = freed;
        piece->bytes = 0;
    }
    for (size_t i = 0; i < call->piece_count; i++) {
        if (!pyk_is_pointed_into(&call->pieces[i], addresses, count)) continue;
        while (kept->bytes) kept++;
        *kept = call->pieces[i];
        call->pieces[i].is_ours = 0;
    }
    return status;
}

/* Frees the handle too. */
PYK_COLD pyk_status pyk_destroy(void *handle, const pyk_piece *kept, size_t count,
                                pyk_stream stream) {
    pyk_status status = 0;
    for (const pyk_piece *piece = kept; piece < kept + count; piece++) {
        pyk_status freed = piece->bytes ? pyk_return_scratch(piece->start, stream) : 0;
        if (!status) status = freed;
    }
    free(handle);
    return status;
}

PYK_HELPER pyk_status pyk_refuse_spoilt(const char *name) {
    return pyk_fail(PYK_E_ARG,
                    "%s: an earlier method failed midway, so the handle can only be destroyed",
                    name);
}
