/* Dead code removal. Everything is presumed dead until an observable effect needs it, so values
 * that only feed each other around a loop go too. */
#include "compiler/ir/origins.h"
#include "compiler/passes/passes.h"

typedef struct {
    Arena *arena;
    bool *live;
    IrNode **enclosing; /* by id: the structure that holds the node */
    IrNodes pending;
    bool keeps_variables;
} Liveness;

static void keep(Liveness *l, IrNode *node) {
    if (!node || ir_is_constant(node) || l->live[node->id]) return;
    l->live[node->id] = true;
    VEC_PUSH(l->arena, l->pending, node);
}

/* A `loop` stays even when it does nothing, since it may be waiting for another thread. */
static void find_roots(Liveness *l, const IrBlock *block, IrNode *enclosing) {
    VEC_EACH (each, block->nodes) {
        IrNode *node = *each;
        l->enclosing[node->id] = enclosing;
        if ((ir_effects(node) & EFFECTS_OBSERVABLE) || node->op == IR_RETURN ||
            node->op == IR_LOOP || (node->op == IR_VARIABLE && l->keeps_variables))
            keep(l, node);
        for (size_t i = 0; i < 2 && node->blocks[i]; i++) find_roots(l, node->blocks[i], node);
    }
}

static void keep_what_it_needs(Liveness *l, const IrNode *node) {
    if (node->op == IR_PARAMETER || node->op == IR_RESULT) {
        IrNode *owner = node->as.place.owner;
        keep(l, owner);
        IrNodes incoming = incoming_values(l->arena, node);
        VEC_EACH (value, incoming) keep(l, *value);
        if (!owner || owner->op != IR_FOR) return;
        /* A `for` has each carried value as both a parameter and a result. */
        size_t index = node->as.place.index;
        if (node->op == IR_RESULT)
            keep(l, owner->blocks[0]->parameters.items[index + 1]);
        else if (index)
            keep(l, owner->results.items[index - 1]);
        return;
    }
    keep(l, l->enclosing[node->id]);
    VEC_EACH (jump, node->jumps) keep(l, *jump);
    size_t needed = node->op == IR_JUMP ? (node->as.target->op == IR_PARALLEL) * node->args.count
                    : node->blocks[0]   ? ir_control_operands(node)
                                        : node->args.count;
    for (size_t i = 0; i < needed; i++) keep(l, node->args.items[i]);
}

/* Drops the items of `values`, after the first `fixed`, whose counterparts in `places` are dead. */
static void drop_dead(const Liveness *l, IrNodes *values, size_t fixed, IrNodes places) {
    size_t kept = fixed;
    for (size_t i = 0; i < places.count; i++)
        if (l->live[places.items[i]->id]) values->items[kept++] = values->items[fixed + i];
    values->count = kept;
}

static void drop_dead_places(const Liveness *l, IrNodes *places, size_t fixed) {
    drop_dead(l, places, fixed, ir_slice(*places, fixed));
    for (size_t i = 0; i < places->count; i++) places->items[i]->as.place.index = i;
}

static void drop_dead_joins(const Liveness *l, IrNode *node) {
    IrNodes destinations = ir_jump_destinations(node);
    VEC_EACH (jump, node->jumps) drop_dead(l, &(*jump)->args, 0, destinations);
    if (ir_is_loop(node)) drop_dead(l, &node->args, ir_control_operands(node), destinations);
    drop_dead_places(l, &node->blocks[0]->parameters, ir_control_parameters(node));
    drop_dead_places(l, &node->results, 0);
}

static void sweep(const Liveness *l, IrBlock *block) {
    size_t kept = 0;
    VEC_EACH (each, block->nodes) {
        IrNode *node = *each;
        if (!l->live[node->id] && !ir_is_terminator(node)) continue;
        block->nodes.items[kept++] = node;
        if (!node->blocks[0]) continue;
        if (node->op != IR_PARALLEL) drop_dead_joins(l, node); /* a combiner ties its results */
        for (size_t i = 0; i < 2 && node->blocks[i]; i++) sweep(l, node->blocks[i]);
    }
    block->nodes.count = kept;
}

static Liveness find_live(Arena *arena, const IrFunc *fn, bool keeps_variables) {
    Liveness l = {arena,
                  ARENA_ARRAY(arena, bool, fn->node_count),
                  ARENA_ARRAY(arena, IrNode *, fn->node_count),
                  {0},
                  keeps_variables};
    find_roots(&l, fn->body, NULL);
    while (l.pending.count) keep_what_it_needs(&l, VEC_POP(l.pending));
    return l;
}

void remove_dead_code(Arena *arena, IrFunc *fn) {
    Liveness l = find_live(arena, fn, true);
    sweep(&l, fn->body);
}

const bool *needed_nodes(Arena *arena, const IrFunc *fn) {
    return find_live(arena, fn, false).live;
}
