/* compiler/passes/variants.h: the forms of one kernel, and how a launch plan chooses among them. */
#pragma once

#include "compiler/passes/facts.h"
#include "compiler/passes/tuning/tuner.h"

typedef struct {
    VariantKind kind;
    IrFunc *fn;
    Facts facts;
    /* How its launch differs from the one that was asked for, in this order. */
    unsigned swapped_axis;
    IrNodes divisors;
    Coarsening coarsening;
} Variant;

/* The general variant first, then the others from the least to the most preferred. */
typedef VEC(Variant) Variants;

typedef enum { TUNE_NOTHING, TUNE_QUIETLY, TUNE_ALOUD } TuningEffort;

/* `kernel` takes the interface's leaves, and its variants the interface's arguments. */
Variants make_variants(Compiler *c, const IrFunc *kernel, const Interface *interface,
                       const char *symbol, TuningEffort effort);

/* In a plan: launches the best variant that may run. `launch` is as for IR_LAUNCH, and `leaves` are
 * the interface's. */
void launch_best_variant(IrBuilder *plan, Variants variants, IrNodes launch, IrNodes leaves);
