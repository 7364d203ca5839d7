#include "compiler/schedule/schedule.h"

/* A new kind of schedule is a file, and a place here. */
static const ScheduleKind *const kinds[] = {
    &tiles_schedule,   &crews_schedule,    &phases_schedule,         &chains_schedule,
    &atomics_schedule, &channels_schedule, &row_tiles_schedule,      &rows_schedule,
    &structs_schedule, &packets_schedule,  &short_segments_schedule, &tree_schedule,
    &scan_schedule,    &points_schedule,   &one_thread_schedule};

/* A reduce keeps the order of its outputs, which decides how its terms are shared out, and the stub
 * has sorted a ufunc's. */
static IrNodes order_axes(const Work *work) {
    bool is_fixed = is_forbidden(work->scheduler->tuner, TUNE_AXES) || work->segments.inner ||
                    work->stage.source == STAGE_OF_UFUNC_ROWS;
    return is_fixed ? ir_indices(work->segments.map)
                    : adjacent_axis_last(&work->x, work->segments.map);
}

Work *study_stage(Arena *arena, Scheduler *scheduler, Stage stage) {
    Work *work = ARENA_NEW(arena, Work);
    *work = (Work){scheduler, stage, .x = analyse_indices(arena, stage.fn)};
    VEC_EACH (node, stage.fn->body->nodes)
        if (ir_is_pointwise(*node)) work->segments = segments_of(*node);
    if (work->segments.map) work->axes = order_axes(work);
    return work;
}

bool replace_coarsening(Schedules schedules) {
    VEC_EACH (schedule, schedules)
        if (schedule->replaces_coarsening) return true;
    return false;
}

Schedules choose_schedules(const Work *work) {
    bool has_other_launch =
        work->stage.source == STAGE_OF_KERNEL || work->stage.source == STAGE_OF_UFUNC_ROWS;
    Schedules chosen = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Schedule schedule = {.kind = kinds[i], .replaces_coarsening = replace_coarsening(chosen)};
        bool is_wanted = kinds[i]->is_complete
                             ? !has_other_launch
                             : work->segments.map && work->stage.source != STAGE_OF_UFUNC_ITEMS &&
                                   !is_forbidden(work->scheduler->tuner, kinds[i]->tuning);
        if (!is_wanted || !kinds[i]->propose(work, &schedule)) continue;
        VEC_PUSH(work->x.arena, chosen, schedule);
        if (kinds[i]->is_complete) break;
    }
    return chosen;
}

void explain_schedules(const Work *work, Schedules schedules, Span span) {
    const Tuner *tuner = work->scheduler->tuner;
    VEC_EACH (schedule, schedules)
        if (tuner->tuning->explains && schedule->kind->describe)
            explain(tuner, schedule->kind->tuning, span, "%s",
                    schedule->kind->describe(work, schedule));
}

void emit_schedules(const Work *work, Schedules schedules, Launcher *launcher) {
    VEC_EACH (schedule, schedules) schedule->kind->emit(work, schedule, launcher);
}

void schedule_stage(Scheduler *scheduler, Stage stage, Launcher *launcher) {
    const Work *work = study_stage(scheduler->c->arena, scheduler, stage);
    Schedules schedules = choose_schedules(work);
    explain_schedules(work, schedules, stage.fn->span);
    emit_schedules(work, schedules, launcher);
}

Launcher begin_launches(IrBuilder *plan, IrNodes arguments) {
    Launcher launcher = {plan, arguments, ir_emit_structure(plan, IR_SCOPE, (IrNodes){0}),
                         plan->block};
    plan->block = launcher.done->blocks[0];
    return launcher;
}

void end_launches(Launcher *launcher) {
    ir_jump(launcher->b, launcher->done, (IrNodes){0});
    launcher->b->block = launcher->outer;
}

IrNode *emit_scratch(IrBuilder *plan, IrNode *bytes) {
    static const Builtin scratch = {"scratch",
                                    .lowering = {LOWER_HOST, "pyk_scratch", HOST_TAKES_CALL},
                                    .effects = EFFECT_OUTSIDE};
    return ir_builtin(plan, &scratch, type_address, IR_LIST(bytes));
}
