/* Two kinds of kernel have crews. In one, a single crew runs a loop of small steps. The other is a
 * schedule for a map whose points hold steps of their own: a block runs each point, which pays
 * where the points are few, or where only the inner steps have adjacent accesses. */
#include "compiler/schedule/crews/launch.h"

#include "compiler/analysis/cost.h"
#include "compiler/schedule/crews/crew.h"

#define HOST_ROW(name, calling)                                                                    \
    {                                                                                              \
        #name, .lowering = { LOWER_HOST, "pyk_" #name, (calling) }                                 \
    }

static const Builtin crew_blocks = HOST_ROW(crew_blocks, 0), crew_time = HOST_ROW(crew_time, 0),
                     crew_threads = HOST_ROW(crew_threads, 0), crew_pays = HOST_ROW(crew_pays, 0),
                     threads_for_point = HOST_ROW(threads_for_point, 0);
static const Builtin resident_blocks = {
    "resident_blocks", .lowering = {LOWER_HOST, "pyk_resident_blocks", HOST_TAKES_CALL},
    .effects = EFFECT_OUTSIDE};

enum {
    FORCED_THREADS = 64,
    COSTLY_CODE = 1000, /* needs more registers than the largest block leaves a thread */
    ALWAYS_FITS = 256,  /* threads, whatever registers the user allows */
    MOST_POINTS_IN_FLIGHT = 4,
};

static unsigned most_threads(const IrFunc *fn, const IrBlock *code) {
    if (fn->options.max_registers) return ALWAYS_FITS;
    return block_cost(code) > COSTLY_CODE ? MOST_CREW_THREADS / 2 : MOST_CREW_THREADS;
}

static IrNode *ask(IrBuilder *plan, const Builtin *function, IrNodes args) {
    return ir_builtin(plan, function, type_int64, args);
}

static IrNode *plan_threads(IrBuilder *plan, Workload load, IrNode *blocks, unsigned most) {
    IrNode *work_in_step = ir_binary(plan, IR_DIV, load.work, load.steps);
    return ask(plan, &crew_threads,
               IR_LIST(load.widest, work_in_step, blocks, ir_int64(plan, most)));
}

/* A `while` may go on for any time. */
static IrNode *plan_duration(Scales *scales, const IrNode *loop, IrNode *each) {
    IrBuilder *b = scales->estimator.plan;
    return loop->op == IR_FOR && !ir_block_has(loop->blocks[0], IR_LOOP)
               ? ir_binary(b, IR_MUL, each, weigh_iterations(scales, loop))
               : ir_float(b, type_float64, 1e30);
}

/* For one block, and enough steps in all to make up for the copying. */
static IrNode *plan_spare_shared_bytes(IrBuilder *b, const IrNode *loop, IrNode *blocks,
                                       IrNode *steps) {
    enum { FEW_STEPS = 4 };
    IrNode *is_long = ir_binary(b, IR_LT, ir_float(b, type_float64, FEW_STEPS), steps);
    IrNode *spare =
        ir_binary(b, IR_SUB, emit_shared_limit(b), ir_int64(b, shared_bytes_for_channel(loop)));
    return ir_select(b, ir_binary(b, IR_AND, is_long, ir_binary(b, IR_EQ, blocks, ir_int64(b, 1))),
                     spare, ir_int64(b, 0));
}

CrewSize plan_crew(const Tuner *tuner, Scales *scales, const IrNode *loop) {
    IrBuilder *b = scales->estimator.plan;
    Workload load = weigh(scales, loop->blocks[0]->nodes);
    IrNode *iterations = weigh_iterations(scales, loop);
    unsigned forced = tuner->tuning->of[TUNE_RESIDENT].factors[0];
    CrewSize size = {.waits = ir_int64(b, 0),
                     .most_threads = most_threads(scales->x->fn, loop->blocks[0])};
    size.wanted_blocks =
        forced ? ir_int64(b, forced) : ask(b, &crew_blocks, IR_LIST(load.steps, load.work));
    size.threads = forced ? ir_int64(b, FORCED_THREADS)
                          : plan_threads(b, load, size.wanted_blocks, size.most_threads);
    IrNode *each = ir_builtin(b, &crew_time, type_float64,
                              IR_LIST(size.wanted_blocks, load.steps, load.work, load.depth));
    IrNode *pays = is_forced(tuner, TUNE_RESIDENT)
                       ? ir_bool(b, true)
                       : ir_builtin(b, &crew_pays, type_boolean,
                                    IR_LIST(each, iterations, load.kernels, size.waits, load.work));
    size.blocks = ask(b, &resident_blocks,
                      IR_LIST(ir_select(b, pays, size.wanted_blocks, ir_int64(b, 0)), size.waits,
                              plan_duration(scales, loop, each)));
    size.spare_shared_bytes =
        plan_spare_shared_bytes(b, loop, size.blocks, ir_binary(b, IR_MUL, load.steps, iterations));
    return size;
}

