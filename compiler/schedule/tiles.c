/* Tiling of `for i, for j: for k`, where the loop over k uses values that depend on i or on j but
 * not on both. Matrix products and pairwise distances are the usual cases. A block takes a square
 * of outputs, and computes those values once into shared memory, a few k at a time. Each thread
 * keeps a small square of outputs in registers. Each output still takes its terms in order. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/schedule/emitter.h"

enum {
    ON_I = 1,
    ON_J = 2,
    ON_K = 4,
    ON_SUM = 8,
    SIDE_THREADS = 16, /* of a block, each way */
    DEPTH = 16,        /* of k at a time */
    RUN = 4,           /* a thread's outputs come in runs, so that it reads 16 bytes at once */
    MOST_OUTPUTS = 8,  /* of a thread, each way */
    MOST_STAGED = 2,   /* each way */
    COSTLIEST_TERM = 48,
    SHORTEST_SIDE = 32,
    FEWEST_TERMS = 8,
    FEWEST_TILES = 16,
};

typedef struct {
    const Work *work;
    IrNodes before, body, after; /* the loop's body is without its jump */
    const IrNode *loop;          /* a `for`, or a reduce */
    const IrNode *axes[2], *term;
    IrNodes batches; /* the map's other indices */
    IrNodes staged[2];
    int64_t outputs, side; /* of a thread and of a block, each way */
} Tiling;

static unsigned own_bits(const Tiling *t, const IrNode *value) {
    const Variances *v = &t->work->x.variances;
    return varies_with(v, value, t->axes[0]) * ON_I | varies_with(v, value, t->axes[1]) * ON_J |
           varies_with(v, value, t->term) * ON_K | (v->of[value->id] & ON_CARRIED ? ON_SUM : 0);
}

/* A branch is copied whole, so it varies as all its results do. */
static unsigned varies(const Tiling *t, const IrNode *value) {
    const IrNode *node = ir_definer(value);
    unsigned bits = own_bits(t, node);
    VEC_EACH (result, node->results) bits |= own_bits(t, *result);
    return bits;
}

static IrNodes initial_values(const IrNode *loop) {
    return loop->op == IR_FOR ? ir_slice(loop->args, 3) : ir_identities(loop);
}

typedef struct {
    Arena *arena;
    Tiling *t;
    Map seen;
} Staging;

static void note_staged(void *context, IrNode *node) {
    Staging *s = context;
    VEC_EACH (arg, node->args) {
        unsigned depends = varies(s->t, *arg);
        if ((depends != (ON_I | ON_K) && depends != (ON_J | ON_K)) || map_get(&s->seen, *arg))
            continue;
        map_put(s->arena, &s->seen, *arg, *arg);
        VEC_PUSH(s->arena, s->t->staged[(depends & ON_J) != 0], *arg);
    }
}

static bool is_joint(unsigned depends) {
    return (depends & ON_SUM) || (depends & (ON_I | ON_J)) == (ON_I | ON_J);
}

static bool choose_staged(Arena *arena, Tiling *t) {
    Staging staging = {arena, t, {.index = {0}}};
    IrBlock joint = {0};
    VEC_EACH (node, t->loop->blocks[0]->nodes)
        if (ir_is_terminator(*node) || is_joint(varies(t, *node)))
            VEC_PUSH(arena, joint.nodes, *node);
    ir_walk(&joint, note_staged, &staging);
    size_t widest = 0, carried = 0, cost = block_cost(&joint) + operation_cost(t->loop) - 2;
    for (size_t way = 0; way < 2; way++) {
        if (!t->staged[way].count || t->staged[way].count > MOST_STAGED) return false;
        VEC_EACH (value, t->staged[way]) {
            if ((*value)->type == type_address) return false;
            if ((*value)->type->size > widest) widest = (*value)->type->size;
        }
    }
    VEC_EACH (result, t->loop->results) carried += (*result)->type->size;
    t->outputs = widest <= 4 && carried <= 4 && cost <= COSTLIEST_TERM / 4 ? MOST_OUTPUTS : RUN;
    t->side = t->outputs * SIDE_THREADS;
    return carried <= 16 && cost <= COSTLIEST_TERM;
}

static void note_unfit(void *is_unfit, IrNode *node) {
    *(bool *)is_unfit |= ir_repeats(node) || (ir_effects(node) & EFFECTS_OBSERVABLE) ||
                         (node->op == IR_STORAGE && node->as.storage->kind == STORAGE_LOCAL);
}

