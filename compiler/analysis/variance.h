/* compiler/analysis/variance.h: what each value varies with.
 * An *axis* is an index of a parallel operation, or the iterations of a loop. A value that lacks an
 * axis's bit is the same all along that axis, whatever branches and stores lie between. The other
 * bits only guide choices: they follow operands, and ignore jumps. */
#pragma once

#include "compiler/ir/ir.h"

typedef uint64_t Variance;

enum {
    ON_THREAD = 1 << 0, /* shifted by the axis of the launch, like the next */
    ON_STRIDE = 1 << 3, /* neighbouring threads along that axis get values far apart */
    ON_BLOCK = 1 << 6,
    ON_DATA = 1 << 7,
    ON_ITERATION = 1 << 8, /* of any loop, even one that has ended */
    ON_CARRIED = 1 << 9,
    ON_POSITION = 7 * ON_THREAD | ON_BLOCK,

    ON_ELEMENT = 1 << 10,   /* POSITION_ELEMENT, which counts as the outermost axis */
    ON_OUTERMOST = 1 << 11, /* and from here up, an axis for each depth */
};

#define ON_ANY_AXIS (~(Variance)(ON_ELEMENT - 1))

typedef struct {
    Variance *of;   /* by id */
    Variance *axis; /* by the id of an index, a counter or a loop: the bit of its axis alone */
} Variances;

Variances find_variances(Arena *arena, const IrFunc *fn);

static inline bool varies_with(const Variances *v, const IrNode *value, const IrNode *axis) {
    return v->of[value->id] & v->axis[axis->id];
}

/* The bits of a loop's or a parallel operation's axes, and of all those inside it. */
static inline Variance axes_within(const Variances *v, const IrNode *structure) {
    return ~(v->axis[structure->id] - 1);
}
