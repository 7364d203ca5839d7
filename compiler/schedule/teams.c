#include "compiler/schedule/teams.h"

#include "compiler/analysis/cost.h"
#include "compiler/ir/warps.h"

static const Builtin team_bits = {"team_bits", .lowering = {LOWER_HOST, "pyk_team_bits", 0}};
static const Builtin part_packets = {"part_packets",
                                     .lowering = {LOWER_HOST, "pyk_part_packets", 0}};

enum {
    BLOCK_BITS = 8,
    TERMS_IN_PACKET = 4, /* part of the order of terms, so it is the same for all types */
    BYTES_IN_FLIGHT = 64,
    MOST_PACKETS = 8,
    GUESSED_TERMS = 256, /* where each output has its own number of them */
    PARTIALS_IN_FLIGHT = 8,
};
_Static_assert(1 << BLOCK_BITS == THREADS_IN_BLOCK, "a block is whole teams");

static void add_loaded_bytes(void *bytes, IrNode *node) {
    if (node->op == IR_LOAD) *(size_t *)bytes += node->type->size;
}

bool has_uniform_terms(const Work *work) {
    VEC_EACH (extent, ir_extents(work->segments.inner))
        if (!is_known_in_plan(*extent)) return false;
    return true;
}

void choose_sharing(const Work *work, IrNodes nodes, Schedule *schedule) {
    const IrNode *inner = work->segments.inner, *term = VEC_LAST(ir_indices(inner));
    const IrBlock *body = &(IrBlock){.nodes = nodes};
    int balance = compare_adjacency(&work->x, inner->blocks[0]->nodes, term, VEC_LAST(work->axes));
    schedule->lanes_along_terms = constant_iterations(work->segments.map) == 1 ||
                                  work->stage.layout ||
                                  balance > (has_uniform_terms(work) ? 0 : -1);
    bool is_plain = !(ir_block_effects(body) & EFFECTS_OBSERVABLE);
    schedule->packet = is_plain ? TERMS_IN_PACKET : 1;
    if (!is_plain || !is_optimising(work) || ir_block_has(body, IR_FOR) ||
        ir_block_has(body, IR_LOOP))
        return;
    size_t bytes = 0;
    ir_walk(body, add_loaded_bytes, &bytes);
    unsigned packets = MOST_PACKETS;
    while (packets > 1 && packets * TERMS_IN_PACKET * bytes > BYTES_IN_FLIGHT) packets /= 2;
    unsigned cost = block_cost(body) + operation_cost(inner);
    schedule->packets = affordable_copies(cost / 2, packets * TERMS_IN_PACKET) / TERMS_IN_PACKET;
}

const char *describe_sharing(const Work *work, const Schedule *schedule, const char *operation) {
    size_t rank = constant_iterations(work->segments.map) == 1 ? 0 : work->axes.count;
    return arena_printf(work->x.arena,
                        "this is one step, with %zu parallel ax%cs and a parallel %s, whose warps "
                        "lie along the %s",
                        rank, rank == 1 ? 'i' : 'e', operation,
                        schedule->lanes_along_terms ? "terms" : "results");
}

static IrNode *ask(Emitter *e, const Builtin *function, IrNodes args) {
    return ir_builtin(e->plan, function, type_int64, args);
}

/* Each value of a part's result takes the room of the widest. */
static size_t partial_bytes(const Work *work) {
    size_t widest = 1;
    VEC_EACH (value, ir_identities(work->segments.inner))
        if ((*value)->type->size > widest) widest = (*value)->type->size;
    return widest;
}

static IrNode *packets_in_plan(Emitter *e, const Schedule *schedule) {
    IrNode *terms = has_uniform_terms(e->work)
                        ? points_in_plan(e, ir_indices(e->work->segments.inner))
                        : ir_int64(e->plan, GUESSED_TERMS);
    return ir_binary(e->plan, IR_FLOORDIV, terms, ir_int64(e->plan, schedule->packet));
}

