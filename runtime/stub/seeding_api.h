/* What a header also declares if an entry point takes the states of `numba.cuda.random`. */
#pragma once

/* Fills `count` states of 16 bytes in device memory, exactly as Numba's function of this name
 * does. It waits until they are there. */
// clang-format off
pyk_status PYK_NAME(init_xoroshiro128p_states)(
    void *states, int64_t count, uint64_t seed, uint64_t subsequence_start, pyk_stream stream);
// clang-format on
