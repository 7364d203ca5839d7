/* Atomic updates of one element happen one after another, at about 2 ns each. So a scatter whose
 * updates crowd into few elements (targets.h) combines them first, in a grid that just fills the
 * GPU and whose warps each take many points:
 *
 *     in registers    an update whose address is the same all along a row of points is *held*, and
 *                     one lane makes it at the end of the row, for its whole warp
 *     in a *table*    which is a block's own copy of the array's first elements, in shared memory.
 *                     Where there is room, each lane has a copy of its own, in a bank of its own
 *
 * At its end a block updates the array with each element of the table that has changed. An update
 * that falls outside the table goes straight to the array, so any size of table is right. */
#include "compiler/ir/atomics.h"
#include "compiler/analysis/cost.h"
#include "compiler/ir/warps.h"
#include "compiler/schedule/targets.h"
#include "compiler/schedule/walks.h"

enum {
    THREADS = 512,
    USUAL_BYTES = 32 << 10, /* of tables, up to which they are copied for each lane */
    MOST_PARTS = 1 << 20,   /* of one row, each of which a warp takes */
    MOST_HELD = 16,
    UNROLLING_FOR_TABLES = 4, /* their updates wait, and need threads more than loads in flight */
    FEWEST_UPDATES = 2048,
    SHORTEST_ROW = 16,
    BYTES_PER_UPDATE = 4096, /* that memory moves in the time of one */
    ELEMENTS_PER_UPDATE = 4, /* of all the blocks' tables, at most */
    COSTLIEST_LIGHT_POINT = 400,
    UNEVEN_WAVES = 8, /* of blocks, where they may take long or unequal times */
};

typedef struct {
    AtomicTargets targets;
    IrNodes outer, inner; /* the axes across rows of points, and along them */
    Map held;             /* updates to themselves */
    double updates;       /* expected, for each point */
} Scatter;

static Variance variance_of_address(const Work *work, const IrNode *update) {
    return work->x.variances.of[update->args.items[0]->id] & ON_ANY_AXIS;
}

/* Of two equal zeros an extreme keeps the first, so one update must not overtake another. */
static bool can_be_held(const Work *work, const AtomicTarget *target, const IrNode *update) {
    const Variances *v = &work->x.variances;
    Variance across = 0;
    for (size_t i = 0; i + 1 < work->axes.count; i++) across |= v->axis[work->axes.items[i]->id];
    return !(variance_of_address(work, update) & ~across) &&
           (!is_float(target->type) || target->kind == ATOMIC_ADD || target->updates.count == 1);
}

static double count_updates(const IrBlock *block) {
    double count = 0;
    VEC_EACH (node, block->nodes) {
        count += (*node)->op == IR_ATOMIC;
        for (size_t side = 0; side < 2 && (*node)->blocks[side]; side++)
            count += count_updates((*node)->blocks[side]) *
                     (ir_repeats(*node) ? expected_iterations(*node) : 1);
    }
    return count;
}

static bool propose(const Work *work, Schedule *schedule) {
    Arena *arena = work->x.arena;
    const IrNode *map = work->segments.map;
    if (!ir_is_parallel(map, PARALLEL_SCATTER) || work->segments.inner || !is_optimising(work) ||
        !is_for_this_target(work, TUNE_ATOMICS) || !can_outlast_iteration(work))
        return false;
    Scatter s = {find_targets(work), .inner = work->axes, .updates = count_updates(map->blocks[0])};
    VEC_EACH (target, s.targets.list) {
        VEC_EACH (update, target->updates) {
            if (s.held.entries.count == MOST_HELD || !can_be_held(work, target, *update)) continue;
            map_put(arena, &s.held, *update, *update);
            if (variance_of_address(work, *update))
                s.outer = (IrNodes){work->axes.items, work->axes.count - 1, 0};
        }
    }
    s.inner = ir_slice(work->axes, s.outer.count);
    schedule->detail = arena_copy(arena, &s, sizeof s);
    return s.targets.list.count > 0;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    const Scatter *s = schedule->detail;
    size_t count = 0, held = s->held.entries.count;
    VEC_EACH (target, s->targets.list) count += target->updates.count;
    return arena_printf(work->x.arena, "atomic updates are combined first: %s%s%s",
                        held ? "in registers and across the warp" : "",
                        held && held < count ? ", or " : "",
                        held < count ? "in shared memory, if their array fits there" : "");
}