Sharing plan_teams(Emitter *e, const Schedule *schedule) {
    const Work *work = e->work;
    IrBuilder *b = e->plan;
    IrNode *zero = ir_int64(b, 0), *one = ir_int64(b, 1);
    Sharing s = {points_in_plan(e, work->axes), .span = zero, .parts = one,
                 .partials = ir_zero(b, type_address)};
    TermLayout layout = {s.outputs, schedule->lanes_along_terms ? one : s.outputs,
                         ir_bool(b, !schedule->lanes_along_terms)};
    if (work->stage.layout) layout = *work->stage.layout;
    s.team_bits =
        ask(e, &team_bits, IR_LIST(layout.outputs, packets_in_plan(e, schedule), layout.adjacent));
    s.shift = ir_select(b, layout.outputs_closer,
                        ir_binary(b, IR_SUB, ir_int64(b, BLOCK_BITS), s.team_bits), zero);
    return s;
}

Sharing plan_sharing(Emitter *e, const Schedule *schedule) {
    const Work *work = e->work;
    IrBuilder *b = e->plan;
    Sharing s = plan_teams(e, schedule);
    if (!has_uniform_terms(work)) return s;
    IrNode *one = ir_int64(b, 1), *packets = packets_in_plan(e, schedule);
    IrNode *outputs = work->stage.layout ? work->stage.layout->outputs : s.outputs;
    IrNode *each = ask(e, &part_packets, IR_LIST(outputs, packets, s.team_bits));
    s.span = ir_binary(b, IR_MUL, each, ir_int64(b, schedule->packet));
    s.parts = ir_binary(b, IR_MAX, ir_binary(b, IR_FLOORDIV, packets, each), one);
    int64_t values = (int64_t)ir_identities(work->segments.inner).count;
    IrNode *bytes = ir_binary(b, IR_MUL, ir_binary(b, IR_MUL, s.outputs, s.parts),
                              ir_int64(b, (int64_t)partial_bytes(work) * values));
    bytes = ir_select(b, ir_binary(b, IR_LT, one, s.parts), bytes, ir_int64(b, 0));
    s.partials = emit_scratch(b, bytes);
    return s;
}

Sharing plan_sharing_of_parts(Emitter *e, const Sharing *first) {
    IrNode *zero = ir_int64(e->plan, 0), *one = ir_int64(e->plan, 1);
    const TermLayout *layout = e->work->stage.layout;
    IrNodes sizes = IR_LIST(layout ? layout->outputs : first->outputs, first->parts, one);
    return (Sharing){first->outputs, ask(e, &team_bits, sizes), zero, zero, one, first->partials};
}

/* A number of the plan that is at most BLOCK_BITS, as a shift's count in the kernel. */
static IrNode *shift_count(Emitter *e, IrNode *bits) {
    IrNode *count =
        ir_cast(&e->rw.b, type_uint32, in_kernel(e, ir_cast(e->plan, type_uint8, bits)));
    return ir_binary(&e->rw.b, IR_AND, count,
                     ir_integer(&e->rw.b, type_uint32, 2 * BLOCK_BITS - 1));
}

static IrNode *low_bits(IrBuilder *b, IrNode *value, IrNode *power_of_two) {
    return ir_binary(b, IR_AND, value, ir_binary(b, IR_SUB, power_of_two, ir_int64(b, 1)));
}

