/* compiler/analysis/ranges.h: the interval that each integer value lies in.
 * Intervals come from types, constants, launch limits, `assume` and the branches taken on the way.
 * An access proves nothing about its index, and a loaded integer has its type's full range. */
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
    Wide low, high; /* both included */
} Range;

typedef struct {
    Range *values;    /* by id: where the value is defined */
    Range **operands; /* by id: of each operand, given the branches that lead to the operation */
} Ranges;

Ranges find_ranges(Arena *arena, const IrFunc *fn);

Range range_of(const Ranges *ranges, const IrNode *value); /* which may be a constant */
Range range_of_type(const Type *type);
bool range_within(Range inner, Range outer);
Range range_hull(Range a, Range b);

/* The exact results of add, sub, mul or neg on such operands, before any wrapping. */
Range range_arithmetic(IrOp op, Range x, Range y);