static void run_and_launch(Crew *crew, IrNodes nodes, LaunchShape shape, unsigned threads) {
    Gang *gang = crew->gang;
    Emitter *e = gang->e;
    if (is_optimising(e->work))
        gang->in_flight =
            affordable_copies(block_cost(&(IrBlock){.nodes = nodes}) / 2, MOST_POINTS_IN_FLIGHT);
    run_together(crew, nodes, (IrNodes){0}, (IrNodes){0});
    end_crew(crew);
    allow_registers(e, threads, 1);
    emitter_launch(e, shape, (Wishes){.forms = FORM_PLAIN | FORM_TUNED}, true);
}

static IrNode *blocks_in_kernel(Emitter *e, IrNode *blocks) {
    return ir_assume(&e->rw.b, small_in_kernel(e, blocks), 1, MOST_CREW_BLOCKS);
}

void launch_crew(Scheduler *scheduler, Stage stage, CrewSize size, IrNode *shared_bytes,
                 Launcher *launcher) {
    Arena *arena = scheduler->c->arena;
    Emitter *e = emitter_begin(study_stage(arena, scheduler, stage), launcher);
    Roles *roles = begin_roles(arena, stage.fn);
    assign_roles(roles, stage.fn->body->nodes, false);
    IrNode *blocks = blocks_in_kernel(e, size.blocks);
    Crew crew = begin_crew(e, roles, blocks, blocks_in_kernel(e, size.wanted_blocks));
    run_and_launch(
        &crew, stage.fn->body->nodes,
        (LaunchShape){size.blocks, .shared_bytes = shared_bytes, .threads_in_plan = size.threads},
        size.most_threads);
}

static bool propose_crews(const Work *work, Schedule *schedule) {
    IrNodes body = ir_parallel_body(work->segments.map);
    if (work->stage.source != STAGE_OF_FUNCTION || work->segments.inner ||
        is_in_phases(work->segments.map) || !is_for_this_target(work, TUNE_CREWS) ||
        !holds_heavy_work(body) || !suits_a_crew(body))
        return false;
    Roles *roles = begin_roles(work->x.arena, work->stage.fn);
    schedule->detail = roles;
    return holds_steps(roles, body) && is_step(roles, work->segments.map);
}

static const char *describe_crews(const Work *work, const Schedule *schedule) {
    (void)work;
    (void)schedule;
    return "a block shares the work inside each iteration, where that is faster than a thread for "
           "each";
}

static IrNode *stage_value_in_plan(void *emitter, const IrNode *value) {
    return is_known_in_plan(value) ? in_plan(emitter, value) : NULL;
}

/* 0 if a thread for each point is better. */
static IrNode *plan_threads_for_point(Emitter *e, const Roles *roles, unsigned most) {
    const Work *work = e->work;
    IrBuilder *b = e->plan;
    if (is_forced(work->scheduler->tuner, TUNE_CREWS)) return ir_int64(b, FORCED_THREADS);
    Scales scales = {
        {b, &work->x.ranges, stage_value_in_plan, e, .bounds = {.index = {0}}}, &work->x, roles};
    IrNodes body = ir_parallel_body(work->segments.map);
    Workload load = weigh(&scales, body);
    IrNode *alone = weigh_in_one_thread(&scales, body, VEC_LAST(work->axes));
    IrNode *threads = plan_threads(b, load, ir_int64(b, 1), most);
    return ask(b, &threads_for_point,
               IR_LIST(points_in_plan(e, work->axes), threads, load.steps, load.work, load.serial,
                       weigh_in_one_thread(&scales, body, NULL), alone));
}

static void emit_crews(const Work *work, const Schedule *schedule, Launcher *launcher) {
    Emitter *e = emitter_begin(work, launcher);
    IrBuilder *b = e->plan;
    IrNodes body = ir_parallel_body(work->segments.map);
    Roles *roles = (Roles *)schedule->detail;
    unsigned most = most_threads(work->stage.fn, work->segments.map->blocks[0]);
    IrNode *threads = plan_threads_for_point(e, roles, most), *one = ir_int64(&e->rw.b, 1);
    IrOpenIf pays = ir_begin_if(b, ir_binary(b, IR_LT, ir_int64(b, 0), threads));
    assign_roles(roles, body, true);
    Crew crew = begin_crew(e, roles, one, one);
    set_indices(e, work->axes, emit_position(e, POSITION_BLOCK, 0));
    run_and_launch(&crew, body,
                   (LaunchShape){points_in_plan(e, work->axes), .threads_in_plan = threads}, most);
    ir_end_if(b, pays);
}

const ScheduleKind crews_schedule = {TUNE_CREWS, false, propose_crews, describe_crews, emit_crews};
