#include "compiler/entry/placement.h"

#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/stub_calls.h"
#include "compiler/program.h"

typedef struct {
    Arena *arena;
    Placement result;
    bool changed;
} Placer;

typedef struct {
    const bool *is_host;
    const IrNode *structure;
    bool must_be_host, can_be_host;
} Contents;

static void note_contents(void *context, IrNode *node) {
    Contents *c = context;
    c->must_be_host |= node->op == IR_ALLOCATE || node->op == IR_RETURN ||
                       (node->op == IR_JUMP && ir_precedes(node->as.target, c->structure));
    c->can_be_host &= node->blocks[0] || ir_is_terminator(node) || plan_can_compute(node);
    VEC_EACH (arg, node->args)
        c->can_be_host &=
            ir_is_constant(*arg) || ir_precedes(c->structure, *arg) || c->is_host[(*arg)->id];
}

static Placing place_structure(const Placer *p, IrNode *node) {
    if (is_heavy(node)) return IN_PARALLEL;
    Contents c = {p->result.is_host, node, holds_heavy_work(IR_LIST(node)), true};
    ir_walk(IR_BLOCK_OF(node), note_contents, &c);
    VEC_EACH (result, node->results) c.must_be_host |= (*result)->type == type_address;
    /* What the stub goes on to compute may rest on a `raise`, but not on an added check. */
    bool raises = !ir_is_loop(node) && escapes_by_design(IR_LIST(node), NULL);
    return c.must_be_host || c.can_be_host || raises ? ON_HOST : IN_ONE_THREAD;
}

static bool are_host(const Placer *p, IrNodes values) {
    VEC_EACH (value, values)
        if (!ir_is_constant(*value) && !p->result.is_host[(*value)->id]) return false;
    return true;
}

static Placing place(const Placer *p, IrNode *node) {
    if (node->blocks[0]) return place_structure(p, node);
    if (ir_is_terminator(node) || node->op == IR_ALLOCATE || is_stub_call(node)) return ON_HOST;
    if (ir_effects(node)) return IN_ONE_THREAD;
    return plan_can_compute(node) && are_host(p, node->args) ? ON_HOST : ON_DEMAND;
}

static void restrict_host(Placer *p, const IrNode *value, bool can_be_host) {
    p->changed |= p->result.is_host[value->id] && !can_be_host;
    p->result.is_host[value->id] &= can_be_host;
}

/* The stub must know every address, since it decides when scratch memory is free again. */
static void place_joins(Placer *p, IrNodes places) {
    VEC_EACH (value, places)
        restrict_host(
            p, *value,
            (*value)->type == type_address ||
                (!is_half((*value)->type) && are_host(p, incoming_values(p->arena, *value))));
}

static void place_block(Placer *p, const IrBlock *block) {
    VEC_EACH (each, block->nodes) {
        IrNode *node = *each;
        bool is_host = (p->result.placings[node->id] = place(p, node)) == ON_HOST;
        restrict_host(p, node, is_host);
        VEC_EACH (result, node->results) restrict_host(p, *result, is_host);
        if (!is_host || !node->blocks[0]) continue;
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            place_block(p, node->blocks[side]);
        place_joins(p, node->blocks[0]->parameters);
        place_joins(p, node->results);
    }
}

static const IrNode *later_of(const IrNode *a_or_null, const IrNode *b) {
    return a_or_null && ir_precedes(b, a_or_null) ? a_or_null : b;
}

/* Goes backwards, so that a pure value passes its own last use on to its operands. */
static void find_last_uses(Placer *p, const IrBlock *block, IrNodes loops) {
    for (size_t i = block->nodes.count; i--;) {
        IrNode *node = block->nodes.items[i];
        IrNodes inner = {loops.items, loops.count, 0};
        if (ir_is_loop(node)) VEC_PUSH(p->arena, inner, node);
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            find_last_uses(p, node->blocks[side], inner);
        const IrNode **last_use = p->result.last_use;
        VEC_EACH (arg, node->args) {
            const IrNode *until = later_of(last_use[node->id], node);
            VEC_EACH (loop, loops)
                if (ir_precedes(*arg, *loop)) until = later_of(until, last_node_in(*loop));
            last_use[(*arg)->id] = later_of(last_use[(*arg)->id], until);
        }
    }
}

Placement find_placement(Arena *arena, const IrFunc *fn) {
    size_t count = fn->node_count;
    Placer p = {arena,
                {ARENA_ARRAY(arena, Placing, count), ARENA_ARRAY(arena, bool, count),
                 ARENA_ARRAY(arena, const IrNode *, count)},
                true};
    for (size_t id = 0; id < count; id++) p.result.is_host[id] = true;
    while (p.changed) {
        p.changed = false;
        place_block(&p, fn->body);
    }
    find_last_uses(&p, fn->body, (IrNodes){0});
    return p.result;
}
