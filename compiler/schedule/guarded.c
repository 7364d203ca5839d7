/* A reduce under a guard. The guard moves into its terms, so that it can be shared among threads
 * like any other:
 *
 *     map i:                                  map i:
 *         if g(i):                     ->         total = reduce k: (f(i, k) if g(i) else identity)
 *             out[i] = reduce k: f(i, k)          if g(i): out[i] = total */
#include "compiler/passes/passes.h"
#include "compiler/schedule/emitter.h"

typedef struct {
    const IrNode *map, *reduce;
    Guard guard;
    IrNodes before, after;
} Guarded;

static bool all_can_precede(IrNodes nodes, const IrNode *reduce) {
    VEC_EACH (node, nodes)
        if (!can_precede(*node, reduce)) return false;
    return true;
}

static bool find_reduce(const IrNode *map, Guarded *g) {
    *g = (Guarded){map, .guard = guard_of(map)};
    IrNodes inside = g->guard.inside;
    size_t at = 0;
    while (at < inside.count && inside.items[at]->op != IR_PARALLEL) at++;
    if (!g->guard.condition || at == inside.count) return false;
    g->reduce = inside.items[at];
    g->before = (IrNodes){inside.items, at, 0};
    g->after = ir_slice(inside, at + 1);
    VEC_EACH (arg, g->reduce->args)
        if (!ir_precedes(*arg, map)) return false;
    return ir_is_parallel(g->reduce, PARALLEL_REDUCE) && can_spread_within(map, g->reduce) &&
           !(ir_block_effects(g->reduce->blocks[0]) & EFFECTS_OBSERVABLE) &&
           all_can_precede(g->guard.outer, g->reduce) && all_can_precede(g->before, g->reduce);
}

static IrOpenIf begin_guard(IrRewriter *rw, const Guarded *g) {
    IrOpenIf passes = ir_begin_if(&rw->b, rewritten(rw, g->guard.condition));
    rewrite_nodes(rw, g->before);
    return passes;
}

static bool sink_guard(IrRewriter *rw, const IrNode *node) {
    const Guarded *g = rw->context;
    IrBuilder *b = &rw->b;
    if (node != VEC_LAST(ir_parallel_body(g->map))) return false;
    IrNodes identities = rewritten_list(rw, ir_identities(g->reduce));
    IrOpenParallel reduce = ir_begin_parallel(b, g->reduce->as.parallel,
                                              rewritten_list(rw, ir_extents(g->reduce)), identities);
    IrOpenIf has_term = begin_guard(rw, g);
    ir_else_with(b, has_term, rewrite_point(rw, g->reduce, reduce.indices));
    IrNodes totals = ir_end_parallel(b, reduce, ir_end_if_with(b, has_term, identities));
    IrOpenIf has_point = begin_guard(rw, g);
    rewrite_set_list(rw, g->reduce->results, totals);
    rewrite_nodes(rw, g->after);
    ir_end_if(b, has_point);
    return true;
}

/* The stage with its guard moved, and the schedules that it gets. */
typedef struct {
    const Work *work;
    Schedules schedules;
} Sunk;

static bool propose(const Work *work, Schedule *schedule) {
    Arena *arena = work->x.arena;
    Guarded g;
    if (!work->segments.map || !find_reduce(work->segments.map, &g)) return false;
    Stage stage = work->stage;
    stage.fn = verified(simplify(arena, rewrite_function(arena, stage.fn, sink_guard, &g)),
                        "moving a guard");
    Sunk *sunk = ARENA_NEW(arena, Sunk);
    sunk->work = study_stage(arena, work->scheduler, stage);
    sunk->schedules = choose_schedules(sunk->work);
    schedule->detail = sunk;
    return true;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    (void)work;
    const Sunk *sunk = schedule->detail;
    const Schedule *last = &VEC_LAST(sunk->schedules);
    return last->kind->describe(sunk->work, last);
}

static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    (void)work;
    const Sunk *sunk = schedule->detail;
    emit_schedules(sunk->work, sunk->schedules, launcher);
}

const ScheduleKind guarded_schedule = {TUNE_PARALLEL, true, propose, describe, emit};
