/* A scan, by teams (teams.h), in one pass. A team takes a *tile* of terms into shared memory, with
 * neighbouring members on neighbouring terms. There each member has a *run* of them. It adds that
 * up, learns from the others what comes before it, and leaves the running totals in its place:
 *
 *     runs          1 2 | 3 4 | 5 6 | 7 8
 *     totals          3 |   7 |  11 |  15
 *     before them     0 |   3 |  10 |  21       plus the total of the earlier tiles
 *
 * With many outputs, a team goes through all the tiles of one. Otherwise each tile is a part, which
 * looks back (look_back.h). */
#include "compiler/analysis/cost.h"
#include "compiler/schedule/look_back.h"

enum {
    LONGEST_RUN = 32,
    RUN_BYTES = 128,
    TERMS_IN_FLIGHT = 8,
    NARROW_TERM_BYTES = 8,
    BLOCKS_OF_NARROW_TERMS = 6, /* on a multiprocessor; wider terms need more registers */
    BLOCKS_OF_WIDE_TERMS = 3,
    ENOUGH_BLOCKS = 2048,
    FEW_TILES = 2,         /* which take less time than setting up a look-back */
    BLOCKS_FOR_A_TILE = 16 /* so many more blocks make up for one more tile in each */
};

/* A scan's block, on either side of its `prefix`. */
typedef struct {
    const IrNode *prefix;
    IrNodes before, after;
} Sides;

static Sides sides_of(const IrNode *scan) {
    IrNodes body = ir_parallel_body(scan);
    size_t at = 0;
    while (body.items[at]->op != IR_PREFIX) at++;
    return (Sides){body.items[at], {body.items, at, 0}, ir_slice(body, at + 1)};
}

static bool propose(const Work *work, Schedule *schedule) {
    const IrNode *inner = work->segments.inner;
    if (!inner || !ir_prefix_of(inner)) return false;
    choose_sharing(work, sides_of(inner).before, schedule);
    return true;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    return describe_sharing(work, schedule, "scan");
}

static size_t bytes_of_term(const IrNode *scan) {
    size_t bytes = 0;
    VEC_EACH (value, ir_identities(scan)) bytes += (*value)->type->size;
    return bytes;
}

/* It is part of the order of terms, so it follows from their types alone. */
static unsigned length_of_run(const IrNode *scan) {
    unsigned length = LONGEST_RUN;
    while (length > 1 && length * bytes_of_term(scan) > RUN_BYTES) length /= 2;
    return length;
}

static Sharing plan_tiles(Emitter *e, const Schedule *schedule) {
    const IrNode *scan = e->work->segments.inner;
    IrBuilder *b = e->plan;
    Sharing s = plan_teams(e, schedule);
    IrNode *terms = points_in_plan(e, ir_indices(scan)), *blocks = shape_of(e, &s).blocks;
    IrNode *tile = ir_binary(b, IR_SHL, ir_int64(b, length_of_run(scan)),
                             ir_cast(b, type_uint32, s.team_bits));
    IrNode *tiles = ir_divide_up(b, terms, tile);
    IrNode *few =
        ir_binary(b, IR_ADD, ir_binary(b, IR_FLOORDIV, blocks, ir_int64(b, BLOCKS_FOR_A_TILE)),
                  ir_int64(b, FEW_TILES));
    IrNode *is_whole = ir_binary(b, IR_OR, ir_binary(b, IR_LE, tiles, few),
                                 ir_binary(b, IR_LE, ir_int64(b, ENOUGH_BLOCKS), blocks));
    s.parts = ir_select(b, is_whole, ir_int64(b, 1), tiles);
    s.span = ir_select(b, is_whole, terms, tile);
    s.partials = plan_look_back(e, &s);
    return s;
}

typedef struct {
    const Member *m;
    Sides sides;
    unsigned run;
    IrNodes slots; /* in shared memory: for each value, a run for each thread */
    IrNode *part;
    IrNode *first, *count; /* of its terms */
} Tile;

/* One slot of padding after each run keeps them in different banks. */
static IrNode *slot_of(const Tile *t, size_t value, IrNode *member, IrNode *place_in_run) {
    IrBuilder *b = &t->m->e->rw.b;
    return ir_element(b, t->slots.items[value], t->m->identities.items[value]->type->size,
                      IR_LIST(thread_of_member(t->m, member), ir_integer(b, type_int32, t->run + 1),
                              ir_cast(b, type_int32, place_in_run), ir_integer(b, type_int32, 1)));
}

typedef struct {
    IrNode *member, *place;
} Slot;