typedef struct {
    const AtomicTarget *target;
    IrNode *cells, *start; /* in the plan: its elements, and its first byte if there is one copy */
    IrNode *memory;        /* in the kernel */
} SharedTable;

typedef struct {
    const SharedTable *table;
    IrNode *value, *offset; /* variables; the second in bytes from the array, or NOWHERE */
} Held;

static const int64_t NOWHERE = INT64_MIN;

typedef struct {
    Emitter *e;
    const Scatter *scatter;
    VEC(SharedTable) tables;
    IrNode *bytes, *cells, *copies, *blocks, *rows, *parts, *length; /* in the plan */
    Map tables_by_update, held; /* to their SharedTable, and their Held */
} Combiner;

/* Rows that each have an element of their own are not worth a table. */
static IrNode *choose_cells(Combiner *c, const AtomicTarget *target) {
    Emitter *e = c->e;
    IrBuilder *b = e->plan;
    IrNode *zero = ir_int64(b, 0), *cells = zero, *size = ir_int64(b, (int64_t)target->type->size);
    VEC_EACH (update, target->updates)
        if (!map_get(&c->scatter->held, *update) || !variance_of_address(e->work, *update))
            cells = ir_binary(b, IR_MAX, cells, estimate_reach(e, *update));
    IrNode *end = ir_binary(b, IR_ADD, c->bytes, ir_binary(b, IR_MUL, cells, size));
    IrNode *misfit =
        ir_binary(b, IR_MOD, ir_bitcast(b, type_int64, in_plan(e, target->array)), size);
    IrNode *fits = ir_binary(b, IR_AND, ir_binary(b, IR_LE, end, ir_int64(b, LIMIT_SHARED_BYTES)),
                             ir_binary(b, IR_EQ, misfit, zero));
    return ir_select(b, fits, cells, zero);
}

static void lay_out_tables(Combiner *c) {
    IrBuilder *b = c->e->plan;
    IrNode *word = ir_int64(b, sizeof(int64_t));
    c->bytes = c->cells = ir_int64(b, 0);
    VEC_EACH (target, c->scatter->targets.list) {
        SharedTable table = {target, choose_cells(c, target), c->bytes, NULL};
        IrNode *bytes = ir_binary(b, IR_MUL, table.cells, ir_int64(b, (int64_t)target->type->size));
        c->bytes = ir_binary(b, IR_ADD, c->bytes,
                             ir_binary(b, IR_MUL, ir_divide_up(b, bytes, word), word));
        c->cells = ir_binary(b, IR_ADD, c->cells, table.cells);
        VEC_PUSH(b->arena, c->tables, table);
    }
    VEC_EACH (table, c->tables)
        VEC_EACH (update, table->target->updates)
            map_put(b->arena, &c->tables_by_update, *update, table);
}

static IrNode *at_least_one(IrBuilder *b, IrNode *value) {
    return ir_binary(b, IR_MAX, value, ir_int64(b, 1));
}

