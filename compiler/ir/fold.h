/* compiler/ir/fold.h: constant folding and algebraic identities, for the builder.
 * A fold gives exactly the bits that the operation would give at run time. */
#pragma once

#include "compiler/ir/build.h"

/* Something simpler that equals `model`'s operation on `args`, or NULL. */
IrNode *ir_fold(IrBuilder *b, const IrNode *model, IrNodes args);