static Slot slot_of_term(const Tile *t, IrNode *place_in_tile) {
    IrBuilder *b = &t->m->e->rw.b;
    return (Slot){
        ir_binary(b, IR_SHR, place_in_tile, ir_integer(b, type_uint32, __builtin_ctz(t->run))),
        ir_binary(b, IR_AND, place_in_tile, ir_int64(b, t->run - 1))};
}

static void store_slot(const Tile *t, Slot slot, IrNodes values) {
    for (size_t i = 0; i < values.count; i++)
        ir_store(&t->m->e->rw.b, slot_of(t, i, slot.member, slot.place), values.items[i],
                 values.items[i]->type->size);
}

static IrNodes load_slot(const Tile *t, Slot slot) {
    IrBuilder *b = &t->m->e->rw.b;
    IrNodes values = {0};
    VEC_EACH (model, t->m->identities)
        VEC_PUSH(b->arena, values,
                 ir_load(b, (*model)->type, slot_of(t, values.count, slot.member, slot.place),
                         (*model)->type->size));
    return values;
}

static void enter_term(const Tile *t, IrNode *place) {
    IrRewriter *rw = &t->m->e->rw;
    rewrite_set(rw, ir_indices(t->m->e->work->segments.inner).items[0],
                ir_binary(&rw->b, IR_ADD, t->first, place));
    rewrite_nodes(rw, t->sides.before);
}

/* All but the first place of a batch may lie past the end. */
static IrOpenFor begin_batches(const Member *m, IrNode *count, unsigned batch) {
    IrBuilder *b = &m->e->rw.b;
    IrNode *step = ir_binary(b, IR_MUL, m->members, ir_int64(b, batch));
    IrOpenFor loop = ir_begin_for(b, IR_LIST(m->member, count, step), (IrNodes){0});
    loop.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    return loop;
}

static unsigned longest_batch(const Tile *t) {
    return t->run < TERMS_IN_FLIGHT ? t->run : TERMS_IN_FLIGHT;
}

static unsigned batch_of(const Tile *t, IrNodes nodes) {
    if (!is_optimising(t->m->e->work)) return 1;
    return affordable_copies(block_cost(&(IrBlock){.nodes = nodes}) / 2, longest_batch(t));
}

/* Past the end it takes the last term again, since a branch would put off the load. */
static void load_tile(const Tile *t) {
    IrRewriter *rw = &t->m->e->rw;
    IrBuilder *b = &rw->b;
    unsigned batch = batch_of(t, t->sides.before);
    IrOpenFor loop = begin_batches(t->m, t->count, batch);
    IrNode *last = ir_binary(b, IR_SUB, t->count, ir_int64(b, 1));
    IrNodes terms[TERMS_IN_FLIGHT];
    for (unsigned i = 0; i < batch; i++) {
        enter_term(t, ir_binary(b, IR_MIN, place_in_batch(t->m, loop, i), last));
        terms[i] = rewritten_list(rw, t->sides.prefix->args);
    }
    for (unsigned i = 0; i < batch; i++)
        store_slot(t, slot_of_term(t, place_in_batch(t->m, loop, i)), terms[i]);
    ir_end_for(b, loop, (IrNodes){0});
}

static void deliver_tile(const Tile *t) {
    IrRewriter *rw = &t->m->e->rw;
    IrBuilder *b = &rw->b;
    unsigned batch = batch_of(t, ir_parallel_body(t->m->e->work->segments.inner));
    IrOpenFor loop =
        begin_batches(t->m, ir_select(b, t->m->exists, t->count, ir_int64(b, 0)), batch);
    IrNodes totals[TERMS_IN_FLIGHT];
    for (unsigned i = 0; i < batch; i++)
        totals[i] = load_slot(t, slot_of_term(t, place_in_batch(t->m, loop, i)));
    for (unsigned i = 0; i < batch; i++) {
        IrNode *place = place_in_batch(t->m, loop, i);
        IrOpenIf exists = ir_begin_if(b, ir_binary(b, IR_LT, place, t->count));
        enter_term(t, place);
        rewrite_set_list(rw, t->sides.prefix->results, totals[i]);
        rewrite_nodes(rw, t->sides.after);
        ir_end_if(b, exists);
    }
    ir_end_for(b, loop, (IrNodes){0});
}

/* Combines the member's run with `so_far`, and may leave each running total in its term's place.
 * Slots past the end hold anything, which affects only those after them. */