/* Each block clears and reads its tables, so large ones are for fewer blocks. */
static void choose_grid(Combiner *c, IrNode *updates) {
    Emitter *e = c->e;
    IrBuilder *b = e->plan;
    const IrBlock *body = e->work->segments.map->blocks[0];
    bool is_even = !c->scatter->outer.count && expected_cost(body) <= COSTLIEST_LIGHT_POINT;
    IrNode *wave = ir_divide_up(b, emit_resident_threads(b), ir_int64(b, THREADS));
    IrNode *most = ir_binary(b, IR_MUL, wave, ir_int64(b, is_even ? 1 : UNEVEN_WAVES));
    IrNode *affordable = ir_binary(b, IR_FLOORDIV, updates, at_least_one(b, c->cells));
    affordable = ir_binary(b, IR_MAX, affordable, ir_divide_up(b, wave, ir_int64(b, 2)));
    IrNode *most_parts = ir_divide_up(b, c->length, ir_int64(b, WARP));
    IrNode *warps = ir_binary(b, IR_MUL, c->rows, most_parts), *each = ir_int64(b, THREADS / WARP);
    c->blocks =
        ir_binary(b, IR_MIN, ir_divide_up(b, warps, each), ir_binary(b, IR_MIN, most, affordable));
    IrNode *parts =
        ir_binary(b, IR_FLOORDIV, ir_binary(b, IR_MUL, c->blocks, each), at_least_one(b, c->rows));
    parts = ir_binary(b, IR_MIN, parts, ir_int64(b, MOST_PARTS));
    c->parts = at_least_one(b, ir_binary(b, IR_MIN, parts, most_parts));
}

static IrNode *in_all_copies(const Combiner *c, IrNode *amount) {
    return ir_binary(c->e->plan, IR_MUL, amount, c->copies);
}

static void choose_copies(Combiner *c, IrNode *updates) {
    IrBuilder *b = c->e->plan;
    IrNode *room = ir_binary(b, IR_FLOORDIV, updates, at_least_one(b, c->blocks));
    room =
        ir_binary(b, IR_MIN, ir_binary(b, IR_MUL, room, ir_int64(b, 2)), ir_int64(b, USUAL_BYTES));
    size_t count = 0;
    VEC_EACH (table, c->tables) count += table->target->updates.count;
    c->copies = ir_int64(b, 1);
    for (int64_t copies = 2; copies <= WARP && count > c->scatter->held.entries.count;
         copies *= 2) {
        IrNode *bytes = ir_binary(b, IR_MUL, c->bytes, ir_int64(b, copies));
        c->copies = ir_select(b, ir_binary(b, IR_LE, bytes, room), ir_int64(b, copies), c->copies);
    }
}

/* A point that walks a long row for each of its updates has more to gain from tiles of rows. */
static IrNode *are_updates_dense(Emitter *e) {
    IrBuilder *b = e->plan;
    IrNode *bytes = ir_int64(b, 0), *most = ir_int64(b, BYTES_PER_UPDATE);
    WalkingLoops loops = find_walking_loops(e->work);
    VEC_EACH (walks, loops) {
        if (ir_block_has(walks->loop->blocks[0], IR_ATOMIC)) return ir_bool(b, true);
        IrNode *count = ir_binary(b, IR_MIN, iterations_in_plan(e, walks->loop), most);
        VEC_EACH (walk, walks->list) {
            IrNode *size = ir_int64(b, (int64_t)accessed_type(walk->anchor)->size);
            bytes = ir_binary(b, IR_ADD, bytes, ir_binary(b, IR_MUL, count, size));
        }
    }
    return ir_binary(b, IR_LT, bytes, most);
}

static IrNode *pays(const Combiner *c, IrNode *updates) {
    IrBuilder *b = c->e->plan;
    const Scatter *s = c->scatter;
    if (is_forced(c->e->work->scheduler->tuner, TUNE_ATOMICS)) return ir_bool(b, true);
    IrNode *cleared = ir_binary(b, IR_MUL, c->blocks, c->cells);
    IrNode *does = ir_binary(b, IR_LE, cleared,
                             ir_binary(b, IR_MUL, updates, ir_int64(b, ELEMENTS_PER_UPDATE)));
    does = ir_binary(b, IR_AND, does, ir_binary(b, IR_LE, ir_int64(b, FEWEST_UPDATES), updates));
    does = ir_binary(b, IR_AND, does, are_updates_dense(c->e));
    if (s->outer.count)
        return ir_binary(b, IR_AND, does,
                         ir_binary(b, IR_LE, ir_int64(b, SHORTEST_ROW), c->length));
    return s->held.entries.count
               ? does
               : ir_binary(b, IR_AND, does, ir_binary(b, IR_LT, ir_int64(b, 0), c->cells));
}

