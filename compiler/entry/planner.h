/* compiler/entry/planner.h: splits a flattened array function into a plan and its steps.
 */
#pragma once

#include "compiler/entry/host.h"

/* `fn` takes the interface's leaves. It returns, for each of the entry's results, the address of an
 * allocation of its own outermost block and the extents; then the leaves that it updates.
 * Appends its work to `plan`, which has those `leaves`, and returns the updated leaves there. Sets
 * `entry->waits`. False after reporting an error. */
bool plan_function(Host host, EntryPoint *entry, IrNodes leaves);
