/* The plainest schedules: a thread for each point of the map, and one thread for a stage with none.
 */
#include "compiler/analysis/cost.h"
#include "compiler/schedule/teams.h"

static bool propose_points(const Work *work, Schedule *schedule) {
    (void)schedule;
    return work->segments.map != NULL;
}

static const char *describe_points(const Work *work, const Schedule *schedule) {
    (void)schedule;
    size_t rank = work->axes.count, inner = VEC_LAST(work->axes)->as.place.index;
    const char *order =
        inner + 1 == rank ? "" : arena_printf(work->x.arena, ", and warps along axis %zu", inner);
    return arena_printf(work->x.arena, "this is one step, with %zu parallel ax%cs%s", rank,
                        rank == 1 ? 'i' : 'e', order);
}

/* Their indices are narrow already. Most of the code that finds an item is for axes that a call
 * rarely has, which would mislead the choice of lanes. */
static Wishes wishes_for_items(const Work *work) {
    enum { LANES = 4 };
    const IrBlock *body = work->stage.fn->body;
    Wishes wishes = {.forms = FORM_PLAIN, .most = tuned_variant(work)};
    if (work->stage.layout) wishes.forms |= FORM_TUNED;
    if (!ir_block_repeats(work->segments.map->blocks[0]))
        wishes.lanes = affordable_copies(block_cost(body) / 2, LANES);
    if (wishes.lanes > 1) wishes.forms |= FORM_COARSE;
    return wishes;
}

static Wishes wishes_for(const Work *work, const Schedule *schedule) {
    if (work->stage.source == STAGE_OF_UFUNC_ITEMS) return wishes_for_items(work);
    return (Wishes){.forms = schedule->replaces_coarsening ? FORM_PLAIN | FORM_TUNED : FORMS_ALL};
}

static void launch_points(const Work *work, Launcher *launcher, Wishes wishes) {
    Emitter *e = emitter_begin(work, launcher);
    IrOpenIf exists = begin_own_point(e);
    rewrite_nodes(&e->rw, ir_parallel_body(work->segments.map));
    ir_end_if(&e->rw.b, exists);
    IrNode *blocks =
        ir_divide_up(e->plan, points_in_plan(e, work->axes), ir_int64(e->plan, THREADS_IN_BLOCK));
    emitter_launch(e, (LaunchShape){blocks, .threads = THREADS_IN_BLOCK}, wishes, true);
}

static void emit_points(const Work *work, const Schedule *schedule, Launcher *launcher) {
    launch_points(work, launcher, wishes_for(work, schedule));
}

const ScheduleKind points_schedule = {TUNE_PARALLEL, true, propose_points, describe_points,
                                      emit_points};

/* Where an output has few terms, most of a team's kernel is overhead. */
static bool propose_short_segments(const Work *work, Schedule *schedule) {
    const IrNode *inner = work->segments.inner;
    if (!inner || !ir_is_parallel(inner, PARALLEL_REDUCE) || ir_rank(inner) > 1 ||
        !has_uniform_terms(work) || constant_iterations(work->segments.map) == 1 ||
        constant_iterations(inner) > FEW_TERMS)
        return false;
    choose_sharing(work, ir_parallel_body(inner), schedule);
    return schedule->packets;
}

static void emit_short_segments(const Work *work, const Schedule *schedule, Launcher *launcher) {
    (void)schedule;
    IrBuilder *b = launcher->b;
    IrNode *terms = rewrite_expression(b, work->segments.inner->args.items[0], launcher->arguments);
    IrOpenIf are_few = ir_begin_if(b, ir_binary(b, IR_LE, terms, ir_int64(b, FEW_TERMS)));
    launch_points(work, launcher, (Wishes){.forms = FORM_TUNED});
    ir_end_if(b, are_few);
}

const ScheduleKind short_segments_schedule = {TUNE_PARALLEL, false, propose_short_segments, NULL,
                                              emit_short_segments};

static bool propose_one_thread(const Work *work, Schedule *schedule) {
    (void)schedule;
    return !work->segments.map;
}

static void emit_one_thread(const Work *work, const Schedule *schedule, Launcher *launcher) {
    (void)schedule;
    emitter_launch(emitter_begin(work, launcher),
                   (LaunchShape){ir_int64(launcher->b, 1), .threads = 1},
                   (Wishes){.forms = FORM_PLAIN}, true);
}

const ScheduleKind one_thread_schedule = {TUNE_PARALLEL, true, propose_one_thread, NULL,
                                          emit_one_thread};
