/* A *chain* is a loop that must run in order and may be very long, in a map that may have few
 * points at work. One thread would spend its time waiting for loads. So each point gets a warp,
 * which goes through the loop a tile at a time:
 *
 *     all lanes         compute the early values (iteration.h) of the tile, into shared memory
 *     the first lane    runs the rest of each iteration */
#include "compiler/analysis/cost.h"
#include "compiler/analysis/iteration.h"
#include "compiler/analysis/segments.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/warps.h"
#include "compiler/schedule/emitter.h"

enum {
    WARPS = 4,
    TILE_BYTES = 4096,
    MOST_FOR_A_LANE = 8,
    MOST_STAGED_BYTES = 256,
    FEW_POINTS = 1 << 16,
};

typedef struct {
    const IrNode *loop;
    IrNodes before, after; /* the loop, in the map */
    IrNodes early, late;   /* its body */
    IrNodes staged;        /* the early values that the late code uses */
    unsigned for_a_lane;   /* iterations of a tile */
} Chain;

static bool can_be_repeated(const IrNode *node) {
    return is_light(node) || is_local_access(node);
}

static size_t split_body(Arena *arena, Chain *c) {
    Map early = find_early_operations(arena, c->loop), staged = {0};
    IrNodes body = c->loop->blocks[0]->nodes;
    size_t bytes = 0;
    body.count--;
    VEC_EACH (node, body) {
        if (map_get(&early, *node)) {
            VEC_PUSH(arena, c->early, *node);
            continue;
        }
        VEC_PUSH(arena, c->late, *node);
        IrNodes used = free_values_of(arena, IR_LIST(*node), *node);
        VEC_EACH (value, used) {
            if (!map_get(&early, ir_definer(*value)) || map_get(&staged, *value)) continue;
            map_put(arena, &staged, *value, *value);
            VEC_PUSH(arena, c->staged, *value);
            bytes += (*value)->type->size;
        }
    }
    return bytes;
}

static bool propose(const Work *work, Schedule *schedule) {
    IrNodes body = ir_parallel_body(work->segments.map);
    size_t at = 0;
    while (at < body.count && can_be_repeated(body.items[at])) at++;
    const IrNode *loop = at < body.count ? body.items[at] : NULL;
    if (!loop || loop->op != IR_FOR || !(loop->proved & HINT_CHAIN) || loop->jumps.count != 1 ||
        loop->results.count || !is_optimising(work) || !is_for_this_target(work, TUNE_SCATTERS))
        return false;
    Chain c = {loop, {body.items, at, 0}, ir_slice(body, at + 1), .for_a_lane = MOST_FOR_A_LANE};
    size_t bytes = split_body(work->x.arena, &c);
    while (c.for_a_lane > 1 && bytes * WARP * c.for_a_lane > TILE_BYTES) c.for_a_lane /= 2;
    schedule->detail = arena_copy(work->x.arena, &c, sizeof c);
    return bytes && bytes <= MOST_STAGED_BYTES;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    (void)work;
    (void)schedule;
    return "a warp loads ahead for each thread that makes updates in order";
}

typedef struct {
    Emitter *e;
    const Chain *chain;
    IrNode *warp, *lane; /* int32 */
    IrNodes tiles;       /* in shared memory: one for each staged value */
} Relay;

static IrNode *place_in_tile(const Relay *r, size_t value, IrNode *place) {
    IrBuilder *b = &r->e->rw.b;
    IrNode *length = ir_integer(b, type_int32, WARP * r->chain->for_a_lane);
    return ir_element(b, r->tiles.items[value], r->chain->staged.items[value]->type->size,
                      IR_LIST(r->warp, length, place, ir_integer(b, type_int32, 1)));
}

static void set_counter(const Relay *r, IrNode *first, IrNode *place) {
    IrBuilder *b = &r->e->rw.b;
    rewrite_set(&r->e->rw, ir_counter(r->chain->loop),
                ir_binary(b, IR_ADD, first, ir_cast(b, first->type, place)));
}

/* Past the end it takes the last iteration again, since a branch would put off the loads. */
static void stage_tile(const Relay *r, IrNode *first, IrNode *count) {
    IrRewriter *rw = &r->e->rw;
    IrBuilder *b = &rw->b;
    const Chain *c = r->chain;
    IrNode *last = ir_binary(b, IR_SUB, count, ir_integer(b, type_int32, 1));
    IrNode *places[MOST_FOR_A_LANE];
    IrNodes values[MOST_FOR_A_LANE];
    for (unsigned i = 0; i < c->for_a_lane; i++) {
        places[i] = ir_binary(b, IR_ADD, r->lane, ir_integer(b, type_int32, WARP * i));
        set_counter(r, first, ir_binary(b, IR_MIN, places[i], last));
        rewrite_nodes(rw, c->early);
        values[i] = rewritten_list(rw, c->staged);
    }
    emit_warp_barrier(b);
    for (unsigned i = 0; i < c->for_a_lane; i++)
        for (size_t v = 0; v < c->staged.count; v++)
            ir_store(b, place_in_tile(r, v, places[i]), values[i].items[v],
                     values[i].items[v]->type->size);
    emit_warp_barrier(b);
}

