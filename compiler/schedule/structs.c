/* Arrays of small structs, such as `[n, 3]` or `[x, y, 9]`. Where each point stores the fields of
 * its own struct (fields.h) one by one, every store of a warp touches a little of many sectors, and
 * memory takes each as if it were whole. So the fields wait in shared memory until the iteration
 * ends. If all 32 lanes have then stored whole structs, side by side, the warp writes them out
 * together; otherwise each lane writes those that it has. Loads of such structs are left to the
 * cache. */
#include "compiler/analysis/cost.h"
#include "compiler/ir/warps.h"
#include "compiler/schedule/fields.h"

enum {
    SMALLEST_STRUCT = 12, /* bytes; the cache copes with smaller ones */
    NARROWEST_FIELD = 4,
    FILL_PERCENT = 50,
};

/* An odd number of fields apart, neighbouring lanes use different banks. */
static int64_t pitch_of(const Struct *s) {
    return s->count | 1;
}

static size_t shared_bytes_of(const Struct *s) {
    return THREADS_IN_BLOCK * (size_t)pitch_of(s) * s->type->size;
}

static bool may_pay(const Struct *s) {
    return s->maybe_stored == all_fields(s) && s->type->size >= NARROWEST_FIELD &&
           bytes_of_struct(s) >= SMALLEST_STRUCT && may_be_adjacent(s);
}

static Structs choose_structs(const Work *work) {
    Structs all = find_structs(work), chosen = {0};
    size_t bytes = 0;
    VEC_EACH (s, all) {
        if (!s->maybe_stored || bytes + shared_bytes_of(s) > LIMIT_SHARED_BYTES ||
            !(may_pay(s) || is_forced(work->scheduler->tuner, TUNE_STRUCTS)))
            continue;
        bytes += shared_bytes_of(s);
        VEC_PUSH(work->x.arena, chosen, *s);
    }
    return chosen;
}

/* After a long loop, a few stores do not matter. */
static bool propose(const Work *work, Schedule *schedule) {
    if (work->segments.inner || work->stage.source == STAGE_OF_UFUNC_ROWS || !is_optimising(work) ||
        !is_for_this_target(work, TUNE_STRUCTS) || !can_outlast_iteration(work) ||
        (has_open_loop(work->segments.map->blocks[0]) &&
         !is_forced(work->scheduler->tuner, TUNE_STRUCTS)))
        return false;
    Structs structs = choose_structs(work);
    schedule->detail = arena_copy(work->x.arena, &structs, sizeof structs);
    return structs.count > 0;
}

static const char *describe(const Work *work, const Schedule *schedule) {
    const Structs *structs = schedule->detail;
    return arena_printf(work->x.arena,
                        "at large sizes a warp gathers its stores to %zu array%s of structs in "
                        "shared memory",
                        structs->count, structs->count == 1 ? "" : "s");
}

/* All are values of the kernel. */
typedef struct {
    const Struct *s;
    IrNode *memory;         /* the warp's */
    IrNode *address, *mask; /* variables: the struct, and which of its fields have been stored */
} Waiting;

typedef struct {
    Emitter *e;
    VEC(Waiting) buffers;
} Stager;

static IrNode *element_at(IrBuilder *b, IrNode *base, const Struct *s, IrNode *index) {
    return ir_element(b, base, s->type->size, IR_LIST(index, ir_int64(b, 1)));
}

static IrNode *own_cell(IrBuilder *b, const Waiting *buffer, IrNode *field) {
    IrNode *first = ir_binary(b, IR_MUL, ir_cast(b, type_int64, emit_lane(b)),
                              ir_int64(b, pitch_of(buffer->s)));
    return element_at(b, buffer->memory, buffer->s, ir_binary(b, IR_ADD, first, field));
}

static IrNode *bit_of(IrBuilder *b, IrNode *field) {
    return ir_binary(b, IR_SHL, ir_integer(b, type_uint32, 1), ir_cast(b, type_uint32, field));
}

static IrNode *mask_of(IrBuilder *b, const Waiting *buffer) {
    return ir_load(b, type_uint32, buffer->mask, type_uint32->size);
}

static IrOpenIf begin_if_stored(IrBuilder *b, const Waiting *buffer, IrNode *field) {
    IrNode *bit = ir_binary(b, IR_AND, mask_of(b, buffer), bit_of(b, field));
    return ir_begin_if(b, ir_binary(b, IR_NE, bit, ir_zero(b, type_uint32)));
}

