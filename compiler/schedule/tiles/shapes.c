/* The shapes of tiles, and the choice among them. The cost model counts the cycles of one model
 * GPU, whichever is present, since the number of parts decides how a sum is rounded. */
#include <stdio.h>

#include "compiler/ir/matrices.h"
#include "compiler/ir/warps.h"
#include "compiler/schedule/tiles/tiling.h"

// clang-format off
/* In the order of TileKind: large, medium, wide, tall, small. */
static const TileShape
    plain_shapes[] = {
        {{128, 128}, {8, 8}, 8, 2, 2}, {{64, 64}, {4, 4}, 16, 2, 3}, {{8, 128}, {4, 4}, 16, 2, 8},
        {{128, 8}, {4, 4}, 16, 2, 8}, {{32, 32}, {4, 4}, 16, 2, 12}},
    half_shapes[] = {
        {{128, 256}, {64, 64}, 32, 3, 1}, {{64, 64}, {32, 32}, 64, 2, 4}, {{16, 128}, {16, 32}, 32, 4, 4},
        {{128, 16}, {32, 16}, 32, 4, 4}, {{32, 32}, {16, 32}, 32, 3, 12}},
    tf32_shapes[] = {
        {{128, 128}, {64, 64}, 16, 4, 2}, {{64, 64}, {32, 32}, 32, 2, 4}, {{16, 128}, {16, 32}, 16, 4, 4},
        {{128, 16}, {32, 16}, 16, 4, 4}, {{32, 32}, {16, 32}, 16, 3, 12}},
    double_shapes[] = {
        {{128, 128}, {64, 32}, 16, 2, 1}, {{64, 64}, {32, 32}, 16, 2, 3}, {{16, 64}, {16, 16}, 16, 4, 4},
        {{64, 16}, {16, 16}, 16, 3, 4}, {{32, 32}, {16, 16}, 16, 3, 6}};
// clang-format on

int threads_of(const Tiling *t, TileShape shape) {
    int shares = shape.sides[0] / shape.own[0] * (shape.sides[1] / shape.own[1]);
    return t->element ? shares * WARP : shares;
}

/* Rows are padded so that the lanes of one access use different banks. Tensor cores can read an
 * operand either way round, so they keep it as it lies in its array. */
static Panel lay_out_panel(const Tiling *t, TileShape shape, size_t way, int64_t size,
                           int64_t *bytes) {
    bool along_terms = t->element && t->sides[way].along_terms;
    int64_t padding = t->element && (size == 8 || (size == 4 && !along_terms)) ? 32 : PACKET_BYTES;
    int64_t row = (along_terms ? shape.depth : shape.sides[way]) * size + padding;
    Panel panel = {*bytes, along_terms ? row : size, along_terms ? size : row};
    *bytes += row * (along_terms ? shape.sides[way] : shape.depth);
    return panel;
}

SlabLayout lay_out_slab(const Tiling *t, TileShape shape) {
    SlabLayout layout = {.bytes = 0};
    for (size_t way = 0; way < 2; way++) {
        IrNodes staged = t->sides[way].staged;
        for (size_t which = 0; which < staged.count; which++)
            layout.panels[way][which] = lay_out_panel(
                t, shape, way, (int64_t)staged.items[which]->type->size, &layout.bytes);
    }
    return layout;
}

/* Only then does a thread have the registers for 64 outputs. */
static bool has_cheap_terms(const Tiling *t) {
    enum { COSTLIEST_CHEAP_TERM = 12 };
    return t->widest <= 4 && t->sum_bytes <= 4 && t->cost <= COSTLIEST_CHEAP_TERM;
}

/* A kernel's own launch is good enough for what the smallest and the thin tiles would take. */
bool is_candidate(const Tiling *t, TileKind kind) {
    unsigned named = t->work->scheduler->tuner->tuning->of[TUNE_TILE].factors[0];
    if (named) return kind == named - 1;
    if (kind == TILE_LARGE) return t->element || has_cheap_terms(t);
    return kind == TILE_MEDIUM || t->work->stage.source == STAGE_OF_FUNCTION;
}

