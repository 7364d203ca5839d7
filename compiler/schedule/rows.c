/* Staging of whole rows. Where a stage declares that each iteration of its map keeps to a row of
 * its own, as a gufunc's does, neighbouring threads read memory a whole row apart, which is slow.
 * So all the threads of a block first copy its rows to shared memory, side by side; each iteration
 * then works there, in any order it likes; and the rows that are written go back. Those are copied
 * in too, since parts may be read or left alone. */
#include "compiler/analysis/alias.h"
#include "compiler/analysis/cost.h"
#include "compiler/ir/warps.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/emitter.h"
#include "compiler/schedule/words.h"

enum {
    THREADS = 128,
    USUAL_BYTES = 36 << 10, /* in a block, if that is enough rows */
    ENOUGH_ROWS = 7,
    WIDE_COPIES_IN_FLIGHT = 8,
    NARROW_COPIES_IN_FLIGHT = 4,
    COSTLIEST_SHORT_BODY = 120,
    COSTLIEST_LIGHT_BODY = 260,
    LIGHT_BLOCKS = 6, /* on one multiprocessor */
};

static void add_innermost_cost(void *cost, IrNode *node) {
    if (ir_repeats(node) && !ir_block_repeats(node->blocks[0]))
        *(unsigned *)cost += block_cost(node->blocks[0]);
}

/* Staged, each of a multiprocessor's few threads takes one element in each iteration, so the longer
 * those are, the more threads it needs to keep up with memory. */
static unsigned least_rows(const IrBlock *body) {
    enum { COST_PER_ROW = 8 };
    unsigned cost = 0;
    ir_walk(body, add_innermost_cost, &cost);
    unsigned rows = cost / COST_PER_ROW;
    return rows < 1 ? 1 : rows < WARP ? rows : WARP;
}

/* Iteration i reaches an array only within so many bytes from `array + i * step`. */
typedef struct {
    const IrNode *array; /* a parameter of the stage */
    Step step;
    const Type *unit; /* in which it can be copied */
    bool is_written;
} Window;
typedef VEC(Window) Windows;

/* The place among an `element`'s operands of the index that is the map's own; 0 if there is none.
 */
static size_t find_own_index(const Work *work, const IrNode *element) {
    for (size_t i = 1; i < element->args.count; i += 2)
        if (element->args.items[i] == work->axes.items[0]) return i;
    return 0;
}

typedef struct {
    const Work *work;
    Window window;
    bool is_unfit;
} Search;

static void note_use(void *context, IrNode *node) {
    Search *s = context;
    VEC_EACH (arg, node->args) {
        if (*arg != s->window.array) continue;
        size_t own = node->op == IR_ELEMENT ? find_own_index(s->work, node) : 0;
        s->is_unfit |= !own;
        if (own) s->window.step = (Step){true, (Wide)node->as.scale, node->args.items[own + 1]};
    }
}

static Windows find_windows(const Work *work) {
    Regions regions = find_regions(work->x.arena, work->stage.fn);
    Windows windows = {0};
    VEC_EACH (parameter, work->stage.fn->body->parameters) {
        const DeclaredRow *row = &work->stage.rows[(*parameter)->as.place.index];
        if (!row->bytes) continue;
        Search s = {work,
                    .window = {*parameter, .unit = row->unit,
                               .is_written = region_uses(&regions, *parameter) & USE_WRITTEN}};
        ir_walk(work->stage.fn->body, note_use, &s);
        if (s.window.step.is_known && !s.is_unfit) VEC_PUSH(work->x.arena, windows, s.window);
    }
    return windows;
}

static bool propose(const Work *work, Schedule *schedule) {
    if (!work->stage.rows || work->segments.inner || !is_optimising(work) ||
        !can_outlast_iteration(work))
        return false;
    Windows windows = find_windows(work);
    schedule->least_rows = least_rows(work->segments.map->blocks[0]);
    schedule->detail = arena_copy(work->x.arena, &windows, sizeof windows);
    return windows.count > 0;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    size_t count = ((const Windows *)schedule->detail)->count;
    return arena_printf(work->x.arena,
                        "the rows of %zu array%s go through shared memory, if %u or more fit there",
                        count, count == 1 ? "" : "s", schedule->least_rows);
}

