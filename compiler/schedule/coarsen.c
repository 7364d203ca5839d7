/* Decides how many lanes each thread should run. There are two things to gain. A short kernel
 * spends its time waiting for a few loads, and lanes wait together. In a loop, lanes share what is
 * the same for all of them, loads above all. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/variance.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/tuning/tuning.h"
#include "compiler/schedule/interleave.h"
#include "compiler/schedule/variants.h"

enum {
    LARGEST_KERNEL = 600, /* operations */
    LARGEST_RESULT = 2000,
    COSTLIEST_SHORT_KERNEL = 160,
    BYTES_IN_FLIGHT = 64, /* for each thread; enough to cover the latency of memory */

    SCATTERED_STORE = 32, /* its cost, for a sector from each thread */

    MOST_CARRIED_REGISTERS = 32,
    MOST_LOCAL_BYTES = 256, /* for all lanes */
    FILL_FOR_WAITING =
        150, /* percent; below it, the lanes that run in turn at an edge take too long */
    FILL_FOR_SHARING = 90,
};

/* For one lane's share of the work. */
typedef struct {
    const LanePlan *plan;
    const unsigned *blocks;
    const Variance *variances;

    double alone, together;               /* costs */
    double loaded_together, loaded_apart; /* bytes */
    double scattered_stores;
    unsigned carried; /* registers, for all lanes, in the fullest loop */
    bool has_loop;
} Estimate;

static unsigned copies_of(const Estimate *e, const IrNode *value) {
    unsigned axes = e->plan->varies[value->id];
    return (axes & ALONG_X ? e->blocks[0] : 1) * (axes & ALONG_Y ? e->blocks[1] : 1);
}

static void note_loop(Estimate *e, const IrNode *loop) {
    unsigned carried = 0;
    VEC_EACH (value, ir_jump_destinations(loop))
        carried += copies_of(e, *value) * ((*value)->type->size > 4 ? 2 : 1);
    if (carried > e->carried) e->carried = carried;
}

static void estimate_block(Estimate *e, const IrBlock *block, double weight, bool apart) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        LaneMode mode = node->blocks[0] && !apart ? e->plan->modes[node->id] : LANES_TOGETHER;
        apart |= mode == LANES_PART;
        bool is_hoisted =
            !node->blocks[0] && node->args.count && node->op != IR_ATOMIC &&
            (node->type || node->op == IR_STORE) &&
            !(e->variances[node->op == IR_STORE ? node->args.items[0]->id : node->id] &
              ON_ITERATION);
        double cost = (is_hoisted ? 1 : weight) * operation_cost(node);
        e->alone += cost;
        e->together += apart ? cost : cost * copies_of(e, node) / (e->blocks[0] * e->blocks[1]);
        if (node->op == IR_STORE && accesses_argument(node) &&
            (e->variances[node->args.items[0]->id] & ON_STRIDE))
            e->scattered_stores += weight;
        if (node->op == IR_LOAD && accesses_argument(node) && (apart || e->plan->varies[node->id]))
            *(apart ? &e->loaded_apart : &e->loaded_together) += weight * (double)node->type->size;
        /* A grid-stride loop has few iterations wherever the grid is large enough to be coarsened.
         */
        bool repeats = ir_is_loop(node) && mode != LANES_WHILE_ALL;
        if (repeats) note_loop(e, node);
        e->has_loop |= repeats && constant_iterations(node) < 0;
        for (unsigned side = 0; side < 2 && node->blocks[side]; side++)
            if ((mode != LANES_EXPECT && mode != LANES_TRY) ||
                side == e->plan->usual_side[node->id])
                estimate_block(e, node->blocks[side],
                               repeats ? weight * expected_iterations(node) : weight,
                               apart || mode == LANES_APART);
    }
}

static unsigned axes_of(const unsigned blocks[2]) {
    return (blocks[0] > 1 ? ALONG_X : 0) | (blocks[1] > 1 ? ALONG_Y : 0);
}

typedef struct {
    Arena *arena;
    const IrFunc *kernel;
    LanePlan plans[(ALONG_X | ALONG_Y) + 1];
    const Variance *variances;
    unsigned used_axes;
} Chooser;

static const LanePlan *plan_for(Chooser *c, const unsigned blocks[2]) {
    LanePlan *plan = &c->plans[axes_of(blocks)];
    if (!plan->varies) *plan = plan_lanes(c->arena, c->kernel, POSITION_BLOCK, axes_of(blocks));
    return plan;
}

/* The cache merges a thread's stores to one sector, unless those of other lanes come between. */
static Estimate estimate(Chooser *c, const unsigned blocks[2]) {
    Estimate e = {.plan = plan_for(c, blocks), .blocks = blocks, .variances = c->variances};
    estimate_block(&e, c->kernel->body, 1, false);
    if (e.scattered_stores < 2) return e;
    e.alone += SCATTERED_STORE * e.scattered_stores;
    e.together += 3 * SCATTERED_STORE * e.scattered_stores;
    return e;
}

