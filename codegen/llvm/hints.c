#include "codegen/llvm/hints.h"

#include <llvm-c/DebugInfo.h>

void hint_back_edge(Emitter *e, const IrNode *loop) {
    if (!ir_is_loop(loop) || !(loop->proved & HINT_ROLLED) || !is_gpu(e)) return;
    static const char disable[] = "llvm.loop.unroll.disable";
    LLVMMetadataRef name = LLVMMDStringInContext2(e->context, disable, sizeof disable - 1);
    /* A loop is identified by a node whose first item is itself. */
    LLVMMetadataRef items[] = {LLVMTemporaryMDNode(e->context, NULL, 0),
                               LLVMMDNodeInContext2(e->context, &name, 1)};
    LLVMMetadataRef identity = LLVMMDNodeInContext2(e->context, items, COUNT_OF(items));
    LLVMMetadataReplaceAllUsesWith(items[0], identity);
    set_metadata(e, LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(e->builder)), "llvm.loop",
                 LLVMMetadataAsValue(e->context, identity));
}

LLVMValueRef emit_unanimous(Emitter *e, const IrNode *node) {
    LLVMValueRef condition = value_of(e, node->args.items[0]);
    if (!is_gpu(e)) return condition;
    LLVMValueRef together = call_intrinsic(e, "llvm.nvvm.activemask", NULL, (Values){0});
    return call_intrinsic(e, "llvm.nvvm.vote.all.sync", NULL, VALUES(together, condition));
}