static void store_field(IrRewriter *rw, const Waiting *buffer, const IrNode *store, IrNode *field) {
    IrBuilder *b = &rw->b;
    IrNodes args = rewritten_list(rw, store->args);
    ir_store(b, own_cell(b, buffer, field), args.items[1], buffer->s->type->size);
    ir_store(b, buffer->mask, ir_binary(b, IR_OR, mask_of(b, buffer), bit_of(b, field)),
             type_uint32->size);
    IrNode *start = element_at(b, args.items[0], buffer->s, ir_unary(b, IR_NEG, field));
    ir_store(b, buffer->address, ir_bitcast(b, type_int64, start), type_int64->size);
}

/* Once loops are unrolled, the mask is usually a constant. */
static void load_field(IrRewriter *rw, const Waiting *buffer, const IrNode *load, IrNode *field) {
    IrBuilder *b = &rw->b;
    IrOpenIf is_stored = begin_if_stored(b, buffer, field);
    ir_else_with(b, is_stored,
                 IR_LIST(ir_load(b, load->type, own_cell(b, buffer, field), load->type->size)));
    rewrite_copy(rw, load);
    rewrite_set(rw, load, ir_end_if_with(b, is_stored, IR_LIST(rewritten(rw, load))).items[0]);
}

static bool replace_access(void *context, const IrNode *node) {
    const Stager *stager = context;
    IrRewriter *rw = &stager->e->rw;
    VEC_EACH (buffer, stager->buffers) {
        if (!map_get(&buffer->s->fields, node)) continue;
        (node->op == IR_LOAD ? load_field : store_field)(rw, buffer, node,
                                                         number_of_field(rw, buffer->s, node));
        return true;
    }
    return false;
}

/* `address` is an integer. Starting from the array tells LLVM that it is in global memory. */
static void write_out(Emitter *e, const Struct *s, IrNode *address, IrNode *index, IrNode *cell) {
    IrBuilder *b = &e->rw.b;
    IrNode *array = rewritten(&e->rw, s->address.root);
    IrNode *offset = ir_binary(b, IR_SUB, address, ir_bitcast(b, type_int64, array));
    IrNode *start = ir_element(b, array, 1, IR_LIST(offset, ir_int64(b, 1)));
    ir_store(b, element_at(b, start, s, index), ir_load(b, s->type, cell, s->type->size),
             s->anchor->as.alignment);
}

static void write_together(Emitter *e, const Waiting *buffer, IrNode *first) {
    IrBuilder *b = &e->rw.b;
    const Struct *s = buffer->s;
    emit_warp_barrier(b);
    for (int64_t round = 0; round < s->count; round++) {
        IrNode *index =
            ir_binary(b, IR_ADD, ir_cast(b, type_int64, emit_lane(b)), ir_int64(b, round * WARP));
        IrNode *owner = ir_binary(b, IR_FLOORDIV, index, ir_int64(b, s->count));
        IrNode *padding = ir_binary(b, IR_MUL, owner, ir_int64(b, pitch_of(s) - s->count));
        write_out(e, s, first, index,
                  element_at(b, buffer->memory, s, ir_binary(b, IR_ADD, index, padding)));
    }
}

static void write_alone(Emitter *e, const Waiting *buffer, IrNode *address) {
    IrBuilder *b = &e->rw.b;
    IrOpenFor field = ir_begin_for(
        b, IR_LIST(ir_int64(b, 0), ir_int64(b, buffer->s->count), ir_int64(b, 1)), (IrNodes){0});
    field.node->proved = HINT_ROLLED;
    IrOpenIf is_stored = begin_if_stored(b, buffer, field.counter);
    write_out(e, buffer->s, address, field.counter, own_cell(b, buffer, field.counter));
    ir_end_if(b, is_stored);
    ir_end_for(b, field, (IrNodes){0});
}

static void flush(Emitter *e, const Waiting *buffer) {
    IrBuilder *b = &e->rw.b;
    IrNode *address = ir_load(b, type_int64, buffer->address, type_int64->size);
    IrNode *first = emit_shuffle(b, address, ir_int64(b, 0));
    IrNode *expected = ir_binary(b, IR_ADD, first,
                                 ir_binary(b, IR_MUL, ir_cast(b, type_int64, emit_lane(b)),
                                           ir_int64(b, bytes_of_struct(buffer->s))));
    IrNode *is_whole =
        ir_binary(b, IR_EQ, mask_of(b, buffer), ir_integer(b, type_uint32, all_fields(buffer->s)));
    IrOpenIf are_dense = ir_begin_if(
        b, emit_holds_in_all_lanes(
               b, ir_binary(b, IR_AND, is_whole, ir_binary(b, IR_EQ, address, expected))));
    write_together(e, buffer, first);
    ir_else(b, are_dense);
    write_alone(e, buffer, address);
    ir_end_if(b, are_dense);
}

