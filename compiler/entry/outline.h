/* compiler/entry/outline.h: makes a stage (compiler/schedule/schedule.h) of one *step* of an array
 * function, and has the plan run it. A stage's launches are a plan of their own, which the
 * function's plan calls. Steps whose stages come out equal share that, so a statement that is
 * repeated on other arrays costs one more call, and no more kernels. */
#pragma once

#include "compiler/entry/host.h"

typedef struct {
    IrNode *in_plan, *parameter;
    Wide depth; /* see depth_of_axis */
} Argument;

typedef struct {
    Host *host;
    IrRewriter rw;              /* into the stage */
    Map imported;               /* the values of the function that it has */
    Map arguments;              /* values of the plan, to their Argument */
    IrNode *mark, *step_number; /* in the stage, if the call has a mark */
} Outline;

Outline *outline_begin(Host *host, Span span);

/* The stage's own copy of a value of the plan. */
IrNode *outline_argument(Outline *o, IrNode *in_plan);

/* Has the stage take `value` from the plan, whatever its place. */
void outline_bind(Outline *o, const IrNode *value, IrNode *in_plan);

/* Makes a value of the function available in the stage. */
IrNode *outline_import(Outline *o, const IrNode *value);

void outline_import_operands(Outline *o, IrNode *node); /* all that it uses, at any depth */

void outline_keep(Outline *o, const IrNode *place, IrNode *value); /* in the place's slot */
void outline_keep_at(Outline *o, size_t slot_offset, IrNode *value);

/* These copy an operation with all that it needs, and keep its values. The first is for one thread.
 */
void outline_serial(Outline *o, IrNode *node);
void outline_parallel(Outline *o, IrNode *op);

/* Gives the stage, and its arguments in the plan. */
IrFunc *outline_end(Outline *o, IrNodes *arguments);
const char *name_next_step(const Scheduler *s);

/* Ends the stage, and runs it in the plan. */
void outline_run(Outline *o);
