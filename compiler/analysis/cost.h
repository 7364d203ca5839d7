/* compiler/analysis/cost.h: the estimates that every choice of a pass or a schedule rests on. */
#pragma once

#include "compiler/analysis/ranges.h"

/* Roughly the issue slots that one warp spends on the operation, without the blocks it holds. */
unsigned operation_cost(const IrNode *node);
unsigned block_cost(const IrBlock *block);
double expected_cost(const IrBlock *block); /* with each loop's body as often as it is expected */

/* Roughly how long a thread that is alone on the GPU takes for an iteration of a loop. Where that
 * holds loops of unknown length, it is for the slowest innermost one. */
double serial_nanoseconds(const IrNode *loop);

/* A division, a mathematical function or the like: a GPU has no one instruction for it. */
bool is_costly(const IrNode *node);

/* How many copies of code of that cost a thread should run: a power of two up to `wanted`. */
unsigned affordable_copies(unsigned cost, unsigned wanted);

/* Of a `for` or a parallel operation with constant bounds; otherwise negative. */
Wide constant_iterations(const IrNode *node);

/* A `for` whose counter is known to stay among at most 32 numbers. */
bool is_short_loop(const Ranges *ranges, const IrNode *node);

/* Whether it holds a loop or a parallel operation that lacks constant bounds. */
bool has_open_loop(const IrBlock *block);

/* How much more often than the loop itself its body is taken to run. */
double expected_iterations(const IrNode *loop);

/* A parallel operation with enough iterations, or such operations inside, to be worth many threads.
 */
bool is_heavy(const IrNode *node);
bool holds_heavy_work(IrNodes nodes);

/* Whether this loads from, stores to or updates an argument, as opposed to the kernel's storage. */
bool accesses_argument(const IrNode *node);
size_t count_argument_accesses(IrNodes nodes); /* at any depth */
