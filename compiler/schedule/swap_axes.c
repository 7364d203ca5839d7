/* `x, y = cuda.grid(2)` followed by `a[x, y]` is how most people write it, and sends each thread of
 * a warp to another row. Launching with the two axes exchanged, and reading each position from the
 * other axis, runs the same logical threads in warps that lie along the rows. */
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

static bool swap_position(IrRewriter *rw, const IrNode *node) {
    unsigned other = *(const unsigned *)rw->context;
    if (node->op != IR_POSITION || node->as.position.kind > POSITION_GRID_SIZE) return false;
    unsigned axis = node->as.position.axis;
    rewrite_set(rw, node,
                ir_position(&rw->b, node->as.position.kind,
                            axis == 0       ? other
                            : axis == other ? 0
                                            : axis));
    return true;
}

IrFunc *swap_axes(const Tuner *t, IrFunc *kernel, unsigned *axis) {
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
    return rewrite_function(t->arena, spell_out_faults(t->arena, kernel), swap_position, axis);
}
