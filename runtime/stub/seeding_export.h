/* For a module whose entry points take generator states. It follows exports.h in the stub. */
#pragma once

#include "runtime/stub/seeding.h"

pyk_status PYK_NAME(init_xoroshiro128p_states)(void *states, int64_t count, uint64_t seed,
                                               uint64_t subsequence_start, pyk_stream stream) {
    return pyk_fill_states(states, count, seed, subsequence_start, stream);
}
