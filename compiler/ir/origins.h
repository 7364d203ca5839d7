/* compiler/ir/origins.h: follows a value back to where it may have come from. */
#pragma once

#include "compiler/ir/ir.h"

/* The values that can flow unchanged into a result or a loop's parameter. A call's result may be
 * any of its arguments. Empty for other nodes, and for those of a parallel operation. */
IrNodes incoming_values(Arena *arena, const IrNode *value);

/* Those, or the operands that a `select` or an `unsure` passes on. */
IrNodes equal_addresses(Arena *arena, const IrNode *address);

/* What an address is derived from by `element` alone. */
IrNode *root_of(const IrNode *address);
const IrStorage *direct_storage(const IrNode *address); /* NULL unless that root is a storage */

/* Whether the first operand of an operation on memory is in one of the thread's local arrays. */
bool is_local_access(const IrNode *node);

/* The parameters, storages and other sources that `address` may point into, each once. */
IrNodes address_origins(Arena *arena, IrNode *address);

/* The same, where any value from before `boundary` counts as a source. */
IrNodes address_origins_before(Arena *arena, IrNode *address, const IrNode *boundary);

bool may_be_in_table(Arena *arena, IrNode *address); /* one of its origins is a constant storage */

/* The `allocate` that gives this address, or NULL. */
const IrNode *allocation_of(const IrNode *root);
