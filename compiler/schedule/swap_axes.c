/* `x, y = cuda.grid(2)` followed by `a[x, y]` is how most people write it, and sends each thread of
 * a warp to another row. Launching with the two axes exchanged, and reading each position from the
 * other axis, runs the same logical threads in warps that lie along the rows.
 *
 * A grid may be far longer along x than along y. If the kernel has no use for z, what was x is
 * *folded* into y and z, and the blocks past its end leave at once. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/index.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/variants.h"

typedef struct {
    Indexing x;
    double scattered[3], adjacent[3]; /* accesses, if a warp lay along that axis */
} Tally;

/* Of `a[x, y, 0]`, where neighbours along y are a short row apart, and those along x many. */
static bool is_nearest(const Tally *tally, IrNode *address, unsigned axis) {
    const IrNode *own = innermost_stride(&tally->x, address, ON_THREAD << axis);
    const IrNode *other = innermost_stride(&tally->x, address, ON_THREAD * (7 ^ 1U << axis));
    return own && other && compare_depths(own, other) > 0;
}

static void tally_access(Tally *tally, IrNode *address, double weight) {
    Variance variance = tally->x.variances.of[address->id];
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!(variance & ON_THREAD << axis)) continue;
        double share = !(variance & ON_STRIDE << axis)    ? 1
                       : is_nearest(tally, address, axis) ? 0.5
                                                          : 0;
        tally->adjacent[axis] += share * weight;
        tally->scattered[axis] += (1 - share) * weight;
    }
}

static void tally_block(Tally *tally, const IrBlock *block, double weight) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        for (size_t i = 0; i < 2 && node->blocks[i]; i++)
            tally_block(tally, node->blocks[i],
                        ir_is_loop(node) ? weight * expected_iterations(node) : weight);
        if (accesses_argument(node)) tally_access(tally, node->args.items[0], weight);
    }
}

static unsigned best_axis(Arena *arena, const IrFunc *kernel) {
    Tally tally = {.x = analyse_indices(arena, kernel)};
    tally_block(&tally, kernel->body, 1);
    unsigned best = 0;
    for (unsigned axis = 1; axis < 3; axis++)
        if (tally.adjacent[axis] > 0 && tally.scattered[axis] < tally.scattered[best]) best = axis;
    return best;
}

typedef struct {
    unsigned axis;
    IrNode *block, *grid; /* along what was x, if that is folded */
} Swapper;

static bool swap_position(IrRewriter *rw, const IrNode *node) {
    const Swapper *s = rw->context;
    if (node->op != IR_POSITION || node->as.position.kind > POSITION_GRID_SIZE) return false;
    PositionKind kind = node->as.position.kind;
    unsigned axis = node->as.position.axis;
    IrNode *folded = axis                         ? NULL
                     : kind == POSITION_BLOCK     ? s->block
                     : kind == POSITION_GRID_SIZE ? s->grid
                                                  : NULL;
    unsigned swapped = axis == 0 ? s->axis : axis == s->axis ? 0 : axis;
    rewrite_set(rw, node, folded ? folded : ir_position(&rw->b, kind, swapped));
    return true;
}

static void note_z(void *found, IrNode *node) {
    *(bool *)found |= node->op == IR_POSITION && node->as.position.axis == 2;
}

static void unfold_block(IrBuilder *b, Swapper *s) {
    s->grid = ir_add_parameter(b, NULL, type_int32);
    IrNode *before = ir_binary(b, IR_MUL, ir_position(b, POSITION_BLOCK, 2),
                               ir_position(b, POSITION_GRID_SIZE, 1));
    IrNode *block = ir_binary(b, IR_ADD, before, ir_position(b, POSITION_BLOCK, 1));
    IrOpenIf is_past_end = ir_begin_if(
        b, ir_binary(b, IR_LE, ir_cast(b, type_uint32, s->grid), ir_cast(b, type_uint32, block)));
    ir_emit(b, IR_RETURN, NULL, (IrNodes){0});
    ir_end_if(b, is_past_end);
    s->block = ir_assume(b, block, 0, INT32_MAX - 1);
    s->grid = ir_assume(b, s->grid, 1, INT32_MAX);
}

static IrFunc *with_axes_exchanged(Arena *arena, const IrFunc *kernel, Exchange *exchange) {
    Swapper s = {.axis = exchange->axis};
    bool uses_z = exchange->axis == 2;
    kernel = spell_out_faults(arena, kernel);
    ir_walk(kernel->body, note_z, &uses_z);
    exchange->is_folded = !uses_z;
    IrRewriter rw = rewrite_start(arena, kernel, swap_position, &s);
    rewrite_parameters(&rw, kernel);
    if (exchange->is_folded) unfold_block(&rw.b, &s);
    rewrite_block(&rw, kernel->body);
    return rw.b.fn;
}

IrFunc *swap_axes(const Tuner *t, IrFunc *kernel, Exchange *exchange) {
    unsigned *axis = &exchange->axis;
    *axis = is_forbidden(t, TUNE_AXES) ? 0 : best_axis(t->arena, kernel);
    if (!*axis && is_forced(t, TUNE_AXES)) *axis = 1;
    if (!*axis) return kernel;
    Span span;
    const char *pinned = why_threads_are_pinned(kernel, &span);
    if (pinned) {
        explain(t, TUNE_AXES, span, "`%s` would coalesce with x and %c exchanged, but %s",
                kernel->name, "xyz"[*axis], pinned);
        *axis = 0;
        return kernel;
    }
    explain(t, TUNE_AXES, kernel->span,
            "warps of `%s` lie along %c, where its accesses are adjacent", kernel->name,
            "xyz"[*axis]);
    return with_axes_exchanged(t->arena, kernel, exchange);
}

void add_exchange_facts(Arena *arena, Facts *facts, Exchange exchange) {
    Fact fits = {.kind = FACT_LAUNCH, .leaf = PLAN_GRID, .range = {0, LONGEST_GRID_AXIS}};
    if (exchange.is_folded)
        fits = (Fact){.kind = FACT_LAUNCH, .leaf = PLAN_GRID + 2, .range = {1, 1}};
    if (exchange.axis) VEC_PUSH(arena, facts->list, fits);
    if (exchange.axis == 2)
        VEC_PUSH(arena, facts->list,
                 (Fact){.kind = FACT_LAUNCH, .leaf = PLAN_BLOCK, .range = {0, 64}});
}

static void swap_with_x(IrNode **dimensions, unsigned axis) {
    IrNode *x = dimensions[0];
    dimensions[0] = dimensions[axis];
    dimensions[axis] = x;
}

void exchange_in_launch(IrBuilder *plan, Exchange exchange, IrNodes *launch) {
    swap_with_x(launch->items + PLAN_GRID, exchange.axis);
    swap_with_x(launch->items + PLAN_BLOCK, exchange.axis);
    if (!exchange.is_folded) return;
    IrNode *blocks = launch->items[PLAN_GRID + 1];
    IrNode *layers = ir_divide_up(plan, blocks, ir_int64(plan, LONGEST_GRID_AXIS));
    launch->items[PLAN_GRID + 1] = ir_divide_up(plan, blocks, layers);
    launch->items[PLAN_GRID + 2] = layers;
    VEC_PUSH(plan->arena, *launch, ir_cast(plan, type_int32, blocks));
}
