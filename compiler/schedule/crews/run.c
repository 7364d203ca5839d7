/* A crew goes through serial code as one thread would. It waits only where an access conflicts with
 * one since it last waited, which their alias classes tell, and where a loop goes round. */
#include "compiler/ir/origins.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/crews/crew.h"

struct Solo {
    const Gang *gang;
    IrOpenIf branch;
    IrNodes otherwise;
    IrRewriteHook *outer_hook;
    void *outer_context;
};

static void note_raised(const Gang *gang) {
    IrBuilder *b = &gang->e->rw.b;
    ir_store(b, gang->has_raised, ir_bool(b, true), 1);
}

static bool end_solo_at_raise(IrRewriter *rw, const IrNode *node) {
    const Solo *solo = rw->context;
    if (node->op != IR_RAISE) return false;
    rewrite_as_fault(rw, node);
    note_raised(solo->gang);
    ir_jump(&rw->b, solo->branch.node, solo->otherwise);
    return true;
}

Solo *begin_solo(const Gang *gang, IrNode *condition, IrNodes otherwise) {
    IrRewriter *rw = &gang->e->rw;
    Solo *solo = ARENA_NEW(rw->b.arena, Solo);
    *solo = (Solo){gang, ir_begin_if(&rw->b, condition), otherwise, rw->hook, rw->context};
    rw->hook = end_solo_at_raise;
    rw->context = solo;
    return solo;
}

IrNodes end_solo(Solo *solo, IrNodes results) {
    IrRewriter *rw = &solo->gang->e->rw;
    rw->hook = solo->outer_hook;
    rw->context = solo->outer_context;
    ir_else_with(&rw->b, solo->branch, results);
    return ir_end_if_with(&rw->b, solo->branch, solo->otherwise);
}

static Footprint both(Footprint a, Footprint b) {
    return (Footprint){a.read | b.read, a.written | b.written};
}

static bool conflict(Footprint a, Footprint b) {
    return (a.written & (b.read | b.written)) || (a.read & b.written);
}

static void add_access(void *footprint, IrNode *node) {
    Footprint *f = footprint;
    if ((node->proved & PROVED_READ_ONLY) || (is_local_access(node) && node->op != IR_COPY)) return;
    uint64_t classes = node->alias_class ? UINT64_C(1) << node->alias_class % 64 : UINT64_MAX;
    if (ir_effects(node) & EFFECT_READS) f->read |= classes;
    if (ir_effects(node) & EFFECT_WRITES) f->written |= classes;
}

/* Waits, if that is needed before these nodes can run. */
static void make_way_for(Crew *crew, IrNodes nodes, bool by_leader) {
    Pending *pending = &crew->pending;
    Footprint footprint = {0};
    ir_walk(&(IrBlock){.nodes = nodes}, add_access, &footprint);
    if (conflict(footprint, pending->by_others) ||
        (!by_leader && conflict(footprint, pending->by_leader)))
        wait_for_crew(crew);
    Footprint *own = by_leader ? &pending->by_leader : &pending->by_others;
    *own = both(*own, footprint);
}

static void wait_if_any_pending(Crew *crew) {
    Footprint all = both(crew->pending.by_leader, crew->pending.by_others);
    if (all.read || all.written) wait_for_crew(crew);
}

/* After nodes that threads have run on their own. */
static void stop_if_any_raised(Crew *crew, IrNodes nodes) {
    IrBuilder *b = &crew->gang->e->rw.b;
    if (!(ir_block_effects(&(IrBlock){.nodes = nodes}) & EFFECT_RAISES)) return;
    IrNode *has_raised = ir_load(b, type_boolean, crew->gang->has_raised, 1);
    IrOpenIf stops = ir_begin_if(b, holds_for_any(crew, has_raised));
    ir_jump(b, crew->end, crew->unfinished);
    ir_end_if(b, stops);
}

typedef struct {
    Crew *crew;
    IrNodes leaders; /* that wait for their turn, so that they share one branch */
    Map arrivals;    /* structures to what is Pending at the jumps out of them */
} Runner;

static IrNodes zeros_like(IrBuilder *b, IrNodes values) {
    IrNodes zeros = {0};
    VEC_EACH (value, values) VEC_PUSH(b->arena, zeros, ir_zero(b, (*value)->type));
    return zeros;
}

static void let_leader_catch_up(Runner *r) {
    Crew *crew = r->crew;
    IrRewriter *rw = &crew->gang->e->rw;
    IrBuilder place = rw->b;
    IrNodes nodes = r->leaders, values = {0};
    if (!nodes.count) return;
    r->leaders = (IrNodes){0};
    VEC_EACH (node, nodes)
        VEC_EACH (value, values_of(node)) VEC_PUSH(rw->b.arena, values, *value);
    make_way_for(crew, nodes, true);
    IrNodes zeros = zeros_like(&rw->b, values);
    Solo *solo = begin_solo(crew->gang, is_leader(crew), zeros);
    rewrite_nodes(rw, nodes);
    IrNodes results = ir_is_terminated(rw->b.block) ? zeros : rewritten_list(rw, values);
    rewrite_set_list(rw, values, end_solo(solo, results));
    stop_if_any_raised(crew, nodes);
    rw->b = place;
}