static IrNode *cell_of(const Combiner *c, const SharedTable *table, IrNode *cell, IrNode *copy) {
    IrBuilder *b = &c->e->rw.b;
    IrNode *copies = small_in_kernel(c->e, c->copies);
    IrNode *mask = ir_binary(b, IR_SUB, copies, ir_int64(b, 1));
    IrNode *place = ir_binary(b, IR_ADD, ir_binary(b, IR_MUL, cell, copies),
                              ir_binary(b, IR_AND, ir_cast(b, type_int64, copy), mask));
    return ir_element(b, table->memory, table->target->type->size,
                      IR_LIST(ir_cast(b, type_int32, place), ir_integer(b, type_int32, 1)));
}

static IrNode *offset_in(const Combiner *c, const SharedTable *table, IrNode *address) {
    IrBuilder *b = &c->e->rw.b;
    IrNode *array = rewritten(&c->e->rw, table->target->array);
    return ir_binary(b, IR_SUB, ir_bitcast(b, type_int64, address),
                     ir_bitcast(b, type_int64, array));
}

static void update_array(const Combiner *c, const SharedTable *table, IrNode *offset,
                         IrNode *value) {
    IrBuilder *b = &c->e->rw.b;
    IrNode *array = rewritten(&c->e->rw, table->target->array);
    ir_atomic(b, table->target->kind, ir_element(b, array, 1, IR_LIST(offset, ir_int64(b, 1))),
              value)
        ->alias_class = table->target->updates.items[0]->alias_class;
}

static void update_table(const Combiner *c, const SharedTable *table, IrNode *offset,
                         IrNode *value) {
    IrBuilder *b = &c->e->rw.b;
    IrNode *cell = ir_binary(b, IR_FLOORDIV, ir_cast(b, type_uint64, offset),
                             ir_integer(b, type_uint64, (Wide)table->target->type->size));
    IrNode *cells = ir_cast(b, type_uint64, small_in_kernel(c->e, table->cells));
    IrOpenIf is_inside = ir_begin_if(b, ir_binary(b, IR_LT, cell, cells));
    ir_atomic(b, table->target->kind, cell_of(c, table, ir_cast(b, type_int64, cell), emit_lane(b)),
              value);
    ir_else(b, is_inside);
    update_array(c, table, offset, value);
    ir_end_if(b, is_inside);
}

static bool replace_update(void *context, const IrNode *node) {
    const Combiner *c = context;
    const SharedTable *table = map_get(&c->tables_by_update, node);
    if (!table) return false;
    IrRewriter *rw = &c->e->rw;
    IrBuilder *b = &rw->b;
    const Held *held = map_get(&c->held, node);
    IrNode *offset = offset_in(c, table, rewritten(rw, node->args.items[0]));
    IrNode *value = combining_operand(b, node, rewritten(rw, node->args.items[1]));
    if (!held) {
        update_table(c, table, offset, value);
        return true;
    }
    IrNode *so_far = ir_load(b, value->type, held->value, value->type->size);
    ir_store(b, held->value, atomic_outcome(b, table->target->kind, so_far, value),
             value->type->size);
    ir_store(b, held->offset, offset, sizeof(int64_t));
    return true;
}

static void begin_holding(Combiner *c) {
    IrBuilder *b = &c->e->rw.b;
    MAP_EACH (entry, c->scatter->held) {
        const SharedTable *table = map_get(&c->tables_by_update, (*entry)->key);
        IrNode *identity = atomic_identity(b, table->target->kind, table->target->type);
        Held held = {table, emit_variable_of(c->e, identity),
                     emit_variable_of(c->e, ir_int64(b, NOWHERE))};
        map_put(b->arena, &c->held, (*entry)->key, arena_copy(b->arena, &held, sizeof held));
    }
}

