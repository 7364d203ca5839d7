#include "compiler/schedule/crews/crew.h"

#include "compiler/ir/warps.h"

enum { CELL_BYTES = 8, WARP_BITS = 5 };

static const Builtin grid_barrier = {"grid_barrier", .lowering = {LOWER_SYNC, NULL, SYNC_GRID},
                                     .effects = EFFECT_WAITS | EFFECT_ORDERS};
static const Builtin any_in_block = {"any_in_block", .lowering = {LOWER_SYNC, NULL, SYNC_BLOCK_OR},
                                     .effects = EFFECT_WAITS | EFFECT_ORDERS};
static const Builtin leading_zeros = {"leading_zeros", .lowering = {LOWER_LLVM, "llvm.ctlz", 0}};

static IrBuilder *builder_of(const Crew *crew) {
    return &crew->gang->e->rw.b;
}

/* No crew is larger than what an int32 holds, so larger numbers need not be told apart. */
IrNode *emit_log2(IrBuilder *b, IrNode *x) {
    x = ir_binary(b, IR_MIN, ir_binary(b, IR_MAX, x, ir_int64(b, 1)), ir_int64(b, INT32_MAX));
    IrNode *zeros = ir_builtin(b, &leading_zeros, type_int32, IR_LIST(ir_cast(b, type_int32, x)));
    return ir_assume(b, ir_binary(b, IR_SUB, ir_int64(b, 31), ir_cast(b, type_int64, zeros)), 0,
                     30);
}

IrNode *emit_power_of_two(IrBuilder *b, IrNode *bits) {
    return ir_binary(b, IR_SHL, ir_int64(b, 1), ir_cast(b, type_uint32, bits));
}

static IrNode *own_thread(const Crew *crew) {
    return emit_position(crew->gang->e, POSITION_THREAD, 0);
}

static IrNode *own_lane(IrBuilder *b) {
    return ir_cast(b, type_int64, emit_lane(b));
}

static IrNode *in_warps(IrBuilder *b, IrNode *threads) {
    return ir_binary(b, IR_SHR, threads, ir_integer(b, type_uint32, WARP_BITS));
}

static IrNode *is_grid(const Crew *crew) {
    IrBuilder *b = builder_of(crew);
    return ir_binary(b, IR_LT, ir_int64(b, 1), crew->blocks);
}

static Channel open_channel(Emitter *e, IrNode *memory) {
    return (Channel){memory, emit_variable_of(e, ir_int64(&e->rw.b, 0)), 1};
}

/* Successive warps are in different blocks, so that even a short step has many multiprocessors. */
Crew begin_crew(Emitter *e, Roles *roles, IrNode *blocks, IrNode *wanted_blocks) {
    IrBuilder *b = &e->rw.b;
    bool is_one_block = ir_is_integer(blocks, 1);
    IrNode *scratch = is_one_block ? ir_zero(b, type_address)
                                   : in_kernel(e, emit_scratch(e->plan, ir_int64(e->plan, 0)));
    Gang *gang = ARENA_NEW(b->arena, Gang);
    *gang = (Gang){e,
                   roles,
                   open_channel(e, emit_shared_memory(e, CELL_BYTES)),
                   open_channel(e, scratch),
                   emit_variable_of(e, ir_bool(b, false)),
                   1};
    Crew crew = {gang, .blocks = blocks, .wanted_blocks = wanted_blocks};
    crew.block = is_one_block
                     ? ir_int64(b, 0)
                     : ir_assume(b, emit_position(e, POSITION_BLOCK, 0), 0, MOST_CREW_BLOCKS - 1);
    IrNode *warp = ir_binary(b, IR_MUL, in_warps(b, own_thread(&crew)), blocks);
    warp = ir_binary(b, IR_ADD, warp, crew.block);
    crew.member = ir_binary(b, IR_ADD, ir_binary(b, IR_MUL, warp, ir_int64(b, WARP)), own_lane(b));
    crew.members = ir_binary(b, IR_MUL, emit_position(e, POSITION_BLOCK_SIZE, 0), blocks);
    return crew;
}

void end_crew(Crew *crew) {
    const Gang *gang = crew->gang;
    ((IrStorage *)gang->in_block.memory->as.storage)->size = 2 * CELL_BYTES * gang->in_block.cells;
    if (ir_is_constant(gang->in_grid.memory)) return;
    IrNode *scratch = gang->e->arguments.items[gang->in_grid.memory->as.place.index];
    scratch->args.items[0]->as.integer = 2 * CELL_BYTES * (Wide)gang->in_grid.cells;
}

static void note_most_values(void *most, IrNode *node) {
    if (node->results.count > *(size_t *)most) *(size_t *)most = node->results.count;
}

int64_t shared_bytes_for_channel(const IrNode *code) {
    size_t values = 1;
    ir_walk(IR_BLOCK_OF(code), note_most_values, &values);
    return (int64_t)values * 2 * CELL_BYTES * (MOST_CREW_THREADS / WARP);
}

