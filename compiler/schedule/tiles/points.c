/* Which points a tile has. Past an edge, and beyond the rows and columns that pass the guard, a
 * thread repeats the nearest one that does, and stores nothing. */
#include "compiler/ir/warps.h"
#include "compiler/schedule/tiles/tiling.h"

void set_axis(const Tiler *w, size_t way, IrNode *in_tile) {
    IrBuilder *b = &w->e->rw.b;
    if (w->t->guard) in_tile = ir_binary(b, IR_MAX, in_tile, w->first[way]);
    rewrite_set(&w->e->rw, w->t->sides[way].axis,
                ir_binary(b, IR_ADD, w->corner[way], ir_binary(b, IR_MIN, in_tile, w->last[way])));
}

void set_term(const Tiler *w, IrNode *term) {
    const IrNode *counter = w->t->term;
    rewrite_set(&w->e->rw, counter, ir_cast(&w->e->rw.b, counter->type, term));
}

void enter_output(const Tiler *w, int output) {
    for (size_t way = 0; way < 2; way++)
        set_axis(w, way,
                 plus(&w->e->rw.b, w->multiplier->own_corner(w, way),
                      w->multiplier->output_offset(w, way, output)));
}

IrNode *test_guard(Emitter *e, const Tiling *t) {
    rewrite_nodes(&e->rw, t->outer);
    return t->guard ? rewritten(&e->rw, t->guard) : ir_bool(&e->rw.b, true);
}

/* Sets both axes, and gives whether that place has a point. */
static IrNode *enter_point(const Tiler *w, IrNode *const *in_tile) {
    IrBuilder *b = &w->e->rw.b;
    IrNode *exists = ir_bool(b, true);
    for (size_t way = 0; way < 2; way++) {
        set_axis(w, way, in_tile[way]);
        exists = ir_binary(b, IR_AND, exists, ir_binary(b, IR_LE, in_tile[way], w->last[way]));
    }
    return ir_binary(b, IR_AND, exists, test_guard(w->e, w->t));
}

IrNodes sums_of(const Tiling *t, IrNodes all, int output) {
    size_t count = t->loop->results.count;
    return (IrNodes){all.items + (size_t)output * count, count, 0};
}

IrNodes zeros_like(IrBuilder *b, IrNodes values) {
    IrNodes zeros = {0};
    VEC_EACH (value, values) VEC_PUSH(b->arena, zeros, ir_zero(b, (*value)->type));
    return zeros;
}

IrNode *slab_cell(const Tiler *w, Panel panel, IrNode *slab, IrNode *in_tile, IrNode *depth) {
    IrBuilder *b = &w->e->rw.b;
    IrNode *address = ir_element(
        b, slab, 1,
        IR_LIST(in_tile, ir_int64(b, panel.side_step), depth, ir_int64(b, panel.term_step)));
    return ir_offset(b, address, (size_t)panel.start);
}

/* For each way, how far the points reach towards either edge of the tile, counted from the other
 * edge. These are int32, and 0 where there is no point. */
enum { REACHES = 4, REACH_BYTES = 4 };

static IrNodes find_own_reaches(const Tiler *w) {
    IrBuilder *b = &w->e->rw.b;
    const int *sides = w->shape.sides;
    IrNode *zero = ir_zero(b, type_int32);
    IrOpenFor point = ir_begin_for(
        b, IR_LIST(w->thread, ir_int64(b, (int64_t)sides[0] * sides[1]), ir_int64(b, w->threads)),
        IR_LIST(zero, zero, zero, zero));
    point.node->proved = HINT_ROLLED;
    IrNode *in_tile[] = {over(b, point.counter, sides[1]), modulo(b, point.counter, sides[1])};
    IrNode *exists = enter_point(w, in_tile);
    IrNodes next = {0};
    VEC_EACH (so_far, point.carried) {
        size_t way = next.count / 2;
        IrNode *reach = next.count % 2
                            ? plus(b, in_tile[way], 1)
                            : ir_binary(b, IR_SUB, ir_int64(b, sides[way]), in_tile[way]);
        reach = ir_select(b, exists, ir_cast(b, type_int32, reach), zero);
        VEC_PUSH(b->arena, next, ir_binary(b, IR_MAX, *so_far, reach));
    }
    return ir_end_for(b, point, next);
}

/* The greatest in the block. `cells` has room for one from each warp. */
static IrNode *join_reach(const Tiler *w, IrNode *reach, IrNode *cells) {
    IrBuilder *b = &w->e->rw.b;
    for (unsigned bits = 1; bits < WARP; bits *= 2)
        reach = ir_binary(b, IR_MAX, reach, emit_shuffle_xor(b, reach, bits));
    IrOpenIf leads = ir_begin_if(b, ir_binary(b, IR_EQ, emit_lane(b), ir_zero(b, type_int32)));
    ir_store(b,
             ir_element(b, cells, REACH_BYTES, IR_LIST(over(b, w->thread, WARP), ir_int64(b, 1))),
             reach, REACH_BYTES);
    ir_end_if(b, leads);
    emit_barrier(w->e);
    for (size_t warp = 0; warp < (size_t)w->threads / WARP; warp++)
        reach =
            ir_binary(b, IR_MAX, reach,
                      ir_load(b, type_int32, ir_offset(b, cells, warp * REACH_BYTES), REACH_BYTES));
    return ir_cast(b, type_int64, reach);
}

static void narrow_to_guard(Tiler *w) {
    IrBuilder *b = &w->e->rw.b;
    IrNodes own = find_own_reaches(w);
    IrNode *reaches[REACHES];
    for (size_t i = 0; i < REACHES; i++)
        reaches[i] = join_reach(
            w, own.items[i], ir_offset(b, w->memory, i * REACH_BYTES * (size_t)w->threads / WARP));
    emit_barrier(w->e);
    IrOpenIf is_empty = ir_begin_if(b, ir_binary(b, IR_EQ, reaches[0], ir_int64(b, 0)));
    ir_emit(b, IR_RETURN, NULL, (IrNodes){0});
    ir_end_if(b, is_empty);
    for (size_t way = 0; way < 2; way++) {
        int side = w->shape.sides[way];
        IrNode *first = ir_binary(b, IR_SUB, ir_int64(b, side), reaches[2 * way]);
        w->first[way] = ir_assume(b, first, 0, side - 1);
        w->last[way] = ir_assume(b, plus(b, reaches[2 * way + 1], -1), 0, side - 1);
    }
}

void find_tile_points(Tiler *w) {
    IrBuilder *b = &w->e->rw.b;
    for (size_t way = 0; way < 2; way++) {
        int side = w->shape.sides[way];
        IrNode *left = ir_binary(b, IR_SUB, w->extents[way], w->corner[way]);
        w->first[way] = ir_int64(b, 0);
        w->last[way] =
            ir_assume(b, plus(b, ir_binary(b, IR_MIN, left, ir_int64(b, side)), -1), 0, side - 1);
    }
    if (w->t->guard) narrow_to_guard(w);
}
