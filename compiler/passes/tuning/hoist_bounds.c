/* Most threads of a stencil or convolution are far from every edge, yet test each neighbour. Here a
 * warp tests the extremes of its indices once, and if all are inside, runs a copy of the nest in
 * which each test is replaced by its outcome. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/extremes.h"
#include "compiler/analysis/variance.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/tuning/tuning.h"

enum {
    LARGEST_NEST = 400,
    FEWEST_SAVED_TESTS = 16, /* fewer do not pay for the vote and the branch */
};

typedef struct {
    const Tuner *t;
    Ranges ranges;
    const Variance *variances;
    Map outcomes; /* while a nest is copied without its tests: what each of them equals */
    bool changed;
} Hoister;

typedef struct {
    const Hoister *h;
    ExtremesFinder finder;
    IrNode *all_inside;
    size_t removed;
    double iterations, saved; /* expected: at the place being searched, and of the removed tests */
} Nest;

/* An index that a thread moves over its own neighbourhood, and a limit that all threads share. */
static bool is_index(const Nest *n, const IrNode *value) {
    Variance variance = n->h->variances[value->id];
    return is_integer(value->type) && (variance & ON_ITERATION) &&
           (variance & (ON_POSITION | ON_DATA));
}

static bool is_limit(const Nest *n, const IrNode *value) {
    return !n->h->variances[value->id];
}

/* A test before the nest that implies `x op y` throughout it; false if there is none. */
static IrNode *always(Nest *n, IrOp op, const IrNode *x, const IrNode *y) {
    IrBuilder *b = &n->finder.rw->b;
    const Extremes *left = find_extremes(&n->finder, x), *right = find_extremes(&n->finder, y);
    return left && right ? compare_exact(b, op, left->high, right->low) : ir_bool(b, false);
}

static void settle(Nest *n, const IrNode *node, IrNode *test, const IrNode *outcome) {
    if (ir_is_integer(test, false) || map_get(&n->finder.equals, node)) return;
    n->all_inside = ir_binary(&n->finder.rw->b, IR_AND, n->all_inside, test);
    map_put(n->finder.rw->b.arena, &n->finder.equals, node, outcome);
    n->removed++;
    n->saved += n->iterations;
}

static void expect(Nest *n, const IrNode *condition, bool holds) {
    if (condition->op == IR_NOT) expect(n, condition->args.items[0], !holds);
    if (condition->op == (holds ? IR_AND : IR_OR))
        VEC_EACH (part, condition->args) expect(n, *part, holds);
    if (condition->op != IR_LT && condition->op != IR_LE) return;
    const IrNode *x = condition->args.items[0], *y = condition->args.items[1];
    if (!(is_index(n, x) && is_limit(n, y)) && !(is_limit(n, x) && is_index(n, y))) return;
    IrNode *test = holds ? always(n, condition->op, x, y)
                         : always(n, condition->op == IR_LT ? IR_LE : IR_LT, y, x);
    settle(n, condition, test, ir_bool(&n->finder.rw->b, holds));
}

/* The side that goes on to touch the arrays is the inside. */
static void expect_branch(Nest *n, const IrNode *branch, IrNodes after) {
    size_t work[2];
    for (size_t side = 0; side < 2; side++) {
        const IrNode *end = VEC_LAST(branch->blocks[side]->nodes);
        work[side] = count_argument_accesses(branch->blocks[side]->nodes);
        if (end->op == IR_JUMP && end->as.target == branch)
            work[side] += count_argument_accesses(after);
    }
    if (work[0] != work[1]) expect(n, branch->args.items[0], work[0] > work[1]);
}

/* As in `if i < 0: i = 0`: the choice that leaves the tested index alone is the inside. */
static void expect_select(Nest *n, const IrNode *select) {
    const IrNode *condition = select->args.items[0];
    for (size_t side = 1; side <= 2; side++) {
        const IrNode *chosen = select->args.items[side];
        VEC_EACH (tested, condition->args)
            if (*tested == chosen && is_index(n, chosen)) expect(n, condition, side == 1);
    }
    const IrNode *outcome = map_get(&n->finder.equals, condition);
    if (outcome)
        map_put(n->finder.rw->b.arena, &n->finder.equals, select,
                select->args.items[outcome->as.integer ? 1 : 2]);
}

static void expect_no_clamping(Nest *n, const IrNode *clamp) {
    for (size_t side = 0; side < 2; side++) {
        const IrNode *index = clamp->args.items[side], *limit = clamp->args.items[1 - side];
        if (!is_index(n, index) || !is_limit(n, limit)) continue;
        settle(n, clamp,
               clamp->op == IR_MIN ? always(n, IR_LE, index, limit)
                                   : always(n, IR_LE, limit, index),
               index);
    }
}

