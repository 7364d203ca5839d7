/* compiler/analysis/cost.h: the estimates that every choice of a pass or a schedule rests on. */
#pragma once

#include "compiler/ir/ir.h"

/* Roughly the issue slots that one warp spends on the operation, without the blocks it holds. */
unsigned operation_cost(const IrNode *node);
unsigned block_cost(const IrBlock *block);

/* Of a `for` or a parallel operation with constant bounds; otherwise negative. */
Wide constant_iterations(const IrNode *node);

/* How much more often than the loop itself its body is taken to run. */
double expected_iterations(const IrNode *loop);

/* A parallel operation with enough iterations, or such operations inside, to be worth many threads.
 */
bool is_heavy(const IrNode *node);
bool holds_heavy_work(IrNodes nodes);

/* Whether this loads from, stores to or updates an argument, as opposed to the kernel's storage. */
bool accesses_argument(const IrNode *node);
size_t count_argument_accesses(IrNodes nodes); /* at any depth */
