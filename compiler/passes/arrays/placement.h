/* compiler/passes/arrays/placement.h: which parts of a flattened array function the stub runs. */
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
    uint32_t
        *last_use; /* of a value or of what is computed from it; after any loop that repeats it */
} Placement;

Placement find_placement(Arena *arena, const IrFunc *fn);
