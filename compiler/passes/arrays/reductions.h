/* compiler/passes/arrays/reductions.h: recognises what a loop carries as sums, maxima and the like.
 */
#pragma once

#include "compiler/ir/build.h"

typedef struct {
    /* IR_ADD to IR_XOR; IR_SELECT for a comparison that keeps one of its operands;
     * IR_CONSTANT for a value that is only ever replaced by `constant`. */
    IrOp op;
    bool keeps_greater;
    const IrNode *overflow; /* of a Python int: the `raise` for leaving 64 bits; else NULL */
    IrNode *constant;
} Reduction;

/* Whether each iteration only folds something into the carried value `index`, and nothing else in
 * the loop depends on that value. If so, an iteration may as well start from the identity. */
bool find_reduction(Arena *arena, const IrNode *loop, size_t index, Reduction *reduction);

/* Whether its result depends on the order, by rounding. */
bool is_inexact(Reduction reduction, const Type *type);

/* Whether all that the loop carries would be the same with its iterations in any order. */
bool carries_only_reductions(Arena *arena, const IrNode *loop, bool may_round);

IrNode *reduction_identity(IrBuilder *b, Reduction reduction, const Type *type);

/* The combiner (compiler/ir/parallel.h) of one reduction for each of `carried`. */
IrFunc *make_combiner(Arena *arena, const Reduction *reductions, IrNodes carried, Span span);

/* Raises if a reduction with an `overflow` has met one while its partial results were combined. */
void check_combined(IrBuilder *b, Reduction reduction, IrNode *result);
