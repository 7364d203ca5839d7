/* What follows the loop. The sums pass through shared memory, a *band* of the tile's rows at a
 * time, so that one short loop finishes all the points, with neighbouring threads on neighbouring
 * columns. */
#include "compiler/analysis/cost.h"
#include "compiler/ir/warps.h"
#include "compiler/schedule/tiles/tiling.h"

enum { ROW_PADDING = 8, POINTS_AT_ONCE = 8, WORD_BYTES = 4 };

/* Each of a point's sums takes the room of the widest. */
static int64_t sum_size(const Tiling *t) {
    int widest = WORD_BYTES;
    VEC_EACH (sum, t->loop->results) widest = most_of(widest, (int)(*sum)->type->size);
    return widest;
}

static int64_t row_length(TileShape shape) {
    return shape.sides[1] + (shape.sides[1] > 2 * ROW_PADDING ? ROW_PADDING : 0);
}

static int64_t band_bytes(const Tiling *t, TileShape shape, int rows) {
    return rows * row_length(shape) * sum_size(t) * (int64_t)t->loop->results.count;
}

static int fewest_rows(const Tiling *t, TileShape shape) {
    return most_of(shape.own[0], tile_threads(t, shape) / shape.sides[1]);
}

int64_t bytes_for_outputs(const Tiling *t, TileShape shape) {
    return band_bytes(t, shape, fewest_rows(t, shape));
}

typedef struct {
    const Tiler *w;
    int rows;          /* of a band */
    IrNode *first_row; /* of this one */
    IrNode *partials;  /* of this part and batch */
} Band;

static IrNode *sum_address(const Band *band, size_t which, IrNode *row, IrNode *column) {
    const Tiler *w = band->w;
    IrBuilder *b = &w->e->rw.b;
    int64_t length = row_length(w->shape), size = sum_size(w->t);
    IrNode *first = ir_element(b, w->memory, (size_t)size,
                               IR_LIST(row, ir_int64(b, length), column, ir_int64(b, 1)));
    return ir_offset(b, first, which * (size_t)(band->rows * length * size));
}

static void store_own_sums(const Band *band, IrNodes sums) {
    const Tiler *w = band->w;
    const Multiplier *m = w->multiplier;
    IrBuilder *b = &w->e->rw.b;
    IrNode *row = m->own_corner(w, 0), *in_band = modulo(b, row, band->rows);
    IrOpenIf is_own =
        ir_begin_if(b, ir_binary(b, IR_EQ, ir_binary(b, IR_SUB, row, in_band), band->first_row));
    for (int output = 0; output < m->count_outputs(w->shape); output++) {
        IrNodes own = sums_of(w->t, sums, output);
        int64_t offset =
            m->output_offset(w, 0, output) * row_length(w->shape) + m->output_offset(w, 1, output);
        for (size_t which = 0; which < own.count; which++) {
            IrNode *corner = sum_address(band, which, in_band, m->own_corner(w, 1));
            ir_store(b, ir_offset(b, corner, (size_t)(offset * sum_size(w->t))), own.items[which],
                     own.items[which]->type->size);
        }
    }
    ir_end_if(b, is_own);
}

/* A thread's points in a band are in a few columns, and evenly spaced down each. */
typedef struct {
    const Band *band;
    IrOpenFor columns;
    IrNode *top, *end; /* within the band: its first row, and the end of those that exist */
    int step;
} Column;

static IrOpenFor begin_rolled(IrBuilder *b, IrNode *start, IrNode *stop, int64_t step) {
    IrOpenFor loop = ir_begin_for(b, IR_LIST(start, stop, ir_int64(b, step)), (IrNodes){0});
    loop.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    return loop;
}

static Column begin_columns(const Band *band) {
    const Tiler *w = band->w;
    IrBuilder *b = &w->e->rw.b;
    int columns = w->shape.sides[1];
    IrNode *left = ir_binary(b, IR_SUB, plus(b, w->last[0], 1), band->first_row);
    Column c = {band, .top = over(b, w->thread, columns),
                .end = ir_binary(b, IR_MIN, left, ir_int64(b, band->rows)),
                .step = most_of(w->threads / columns, 1)};
    c.columns = begin_rolled(b, modulo(b, w->thread, columns), plus(b, w->last[1], 1), w->threads);
    return c;
}

