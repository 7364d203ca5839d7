/* In `a[i, k]` inside a loop over k, the row's address is computed before the loop. */
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/tuning/tuning.h"

typedef struct {
    const IrNode *loop; /* the innermost around the place being copied */
    IrBuilder before;   /* collects what goes before it */
    bool *is_before;    /* by id: the copy is there */
    bool changed;
} Hoister;

static bool is_invariant(const Hoister *h, const IrNode *value) {
    return ir_precedes(value, h->loop) || h->is_before[value->id];
}

static bool are_invariant(const Hoister *h, IrNodes values) {
    VEC_EACH (value, values)
        if (!is_invariant(h, *value)) return false;
    return true;
}

static IrNode *emit_before(IrRewriter *rw, const IrNode *node, IrNodes args) {
    IrNode model = *node;
    model.proved = 0; /* that may have rested on a branch in the loop */
    Hoister *h = rw->context;
    h->before.span = rw->b.span;
    h->changed = true;
    return ir_emit_like(&h->before, &model, args);
}

static bool split_element(IrRewriter *rw, const IrNode *node) {
    const Hoister *h = rw->context;
    IrNodes parts[2] = {0}; /* what moves, and what does not */
    for (size_t part = 0; part < 2; part++)
        VEC_PUSH(rw->b.arena, parts[part], rewritten(rw, node->args.items[0]));
    for (size_t i = 1; i < node->args.count; i += 2) {
        IrNodes term = {node->args.items + i, 2, 0};
        VEC_EACH (factor, term)
            VEC_PUSH(rw->b.arena, parts[are_invariant(h, term)], rewritten(rw, *factor));
    }
    if (parts[1].count == 1 || (node->proved & PROVED_SMALL_OFFSET)) return false;
    parts[0].items[0] = emit_before(rw, node, parts[1]);
    rewrite_set(rw, node, ir_emit_like(&rw->b, node, parts[0]));
    return true;
}

static void copy_loop(IrRewriter *rw, const IrNode *loop) {
    Hoister *h = rw->context, outer = *h;
    IrBlock *block = rw->b.block, copied = {0};
    h->loop = loop;
    h->before = rw->b;
    rw->b.block = &copied;
    rewrite_copy(rw, loop);
    rw->b.block = block;
    VEC_EACH (node, copied.nodes) VEC_PUSH(rw->b.arena, block->nodes, *node);
    h->loop = outer.loop;
    h->before = outer.before;
}

static bool hoist_node(IrRewriter *rw, const IrNode *node) {
    Hoister *h = rw->context;
    if (node->op == IR_FOR) {
        copy_loop(rw, node);
        return true;
    }
    bool is_index = ir_is_arithmetic(node) && is_integer(node->type) && node->op != IR_FLOORDIV &&
                    node->op != IR_MOD;
    is_index |= node->op == IR_FLOORDIV && ir_is_constant(node->args.items[1]);
    if (!h->loop || (!is_index && node->op != IR_ELEMENT)) return false;
    if (!are_invariant(h, node->args))
        return node->op == IR_ELEMENT && is_invariant(h, node->args.items[0]) &&
               split_element(rw, node);
    rewrite_set(rw, node, emit_before(rw, node, rewritten_list(rw, node->args)));
    return h->is_before[node->id] = true;
}

IrFunc *hoist_addresses(Arena *arena, IrFunc *kernel) {
    Hoister h = {.is_before = ARENA_ARRAY(arena, bool, kernel->node_count)};
    IrFunc *result = rewrite_function(arena, kernel, hoist_node, &h);
    return h.changed ? simplify(arena, result) : kernel;
}
