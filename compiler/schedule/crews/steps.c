/* A step's points go round the crew. With several axes, a thread keeps its place along the one
 * where accesses are adjacent, and walks down the rest. Points that hold steps of their own go
 * round teams instead. */
#include "compiler/analysis/cost.h"
#include "compiler/analysis/iteration.h"
#include "compiler/ir/origins.h"
#include "compiler/schedule/crews/crew.h"

enum {
    TERMS_FOR_EACH_THREAD = 4, /* of a reduce, before more threads are worth their joining */
    WIDEST_TEAM_BITS = 5,
    GUESSED_TERMS = 256,
};

/* Those who share some points: a power of two of threads or teams, and which this is. */
typedef struct {
    IrNode *place, *count;
} Share;

typedef struct {
    const Gang *gang;
    const IrNode *step;
    IrNodes axes;       /* the last one has adjacent accesses */
    Crew *team;         /* that runs each point; or NULL for a thread */
    IrNodes loads;      /* that start each point, and are started for several together */
    unsigned in_flight; /* how many */
} Walk;

enum { MOST_IN_FLIGHT = 8 };

static IrNodes leading_loads(Arena *arena, const IrNode *step) {
    IrNodes loads = {0};
    VEC_EACH (node, ir_block_repeats(step->blocks[0]) ? (IrNodes){0} : ir_parallel_body(step)) {
        if ((*node)->blocks[0] || (ir_effects(*node) & ~(unsigned)EFFECT_READS)) break;
        if ((*node)->op == IR_LOAD) VEC_PUSH(arena, loads, *node);
    }
    return loads;
}

static IrNode *points_of(const Gang *gang, const IrNode *op, IrNodes indices) {
    IrRewriter *rw = &gang->e->rw;
    IrBuilder *b = &rw->b;
    IrNode *points = ir_int64(b, 1);
    VEC_EACH (index, indices) {
        IrNode *extent = rewritten(rw, op->args.items[(*index)->as.place.index]);
        points = ir_binary(b, IR_MUL, points, ir_binary(b, IR_MAX, extent, ir_int64(b, 0)));
    }
    return points;
}

static IrNodes combined(const Walk *w, IrNodes so_far, IrNodes contribution) {
    IrBuilder *b = &w->gang->e->rw.b;
    return so_far.count ? ir_combine(b, ir_callee(w->step), so_far, contribution) : so_far;
}

static IrNodes start_loads(const Walk *w, IrNode *exists) {
    IrRewriter *rw = &w->gang->e->rw;
    IrNodes zeros = {0};
    VEC_EACH (load, w->loads) VEC_PUSH(rw->b.arena, zeros, ir_zero(&rw->b, (*load)->type));
    Solo *solo = begin_solo(w->gang, exists, zeros);
    rewrite_nodes(rw, slice_of(rw->b.arena, w->step, w->loads));
    return end_solo(solo, rewritten_list(rw, w->loads));
}

static IrNodes finish_point(const Walk *w, IrNode *exists, IrNodes loaded, IrNodes so_far) {
    IrRewriter *rw = &w->gang->e->rw;
    Solo *solo = begin_solo(w->gang, exists, so_far);
    size_t next = 0;
    VEC_EACH (node, ir_parallel_body(w->step)) {
        if (next < loaded.count && *node == w->loads.items[next])
            rewrite_set(rw, *node, loaded.items[next++]);
        else
            rewrite_block(rw, IR_BLOCK_OF(*node));
    }
    if (ir_is_terminated(rw->b.block)) return end_solo(solo, so_far);
    return end_solo(solo, combined(w, so_far, rewritten_list(rw, ir_contribution(w->step))));
}

/* Only the team's leader has the contribution. */
static IrNodes run_point_in_team(const Walk *w, IrNodes so_far) {
    IrBuilder *b = &w->gang->e->rw.b;
    Crew team = *w->team;
    IrNodes contribution = run_together(&team, ir_parallel_body(w->step),
                                        so_far.count ? ir_contribution(w->step) : so_far, so_far);
    if (!so_far.count || ir_is_terminated(b->block)) return so_far;
    IrOpenIf leads = ir_begin_if(b, is_leader(&team));
    ir_else_with(b, leads, combined(w, so_far, contribution));
    return ir_end_if_with(b, leads, so_far);
}

