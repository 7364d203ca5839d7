/* compiler/base/leftovers.h: what must not outlast this process, should it end abruptly.
 * Safe on any thread. */
#pragma once

#include <sys/types.h>

/* A temporary file or folder. Its owner removes it as usual, and then calls `leftover_dismiss`. */
void leftover_path(const char *path);
void leftover_dismiss(const char *path);

/* A program that we started, until it has been waited for. */
void leftover_child(pid_t child);
void leftover_dismiss_child(pid_t child);

/* Stops the programs, and removes the paths. For the way out: it is safe in a signal handler, and
 * any other thread that calls one of the above afterwards waits for the end. */
void leftovers_remove(void);
