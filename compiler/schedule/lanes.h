/* compiler/schedule/lanes.h: how far threads at the same place in neighbouring blocks can go
 * in step, or else the elements of a packet. Each of those that one physical thread runs is a
 * *lane*. No order is promised between them, so any interleaving of lanes is right. */
#pragma once

#include "compiler/ir/ir.h"

enum { ALONG_X = 1, ALONG_Y = 2 };

/* How the lanes get through a branch, scope or loop. */
typedef enum {
    LANES_TOGETHER, /* they all take the same way */
    LANES_AGREE,  /* nothing observable has happened, so if they disagree they start again, apart */
    LANES_EXPECT, /* likewise, unless all take the usual side */
    LANES_TRY,    /* together if all take the usual side; otherwise apart until its end */
    LANES_WHILE_ALL, /* a `for`: together while each has an iteration to go, then apart until its
                        end */
    LANES_APART,     /* one after another until its end */
    LANES_PART,      /* one after another until the end of the enclosing block */
} LaneMode;

typedef struct {
    PositionKind position; /* that tells lanes apart: their block, or their element */
    unsigned axes;         /* along which there are several lanes */
    unsigned *varies;      /* by id: the axes along which lanes may have different values */
    LaneMode *modes;       /* by id */
    unsigned *usual_side;  /* by id, of a branch */
} LanePlan;

/* The kernel as one scope and a return, with each jump going to the nearest place that means the
 * same. That lets lanes that part come together again as early as they can. */
IrFunc *with_one_exit(Arena *arena, const IrFunc *kernel);

/* `kernel` comes from with_one_exit. */
LanePlan plan_lanes(Arena *arena, const IrFunc *kernel, PositionKind position, unsigned axes);
