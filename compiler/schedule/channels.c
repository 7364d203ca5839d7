/* `for c in range(image.shape[2])` looks like a walk along a row of any length, but on narrow
 * elements it nearly always has three or four iterations. So this proposes packets for a copy of
 * the stage with each of those counts, where the pixels are structs (bundles.h). */
#include "compiler/passes/passes.h"
#include "compiler/schedule/walks.h"

enum { FEWEST_CHANNELS = 3, MOST_CHANNELS = 4 };

typedef struct {
    int64_t count;
    const Work *work;
    Schedule packets;
} Guess;

typedef struct {
    const IrNode *channels; /* the end of the loops */
    VEC(Guess) guesses;
} Channels;

static const IrNode *find_channels(const Work *work) {
    WalkingLoops loops = find_walking_loops(work);
    VEC_EACH (walks, loops) {
        IrNode *const *control = walks->loop->args.items;
        if (!ir_is_integer(control[0], 0) || ir_is_constant(control[1]) ||
            !is_known_in_plan(control[1]))
            continue;
        VEC_EACH (walk, walks->list)
            if (walk->is_written && accessed_type(walk->anchor)->size < 4) return control[1];
    }
    return NULL;
}

typedef struct {
    const IrNode *channels;
    int64_t count;
} Substitution;

static bool use_count(IrRewriter *rw, const IrNode *node) {
    const Substitution *s = rw->context;
    if (node->op != IR_FOR || node->args.items[1] != s->channels) return false;
    IrNodes args = rewritten_list(rw, node->args);
    args.items[1] = ir_integer(&rw->b, s->channels->type, s->count);
    rewrite_structure(rw, node, args);
    return true;
}

static const Work *with_count(const Work *work, Substitution substitution) {
    Stage stage = work->stage;
    stage.fn = verified(rewrite_function(work->x.arena, stage.fn, use_count, &substitution),
                        "counting channels");
    return study_stage(work->x.arena, work->scheduler, stage);
}

static bool propose(const Work *work, Schedule *schedule) {
    if (work->segments.inner || work->stage.rows || !is_optimising(work) ||
        !is_for_this_target(work, TUNE_PACKETS))
        return false;
    Channels found = {.channels = find_channels(work)};
    for (int64_t count = FEWEST_CHANNELS; found.channels && count <= MOST_CHANNELS; count++) {
        Guess guess = {count,
                       with_count(work, (Substitution){found.channels, count}),
                       {.kind = &packets_schedule}};
        if (packets_schedule.propose(guess.work, &guess.packets))
            VEC_PUSH(work->x.arena, found.guesses, guess);
    }
    schedule->detail = arena_copy(work->x.arena, &found, sizeof found);
    return found.guesses.count > 0;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    const Guess *first = ((const Channels *)schedule->detail)->guesses.items;
    return arena_printf(work->x.arena, "with three or four channels, %s",
                        packets_schedule.describe(first->work, &first->packets));
}

static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    (void)work;
    const Channels *found = schedule->detail;
    IrBuilder *plan = launcher->b;
    IrNode *channels = rewrite_expression(plan, found->channels, launcher->arguments);
    VEC_EACH (guess, found->guesses) {
        IrNode *count = ir_integer(plan, channels->type, guess->count);
        IrOpenIf is_right = ir_begin_if(plan, ir_binary(plan, IR_EQ, channels, count));
        packets_schedule.emit(guess->work, &guess->packets, launcher);
        ir_end_if(plan, is_right);
    }
}

const ScheduleKind channels_schedule = {TUNE_PACKETS, false, propose, describe, emit};
