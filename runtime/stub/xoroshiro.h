/* Seeds xoroshiro128+ as Numba does: each state is 2**64 draws after the one before.
 * Such a jump is linear in the state's 128 bits. So it is a matrix, which tables apply in 16 steps
 * and whose powers reach any subsequence at once. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t s0, s1;
} pyk_rng_state;

typedef struct {
    pyk_rng_state next;
    pyk_rng_state images[16][256]; /* what the jump makes of each value of each byte */
} pyk_seeder;

static inline pyk_rng_state pyk_rng_xor(pyk_rng_state a, pyk_rng_state b) {
    pyk_rng_state sum = {a.s0 ^ b.s0, a.s1 ^ b.s1};
    return sum;
}

static inline pyk_rng_state pyk_rng_jump_by_steps(pyk_rng_state state) {
    const uint64_t polynomial[2] = {UINT64_C(0xBEAC0467EBA5FACB), UINT64_C(0xD86B048B86AA9922)};
    pyk_rng_state sum = {0, 0};
    for (int bit = 0; bit < 128; bit++) {
        if (polynomial[bit / 64] >> bit % 64 & 1) sum = pyk_rng_xor(sum, state);
        uint64_t mixed = state.s0 ^ state.s1;
        state.s0 = (state.s0 << 55 | state.s0 >> 9) ^ mixed ^ mixed << 14;
        state.s1 = mixed << 36 | mixed >> 28;
    }
    return sum;
}

static inline pyk_rng_state pyk_rng_jump(const pyk_seeder *seeder, pyk_rng_state state) {
    pyk_rng_state sum = {0, 0};
    for (int byte = 0; byte < 8; byte++, state.s0 >>= 8, state.s1 >>= 8)
        sum = pyk_rng_xor(sum, pyk_rng_xor(seeder->images[byte][state.s0 & 255],
                                           seeder->images[8 + byte][state.s1 & 255]));
    return sum;
}

/* `columns` are what the jump makes of each single bit. */
static inline void pyk_rng_set_jump(pyk_seeder *seeder, const pyk_rng_state *columns) {
    const pyk_rng_state zero = {0, 0};
    for (int bit = 0; bit < 128; bit++) {
        pyk_rng_state *images = seeder->images[bit / 8];
        int weight = 1 << bit % 8;
        images[0] = zero;
        for (int lower = 0; lower < weight; lower++)
            images[weight + lower] = pyk_rng_xor(images[lower], columns[bit]);
    }
}

/* The first state is one step of SplitMix64 in both words, then `subsequence` jumps. */
static inline void pyk_seeder_start(pyk_seeder *seeder, uint64_t seed, uint64_t subsequence) {
    pyk_rng_state once[128], power[128];
    for (int bit = 0; bit < 128; bit++) {
        pyk_rng_state unit = {0, 0};
        *(bit < 64 ? &unit.s0 : &unit.s1) = UINT64_C(1) << bit % 64;
        once[bit] = power[bit] = pyk_rng_jump_by_steps(unit);
    }
    seed += UINT64_C(0x9E3779B97F4A7C15);
    seed = (seed ^ seed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    seed = (seed ^ seed >> 27) * UINT64_C(0x94D049BB133111EB);
    seeder->next.s0 = seeder->next.s1 = seed ^ seed >> 31;
    for (; subsequence; subsequence >>= 1) {
        pyk_rng_set_jump(seeder, power);
        if (subsequence & 1) seeder->next = pyk_rng_jump(seeder, seeder->next);
        for (int bit = 0; bit < 128; bit++) power[bit] = pyk_rng_jump(seeder, power[bit]);
    }
    pyk_rng_set_jump(seeder, once);
}

static inline void pyk_seeder_fill(pyk_seeder *seeder, pyk_rng_state *states, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        states[i] = seeder->next;
        seeder->next = pyk_rng_jump(seeder, states[i]);
    }
}