/* Enters the point in that row of the band, and opens the `if` that it passes the guard. */
static IrOpenIf begin_point(const Column *c, IrNode *row) {
    const Tiler *w = c->band->w;
    IrRewriter *rw = &w->e->rw;
    IrBuilder *b = &rw->b;
    for (size_t which = 0; which < w->t->loop->results.count; which++) {
        const IrNode *sum = w->t->loop->results.items[which];
        IrNode *address = sum_address(c->band, which, row, c->columns.counter);
        rewrite_set(rw, sum, ir_load(b, sum->type, address, sum->type->size));
    }
    IrNode *in_tile[] = {ir_binary(b, IR_ADD, c->band->first_row, row), c->columns.counter};
    for (size_t way = 0; way < 2; way++)
        rewrite_set(rw, w->t->sides[way].axis, ir_binary(b, IR_ADD, w->corner[way], in_tile[way]));
    return ir_begin_if(b, test_guard(w->e, w->t));
}

/* The loads that a point makes before it has any effect. `*nodes` ends with the last of them. */
static IrNodes find_early_loads(Arena *arena, IrNodes *nodes) {
    IrNodes loads = {0}, all = *nodes;
    nodes->count = 0;
    for (size_t i = 0; i < all.count; i++) {
        IrNode *node = all.items[i];
        if (node->blocks[0] || (ir_effects(node) & EFFECTS_OBSERVABLE)) break;
        if (node->op != IR_LOAD) continue;
        VEC_PUSH(arena, loads, node);
        nodes->count = i + 1;
    }
    return loads;
}

static void copy_but_for(IrRewriter *rw, IrNodes nodes, IrNodes loads, IrNodes loaded) {
    size_t next = 0;
    VEC_EACH (node, nodes) {
        if (next < loads.count && *node == loads.items[next])
            rewrite_set(rw, *node, loaded.items[next++]);
        else
            rewrite_block(rw, IR_BLOCK_OF(*node));
    }
}

/* The points start their loads together, which otherwise would each wait for the last store. */
static void finish_together(const Column *c, IrNodes nodes, IrNode *row, int count) {
    IrRewriter *rw = &c->band->w->e->rw;
    IrBuilder *b = &rw->b;
    IrNodes early = nodes, loaded[POINTS_AT_ONCE] = {0};
    IrNodes loads = count > 1 ? find_early_loads(b->arena, &early) : (IrNodes){0};
    for (int n = 0; n < count && loads.count; n++) {
        IrOpenIf exists = begin_point(c, plus(b, row, (int64_t)n * c->step));
        rewrite_nodes(rw, early);
        ir_else_with(b, exists, rewritten_list(rw, loads));
        loaded[n] = ir_end_if_with(b, exists, zeros_like(b, loads));
    }
    for (int n = 0; n < count; n++) {
        IrOpenIf exists = begin_point(c, plus(b, row, (int64_t)n * c->step));
        copy_but_for(rw, nodes, loads, loaded[n]);
        ir_end_if(b, exists);
    }
}

static int points_at_once(const Column *c, IrNodes nodes) {
    const Work *work = c->band->w->t->work;
    if (!is_optimising(work) || !is_for_this_target(work, TUNE_TILE)) return 1;
    return (int)affordable_copies(2 * block_cost(&(IrBlock){.nodes = nodes}),
                                  (unsigned)least_of(POINTS_AT_ONCE, c->band->rows / c->step));
}