static Waiting begin_buffer(Emitter *e, const Struct *s) {
    IrBuilder *b = &e->rw.b;
    IrNode *warp =
        ir_binary(b, IR_FLOORDIV, emit_position(e, POSITION_THREAD, 0), ir_int64(b, WARP));
    IrNode *first = ir_binary(b, IR_MUL, warp, ir_int64(b, WARP * pitch_of(s)));
    return (Waiting){s, element_at(b, emit_shared_memory(e, shared_bytes_of(s)), s, first),
                     emit_variable_of(e, ir_int64(b, 0)),
                     emit_variable_of(e, ir_zero(b, type_uint32))};
}

/* A block takes 32 by 8 points of the last two axes, so that neighbours share the cache. Returns
 * whether this thread has a point. */
static IrNode *place_thread(Emitter *e, IrNode **blocks) {
    IrBuilder *b = &e->rw.b, *plan = e->plan;
    IrNodes axes = e->work->axes;
    IrNode *block = emit_position(e, POSITION_BLOCK, 0),
           *thread = emit_position(e, POSITION_THREAD, 0);
    IrNode *exists = ir_bool(b, true);
    *blocks = ir_int64(plan, 1);
    for (int64_t left = THREADS_IN_BLOCK, side; axes.count && left > 1; left /= side) {
        const IrNode *axis = VEC_POP(axes);
        side = axes.count && left == THREADS_IN_BLOCK ? WARP : left;
        IrNode *extent = extent_in_plan(e, axis), *width = ir_int64(b, side);
        IrNode *count = ir_divide_up(plan, extent, width);
        IrNode *tile = axes.count ? ir_binary(b, IR_MOD, block, in_kernel(e, count)) : block;
        IrNode *index = ir_binary(b, IR_ADD, ir_binary(b, IR_MUL, tile, width),
                                  ir_binary(b, IR_MOD, thread, width));
        rewrite_set(&e->rw, axis, index);
        exists = ir_binary(b, IR_AND, exists, ir_binary(b, IR_LT, index, in_kernel(e, extent)));
        if (axes.count) block = ir_binary(b, IR_FLOORDIV, block, in_kernel(e, count));
        thread = ir_binary(b, IR_FLOORDIV, thread, width);
        *blocks = ir_binary(plan, IR_MUL, *blocks, count);
    }
    set_indices(e, axes, block);
    *blocks = ir_binary(plan, IR_MUL, *blocks, points_in_plan(e, axes));
    return exists;
}

static IrNode *pays(Emitter *e, const Structs *structs, IrNode *blocks) {
    IrBuilder *b = e->plan;
    if (is_forced(e->work->scheduler->tuner, TUNE_STRUCTS)) return ir_bool(b, true);
    IrNode *points = points_in_plan(e, e->work->axes), *is_dense = ir_bool(b, false);
    VEC_EACH (s, *structs)
        is_dense = ir_binary(
            b, IR_OR, is_dense,
            ir_binary(b, IR_EQ, step_in_plan(e, s->step), ir_int64(b, bytes_of_struct(s))));
    IrNode *are_busy = ir_binary(
        b, IR_LE, ir_binary(b, IR_MUL, blocks, ir_int64(b, THREADS_IN_BLOCK * 2 / 3)), points);
    return ir_binary(b, IR_AND, ir_binary(b, IR_AND, is_dense, are_busy),
                     emit_fills_gpu(b, points, FILL_PERCENT));
}

static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    const Structs *structs = schedule->detail;
    Stager stager = {emitter_begin(work, launcher), {0}};
    Emitter *e = stager.e;
    IrBuilder *b = &e->rw.b;
    IrNode *blocks, *exists = place_thread(e, &blocks);
    VEC_EACH (s, *structs) VEC_PUSH(b->arena, stager.buffers, begin_buffer(e, s));
    IrOpenIf has_point = ir_begin_if(b, exists);
    emit_iteration(e, replace_access, &stager);
    ir_end_if(b, has_point);
    VEC_EACH (buffer, stager.buffers) flush(e, buffer);
    LaunchShape shape = {blocks, .threads = THREADS_IN_BLOCK, .pays = pays(e, structs, blocks)};
    emitter_launch(e, shape, tuned_only(work), true);
}

const ScheduleKind structs_schedule = {TUNE_STRUCTS, false, propose, describe, emit};
