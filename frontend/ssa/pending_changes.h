/* frontend/ssa/pending_changes.h: where a list or dict is yet to be changed.
 * This is liveness, in which only a change counts as a use. */
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
    Map values;        /* those that a change can follow, and the reads of them */
    IrNodes overtaken; /* reads whose value is used only after a change, as in `f(xs, xs.pop())` */
} PendingChanges;

PendingChanges find_pending_changes(Arena *arena, const IrFunc *untyped);

bool is_in_place_spelling(const char *spelling); /* of `+=` and its kin that containers have */