/* A window's rows in shared memory. All but `window` are values of the plan. */
typedef struct {
    const Window *window;
    IrNode *bytes, *step;    /* of one row, and between two, in global memory */
    IrNode *start, *pitch;   /* in packets; a row that all iterations share has a pitch of 0 */
    IrNode *is_wide, *units; /* it is copied in packets, or else units; and how many a row has */
} Tile;

typedef struct {
    Emitter *e;
    VEC(Tile) tiles;
    IrNode *most_rows, *shared_bytes, *pays; /* in the plan */
    IrNode *memory, *first, *rows;           /* in the kernel: the block's */
} Staging;

/* A pitch is an odd number of packets, so that neighbouring threads use different banks. */
static Tile measure_tile(Staging *s, const Window *window) {
    Emitter *e = s->e;
    IrBuilder *b = e->plan;
    IrNode *packet = ir_int64(b, PACKET_BYTES), *zero = ir_int64(b, 0);
    Tile tile = {window, .step = step_in_plan(e, window->step)};
    tile.bytes = e->work->stage.rows[window->array->as.place.index].bytes;
    tile.pitch = ir_binary(b, IR_OR, ir_divide_up(b, tile.bytes, packet), ir_int64(b, 1));
    IrNode *bits = ir_binary(b, IR_OR, ir_bitcast(b, type_int64, in_plan(e, window->array)),
                             ir_binary(b, IR_OR, tile.step, tile.bytes));
    tile.is_wide = ir_binary(b, IR_EQ, ir_binary(b, IR_MOD, bits, packet), zero);
    IrNode *unit = ir_select(b, tile.is_wide, packet, ir_int64(b, (int64_t)window->unit->size));
    tile.units = ir_binary(b, IR_FLOORDIV, tile.bytes, unit);
    return tile;
}

static IrNode *rows_within(IrBuilder *b, int64_t bytes, IrNode *once, IrNode *each) {
    return ir_binary(b, IR_FLOORDIV, ir_binary(b, IR_SUB, ir_int64(b, bytes / PACKET_BYTES), once),
                     each);
}

static void choose_rows(Staging *s, unsigned least) {
    IrBuilder *b = s->e->plan;
    IrNode *zero = ir_int64(b, 0), *each = zero, *once = zero, *longest = zero;
    VEC_EACH (tile, s->tiles) {
        IrNode *moves = ir_binary(b, IR_NE, tile->step, zero);
        each = ir_binary(b, IR_ADD, each, ir_select(b, moves, tile->pitch, zero));
        once = ir_binary(b, IR_ADD, once, ir_select(b, moves, zero, tile->pitch));
        longest = ir_binary(b, IR_MAX, longest, ir_select(b, moves, tile->bytes, zero));
    }
    IrNode *usual = rows_within(b, USUAL_BYTES, once, each);
    IrNode *is_enough =
        ir_binary(b, IR_LE, ir_int64(b, least > ENOUGH_ROWS ? least : ENOUGH_ROWS), usual);
    IrNode *rows = ir_select(b, is_enough, usual, rows_within(b, LIMIT_SHARED_BYTES, once, each));
    s->most_rows = ir_binary(b, IR_MIN, rows, ir_int64(b, THREADS));
    s->pays = ir_binary(b, IR_AND, ir_binary(b, IR_LE, ir_int64(b, least), s->most_rows),
                        ir_binary(b, IR_LT, ir_int64(b, PACKET_BYTES), longest));
}

static void lay_out_tiles(Staging *s) {
    IrBuilder *b = s->e->plan;
    IrNode *zero = ir_int64(b, 0), *used = zero;
    VEC_EACH (tile, s->tiles) {
        IrNode *moves = ir_binary(b, IR_NE, tile->step, zero);
        IrNode *rows = ir_select(b, moves, s->most_rows, ir_int64(b, 1));
        tile->start = used;
        used = ir_binary(b, IR_ADD, used, ir_binary(b, IR_MUL, tile->pitch, rows));
        tile->pitch = ir_select(b, moves, tile->pitch, zero);
    }
    s->shared_bytes = ir_binary(b, IR_MUL, used, ir_int64(b, PACKET_BYTES));
}

