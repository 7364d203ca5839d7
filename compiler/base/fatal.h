/* compiler/base/fatal.h: exit statuses, and the way out when the compiler itself is at fault. */
#pragma once

#include <pthread.h>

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
Span fatal_place(void);
void fatal_forget_place(void); /* before its source is freed */

/* Each prints its message with the recorded place, removes the temporary files, stops the programs
 * that we started, and exits with EXIT_INTERNAL. */
_Noreturn void internal_error(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void out_of_memory(void);

/* From now on, a crash on any thread is an internal error, and a request to stop, such as Ctrl-C,
 * leaves nothing behind either. Call before any thread starts. */
void fatal_catch_signals(void);

/* As pthread_create. The thread starts at this one's place, and has a spare stack for signals, so
 * that overflowing its own is caught too. Exported, for the stub that `run` loads. */
int fatal_start_thread(pthread_t *thread, const pthread_attr_t *attributes, void *work(void *),
                       void *argument);

/* The user's compiled code is about to run in this process, where it can damage any memory. So any
 * later crash is theirs: it prints `message`, which is whole lines, and exits with EXIT_SOURCE. */
void fatal_blame_user(const char *message);

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : internal_error("%s:%d: failed: %s", __FILE__, __LINE__, #condition))
#define UNREACHABLE() internal_error("%s:%d: unreachable", __FILE__, __LINE__)
