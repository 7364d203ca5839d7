/* The two ways to work through a slab: each thread for itself, or each warp on tensor cores. */
#include "compiler/ir/matrices.h"
#include "compiler/ir/warps.h"
#include "compiler/schedule/tiles/tiling.h"

/* A thread has adjacent rows. Its columns come in runs, which it reads in one access each. */
static int run_length(const Tiler *w, size_t way) {
    return least_of(w->shape.own[way], least_of(4, PACKET_BYTES / (int)w->t->widest));
}

static int threads_across(const Tiler *w) {
    return w->shape.sides[1] / w->shape.own[1];
}

static int one_term(const Tiling *t) {
    (void)t;
    return 1;
}

static int count_own_outputs(TileShape shape) {
    return shape.own[0] * shape.own[1];
}

/* Shared memory serves wide reads twice as fast if lanes ask in pairs, so neighbouring lanes have
 * the same columns, and lanes two apart the same rows. */
static IrNode *corner_of_thread(const Tiler *w, size_t way) {
    IrBuilder *b = &w->e->rw.b;
    IrNode *pair = over(b, w->thread, 2);
    if (way) return times(b, modulo(b, pair, threads_across(w)), run_length(w, 1));
    IrNode *row = ir_binary(b, IR_ADD, times(b, over(b, pair, threads_across(w)), 2),
                            modulo(b, w->thread, 2));
    return times(b, row, w->shape.own[0]);
}

static int offset_in_thread(const Tiler *w, size_t way, int output) {
    int column = output % w->shape.own[1], run = run_length(w, 1);
    return way ? column / run * run * threads_across(w) + column % run : output / w->shape.own[1];
}

/* By way, then by staged value, then by row or column. */
static IrNodes load_values(const Tiler *w, IrNode *slab, IrNode *depth) {
    IrBuilder *b = &w->e->rw.b;
    IrNodes loaded = {0};
    for (size_t way = 0; way < 2; way++) {
        for (size_t which = 0; which < w->t->sides[way].staged.count; which++) {
            const Type *type = w->t->sides[way].staged.items[which]->type;
            IrNode *first =
                slab_cell(w, w->layout.panels[way][which], slab, corner_of_thread(w, way), depth);
            for (int n = 0, run = run_length(w, way); n < w->shape.own[way]; n++) {
                size_t offset = (size_t)(way ? offset_in_thread(w, way, n) : n) * type->size;
                VEC_PUSH(b->arena, loaded,
                         ir_load(b, type, ir_offset(b, first, offset),
                                 type->size * (size_t)(n % run ? 1 : run)));
            }
        }
    }
    return loaded;
}

static void set_staged(const Tiler *w, IrNodes loaded, int output) {
    const int *own = w->shape.own, places[] = {output / own[1], output % own[1]};
    for (size_t way = 0; way < 2; way++) {
        VEC_EACH (value, w->t->sides[way].staged) {
            rewrite_set(&w->e->rw, *value, loaded.items[places[way]]);
            loaded = ir_slice(loaded, (size_t)own[way]);
        }
    }
}

static IrNodes take_term(const Tiler *w, IrNodes so_far) {
    const Tiling *t = w->t;
    IrRewriter *rw = &w->e->rw;
    if (t->loop->op == IR_FOR) rewrite_set_list(rw, ir_jump_destinations(t->loop), so_far);
    VEC_EACH (node, t->body) {
        unsigned depends = varies(t, *node);
        if (depends != (ON_I | ON_K) && depends != (ON_J | ON_K))
            rewrite_block(rw, IR_BLOCK_OF(*node));
    }
    IrNodes given = rewritten_list(rw, t->loop->jumps.items[0]->args);
    return t->loop->op == IR_FOR ? given : ir_combine(&rw->b, ir_callee(t->loop), so_far, given);
}

static IrNodes multiply_values(const Tiler *w, IrNode *term, IrNodes loaded, IrNodes sums) {
    IrRewriter *rw = &w->e->rw;
    IrNodes next = {0};
    set_term(w, term);
    for (int output = 0; output < count_own_outputs(w->shape); output++) {
        if (!output || w->t->uses_axes) {
            enter_output(w, output);
            rewrite_nodes(rw, w->t->outer);
            rewrite_nodes(rw, w->t->before);
        }
        set_staged(w, loaded, output);
        IrNodes given = take_term(w, sums_of(w->t, sums, output));
        VEC_EACH (value, given) VEC_PUSH(rw->b.arena, next, *value);
    }
    return next;
}

const Multiplier plain_multiplier = {one_term,         count_own_outputs, corner_of_thread,
                                     offset_in_thread, load_values,       multiply_values};

static IrMatrices matrices_of(const Tiler *w) {
    return (IrMatrices){
        w->t->element,
        {(uint8_t)(w->shape.own[0] / FRAGMENT_SIDE), (uint8_t)(w->shape.own[1] / FRAGMENT_SIDE)}};
}

static int terms_of_fragment(const Tiling *t) {
    return fragment_depth(t->element);
}

static int count_lane_outputs(TileShape shape) {
    return count_own_outputs(shape) / WARP;
}

static IrNode *corner_of_warp(const Tiler *w, size_t way) {
    IrBuilder *b = &w->e->rw.b;
    IrNode *warp = over(b, w->thread, WARP);
    int across = w->shape.sides[1] / w->shape.own[1];
    return times(b, way ? modulo(b, warp, across) : over(b, warp, across), w->shape.own[way]);
}

static IrNode *corner_of_lane(const Tiler *w, size_t way) {
    IrBuilder *b = &w->e->rw.b;
    return ir_binary(b, IR_ADD, corner_of_warp(w, way),
                     way ? times(b, emit_lane_member(b), 2) : emit_lane_group(b));
}

static int offset_in_lane(const Tiler *w, size_t way, int output) {
    LanePlace place = place_of_sum(matrices_of(w), output);
    return way ? place.across : place.down;
}

static IrNodes load_fragments(const Tiler *w, IrNode *slab, IrNode *depth) {
    IrBuilder *b = &w->e->rw.b;
    IrNodes words = {0};
    for (size_t way = 0; way < 2; way++) {
        Panel panel = w->layout.panels[way][0];
        IrNode *first = slab_cell(w, panel, slab, corner_of_warp(w, way), depth);
        for (int at = 0; at < w->shape.own[way]; at += FRAGMENT_SIDE) {
            Fragment fragment = {w->t->element, way,
                                 ir_offset(b, first, (size_t)(at * panel.side_step)),
                                 panel.side_step, panel.term_step};
            words = ir_concatenate(b->arena, words, load_fragment(b, fragment));
        }
    }
    return words;
}

static IrNodes multiply_on_cores(const Tiler *w, IrNode *term, IrNodes loaded, IrNodes sums) {
    (void)term;
    return multiply_fragments(&w->e->rw.b, matrices_of(w), loaded, sums);
}

const Multiplier tensor_multiplier = {terms_of_fragment, count_lane_outputs, corner_of_lane,
                                      offset_in_lane,    load_fragments,     multiply_on_cores};
