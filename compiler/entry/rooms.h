/* compiler/entry/rooms.h: memory for the arrays that a resident loop makes, taken before it starts.
 * Each allocation has *rooms* of its largest size: one, and another for each variable that may
 * carry an earlier array of its making round the loop. It takes the first that none of those points
 * into.
 */
#pragma once

#include "compiler/analysis/estimates.h"
#include "compiler/entry/host.h"

typedef struct {
    IrNodes carriers;          /* values of the function */
    IrNode *bytes, *all_bytes; /* in the plan: of each room, and of all */
    IrNode *memory;            /* in the plan: where the first is */
} Rooms;

/* From the allocations in `loop` to their Rooms, which have no memory yet. `*fit` is whether all
 * together are small enough. */
Map plan_rooms(Host *host, Estimator *estimator, const IrNode *loop, IrNode **fit);

void take_memory_for_rooms(Host *host, Map rooms);

/* Copies an allocation. `bytes` and `memory` are the rooms' own, or stand for them in a stage. */
void take_room(IrRewriter *rw, const IrNode *allocation, IrNodes carriers, IrNode *bytes,
               IrNode *memory);
