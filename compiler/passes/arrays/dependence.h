/* compiler/passes/arrays/dependence.h: whether the rounds of a loop can meet in memory. */
#pragma once

#include "compiler/passes/arrays/access.h"
#include "compiler/passes/ranges.h"

typedef struct {
    const IrNode *write, *other; /* both NULL when no two rounds can meet */
} Dependence;

/* Indices are taken to lie inside their axes. The loop's invariants must have been hoisted. */
Dependence find_memory_dependence(Aliases *aliases, const Ranges *ranges, IrNode *loop);

/* A store that every round makes to the same elements of an array that the loop also reads, as in
 * `total += rows[i]`. Numba takes that for a reduction, so a `prange` does not rule it out. */
Dependence find_common_update(Arena *arena, IrNode *loop);