/* The first lane that has made the update knows where it goes. */
static void release(const Combiner *c, const Held *held) {
    IrBuilder *b = &c->e->rw.b;
    const AtomicTarget *target = held->table->target;
    IrNode *value = ir_load(b, target->type, held->value, target->type->size);
    for (unsigned bit = WARP / 2; bit; bit /= 2)
        value = atomic_outcome(b, target->kind, value, emit_shuffle_xor(b, value, bit));
    IrNode *offset = ir_load(b, type_int64, held->offset, sizeof(int64_t));
    IrNode *lanes = emit_ballot(b, ir_binary(b, IR_NE, offset, ir_int64(b, NOWHERE)));
    IrNode *own =
        ir_binary(b, IR_SHL, ir_integer(b, type_uint32, 1), ir_cast(b, type_uint32, emit_lane(b)));
    IrNode *lowest = ir_binary(b, IR_AND, lanes, ir_unary(b, IR_NEG, lanes));
    IrOpenIf is_first = ir_begin_if(b, ir_binary(b, IR_EQ, lowest, own));
    update_table(c, held->table, offset, value);
    ir_end_if(b, is_first);
}

static void run_part_of_row(Combiner *c, IrNode *part, IrNode *parts) {
    Emitter *e = c->e;
    IrBuilder *b = &e->rw.b;
    IrNode *first = ir_binary(b, IR_ADD, ir_binary(b, IR_MUL, part, ir_int64(b, WARP)),
                              ir_cast(b, type_int64, emit_lane(b)));
    IrNode *step = ir_binary(b, IR_MUL, parts, ir_int64(b, WARP));
    begin_holding(c);
    IrOpenFor point = ir_begin_for(b, IR_LIST(first, in_kernel(e, c->length), step), (IrNodes){0});
    set_indices(e, c->scatter->inner, point.counter);
    emit_iteration(e, replace_update, c);
    ir_end_for(b, point, (IrNodes){0});
    MAP_EACH (entry, c->held) release(c, (*entry)->value);
}

static void run_points(Combiner *c) {
    Emitter *e = c->e;
    IrBuilder *b = &e->rw.b, *plan = e->plan;
    IrNode *warp = ir_binary(b, IR_FLOORDIV, emit_thread_number(e), ir_int64(b, WARP));
    IrNode *warps =
        in_kernel(e, ir_binary(plan, IR_MUL, c->blocks, ir_int64(plan, THREADS / WARP)));
    IrNode *items = in_kernel(e, ir_binary(plan, IR_MUL, c->rows, c->parts));
    IrOpenFor item = ir_begin_for(b, IR_LIST(warp, items, warps), (IrNodes){0});
    item.node->proved = HINT_ROLLED;
    IrNode *parts = ir_assume(b, in_kernel(e, c->parts), 1, MOST_PARTS);
    set_indices(e, c->scatter->outer, ir_binary(b, IR_FLOORDIV, item.counter, parts));
    run_part_of_row(c, ir_binary(b, IR_MOD, item.counter, parts), parts);
    ir_end_for(b, item, (IrNodes){0});
}

static IrOpenFor begin_sharing_out(const Combiner *c, IrNode *count) {
    IrBuilder *b = &c->e->rw.b;
    IrOpenFor each = ir_begin_for(
        b, IR_LIST(emit_position(c->e, POSITION_THREAD, 0), count, ir_int64(b, THREADS)),
        (IrNodes){0});
    each.node->proved = HINT_ROLLED;
    return each;
}

