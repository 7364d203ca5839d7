/* Whether two arrays may share memory. An array's *span* is from its lowest byte to past its
 * highest.
 */
#pragma once

#include "runtime/stub/common.h"

typedef struct {
    uintptr_t start, end;
} pyk_span;

/* Strides count `unit` bytes. NULL stands for those of C order. */
PYK_HELPER pyk_span pyk_span_of(const void *data, int ndim, const int64_t *shape,
                                const int64_t *stride, int64_t unit, int64_t item_size) {
    uint64_t below = 0, above = 0, items = 1;
    for (int axis = 0; axis < ndim; axis++) {
        uint64_t reach = (stride ? (uint64_t)stride[axis] : items) * (uint64_t)(shape[axis] - 1);
        below += stride && stride[axis] < 0 ? reach : 0;
        above += stride && stride[axis] < 0 ? 0 : reach;
        items *= (uint64_t)shape[axis];
    }
    pyk_span span = {(uintptr_t)data + below * (uint64_t)unit,
                     (uintptr_t)data + above * (uint64_t)unit + (uint64_t)item_size};
    for (int axis = 0; axis < ndim; axis++)
        if (!shape[axis]) span.start = span.end = 0;
    return span;
}

PYK_HELPER int pyk_spans_meet(pyk_span a, pyk_span b) {
    return a.end > b.start && b.end > a.start;
}
