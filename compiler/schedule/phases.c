/* A map in phases (compiler/analysis/segments.h). Each row has one team (teams.h), which goes
 * through the phases with a barrier after each. It does a reduce just as the tree schedule would.
 */
#include "compiler/analysis/cost.h"
#include "compiler/analysis/iteration.h"
#include "compiler/schedule/teams.h"

enum { BLOCKS_ON_MULTIPROCESSOR = 4, POINTS_IN_FLIGHT = 4 };

/* The stage as if that phase were all of it. */
static const Work *work_of_phase(const Work *work, const IrNode *phase) {
    Work own = *work;
    own.segments = segments_of(phase);
    own.segments.map = work->segments.map;
    if (!own.segments.inner) own.segments.prologue = (IrNodes){0};
    return arena_copy(work->x.arena, &own, sizeof own);
}

static Schedule schedule_of_reduce(const Work *phase) {
    Schedule schedule = {0};
    choose_sharing(phase, ir_parallel_body(phase->segments.inner), &schedule);
    return schedule;
}

static bool propose(const Work *work, Schedule *schedule) {
    if (!work->segments.map || !is_in_phases(work->segments.map)) return false;
    VEC_EACH (phase, work->segments.prologue) {
        if (!segments_of(*phase).inner) continue;
        schedule->detail = work_of_phase(work, *phase);
        return true;
    }
    return false;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    (void)schedule;
    return arena_printf(
        work->x.arena, "%zu steps from here on are one where that pays, and each row stays on chip",
        work->segments.prologue.count);
}

static void run_reduce(const Member *m) {
    IrRewriter *rw = &m->e->rw;
    const Segments *segments = &m->e->work->segments;
    const IrNode *reduce = segments->inner;
    Schedule schedule = schedule_of_reduce(m->e->work);
    IrNodes own =
        combine_own_terms(m, &schedule, ir_parallel_body(reduce), ir_contribution(reduce));
    rewrite_set_list(rw, reduce->results, join_team(m, own));
    IrOpenIf leads = begin_if_leader(m);
    rewrite_nodes(rw, segments->epilogue);
    ir_end_if(&rw->b, leads);
}

/* What a point does up to its last load before any store. */
static IrNodes reading_part(IrNodes body) {
    IrNodes reads = {body.items, 0, 0};
    for (size_t i = 0; i < body.count; i++) {
        unsigned effects = ir_block_effects(IR_BLOCK_OF(body.items[i]));
        if (effects & EFFECT_WRITES) break;
        if (effects & EFFECT_READS) reads.count = i + 1;
    }
    return reads;
}

/* All the points of a batch load before any stores. Returns the first place that is left. */
static IrNode *run_batches(const Member *m, const IrNode *phase, IrNode *first, unsigned batch) {
    IrRewriter *rw = &m->e->rw;
    IrBuilder *b = &rw->b;
    IrNodes body = ir_parallel_body(phase), reads = reading_part(body),
            rest = ir_slice(body, reads.count);
    IrNodes passed = free_values_of(b->arena, rest, rest.items[0]), values[POINTS_IN_FLIGHT];
    IrNode *count = ir_select(b, m->exists, rewritten(rw, phase->args.items[0]), ir_int64(b, 0));
    IrNode *step = ir_binary(b, IR_MUL, m->members, ir_int64(b, batch));
    IrNode *end = ir_binary(b, IR_SUB, count, ir_binary(b, IR_SUB, step, m->members));
    IrOpenFor loop = ir_begin_for(b, IR_LIST(first, end, step), IR_LIST(first));
    loop.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    for (unsigned i = 0; i < batch; i++) {
        rewrite_set(rw, ir_indices(phase).items[0], place_in_batch(m, loop, i));
        rewrite_nodes(rw, reads);
        values[i] = rewritten_list(rw, passed);
    }
    for (unsigned i = 0; i < batch; i++) {
        rewrite_set_list(rw, passed, values[i]);
        rewrite_nodes(rw, rest);
    }
    return ir_end_for(b, loop, IR_LIST(place_in_batch(m, loop, batch))).items[0];
}

static void run_map(const Member *m, const IrNode *phase) {
    if (!(ir_block_effects(phase->blocks[0]) & EFFECT_WRITES)) return;
    bool has_batches = is_optimising(m->e->work) && constant_iterations(phase) != 1;
    unsigned batch =
        has_batches ? affordable_copies(block_cost(phase->blocks[0]) / 2, POINTS_IN_FLIGHT) : 1;
    run_batches(m, phase, batch > 1 ? run_batches(m, phase, m->member, batch) : m->member, 1);
}

static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    Emitter *e = emitter_begin(work, launcher);
    e->work = schedule->detail;
    Schedule first = schedule_of_reduce(e->work);
    Sharing sharing = plan_teams(e, &first);
    VEC_EACH (phase, work->segments.prologue) {
        e->work = work_of_phase(work, *phase);
        rewrite_set(&e->rw, ir_indices(*phase).items[0], ir_int64(&e->rw.b, 0));
        Member m = begin_member(e, &sharing);
        if (e->work->segments.inner)
            run_reduce(&m);
        else
            run_map(&m, *phase);
        if (*phase != VEC_LAST(work->segments.prologue)) emit_barrier(e);
    }
    allow_registers(e, THREADS_IN_BLOCK, BLOCKS_ON_MULTIPROCESSOR);
    emitter_launch(e, shape_of(e, &sharing), (Wishes){.forms = FORM_PLAIN}, true);
}

const ScheduleKind phases_schedule = {TUNE_FUSE, true, propose, describe, emit};