static IrNode *staged_row(const Staging *s, const Tile *tile, IrNode *row) {
    IrBuilder *b = &s->e->rw.b;
    IrNode *packets = ir_binary(b, IR_ADD, small_in_kernel(s->e, tile->start),
                                ir_binary(b, IR_MUL, row, small_in_kernel(s->e, tile->pitch)));
    return ir_element(b, s->memory, PACKET_BYTES, IR_LIST(packets, ir_int64(b, 1)));
}

typedef struct {
    IrNode *from, *to;
} Move;

static Move move_of(const Staging *s, const Tile *tile, IrNode *unit, size_t bytes, bool inwards) {
    Emitter *e = s->e;
    IrBuilder *b = &e->rw.b;
    IrNode *units = small_in_kernel(s->e, tile->units),
           *row = ir_binary(b, IR_FLOORDIV, unit, units);
    IrNodes column =
        IR_LIST(ir_binary(b, IR_SUB, unit, ir_binary(b, IR_MUL, row, units)), ir_int64(b, 1));
    IrNode *step = step_in_kernel(&e->rw, tile->window->step);
    IrNode *start =
        ir_element(b, rewritten(&e->rw, tile->window->array), 1, IR_LIST(s->first, step));
    IrNode *global = ir_element(b, ir_element(b, start, 1, IR_LIST(row, step)), bytes, column),
           *shared = ir_element(b, staged_row(s, tile, row), bytes, column);
    return inwards ? (Move){global, shared} : (Move){shared, global};
}

/* In place of a unit past the end, a thread copies the last again: a test would put off its load.
 */
static void copy_units(const Staging *s, const Tile *tile, Packet packet, size_t in_flight,
                       bool inwards) {
    Emitter *e = s->e;
    IrBuilder *b = &e->rw.b;
    IrNode *zero = ir_int64(b, 0), *one = ir_int64(b, 1);
    IrNode *rows =
        ir_select(b, ir_binary(b, IR_EQ, small_in_kernel(s->e, tile->pitch), zero), one, s->rows);
    IrNode *total = ir_binary(b, IR_MUL, rows, small_in_kernel(s->e, tile->units));
    IrOpenFor copies = ir_begin_for(b,
                                    IR_LIST(emit_position(e, POSITION_THREAD, 0), total,
                                            ir_int64(b, THREADS * (int64_t)in_flight)),
                                    (IrNodes){0});
    copies.node->proved = HINT_ROLLED;
    Move moves[WIDE_COPIES_IN_FLIGHT];
    IrNodes words[WIDE_COPIES_IN_FLIGHT];
    for (size_t i = 0; i < in_flight; i++) {
        IrNode *unit = ir_binary(b, IR_ADD, copies.counter, ir_int64(b, THREADS * (int64_t)i));
        unit = ir_binary(b, IR_MIN, unit, ir_binary(b, IR_SUB, total, one));
        moves[i] = move_of(s, tile, unit, packet.count * packet.type->size, inwards);
        words[i] = load_words(b, packet, moves[i].from, 0);
    }
    for (size_t i = 0; i < in_flight; i++) store_words(b, moves[i].to, words[i]);
    ir_end_for(b, copies, (IrNodes){0});
}

static void copy_tiles(const Staging *s, bool inwards) {
    IrBuilder *b = &s->e->rw.b;
    VEC_EACH (tile, s->tiles) {
        if (!inwards && !tile->window->is_written) continue;
        IrOpenIf is_wide = ir_begin_if(b, in_kernel(s->e, tile->is_wide));
        copy_units(s, tile, (Packet){type_uint32, 4}, inwards ? WIDE_COPIES_IN_FLIGHT : 1, inwards);
        ir_else(b, is_wide);
        copy_units(s, tile, (Packet){type_integer(tile->window->unit->size, false), 1},
                   inwards ? NARROW_COPIES_IN_FLIGHT : 1, inwards);
        ir_end_if(b, is_wide);
    }
}

static const Tile *tile_of(const Staging *s, const IrNode *array) {
    VEC_EACH (tile, s->tiles)
        if (tile->window->array == array) return tile;
    return NULL;
}