Crew team_within(const Crew *crew, IrNode *bits) {
    IrBuilder *b = builder_of(crew);
    IrNode *one = ir_integer(b, type_uint32, 1);
    Crew team = {crew->gang, .members = emit_power_of_two(b, bits)};
    team.member =
        ir_binary(b, IR_AND, own_lane(b), ir_binary(b, IR_SUB, team.members, ir_int64(b, 1)));
    IrNode *first = ir_cast(b, type_uint32, ir_binary(b, IR_SUB, own_lane(b), team.member));
    IrNode *past = ir_binary(b, IR_SHL, one, ir_cast(b, type_uint32, team.members));
    team.lanes = ir_binary(b, IR_SHL, ir_binary(b, IR_SUB, past, one), first);
    return team;
}

IrNode *is_leader(const Crew *crew) {
    IrBuilder *b = builder_of(crew);
    return ir_binary(b, IR_EQ, crew->member, ir_int64(b, 0));
}

static void wait_for_grid(const Crew *crew) {
    ir_builtin(builder_of(crew), &grid_barrier, NULL, (IrNodes){0});
}

void wait_for_crew(Crew *crew) {
    IrBuilder *b = builder_of(crew);
    crew->pending = (Pending){0};
    if (crew->lanes) {
        emit_barrier_among(b, crew->lanes);
        return;
    }
    IrOpenIf has_grid = ir_begin_if(b, is_grid(crew));
    wait_for_grid(crew);
    ir_else(b, has_grid);
    emit_barrier(crew->gang->e);
    ir_end_if(b, has_grid);
}

/* A channel has a row of `places` cells for each value. */
typedef struct {
    IrBuilder *b;
    Channel *channel;
    size_t places;
} Rows;

static IrNode *cell_at(Rows rows, size_t value, IrNode *place) {
    IrBuilder *b = rows.b;
    Channel *channel = rows.channel;
    size_t end = (value + 1) * rows.places;
    if (end > channel->cells) channel->cells = end;
    IrNode *turn = ir_assume(b, ir_load(b, type_int64, channel->turn, type_int64->size), 0, 1);
    IrNode *cell = ir_binary(b, IR_ADD, place, ir_int64(b, (int64_t)(value * rows.places)));
    return ir_element(b, channel->memory, CELL_BYTES,
                      IR_LIST(cell, ir_int64(b, 2), turn, ir_int64(b, 1)));
}

static void write_cells(Rows rows, IrNode *condition, IrNode *place, IrNodes values) {
    IrOpenIf writes = ir_begin_if(rows.b, condition);
    for (size_t i = 0; i < values.count; i++)
        ir_store(rows.b, cell_at(rows, i, place), values.items[i], values.items[i]->type->size);
    ir_end_if(rows.b, writes);
}

static IrNodes read_cells(Rows rows, IrNode *place, IrNodes models) {
    IrNodes values = {0};
    VEC_EACH (model, models)
        VEC_PUSH(rows.b->arena, values,
                 ir_load(rows.b, (*model)->type, cell_at(rows, values.count, place),
                         (*model)->type->size));
    return values;
}

static void end_exchange(Rows rows) {
    IrBuilder *b = rows.b;
    IrNode *turn = ir_load(b, type_int64, rows.channel->turn, type_int64->size);
    ir_store(b, rows.channel->turn, ir_binary(b, IR_XOR, turn, ir_int64(b, 1)), type_int64->size);
}

static IrNodes from_first_lane(IrBuilder *b, IrNode *lanes, IrNode *first, IrNodes values) {
    IrNodes copies = {0};
    VEC_EACH (value, values)
        VEC_PUSH(b->arena, copies, emit_shuffle_among(b, lanes, *value, first));
    return copies;
}

static IrNode *first_lane_of(const Crew *team) {
    IrBuilder *b = builder_of(team);
    return ir_binary(b, IR_SUB, own_lane(b), team->member);
}

static IrNodes broadcast_through(Crew *crew, Channel *channel, IrNodes values) {
    Rows rows = {builder_of(crew), channel, 1};
    IrNode *first = ir_int64(rows.b, 0);
    write_cells(rows, is_leader(crew), first, values);
    if (channel == &crew->gang->in_grid)
        wait_for_grid(crew);
    else
        emit_barrier(crew->gang->e);
    IrNodes copies = read_cells(rows, first, values);
    end_exchange(rows);
    return copies;
}

IrNodes broadcast(Crew *crew, IrNodes values) {
    IrBuilder *b = builder_of(crew);
    if (crew->lanes) return from_first_lane(b, crew->lanes, first_lane_of(crew), values);
    crew->pending = (Pending){0};
    IrOpenIf has_grid = ir_begin_if(b, is_grid(crew));
    ir_else_with(b, has_grid, broadcast_through(crew, &crew->gang->in_grid, values));
    return ir_end_if_with(b, has_grid, broadcast_through(crew, &crew->gang->in_block, values));
}

