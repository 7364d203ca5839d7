#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

void rewrite_as_fault(IrRewriter *rw, const IrNode *raise) {
    IrNodes args = {0};
    for (unsigned i = FAULT_BLOCK; i < FAULT_VALUES; i++)
        VEC_PUSH(rw->b.arena, args,
                 ir_position(&rw->b, i < FAULT_THREAD ? POSITION_BLOCK : POSITION_THREAD, i % 3));
    VEC_EACH (value, raise->args) VEC_PUSH(rw->b.arena, args, rewritten(rw, *value));
    ir_emit(&rw->b, IR_FAULT, NULL, args)->as.exception = raise->as.exception;
}

static bool spell_out_fault(IrRewriter *rw, const IrNode *node) {
    if (node->op != IR_RAISE) return false;
    rewrite_as_fault(rw, node);
    ir_emit(&rw->b, IR_RETURN, NULL, (IrNodes){0});
    return true;
}

IrFunc *spell_out_faults(Arena *arena, const IrFunc *kernel) {
    return rewrite_function(arena, kernel, spell_out_fault, NULL);
}
