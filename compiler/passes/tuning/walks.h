/* compiler/passes/tuning/walks.h: the rows that a thread walks in a loop, while its neighbours walk
 * others. Each iteration takes the next element, and nothing else in the loop gets in between. */
#pragma once

#include "compiler/analysis/index.h"

typedef struct {
    const IrNode *anchor; /* the access that every iteration makes: the one store, or a load */
    Step step;            /* it is dense, but for a stride that must turn out to be 1 */
    bool is_read;         /* the loop needs what its elements held before */
} Walk;

/* A load or store in the row of a walk. */
typedef struct {
    size_t walk;
    Wide offset; /* in elements, from the anchor's */
} Visit;

typedef struct {
    VEC(Walk) list;
    Map visits; /* accesses to their Visit */
} Walks;

/* `loop` is an innermost `for` of step 1. The address of each anchor is early
 * (compiler/analysis/iteration.h). */
Walks find_walks(const Indexing *x, const IrNode *loop);
