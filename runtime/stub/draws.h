/* The key from which a call's random numbers follow. It comes after exports.h in the stub. */
#pragma once

#include "runtime/stub/call.h"

static uint64_t pyk_key;

pyk_status PYK_NAME(seed)(uint64_t seed) {
    pyk_publish_word(&pyk_key, seed);
    return 0;
}

/* The step is far from any small number, so that nearby seeds share no key. */
PYK_HELPER uint64_t pyk_next_key(pyk_call *call) {
    const uint64_t step = UINT64_C(0xD1342543DE82EF95);
    return pyk_fetch_add(&pyk_key, call->is_dry_run ? 0 : step);
}
