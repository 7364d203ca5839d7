/* compiler/entry/blocks.h: the same threads in blocks of a better shape.
 * A warp of an 8 by 8 block reads four short pieces of an array, and blocks of a few threads leave
 * most of the GPU empty. A kernel that cannot see its blocks may be launched with others, and with
 * more threads wherever its own tests turn them away. That takes no new code on the GPU. */
#pragma once

#include "compiler/entry/grid_use.h"
#include "compiler/passes/tuner.h"

/* In the plan of `kernel`: what to launch it with in place of the plan's parameters, which may turn
 * out the same. Its warps will lie along `warp_axis`. `is_regular` is what launch_as_arguments
 * returned. */
IrNodes shape_blocks(const Tuner *t, IrBuilder *plan, const IrFunc *kernel, const GridUse *use,
                     unsigned warp_axis, IrNode *is_regular);
