/* compiler/schedule/interleave.h: writes the kernel that runs several lanes in each thread. */
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/schedule/lanes.h"

/* `blocks` counts the lanes along x and y, and `plan` is for the axes that have several. The result
 * has two more parameters, the logical grid's x and y. A thread whose lanes are not all inside that
 * grid, or disagree where the plan lets them start again, runs them one after another. */
IrFunc *interleave_lanes(Arena *arena, const IrFunc *kernel, const LanePlan *plan,
                         const unsigned blocks[2]);

/* What may stand for a load or store that all lanes make together. `args` has each lane's operands.
 * Returns false to have each make its own; else a load has put each lane's value in `loaded`. */
typedef bool JointAccess(IrRewriter *rw, const void *context, const IrNode *access,
                         const IrNodes *args, IrNode **loaded);

/* The same function, run for all `count` values of POSITION_ELEMENT. */
IrFunc *interleave_elements(Arena *arena, const IrFunc *fn, const LanePlan *plan, unsigned count,
                            JointAccess *joint, const void *context);
