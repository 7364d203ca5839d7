/* compiler/passes/tuning/interleave.h: writes the kernel that runs several lanes in each thread. */
#pragma once

#include "compiler/passes/tuning/lanes.h"

/* `blocks` counts the lanes along x and y, and `plan` is for the axes that have several. The result
 * has two more parameters, the logical grid's x and y. A thread whose lanes are not all inside that
 * grid, or disagree where the plan lets them start again, runs them one after another. */
IrFunc *interleave_lanes(Arena *arena, const IrFunc *kernel, const LanePlan *plan,
                         const unsigned blocks[2]);