static void give_to_leader(Runner *r, IrNode *node) {
    const Gang *gang = r->crew->gang;
    IrRewriter *rw = &gang->e->rw;
    IrNodes wanted = {0};
    VEC_PUSH(rw->b.arena, r->leaders, node);
    VEC_EACH (value, values_of(&node))
        if (gang->roles->is_common[(*value)->id]) VEC_PUSH(rw->b.arena, wanted, *value);
    if (!wanted.count) return;
    let_leader_catch_up(r);
    rewrite_set_list(rw, wanted, broadcast(r->crew, rewritten_list(rw, wanted)));
}

static void raise_together(Crew *crew, const IrNode *raise) {
    IrRewriter *rw = &crew->gang->e->rw;
    IrOpenIf leads = ir_begin_if(&rw->b, is_leader(crew));
    rewrite_as_fault(rw, raise);
    ir_end_if(&rw->b, leads);
    note_raised(crew->gang);
    ir_jump(&rw->b, crew->end, crew->unfinished);
}

static void note_arrival(Runner *r, const IrNode *target) {
    Pending *arrived = map_get(&r->arrivals, target), now = r->crew->pending;
    *arrived =
        (Pending){both(arrived->by_leader, now.by_leader), both(arrived->by_others, now.by_others)};
}

static bool run_node(IrRewriter *rw, const IrNode *node);

/* Each side of a branch starts from what was pending before it, like each iteration of a loop,
 * which has nothing pending at its start. */
static void follow_structure(Runner *r, const IrNode *node) {
    Crew *crew = r->crew;
    IrRewriter *rw = &crew->gang->e->rw;
    if (ir_is_loop(node)) wait_if_any_pending(crew);
    Pending before = crew->pending, *arrived = ARENA_NEW(rw->b.arena, Pending);
    map_put(rw->b.arena, &r->arrivals, node, arrived);
    IrBlock *outer = rw->b.block;
    IrNode *copy = ir_emit_structure(&rw->b, node->op, rewritten_list(rw, node->args));
    copy->proved = node->proved | (ir_is_loop(node) ? HINT_ROLLED : 0);
    rewrite_set(rw, node, copy);
    VEC_EACH (parameter, node->blocks[0]->parameters)
        rewrite_set(rw, *parameter, ir_add_parameter(&rw->b, copy, (*parameter)->type));
    VEC_EACH (result, node->results) ir_add_result(&rw->b, copy, (*result)->type);
    for (size_t side = 0; side < 2 && node->blocks[side]; side++) {
        crew->pending = before;
        rw->b.block = copy->blocks[side];
        rewrite_block(rw, node->blocks[side]);
    }
    rw->b.block = outer;
    crew->pending = *arrived;
    rewrite_set_list(rw, node->results, conclude_structure(&rw->b, copy));
}

static void follow(Runner *r, const IrNode *node) {
    if (node->blocks[0]) {
        follow_structure(r, node);
    } else if (node->op == IR_RAISE) {
        raise_together(r->crew, node);
    } else {
        if (node->op == IR_JUMP && ir_is_loop(node->as.target)) wait_if_any_pending(r->crew);
        if (node->op == IR_JUMP) note_arrival(r, node->as.target);
        rewrite_copy(&r->crew->gang->e->rw, node);
    }
}

static void copy_for_everyone(IrRewriter *rw, const IrNode *node) {
    rw->hook = NULL;
    rewrite_copy(rw, node);
    rw->hook = run_node;
}

static bool run_node(IrRewriter *rw, const IrNode *node) {
    Runner *r = rw->context;
    Crew *crew = r->crew;
    Role role = crew->gang->roles->of[node->id];
    IrNodes alone = IR_LIST((IrNode *)node);
    if (role == BY_LEADER) {
        give_to_leader(r, alone.items[0]);
        return true;
    }
    if (role != BY_EVERYONE || ir_block_effects(IR_BLOCK_OF(node))) let_leader_catch_up(r);
    if (role != FOLLOWED) make_way_for(crew, alone, false);
    if (role == FOLLOWED) follow(r, node);
    if (role == BY_EVERYONE) copy_for_everyone(rw, node);
    if (role == SPREAD) spread(crew, node);
    if (role == SPREAD) stop_if_any_raised(crew, alone);
    return true;
}

IrNodes run_together(Crew *crew, IrNodes nodes, IrNodes values, IrNodes unfinished) {
    IrRewriter *rw = &crew->gang->e->rw, before = *rw;
    Runner r = {.crew = crew};
    crew->end = ir_emit_structure(&rw->b, IR_SCOPE, (IrNodes){0});
    crew->unfinished = unfinished;
    VEC_EACH (value, unfinished) ir_add_result(&rw->b, crew->end, (*value)->type);
    rw->b.block = crew->end->blocks[0];
    rw->hook = run_node;
    rw->context = &r;
    rewrite_nodes(rw, nodes);
    let_leader_catch_up(&r);
    if (!ir_is_terminated(rw->b.block)) ir_jump(&rw->b, crew->end, rewritten_list(rw, values));
    *rw = before;
    return conclude_structure(&rw->b, crew->end);
}
