#include "compiler/entry/launch_loops.h"

#include "compiler/analysis/iteration.h"
#include "compiler/entry/lift.h"
#include "compiler/entry/resident.h"
#include "compiler/ir/stub_calls.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

/* Of a launch. About here its work begins to take longer than the launch itself. */
enum { MOST_THREADS = 1 << 15 };

typedef struct {
    Arena *arena;
    const IrNode *loop;
    KernelOptions options; /* of the function */
    IrNodes launches;
    bool has_obstacle;
} Contents;

static bool is_before(const IrNode *value, const IrNode *loop) {
    return ir_is_constant(value) || ir_precedes(value, loop);
}

static void note_stub_call(void *context, IrNode *node) {
    Contents *c = context;
    const KernelLaunch *launch = launch_of(node);
    if (!is_stub_work(node)) return;
    c->has_obstacle |=
        !launch || !launch->is_map || launch->options.fast_math != c->options.fast_math;
    for (size_t i = 0; launch && i < PLAN_ARGUMENTS; i++)
        c->has_obstacle |= !is_before(node->args.items[i], c->loop);
    VEC_PUSH(c->arena, c->launches, node);
}

/* Its guards stay in the map, so that the extents are those of the launch. */
static GridUse whole_grid(Arena *arena, const IrFunc *kernel) {
    GridUse found = find_grid_use(arena, kernel), whole = {0};
    for (size_t axis = 0; axis < GRID_AXES; axis++)
        whole.axes[axis].is_used = found.axes[axis].is_used;
    return whole;
}

/* A shape that cannot be launched fails this too, and raises in the other loop. */
static IrNode *emit_is_small(IrBuilder *b, const IrFunc *kernel, IrNodes shape) {
    GridUse use = whole_grid(b->arena, kernel);
    IrNode *is_small = launch_as_arguments(b, &use, shape, &(IrNodes){0}),
           *threads = ir_int64(b, 1), *most = ir_int64(b, MOST_THREADS);
    for (size_t i = 0; i < PLAN_SHARED; i++) {
        threads = ir_binary(b, IR_MUL, threads, shape.items[i]);
        is_small = ir_binary(b, IR_AND, is_small, ir_binary(b, IR_LE, shape.items[i], most));
        is_small =
            ir_binary(b, IR_AND, is_small, ir_binary(b, IR_LT, ir_int64(b, 0), shape.items[i]));
        is_small = ir_binary(b, IR_AND, is_small, ir_binary(b, IR_LE, threads, most));
    }
    return is_small;
}

static bool launch_as_map(IrRewriter *rw, const IrNode *node) {
    if (!launch_of(node)) return false;
    const IrFunc *kernel = launch_of(node)->prepared;
    GridUse use = whole_grid(rw->b.arena, kernel);
    IrNodes operands = rewritten_list(rw, node->args),
            arguments = ir_slice(operands, PLAN_ARGUMENTS);
    launch_as_arguments(&rw->b, &use, operands, &arguments);
    inline_call_at(&rw->b, lift_kernel(rw->b.arena, kernel, &use), arguments);
    return true;
}

static IrNodes copy_loop(IrRewriter *rw, const IrNode *loop, IrRewriteHook *hook) {
    rw->hook = hook;
    rewrite_copy(rw, loop);
    return ir_is_terminated(rw->b.block) ? (IrNodes){0} : rewritten_list(rw, loop->results);
}

static bool version_loop(IrRewriter *rw, const IrNode *loop) {
    IrBuilder *b = &rw->b;
    if (!ir_is_loop(loop) || !wants_resident_loop(rw->context, loop)) return false;
    Contents c = {b->arena, loop, b->fn->options, .has_obstacle = false};
    ir_walk(loop->blocks[0], note_stub_call, &c);
    if (c.has_obstacle || !c.launches.count) return false;
    IrNode *are_small = ir_bool(b, true);
    VEC_EACH (launch, c.launches) {
        IrNodes shape = rewritten_list(rw, (IrNodes){(*launch)->args.items, PLAN_ARGUMENTS, 0});
        are_small =
            ir_binary(b, IR_AND, are_small, emit_is_small(b, launch_of(*launch)->prepared, shape));
    }
    IrOpenIf open = ir_begin_if(b, are_small);
    ir_else_with(b, open, copy_loop(rw, loop, launch_as_map));
    rewrite_set_list(rw, loop->results, ir_end_if_with(b, open, copy_loop(rw, loop, NULL)));
    rw->hook = version_loop;
    return true;
}

static void note_map(void *found, IrNode *node) {
    *(bool *)found |= launch_of(node) && launch_of(node)->is_map;
}

IrFunc *version_launch_loops(Scheduler *s, Arena *arena, IrFunc *fn) {
    bool has_map = false;
    ir_walk(fn->body, note_map, &has_map);
    if (!has_map) return fn;
    return hoist_invariants(arena, simplify(arena, rewrite_function(arena, fn, version_loop, s)));
}
