#include "compiler/schedule/crews/workload.h"

#include "compiler/analysis/cost.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/parallel.h"
#include "compiler/ir/warps.h"

enum {
    SCATTERED_ACCESS = 128, /* a warp takes a cycle for each lane's cache line */
    GUESSED_ITERATIONS = 64,
    UNKNOWN_BITS = 40, /* a bound this long only says that nothing is known */
};

static IrNode *number(const Scales *s, double value) {
    return ir_float(s->estimator.plan, type_float64, value);
}

static IrNode *times(const Scales *s, IrNode *x, IrNode *y) {
    return ir_binary(s->estimator.plan, IR_MUL, x, y);
}

static void add(const Scales *s, IrNode **sum, IrNode *term) {
    *sum = ir_binary(s->estimator.plan, IR_ADD, *sum, term);
}

static IrNode *as_count(const Scales *s, IrNode *count, bool guesses) {
    IrBuilder *b = s->estimator.plan;
    IrNode *is_known = ir_binary(b, IR_LT, count, ir_int64(b, INT64_C(1) << UNKNOWN_BITS));
    if (guesses) count = ir_select(b, is_known, count, ir_int64(b, GUESSED_ITERATIONS));
    return ir_cast(b, type_float64, ir_binary(b, IR_MAX, count, ir_int64(b, 0)));
}

/* A step of unknown size must count as huge: one block could take hours over it. */
static IrNode *weigh_points(Scales *s, const IrNode *op, bool guesses) {
    IrNode *points = number(s, 1);
    VEC_EACH (extent, ir_extents(op))
        points = times(s, points, as_count(s, typical_value(&s->estimator, *extent), guesses));
    return points;
}

IrNode *weigh_iterations(Scales *s, const IrNode *loop) {
    if (loop->op == IR_PARALLEL) return weigh_points(s, loop, true);
    return loop->op == IR_FOR ? as_count(s, typical_iterations(&s->estimator, loop), true)
                              : number(s, GUESSED_ITERATIONS);
}

static unsigned cost_along(const Scales *s, const IrNode *node, const IrNode *axis) {
    bool is_scattered =
        axis && accesses_argument(node) && is_scattered_along(s->x, node->args.items[0], axis);
    return is_scattered ? SCATTERED_ACCESS : operation_cost(node);
}

/* With `has_team`, the lanes lie along an inner step if its accesses are adjacent that way. */
static IrNode *weigh_nodes(Scales *s, IrNodes nodes, const IrNode *axis, bool has_team) {
    double fixed = 0;
    IrNode *cost = number(s, 0);
    VEC_EACH (each, nodes) {
        const IrNode *node = *each;
        bool turns = has_team && is_step(s->roles, node) && is_adjacent_within(s->x, node, axis);
        fixed += cost_along(s, node, axis);
        for (size_t side = 0; side < 2 && node->blocks[side]; side++) {
            IrNode *once =
                weigh_nodes(s, node->blocks[side]->nodes, turns ? VEC_LAST(ir_indices(node)) : axis,
                            has_team && !turns);
            if (ir_repeats(node)) once = times(s, weigh_iterations(s, node), once);
            if (ir_is_constant(once))
                fixed += once->as.real;
            else
                add(s, &cost, once);
        }
    }
    add(s, &cost, number(s, fixed));
    return cost;
}

IrNode *weigh_in_one_thread(Scales *s, IrNodes nodes, const IrNode *axis) {
    return weigh_nodes(s, nodes, axis, false);
}

static void weigh_step(Scales *s, const IrNode *step, IrNode *runs, Workload *load) {
    IrBuilder *b = s->estimator.plan;
    IrNodes body = step->blocks[0]->nodes, axes = adjacent_axis_last(s->x, step);
    bool has_team = holds_steps(s->roles, body);
    IrNode *points = weigh_points(s, step, false);
    IrNode *each = times(s, runs, weigh_nodes(s, body, VEC_LAST(axes), has_team));
    IrNode *threads = times(s, points, number(s, has_team ? WARP : step->results.count ? 0.25 : 1));
    add(s, &load->steps, runs);
    add(s, &load->kernels, runs);
    add(s, &load->work, times(s, points, each));
    if (has_team)
        add(s, &load->depth,
            times(s, times(s, runs, weigh_in_one_thread(s, body, NULL)), number(s, 1.0 / WARP)));
    load->widest = ir_select(b, ir_binary(b, IR_LT, load->widest, threads), threads, load->widest);
}

static void weigh_serial(Scales *s, IrNodes nodes, IrNode *runs, Workload *load) {
    IrNodes between = {0};
    bool has_kernel = false; /* for what one thread does between two steps */
    VEC_EACH (each, nodes) {
        IrNode *node = *each;
        if (is_step(s->roles, node)) {
            weigh_step(s, node, runs, load);
            has_kernel = false;
        } else if (holds_steps(s->roles, IR_LIST(node))) {
            IrNode *inner = ir_is_loop(node) ? times(s, runs, weigh_iterations(s, node)) : runs;
            for (size_t side = 0; side < 2 && node->blocks[side]; side++)
                weigh_serial(s, node->blocks[side]->nodes, inner, load);
        } else if (holds_heavy_work(IR_LIST(node))) {
            add(s, &load->kernels, runs);
            add(s, &load->depth, times(s, runs, weigh_in_one_thread(s, IR_LIST(node), NULL)));
        } else {
            bool touches = ir_block_effects(IR_BLOCK_OF(node)) & (EFFECT_READS | EFFECT_WRITES);
            if (touches && !has_kernel) add(s, &load->kernels, runs);
            has_kernel |= touches;
            VEC_PUSH(s->x->arena, between, node);
        }
    }
    add(s, &load->serial, times(s, runs, weigh_in_one_thread(s, between, NULL)));
}

Workload weigh(Scales *s, IrNodes nodes) {
    IrNode *zero = number(s, 0);
    Workload load = {zero, zero, zero, zero, zero, zero};
    weigh_serial(s, nodes, number(s, 1), &load);
    return load;
}
