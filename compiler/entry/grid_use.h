/* compiler/entry/grid_use.h: what a kernel makes of each axis of its launch. */
#pragma once

#include "compiler/ir/build.h"

enum { GRID_AXES = 3, NO_AXIS = -1 };

/* The kernel's *index* along an axis is `blockIdx * blockDim + threadIdx`. */
typedef struct {
    bool is_used;
    Wide start;         /* a thread with a lower index does nothing */
    IrNodes below;      /* nor does one whose index is not below all of these */
    IrNodes up_to;      /* or is above any of these. All follow from the kernel's arguments */
    const IrNode *loop; /* a grid-stride loop, whose counter stands for the index; or NULL */
} AxisUse;

typedef struct {
    AxisUse axes[GRID_AXES];
    Map decided;      /* the comparisons with those bounds, each to a bool */
    bool sees_blocks; /* it can tell the launch from another that has the same indices */
} GridUse;

GridUse find_grid_use(Arena *arena, const IrFunc *kernel);

int axis_of_index(const IrNode *value);
int axis_of_grid_size(const IrNode *value); /* `gridDim * blockDim` */

/* One more than the last index with any work, given that many threads. `arguments` are the
 * kernel's. */
IrNode *emit_end_of_axis(IrBuilder *b, const AxisUse *axis, IrNode *threads, IrNodes arguments);
