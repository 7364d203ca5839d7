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
    const char *message; /* each conversion stands for the next of the record's values */
    const char *file;
    uint32_t line;
} pyk_site;

/* A launch whose dimensions have been checked. */
typedef struct {
    int64_t grid[3], block[3], shared_bytes;
    pyk_stream stream;
} pyk_shape;

static PYK_PER_THREAD char pyk_message[512], pyk_fault_message[272];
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

enum { PYK_NUMBER_TEXT = 40 };

/* As Python shows it: with the fewest digits that read back as the same double, or float. */
PYK_COLD void pyk_show_float(char *text, double x, int is_single) {
    int digits = 0;
    double back;
    do {
        snprintf(text, PYK_NUMBER_TEXT, "%.*e", digits++, x);
        back = strtod(text, NULL);
    } while (digits < 17 && (is_single ? (double)(float)back : back) != x);
    const char *exponent = strchr(text, 'e');
    int power = exponent ? (int)strtol(exponent + 1, NULL, 10) : 99, decimals = digits - 1 - power;
    if (power >= -4 && power < 16)
        snprintf(text, PYK_NUMBER_TEXT, "%.*f", decimals > 1 ? decimals : 1, back);
}

/* `format` starts with one conversion, which has `size` bytes. */
PYK_COLD void pyk_show_value(char *text, const char *format, size_t size, int64_t value) {
    char own[PYK_NUMBER_TEXT], letter = format[size - 1];
    int is_integer = letter == 'd' || letter == 'u';
    double real;
    memcpy(&real, &value, sizeof real);
    snprintf(own, sizeof own, "%.*s%s%c", (int)size - 1, format, is_integer ? "ll" : "", letter);
    if (letter == 'b')
        snprintf(text, PYK_NUMBER_TEXT, "%s", value ? "True" : "False");
    else if (letter == 'r' || letter == 'h')
        pyk_show_float(text, real, letter == 'h');
    else if (is_integer)
        snprintf(text, PYK_NUMBER_TEXT, own, (long long)value);
    else
        snprintf(text, PYK_NUMBER_TEXT, own, real);
}

PYK_COLD void pyk_format_fault(const char *format, const int64_t *values) {
    char *out = pyk_fault_message, *last = out + sizeof pyk_fault_message - PYK_NUMBER_TEXT;
    while (*format && out < last) {
        size_t size = *format == '%' ? 2 + strspn(format + 1, "+- .0123456789") : 1;
        if (!format[size - 1]) break; /* the message was cut short */
        if (size == 1 || format[1] == '%') {
            *out++ = *format;
        } else {
            pyk_show_value(out, format, size, *values++);
            out += strlen(out);
        }
        format += size;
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
