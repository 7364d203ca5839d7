#include "codegen/llvm/hints.h"

#include <llvm-c/DebugInfo.h>
#include <math.h>

void hint_back_edge(Emitter *e, const IrNode *loop) {
    if (!ir_is_loop(loop) || !(loop->proved & (HINT_ROLLED | HINT_UNROLLED)) || !is_gpu(e)) return;
    const char *hint =
        loop->proved & HINT_ROLLED ? "llvm.loop.unroll.disable" : "llvm.loop.unroll.full";
    LLVMMetadataRef name = LLVMMDStringInContext2(e->context, hint, bytes_of(hint).size);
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

static bool is_power_of_two(const IrNode *value) {
    return ir_is_constant(value) && fabs(frexp(value->as.real, &(int){0})) == 0.5;
}

/* LLVM prices these as one instruction, where ptxas writes ten to forty, and so would compute them
 * whichever way a branch goes. What no iteration changes is still better before its loop. */
bool must_not_be_speculated(const Emitter *e, const IrNode *node) {
    const IrNode *loop = e->frame.loop;
    if (!is_gpu(e) || !e->frame.is_conditional || is_half(node->type) ||
        (node->op == IR_DIV && is_power_of_two(node->args.items[1])))
        return false;
    VEC_EACH (arg, node->args)
        if (loop ? ir_precedes(loop, *arg) : !ir_is_constant(*arg)) return true;
    return false;
}
