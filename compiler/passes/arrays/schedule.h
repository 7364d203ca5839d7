/* compiler/passes/arrays/schedule.h: spreads a parallel nest (forms.h) over the threads of a
 * launch. How, and so the order of a sum, depends on the extents alone. */
#pragma once

#include "compiler/passes/arrays/device.h"
#include "compiler/passes/arrays/forms.h"

/* Adds the nest's launches to the plan. The stub must have the bounds that are invariant in the
 * nest. What the nest folds is left in its results' slots. */
void schedule_nest(Host *host, IrNode *nest);

/* For the schedules themselves. */

/* In the plan: the rounds of one loop, and of a whole list of nested ones. */
IrNode *rounds_in_plan(Host *host, const IrNode *loop);
IrNode *total_rounds(Host *host, IrNodes loops);
IrNode *divided_up(IrBuilder *b, IrNode *x, IrNode *y);

/* Gives nested loops the counters of the round that is `number` in C order. */
void set_counters(Device *d, IrNodes loops, IrNode *number);

/* Which of two counters more of these loads find adjacent elements with: above 0 for the first. */
int compare_adjacency(IrNodes nodes, const IrNode *first, const IrNode *second);

/* fold.c */
void schedule_fold(Host *host, IrNode *nest, const NestForm *form);

/* tile.c: if the nest has two parallel axes and a loop that reads one value along each, opens a
 * branch for the extents at which tiling pays, and goes on in its other side. */
bool try_tiling(Host *host, IrNode *nest, const NestForm *form, IrOpenIf *choice);