/* The bits of threadIdx that do not hold the member hold the team. */
Member begin_member_of(Emitter *e, const Sharing *sharing, IrNode *block) {
    const Work *work = e->work;
    IrBuilder *b = &e->rw.b;
    IrNode *bits = shift_count(e, sharing->team_bits), *shift = shift_count(e, sharing->shift);
    IrNode *thread = emit_position(e, POSITION_THREAD, 0), *none = ir_zero(b, type_uint32);
    IrNode *teams = ir_binary(b, IR_SHR, ir_int64(b, THREADS_IN_BLOCK), bits);
    Member m = {e, sharing, .members = ir_binary(b, IR_SHL, ir_int64(b, 1), bits)};
    m.member = low_bits(b, ir_binary(b, IR_SHR, thread, shift), m.members);
    IrNode *team_shift = ir_select(b, ir_binary(b, IR_EQ, shift, none), bits, none);
    IrNode *team = low_bits(b, ir_binary(b, IR_SHR, thread, team_shift), teams);
    IrNode *output = ir_binary(b, IR_ADD, ir_binary(b, IR_MUL, block, teams), team);
    m.exists = ir_binary(b, IR_LT, output, in_kernel(e, sharing->outputs));
    m.output = ir_binary(b, IR_MIN, output,
                         ir_binary(b, IR_SUB, in_kernel(e, sharing->outputs), ir_int64(b, 1)));
    set_indices(e, work->axes, m.output);
    rewrite_nodes(&e->rw, work->segments.prologue);
    if (!work->segments.inner) return m;
    b->span = work->segments.inner->span;
    m.identities = rewritten_list(&e->rw, ir_identities(work->segments.inner));
    VEC_EACH (value, m.identities)
        VEC_PUSH(b->arena, m.cells, emit_shared_memory(e, THREADS_IN_BLOCK * (*value)->type->size));
    return m;
}

Member begin_member(Emitter *e, const Sharing *sharing) {
    return begin_member_of(e, sharing, emit_position(e, POSITION_BLOCK, 0));
}

IrOpenIf begin_if_leader(const Member *m) {
    IrBuilder *b = &m->e->rw.b;
    return ir_begin_if(
        b, ir_binary(b, IR_AND, m->exists, ir_binary(b, IR_EQ, m->member, ir_int64(b, 0))));
}

IrNode *place_in_batch(const Member *m, IrOpenFor batches, unsigned number) {
    IrBuilder *b = &m->e->rw.b;
    return ir_binary(b, IR_ADD, batches.counter,
                     ir_binary(b, IR_MUL, m->members, ir_int64(b, number)));
}

Part own_part(const Member *m) {
    Emitter *e = m->e;
    IrBuilder *b = &e->rw.b;
    IrNode *one = ir_int64(b, 1), *terms = one, *span = in_kernel(e, m->sharing->span);
    VEC_EACH (extent, ir_extents(e->work->segments.inner))
        terms = ir_binary(b, IR_MUL, terms,
                          ir_binary(b, IR_MAX, rewritten(&e->rw, *extent), ir_int64(b, 0)));
    IrNode *part = emit_position(e, POSITION_BLOCK, 1), *start = ir_binary(b, IR_MUL, part, span);
    IrNode *is_last = ir_binary(b, IR_EQ, ir_binary(b, IR_ADD, part, one),
                                emit_position(e, POSITION_GRID_SIZE, 1));
    IrNode *end = ir_select(b, is_last, terms, ir_binary(b, IR_ADD, start, span));
    return (Part){start, ir_binary(b, IR_MIN, end, terms)};
}

IrNodes combine(const Member *m, IrNodes first, IrNodes second) {
    return ir_combine(&m->e->rw.b, ir_callee(m->e->work->segments.inner), first, second);
}

IrNode *thread_of_member(const Member *m, IrNode *member) {
    IrBuilder *b = &m->e->rw.b;
    IrNode *further = ir_binary(b, IR_SHL, ir_binary(b, IR_SUB, member, m->member),
                                shift_count(m->e, m->sharing->shift));
    return ir_cast(b, type_int32,
                   ir_binary(b, IR_ADD, emit_position(m->e, POSITION_THREAD, 0), further));
}

static IrNode *cell_of(const Member *m, size_t value, IrNode *member) {
    IrBuilder *b = &m->e->rw.b;
    return ir_element(b, m->cells.items[value], m->identities.items[value]->type->size,
                      IR_LIST(thread_of_member(m, member), ir_integer(b, type_int32, 1)));
}

static void store_own_cell(const Member *m, IrNodes values) {
    for (size_t i = 0; i < values.count; i++)
        ir_store(&m->e->rw.b, cell_of(m, i, m->member), values.items[i],
                 values.items[i]->type->size);
}