TileShape tile_shape(const Tiling *t, TileKind kind) {
    if (getenv("PYK_SHAPE")) {
        TileShape s;
        sscanf(getenv("PYK_SHAPE"), "%d,%d,%d,%d,%d,%d,%d", s.sides, s.sides + 1, s.own, s.own + 1, &s.depth, &s.slabs, &s.resident);
        return s;
    }
    if (t->element)
        return (is_half(t->element) ? half_shapes : t->element == type_float32 ? tf32_shapes : double_shapes)[kind];
    TileShape shape = plain_shapes[kind == TILE_LARGE && !has_cheap_terms(t) ? TILE_MEDIUM : kind];
    if (!has_cheap_terms(t)) shape.resident = shape.resident * 2 / 3;
    if (lay_out_slab(t, shape).bytes * shape.slabs > LIMIT_SHARED_BYTES) shape.depth /= 2;
    return shape;
}

enum {
    PROCESSORS = 132,
    BYTES_IN_CYCLE = 24,  /* that one of them can load */
    LOAD_CYCLES = 700,    /* until a load arrives */
    BLOCK_CYCLES = 2500,  /* for a block to start and to end */
    LAUNCH_CYCLES = 6000, /* of the launch that joins parts */
    SPAN_UNIT = 64,       /* a multiple of every depth */
    FEWEST_TERMS = 8,
};

/* Of all its outputs, on one processor. */
static int64_t cycles_of_slab(const Tiling *t, TileShape shape) {
    int terms = shape.sides[0] * shape.sides[1] * shape.depth;
    int loading = (shape.sides[0] + shape.sides[1]) * shape.depth * (int)t->widest / BYTES_IN_CYCLE;
    if (t->element) return most_of(terms / (is_half(t->element) ? 1024 : t->widest == 4 ? 384 : 112), loading);
    int lanes = shape.own[0] * shape.own[1] > 16 ? 208 : 144;
    return most_of(terms * (int)t->cost / lanes, loading);
}

typedef struct {
    IrBuilder *b;
    const Tiling *t;
    IrNode *extents[2], *terms, *batches, *points;
} Model;

static IrNode *divide_up(IrBuilder *b, IrNode *x, int64_t y) {
    return over(b, plus(b, x, y - 1), y);
}

static IrNode *count_tiles(const Model *m, TileShape shape) {
    IrNode *tiles = m->batches;
    for (size_t way = 0; way < 2; way++)
        tiles = ir_binary(m->b, IR_MUL, tiles, divide_up(m->b, m->extents[way], shape.sides[way]));
    return m->t->guard ? divide_up(m->b, times(m->b, tiles, 5), 8) : tiles; /* as in a triangle */
}

/* A processor either has enough blocks to keep it busy, or waits for each slab. */
static IrNode *estimate_cycles(const Model *m, TileShape shape, IrNode *blocks, IrNode *terms) {
    IrBuilder *b = m->b;
    int64_t slab = cycles_of_slab(m->t, shape), outputs = (int64_t)shape.sides[0] * shape.sides[1];
    int64_t alone = slab * 4 / least_of(threads_of(m->t, shape) / WARP, 4);
    IrNode *slabs = divide_up(b, terms, shape.depth);
    IrNode *busy = ir_binary(b, IR_MUL, divide_up(b, blocks, PROCESSORS),
                             plus(b, times(b, slabs, slab), outputs / 4));
    IrNode *waiting = ir_binary(
        b, IR_MUL, divide_up(b, blocks, (int64_t)PROCESSORS * shape.resident),
        plus(b, times(b, slabs, most_of((int)alone, LOAD_CYCLES / (shape.slabs - 1))), BLOCK_CYCLES));
    return ir_binary(b, IR_MAX, busy, waiting);
}

typedef struct {
    IrNode *cycles, *kind, *parts, *span;
} Candidate;

