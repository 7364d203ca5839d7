/* Above all this lets `if x[i] > best: best = x[i]` be seen as a maximum. */
#include "compiler/ir/rewrite.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

typedef struct {
    const IrNode **latest;  /* by the id of an address: its last load that is still in scope */
    const IrNode **earlier; /* by the id of a load: the one that can stand for it */
    const IrNode *write;    /* the latest, which may have outdated the loads before it; or NULL */
    bool has_repeats;
} Sharing;

static void find_repeats(Sharing *s, const IrBlock *block) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        unsigned effects = ir_repeats(node) ? ir_block_effects(node->blocks[0]) : ir_effects(node);
        if (effects & (EFFECT_WRITES | EFFECT_ORDERS)) s->write = node;
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            find_repeats(s, node->blocks[side]);
        if (node->op != IR_LOAD) continue;
        const IrNode **latest = &s->latest[node->args.items[0]->id];
        bool is_fresh = *latest && (!s->write || ir_precedes(s->write, *latest));
        if (is_fresh && (*latest)->type == node->type)
            s->earlier[node->id] = *latest;
        else
            *latest = node;
        s->has_repeats |= *latest != node;
    }
    VEC_EACH (node, block->nodes)
        if ((*node)->op == IR_LOAD && !s->earlier[(*node)->id])
            s->latest[(*node)->args.items[0]->id] = NULL;
}

static bool use_earlier_load(IrRewriter *rw, const IrNode *node) {
    const IrNode *earlier = ((const Sharing *)rw->context)->earlier[node->id];
    if (earlier) rewrite_set(rw, node, rewritten(rw, earlier));
    return earlier != NULL;
}

IrFunc *share_loads(Arena *arena, IrFunc *fn) {
    Sharing s = {ARENA_ARRAY(arena, const IrNode *, fn->node_count),
                 ARENA_ARRAY(arena, const IrNode *, fn->node_count), NULL, false};
    find_repeats(&s, fn->body);
    return s.has_repeats ? simplify(arena, rewrite_function(arena, fn, use_earlier_load, &s)) : fn;
}