/* Each run of `width` lanes ends with its first one holding all their values. */
static IrNodes join_lanes(IrBuilder *b, Monoid monoid, IrNode *lanes, IrNode *width, IrNodes own) {
    IrNode *one = ir_int64(b, 1);
    IrOpenFor level = ir_begin_for(b, IR_LIST(ir_int64(b, 0), emit_log2(b, width), one), own);
    IrNodes theirs = {0};
    VEC_EACH (value, level.carried)
        VEC_PUSH(b->arena, theirs,
                 emit_shuffle_xor_among(b, lanes, *value, emit_power_of_two(b, level.counter)));
    level.node->proved = HINT_ROLLED;
    return ir_end_for(b, level, ir_combine(b, monoid.combiner, level.carried, theirs));
}

/* Each warp joins the first `count` places for itself, which saves a barrier. */
static IrNodes join_cells(Rows rows, Monoid monoid, IrNode *count) {
    IrBuilder *b = rows.b;
    IrNode *warp = ir_int64(b, WARP), *one = ir_int64(b, 1);
    IrOpenFor place = ir_begin_for(b, IR_LIST(own_lane(b), count, warp), monoid.identities);
    place.node->proved = HINT_ROLLED;
    IrNodes cells = read_cells(rows, place.counter, monoid.identities);
    IrNodes own = ir_end_for(b, place, ir_combine(b, monoid.combiner, place.carried, cells));
    end_exchange(rows);
    IrNode *twice = ir_binary(b, IR_SUB, ir_binary(b, IR_ADD, count, count), one);
    own = join_lanes(b, monoid, all_lanes(b), ir_binary(b, IR_MIN, twice, warp), own);
    return from_first_lane(b, all_lanes(b), ir_int64(b, 0), own);
}

IrNodes join_near(Crew *crew, Monoid monoid, IrNodes own) {
    IrBuilder *b = builder_of(crew);
    if (crew->lanes) return broadcast(crew, join_lanes(b, monoid, crew->lanes, crew->members, own));
    Emitter *e = crew->gang->e;
    Rows rows = {b, &crew->gang->in_block, MOST_CREW_THREADS / WARP};
    own = join_lanes(b, monoid, all_lanes(b), ir_int64(b, WARP), own);
    write_cells(rows, ir_binary(b, IR_EQ, own_lane(b), ir_int64(b, 0)),
                in_warps(b, own_thread(crew)), own);
    emit_barrier(e);
    return join_cells(rows, monoid, in_warps(b, emit_position(e, POSITION_BLOCK_SIZE, 0)));
}

static Rows rows_of_parts(const Crew *crew) {
    return (Rows){builder_of(crew), &crew->gang->in_grid, MOST_CREW_BLOCKS};
}

void leave_part(Crew *crew, IrNode *part, IrNodes values) {
    IrBuilder *b = builder_of(crew);
    write_cells(rows_of_parts(crew), ir_binary(b, IR_EQ, own_thread(crew), ir_int64(b, 0)), part,
                values);
}

IrNodes join_parts(Crew *crew, Monoid monoid, IrNode *parts) {
    wait_for_crew(crew);
    return join_cells(rows_of_parts(crew), monoid, parts);
}

static Monoid disjunction(IrBuilder *user) {
    IrBuilder b = ir_new_function(user->arena, "or", user->span);
    IrNode *x = ir_add_parameter(&b, NULL, type_boolean);
    IrNode *y = ir_add_parameter(&b, NULL, type_boolean);
    ir_emit(&b, IR_RETURN, NULL, IR_LIST(ir_binary(&b, IR_OR, x, y)));
    VEC_PUSH(b.arena, b.fn->result_types, type_boolean);
    b.fn->is_combiner = true;
    return (Monoid){b.fn, ir_concatenate(b.arena, IR_LIST(ir_bool(user, false)), (IrNodes){0})};
}

IrNode *holds_for_any(Crew *crew, IrNode *condition) {
    IrBuilder *b = builder_of(crew);
    if (crew->lanes)
        return ir_binary(b, IR_NE, emit_ballot_among(b, crew->lanes, condition),
                         ir_zero(b, type_uint32));
    IrNode *votes = ir_builtin(b, &any_in_block, type_int32, IR_LIST(condition));
    IrNodes in_block = IR_LIST(ir_binary(b, IR_NE, votes, ir_zero(b, type_int32)));
    IrOpenIf has_grid = ir_begin_if(b, is_grid(crew));
    leave_part(crew, crew->block, in_block);
    ir_else_with(b, has_grid, join_parts(crew, disjunction(b), crew->blocks));
    return ir_end_if_with(b, has_grid, in_block).items[0];
}
