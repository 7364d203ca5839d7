/* For a host function that makes generator states. */
#pragma once

#include "runtime/stub/call.h"
#include "runtime/stub/seeding.h"

PYK_COLD int64_t pyk_seed_states(pyk_call *call, const void *states, int64_t count, uint64_t seed,
                                 uint64_t subsequence_start) {
    if (!call->is_dry_run)
        call->status = pyk_fill_states((void *)(uintptr_t)states, count, seed, subsequence_start,
                                       call->stream);
    return 0;
}
