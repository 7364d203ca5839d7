#include "compiler/entry/lift.h"

#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

enum { LARGEST_BLOCK = 1024 };

/* Along one axis, as int64. */
typedef struct {
    IrNode *threads, *block_size, *index;
} AxisPlace;

typedef struct {
    const GridUse *use;
    AxisPlace places[GRID_AXES];
} Lifter;

static IrNode *position_from(IrBuilder *b, PositionKind kind, AxisPlace place) {
    if (kind == POSITION_BLOCK_SIZE) return place.block_size;
    return ir_binary(b, kind == POSITION_THREAD ? IR_MOD : IR_FLOORDIV,
                     kind == POSITION_GRID_SIZE ? place.threads : place.index, place.block_size);
}

static IrNode *replacement_for(IrBuilder *b, const Lifter *l, const IrNode *node) {
    const bool *truth = map_get(&l->use->decided, node);
    if (truth) return ir_bool(b, *truth);
    if (axis_of_index(node) != NO_AXIS) return l->places[axis_of_index(node)].index;
    if (axis_of_grid_size(node) != NO_AXIS) return l->places[axis_of_grid_size(node)].threads;
    if (node->op != IR_POSITION) return NULL;
    if (node->as.position.kind == POSITION_SHARED_BYTES) return ir_int64(b, 0);
    return position_from(b, node->as.position.kind, l->places[node->as.position.axis]);
}

static bool use_indices(IrRewriter *rw, const IrNode *node) {
    const Lifter *l = rw->context;
    for (size_t axis = 0; axis < GRID_AXES; axis++) {
        if (node != l->use->axes[axis].loop) continue;
        const IrNode *counter = ir_counter(node);
        rewrite_set(rw, counter, ir_cast(&rw->b, counter->type, l->places[axis].index));
        rewrite_iteration(rw, node, node->blocks[0], (IrNodes){0});
        return true;
    }
    IrNode *replacement = replacement_for(&rw->b, l, node);
    if (replacement) rewrite_set(rw, node, ir_cast(&rw->b, node->type, replacement));
    return replacement != NULL;
}

static void add_launch_parameters(IrBuilder *b, Lifter *l) {
    for (size_t axis = 0; axis < GRID_AXES; axis++) {
        if (!l->use->axes[axis].is_used) continue;
        l->places[axis].threads = ir_add_parameter(b, NULL, type_int64);
        l->places[axis].block_size = ir_add_parameter(b, NULL, type_int64);
    }
}

/* It takes what the stage does, and then the indices from z to x. */
static IrFunc *as_iteration(Arena *arena, const IrFunc *kernel, const GridUse *use) {
    Lifter l = {.use = use};
    IrRewriter rw = rewrite_start(arena, kernel, use_indices, &l);
    rewrite_parameters(&rw, kernel);
    add_launch_parameters(&rw.b, &l);
    for (size_t axis = GRID_AXES; axis--;)
        if (use->axes[axis].is_used)
            l.places[axis].index = ir_add_parameter(&rw.b, NULL, type_int64);
    rewrite_block(&rw, kernel->body);
    return simplify(arena, rw.b.fn);
}

static IrNode *extent_along(IrBuilder *b, const AxisUse *axis, IrNode *threads) {
    IrNode *end = emit_end_of_axis(b, axis, threads, b->fn->body->parameters);
    IrNode *start = ir_int64(b, (int64_t)axis->start);
    return axis->start ? ir_binary(b, IR_SUB, ir_binary(b, IR_MAX, end, start), start) : end;
}

IrFunc *lift_kernel(Arena *arena, const IrFunc *kernel, const GridUse *use) {
    Lifter l = {.use = use};
    IrRewriter rw = rewrite_start(arena, kernel, NULL, NULL);
    IrBuilder *b = &rw.b;
    b->fn->max_threads_x = 0;
    rewrite_parameters(&rw, kernel);
    IrNodes arguments = ir_slice(b->fn->body->parameters, 0), extents = {0};
    add_launch_parameters(b, &l);
    for (AxisPlace *place = l.places; place < l.places + GRID_AXES; place++) {
        if (!place->threads) continue;
        place->threads = ir_assume(b, place->threads, 1, INT32_MAX);
        arguments = ir_concatenate(
            arena, arguments,
            IR_LIST(place->threads, ir_assume(b, place->block_size, 1, LARGEST_BLOCK)));
    }
    for (size_t axis = GRID_AXES; axis--;)
        if (use->axes[axis].is_used)
            VEC_PUSH(arena, extents, extent_along(b, &use->axes[axis], l.places[axis].threads));
    IrParallel how = {.kind =
                          ir_block_has(kernel->body, IR_ATOMIC) ? PARALLEL_SCATTER : PARALLEL_MAP};
    IrOpenParallel map = ir_begin_parallel(b, how, extents, (IrNodes){0});
    IrNode **index = map.indices.items;
    for (size_t axis = GRID_AXES; axis--;)
        if (use->axes[axis].is_used)
            VEC_PUSH(arena, arguments,
                     ir_binary(b, IR_ADD, *index++, ir_int64(b, (int64_t)use->axes[axis].start)));
    inline_call_at(b, as_iteration(arena, kernel, use), arguments);
    ir_end_parallel(b, map, (IrNodes){0});
    ir_emit(b, IR_RETURN, NULL, (IrNodes){0});
    return verified(hoist_invariants(arena, simplify(arena, b->fn)), "lifting");
}

/* Threads along an unused axis repeat each other's work. A grid-stride loop that one thread runs
 * alone has an order, which shows if an array's elements overlap. */
IrNode *launch_as_arguments(IrBuilder *plan, const GridUse *use, IrNodes launch,
                            IrNodes *arguments) {
    IrNode *one = ir_int64(plan, 1);
    IrNode *is_same = ir_binary(plan, IR_EQ, launch.items[PLAN_SHARED], ir_int64(plan, 0));
    for (size_t i = 0; i < GRID_AXES; i++) {
        const AxisUse *axis = &use->axes[i];
        IrNode *block_size = launch.items[PLAN_BLOCK + i];
        IrNode *threads = ir_binary(plan, IR_MUL, launch.items[PLAN_GRID + i], block_size);
        IrNode *suits = axis->is_used ? ir_binary(plan, axis->loop ? IR_LT : IR_LE, one, threads)
                                      : ir_binary(plan, IR_EQ, threads, one);
        is_same = ir_binary(plan, IR_AND, is_same, suits);
        if (axis->is_used)
            *arguments = ir_concatenate(plan->arena, *arguments, IR_LIST(threads, block_size));
    }
    return is_same;
}
