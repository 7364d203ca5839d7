/* The shapes of tiles, and the choice among them. The cost model counts the cycles of one model
 * GPU, whichever is present, since the number of parts decides how a sum is rounded. */
#include "compiler/ir/matrices.h"
#include "compiler/ir/warps.h"
#include "compiler/schedule/tiles/tiling.h"

// clang-format off
/* In the order of TileKind: large, medium, wide, tall, small, tiny. */
static const TileShape
    plain_shapes[TILE_KINDS] = {
        {{64, 128}, {8, 8}, 16, 2, 3},    {{64, 64}, {4, 4}, 16, 2, 3},
        {{8, 128}, {4, 4}, 16, 2, 8},     {{128, 8}, {4, 4}, 16, 2, 8},
        {{32, 32}, {4, 4}, 16, 2, 10},    {{16, 16}, {2, 4}, 16, 2, 24}},
    half_shapes[TILE_KINDS] = {
        {{128, 256}, {64, 64}, 64, 3, 1}, {{64, 64}, {32, 32}, 32, 4, 4},
        {{16, 128}, {16, 32}, 32, 4, 4},  {{128, 16}, {32, 16}, 32, 4, 4},
        {{32, 32}, {16, 32}, 32, 3, 10},  {{16, 16}, {16, 16}, 16, 4, 24}},
    tf32_shapes[TILE_KINDS] = {
        {{128, 256}, {64, 64}, 16, 4, 1}, {{64, 64}, {32, 32}, 16, 4, 4},
        {{16, 128}, {16, 32}, 16, 4, 4},  {{128, 16}, {32, 16}, 16, 4, 4},
        {{32, 32}, {16, 32}, 16, 3, 10},  {{16, 16}, {16, 16}, 16, 3, 20}},
    double_shapes[TILE_KINDS] = {
        {{128, 128}, {64, 32}, 16, 3, 1}, {{64, 64}, {32, 32}, 16, 3, 3},
        {{16, 64}, {16, 16}, 16, 4, 4},   {{64, 16}, {16, 16}, 16, 3, 4},
        {{32, 32}, {16, 16}, 16, 3, 6},   {{16, 16}, {16, 16}, 8, 4, 16}};
// clang-format on

