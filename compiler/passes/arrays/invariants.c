/* Shapes and their checks are the same in every iteration. Before the loop they are the stub's
 * work, and a mismatch is found with nothing launched. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

typedef struct {
    IrRewriter *rw;
    const IrNode *loop;
    bool *is_hoisted; /* by id */
} Hoister;

static bool has_invariant_operands(const Hoister *h, const IrNode *node) {
    VEC_EACH (arg, node->args)
        if (ir_precedes(h->loop, *arg) && !h->is_hoisted[(*arg)->id]) return false;
    return true;
}

/* Each iteration of a parallel operation has local arrays of its own. And what comes before such an
 * operation, every thread computes: that is too dear for floats that only a branch needs. */
static bool is_worth_hoisting(const Hoister *h, const IrNode *node, bool is_conditional) {
    if (h->loop->op != IR_PARALLEL) return true;
    if (node->op == IR_STORAGE) return node->as.storage->kind != STORAGE_LOCAL;
    return !is_conditional || !is_float(node->type) || !is_costly(node);
}

static void hoist_arithmetic(Hoister *h, const IrBlock *block, bool is_conditional) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            hoist_arithmetic(h, node->blocks[side], is_conditional || node->op == IR_IF);
        if (h->is_hoisted[node->id] || !node->type || ir_effects(node) ||
            !has_invariant_operands(h, node) || !is_worth_hoisting(h, node, is_conditional))
            continue;
        h->rw->b.span = node->span;
        rewrite_copy(h->rw, node);
        h->is_hoisted[node->id] = true;
    }
}

/* The side of `node` that only raises, if it is an `if` whose other side does nothing. */
static const IrBlock *raising_side(const Hoister *h, const IrNode *node) {
    for (size_t side = 0; node->op == IR_IF && !node->results.count && side < 2; side++) {
        const IrBlock *block = node->blocks[side], *other = node->blocks[1 - side];
        bool is_check = VEC_LAST(block->nodes)->op == IR_RAISE &&
                        has_invariant_operands(h, VEC_LAST(block->nodes)) &&
                        other->nodes.items[0]->op == IR_JUMP &&
                        other->nodes.items[0]->as.target == node;
        for (size_t i = 0; i + 1 < block->nodes.count; i++)
            is_check &= h->is_hoisted[block->nodes.items[i]->id];
        if (is_check && has_invariant_operands(h, node)) return block;
    }
    return NULL;
}

static bool is_counted(const IrNode *node) {
    return node->op == IR_FOR || node->op == IR_PARALLEL;
}

static IrNode *has_iterations(IrRewriter *rw, const IrNode *loop) {
    IrBuilder *b = &rw->b;
    if (loop->op == IR_FOR) return ir_has_iterations(b, rewritten_list(rw, loop->args).items);
    IrNode *has = ir_bool(b, true);
    VEC_EACH (extent, ir_extents(loop))
        has =
            ir_binary(b, IR_AND, has, ir_binary(b, IR_LT, ir_int64(b, 0), rewritten(rw, *extent)));
    return has;
}

/* Those checks that every iteration reaches, in the loop or in loops inside it with invariant
 * bounds.
 */
static void hoist_checks(Hoister *h, const IrNode *loop, IrNode *is_reached) {
    IrBuilder *b = &h->rw->b;
    is_reached = ir_binary(b, IR_AND, is_reached, has_iterations(h->rw, loop));
    VEC_EACH (each, loop->blocks[0]->nodes) {
        const IrNode *node = *each;
        const IrBlock *raises = h->is_hoisted[node->id] ? NULL : raising_side(h, node);
        if (raises) {
            IrNode *condition = rewritten(h->rw, node->args.items[0]);
            IrOpenIf fails = ir_begin_if(
                b,
                ir_binary(b, IR_AND, is_reached,
                          raises == node->blocks[0] ? condition : ir_unary(b, IR_NOT, condition)));
            fails.node->proved = node->proved;
            b->span = VEC_LAST(raises->nodes)->span;
            rewrite_copy(h->rw, VEC_LAST(raises->nodes));
            ir_end_if(b, fails);
            h->is_hoisted[node->id] = true;
        }
        if (is_counted(node) && has_invariant_operands(h, node)) hoist_checks(h, node, is_reached);
        if (!h->is_hoisted[node->id] && escapes_by_design((IrNodes){each, 1, 0}, NULL)) return;
    }
}

/* Later passes rely on the iterations of a parallel operation coming to their end. */
static void copy_raising_operation(IrRewriter *rw, const IrNode *op) {
    IrOpenIf runs = ir_begin_if(&rw->b, has_iterations(rw, op));
    IrNodes origin = {0};
    while (origin.count < ir_rank(op)) VEC_PUSH(rw->b.arena, origin, ir_int64(&rw->b, 0));
    rewrite_point(rw, op, origin);
    ir_end_if(&rw->b, runs);
    rewrite_set_list(rw, op->results, rewritten_list(rw, ir_identities(op)));
}

static bool hoist_from_loop(IrRewriter *rw, const IrNode *node) {
    Hoister h = {rw, node, rw->context};
    if (h.is_hoisted[node->id]) return true;
    if (!is_counted(node)) return false;
    if (!node->jumps.count && node->op == IR_PARALLEL) {
        copy_raising_operation(rw, node);
        return true;
    }
    hoist_arithmetic(&h, node->blocks[0], false);
    hoist_checks(&h, node, ir_bool(&rw->b, true));
    rw->b.span = node->span;
    return false;
}

IrFunc *hoist_invariants(Arena *arena, const IrFunc *fn) {
    return simplify(arena, rewrite_function(arena, fn, hoist_from_loop,
                                            ARENA_ARRAY(arena, bool, fn->node_count)));
}
