/* codegen/llvm/hints.h: what the tuning passes ask of LLVM and ptxas. None changes a result. */
#pragma once

#include "codegen/llvm/emitter.h"

/* Call once the builder's block ends in the branch that repeats `loop`. */
void hint_back_edge(Emitter *e, const IrNode *loop);

LLVMValueRef emit_unanimous(Emitter *e, const IrNode *node);

/* Of a float division or square root that is about to be emitted. */
bool must_not_be_speculated(const Emitter *e, const IrNode *node);