static IrNodes load_cell_of(const Member *m, IrNode *member) {
    IrBuilder *b = &m->e->rw.b;
    IrNodes values = {0};
    VEC_EACH (model, m->identities)
        VEC_PUSH(
            b->arena, values,
            ir_load(b, (*model)->type, cell_of(m, values.count, member), (*model)->type->size));
    return values;
}

IrNodes share_from(const Member *m, IrNodes own, IrNode *member) {
    emit_barrier(m->e);
    store_own_cell(m, own);
    emit_barrier(m->e);
    return load_cell_of(m, member);
}

/* With the member whose number differs in the bit `gap`. */
static IrNodes exchange(const Member *m, IrNodes own, IrNode *gap) {
    IrBuilder *b = &m->e->rw.b;
    IrNode *partner = ir_binary(b, IR_XOR, m->member, gap);
    IrNode *distance = ir_binary(b, IR_SHL, gap, shift_count(m->e, m->sharing->shift));
    IrOpenIf is_in_warp = ir_begin_if(b, ir_binary(b, IR_LT, distance, ir_int64(b, WARP)));
    IrNode *lane = ir_binary(b, IR_XOR, emit_lane(b), ir_cast(b, type_int32, distance));
    IrNodes theirs = {0};
    VEC_EACH (value, own) VEC_PUSH(b->arena, theirs, emit_shuffle(b, *value, lane));
    ir_else_with(b, is_in_warp, theirs);
    return ir_end_if_with(b, is_in_warp, share_from(m, own, partner));
}

static IrNodes choose(IrBuilder *b, IrNode *condition, IrNodes if_true, IrNodes if_false) {
    IrNodes chosen = {0};
    for (size_t i = 0; i < if_true.count; i++)
        VEC_PUSH(b->arena, chosen, ir_select(b, condition, if_true.items[i], if_false.items[i]));
    return chosen;
}

/* A butterfly: at each level, neighbouring groups of members swap their totals and become one. */
TeamTotals scan_team(const Member *m, IrNodes own) {
    IrBuilder *b = &m->e->rw.b;
    IrNode *zero = ir_int64(b, 0), *one = ir_int64(b, 1);
    IrNode *levels = ir_cast(b, type_int64, shift_count(m->e, m->sharing->team_bits));
    IrOpenFor level =
        ir_begin_for(b, IR_LIST(zero, levels, one), ir_concatenate(b->arena, m->identities, own));
    level.node->proved = HINT_ROLLED;
    IrNodes earlier = {level.carried.items, own.count, 0}, all = ir_slice(level.carried, own.count);
    IrNode *gap = ir_binary(b, IR_SHL, one, ir_cast(b, type_uint32, level.counter));
    IrNode *is_upper = ir_binary(b, IR_NE, ir_binary(b, IR_AND, m->member, gap), zero);
    IrNodes theirs = exchange(m, all, gap);
    earlier = choose(b, is_upper, combine(m, theirs, earlier), earlier);
    IrNodes lower = choose(b, is_upper, theirs, all);
    all = combine(m, lower, choose(b, is_upper, all, theirs));
    IrNodes both = ir_end_for(b, level, ir_concatenate(b->arena, earlier, all));
    return (TeamTotals){{both.items, own.count, 0}, ir_slice(both, own.count)};
}

