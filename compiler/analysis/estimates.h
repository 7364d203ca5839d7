/* compiler/analysis/estimates.h: what a launch plan can tell, before a nest runs, of the integers
 * inside it. In `for k in range(n): a[k + 1:] -= ...` the extent is at most n, and typically n / 2.
 * Unlike extremes.h, which a kernel's tests rest on, this always has an answer. */
#pragma once

#include "compiler/analysis/ranges.h"
#include "compiler/ir/build.h"

typedef struct {
    IrBuilder *plan;
    const Ranges *ranges;
    IrNode *(*in_plan)(void *context, const IrNode *value); /* NULL for a value that it lacks */
    void *context;
    Map bounds, midpoints;
} Estimator;

/* These are int64 values of the plan. */

/* No instance of `value` is greater. */
IrNode *upper_bound(Estimator *e, const IrNode *value);

/* Its value halfway through the loops, if it grows steadily with them; otherwise its bound. */
IrNode *typical_value(Estimator *e, const IrNode *value);

/* Likewise, of a `for`. It may be negative, or huge where nothing is known. */
IrNode *typical_iterations(Estimator *e, const IrNode *loop);
