/* Parallel operations that one thread is left to run become a `for` for each axis. A reduce or a
 * scan carries what it has combined so far through all of them. */
#include "compiler/analysis/cost.h"
#include "compiler/ir/parallel.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

static IrNodes run_iteration(IrRewriter *rw, const IrNode *op, IrNodes so_far) {
    IrFunc *combiner = op->as.parallel.combiner;
    VEC_EACH (node, ir_parallel_body(op)) {
        if ((*node)->op != IR_PREFIX) {
            rewrite_block(rw, IR_BLOCK_OF(*node));
            continue;
        }
        so_far = ir_combine(&rw->b, combiner, so_far, rewritten_list(rw, (*node)->args));
        rewrite_set_list(rw, (*node)->results, so_far);
    }
    if (!op->results.count || ir_is_terminated(rw->b.block)) return so_far;
    rw->b.span = op->span;
    return ir_combine(&rw->b, combiner, so_far, rewritten_list(rw, ir_contribution(op)));
}

static IrNodes run_from_axis(IrRewriter *rw, const IrNode *op, size_t axis, IrNodes so_far) {
    if (axis == ir_rank(op)) return run_iteration(rw, op, so_far);
    IrBuilder *b = &rw->b;
    IrNode *extent = rewritten(rw, ir_extents(op).items[axis]);
    IrOpenFor loop = ir_begin_for(b, IR_LIST(ir_int64(b, 0), extent, ir_int64(b, 1)), so_far);
    rewrite_set(rw, ir_indices(op).items[axis], loop.counter);
    return ir_end_for(b, loop, run_from_axis(rw, op, axis + 1, loop.carried));
}

static bool to_loops(IrRewriter *rw, const IrNode *node) {
    if (node->op != IR_PARALLEL) return false;
    IrNodes results = run_from_axis(rw, node, 0, rewritten_list(rw, ir_identities(node)));
    rewrite_set_list(rw, node->results, results);
    return true;
}

static bool to_loops_unless_heavy(IrRewriter *rw, const IrNode *node) {
    return !is_heavy(node) && to_loops(rw, node);
}

IrFunc *serialise_light_work(Arena *arena, const IrFunc *fn) {
    return simplify(arena, rewrite_function(arena, fn, to_loops_unless_heavy, NULL));
}

static void note_work(void *found, IrNode *node) {
    *(bool *)found |= node->op == IR_PARALLEL || (ir_callee(node) && ir_callee(node)->is_combiner);
}

IrFunc *serialise(Arena *arena, IrFunc *fn, bool fuses_products) {
    bool has_work = false;
    ir_walk(fn->body, note_work, &has_work);
    if (!has_work) return fn;
    return expand_combiners(arena, rewrite_function(arena, fn, to_loops, NULL), fuses_products);
}
