/* The schedule: a kernel for each shape of tile, and a plan that launches the best. All shapes take
 * the terms in the same order, so the others are variants of the general one. */
#include "compiler/schedule/tiles/tiling.h"

static bool propose(const Work *work, Schedule *schedule) {
    Tiling t;
    if (!find_tiling(work, &t)) return false;
    schedule->detail = arena_copy(work->x.arena, &t, sizeof t);
    return true;
}

/* The one that runs where no other was built, or none is wanted. */
static TileKind general_kind(const Tiling *t) {
    TileKind kind = TILE_MEDIUM;
    while (!may_use_tile(t, kind)) kind = (kind + 1) % TILE_KINDS;
    return kind;
}

static bool is_built(const Tiling *t, TileKind kind) {
    const Scheduler *s = t->work->scheduler;
    bool has_variants = is_optimising(t->work) && s->c->settings.target != TARGET_CPU &&
                        !s->tuner->tuning->only_general && !s->is_rare;
    return kind == general_kind(t) || (has_variants && may_use_tile(t, kind));
}

static const char *describe(const Work *work, const Schedule *schedule) {
    const Tiling *t = schedule->detail;
    Text text = {.arena = work->x.arena};
    for (TileKind kind = 0; kind < TILE_KINDS; kind++) {
        TileShape shape = tile_shape(t, kind);
        if (is_built(t, kind))
            text_addf(&text, "%s%dx%d", text.size ? " or " : "", shape.sides[0], shape.sides[1]);
    }
    if (t->element)
        text_addf(&text, ", on tensor cores in %s",
                  t->element == type_float32 ? "TF32" : type_name(text.arena, t->element));
    return arena_printf(text.arena, "at large sizes this is tiled, in tiles of %s",
                        text_string(&text));
}

static IrNode *tiles_along(Emitter *e, const Tiling *t, TileShape shape, size_t way) {
    return ir_divide_up(e->plan, extent_in_plan(e, t->sides[way].axis),
                        ir_int64(e->plan, shape.sides[way]));
}

static IrNode *count_in_kernel(Emitter *e, IrNode *count) {
    IrNode *own = in_kernel(e, ir_cast(e->plan, type_int32, count));
    return ir_cast(&e->rw.b, type_int64, ir_assume(&e->rw.b, own, 1, INT32_MAX));
}

/* Blocks go down a few rows of tiles before they go across, so that those which run together share
 * their operands in the cache. Returns the number of the block's batch. */
static IrNode *place_block(Tiler *w) {
    enum { ROWS_TOGETHER = 8 };
    Emitter *e = w->e;
    IrBuilder *b = &e->rw.b;
    IrNode *rows = tiles_along(e, w->t, w->shape, 0), *columns = tiles_along(e, w->t, w->shape, 1);
    IrNode *number = emit_position(e, POSITION_BLOCK, 0), *batch = ir_int64(b, 0);
    if (w->t->batches.count) {
        IrNode *each = count_in_kernel(e, ir_binary(e->plan, IR_MUL, rows, columns));
        batch = ir_binary(b, IR_FLOORDIV, number, each);
        number = ir_binary(b, IR_MOD, number, each);
    }
    IrNode *together = ir_binary(e->plan, IR_MIN, rows, ir_int64(e->plan, ROWS_TOGETHER));
    IrNode *in_group = count_in_kernel(e, ir_binary(e->plan, IR_MUL, together, columns));
    IrNode *top = times(b, ir_binary(b, IR_FLOORDIV, number, in_group), ROWS_TOGETHER);
    IrNode *left = ir_binary(b, IR_SUB, count_in_kernel(e, rows), top);
    IrNode *height =
        ir_assume(b, ir_binary(b, IR_MIN, left, ir_int64(b, ROWS_TOGETHER)), 1, ROWS_TOGETHER);
    number = ir_binary(b, IR_MOD, number, in_group);
    IrNode *place[] = {ir_binary(b, IR_ADD, top, ir_binary(b, IR_MOD, number, height)),
                       ir_binary(b, IR_FLOORDIV, number, height)};
    for (size_t way = 0; way < 2; way++) {
        w->extents[way] = in_kernel(e, extent_in_plan(e, w->t->sides[way].axis));
        w->corner[way] = times(b, place[way], w->shape.sides[way]);
    }
    set_indices(e, w->t->batches, batch);
    return batch;
}

static IrNodes initial_sums(const Tiler *w) {
    IrRewriter *rw = &w->e->rw;
    IrNodes initial = initial_values(w->t->loop), all = {0}, own = initial;
    bool are_constant = true;
    VEC_EACH (value, initial) are_constant &= ir_is_constant(*value);
    for (int output = 0; output < w->multiplier->count_outputs(w->shape); output++) {
        if (!are_constant) {
            enter_output(w, output);
            IrOpenIf passes = ir_begin_if(&rw->b, test_guard(w->e, w->t));
            rewrite_nodes(rw, w->t->before);
            ir_else_with(&rw->b, passes, rewritten_list(rw, initial));
            own = ir_end_if_with(&rw->b, passes, zeros_like(&rw->b, initial));
        }
        VEC_EACH (value, own) VEC_PUSH(rw->b.arena, all, *value);
    }
    return all;
}

