/* compiler/passes/arrays/foresight.h: the extents that the stub can have at its start. */
#pragma once

#include "compiler/passes/arrays/device.h"

/* Whether the stub can compute this before it runs anything. */
bool follows_from_arguments(const Host *host, const IrNode *value);

/* In the plan: such a value, or a guess at an extent that branches and loops only pass on and
 * broadcast, as in `while ...: x = x - step`. The stub must check a guess. NULL for any other. */
IrNode *foresee_extent(Host *host, IrNode *extent);
