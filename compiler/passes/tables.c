/* Where an array came from shows only once calls are inlined and fields are SSA values. */
#include "compiler/ir/markers.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/passes.h"

static bool answer_marker(IrRewriter *rw, const IrNode *node) {
    if (!is_marker(node, &table_marker)) return false;
    rewrite_set(rw, node, ir_bool(&rw->b, may_be_in_table(rw->b.arena, node->args.items[0])));
    return true;
}

void settle_tables(Arena *arena, IrFunc *fn) {
    IrFuncs functions = ir_reachable_functions(arena, fn);
    VEC_EACH (each, functions)
        if (has_marker(*each, &table_marker))
            **each = *simplify(arena, rewrite_function(arena, *each, answer_marker, NULL));
}
