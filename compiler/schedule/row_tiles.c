/* Where each thread walks a row of its own (walks.h), the accesses of a warp lie a whole row apart.
 * This gives each point a thread, as usual, and moves tiles of those rows through shared memory. */
#include "compiler/analysis/cost.h"
#include "compiler/schedule/chunks.h"

enum {
    THREADS = 64, /* few, since there may be few rows */
    BLOCKS_ON_MULTIPROCESSOR = 8,
    SHORTEST_WRITTEN_ROW = 32, /* bytes; the cache copes with shorter ones */
    SHORTEST_READ_ROW = 64,
    LIGHTEST_PASS = 32, /* cost */
    LONGEST_WHOLE_ROW = 5 << 10,
    FEWEST_ELEMENTS = 1 << 17,
};

static int64_t shortest_row(const Walk *walk) {
    return (walk->is_written ? SHORTEST_WRITTEN_ROW : SHORTEST_READ_ROW) /
           (int64_t)accessed_type(walk->anchor)->size;
}

static bool propose(const Work *work, Schedule *schedule) {
    if (work->segments.inner || !is_optimising(work) || !is_for_this_target(work, TUNE_ROWS) ||
        !can_outlast_iteration(work))
        return false;
    WalkingLoops loops = find_walking_loops(work);
    schedule->detail = arena_copy(work->x.arena, &loops, sizeof loops);
    return loops.count > 0;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    size_t count = ((const WalkingLoops *)schedule->detail)->count;
    return arena_printf(work->x.arena,
                        "in %zu loop%s, a warp moves tiles of long rows through shared memory",
                        count, count == 1 ? "" : "s");
}

static IrNode *are_rows_dense(Emitter *e, WalkingLoops loops) {
    IrBuilder *b = e->plan;
    IrNode *are = ir_bool(b, true);
    VEC_EACH (walks, loops)
        VEC_EACH (walk, walks->list)
            are = ir_binary(b, IR_AND, are,
                            ir_binary(b, IR_EQ, step_in_plan(e, walk->along),
                                      ir_int64(b, (int64_t)walk->along.bytes)));
    return are;
}

static IrNode *is_worth_a_tile(Emitter *e, const Walk *walk, IrNode *count, IrNode *points) {
    IrBuilder *b = e->plan;
    IrNode *is = ir_binary(b, IR_LE, ir_int64(b, shortest_row(walk)), count);
    is = ir_binary(b, IR_AND, is,
                   ir_binary(b, IR_LE,
                             ir_binary(b, IR_FLOORDIV, ir_int64(b, FEWEST_ELEMENTS), count),
                             points));
    if (!walk->across.is_known || (walk->across.stride && !is_known_in_plan(walk->across.stride)))
        return is;
    IrNode *spacing = ir_unary(b, IR_ABS, step_in_plan(e, walk->across));
    return ir_binary(b, IR_AND, is,
                     ir_binary(b, IR_LE, ir_int64(b, SHORTEST_WRITTEN_ROW), spacing));
}

/* A light pass that only reads is a little faster on whole rows, which arrive 16 bytes at a time.
 */
static bool is_better_whole(const Work *work, WalkingLoops loops) {
    const Walks *walks = loops.items;
    return work->stage.rows && loops.count == 1 && walks->list.count == 1 &&
           !walks->list.items[0].is_written && block_cost(walks->loop->blocks[0]) <= LIGHTEST_PASS;
}

static IrNode *pays(Emitter *e, WalkingLoops loops, IrNode *points) {
    IrBuilder *b = e->plan;
    IrNode *does = ir_bool(b, is_forced(e->work->scheduler->tuner, TUNE_ROWS));
    VEC_EACH (walks, loops) {
        IrNode *count = iterations_in_plan(e, walks->loop), *zero = ir_int64(b, 0);
        if (is_better_whole(e->work, loops)) {
            size_t size = accessed_type(walks->list.items[0].anchor)->size;
            IrNode *longest = ir_int64(b, LONGEST_WHOLE_ROW / (int64_t)size);
            count = ir_select(b, ir_binary(b, IR_LT, longest, count), count, zero);
        }
        VEC_EACH (walk, walks->list)
            does = ir_binary(b, IR_OR, does, is_worth_a_tile(e, walk, count, points));
    }
    return does;
}

static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    WalkingLoops loops = *(const WalkingLoops *)schedule->detail;
    Emitter *e = emitter_begin(work, launcher);
    IrBuilder *plan = e->plan;
    IrOpenIf is_legal = ir_begin_if(plan, are_rows_dense(e, loops));
    IrOpenIf exists = begin_own_point(e);
    emit_iteration_in_chunks(e, loops, THREADS);
    ir_end_if(&e->rw.b, exists);
    allow_registers(e, THREADS, BLOCKS_ON_MULTIPROCESSOR);
    IrNode *points = points_in_plan(e, work->axes);
    LaunchShape shape = {ir_divide_up(plan, points, ir_int64(plan, THREADS)), .threads = THREADS,
                         .pays = pays(e, loops, points)};
    emitter_launch(e, shape, tuned_only(work), true);
    ir_end_if(plan, is_legal);
}

const ScheduleKind row_tiles_schedule = {TUNE_ROWS, false, propose, describe, emit};