/* Several rows at a time, and then singly those that are left. */
static void finish_points(const Column *c) {
    const Tiling *t = c->band->w->t;
    IrBuilder *b = &c->band->w->e->rw.b;
    IrNodes nodes = ir_concatenate(b->arena, t->before, t->after);
    IrNode *top = c->top;
    int64_t at_once = points_at_once(c, nodes), group = at_once * c->step;
    if (at_once > 1) {
        IrNode *grouped = ir_binary(b, IR_AND, c->end, ir_int64(b, -group));
        IrOpenFor groups = begin_rolled(b, top, grouped, group);
        finish_together(c, nodes, groups.counter, (int)at_once);
        ir_end_for(b, groups, (IrNodes){0});
        top = ir_binary(b, IR_ADD, top, grouped);
    }
    IrOpenFor rows = begin_rolled(b, top, c->end, c->step);
    finish_together(c, nodes, rows.counter, 1);
    ir_end_for(b, rows, (IrNodes){0});
}

/* Partials go by part, then by point in C order, then by sum. */
static IrNode *partials_after(IrBuilder *b, const Tiling *t, IrNode *partials, IrNodes terms) {
    return ir_element(b, partials, (size_t)sum_size(t) * t->loop->results.count, terms);
}

IrNode *bytes_for_partials(Emitter *e, const Tiling *t, IrNode *parts) {
    IrBuilder *b = e->plan;
    IrNode *bytes = times(b, ir_binary(b, IR_MUL, points_in_plan(e, t->work->axes), parts),
                          sum_size(t) * (int64_t)t->loop->results.count);
    return ir_select(b, ir_binary(b, IR_LT, ir_int64(b, 1), parts), bytes, ir_int64(b, 0));
}

static void store_partials(const Column *c) {
    const Band *band = c->band;
    const Tiler *w = band->w;
    IrRewriter *rw = &w->e->rw;
    IrBuilder *b = &rw->b;
    IrOpenFor loop = ir_begin_for(b, IR_LIST(c->top, c->end, ir_int64(b, c->step)), (IrNodes){0});
    IrOpenIf exists = begin_point(c, loop.counter);
    IrNode *address = partials_after(b, w->t, band->partials,
                                     IR_LIST(rewritten(rw, w->t->sides[0].axis), w->extents[1],
                                             rewritten(rw, w->t->sides[1].axis), ir_int64(b, 1)));
    VEC_EACH (sum, w->t->loop->results) {
        ir_store(b, address, rewritten(rw, *sum), (*sum)->type->size);
        address = ir_offset(b, address, (size_t)sum_size(w->t));
    }
    ir_end_if(b, exists);
    ir_end_for(b, loop, (IrNodes){0});
}

static IrNode *own_partials(const Tiler *w, IrNode *partials, IrNode *batch) {
    Emitter *e = w->e;
    IrBuilder *b = &e->rw.b;
    IrNode *points = in_kernel(e, points_in_plan(e, w->t->work->axes));
    return partials_after(b, w->t, in_kernel(e, partials),
                          IR_LIST(emit_position(e, POSITION_BLOCK, 1), points, batch,
                                  ir_binary(b, IR_MUL, w->extents[0], w->extents[1])));
}

void finish_outputs(const Tiler *w, IrNodes sums, IrNode *parts, IrNode *partials, IrNode *batch) {
    IrBuilder *b = &w->e->rw.b;
    Band band = {w, w->shape.sides[0], .partials = own_partials(w, partials, batch)};
    while (band.rows > fewest_rows(w->t, w->shape) &&
           band_bytes(w->t, w->shape, band.rows) > w->layout.bytes * w->shape.slabs)
        band.rows /= 2;
    IrOpenFor bands = begin_rolled(b, ir_int64(b, 0), plus(b, w->last[0], 1), band.rows);
    band.first_row = band.rows < w->shape.sides[0] ? bands.counter : ir_int64(b, 0);
    store_own_sums(&band, sums);
    emit_barrier(w->e);
    Column column = begin_columns(&band);
    IrOpenIf is_whole = ir_begin_if(b, ir_binary(b, IR_EQ, in_kernel(w->e, parts), ir_int64(b, 1)));
    finish_points(&column);
    ir_else(b, is_whole);
    store_partials(&column);
    ir_end_if(b, is_whole);
    ir_end_for(b, column.columns, (IrNodes){0});
    emit_barrier(w->e);
    ir_end_for(b, bands, (IrNodes){0});
}

