/* Fills the states of Numba's generator, which takes a jump for each and so is done on the host. */
#pragma once

#include "runtime/stub/xoroshiro.h"

enum { PYK_SEEDING_BATCH = 1 << 16 };

typedef struct {
    pyk_seeder seeder;
    pyk_rng_state batch[PYK_SEEDING_BATCH];
} pyk_seeding;

PYK_COLD pyk_status pyk_fill_states(void *states, int64_t count, uint64_t seed,
                                    uint64_t subsequence_start, pyk_stream stream) {
    if (count < 0 || count > PTRDIFF_MAX / (int64_t)sizeof(pyk_rng_state))
        return pyk_fail(PYK_E_ARG, "init_xoroshiro128p_states: the count is %lld",
                        (long long)count);
    if (!count) return 0;
    if (!states) return pyk_fail(PYK_E_ARG, "init_xoroshiro128p_states: `states` is NULL");
    pyk_seeding *work = (pyk_seeding *)malloc(sizeof *work);
    if (!work) return pyk_fail(PYK_OUT_OF_MEMORY, "init_xoroshiro128p_states: out of memory");
    pyk_seeder_start(&work->seeder, seed, subsequence_start);
    pyk_status status = 0;
    for (int64_t done = 0; !status && done < count; done += PYK_SEEDING_BATCH) {
        int64_t size = count - done < PYK_SEEDING_BATCH ? count - done : (int64_t)PYK_SEEDING_BATCH;
        pyk_seeder_fill(&work->seeder, work->batch, size);
        status = pyk_copy((pyk_rng_state *)states + done, work->batch,
                          (size_t)size * sizeof(pyk_rng_state), stream, 1);
    }
    free(work);
    return status;
}