/* The reduce, or else the first loop of the body, which may be a sum that must stay in order. */
static bool find_loop(const Segments *segments, Tiling *t) {
    IrNodes prologue = segments->prologue;
    size_t at = 0;
    while (at < prologue.count && prologue.items[at]->op != IR_FOR) at++;
    if (segments->inner ? !segments->inner->results.count || ir_rank(segments->inner) > 1
                        : at == prologue.count)
        return false;
    t->loop = segments->inner ? segments->inner : prologue.items[at];
    t->term = ir_counter(t->loop);
    t->before = (IrNodes){prologue.items, segments->inner ? prologue.count : at, 0};
    t->after = segments->inner ? segments->epilogue : ir_slice(prologue, at + 1);
    t->body = t->loop->blocks[0]->nodes;
    const IrNode *end = VEC_POP(t->body);
    bool is_unfit = false;
    ir_walk(&(IrBlock){.nodes = t->before}, note_unfit, &is_unfit);
    ir_walk(t->loop->blocks[0], note_unfit, &is_unfit);
    AxisBounds bounds;
    return !is_unfit && t->loop->results.count && t->loop->jumps.count == 1 &&
           t->loop->jumps.items[0] == end && !escapes(t->loop->blocks[0]->nodes, t->loop) &&
           find_axis_bounds(t->term, &bounds) &&
           (!bounds.start || ir_is_integer(bounds.start, 0)) && bounds.step == 1 &&
           is_known_in_plan(bounds.stop);
}

static bool propose(const Work *work, Schedule *schedule) {
    Tiling t = {.work = work};
    if (work->axes.count < 2 || !find_loop(&work->segments, &t)) return false;
    t.batches = (IrNodes){work->axes.items, work->axes.count - 2, 0};
    for (size_t way = 0; way < 2; way++) t.axes[way] = work->axes.items[t.batches.count + way];
    if (!choose_staged(work->x.arena, &t)) return false;
    schedule->tile = (unsigned)t.side;
    schedule->own_tile = (unsigned)t.outputs;
    schedule->detail = arena_copy(work->x.arena, &t, sizeof t);
    return true;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    return arena_printf(work->x.arena, "at large sizes this is tiled, in squares of %u",
                        schedule->tile);
}

typedef struct {
    Emitter *e;
    const Tiling *t;
    IrNode *extents[2], *corner[2],
        *place[2]; /* of the nest, the block's square and the thread in it */
    IrNode *terms, *thread;
    IrNode *memory[2][MOST_STAGED];
} Tiler;

static IrNode *plus(IrBuilder *b, IrNode *x, int64_t y) {
    return ir_binary(b, IR_ADD, x, ir_int64(b, y));
}

static IrNode *times(IrBuilder *b, IrNode *x, int64_t y) {
    return ir_binary(b, IR_MUL, x, ir_int64(b, y));
}

/* Past an edge a thread repeats the last row or column, and stores nothing. */
static void set_axis(const Tiler *w, size_t way, IrNode *in_square) {
    IrBuilder *b = &w->e->rw.b;
    IrNode *index = ir_binary(b, IR_ADD, w->corner[way], in_square);
    rewrite_set(&w->e->rw, w->t->axes[way],
                ir_binary(b, IR_MIN, index, plus(b, w->extents[way], -1)));
}

static void set_term(const Tiler *w, IrNode *term) {
    const IrNode *counter = w->t->term;
    rewrite_set(&w->e->rw, counter, ir_cast(&w->e->rw.b, counter->type, term));
}

static IrNode *own_place(const Tiler *w, size_t way, int64_t output) {
    return plus(&w->e->rw.b, times(&w->e->rw.b, w->place[way], RUN),
                output / RUN * RUN * SIDE_THREADS + output % RUN);
}

static void copy_depending_only_on(const Tiler *w, IrNodes nodes, unsigned allowed) {
    VEC_EACH (node, nodes)
        if (!(varies(w->t, *node) & ~allowed)) rewrite_block(&w->e->rw, IR_BLOCK_OF(*node));
}

/* Rows are padded so that threads which store down a column use different banks. */
static IrNode *cell(const Tiler *w, size_t way, size_t which, IrNode *depth, IrNode *in_square) {
    IrBuilder *b = &w->e->rw.b;
    return ir_element(b, w->memory[way][which], w->t->staged[way].items[which]->type->size,
                      IR_LIST(depth, ir_int64(b, w->t->side + RUN), in_square, ir_int64(b, 1)));
}

