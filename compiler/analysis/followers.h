/* compiler/analysis/followers.h: which operations may run after certain others. */
#pragma once

#include "compiler/ir/ir.h"

/* Both tables and the result are by id. An operation follows a *cause* if some path leads from that
 * to it. No path leads from one iteration to the next of a loop that `is_unordered`, which may be
 * NULL. */
bool *find_followers(Arena *arena, const IrFunc *fn, const bool *is_cause,
                     const bool *is_unordered);
