/* compiler/passes/evictions.h: an instance keeps the result of its cached method for good, where
 * `lru_cache` drops it once enough other instances have asked for theirs. */
#pragma once

#include "compiler/ir/ir.h"

/* False after reporting a class of which that many could be made while one lives. `fn` has its
 * calls inlined, and its instances in storages. `is_repeated` says that it is a method of a handle.
 */
bool check_evictions(Compiler *c, const IrFunc *fn, bool is_repeated);