static Candidate better_of(IrBuilder *b, Candidate x, Candidate y) {
    if (!x.cycles) return y;
    IrNode *keeps = ir_binary(b, IR_LE, x.cycles, y.cycles);
    return (Candidate){ir_select(b, keeps, x.cycles, y.cycles), ir_select(b, keeps, x.kind, y.kind),
                       ir_select(b, keeps, x.parts, y.parts), ir_select(b, keeps, x.span, y.span)};
}

/* With as many parts as fill the GPU once. */
static Candidate in_parts(const Model *m, TileShape shape, IrNode *tiles, IrNode *kind) {
    IrBuilder *b = m->b;
    IrNode *one = ir_int64(b, 1), *room = ir_int64(b, (int64_t)PROCESSORS * shape.resident);
    IrNode *wanted = ir_binary(b, IR_MAX, ir_binary(b, IR_FLOORDIV, room, tiles), one);
    if (getenv("PYK_PARTS")) wanted = ir_int64(b, atoi(getenv("PYK_PARTS")));
    IrNode *units = ir_divide_up(b, divide_up(b, m->terms, SPAN_UNIT), wanted);
    IrNode *span = times(b, ir_binary(b, IR_MAX, units, one), SPAN_UNIT);
    IrNode *parts = ir_binary(b, IR_MAX, ir_divide_up(b, m->terms, span), one);
    IrNode *joining = over(b, times(b, ir_binary(b, IR_MUL, m->points, parts), (int64_t)m->t->sum_bytes),
                           PROCESSORS * BYTES_IN_CYCLE / 4);
    IrNode *cycles = estimate_cycles(m, shape, ir_binary(b, IR_MUL, tiles, parts), span);
    if (getenv("PYK_SPLIT")) return (Candidate){ir_int64(b, 0), kind, parts, span};
    return (Candidate){plus(b, ir_binary(b, IR_ADD, cycles, joining), LAUNCH_CYCLES), kind, parts, span};
}

/* Of the schedules that come after this one. Without a reduce, a thread takes a whole sum. */
static IrNode *cycles_without_tiles(const Model *m) {
    enum { TERMS_IN_CYCLE = 8, TERM_CYCLES = 60 };
    IrBuilder *b = m->b;
    IrNode *terms = times(b, ir_binary(b, IR_MUL, m->points, m->terms), most_of((int)m->t->cost / 4, 1));
    IrNode *cycles = over(b, terms, (int64_t)PROCESSORS * TERMS_IN_CYCLE);
    if (!m->t->work->segments.inner)
        cycles = ir_binary(b, IR_MAX, cycles, times(b, m->terms, TERM_CYCLES));
    return plus(b, cycles, BLOCK_CYCLES);
}

TileChoice choose_tiles(Emitter *e, const Tiling *t) {
    IrBuilder *b = e->plan;
    Model m = {b, t, {extent_in_plan(e, t->sides[0].axis), extent_in_plan(e, t->sides[1].axis)},
               extent_in_plan(e, t->term), points_in_plan(e, t->batches), points_in_plan(e, t->work->axes)};
    Candidate best = {0};
    for (TileKind kind = 0; kind < TILE_KINDS; kind++) {
        if (!is_candidate(t, kind)) continue;
        TileShape shape = tile_shape(t, kind);
        IrNode *tiles = count_tiles(&m, shape), *number = ir_int64(b, kind);
        best = better_of(b, best, (Candidate){estimate_cycles(&m, shape, tiles, m.terms), number, ir_int64(b, 1), m.terms});
        if (t->loop->op != IR_FOR && !KNOB("WHOLE")) best = better_of(b, best, in_parts(&m, shape, tiles, number));
    }
    IrNode *pays = ir_binary(b, IR_AND, ir_binary(b, IR_LE, ir_int64(b, FEWEST_TERMS), m.terms),
                             ir_binary(b, IR_LT, best.cycles, cycles_without_tiles(&m)));
    if (is_forced(t->work->scheduler->tuner, TUNE_TILE)) pays = ir_bool(b, true);
    return (TileChoice){best.kind, pays, best.parts, best.span};
}
