/* The parts of a stub that do not depend on its target: messages, checks of arguments, the choice
 * of variant, and the meaning of a fault record. All is static, so stubs can share a program. */
#pragma once

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/stub/core.h"
#include "runtime/stub/device_abi.h"

#define PYK_HELPER static inline __attribute__((unused))
#define PYK_COLD static __attribute__((unused, cold, noinline))

typedef struct {
    const char *kernel, *type;
    const char *message; /* each %d or %u stands for the next of the record's values */
    const char *file;
    uint32_t line;
} pyk_site;

/* A launch whose dimensions have been checked. */
typedef struct {
    int64_t grid[3], block[3], shared_bytes;
    pyk_stream stream;
} pyk_shape;

static __thread char pyk_message[512], pyk_fault_message[256];
static __thread int pyk_forced_variant = -1, pyk_last_variant = -1;

/* Records the message for last_error, and returns `status`. */
PYK_COLD __attribute__((format(printf, 2, 3))) pyk_status pyk_fail(pyk_status status,
                                                                   const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(pyk_message, sizeof pyk_message, format, args);
    va_end(args);
    return status;
}

PYK_HELPER int pyk_wants_variant(int variant, int pays_off) {
    return pyk_forced_variant < 0 ? pays_off : pyk_forced_variant == variant;
}

/* What lets a kernel divide by multiplying. A divisor below 1 is never divided by. */
PYK_HELPER uint32_t pyk_division_shift(int32_t divisor) {
    return divisor > 1 ? 32 - (uint32_t)__builtin_clz((uint32_t)divisor - 1) : 0;
}

PYK_HELPER uint32_t pyk_division_multiplier(int32_t divisor) {
    uint64_t power = UINT64_C(1) << (31 + pyk_division_shift(divisor));
    return divisor > 0 ? (uint32_t)((power - 1) / (uint32_t)divisor + 1) : 0;
}

PYK_HELPER pyk_status pyk_check_launch(const char *entry, const pyk_launch *launch) {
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

PYK_HELPER pyk_status pyk_check_pointer(const char *name, const void *data, size_t alignment) {
    if ((uintptr_t)data % alignment == 0) return 0;
    return pyk_fail(PYK_E_ARG, "%s is not aligned to %d bytes", name, (int)alignment);
}

PYK_COLD pyk_status pyk_bad_extent(const char *name, int ndim, int axis, int64_t extent) {
    if (ndim == 1) return pyk_fail(PYK_E_ARG, "%s.size is %lld", name, (long long)extent);
    return pyk_fail(PYK_E_ARG, "%s.shape[%d] is %lld", name, axis, (long long)extent);
}

/* `name` reads "entry: parameter". `stride` is NULL for a contiguous array. */
PYK_HELPER pyk_status pyk_check_array(const char *name, const void *data, int ndim,
                                      const int64_t *shape, const int64_t *stride,
                                      int64_t item_size, size_t alignment) {
    int64_t count = 1, span = 1, step;
    int is_empty = 0, overflows = 0;
    for (int axis = 0; axis < ndim; axis++) {
        if (shape[axis] < 0) return pyk_bad_extent(name, ndim, axis, shape[axis]);
        is_empty |= shape[axis] == 0;
        overflows |= __builtin_mul_overflow(count, shape[axis], &count);
        if (!stride) continue;
        overflows |= __builtin_mul_overflow(
            stride[axis], stride[axis] < 0 ? 1 - shape[axis] : shape[axis] - 1, &step);
        overflows |= __builtin_add_overflow(span, step, &span);
    }
    if (is_empty) return 0;
    if (overflows || __builtin_mul_overflow(stride ? span : count, item_size, &span))
        return pyk_fail(PYK_E_ARG, "%s spans more than 2^63 bytes", name);
    if (!data) return pyk_fail(PYK_E_ARG, "%s.data is NULL", name);
    return (uintptr_t)data % alignment
               ? pyk_fail(PYK_E_ARG, "%s.data is not aligned to %d bytes", name, (int)alignment)
               : 0;
}

PYK_HELPER void pyk_format_fault(const char *format, const int64_t *values) {
    char *out = pyk_fault_message,
         *last = out + sizeof pyk_fault_message - 24; /* room for a number */
    for (; *format && out < last; format++) {
        int is_escape = *format == '%';
        format += is_escape;
        if (is_escape && *format == 'd')
            out += snprintf(out, 24, "%lld", (long long)*values++);
        else if (is_escape && *format == 'u')
            out += snprintf(out, 24, "%llu", (unsigned long long)*values++);
        else
            *out++ = *format;
    }
    *out = '\0';
}

/* An exception that the stub finds by itself. `name` reads "entry: type". */
PYK_COLD pyk_status pyk_refuse(const char *name, const char *format, const int64_t *values,
                               const char *file, int line) {
    pyk_format_fault(format, values);
    return pyk_fail(PYK_E_ARG, "%s%s%s (at %s:%d)", name, *format ? ": " : "", pyk_fault_message,
                    file, line);
}

/* Turns a record, and the text in pyk_fault_message, into a status, a message and, if `fault` is
 * not NULL, its fields. */
PYK_HELPER pyk_status pyk_report_as(const char *type, const pyk_site *site,
                                    const pyk_fault_record *record, pyk_fault *fault) {
    const uint32_t *block = record->block, *thread = record->thread;
    if (fault) {
        pyk_fault found = {site->kernel,
                           type,
                           pyk_fault_message,
                           site->file,
                           site->line,
                           {block[0], block[1], block[2]},
                           {thread[0], thread[1], thread[2]},
                           record->count};
        *fault = found;
    }
    return pyk_fail(PYK_E_RAISED, "%s:%u: %s%s%s (in %s, block (%u, %u, %u), thread (%u, %u, %u))",
                    site->file, site->line, type, *pyk_fault_message ? ": " : "", pyk_fault_message,
                    site->kernel, block[0], block[1], block[2], thread[0], thread[1], thread[2]);
}

PYK_HELPER pyk_status pyk_report_fault(const pyk_site *sites, const pyk_fault_record *record,
                                       pyk_fault *fault) {
    if (!record->count) return 0;
    const pyk_site *site = &sites[record->site];
    pyk_format_fault(site->message, record->values);
    return pyk_report_as(site->type, site, record, fault);
}
