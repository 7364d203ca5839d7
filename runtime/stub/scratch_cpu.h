/* Scratch memory on the CPU, where a launch is over when it returns. */
#pragma once

#include "runtime/stub/cpu.h"

PYK_HELPER pyk_status pyk_take_scratch(void **memory, size_t bytes, pyk_stream stream) {
    (void)stream;
    return pyk_alloc(memory, bytes);
}

PYK_HELPER pyk_status pyk_return_scratch(void *memory, pyk_stream stream) {
    (void)stream;
    return pyk_free(memory);
}

PYK_HELPER pyk_status pyk_wait_for_stream(pyk_stream stream) {
    (void)stream;
    return 0;
}

PYK_HELPER pyk_status pyk_refuse_capture(const char *entry, const char *why, pyk_stream stream) {
    (void)entry;
    (void)why;
    (void)stream;
    return 0;
}
