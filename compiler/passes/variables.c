/* Hides variables from the debugger where showing them would stand in another pass's way. */
#include "compiler/ir/origins.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

static bool views_new_array(Arena *arena, const IrNode *variable) {
    VEC_EACH (leaf, variable->args) {
        IrNodes origins =
            (*leaf)->type == type_address ? address_origins(arena, *leaf) : (IrNodes){0};
        VEC_EACH (origin, origins)
            if (allocation_of(*origin)) return true;
    }
    return false;
}

static bool hide(IrRewriter *rw, const IrNode *node) {
    return node->op == IR_VARIABLE &&
           (*(const Hidden *)rw->context == HIDE_ALL || views_new_array(rw->b.arena, node));
}

IrFunc *hide_variables(Arena *arena, IrFunc *fn, Hidden which) {
    if (!ir_block_has(fn->body, IR_VARIABLE)) return fn;
    return simplify(arena, rewrite_function(arena, fn, hide, &which));
}