/* At each level, the lower half of the members that are left takes in the upper. */
IrNodes join_team(const Member *m, IrNodes own) {
    Emitter *e = m->e;
    IrBuilder *b = &e->rw.b;
    IrNode *one = ir_int64(b, 1);
    IrNode *levels = ir_cast(b, type_int64, shift_count(e, m->sharing->team_bits));
    IrOpenFor level = ir_begin_for(b, IR_LIST(one, ir_binary(b, IR_ADD, levels, one), one), own);
    level.node->proved = HINT_ROLLED;
    IrNode *half = ir_binary(b, IR_SHR, m->members, ir_cast(b, type_uint32, level.counter));
    IrOpenIf gives = ir_begin_if(
        b, ir_binary(b, IR_EQ, ir_binary(b, IR_AND, m->member, ir_unary(b, IR_NEG, half)), half));
    store_own_cell(m, level.carried);
    ir_end_if(b, gives);
    emit_barrier(e);
    IrOpenIf takes =
        ir_begin_if(b, ir_binary(b, IR_AND, m->exists, ir_binary(b, IR_LT, m->member, half)));
    IrNodes theirs = load_cell_of(m, ir_binary(b, IR_ADD, m->member, half));
    ir_else_with(b, takes, combine(m, level.carried, theirs));
    return ir_end_for(b, level, ir_end_if_with(b, takes, level.carried));
}

static IrNode *partial_address(const Member *m, const Sharing *writer, IrNode *part, size_t value) {
    IrBuilder *b = &m->e->rw.b;
    IrNode *base =
        ir_offset(b, in_kernel(m->e, writer->partials), value * partial_bytes(m->e->work));
    return ir_element(b, base, partial_bytes(m->e->work) * m->identities.count,
                      IR_LIST(m->output, in_kernel(m->e, writer->parts), part, ir_int64(b, 1)));
}

IrNodes combine_if(const Member *m, IrNode *condition, IrNodes so_far, IrNodes values) {
    IrOpenIf open = ir_begin_if(&m->e->rw.b, condition);
    ir_else_with(&m->e->rw.b, open, combine(m, so_far, values));
    return ir_end_if_with(&m->e->rw.b, open, so_far);
}

static IrNodes load_partial(const Member *m, const Sharing *writer, IrNode *part) {
    IrBuilder *b = &m->e->rw.b;
    IrNodes values = {0};
    VEC_EACH (model, m->identities)
        VEC_PUSH(b->arena, values,
                 ir_load(b, (*model)->type, partial_address(m, writer, part, values.count),
                         (*model)->type->size));
    return values;
}

/* Past the end it loads the last again, since a branch would put off the load. */
IrNodes combine_partials(const Member *m, const Sharing *writer, IrNode *count) {
    IrBuilder *b = &m->e->rw.b;
    unsigned batch =
        affordable_copies(2 * operation_cost(m->e->work->segments.inner), PARTIALS_IN_FLIGHT);
    IrNode *step = ir_binary(b, IR_MUL, m->members, ir_int64(b, batch)), *parts[PARTIALS_IN_FLIGHT];
    IrNode *last = ir_binary(b, IR_SUB, count, ir_int64(b, 1));
    IrOpenFor loop = ir_begin_for(b, IR_LIST(m->member, count, step), m->identities);
    loop.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    IrNodes values[PARTIALS_IN_FLIGHT], so_far = loop.carried;
    for (unsigned i = 0; i < batch; i++) {
        parts[i] = i ? ir_binary(b, IR_ADD, parts[i - 1], m->members) : loop.counter;
        values[i] = load_partial(m, writer, ir_binary(b, IR_MIN, parts[i], last));
    }
    for (unsigned i = 0; i < batch; i++)
        so_far = combine_if(m, ir_binary(b, IR_LT, parts[i], count), so_far, values[i]);
    return ir_end_for(b, loop, so_far);
}

void store_partial(const Member *m, IrNodes values) {
    IrNode *part = emit_position(m->e, POSITION_BLOCK, 1);
    for (size_t i = 0; i < values.count; i++)
        ir_store(&m->e->rw.b, partial_address(m, m->sharing, part, i), values.items[i],
                 values.items[i]->type->size);
}

LaunchShape shape_of(Emitter *e, const Sharing *sharing) {
    IrBuilder *b = e->plan;
    IrNode *teams = ir_binary(b, IR_SHR, ir_int64(b, THREADS_IN_BLOCK),
                              ir_cast(b, type_uint32, sharing->team_bits));
    return (LaunchShape){ir_divide_up(b, sharing->outputs, teams), sharing->parts,
                         .threads = THREADS_IN_BLOCK};
}