/* The iteration is given its own row in place of the array. */
static bool start_from_row(IrRewriter *rw, const IrNode *node) {
    const Staging *s = rw->context;
    const Tile *tile = node->op == IR_ELEMENT ? tile_of(s, node->args.items[0]) : NULL;
    if (!tile) return false;
    IrNodes args = rewritten_list(rw, node->args);
    size_t own = find_own_index(s->e->work, node);
    args.items[own] = ir_zero(&rw->b, args.items[own]->type);
    rewrite_set(rw, node, ir_emit_like(&rw->b, node, args));
    return true;
}

/* When few threads have a row, successive blocks use different warps, and so different schedulers.
 * A thread that raises must go on to copy its share back. */
static void run_iteration(const Staging *s) {
    Emitter *e = s->e;
    IrBuilder *b = &e->rw.b;
    IrNode *turn = ir_binary(b, IR_MUL, emit_position(e, POSITION_BLOCK, 0), ir_int64(b, WARP));
    IrNode *row =
        ir_binary(b, IR_AND, ir_binary(b, IR_ADD, turn, emit_position(e, POSITION_THREAD, 0)),
                  ir_int64(b, THREADS - 1));
    IrOpenIf exists = ir_begin_if(b, ir_binary(b, IR_LT, row, s->rows));
    IrNodes free_values = {0}, args = {0};
    const IrFunc *iteration =
        outline_iteration(e->work, start_from_row, (void *)s, &free_values, 0);
    VEC_PUSH(b->arena, args, ir_binary(b, IR_ADD, s->first, row));
    VEC_EACH (value, free_values)
        VEC_PUSH(b->arena, args,
                 tile_of(s, *value) ? staged_row(s, tile_of(s, *value), row)
                                    : rewritten(&e->rw, *value));
    inline_call_at(b, spell_out_faults(b->arena, iteration), args);
    ir_end_if(b, exists);
}

static void emit_kernel(Staging *s) {
    Emitter *e = s->e;
    IrBuilder *b = &e->rw.b;
    IrNode *most = ir_binary(b, IR_MIN, small_in_kernel(s->e, s->most_rows), ir_int64(b, THREADS));
    IrNode *count = rewritten(&e->rw, e->work->segments.map->args.items[0]);
    s->memory = emit_shared_memory(e, 0);
    s->first = ir_binary(b, IR_MUL, emit_position(e, POSITION_BLOCK, 0), most);
    s->rows =
        ir_binary(b, IR_MAX, ir_binary(b, IR_MIN, most, ir_binary(b, IR_SUB, count, s->first)),
                  ir_int64(b, 0));
    copy_tiles(s, true);
    emit_barrier(e);
    run_iteration(s);
    bool writes = false;
    VEC_EACH (tile, s->tiles) writes |= tile->window->is_written;
    if (writes) emit_barrier(e);
    copy_tiles(s, false);
}

/* Few threads work on the rows, so each needs its loads early. */
static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    IrBuilder *plan = launcher->b;
    Staging s = {emitter_begin(work, launcher), .pays = NULL};
    VEC_EACH (window, *(const Windows *)schedule->detail)
        VEC_PUSH(plan->arena, s.tiles, measure_tile(&s, window));
    choose_rows(&s, schedule->least_rows);
    if (is_forced(work->scheduler->tuner, TUNE_ROWS)) s.pays = ir_bool(plan, true);
    IrOpenIf fits = ir_begin_if(plan, ir_binary(plan, IR_LT, ir_int64(plan, 0), s.most_rows));
    lay_out_tiles(&s);
    emit_kernel(&s);
    unsigned cost = block_cost(work->segments.map->blocks[0]);
    allow_registers(s.e, THREADS, cost <= COSTLIEST_LIGHT_BODY ? LIGHT_BLOCKS : 1);
    IrNode *blocks = ir_divide_up(plan, points_in_plan(s.e, work->axes), s.most_rows);
    Wishes wishes = {FORM_TUNED, tuned_variant(work), tuned_variant(work),
                     cost <= COSTLIEST_SHORT_BODY ? MOST_UNROLLING : 0, .shares_arrays = true};
    emitter_launch(s.e, (LaunchShape){blocks, NULL, THREADS, s.shared_bytes, .pays = s.pays},
                   wishes, true);
    ir_end_if(plan, fits);
}

const ScheduleKind rows_schedule = {TUNE_ROWS, false, propose, describe, emit};
