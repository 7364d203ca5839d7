/* compiler/passes/arrays/updates.h: `a[index] += x` and its kin, where iterations may share the
 * element. For integers the order makes no difference, so each can be one atomic operation. */
#pragma once

#include "compiler/analysis/dependence.h"
#include "compiler/ir/rewrite.h"

/* Whether these store and load one array, at indices that nothing suggests are each iteration's
 * own: they come from the data, or from a remainder. */
bool is_scattered_update(Arena *arena, const IrNode *loop, Access write, Access read);

/* If all of `accesses` that may touch the array of `write` are integer updates of one kind, moves
 * them into `atomics` and returns true. */
bool take_as_atomics(Aliases *aliases, const IrNode *loop, const IrNode *write, Accesses *accesses,
                     Map *atomics);

/* In a rewrite: emits what replaces `node`, if that is among `atomics`. */
bool rewrite_as_atomic(IrRewriter *rw, const Map *atomics, const IrNode *node);
