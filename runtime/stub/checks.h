/* Checks of a call's launch and arrays. */
#pragma once

#include "runtime/stub/common.h"

PYK_COLD pyk_status pyk_check_launch(const char *entry, const pyk_launch *launch) {
    const int64_t *grid = launch->grid;
    const int32_t *block = launch->block;
    if (grid[0] < 0 || grid[0] > INT32_MAX || grid[1] < 1 || grid[1] > 65535 || grid[2] < 1 ||
        grid[2] > 65535)
        return pyk_fail(
            PYK_E_LAUNCH,
            "%s: the grid is (%lld, %lld, %lld); x may be 0 to 2147483647, y and z 1 to 65535",
            entry, (long long)grid[0], (long long)grid[1], (long long)grid[2]);
    if (block[0] < 1 || block[0] > 1024 || block[1] < 1 || block[1] > 1024 || block[2] < 1 ||
        block[2] > 64 || block[0] * block[1] * block[2] > 1024)
        return pyk_fail(PYK_E_LAUNCH,
                        "%s: the block is (%d, %d, %d); each must be at least 1, z at most 64, and "
                        "the product at most 1024",
                        entry, (int)block[0], (int)block[1], (int)block[2]);
    if (launch->shared_bytes > 1U << 24)
        return pyk_fail(PYK_E_LAUNCH, "%s: shared_bytes is %lu, more than any GPU has", entry,
                        (unsigned long)launch->shared_bytes);
    return 0;
}

PYK_COLD pyk_status pyk_bad_extent(const char *name, int ndim, int axis, int64_t extent) {
    if (ndim == 1) return pyk_fail(PYK_E_ARG, "%s.size is %lld", name, (long long)extent);
    return pyk_fail(PYK_E_ARG, "%s.shape[%d] is %lld", name, axis, (long long)extent);
}

/* `name` reads "entry: parameter". `stride` is NULL for a contiguous array. */
PYK_COLD pyk_status pyk_check_array(const char *name, const void *data, int ndim,
                                    const int64_t *shape, const int64_t *stride, int64_t item_size,
                                    size_t alignment) {
    int64_t count = 1, span = 1, step;
    int is_empty = 0, overflows = 0;
    for (int axis = 0; axis < ndim; axis++) {
        if (shape[axis] < 0) return pyk_bad_extent(name, ndim, axis, shape[axis]);
        is_empty |= shape[axis] == 0;
        overflows |= pyk_checked_multiply(count, shape[axis], &count);
        if (!stride) continue;
        overflows |= pyk_checked_multiply(
            stride[axis], stride[axis] < 0 ? 1 - shape[axis] : shape[axis] - 1, &step);
        overflows |= pyk_checked_add(span, step, &span);
    }
    if (is_empty) return 0;
    if (overflows || pyk_checked_multiply(stride ? span : count, item_size, &span))
        return pyk_fail(PYK_E_ARG, "%s spans more than 2^63 bytes", name);
    if (!data) return pyk_fail(PYK_E_ARG, "%s.data is NULL", name);
    return (uintptr_t)data & (alignment - 1)
               ? pyk_fail(PYK_E_ARG, "%s.data is not aligned to %d bytes", name, (int)alignment)
               : 0;
}

typedef enum { PYK_DENSE, PYK_STRIDED, PYK_POINTER } pyk_rule_kind;

typedef struct {
    const char *name;
    pyk_rule_kind kind;
    int ndim;
    int64_t item_size;
    size_t alignment;
    uint64_t modest; /* a power of two: if all of a view's numbers are less, nothing overflows */
} pyk_rule;

PYK_COLD pyk_status pyk_check_view(const pyk_rule *rule, const void *data, const int64_t *shape) {
    if (rule->kind != PYK_POINTER)
        return pyk_check_array(rule->name, data, rule->ndim, shape,
                               rule->kind == PYK_STRIDED ? shape + rule->ndim : NULL,
                               rule->item_size, rule->alignment);
    if (!((uintptr_t)data & (rule->alignment - 1))) return 0;
    return pyk_fail(PYK_E_ARG, "%s is not aligned to %d bytes", rule->name, (int)rule->alignment);
}

/* Each view is a pointer, then its extents, and then any strides. Most pass at a glance. */
PYK_COLD pyk_status pyk_check_views(const pyk_rule *rule, const void *const *view, size_t count) {
    for (; count--; rule++, view++) {
        const int64_t *shape = (const int64_t *)*view + 1;
        uintptr_t data;
        int64_t bits = 0;
        memcpy(&data, *view, sizeof data);
        for (int i = rule->ndim << (rule->kind == PYK_STRIDED); i--;) bits |= shape[i];
        if (data && !(data & (rule->alignment - 1)) && (uint64_t)bits < rule->modest) continue;
        pyk_status status = pyk_check_view(rule, (const void *)data, shape);
        if (status) return status;
    }
    return 0;
}
