/* A scan, by teams (teams.h). A team goes through its part a *tile* at a time, one packet for each
 * member. Members first add up their own packets, then pass those totals on in doubling steps, and
 * so each learns what comes before its packet:
 *
 *     packets       1 2 | 3 4 | 5 6 | 7 8
 *     totals          3 |   7 |  11 |  15
 *     before them     0 |   3 |  10 |  21       plus what the earlier tiles carry
 *
 * Where an output has several parts, a first launch leaves the total of each. */
#include "compiler/schedule/teams.h"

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

static void total_parts(const Work *work, const Schedule *schedule, Launcher *launcher,
                        const Sharing *sharing) {
    IrBuilder *plan = launcher->b;
    IrOpenIf has_parts =
        ir_begin_if(plan, ir_binary(plan, IR_LT, ir_int64(plan, 1), sharing->parts));
    Sides sides = sides_of(work->segments.inner);
    Emitter *e = emitter_begin(work, launcher);
    IrBuilder *b = &e->rw.b;
    Member m = begin_member(e, sharing);
    IrNodes total =
        join_team(&m, combine_own_terms(&m, schedule, sides.before, sides.prefix->args));
    IrOpenIf leads = ir_begin_if(
        b, ir_binary(b, IR_AND, m.exists, ir_binary(b, IR_EQ, m.member, ir_int64(b, 0))));
    store_partial(&m, total);
    ir_end_if(b, leads);
    emitter_launch(e, shape_of(e, sharing), (Wishes){.forms = FORM_PLAIN}, false);
    ir_end_if(plan, has_parts);
}

/* What `member` has, for all its team. */
static IrNodes share_from(const Member *m, IrNodes own, IrNode *member) {
    emit_barrier(m->e);
    store_own_cell(m, own);
    emit_barrier(m->e);
    return load_cell_of(m, member);
}

static IrNodes choose(IrBuilder *b, IrNode *condition, IrNodes if_true, IrNodes if_false) {
    IrNodes chosen = {0};
    for (size_t i = 0; i < if_true.count; i++)
        VEC_PUSH(b->arena, chosen, ir_select(b, condition, if_true.items[i], if_false.items[i]));
    return chosen;
}

/* What the member that is `gap` earlier has, or the identities if there is none. */
static IrNodes from_earlier(const Member *m, IrNodes own, IrNode *gap) {
    IrBuilder *b = &m->e->rw.b;
    IrNode *earlier = ir_binary(b, IR_SUB, m->member, gap), *zero = ir_int64(b, 0);
    IrNodes theirs = share_from(m, own, ir_binary(b, IR_MAX, earlier, zero));
    return choose(b, ir_binary(b, IR_LE, zero, earlier), theirs, m->identities);
}

static IrNodes totals_before(const Member *m, IrNodes own) {
    IrBuilder *b = &m->e->rw.b;
    IrNode *one = ir_int64(b, 1);
    IrNode *levels = in_kernel(m->e, m->sharing->team_bits);
    IrOpenFor level = ir_begin_for(b, IR_LIST(ir_int64(b, 0), levels, one), own);
    level.node->proved = HINT_ROLLED;
    IrNode *gap = ir_binary(b, IR_SHL, one, ir_cast(b, type_uint32, level.counter));
    IrNodes so_far =
        ir_end_for(b, level, combine(m, from_earlier(m, level.carried, gap), level.carried));
    return from_earlier(m, so_far, one);
}

typedef struct {
    const Member *m;
    Sides sides;
    unsigned packet;
    IrNode *first, *end; /* of this member's packet, and of the part */
} Tile;

/* Past the end it takes the last term again, since a branch would put off the load. */
static IrNode *enter_term(const Tile *t, unsigned place) {
    IrRewriter *rw = &t->m->e->rw;
    IrBuilder *b = &rw->b;
    IrNode *term = ir_binary(b, IR_ADD, t->first, ir_int64(b, place));
    rewrite_set(rw, ir_indices(t->m->e->work->segments.inner).items[0],
                ir_binary(b, IR_MIN, term, ir_binary(b, IR_SUB, t->end, ir_int64(b, 1))));
    rewrite_nodes(rw, t->sides.before);
    return ir_binary(b, IR_LT, term, t->end);
}

/* Returns what the tile carries on to the next. */
static IrNodes scan_tile(const Tile *t, IrNodes carried) {
    const Member *m = t->m;
    IrRewriter *rw = &m->e->rw;
    IrBuilder *b = &rw->b;
    IrNodes *terms = ARENA_ARRAY(b->arena, IrNodes, t->packet), total = {0};
    for (unsigned i = 0; i < t->packet; i++) {
        IrNode *exists = enter_term(t, i);
        terms[i] = choose(b, exists, rewritten_list(rw, t->sides.prefix->args), m->identities);
        total = i ? combine(m, total, terms[i]) : terms[i];
    }
    IrNodes so_far = combine(m, carried, totals_before(m, total));
    for (unsigned i = 0; i < t->packet; i++) {
        IrNode *exists = enter_term(t, i);
        so_far = combine(m, so_far, terms[i]);
        rewrite_set_list(rw, t->sides.prefix->results, so_far);
        IrOpenIf stores = ir_begin_if(b, ir_binary(b, IR_AND, exists, m->exists));
        rewrite_nodes(rw, t->sides.after);
        ir_end_if(b, stores);
    }
    return share_from(m, so_far, ir_binary(b, IR_SUB, m->members, ir_int64(b, 1)));
}

static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    Emitter *e = emitter_begin(work, launcher);
    IrBuilder *b = &e->rw.b;
    Sharing sharing = plan_sharing(e, schedule);
    total_parts(work, schedule, launcher, &sharing);
    Member m = begin_member(e, &sharing);
    Part part = own_part(&m);
    IrNodes earlier =
        join_team(&m, combine_partials(&m, &sharing, emit_position(e, POSITION_BLOCK, 1)));
    IrNode *packet = ir_int64(b, schedule->packet);
    IrOpenFor tiles =
        ir_begin_for(b, IR_LIST(part.start, part.end, ir_binary(b, IR_MUL, m.members, packet)),
                     share_from(&m, earlier, ir_int64(b, 0)));
    tiles.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    Tile tile = {&m, sides_of(work->segments.inner), schedule->packet,
                 ir_binary(b, IR_ADD, tiles.counter, ir_binary(b, IR_MUL, m.member, packet)),
                 part.end};
    ir_end_for(b, tiles, scan_tile(&tile, tiles.carried));
    emitter_launch(e, shape_of(e, &sharing), (Wishes){.forms = FORM_PLAIN}, true);
}

const ScheduleKind scan_schedule = {TUNE_PARALLEL, true, propose, describe, emit};