static IrNodes take_own_part(const Tiler *w, TileChoice choice) {
    Emitter *e = w->e;
    IrBuilder *b = &e->rw.b;
    IrNode *terms = in_kernel(e, extent_in_plan(e, w->t->term));
    if (w->t->loop->op == IR_FOR) return take_slabs(w, ir_int64(b, 0), terms, initial_sums(w));
    IrNode *span = in_kernel(e, choice.span);
    IrNode *start = ir_binary(b, IR_MUL, emit_position(e, POSITION_BLOCK, 1), span);
    IrNode *stop = ir_binary(b, IR_MIN, ir_binary(b, IR_ADD, start, span), terms);
    return take_slabs(w, start, stop, initial_sums(w));
}

static int shared_bytes_of(const Tiling *t, TileShape shape) {
    return most_of((int)lay_out_slab(t, shape).bytes * shape.slabs,
                   (int)bytes_for_outputs(t, shape));
}

static void launch_tiles(const Tiling *t, TileKind kind, Launcher *launcher, TileChoice choice,
                         IrNode *partials) {
    Emitter *e = emitter_begin(t->work, launcher);
    TileShape shape = tile_shape(t, kind);
    Tiler w = {e,
               t,
               shape,
               lay_out_slab(t, shape),
               multiplier_of(t),
               tile_threads(t, shape),
               .thread = emit_position(e, POSITION_THREAD, 0)};
    w.thread = ir_assume(&e->rw.b, w.thread, 0, w.threads - 1);
    int bytes = shared_bytes_of(t, shape);
    bool is_dynamic = bytes > LIMIT_SHARED_BYTES;
    w.memory = emit_shared_memory(e, is_dynamic ? 0 : (size_t)bytes);
    IrNode *batch = place_block(&w);
    find_tile_points(&w);
    finish_outputs(&w, take_own_part(&w, choice), choice.parts, partials, batch);
    allow_registers(e, (unsigned)w.threads, (unsigned)shape.resident);

    IrBuilder *b = e->plan;
    IrNode *blocks = ir_binary(b, IR_MUL, tiles_along(e, t, shape, 0), tiles_along(e, t, shape, 1));
    bool is_kernel = t->work->stage.source == STAGE_OF_KERNEL;
    LaunchShape launch = {ir_binary(b, IR_MUL, blocks, points_in_plan(e, t->batches)), choice.parts,
                          w.threads, is_dynamic ? ir_int64(b, bytes) : NULL,
                          .pays = is_kernel ? choice.pays : NULL};
    bool is_general = kind == general_kind(t) && !is_kernel;
    emitter_launch(e, launch,
                   (Wishes){FORM_PLAIN, .least = is_general ? VARIANT_GENERAL : VARIANT_COARSE},
                   true);
}

static IrNode *fits_gpu(IrBuilder *plan, const Tiling *t, TileKind kind) {
    int bytes = shared_bytes_of(t, tile_shape(t, kind));
    return bytes <= SHARED_BYTES_WITH_TENSOR_CORES
               ? ir_bool(plan, true)
               : ir_binary(plan, IR_LE, ir_int64(plan, bytes), emit_shared_limit(plan));
}

static void launch_best(const Tiling *t, Launcher *launcher, TileChoice choice, IrNode *partials) {
    IrBuilder *b = launcher->b;
    for (TileKind kind = 0; kind < TILE_KINDS; kind++) {
        if (!is_built(t, kind) || kind == general_kind(t)) continue;
        IrNode *is_chosen = ir_binary(b, IR_EQ, choice.kind, ir_int64(b, kind));
        IrOpenIf is_best = ir_begin_if(b, ir_binary(b, IR_AND, is_chosen, fits_gpu(b, t, kind)));
        launch_tiles(t, kind, launcher, choice, partials);
        ir_end_if(b, is_best);
    }
    launch_tiles(t, general_kind(t), launcher, choice, partials);
}

/* A kernel's tiles give the bits of its own launch, so they can be forced like any variant. */
static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    const Tiling *t = schedule->detail;
    Emitter *e = emitter_begin(t->work, launcher);
    IrBuilder *b = launcher->b;
    TileChoice choice = choose_tiles(e, t);
    IrOpenIf pays =
        ir_begin_if(b, work->stage.source == STAGE_OF_KERNEL ? ir_bool(b, true) : choice.pays);
    if (t->loop->op == IR_FOR) {
        launch_best(t, launcher, choice, ir_zero(b, type_address));
    } else {
        IrNode *partials = emit_scratch(b, bytes_for_partials(e, t, choice.parts));
        Launcher first = begin_launches(b, launcher->arguments);
        launch_best(t, &first, choice, partials);
        end_launches(&first);
        IrOpenIf has_parts = ir_begin_if(b, ir_binary(b, IR_LT, ir_int64(b, 1), choice.parts));
        join_tile_parts(t, launcher, choice.parts, partials);
        ir_end_if(b, has_parts);
        ir_jump(b, launcher->done, (IrNodes){0});
    }
    ir_end_if(b, pays);
}

const ScheduleKind tiles_schedule = {TUNE_TILE, false, propose, describe, emit};