static IrNodes add_up_run(const Tile *t, IrNodes so_far, bool leaves_totals) {
    IrBuilder *b = &t->m->e->rw.b;
    IrNode *zero = ir_int64(b, 0), *run = ir_int64(b, t->run),
           *batch = ir_int64(b, longest_batch(t));
    IrNode *left = ir_binary(b, IR_SUB, t->count, ir_binary(b, IR_MUL, t->m->member, run));
    IrOpenFor first =
        ir_begin_for(b, IR_LIST(zero, ir_binary(b, IR_MIN, left, run), batch), so_far);
    first.node->proved = HINT_ROLLED;
    IrOpenFor term = ir_begin_for(b, IR_LIST(zero, batch, ir_int64(b, 1)), first.carried);
    Slot slot = {t->m->member, ir_binary(b, IR_ADD, first.counter, term.counter)};
    so_far = combine(t->m, term.carried, load_slot(t, slot));
    if (leaves_totals) store_slot(t, slot, so_far);
    return ir_end_for(b, first, ir_end_for(b, term, so_far));
}

/* Returns what the tile carries on to the next. */
static IrNodes scan_tile(const Tile *t, IrNodes carried) {
    const Member *m = t->m;
    IrBuilder *b = &m->e->rw.b;
    IrNode *one = ir_int64(b, 1);
    load_tile(t);
    emit_barrier(m->e);
    TeamTotals totals = scan_team(m, add_up_run(t, m->identities, false));
    IrOpenIf has_parts =
        ir_begin_if(b, ir_binary(b, IR_LT, one, in_kernel(m->e, m->sharing->parts)));
    ir_else_with(b, has_parts, look_back(m, t->part, totals.all));
    carried = ir_end_if_with(b, has_parts, carried);
    IrNodes so_far = add_up_run(t, combine(m, carried, totals.earlier), true);
    carried = share_from(m, so_far, ir_binary(b, IR_SUB, m->members, one));
    deliver_tile(t);
    return carried;
}

static void scan_part(Tile *t) {
    Emitter *e = t->m->e;
    IrBuilder *b = &e->rw.b;
    IrNode *span = in_kernel(e, t->m->sharing->span), *start = ir_binary(b, IR_MUL, t->part, span);
    IrNode *terms = rewritten(&e->rw, e->work->segments.inner->args.items[0]);
    IrNode *end = ir_binary(b, IR_MIN, ir_binary(b, IR_ADD, start, span), terms);
    IrNode *length = ir_binary(b, IR_MUL, t->m->members, ir_int64(b, t->run));
    IrOpenFor tiles = ir_begin_for(b, IR_LIST(start, end, length), t->m->identities);
    tiles.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    t->first = tiles.counter;
    t->count = ir_assume(b, ir_binary(b, IR_MIN, ir_binary(b, IR_SUB, end, t->first), length), 1,
                         THREADS_IN_BLOCK * LONGEST_RUN);
    ir_end_for(b, tiles, scan_tile(t, tiles.carried));
}

/* The grid has one axis, along which earlier parts come first. */
static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    const IrNode *scan = work->segments.inner;
    Emitter *e = emitter_begin(work, launcher);
    IrBuilder *b = &e->rw.b;
    Sharing sharing = plan_tiles(e, schedule);
    IrNode *blocks = shape_of(e, &sharing).blocks;
    IrNode *in_part = in_kernel(e, ir_cast(e->plan, type_uint32, blocks));
    IrNode *block = ir_cast(b, type_uint32, emit_position(e, POSITION_BLOCK, 0));
    Member m =
        begin_member_of(e, &sharing, ir_cast(b, type_int64, ir_binary(b, IR_MOD, block, in_part)));
    Tile tile = {&m, sides_of(scan), length_of_run(scan),
                 .part = ir_cast(b, type_int64, ir_binary(b, IR_FLOORDIV, block, in_part))};
    VEC_EACH (value, m.identities)
        VEC_PUSH(b->arena, tile.slots,
                 emit_shared_memory(e, THREADS_IN_BLOCK * (tile.run + 1) * (*value)->type->size));
    scan_part(&tile);
    bool is_narrow = bytes_of_term(scan) <= NARROW_TERM_BYTES;
    allow_registers(e, THREADS_IN_BLOCK, is_narrow ? BLOCKS_OF_NARROW_TERMS : BLOCKS_OF_WIDE_TERMS);
    LaunchShape shape = {ir_binary(e->plan, IR_MUL, blocks, sharing.parts),
                         .threads = THREADS_IN_BLOCK};
    emitter_launch(e, shape, (Wishes){.forms = FORM_PLAIN}, true);
}

const ScheduleKind scan_schedule = {TUNE_PARALLEL, true, propose, describe, emit};