static IrOpenFor begin_round(IrBuilder *b, IrNode *first, IrNode *end, IrNode *step,
                             IrNodes so_far) {
    IrOpenFor loop = ir_begin_for(b, IR_LIST(first, end, step), so_far);
    loop.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    return loop;
}

static IrNodes walk_along(const Walk *w, IrNodes axes, Share share, IrNodes so_far) {
    Emitter *e = w->gang->e;
    IrBuilder *b = &e->rw.b;
    unsigned group = w->loads.count ? w->in_flight : 1;
    IrNode *end = points_of(w->gang, w->step, axes), *numbers[MOST_IN_FLIGHT],
           *exist[MOST_IN_FLIGHT];
    IrNodes loaded[MOST_IN_FLIGHT] = {0};
    IrOpenFor loop = begin_round(b, share.place, end,
                                 ir_binary(b, IR_MUL, share.count, ir_int64(b, group)), so_far);
    so_far = loop.carried;
    for (unsigned i = 0; i < group; i++) {
        numbers[i] = i ? ir_binary(b, IR_ADD, numbers[i - 1], share.count) : loop.counter;
        exist[i] = i ? ir_binary(b, IR_LT, numbers[i], end) : ir_bool(b, true);
        set_indices(e, axes, numbers[i]);
        if (group > 1) loaded[i] = start_loads(w, exist[i]);
    }
    for (unsigned i = 0; i < group; i++) {
        set_indices(e, axes, numbers[i]);
        so_far =
            w->team ? run_point_in_team(w, so_far) : finish_point(w, exist[i], loaded[i], so_far);
    }
    return ir_end_for(b, loop, so_far);
}

static IrNode *shifted_right(IrBuilder *b, IrNode *x, IrNode *bits) {
    return ir_binary(b, IR_SHR, x, ir_cast(b, type_uint32, bits));
}

static Share in_groups(IrBuilder *b, Share share, IrNode *bits) {
    IrNode *count = ir_binary(b, IR_MAX, shifted_right(b, share.count, bits), ir_int64(b, 1));
    return (Share){shifted_right(b, share.place, bits), count};
}

/* Gives the join of this thread's contributions. */
static IrNodes walk(const Walk *w, Share share) {
    Emitter *e = w->gang->e;
    IrBuilder *b = &e->rw.b;
    IrNodes so_far = rewritten_list(&e->rw, ir_identities(w->step));
    if (w->team) share = in_groups(b, share, emit_log2(b, w->team->members));
    if (w->axes.count == 1 || w->team) return walk_along(w, w->axes, share, so_far);
    IrNodes last = ir_slice(w->axes, w->axes.count - 1),
            rest = {w->axes.items, w->axes.count - 1, 0};
    IrNode *one = ir_int64(b, 1), *columns = points_of(w->gang, w->step, last);
    IrNode *covered = ir_binary(b, IR_MIN, columns, share.count);
    IrNode *bits = emit_log2(b, ir_binary(b, IR_SUB, ir_binary(b, IR_ADD, covered, covered), one));
    IrNode *width = emit_power_of_two(b, ir_assume(b, bits, 0, 17));
    IrNode *first = ir_binary(b, IR_AND, share.place, ir_binary(b, IR_SUB, width, one));
    IrOpenFor column = begin_round(b, first, columns, width, so_far);
    set_indices(e, last, column.counter);
    return ir_end_for(b, column, walk_along(w, rest, in_groups(b, share, bits), column.carried));
}

static IrNode *block_size(const Crew *crew) {
    return emit_position(crew->gang->e, POSITION_BLOCK_SIZE, 0);
}

static IrNode *clamped(IrBuilder *b, IrNode *x, IrNode *lowest, IrNode *highest) {
    return ir_binary(b, IR_MAX, ir_binary(b, IR_MIN, x, highest), lowest);
}

/* As wide as there are threads to spare; and where the inner step's accesses are adjacent, wide
 * enough for them to coalesce. */
