#include "compiler/entry/lift.h"

#include "compiler/analysis/control.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/emitter.h"

enum { AXES = 3, NO_AXIS = -1 };

typedef struct {
    Arena *arena;
    unsigned axes;
    IrNodes bounds[AXES];
    Map decided;           /* the comparisons with those, each to a bool */
    IrNode *indices[AXES]; /* in the iteration */
} Lifter;

/* An index in the grid fits in 31 bits. */
static const IrNode *without_casts(const IrNode *value) {
    while (value->op == IR_CAST && is_integer(value->type) && value->type->size >= 4)
        value = value->args.items[0];
    return value;
}

static bool is_position(const IrNode *value, PositionKind kind, unsigned axis) {
    value = without_casts(value);
    return value->op == IR_POSITION && value->as.position.kind == kind &&
           value->as.position.axis == axis;
}

static bool is_start_of_block(const IrNode *value, unsigned axis) {
    value = without_casts(value);
    for (size_t side = 0; side < 2 && value->op == IR_MUL; side++)
        if (is_position(value->args.items[side], POSITION_BLOCK, axis) &&
            is_position(value->args.items[1 - side], POSITION_BLOCK_SIZE, axis))
            return true;
    return false;
}

/* Of `blockIdx * blockDim + threadIdx`. */
static int axis_of_index(const IrNode *value) {
    for (unsigned axis = 0; axis < AXES && value->op == IR_ADD; axis++)
        for (size_t side = 0; side < 2; side++)
            if (is_position(value->args.items[side], POSITION_THREAD, axis) &&
                is_start_of_block(value->args.items[1 - side], axis))
                return (int)axis;
    return NO_AXIS;
}

static void note_axis(void *axes, IrNode *node) {
    if (axis_of_index(node) != NO_AXIS) *(unsigned *)axes |= 1U << axis_of_index(node);
}

/* Only the threads for which `condition` is `truth` do anything. */
static void note_guard(Lifter *l, IrNode *condition, bool truth) {
    static const bool truths[] = {false, true};
    IrNode *const *args = condition->args.items;
    if (condition->op == IR_NOT) note_guard(l, args[0], !truth);
    if (condition->op == (truth ? IR_AND : IR_OR))
        VEC_EACH (arg, condition->args) note_guard(l, *arg, truth);
    if (condition->op != (truth ? IR_LT : IR_LE)) return;
    int axis = axis_of_index(without_casts(args[!truth]));
    if (axis == NO_AXIS || !is_signed(args[truth]->type) || !is_known_in_plan(args[truth])) return;
    VEC_PUSH(l->arena, l->bounds[axis], args[truth]);
    map_put(l->arena, &l->decided, condition, (void *)&truths[truth]);
}

static bool ends_at_once(const IrBlock *side, bool is_last) {
    return side->nodes.items[0]->op == IR_RETURN || (is_last && side->nodes.count == 1);
}

/* `nodes` are all that is left for a thread to do. */
static void find_guards(Lifter *l, IrNodes nodes) {
    VEC_EACH (each, nodes) {
        IrNode *node = *each;
        bool is_last = each + 2 == each_end;
        for (size_t side = 0; side < 2 && node->op == IR_IF; side++) {
            if (!ends_at_once(node->blocks[side], is_last)) continue;
            note_guard(l, node->args.items[0], side);
            if (is_last) find_guards(l, node->blocks[1 - side]->nodes);
        }
        if (ir_block_effects(IR_BLOCK_OF(node)) & EFFECTS_OBSERVABLE) return;
    }
}

static bool use_indices(IrRewriter *rw, const IrNode *node) {
    const Lifter *l = rw->context;
    const bool *truth = map_get(&l->decided, node);
    int axis = axis_of_index(node);
    if (truth) rewrite_set(rw, node, ir_bool(&rw->b, *truth));
    if (axis != NO_AXIS) rewrite_set(rw, node, ir_cast(&rw->b, node->type, l->indices[axis]));
    return truth || axis != NO_AXIS;
}

/* It takes the kernel's arguments and then the indices, from z to x. */
static IrFunc *as_iteration(Lifter *l, const IrFunc *kernel) {
    IrRewriter rw = rewrite_start(l->arena, kernel, use_indices, l);
    rewrite_parameters(&rw, kernel);
    for (size_t axis = AXES; axis--;)
        if (l->axes >> axis & 1) l->indices[axis] = ir_add_parameter(&rw.b, NULL, type_int64);
    rewrite_block(&rw, kernel->body);
    return simplify(l->arena, rw.b.fn);
}

static IrNode *extent_along(const Lifter *l, IrBuilder *b, size_t axis, IrNode *threads) {
    IrNode *extent =
        ir_emit(b, IR_ASSUME, type_int64, IR_LIST(threads, ir_int64(b, 0), ir_int64(b, INT32_MAX)));
    VEC_EACH (bound, l->bounds[axis]) {
        IrNode *limit = rewrite_expression(b, *bound, b->fn->body->parameters);
        extent = ir_binary(b, IR_MIN, extent, ir_cast(b, type_int64, limit));
    }
    return extent;
}

static IrFunc *as_stage(const Lifter *l, const IrFunc *kernel, const IrFunc *iteration) {
    IrRewriter rw = rewrite_start(l->arena, kernel, NULL, NULL);
    IrBuilder *b = &rw.b;
    b->fn->max_threads_x = 0;
    rewrite_parameters(&rw, kernel);
    IrNodes arguments = ir_slice(b->fn->body->parameters, 0), extents = {0};
    IrNode *threads[AXES];
    for (size_t axis = 0; axis < AXES; axis++)
        if (l->axes >> axis & 1) threads[axis] = ir_add_parameter(b, NULL, type_int64);
    for (size_t axis = AXES; axis--;)
        if (l->axes >> axis & 1)
            VEC_PUSH(l->arena, extents, extent_along(l, b, axis, threads[axis]));
    IrParallel how = {.kind =
                          ir_block_has(kernel->body, IR_ATOMIC) ? PARALLEL_SCATTER : PARALLEL_MAP};
    IrOpenParallel map = ir_begin_parallel(b, how, extents, (IrNodes){0});
    inline_call_at(b, iteration, ir_concatenate(l->arena, arguments, map.indices));
    ir_end_parallel(b, map, (IrNodes){0});
    ir_emit(b, IR_RETURN, NULL, (IrNodes){0});
    return verified(hoist_invariants(l->arena, simplify(l->arena, b->fn)), "lifting");
}

/* A fault names the thread that the user launched, so a kernel that raises keeps its launch. */
IrFunc *lift_kernel(Arena *arena, IrFunc *kernel, unsigned *axes) {
    Lifter l = {.arena = arena};
    ir_walk(kernel->body, note_axis, &l.axes);
    if (!l.axes || why_threads_are_pinned(kernel, &(Span){0}) ||
        (ir_block_effects(kernel->body) & EFFECT_RAISES))
        return NULL;
    find_guards(&l, kernel->body->nodes);
    const IrFunc *iteration = as_iteration(&l, kernel);
    *axes = l.axes;
    return ir_block_has(iteration->body, IR_POSITION) ? NULL : as_stage(&l, kernel, iteration);
}
