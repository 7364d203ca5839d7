/* compiler/analysis/extremes.h: the least and greatest value that an integer can take anywhere
 * in a loop nest, as code that runs before the nest. */
#pragma once

#include "compiler/analysis/ranges.h"
#include "compiler/ir/rewrite.h"

/* An integer computed before the nest, exactly: its type is int32 if `range` allows, else int64. */
typedef struct {
    IrNode *value;
    Range range;
} Exact;

typedef struct {
    Exact low, high;
} Extremes;

typedef struct {
    IrRewriter *rw; /* about to copy the nest */
    const IrNode *nest;
    const Ranges *ranges;
    Map equals; /* values of the nest to simpler ones that the caller will make sure they equal */
    Map known, invariants;
} ExtremesFinder;

/* NULL when the value does not follow from the nest's counters and from values before it. */
const Extremes *find_extremes(ExtremesFinder *f, const IrNode *value);

/* `op` is IR_LT or IR_LE. */
IrNode *compare_exact(IrBuilder *b, IrOp op, Exact x, Exact y);
Exact exact_constant(IrBuilder *b, int32_t value);
