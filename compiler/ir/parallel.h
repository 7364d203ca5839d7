/* compiler/ir/parallel.h: the parallel operation, in which all parallel work is written.
 * It runs its block once for each point of an *index space*: an index from 0 to below each extent.
 * Those *iterations* may run in any order, or at once. `b = a.sum(axis=1)` is
 *
 *     %b, %stride = allocate float32 %rows
 *     parallel map %rows (%i) {
 *       %total = parallel reduce by combine %columns, 0.0 (%j) {
 *         jump yield (load a[%i, %j])
 *       }
 *       store b[%i], %total
 *       jump yield
 *     }
 *
 * A *combiner* takes two lists of values like the identities, and returns one. It is commutative,
 * and associative but for rounding. An operation that `is_ordered` promises none of this: it is a
 * nest of loops, and its "identities" are any values to start from.
 *
 * Fusion finds an element's indices from its allocation's own strides, so address a new array
 * through those. */
#pragma once

#include "compiler/ir/build.h"

/* A new C-contiguous array with no values yet, whose int64 `extents` are not negative. Returns its
 * address and then its strides. */
IrNodes ir_allocate(IrBuilder *b, const Type *element, IrNodes extents);

typedef struct {
    IrNode *op;
    IrNodes indices, identities;
    IrFunc *combiner;
    IrBlock *outer;
} IrOpenParallel;

/* Building goes on inside the operation until it is ended. An extent below 1 means no iterations.
 * With no extents at all there is no operation, and just its one iteration. */
IrOpenParallel ir_begin_parallel(IrBuilder *b, IrParallel how, IrNodes extents, IrNodes identities);
IrOpenParallel ir_begin_map(IrBuilder *b, IrNodes extents);

/* Gives the results of a reduce. Other kinds have no `contribution`. */
IrNodes ir_end_parallel(IrBuilder *b, IrOpenParallel open, IrNodes contribution);
void ir_end_map(IrBuilder *b, IrOpenParallel open);

/* Once in a scan's own block: `values` combined over the iterations up to and including this. */
IrNodes ir_prefix(IrBuilder *b, IrNodes values);

/* Calls a combiner. */
IrNodes ir_combine(IrBuilder *b, IrFunc *combiner, IrNodes first, IrNodes second);

/* For a function with no known identity. The combiner works on *optional* values: whether there is
 * one, and then its leaves. It calls `fn` where it has two. */
IrFunc *ir_optional_combiner(Arena *arena, IrFunc *fn);

/* A reduce by such a combiner, from `initial` if it `has_initial`. Terms in any order start from
 * nothing, and the initial value joins them at the end. */
typedef struct {
    IrOpenParallel reduce;
    IrNodes last; /* what joins at the end */
} IrOpenFold;

IrOpenFold ir_begin_fold(IrBuilder *b, IrParallel how, IrNodes extents, IrNode *has_initial,
                         IrNodes initial);
IrNodes ir_end_fold(IrBuilder *b, IrOpenFold open, IrNodes term);

static inline bool ir_is_parallel(const IrNode *node, ParallelKind kind) {
    return node->op == IR_PARALLEL && node->as.parallel.kind == kind;
}

/* A map or a scatter. */
static inline bool ir_is_pointwise(const IrNode *node) {
    return node->op == IR_PARALLEL && !node->as.parallel.combiner;
}

static inline IrNodes ir_indices(const IrNode *op) {
    return ir_slice(op->blocks[0]->parameters, 0);
}

static inline size_t ir_rank(const IrNode *op) {
    return ir_indices(op).count;
}

static inline IrNodes ir_extents(const IrNode *op) {
    return (IrNodes){op->args.items, ir_rank(op), 0};
}

static inline IrNodes ir_identities(const IrNode *op) {
    return ir_slice(op->args, ir_rank(op));
}

/* Its block without the jump at the end. One whose iterations all raise has no such jump. */
IrNodes ir_parallel_body(const IrNode *op);
IrNodes ir_contribution(const IrNode *op);
IrNode *ir_prefix_of(const IrNode *op); /* or NULL */

/* A map from one array to another that is apart from it. Both are given by their leaves, and have
 * the type `array` and the same extents. */
void ir_copy_elements(IrBuilder *b, const Type *array, IrNodes target, IrNodes source);
void ir_clear_elements(IrBuilder *b, const Type *array, IrNodes target);
