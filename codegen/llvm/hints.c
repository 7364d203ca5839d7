#include "codegen/llvm/hints.h"

#include <llvm-c/DebugInfo.h>
#include <math.h>

static void note_float_extreme(void *found, IrNode *node) {
    *(bool *)found |= (node->op == IR_MIN || node->op == IR_MAX) && is_float(node->type);
}

/* Vectorised for a CPU, the extreme of zeros of both signs may come out as either. */
static bool carries_float_extreme(const IrNode *loop) {
    bool carries_float = false, has_extreme = false;
    VEC_EACH (value, ir_jump_destinations(loop)) carries_float |= is_float((*value)->type);
    if (carries_float) ir_walk(loop->blocks[0], note_float_extreme, &has_extreme);
    return has_extreme;
}

static const char *hint_for(const Emitter *e, const IrNode *loop) {
    if (!is_gpu(e)) return carries_float_extreme(loop) ? "llvm.loop.disable_nonforced" : NULL;
    if (loop->proved & HINT_ROLLED) return "llvm.loop.unroll.disable";
    return loop->proved & HINT_UNROLLED ? "llvm.loop.unroll.full" : NULL;
}

void hint_back_edge(Emitter *e, const IrNode *loop) {
    const char *hint = ir_is_loop(loop) ? hint_for(e, loop) : NULL;
    if (!hint) return;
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
