/* compiler/analysis/iteration.h: what of a `for`'s iteration can be computed ahead of it. */
#pragma once

#include "compiler/ir/ir.h"

/* The operations at the start of its body that every iteration runs to their end. */
IrNodes always_run(const IrNode *loop);

/* The set of the *early* operations among those. They rest only on the counter, on values from
 * before the loop and on memory that nothing writes, and change nothing themselves. */
Map find_early_operations(Arena *arena, const IrNode *loop);
bool is_early(const Map *early, const IrNode *loop, const IrNode *value);

/* The operations of its body that compute these values, in order. */
IrNodes slice_of(Arena *arena, const IrNode *loop, IrNodes values);

/* What `nodes` use from before `boundary`, each once, but for constants. */
IrNodes free_values_of(Arena *arena, IrNodes nodes, const IrNode *boundary);
