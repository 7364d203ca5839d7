/* compiler/schedule/look_back.h: how a part of a scan learns the total of the parts before it, in
 * the launch that computes those too.
 *
 * Merrill and Garland's *decoupled look-back* takes whichever running total is ready, so its sums
 * round differently from run to run. Here the order is fixed. The parts are the leaves of a tree
 * with 32 children to a node, and the last part under a node publishes that node's total. Each part
 * waits for the elder siblings of itself and of its ancestors:
 *
 *     part 70 = 2 * 32 + 6      nodes 0 and 1 of level 1, and nodes 64 to 69 of level 0
 *
 * No node rests on its own level or a higher one, so no chain of waits is longer than the tree is
 * high. As in CUB, this needs blocks to start in order of their numbers. */
#pragma once

#include "compiler/schedule/teams.h"

/* In the plan: the scratch memory for Sharing.partials, which is none for a single part. */
IrNode *plan_look_back(Emitter *e, const Sharing *sharing);

/* All threads of the block call this, each with its team's `total`. */
IrNodes look_back(const Member *m, IrNode *part, IrNodes total);
