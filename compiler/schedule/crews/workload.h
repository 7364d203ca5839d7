/* compiler/schedule/crews/workload.h: how much there is to do in some serial code, as a launch plan
 * can estimate it from the extents. runtime/stub/crews.h turns that into the size of a crew. */
#pragma once

#include "compiler/analysis/estimates.h"
#include "compiler/analysis/index.h"
#include "compiler/schedule/crews/roles.h"

typedef struct {
    Estimator estimator;
    const Indexing *x;
    const Roles *roles;
} Scales;

/* All are float64 values of the plan. Costs are in the units of operation_cost. */
typedef struct {
    IrNode *steps;   /* that are run */
    IrNode *kernels; /* that it would take without a crew */
    IrNode *work;    /* of all their points */
    IrNode *depth;   /* the work in a row that a crew cannot share out, though launches could */
    IrNode *serial;  /* the work between the steps */
    IrNode *widest;  /* the threads that any step can use */
} Workload;

Workload weigh(Scales *scales, IrNodes nodes);

/* Of one thread that runs all of `nodes`, while its neighbours are at the next values of `axis`. */
IrNode *weigh_in_one_thread(Scales *scales, IrNodes nodes, const IrNode *axis);

IrNode *weigh_iterations(Scales *scales, const IrNode *loop); /* guessed where data decides */