/* A point's parts are shared among a *team* of adjacent lanes: one, or more if there are many. */
static IrNode *team_size(IrBuilder *plan, IrNode *parts) {
    enum { PARTS_OF_MEMBER = 8 };
    IrNode *size = ir_int64(plan, 1);
    for (int64_t members = 1; members < WARP; members *= 2)
        size = ir_select(plan,
                         ir_binary(plan, IR_LT, ir_int64(plan, members * PARTS_OF_MEMBER), parts),
                         ir_int64(plan, 2 * members), size);
    return size;
}

/* `control` is the member's parts. */
static IrNodes combine_own_parts(Emitter *e, const Tiling *t, IrNode *first, IrNode *points,
                                 IrNodes control, IrNodes identities) {
    IrBuilder *b = &e->rw.b;
    IrOpenFor part = ir_begin_for(b, control, identities);
    IrNode *address = partials_after(b, t, first, IR_LIST(part.counter, points));
    IrNodes values = {0};
    VEC_EACH (sum, identities) {
        VEC_PUSH(b->arena, values, ir_load(b, (*sum)->type, address, (*sum)->type->size));
        address = ir_offset(b, address, (size_t)sum_size(t));
    }
    return ir_end_for(b, part, ir_combine(b, ir_callee(t->loop), part.carried, values));
}

static IrNodes combine_members(Emitter *e, const Tiling *t, IrNode *members, IrNodes own) {
    IrBuilder *b = &e->rw.b;
    for (unsigned bit = 1; bit < WARP; bit *= 2) {
        IrOpenIf has_level = ir_begin_if(b, ir_binary(b, IR_LT, ir_int64(b, bit), members));
        IrNodes theirs = {0};
        VEC_EACH (value, own) VEC_PUSH(b->arena, theirs, emit_shuffle_xor(b, *value, bit));
        ir_else_with(b, has_level, ir_combine(b, ir_callee(t->loop), own, theirs));
        own = ir_end_if_with(b, has_level, own);
    }
    return own;
}

void join_tile_parts(const Tiling *t, Launcher *launcher, IrNode *parts, IrNode *partials) {
    Emitter *e = emitter_begin(t->work, launcher);
    IrBuilder *b = &e->rw.b;
    IrNode *team = team_size(e->plan, parts), *all = points_in_plan(e, t->work->axes);
    IrNode *members = small_in_kernel(e, team), *points = in_kernel(e, all);
    IrNode *thread = emit_thread_number(e), *member = ir_binary(b, IR_MOD, thread, members);
    IrNode *number = ir_binary(b, IR_FLOORDIV, thread, members);
    set_indices(e, t->work->axes, ir_binary(b, IR_MIN, number, plus(b, points, -1)));
    IrNode *exists = ir_binary(b, IR_AND, ir_binary(b, IR_LT, number, points), test_guard(e, t));

    IrOpenIf gathers = ir_begin_if(b, exists);
    rewrite_nodes(&e->rw, t->before);
    IrNode *first = partials_after(b, t, in_kernel(e, partials), IR_LIST(number, ir_int64(b, 1)));
    IrNodes own =
        combine_own_parts(e, t, first, points, IR_LIST(member, small_in_kernel(e, parts), members),
                          rewritten_list(&e->rw, ir_identities(t->loop)));
    ir_else_with(b, gathers, own);
    own = combine_members(e, t, members, ir_end_if_with(b, gathers, zeros_like(b, own)));

    IrOpenIf leads =
        ir_begin_if(b, ir_binary(b, IR_AND, exists, ir_binary(b, IR_EQ, member, ir_int64(b, 0))));
    rewrite_nodes(&e->rw, t->before);
    rewrite_set_list(&e->rw, t->loop->results, own);
    rewrite_nodes(&e->rw, t->after);
    ir_end_if(b, leads);
    IrNode *blocks = ir_divide_up(e->plan, ir_binary(e->plan, IR_MUL, all, team),
                                  ir_int64(e->plan, THREADS_IN_BLOCK));
    emitter_launch(e, (LaunchShape){blocks, .threads = THREADS_IN_BLOCK},
                   (Wishes){.forms = FORM_PLAIN}, false);
}
