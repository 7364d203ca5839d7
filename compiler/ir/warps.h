/* compiler/ir/warps.h: what the 32 threads of a warp do together. All of them must make each call,
 * but for the first two. */
#pragma once

#include "compiler/ir/build.h"

enum { WARP = 32 };

IrNode *emit_lane(IrBuilder *b); /* an int32 */

/* Whether all 32 have come here together. If so, all of them get true. */
IrNode *emit_is_whole_warp(IrBuilder *b);

IrNode *emit_ballot(IrBuilder *b, IrNode *condition); /* a uint32 with a bit for each lane */
IrNode *emit_holds_in_all_lanes(IrBuilder *b, IrNode *condition);
IrNode *emit_is_same_in_all_lanes(IrBuilder *b, IrNode *leaf); /* bit for bit */

/* The `leaf` of another lane: that one, or the one whose number differs by those bits. */
IrNode *emit_shuffle(IrBuilder *b, IrNode *leaf, IrNode *lane);
IrNode *emit_shuffle_xor(IrBuilder *b, IrNode *leaf, unsigned bits);

/* Orders the lanes' accesses to memory. */
void emit_warp_barrier(IrBuilder *b);

/* The same among some lanes alone: a uint32 has a bit for each, and all of them must call. */
IrNode *emit_ballot_among(IrBuilder *b, IrNode *lanes, IrNode *condition);
IrNode *emit_shuffle_among(IrBuilder *b, IrNode *lanes, IrNode *leaf, IrNode *lane);
IrNode *emit_shuffle_xor_among(IrBuilder *b, IrNode *lanes, IrNode *leaf, IrNode *bits);
void emit_barrier_among(IrBuilder *b, IrNode *lanes);
IrNode *all_lanes(IrBuilder *b);

/* Of any shuffle: `row` moves 32 bits at a time, and this a whole leaf. */
IrNode *shuffle_leaf(IrBuilder *b, const Builtin *row, IrNode *mask, IrNode *leaf, IrNode *lane);
bool is_shuffle(const IrNode *node);