static void clear_table(const Combiner *c, SharedTable *table, IrNode *memory) {
    Emitter *e = c->e;
    IrBuilder *b = &e->rw.b;
    const AtomicTarget *target = table->target;
    IrNode *start = small_in_kernel(e, in_all_copies(c, table->start));
    table->memory = ir_element(b, memory, 1, IR_LIST(start, ir_int64(b, 1)));
    IrOpenFor cell = begin_sharing_out(c, small_in_kernel(e, in_all_copies(c, table->cells)));
    ir_store(
        b, ir_element(b, table->memory, target->type->size, IR_LIST(cell.counter, ir_int64(b, 1))),
        atomic_identity(b, target->kind, target->type), target->type->size);
    ir_end_for(b, cell, (IrNodes){0});
}

/* Neighbouring threads start at different copies, and so in different banks. */
static void flush_table(const Combiner *c, const SharedTable *table) {
    Emitter *e = c->e;
    IrBuilder *b = &e->rw.b;
    const Type *type = table->target->type;
    IrNode *identity = atomic_identity(b, table->target->kind, type), *one = ir_int64(b, 1);
    IrNode *copies = small_in_kernel(e, c->copies);
    IrOpenFor cell = begin_sharing_out(c, small_in_kernel(e, table->cells));
    IrOpenFor copy = ir_begin_for(b, IR_LIST(ir_int64(b, 0), copies, one), IR_LIST(identity));
    IrNode *address =
        cell_of(c, table, cell.counter, ir_binary(b, IR_ADD, copy.counter, cell.counter));
    IrNode *total = atomic_outcome(b, table->target->kind, copy.carried.items[0],
                                   ir_load(b, type, address, type->size));
    total = ir_end_for(b, copy, IR_LIST(total)).items[0];
    IrOpenIf has_changed =
        ir_begin_if(b, ir_binary(b, IR_NE, ir_bits_of(b, total), ir_bits_of(b, identity)));
    update_array(c, table, ir_binary(b, IR_MUL, cell.counter, ir_int64(b, (int64_t)type->size)),
                 total);
    ir_end_if(b, has_changed);
    ir_end_for(b, cell, (IrNodes){0});
}

static void emit_kernel(Combiner *c) {
    IrNode *memory = emit_shared_memory(c->e, 0);
    VEC_EACH (table, c->tables) clear_table(c, table, memory);
    emit_barrier(c->e);
    run_points(c);
    emit_barrier(c->e);
    VEC_EACH (table, c->tables) flush_table(c, table);
}

static IrNode *are_targets_apart(Emitter *e, const AtomicTargets *targets) {
    IrBuilder *b = e->plan;
    IrNode *are = ir_bool(b, true);
    VEC_EACH (stride, targets->strides)
        are = ir_binary(b, IR_AND, are,
                        ir_binary(b, IR_NE, in_plan(e, *stride), ir_zero(b, (*stride)->type)));
    return are;
}

static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    enum { MOST_UPDATES_OF_A_POINT = 1 << 12 };
    const Scatter *s = schedule->detail;
    Combiner c = {emitter_begin(work, launcher), .scatter = s};
    IrBuilder *b = c.e->plan;
    IrOpenIf is_legal = ir_begin_if(b, are_targets_apart(c.e, &s->targets));
    c.rows = points_in_plan(c.e, s->outer);
    c.length = points_in_plan(c.e, s->inner);
    int64_t each =
        s->updates < MOST_UPDATES_OF_A_POINT ? (int64_t)s->updates : MOST_UPDATES_OF_A_POINT;
    IrNode *updates = ir_binary(b, IR_MUL, points_in_plan(c.e, work->axes), ir_int64(b, each));
    lay_out_tables(&c);
    choose_grid(&c, updates);
    choose_copies(&c, updates);
    emit_kernel(&c);
    LaunchShape shape = {c.blocks, NULL, THREADS, in_all_copies(&c, c.bytes),
                         .pays = pays(&c, updates)};
    Wishes wishes = tuned_only(work);
    if (!s->held.entries.count) wishes.unrolling = UNROLLING_FOR_TABLES;
    emitter_launch(c.e, shape, wishes, true);
    ir_end_if(b, is_legal);
}

const ScheduleKind atomics_schedule = {TUNE_ATOMICS, false, propose, describe, emit};
