/* compiler/base/parallel.h: spreads independent pieces of work over the cores. */
#pragma once

#include <stddef.h>

/* Calls `work` once for each index below `count`, starting them in order, and returns when all are
 * done. The calling thread takes part. Every thread has a stack deep enough for our recursion. */
void parallel_for(size_t count, void work(void *context, size_t index), void *context);

/* Calls `work(context, 0)` on a thread with such a stack. */
void run_on_deep_stack(void work(void *context, size_t index), void *context);
