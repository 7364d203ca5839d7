/* A host program prints nothing unless an expectation fails. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"

static inline void expect_at(int holds, const char *text, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: not true: %s\nlast error: %s\n", line, text, kernels_last_error());
    exit(1);
}

#define EXPECT(condition) expect_at((condition) != 0, #condition, __LINE__)
#define EXPECT_FAILURE(call, status, words)                                                        \
    EXPECT((call) == (status) && strstr(kernels_last_error(), words))

/* Memory on the target that holds a copy of `host`. */
static inline void *uploaded(const void *host, size_t bytes) {
    void *device = NULL;
    EXPECT(!kernels_alloc(&device, bytes) && !kernels_upload(device, host, bytes, NULL));
    return device;
}