static IrNodes load_staged(const Relay *r, IrNode *place) {
    IrBuilder *b = &r->e->rw.b;
    IrNodes values = {0};
    VEC_EACH (value, r->chain->staged)
        VEC_PUSH(b->arena, values,
                 ir_load(b, (*value)->type, place_in_tile(r, values.count, place),
                         (*value)->type->size));
    return values;
}

/* The iterations at the places from `start` to `end` of the tile. A whole batch of them loads
 * before any runs, so that only the chain itself is waited for. */
static void run_places(const Relay *r, IrNode *first, IrNode *start, IrNode *end, unsigned batch) {
    IrRewriter *rw = &r->e->rw;
    IrBuilder *b = &rw->b;
    IrOpenFor loop =
        ir_begin_for(b, IR_LIST(start, end, ir_integer(b, type_int32, batch)), (IrNodes){0});
    loop.node->proved = HINT_ROLLED;
    IrNode *places[MOST_FOR_A_LANE];
    IrNodes values[MOST_FOR_A_LANE];
    for (unsigned i = 0; i < batch; i++) {
        places[i] = ir_binary(b, IR_ADD, loop.counter, ir_integer(b, type_int32, i));
        values[i] = load_staged(r, places[i]);
    }
    for (unsigned i = 0; i < batch; i++) {
        set_counter(r, first, places[i]);
        rewrite_set_list(rw, r->chain->staged, values[i]);
        rewrite_nodes(rw, r->chain->late);
    }
    ir_end_for(b, loop, (IrNodes){0});
}

static void run_tile(const Relay *r, IrNode *first, IrNode *count) {
    IrBuilder *b = &r->e->rw.b;
    unsigned batch = affordable_copies(block_cost(&(IrBlock){.nodes = r->chain->late}) / 2,
                                       r->chain->for_a_lane);
    IrNode *whole = ir_binary(b, IR_AND, count, ir_integer(b, type_int32, -(Wide)batch));
    run_places(r, first, ir_zero(b, type_int32), whole, batch);
    if (batch > 1) run_places(r, first, whole, count, 1);
}

static void run_point(const Relay *r) {
    IrRewriter *rw = &r->e->rw;
    IrBuilder *b = &rw->b;
    rewrite_nodes(rw, r->chain->before);
    IrNodes bounds = rewritten_list(rw, r->chain->loop->args);
    IrNode *length = ir_integer(b, bounds.items[0]->type, WARP * r->chain->for_a_lane);
    IrNode *leads = ir_binary(b, IR_EQ, r->lane, ir_zero(b, type_int32));
    IrOpenFor tile =
        ir_begin_for(b, IR_LIST(bounds.items[0], bounds.items[1], length), (IrNodes){0});
    tile.node->proved = HINT_ROLLED;
    IrNode *left = ir_binary(b, IR_SUB, bounds.items[1], tile.counter);
    IrNode *count = ir_cast(b, type_int32, ir_binary(b, IR_MIN, left, length));
    stage_tile(r, tile.counter, count);
    IrOpenIf first_lane = ir_begin_if(b, leads);
    run_tile(r, tile.counter, count);
    ir_end_if(b, first_lane);
    ir_end_for(b, tile, (IrNodes){0});
    first_lane = ir_begin_if(b, leads);
    rewrite_nodes(rw, r->chain->after);
    ir_end_if(b, first_lane);
}

/* Many wide rows fill warps as they are, with each lane in a column of its own. */
static IrNode *pays(Emitter *e, IrNode *points) {
    IrBuilder *b = e->plan;
    IrNode *width = points_in_plan(e, ir_slice(ir_indices(e->work->segments.map), 1));
    return ir_binary(b, IR_OR, ir_binary(b, IR_LT, width, ir_int64(b, WARP)),
                     ir_binary(b, IR_LE, points, ir_int64(b, FEW_POINTS)));
}

static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    Emitter *e = emitter_begin(work, launcher);
    IrBuilder *b = &e->rw.b;
    IrNode *thread = ir_position(b, POSITION_THREAD, 0), *points = points_in_plan(e, work->axes);
    Relay r = {e, schedule->detail,
               ir_binary(b, IR_FLOORDIV, thread, ir_integer(b, type_int32, WARP)),
               .lane = emit_lane(b)};
    VEC_EACH (value, r.chain->staged)
        VEC_PUSH(b->arena, r.tiles,
                 emit_shared_memory(e, (*value)->type->size * WARPS * WARP * r.chain->for_a_lane));
    IrNode *point = ir_binary(b, IR_FLOORDIV, emit_thread_number(e), ir_int64(b, WARP));
    IrOpenIf exists = ir_begin_if(b, ir_binary(b, IR_LT, point, in_kernel(e, points)));
    set_indices(e, work->axes, point);
    run_point(&r);
    ir_end_if(b, exists);
    LaunchShape shape = {ir_divide_up(e->plan, points, ir_int64(e->plan, WARPS)),
                         .threads = WARPS * WARP, .pays = pays(e, points)};
    emitter_launch(e, shape, (Wishes){.forms = FORM_PLAIN}, true);
}

const ScheduleKind chains_schedule = {TUNE_SCATTERS, false, propose, describe, emit};
