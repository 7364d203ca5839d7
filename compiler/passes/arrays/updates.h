/* compiler/passes/arrays/updates.h: `a[index] += x` and its kin, where iterations may share the
 * element. For integers the order makes no difference, so each can be one atomic operation. */
#pragma once

#include "compiler/analysis/dependence.h"
#include "compiler/ir/rewrite.h"

/* Whether nothing suggests that an index, or those of an address, are each iteration's own: they
 * come from the data, or from a remainder. */
bool is_scattered_index(Arena *arena, const IrNode *loop, const IrNode *index);
bool is_scattered(Arena *arena, const IrNode *loop, IrNode *address);

/* Whether these store and load one array, at such addresses. */
bool is_scattered_update(Arena *arena, const IrNode *loop, Access write, Access read);

/* Whether some `for` both makes arrays and has a scattered store, as `sums[k[i]] += x[i]` does. */
bool scatters_through_temporaries(Arena *arena, const IrFunc *fn);

/* If all of `accesses` that may touch the array of `write` are integer updates of one kind, moves
 * them into `atomics` and returns true. */
bool take_as_atomics(Aliases *aliases, const IrNode *loop, const IrNode *write, Accesses *accesses,
                     Map *atomics);

/* In a rewrite: emits what replaces `node`, if that is among `atomics`. */
bool rewrite_as_atomic(IrRewriter *rw, const Map *atomics, const IrNode *node);