static void stage_values(const Tiler *w, size_t way, IrNode *first_term) {
    const Tiling *t = w->t;
    IrBuilder *b = &w->e->rw.b;
    bool along_k = compare_adjacency(&t->work->x, t->body, t->term, t->axes[way]) > 0;
    int64_t across = along_k ? DEPTH : t->side, rows = THREADS_IN_BLOCK / across,
            count = t->side * DEPTH / THREADS_IN_BLOCK;
    IrNode *near = ir_binary(b, IR_MOD, w->thread, ir_int64(b, across)),
           *far = ir_binary(b, IR_FLOORDIV, w->thread, ir_int64(b, across));
    IrNodes values[MOST_OUTPUTS];
    for (int64_t n = 0; n < 2 * count; n++) { /* all loads, then all stores */
        IrNode *row = plus(b, far, n % count * rows), *depth = along_k ? near : row,
               *in_square = along_k ? row : near;
        for (size_t which = 0; n >= count && which < t->staged[way].count; which++)
            ir_store(b, cell(w, way, which, depth, in_square), values[n - count].items[which],
                     t->staged[way].items[which]->type->size);
        if (n >= count) continue;
        set_axis(w, way, in_square);
        set_term(w, ir_binary(b, IR_MIN, ir_binary(b, IR_ADD, first_term, depth),
                              plus(b, w->terms, -1)));
        copy_depending_only_on(w, t->before, ON_I << way);
        copy_depending_only_on(w, t->body, ON_I << way | ON_K);
        values[n] = rewritten_list(&w->e->rw, t->staged[way]);
    }
}

static void enter_output(const Tiler *w, int64_t output) {
    set_axis(w, 0, own_place(w, 0, output / w->t->outputs));
    set_axis(w, 1, own_place(w, 1, output % w->t->outputs));
}

static IrNodes part_for(const Tiler *w, IrNodes all, int64_t output) {
    size_t count = w->t->loop->results.count;
    return (IrNodes){all.items + (size_t)output * count, count, 0};
}

static size_t least_of(size_t x, size_t y) {
    return x < y ? x : y;
}

static IrNodes take_term(const Tiler *w, IrNode *first_term, IrNode *depth, IrNodes carried) {
    const Tiling *t = w->t;
    IrRewriter *rw = &w->e->rw;
    IrNodes loaded[2][MOST_OUTPUTS] = {0}, next = {0};
    for (size_t way = 0; way < 2; way++) {
        for (int64_t n = 0; n < t->outputs; n++) {
            VEC_EACH (value, t->staged[way]) {
                size_t size = (*value)->type->size;
                IrNode *address = cell(w, way, loaded[way][n].count, depth, own_place(w, way, n));
                VEC_PUSH(rw->b.arena, loaded[way][n],
                         ir_load(&rw->b, (*value)->type, address,
                                 n % RUN ? size : least_of(size * RUN, PACKET_BYTES)));
            }
        }
    }
    set_term(w, ir_binary(&rw->b, IR_ADD, first_term, depth));
    for (int64_t output = 0; output < t->outputs * t->outputs; output++) {
        enter_output(w, output);
        rewrite_nodes(&w->e->rw, t->before);
        rewrite_set_list(rw, t->staged[0], loaded[0][output / t->outputs]);
        rewrite_set_list(rw, t->staged[1], loaded[1][output % t->outputs]);
        IrNodes so_far = part_for(w, carried, output);
        if (t->loop->op == IR_FOR) rewrite_set_list(rw, ir_jump_destinations(t->loop), so_far);
        VEC_EACH (node, t->body) {
            unsigned depends = varies(t, *node);
            if (depends != (ON_I | ON_K) && depends != (ON_J | ON_K))
                rewrite_block(&w->e->rw, IR_BLOCK_OF(*node));
        }
        IrNodes given = rewritten_list(rw, t->loop->jumps.items[0]->args);
        if (t->loop->op != IR_FOR) given = ir_combine(&rw->b, ir_callee(t->loop), so_far, given);
        VEC_EACH (value, given) VEC_PUSH(rw->b.arena, next, *value);
    }
    return next;
}

static IrNodes take_all_terms(const Tiler *w, IrNodes initial) {
    IrBuilder *b = &w->e->rw.b;
    IrOpenFor slab =
        ir_begin_for(b, IR_LIST(ir_int64(b, 0), w->terms, ir_int64(b, DEPTH)), initial);
    slab.node->proved = HINT_ROLLED;
    stage_values(w, 0, slab.counter);
    stage_values(w, 1, slab.counter);
    emit_barrier(w->e);
    IrNode *depth =
        ir_binary(b, IR_MIN, ir_binary(b, IR_SUB, w->terms, slab.counter), ir_int64(b, DEPTH));
    IrOpenFor term = ir_begin_for(
        b, IR_LIST(ir_int64(b, 0), ir_binary(b, IR_MAX, depth, ir_int64(b, 1)), ir_int64(b, 1)),
        slab.carried);
    IrNodes sums = ir_end_for(b, term, take_term(w, slab.counter, term.counter, term.carried));
    emit_barrier(w->e);
    return ir_end_for(b, slab, sums);
}

