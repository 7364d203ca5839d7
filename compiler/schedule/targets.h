/* compiler/schedule/targets.h: the arrays that a scatter touches only by atomic updates, which may
 * therefore be combined in any order and made at any time before it ends. */
#pragma once

#include "compiler/schedule/emitter.h"

/* The updates of one array that combine alike. No element gets updates of two targets. */
typedef struct {
    IrNode *array; /* known in the plan */
    AtomicKind kind;
    const Type *type;
    IrNodes updates;
} AtomicTarget;

typedef struct {
    VEC(AtomicTarget) list;
    IrNodes strides; /* that must not be 0, for targets in one array to be apart */
} AtomicTargets;

AtomicTargets find_targets(const Work *work);

/* In the plan: how many elements from the start of the array an update is expected to stay within.
 * No result may rest on this. */
IrNode *estimate_reach(Emitter *e, const IrNode *update);
