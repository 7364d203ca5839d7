/* compiler/entry/mirrors.h: keeps the arrays that a resident loop writes in shared memory, where
 * one block runs the loop. Each such array has a *mirror* there if it fits, which the plan decides.
 * The kernel fills the mirrors before the loop, and copies them back after it.
 *
 * Only the function's own arrays and the loop's rooms have mirrors. To copy an argument back could
 * undo what another stream has written to the parts that the loop leaves alone. */
#pragma once

#include "compiler/entry/outline.h"
#include "compiler/entry/rooms.h"

typedef struct {
    const IrNode *allocation;
    bool is_room;
    IrNode *global, *shared, *bytes; /* in the stage; the last is 0 where there is no mirror */
} Mirror;

typedef struct {
    Outline *o;
    VEC(Mirror) all;
    IrNode *used;        /* in the plan: the bytes of shared memory that they take */
    bool lets_rooms_out; /* to be set if an address leaves the loop: rooms are then copied back */
} Mirrors;

/* After the loop's accesses have been marked and its operands imported: fills the mirrors, and has
 * those operands point into them. `limit` is in the plan, and bounds `used`. */
Mirrors begin_mirrors(Outline *o, IrNode *loop, Map rooms, IrNode *limit);

/* In the stage: where the rooms of an allocation in the loop are. */
IrNode *mirrored_rooms(const Mirrors *m, const IrNode *allocation);

/* A value of the stage, as the rest of the function must see it. */
IrNode *unmirrored(const Mirrors *m, IrNode *value);

void end_mirrors(const Mirrors *m);
