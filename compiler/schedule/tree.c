/* A reduce, by teams (teams.h). Each member combines its own terms, and the team joins what they
 * have in a tree. Where an output has several parts, a second launch joins those in the same way.
 */
#include "compiler/schedule/teams.h"

enum { BLOCKS_ON_MULTIPROCESSOR = 4 };

static bool propose(const Work *work, Schedule *schedule) {
    const IrNode *inner = work->segments.inner;
    if (!inner || !ir_is_parallel(inner, PARALLEL_REDUCE)) return false;
    choose_sharing(work, ir_parallel_body(inner), schedule);
    return true;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    return describe_sharing(work, schedule, "reduction");
}

static void deliver(const Member *m, IrNodes own) {
    Emitter *e = m->e;
    IrBuilder *b = &e->rw.b;
    const Segments *segments = &e->work->segments;
    IrNodes total = join_team(m, own);
    IrOpenIf leads = begin_if_leader(m);
    IrOpenIf is_whole =
        ir_begin_if(b, ir_binary(b, IR_EQ, in_kernel(e, m->sharing->parts), ir_int64(b, 1)));
    rewrite_set_list(&e->rw, segments->inner->results, total);
    rewrite_nodes(&e->rw, segments->epilogue);
    ir_else(b, is_whole);
    store_partial(m, total);
    ir_end_if(b, is_whole);
    ir_end_if(b, leads);
}

static void join_parts(const Work *work, Launcher *launcher, const Sharing *first) {
    IrBuilder *plan = launcher->b;
    IrOpenIf has_parts = ir_begin_if(plan, ir_binary(plan, IR_LT, ir_int64(plan, 1), first->parts));
    Emitter *e = emitter_begin(work, launcher);
    Sharing second = plan_sharing_of_parts(e, first);
    Member m = begin_member(e, &second);
    deliver(&m, combine_partials(&m, first, in_kernel(e, first->parts)));
    emitter_launch(e, shape_of(e, &second), (Wishes){.forms = FORM_PLAIN}, true);
    ir_end_if(plan, has_parts);
}

static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    const IrNode *reduce = work->segments.inner;
    Emitter *e = emitter_begin(work, launcher);
    Sharing sharing = plan_sharing(e, schedule);
    Member m = begin_member(e, &sharing);
    deliver(&m, combine_own_terms(&m, schedule, ir_parallel_body(reduce), ir_contribution(reduce)));
    if (schedule->packets) allow_registers(e, THREADS_IN_BLOCK, BLOCKS_ON_MULTIPROCESSOR);
    bool gains_by_tuning = schedule->packet == 1 || ir_rank(reduce) > 1;
    Wishes wishes = {.forms = FORM_PLAIN | (gains_by_tuning ? FORM_TUNED : 0)};
    emitter_launch(e, shape_of(e, &sharing), wishes, false);
    if (!ir_is_constant(sharing.parts)) join_parts(work, launcher, &sharing);
}

const ScheduleKind tree_schedule = {TUNE_PARALLEL, true, propose, describe, emit};
