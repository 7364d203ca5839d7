/* The parts of a stub that do not depend on its target: messages, the choice
 * of variant, and the meaning of a fault record. All is static, so stubs can share a program. */
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/stub/core.h"
#include "runtime/stub/device_abi.h"
#include "runtime/stub/system.h"

enum { PYK_OUT_OF_MEMORY = 2 }; /* a status, as the driver says it */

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

static PYK_PER_THREAD char pyk_message[512], pyk_fault_message[256];
static PYK_PER_THREAD int pyk_forced_variant = -1, pyk_last_variant = -1;

/* Records the message for last_error, and returns `status`. */
PYK_COLD PYK_FORMATS pyk_status pyk_fail(pyk_status status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(pyk_message, sizeof pyk_message, format, args);
    va_end(args);
    return status;
}

PYK_TINY int pyk_wants_variant(int variant, int pays_off) {
    return pyk_forced_variant < 0 ? pays_off : pyk_forced_variant == variant;
}

/* What lets a kernel divide by multiplying. A divisor below 1 is never divided by. */
PYK_COLD uint32_t pyk_division_shift(int32_t divisor) {
    return divisor > 1 ? pyk_bit_length((uint32_t)divisor - 1) : 0;
}

PYK_COLD uint32_t pyk_division_multiplier(int32_t divisor) {
    uint64_t power = UINT64_C(1) << (31 + pyk_division_shift(divisor));
    return divisor > 0 ? (uint32_t)((power - 1) / (uint32_t)divisor + 1) : 0;
}

PYK_COLD void pyk_format_fault(const char *format, const int64_t *values) {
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
PYK_COLD pyk_status pyk_report_as(const char *type, const pyk_site *site,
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

PYK_COLD pyk_status pyk_report_fault(const pyk_site *sites, const pyk_fault_record *record,
                                     pyk_fault *fault) {
    if (!record->count) return 0;
    const pyk_site *site = &sites[record->site];
    pyk_format_fault(site->message, record->values);
    return pyk_report_as(site->type, site, record, fault);
}
