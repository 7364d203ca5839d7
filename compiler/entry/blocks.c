#include "compiler/entry/blocks.h"

#include "compiler/analysis/cost.h"
#include "compiler/ir/warps.h"
#include "compiler/schedule/variants.h"

enum { SMALLEST_GOOD_BLOCK = 64, MOST_IDLE_PERCENT = 25 };

typedef struct {
    IrBuilder *b;
    IrNodes asked, shaped;
    IrNode *is_legal, *useful, *launched; /* the last two count threads */
} Shaper;

/* By the number of axes: the warps' own first, and then the others from the nearest. */
static void choose_block(const GridUse *use, unsigned warp_axis, int64_t block[GRID_AXES]) {
    static const int64_t shapes[GRID_AXES][GRID_AXES] = {{256}, {32, 8}, {64, 2, 2}};
    size_t rank = 0, taken = 0;
    for (size_t axis = 0; axis < GRID_AXES; axis++) rank += use->axes[axis].is_used;
    for (size_t axis = 0; axis < GRID_AXES; axis++)
        block[axis] =
            !use->axes[axis].is_used ? 1 : shapes[rank - 1][axis == warp_axis ? 0 : ++taken];
}

static IrNode *threads_along(IrBuilder *b, IrNodes launch, size_t axis) {
    return ir_binary(b, IR_MUL, launch.items[PLAN_GRID + axis], launch.items[PLAN_BLOCK + axis]);
}

static void require(Shaper *s, IrOp relation, IrNode *x, IrNode *y) {
    s->is_legal = ir_binary(s->b, IR_AND, s->is_legal, ir_binary(s->b, relation, x, y));
}

static void shape_axis(Shaper *s, const AxisUse *use, size_t axis, int64_t block, bool is_long) {
    IrBuilder *b = s->b;
    IrNodes arguments = ir_slice(s->asked, PLAN_ARGUMENTS);
    IrNode *asked = threads_along(b, s->asked, axis), *one = ir_int64(b, 1);
    IrNode *end = emit_end_of_axis(b, use, asked, arguments);
    IrNode *useful = ir_binary(b, IR_MAX, ir_binary(b, IR_MIN, end, asked), one);
    s->shaped.items[PLAN_BLOCK + axis] = ir_int64(b, block);
    s->shaped.items[PLAN_GRID + axis] = ir_divide_up(b, useful, ir_int64(b, block));
    IrNode *launched = threads_along(b, s->shaped, axis);
    require(s, IR_EQ, emit_end_of_axis(b, use, launched, arguments), end);
    if (!is_long)
        require(s, IR_LE, s->shaped.items[PLAN_GRID + axis], ir_int64(b, LONGEST_GRID_AXIS));
    s->useful = ir_binary(b, IR_MUL, s->useful, useful);
    s->launched = ir_binary(b, IR_MUL, s->launched, launched);
}

/* Where threads run loops of their own, a squarer warp diverges less and shares more. */
static IrNode *is_badly_shaped(const Shaper *s, const IrFunc *kernel, unsigned warp_axis) {
    IrBuilder *b = s->b;
    IrNode *const *block = s->asked.items + PLAN_BLOCK;
    IrNode *threads = ir_binary(b, IR_MUL, block[0], ir_binary(b, IR_MUL, block[1], block[2]));
    IrNode *is_small = ir_binary(b, IR_LT, threads, ir_int64(b, SMALLEST_GOOD_BLOCK));
    if (has_open_loop(kernel->body)) return is_small;
    return ir_binary(b, IR_OR, is_small, ir_binary(b, IR_LT, block[warp_axis], ir_int64(b, WARP)));
}

static IrNode *pays(const Shaper *s, const IrFunc *kernel, unsigned warp_axis) {
    IrBuilder *b = s->b;
    IrNode *idle = ir_binary(b, IR_SUB, s->launched, s->useful);
    IrNode *is_tight = ir_binary(
        b, IR_LE, idle, ir_binary(b, IR_FLOORDIV, s->useful, ir_int64(b, 100 / MOST_IDLE_PERCENT)));
    return ir_binary(b, IR_AND, ir_binary(b, IR_AND, is_tight, emit_fills_gpu(b, s->useful, 100)),
                     is_badly_shaped(s, kernel, warp_axis));
}

IrNodes shape_blocks(const Tuner *t, IrBuilder *plan, const IrFunc *kernel, const GridUse *use,
                     unsigned warp_axis, IrNode *is_regular) {
    IrNodes asked = plan->fn->body->parameters;
    if (is_forbidden(t, TUNE_BLOCKS) || use->sees_blocks || !use->axes[warp_axis].is_used)
        return asked;
    Shaper s = {plan,
                asked,
                ir_concatenate(plan->arena, asked, (IrNodes){0}),
                is_regular,
                ir_int64(plan, 1),
                ir_int64(plan, 1)};
    int64_t block[GRID_AXES];
    choose_block(use, warp_axis, block);
    explain(t, TUNE_BLOCKS, kernel->span,
            "a large launch of `%s` in small or narrow blocks gets blocks of %d by %d by %d",
            kernel->name, (int)block[0], (int)block[1], (int)block[2]);
    for (size_t axis = 0; axis < GRID_AXES; axis++)
        if (use->axes[axis].is_used)
            shape_axis(&s, &use->axes[axis], axis, block[axis],
                       !axis && (!warp_axis || !use->axes[2].is_used));
    IrNode *is_taken = is_forced(t, TUNE_BLOCKS)
                           ? s.is_legal
                           : ir_binary(plan, IR_AND, s.is_legal, pays(&s, kernel, warp_axis));
    for (size_t i = PLAN_GRID; i < PLAN_SHARED; i++)
        s.shaped.items[i] = ir_select(plan, is_taken, s.shaped.items[i], asked.items[i]);
    return s.shaped;
}
