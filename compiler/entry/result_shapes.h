/* compiler/entry/result_shapes.h: shape inference, for the extents that the stub can have at its
 * start. */
#pragma once

#include "compiler/entry/host.h"

/* Whether the stub can compute this before it runs anything. */
bool follows_from_arguments(Host *host, const IrNode *value);

/* In the plan: such a value, or a guess at an extent that branches and loops only pass on and
 * broadcast, as in `while ...: x = x - step`. The stub must check a guess. NULL for any other. */
IrNode *infer_extent(Host *host, IrNode *extent);

/* In the plan: the most that an extent can be, or 0 if that is not known. */
IrNode *bound_extent(Host *host, IrNode *extent);
