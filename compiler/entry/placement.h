/* compiler/entry/placement.h: which parts of a flattened array function the stub runs. */
#pragma once

#include "compiler/ir/ir.h"

typedef enum {
    ON_HOST,   /* in the plan; a branch or loop there waits for what it needs from the device */
    ON_DEMAND, /* pure: in each kernel that needs it */
    IN_ONE_THREAD,
    IN_PARALLEL,
} Placing;

typedef struct {
    /* All by id, and only for what stands in blocks that the stub runs. */
    Placing *placings;
    bool *is_host; /* of a value: the stub has it without waiting */
    /* Of a value or of what is computed from it, or the end of any loop that repeats that use. */
    const IrNode **last_use;
} Placement;

Placement find_placement(Arena *arena, const IrFunc *fn);

/* split_arrays.c: moves to scratch memory each local array that more than one step uses. */
IrFunc *share_split_arrays(Arena *arena, IrFunc *fn);
