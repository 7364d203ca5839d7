/* compiler/analysis/dependence.h: whether two iterations can touch the same element.
 * The answer is exact for affine bounds, branches and indices, which are taken to lie inside their
 * axes. The function's invariants should have been hoisted. */
#pragma once

#include "compiler/analysis/alias.h"
#include "compiler/analysis/index.h"

/* From best to worst. */
typedef enum {
    DEPENDENCE_NONE,
    DEPENDENCE_CONDITIONAL, /* only under a condition on values that the stub has */
    DEPENDENCE_POSSIBLE,    /* it rests on data, or on arithmetic that is not affine */
    DEPENDENCE_CERTAIN,     /* in every long run of the loop */
} DependenceKind;

typedef struct {
    DependenceKind kind;
    const IrNode *write, *other;
    bool is_exact;
    Condition condition; /* of a conditional one */
    bool is_usual;       /* that condition can hold when all of its values are positive */
    Wide distance;       /* from the write's counter to the other's, if that is fixed; else 0 */
} Dependence;

/* Whether it keeps the loop in order for ordinary arguments. */
static inline bool holds_up(Dependence found) {
    return found.kind > DEPENDENCE_CONDITIONAL || found.is_usual;
}

/* Between different iterations of `loop`. A condition names only values from before `outermost`,
 * which is that loop or one around it. */
Dependence find_dependence(const Indexing *x, Aliases *aliases, const IrNode *loop,
                           const IrNode *outermost, Access write, Access other);

/* Whether two addresses are computed alike, once each of `from` in the first is that of `to`. */
bool is_same_address(IrNodes from, IrNodes to, const IrNode *first, const IrNode *second);

/* An access, and when it is made by some measure of time, such as a sum of counters. */
typedef struct {
    Access access;
    Affine time;
} Timed;

/* Whether `first` may touch what `second` does in a later iteration of `loop`, at a time that is no
 * later. The loop's step must be a constant. */
bool may_meet_later(const Indexing *x, Aliases *aliases, const IrNode *loop, Timed first,
                    Timed second);

/* An access inside a parallel operation. */
typedef struct {
    Access access;
    const IrNode *op;
} InPoint;

/* Whether they may touch one element at different indices, in any iterations of `loop`. The answer
 * rests on the conditions that it adds to `unbroadcast` (see locate_unbroadcast). */
bool may_meet_across_points(const Indexing *x, Aliases *aliases, const IrNode *loop, InPoint a,
                            InPoint b, IrNodes *unbroadcast);

/* Of fusing the map `producer` into the parallel operation `consumer`: if `load` were replaced by
 * the producer's iteration for that element, could its `read` see the consumer's `write`? */
typedef struct {
    const IrNode *producer, *consumer;
    IrNode *load;
    Access read, write;
} Inlining;

bool would_see_write(const Indexing *x, Inlining inlining);

/* Whether two accesses, in parallel operations of the same extents, can meet only at equal indices.
 */
bool meet_only_in_step(const Indexing *x, const IrNode *first, Access a, const IrNode *second,
                       Access b);

/* The same of the first `rank` indices, in operations that have those extents in common. */
bool meet_only_in_row(const Indexing *x, const IrNode *first, Access a, const IrNode *second,
                      Access b, size_t rank);
