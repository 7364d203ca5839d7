/* compiler/ir/atomics.h: atomic updates as arithmetic, so that several can become one. */
#pragma once

#include "compiler/ir/build.h"

IrNode *ir_atomic(IrBuilder *b, AtomicKind kind, IrNode *address, IrNode *value);

/* Whether updates like this one can be combined with each other first, if nothing uses their
 * results. */
bool is_combinable(const IrNode *atomic);

/* By which they combine, and with what operand: a subtraction is the addition of its negative. */
AtomicKind combining_kind(const IrNode *atomic);
IrNode *combining_operand(IrBuilder *b, const IrNode *atomic, IrNode *operand);

IrNode *atomic_identity(IrBuilder *b, AtomicKind kind, const Type *type);
IrNode *atomic_outcome(IrBuilder *b, AtomicKind kind, IrNode *old, IrNode *operand);
