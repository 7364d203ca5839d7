/* compiler/passes/arrays/nests.h: finds the nests of loops that can run as *wavefronts*.
 * An iteration's *position* at a level is that loop's counter, negated if it counts down. Its
 * *wave* is the sum of its positions, each times the level's *skew*. If whatever an iteration rests
 * on is in an earlier wave, the iterations of each wave are independent.
 *
 *     for i in range(n):
 *         d[i + 1, 0] = i                        before: at j = -1
 *         for j in range(m):
 *             d[i + 1, j + 1] = min(d[i, j + 1], d[i + 1, j]) + 1          wave i + j
 */
#pragma once

#include "compiler/analysis/alias.h"
#include "compiler/analysis/index.h"

enum { MOST_LEVELS = 3 };

typedef struct {
    const IrNode *loop;
    IrNodes repeated; /* what comes before it in the level above, and any iteration may run again */
    Wide skew;
} Level;

typedef struct {
    Level levels[MOST_LEVELS];
    size_t depth;
    /* The rest of what is around the last loop, at the positions just outside its range. */
    IrNodes before, after;
    bool starts_early, ends_late; /* something must happen there */
} Nest;

/* False if `loop` starts none. */
bool find_nest(const Indexing *x, Aliases *aliases, const IrNode *loop, Nest *nest);

static inline int direction_of(const IrNode *loop) {
    return loop->args.items[2]->as.integer > 0 ? 1 : -1;
}