/* More lanes need more registers and a larger grid, so they must be clearly better. */
static Coarsening choose_for_sharing(Chooser *c) {
    static const unsigned shapes[][2] = {{4, 1}, {1, 4}, {2, 2}, {2, 4}, {4, 2}};
    Coarsening best = {0};
    double to_beat = 0.7;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        if (axes_of(shapes[i]) & ~c->used_axes) continue;
        Estimate e = estimate(c, shapes[i]);
        bool is_larger =
            best.blocks[0] && shapes[i][0] * shapes[i][1] > best.blocks[0] * best.blocks[1];
        if (e.carried > MOST_CARRIED_REGISTERS ||
            e.together / e.alone >= (is_larger ? 0.85 : 1) * to_beat)
            continue;
        to_beat = e.together / e.alone;
        best = (Coarsening){{shapes[i][0], shapes[i][1]}, FILL_FOR_SHARING};
    }
    return best;
}

static const char *choose(Chooser *c, Coarsening *chosen) {
    if (!(c->used_axes & ALONG_X)) return "it does not use its block's x";
    Estimate e = estimate(c, (const unsigned[]){2, 1});
    if (e.has_loop || e.alone > COSTLIEST_SHORT_KERNEL) {
        *chosen = choose_for_sharing(c);
        return chosen->blocks[0]
                   ? NULL
                   : "a thread has enough to do, and shares little of it with other blocks";
    }
    if (e.scattered_stores >= 2) return "each thread stores along a row of its own";
    if (e.loaded_apart > e.loaded_together)
        return "most of its loads are in branches or loops that threads take differently";
    unsigned lanes = e.loaded_together <= 4 ? 8 : 4;
    while (lanes > 1 && lanes * e.loaded_together > BYTES_IN_FLIGHT) lanes /= 2;
    *chosen = (Coarsening){{lanes, 1}, FILL_FOR_WAITING};
    return lanes > 1 ? NULL : "a thread already has enough loads in flight";
}

static void note_axis(void *context, IrNode *node) {
    if (node->op == IR_POSITION && node->as.position.kind == POSITION_BLOCK)
        *(unsigned *)context |= 1U << node->as.position.axis;
}

static size_t local_bytes(Arena *arena, IrFunc *kernel) {
    size_t bytes = 0;
    Storages storages = kernel_storages(arena, kernel);
    VEC_EACH (storage, storages) bytes += (*storage)->kind == STORAGE_LOCAL ? (*storage)->size : 0;
    return bytes;
}

/* Returns why there is no `*result`, or NULL. */
static const char *try_to_coarsen(const Tuner *t, IrFunc *kernel, Coarsening *chosen,
                                  IrFunc **result) {
    bool forced = is_forced(t, TUNE_COARSEN);
    if (ir_block_size(kernel->body) > LARGEST_KERNEL && !forced) return "it is long";
    Chooser c = {.arena = t->arena,
                 .kernel = with_one_exit(
                     t->arena, spell_out_faults(t->arena, hoist_addresses(t->arena, kernel)))};
    c.variances = find_variances(t->arena, c.kernel).of;
    ir_walk(kernel->body, note_axis, &c.used_axes);
    const char *reason = choose(&c, chosen);
    const unsigned *factors = t->tuning->of[TUNE_COARSEN].factors;
    if (reason && !forced) return reason;
    if (reason) *chosen = (Coarsening){{4, 1}, FILL_FOR_WAITING};
    if (factors[0]) *chosen = (Coarsening){{factors[0], factors[1]}, chosen->fill_percent};
    size_t locals = chosen->blocks[0] * chosen->blocks[1] * local_bytes(t->arena, kernel);
    if (locals > (forced ? LIMIT_LOCAL_BYTES : MOST_LOCAL_BYTES))
        return "its local arrays are large";
    *result = interleave_lanes(t->arena, c.kernel, plan_for(&c, chosen->blocks), chosen->blocks);
    ir_verify(*result, "interleaving");
    *result = verified(simplify(t->arena, *result), "coarsening");
    return ir_block_size((*result)->body) > LARGEST_RESULT && !forced ? "it would become long"
                                                                      : NULL;
}

IrFunc *coarsen(const Tuner *t, IrFunc *kernel, Coarsening *chosen) {
    if (is_forbidden(t, TUNE_COARSEN)) return NULL;
    IrFunc *result = NULL;
    Span span;
    const char *reason = why_threads_are_pinned(kernel, &span);
    if (!reason) {
        span = kernel->span;
        reason = try_to_coarsen(t, kernel, chosen, &result);
    }
    if (reason)
        explain(t, TUNE_COARSEN, span, "`%s` is not coarsened: %s", kernel->name, reason);
    else
        explain(t, TUNE_COARSEN, span,
                "in a large grid, each block of `%s` does the work of %u by %u", kernel->name,
                chosen->blocks[0], chosen->blocks[1]);
    return reason ? NULL : result;
}