static IrNode *team_bits(const Crew *crew, const Walk *w) {
    const Gang *gang = crew->gang;
    IrBuilder *b = &gang->e->rw.b;
    const IrNode *inner = first_step_in(gang->roles, ir_parallel_body(w->step));
    IrNode *terms = has_fixed_extents(w->step, inner) ? points_of(gang, inner, ir_indices(inner))
                                                      : ir_int64(b, GUESSED_TERMS);
    IrNode *threads = ir_binary(b, IR_MUL, crew->wanted_blocks, block_size(crew));
    IrNode *points = points_of(gang, w->step, w->axes), *one = ir_int64(b, 1);
    IrNode *twice = ir_binary(b, IR_SUB, ir_binary(b, IR_ADD, points, points), one);
    IrNode *bits = ir_binary(b, IR_SUB, emit_log2(b, threads), emit_log2(b, twice));
    if (is_adjacent_within(&gang->e->work->x, inner, VEC_LAST(w->axes))) {
        IrNode *busy = ir_binary(b, IR_FLOORDIV, terms, ir_int64(b, TERMS_FOR_EACH_THREAD));
        bits = ir_binary(b, IR_MAX, bits, emit_log2(b, busy));
    }
    bits = ir_binary(b, IR_MIN, bits, emit_log2(b, terms));
    return clamped(b, bits, ir_int64(b, 0), ir_int64(b, WIDEST_TEAM_BITS));
}

static Monoid monoid_of(const Walk *w) {
    return (Monoid){ir_callee(w->step), rewritten_list(&w->gang->e->rw, ir_identities(w->step))};
}

/* Each wanted block takes a part of the terms. If there is just one part and it writes nothing,
 * every block does it for itself, and none waits for another. */
static IrNodes reduce_in_grid(Crew *crew, const Walk *w) {
    IrBuilder *b = &crew->gang->e->rw.b;
    Monoid monoid = monoid_of(w);
    bool writes = ir_block_effects(w->step->blocks[0]) & EFFECTS_OBSERVABLE;
    IrNode *one = ir_int64(b, 1), *threads = block_size(crew), *parts = crew->wanted_blocks;
    if (!w->team) {
        IrNode *enough = ir_binary(b, IR_MUL, threads, ir_int64(b, TERMS_FOR_EACH_THREAD));
        IrNode *filled =
            shifted_right(b, points_of(w->gang, w->step, w->axes), emit_log2(b, enough));
        parts = ir_binary(b, IR_MIN, emit_power_of_two(b, emit_log2(b, filled)), parts);
    }
    IrNode *is_alone = ir_binary(b, IR_EQ, writes ? crew->wanted_blocks : parts, one);
    IrOpenFor part = begin_round(b, ir_select(b, is_alone, ir_int64(b, 0), crew->block), parts,
                                 crew->blocks, monoid.identities);
    IrNode *place = ir_binary(b, IR_ADD, ir_binary(b, IR_MUL, part.counter, threads),
                              emit_position(crew->gang->e, POSITION_THREAD, 0));
    IrNodes total =
        join_near(crew, monoid, walk(w, (Share){place, ir_binary(b, IR_MUL, parts, threads)}));
    IrOpenIf shares = ir_begin_if(b, ir_unary(b, IR_NOT, is_alone));
    leave_part(crew, part.counter, total);
    ir_end_if(b, shares);
    total = ir_end_for(b, part, total);

    Pending if_alone = writes ? (Pending){0} : crew->pending;
    IrOpenIf is_whole = ir_begin_if(b, is_alone);
    ir_else_with(b, is_whole, total);
    total = ir_end_if_with(b, is_whole, join_parts(crew, monoid, parts));
    crew->pending = if_alone;
    return total;
}

/* A team's reduce is the longest chain of loads, so it is worth copies even in a long loop. */
static unsigned points_in_flight(const Crew *crew, const IrNode *step) {
    if (!crew->lanes || !step->results.count || !is_optimising(crew->gang->e->work))
        return crew->gang->in_flight;
    return affordable_copies(4 * block_cost(step->blocks[0]), MOST_IN_FLIGHT);
}

void spread(Crew *crew, const IrNode *step) {
    const Gang *gang = crew->gang;
    IrRewriter *rw = &gang->e->rw;
    Walk w = {gang,
              step,
              adjacent_axis_last(&gang->e->work->x, step),
              NULL,
              leading_loads(rw->b.arena, step),
              points_in_flight(crew, step)};
    Crew team;
    if (!crew->lanes && holds_steps(gang->roles, ir_parallel_body(step))) {
        team = team_within(crew, team_bits(crew, &w));
        w.team = &team;
    }
    IrNodes results;
    if (step->results.count && !crew->lanes && !ir_is_integer(crew->blocks, 1)) {
        results = reduce_in_grid(crew, &w);
    } else {
        results = walk(&w, (Share){crew->member, crew->members});
        if (results.count) results = join_near(crew, monoid_of(&w), results);
    }
    rewrite_set_list(rw, step->results, results);
}