static void finish_outputs(const Tiler *w, IrNodes results) {
    IrBuilder *b = &w->e->rw.b;
    for (int64_t output = 0; output < w->t->outputs * w->t->outputs; output++) {
        IrNode *exists = ir_bool(b, true);
        for (size_t way = 0; way < 2; way++) {
            IrNode *index =
                ir_binary(b, IR_ADD, w->corner[way],
                          own_place(w, way, way ? output % w->t->outputs : output / w->t->outputs));
            rewrite_set(&w->e->rw, w->t->axes[way], index);
            exists = ir_binary(b, IR_AND, exists, ir_binary(b, IR_LT, index, w->extents[way]));
        }
        IrOpenIf inside = ir_begin_if(b, exists);
        rewrite_nodes(&w->e->rw, w->t->before);
        rewrite_set_list(&w->e->rw, w->t->loop->results, part_for(w, results, output));
        rewrite_nodes(&w->e->rw, w->t->after);
        ir_end_if(b, inside);
    }
}

static void place_block(Tiler *w, IrNode *const *squares) {
    Emitter *e = w->e;
    IrBuilder *b = &e->rw.b;
    IrNode *number = emit_position(e, POSITION_BLOCK, 0);
    w->thread = emit_position(e, POSITION_THREAD, 0);
    w->place[0] = ir_binary(b, IR_FLOORDIV, w->thread, ir_int64(b, SIDE_THREADS));
    w->place[1] = ir_binary(b, IR_MOD, w->thread, ir_int64(b, SIDE_THREADS));
    for (size_t way = 2; way--;) {
        IrNode *count =
            ir_cast(b, type_int64, in_kernel(e, ir_cast(e->plan, type_uint32, squares[way])));
        w->extents[way] = in_kernel(e, extent_in_plan(e, w->t->axes[way]));
        w->corner[way] = times(b, ir_binary(b, IR_MOD, number, count), w->t->side);
        number = ir_binary(b, IR_FLOORDIV, number, count);
        for (size_t which = 0; which < w->t->staged[way].count; which++) {
            size_t size = w->t->staged[way].items[which]->type->size;
            w->memory[way][which] =
                emit_shared_memory(e, DEPTH * (size_t)(w->t->side + RUN) * size);
        }
    }
    set_indices(e, w->t->batches, number);
}

static void emit_kernel(Emitter *e, const Tiling *t, IrNode *const *squares) {
    Tiler w = {.e = e, .t = t, .terms = in_kernel(e, extent_in_plan(e, t->term))};
    place_block(&w, squares);
    IrNodes initial = {0};
    for (int64_t output = 0; output < t->outputs * t->outputs; output++) {
        enter_output(&w, output);
        rewrite_nodes(&e->rw, t->before);
        VEC_EACH (value, initial_values(t->loop))
            VEC_PUSH(e->plan->arena, initial, rewritten(&e->rw, *value));
    }
    finish_outputs(&w, take_all_terms(&w, initial));
    allow_registers(e, THREADS_IN_BLOCK, 2);
}

static IrNode *is_at_least(IrBuilder *b, IrNode *value, int64_t least) {
    return ir_binary(b, IR_LE, ir_int64(b, least), value);
}

/* A kernel's own launch has a thread for each output, which is better than a few tiles. */
static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    const Tiling *t = schedule->detail;
    Emitter *e = emitter_begin(work, launcher);
    IrBuilder *b = e->plan;
    bool is_kernel = work->stage.source == STAGE_OF_KERNEL;
    IrNode *squares[2], *blocks = points_in_plan(e, t->batches);
    IrNode *pays = is_at_least(b, extent_in_plan(e, t->term), FEWEST_TERMS);
    for (size_t way = 0; way < 2; way++) {
        IrNode *extent = extent_in_plan(e, t->axes[way]);
        squares[way] = ir_divide_up(b, extent, ir_int64(b, t->side));
        blocks = ir_binary(b, IR_MUL, squares[way], blocks);
        pays = ir_binary(b, IR_AND, pays, is_at_least(b, extent, SHORTEST_SIDE));
    }
    pays = ir_binary(b, IR_AND, pays,
                     is_at_least(b, blocks, is_kernel ? 2 * FEWEST_TILES : FEWEST_TILES));
    if (is_forced(work->scheduler->tuner, TUNE_TILE)) pays = ir_bool(b, true);
    emit_kernel(e, t, squares);
    emitter_launch(e, (LaunchShape){blocks, .threads = THREADS_IN_BLOCK, .pays = pays},
                   (Wishes){FORM_PLAIN, .least = is_kernel ? VARIANT_COARSE : VARIANT_GENERAL},
                   true);
}

const ScheduleKind tiles_schedule = {TUNE_TILE, false, propose, describe, emit};