/* A periodic boundary, `i % n` or `(i + n) % n`. */
static void expect_no_wrapping(Nest *n, const IrNode *modulo) {
    const IrNode *index = modulo->args.items[0], *period = modulo->args.items[1];
    if (index->op == IR_ADD && (index->proved & PROVED_NO_OVERFLOW) &&
        ir_same(index->args.items[1], period))
        index = index->args.items[0];
    bool is_neighbour = index->op == IR_ADD || index->op == IR_SUB;
    if (!is_neighbour || !is_index(n, index) || !is_limit(n, period)) return;
    IrBuilder *b = &n->finder.rw->b;
    IrNode *above = always(n, IR_LE, ir_zero(b, type_int32), index);
    settle(n, modulo, ir_binary(b, IR_AND, above, always(n, IR_LT, index, period)), index);
}

static void find_tests(Nest *n, const IrBlock *block) {
    for (size_t i = 0; i < block->nodes.count; i++) {
        const IrNode *node = block->nodes.items[i];
        if (node->op == IR_IF) expect_branch(n, node, ir_slice(block->nodes, i + 1));
        if (node->op == IR_SELECT) expect_select(n, node);
        if (node->op == IR_MIN || node->op == IR_MAX) expect_no_clamping(n, node);
        if (node->op == IR_MOD) expect_no_wrapping(n, node);
        if (node->op == IR_WRAP && (n->h->variances[node->args.items[0]->id] & ON_ITERATION)) {
            const IrNode *index = node->args.items[0];
            settle(n, node, always(n, IR_LE, ir_zero(&n->finder.rw->b, type_int32), index), index);
        }
        double iterations = n->iterations;
        if (ir_is_loop(node)) n->iterations *= expected_iterations(node);
        for (size_t k = 0; k < 2 && node->blocks[k]; k++) find_tests(n, node->blocks[k]);
        n->iterations = iterations;
    }
}

static void copy_into_side(IrRewriter *rw, const IrNode *loop, IrNode *choice, size_t side) {
    rw->b.block = choice->blocks[side];
    rewrite_copy(rw, loop);
    ir_jump(&rw->b, choice, rewritten_list(rw, loop->results));
}

static void make_versions(IrRewriter *rw, const IrNode *loop, const Nest *nest) {
    Hoister *h = rw->context;
    IrBlock *outer = rw->b.block;
    IrNode *choice = ir_emit_structure(
        &rw->b, IR_IF,
        IR_LIST(ir_emit(&rw->b, IR_UNANIMOUS, type_boolean, IR_LIST(nest->all_inside))));
    choice->proved = HINT_LIKELY;
    VEC_EACH (result, loop->results) ir_add_result(&rw->b, choice, (*result)->type);
    IrRewriteHook *hook = rw->hook;
    rw->hook = NULL;
    copy_into_side(rw, loop, choice, 1);
    rw->hook = hook;
    h->outcomes = nest->finder.equals;
    copy_into_side(rw, loop, choice, 0);
    h->outcomes = (Map){0};
    rw->b.block = outer;
    rewrite_set_list(rw, loop->results, conclude_structure(&rw->b, choice));
}

static bool hoist_from_nest(IrRewriter *rw, const IrNode *node) {
    Hoister *h = rw->context;
    const IrNode *outcome = map_get(&h->outcomes, node);
    if (outcome) rewrite_set(rw, node, rewritten(rw, outcome));
    if (h->outcomes.entries.count) return outcome != NULL;
    if (node->op != IR_FOR || (ir_block_effects(node->blocks[0]) & EFFECT_WAITS)) return false;
    if (ir_block_size(node->blocks[0]) > LARGEST_NEST && !is_forced(h->t, TUNE_BOUNDS))
        return false;
    Nest nest = {h,
                 {.rw = rw, .nest = node, .ranges = &h->ranges},
                 ir_bool(&rw->b, true),
                 .iterations = expected_iterations(node)};
    find_tests(&nest, node->blocks[0]);
    if (!nest.removed || (nest.saved < FEWEST_SAVED_TESTS && !is_forced(h->t, TUNE_BOUNDS)))
        return false;
    explain(h->t, TUNE_BOUNDS, node->span,
            "one test before this loop stands for %zu on its indices", nest.removed);
    make_versions(rw, node, &nest);
    return h->changed = true;
}

IrFunc *hoist_bounds_tests(const Tuner *t, IrFunc *kernel) {
    if (is_forbidden(t, TUNE_BOUNDS)) return kernel;
    Hoister h = {.t = t,
                 .ranges = find_ranges(t->arena, kernel),
                 .variances = find_variances(t->arena, kernel).of};
    IrFunc *result = rewrite_function(t->arena, kernel, hoist_from_nest, &h);
    return h.changed ? simplify(t->arena, result) : kernel;
}
