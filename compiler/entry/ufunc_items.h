/* compiler/entry/ufunc_items.h: what the stages and plans of ufuncs are made of.
 * A piece of a call has `count` *items*, fewer than 2^30, laid out along `rank` axes, innermost
 * first. The parameters of every stage and plan start as runtime/stub/ufunc/loop.h passes them:
 *     count, rank
 *     for each operand: its address, a stride in bytes for each axis, and the leaves of a value
 *         that stands for it when the address is NULL
 *     for each axis but the last: its extent, and the multiplier and shift that divide by that */
#pragma once

#include "compiler/ir/parallel.h"
#include "compiler/schedule/schedule.h"
#include "compiler/ufunc.h"

/* What one signature's plans are made from. */
typedef struct {
    Scheduler *scheduler;
    const Ufunc *ufunc;
    IrFunc *core; /* the user's function, for one thread */
} UfuncSource;

typedef struct {
    const Type *element;
    IrNode *address, *strides[UFUNC_KERNEL_AXES];
    IrNodes value;
} ItemOperand;

typedef struct {
    IrNode *extent, *multiplier, *shift;
} ItemAxis;

typedef struct {
    IrBuilder b;
    IrNode *count, *rank; /* the first as an int64 */
    VEC(ItemOperand) operands;
    ItemAxis axes[UFUNC_KERNEL_AXES - 1];
} Items;

/* Starts a stage or a plan over the ufunc's operands from `first` on. */
Items begin_items(const UfuncSource *source, size_t first);
IrFunc *end_stage(Items *items);

/* A plan's first `count` parameters are its stages' arguments. */
Launcher begin_plan(Items *plan, size_t count);
IrFunc *end_plan(Items *plan, Launcher *launcher);

/* For each operand, the bytes to the item that is `number` among the axes from `axis` on. With
 * `may_branch`, a piece pays only for the axes that it has. */
IrNodes item_offsets(Items *items, size_t axis, IrNode *number, bool may_branch);

/* The leaves of an element. */
IrNodes load_item(IrBuilder *b, const Type *element, IrNode *address);
void store_item(IrBuilder *b, IrNode *address, IrNodes leaves);

/* Those of an input, at `terms` (as for ir_element, in bytes) from its address, or of its value. */
IrNodes load_input(IrBuilder *b, const ItemOperand *input, IrNodes terms);

/* ufunc_map.c, gufunc_map.c, ufunc_reduce.c */
IrFunc *plan_elementwise(const UfuncSource *source);
IrFunc *plan_generalised(const UfuncSource *source);
IrFunc *plan_reduction(const UfuncSource *source);
