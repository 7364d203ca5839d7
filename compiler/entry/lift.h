/* compiler/entry/lift.h: sees a map in a kernel whose threads do not cooperate.
 * Its indices are the threads' places in the whole grid. The tests with which threads past an edge
 * leave become the map's extents:
 *
 *     i = cuda.grid(1)                  parallel map min(%threads, %size) (%i) {
 *     if i < out.size:                    store out[%i], (load a[%i])
 *         out[i] = a[i]                 }
 *
 * So does the end of a grid-stride loop whose iterations are independent. */
#pragma once

#include "compiler/entry/grid_use.h"

/* `kernel` neither raises nor has pinned threads. The stage takes its
 * arguments, and then what launch_as_arguments adds. */
IrFunc *lift_kernel(Arena *arena, const IrFunc *kernel, const GridUse *use);

/* In a plan whose parameters are `launch`. Returns whether the stage means what that launch does.
 */
IrNode *launch_as_arguments(IrBuilder *plan, const GridUse *use, IrNodes launch,
                            IrNodes *arguments);
