/* compiler/base/fatal.h: exit statuses, and the way out when the compiler itself is at fault. */
#pragma once

#include "compiler/base/source.h"

typedef enum {
    EXIT_OK = 0,
    EXIT_SOURCE = 1,    /* errors in the source, or a failed check */
    EXIT_USAGE = 2,     /* a wrong command line, or unreadable input */
    EXIT_TOOLCHAIN = 3, /* a missing tool, or unwritable output */
    EXIT_INTERNAL = 4,
} ExitStatus;

/* Records what this thread is working on, so that an internal error can name the user's line.
 * Places inside the prelude are ignored. */
void fatal_set_place(Span span);
void fatal_forget_place(void); /* before its source is freed */

/* Prints the message with the recorded place and exits with EXIT_INTERNAL. */
_Noreturn void internal_error(const char *format, ...) PRINTF_LIKE(1);

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : internal_error("%s:%d: failed: %s", __FILE__, __LINE__, #condition))
#define UNREACHABLE() internal_error("%s:%d: unreachable", __FILE__, __LINE__)
