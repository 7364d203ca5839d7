/* compiler/schedule/walks.h: the rows that a point of a map walks in a loop, while its neighbours
 * walk others. Each iteration takes the next element, forwards or backwards, and nothing else in
 * the loop gets in between:
 *
 *     for k in range(1, m):
 *         out[i, k] = out[i, k - 1] + a[i, m - k]        two walks; the first has two visits */
#pragma once

#include "compiler/schedule/emitter.h"

typedef struct {
    const IrNode *anchor;  /* every iteration touches the element that this load or store does */
    LinearAddress address; /* of that, in terms of the counter and of values before the loop */
    Step along, across; /* to the next iteration's, and to the next point's, which may be unknown */
    bool is_read;       /* the loop needs what the elements held before */
    bool is_written;    /* every iteration stores its own */
} Walk;

/* A load or store in the row of a walk. */
typedef struct {
    size_t walk;
    Wide offset; /* in iterations, from the anchor's element; 0 for a store */
} Visit;

typedef struct {
    const IrNode *loop;
    VEC(Walk) list;
    Map visits; /* accesses to their Visit */
} Walks;
typedef VEC(Walks) WalkingLoops;

/* Each is a `for` whose bounds are known at the origin, which holds no other and never ends early.
 */
WalkingLoops find_walking_loops(const Work *work);
