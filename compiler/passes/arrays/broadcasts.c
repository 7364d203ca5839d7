/* `a[n == 1 ? 0 : i]` becomes `a[i]` with the stride `n == 1 ? 0 : stride`, which is invariant. */
#include "compiler/analysis/cost.h"
#include "compiler/passes/arrays/arrays.h"

static void copy_only_iteration(IrRewriter *rw, const IrNode *loop) {
    rewrite_set(rw, ir_counter(loop), loop->args.items[0]);
    rewrite_set_list(
        rw, loop->results,
        rewrite_iteration(rw, loop, loop->blocks[0], rewritten_list(rw, ir_slice(loop->args, 3))));
}

static void copy_without_unit_axes(IrRewriter *rw, const IrNode *op) {
    IrBuilder *b = &rw->b;
    IrNodes extents = {0}, indices = {0};
    VEC_EACH (extent, ir_extents(op))
        if (!ir_is_integer(*extent, 1)) VEC_PUSH(b->arena, extents, rewritten(rw, *extent));
    IrOpenParallel open =
        ir_begin_parallel(b, op->as.parallel, extents, rewritten_list(rw, ir_identities(op)));
    IrNode **next = open.indices.items;
    VEC_EACH (extent, ir_extents(op))
        VEC_PUSH(b->arena, indices, ir_is_integer(*extent, 1) ? ir_int64(b, 0) : *next++);
    rewrite_set_list(rw, op->results, ir_end_parallel(b, open, rewrite_point(rw, op, indices)));
}

static bool broadcast_by_stride(IrRewriter *rw, const IrNode *node) {
    if (node->op == IR_FOR && constant_iterations(node) == 1) {
        copy_only_iteration(rw, node);
        return true;
    }
    if (node->op == IR_PARALLEL && !ir_is_parallel(node, PARALLEL_SCAN)) {
        copy_without_unit_axes(rw, node);
        return true;
    }
    if (node->op != IR_ELEMENT) return false;
    IrNodes args = rewritten_list(rw, node->args);
    for (IrNode **term = args.items + 1; term < args.items + args.count; term += 2) {
        while (term[0]->op == IR_SELECT && ir_is_integer(term[0]->args.items[2], 0)) {
            term[1] =
                ir_select(&rw->b, term[0]->args.items[0], term[1], ir_zero(&rw->b, term[1]->type));
            term[0] = term[0]->args.items[1];
        }
    }
    rewrite_set(rw, node, ir_emit_like(&rw->b, node, args));
    return true;
}

IrFunc *broadcast_by_strides(Arena *arena, const IrFunc *fn) {
    return hoist_invariants(arena, rewrite_function(arena, fn, broadcast_by_stride, NULL));
}