int tile_threads(const Tiling *t, TileShape shape) {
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

/* A kernel's own launch is good enough for what the wide and the smaller tiles would take. */
bool may_use_tile(const Tiling *t, TileKind kind) {
    unsigned named = t->work->scheduler->tuner->tuning->of[TUNE_TILE].factors[0];
    if (named) return kind == named - 1;
    if (kind == TILE_LARGE) return t->element || has_cheap_terms(t);
    return kind == TILE_MEDIUM || kind == TILE_TALL || t->work->stage.source == STAGE_OF_FUNCTION;
}

/* Before it is fitted to the target. */
static TileShape usual_shape(const Tiling *t, TileKind kind) {
    if (t->element == type_float64) return double_shapes[kind];
    if (t->element) return is_half(t->element) ? half_shapes[kind] : tf32_shapes[kind];
    if (has_cheap_terms(t)) return plain_shapes[kind];
    TileShape shape = plain_shapes[kind == TILE_LARGE ? TILE_MEDIUM : kind];
    shape.resident = shape.resident * 2 / 3;
    return shape;
}

/* The plan tests that the GPU at hand has more than the least, but not for the only shape. */
static int64_t most_shared_bytes(const Tiling *t) {
    enum { ON_SM_90 = 227 << 10 };
    const Scheduler *s = t->work->scheduler;
    unsigned sm = s->c->settings.lowest_sm;
    if (!t->element) return LIMIT_SHARED_BYTES;
    bool is_only = s->tuner->tuning->of[TUNE_TILE].factors[0];
    return sm >= 90 && sm < 120 && !is_only ? ON_SM_90 : SHARED_BYTES_WITH_TENSOR_CORES;
}

TileShape tile_shape(const Tiling *t, TileKind kind) {
    TileShape shape = usual_shape(t, kind);
    while (lay_out_slab(t, shape).bytes * shape.slabs > most_shared_bytes(t)) shape.depth /= 2;
    return shape;
}

/* Of the model GPU, which is an H100. Rates are for one processor and one cycle. */
enum {
    PROCESSORS = 132,
    CACHE_BYTES = 32 << 20,
    MEMORY_RATE = 16,  /* bytes from memory */
    CACHE_RATE = 24,   /* bytes from the cache */
    ELEMENT_RATE = 11, /* elements of a slab that are not in packets */
    OUTPUT_RATE = 4,
    UNTILED_RATE = 6,   /* cheap terms */
    CACHE_CYCLES = 500, /* until a load arrives from there */
    MEMORY_CYCLES = 1300,
    BLOCK_CYCLES = 3700,  /* for a block to start and to end */
    LAUNCH_CYCLES = 8000, /* of the launch that joins parts */
    WARPS_AT_ONCE = 4,
    SPAN_UNIT = 64, /* a multiple of every depth */
    FEWEST_TERMS = 8,
};

/* Terms, on one processor that has enough warps. */
static int64_t cycles_to_multiply(const Tiling *t, TileShape shape) {
    int64_t terms = (int64_t)shape.sides[0] * shape.sides[1] * shape.depth;
    if (t->element) return terms / (is_half(t->element) ? 1024 : t->widest == 4 ? 384 : 140);
    return terms * t->cost / (shape.own[0] * shape.own[1] > 16 ? 220 : 160);
}

typedef struct {
    IrBuilder *b;
    const Tiling *t; /* as it would be on the model GPU */
    IrNode *extents[2], *terms, *batches, *points;
    IrNode *reading; /* the cycles that the operands take to come from memory once */
    IrNode *load_cycles;
    IrNode *has_packets; /* as dense operands of these extents would */
} Model;

static IrNode *divide_up(IrBuilder *b, IrNode *x, int64_t y) {
    return over(b, plus(b, x, y - 1), y);
}

static void weigh_operands(Model *m) {
    IrBuilder *b = m->b;
    int64_t size = (int64_t)m->t->widest;
    IrNode *lines = ir_binary(b, IR_ADD, m->extents[0], m->extents[1]), *lengths = ir_int64(b, 0);
    IrNode *bytes =
        times(b, ir_binary(b, IR_MUL, ir_binary(b, IR_MUL, m->batches, lines), m->terms), size);
    m->reading = over(b, bytes, (int64_t)PROCESSORS * MEMORY_RATE);
    m->load_cycles = ir_select(b, ir_binary(b, IR_LT, bytes, ir_int64(b, CACHE_BYTES)),
                               ir_int64(b, CACHE_CYCLES), ir_int64(b, MEMORY_CYCLES));
    for (size_t way = 0; way < 2; way++)
        lengths =
            ir_binary(b, IR_OR, lengths, m->t->sides[way].along_terms ? m->terms : m->extents[way]);
    m->has_packets = ir_binary(b, IR_EQ, modulo(b, lengths, PACKET_BYTES / size), ir_int64(b, 0));
}

static IrNode *count_tiles(const Model *m, TileShape shape) {
    IrNode *tiles = m->batches;
    for (size_t way = 0; way < 2; way++)
        tiles = ir_binary(m->b, IR_MUL, tiles, divide_up(m->b, m->extents[way], shape.sides[way]));
    return m->t->guard ? divide_up(m->b, times(m->b, tiles, 5), 8) : tiles; /* as in a triangle */
}

/* The cycles of one slab: of a processor that has other blocks to turn to, and of one that has not.
 */
typedef struct {
    IrNode *busy, *alone;
} SlabCycles;

static SlabCycles weigh_slab(const Model *m, TileShape shape) {
    IrBuilder *b = m->b;
    int64_t elements = (int64_t)(shape.sides[0] + shape.sides[1]) * shape.depth;
    int64_t multiplying = cycles_to_multiply(m->t, shape), staging = elements / ELEMENT_RATE;
    int64_t loading = elements * (int64_t)m->t->widest / CACHE_RATE;
    int64_t busy = multiplying > loading ? multiplying : loading;
    int64_t slowness = most_of(WARPS_AT_ONCE * WARP / tile_threads(m->t, shape), 1);
    IrNode *in_ring = plus(b, over(b, m->load_cycles, shape.slabs - 1), multiplying * slowness);
    return (SlabCycles){
        ir_select(b, m->has_packets, ir_int64(b, busy), ir_int64(b, busy + staging)),
        ir_select(b, m->has_packets, in_ring,
                  plus(b, m->load_cycles, (multiplying + staging) * slowness))};
}

/* A processor either has enough blocks to keep it busy, or waits for each slab. */
static IrNode *estimate_cycles(const Model *m, TileShape shape, IrNode *blocks, IrNode *terms) {
    IrBuilder *b = m->b;
    SlabCycles slab = weigh_slab(m, shape);
    int64_t finishing = (int64_t)shape.sides[0] * shape.sides[1] / OUTPUT_RATE;
    IrNode *slabs = divide_up(b, terms, shape.depth);
    IrNode *busy = ir_binary(b, IR_MUL, divide_up(b, blocks, PROCESSORS),
                             plus(b, ir_binary(b, IR_MUL, slabs, slab.busy), finishing));
    IrNode *waiting =
        ir_binary(b, IR_MUL, divide_up(b, blocks, (int64_t)PROCESSORS * shape.resident),
                  plus(b, ir_binary(b, IR_MUL, slabs, slab.alone), finishing + BLOCK_CYCLES));
    return ir_binary(b, IR_MAX, ir_binary(b, IR_MAX, busy, waiting), m->reading);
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
    IrNode *wanted = ir_binary(
        b, IR_MAX, ir_binary(b, IR_FLOORDIV, room, ir_binary(b, IR_MAX, tiles, one)), one);
    IrNode *units = ir_divide_up(b, divide_up(b, m->terms, SPAN_UNIT), wanted);
    IrNode *span = times(b, ir_binary(b, IR_MAX, units, one), SPAN_UNIT);
    IrNode *parts = ir_binary(b, IR_MAX, ir_divide_up(b, m->terms, span), one);
    IrNode *joining =
        over(b, times(b, ir_binary(b, IR_MUL, m->points, parts), (int64_t)m->t->sum_bytes),
             PROCESSORS * MEMORY_RATE / 2);
    IrNode *cycles = estimate_cycles(m, shape, ir_binary(b, IR_MUL, tiles, parts), span);
    return (Candidate){plus(b, ir_binary(b, IR_ADD, cycles, joining), LAUNCH_CYCLES), kind, parts,
                       span};
}

/* Of the schedules that come after this one. Their warps lie along the columns, and so waste most
 * of what they load if there are few. Without a reduce, one thread takes a whole sum. */
static IrNode *cycles_without_tiles(const Model *m) {
    enum { FEWEST_COLUMNS = 8, TERM_CYCLES = 60, OUTPUT_TERMS = 2 };
    IrBuilder *b = m->b;
    IrNode *columns = ir_select(b, ir_binary(b, IR_LT, m->terms, ir_int64(b, WARP)), m->extents[1],
                                ir_binary(b, IR_MAX, m->extents[1], ir_int64(b, FEWEST_COLUMNS)));
    IrNode *points = ir_binary(b, IR_MUL, ir_binary(b, IR_MUL, m->batches, m->extents[0]), columns);
    IrNode *terms = times(b, ir_binary(b, IR_MUL, points, plus(b, m->terms, OUTPUT_TERMS)),
                          most_of((int)m->t->cost / 4, 1));
    IrNode *cycles =
        ir_binary(b, IR_MAX, over(b, terms, (int64_t)PROCESSORS * UNTILED_RATE), m->reading);
    if (m->t->loop->op == IR_FOR)
        cycles = ir_binary(b, IR_MAX, cycles, times(b, m->terms, TERM_CYCLES));
    return plus(b, cycles, BLOCK_CYCLES);
}

static Candidate find_best(const Model *m) {
    IrBuilder *b = m->b;
    Candidate best = {0};
    for (TileKind kind = 0; kind < TILE_KINDS; kind++) {
        if (!may_use_tile(m->t, kind)) continue;
        TileShape shape = usual_shape(m->t, kind);
        IrNode *tiles = count_tiles(m, shape), *number = ir_int64(b, kind);
        IrNode *cycles = estimate_cycles(m, shape, tiles, m->terms);
        best = better_of(b, best, (Candidate){cycles, number, ir_int64(b, 1), m->terms});
        if (m->t->loop->op != IR_FOR) best = better_of(b, best, in_parts(m, shape, tiles, number));
    }
    return best;
}

TileChoice choose_tiles(Emitter *e, const Tiling *t) {
    IrBuilder *b = e->plan;
    Tiling on_model = *t;
    on_model.element = t->model_element;
    if (on_model.element) on_model.widest = on_model.element->size;
    Model m = {b, &on_model, .terms = extent_in_plan(e, t->term),
               .batches = points_in_plan(e, t->batches),
               .points = points_in_plan(e, t->work->axes)};
    for (size_t way = 0; way < 2; way++) m.extents[way] = extent_in_plan(e, t->sides[way].axis);
    weigh_operands(&m);
    Candidate best = find_best(&m);
    IrNode *pays = ir_binary(b, IR_AND, ir_binary(b, IR_LE, ir_int64(b, FEWEST_TERMS), m.terms),
                             ir_binary(b, IR_LT, best.cycles, cycles_without_tiles(&m)));
    if (is_forced(t->work->scheduler->tuner, TUNE_TILE)) pays = ir_bool(b, true);
    return (TileChoice){best.kind, pays, best.parts, best.span};
}
