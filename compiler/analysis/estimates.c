#include "compiler/analysis/estimates.h"

#include "compiler/analysis/index.h"
#include "compiler/ir/origins.h"
#include "compiler/program.h"

typedef struct {
    IrNode *low, *high;
} Bounds;

static Bounds bounds_of(Estimator *e, const IrNode *value);

static Wide clipped(Wide x) {
    return x < INT64_MIN ? INT64_MIN : x > INT64_MAX ? INT64_MAX : x;
}

static Bounds static_bounds(Estimator *e, const IrNode *value) {
    Range range = range_of(e->ranges, value);
    return (Bounds){ir_int64(e->plan, (int64_t)clipped(range.low)),
                    ir_int64(e->plan, (int64_t)clipped(range.high))};
}

static Bounds hull(IrBuilder *b, Bounds x, Bounds y) {
    if (!x.low) return y;
    return (Bounds){ir_binary(b, IR_MIN, x.low, y.low), ir_binary(b, IR_MAX, x.high, y.high)};
}

static Bounds either(IrBuilder *b, IrNode *condition, Bounds x, Bounds y) {
    return (Bounds){ir_select(b, condition, x.low, y.low), ir_select(b, condition, x.high, y.high)};
}

/* Of an operation that is monotonic in each operand, so that its extremes are at the corners. */
static Bounds at_corners(Estimator *e, const IrNode *node, Bounds x, Bounds y) {
    IrBuilder *b = e->plan;
    bool may_wrap = ir_has_trait(node->op, TRAIT_RING), has_all = node->op == IR_MUL || !may_wrap;
    IrNode *is_wrong = may_wrap ? ir_bool(b, false) : ir_binary(b, IR_LE, y.low, ir_int64(b, 0));
    Bounds found = {0};
    for (unsigned corner = 0; corner < 4; corner++) {
        if (!has_all && (corner == 1 || corner == 2) != (node->op == IR_SUB)) continue;
        IrNode *left = corner & 1 ? x.high : x.low, *right = corner & 2 ? y.high : y.low;
        IrNode *value = ir_binary(b, node->op, left, right);
        found = hull(b, found, (Bounds){value, value});
        if (may_wrap)
            is_wrong = ir_binary(b, IR_OR, is_wrong,
                                 ir_binary(b, ir_overflow_test(node->op), left, right));
    }
    return either(b, is_wrong, static_bounds(e, node), found);
}

static Bounds of_wrap(IrBuilder *b, Bounds index, Bounds extent) {
    IrNode *zero = ir_int64(b, 0);
    Bounds wrapped = {index.low, ir_binary(b, IR_MAX, index.high, extent.high)};
    return either(b, ir_binary(b, IR_LE, zero, index.low), index, wrapped);
}

static Bounds of_operation(Estimator *e, const IrNode *node) {
    IrBuilder *b = e->plan;
    if (!ir_is_arithmetic(node) && node->op != IR_ASSUME) return static_bounds(e, node);
    const IrNode *first = node->args.items[0];
    if (node->op == IR_ASSUME ||
        (node->op == IR_CAST && is_integer(first->type) &&
         range_within(range_of_type(first->type), range_of_type(node->type))))
        return bounds_of(e, first);
    if (node->type != type_int64 || first->type != type_int64 || node->args.count != 2)
        return static_bounds(e, node);
    Bounds x = bounds_of(e, first), y = bounds_of(e, node->args.items[1]);
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_FLOORDIV: return at_corners(e, node, x, y);
    case IR_MIN:
    case IR_MAX:
        return (Bounds){ir_binary(b, node->op, x.low, y.low),
                        ir_binary(b, node->op, x.high, y.high)};
    case IR_MOD: return hull(b, (Bounds){ir_int64(b, 0), ir_int64(b, 0)}, y);
    case IR_WRAP: return of_wrap(b, x, y);
    default: return static_bounds(e, node);
    }
}

static IrNodes choices_of(Arena *arena, const IrNode *value) {
    if (value->op == IR_SELECT) return ir_slice(value->args, 1);
    bool is_join = !ir_is_constant(value) && !ir_is_operation(value) && value->as.place.owner &&
                   value->as.place.owner->blocks[0];
    return is_join ? incoming_values(arena, value) : (IrNodes){0};
}

/* An extent that a loop carries only ever becomes one of a few values, which may include itself. */
static Bounds of_choice(Estimator *e, const IrNode *value, Map *seen, Bounds so_far) {
    if (map_get(seen, value)) return so_far;
    map_put(e->plan->arena, seen, value, value);
    IrNodes choices = ir_is_constant(value) || e->in_plan(e->context, value)
                          ? (IrNodes){0}
                          : choices_of(e->plan->arena, value);
    VEC_EACH (choice, choices) so_far = of_choice(e, *choice, seen, so_far);
    return choices.count ? so_far : hull(e->plan, so_far, bounds_of(e, value));
}

static Bounds of_axis(Estimator *e, AxisBounds axis) {
    IrNode *zero = ir_int64(e->plan, 0);
    Bounds start = axis.start ? bounds_of(e, axis.start) : (Bounds){zero, zero};
    Bounds stop = bounds_of(e, axis.stop);
    if (!axis.direction) return hull(e->plan, start, stop);
    return axis.direction > 0 ? (Bounds){start.low, stop.high} : (Bounds){stop.low, start.high};
}

static Bounds compute_bounds(Estimator *e, const IrNode *value) {
    AxisBounds axis;
    if (ir_is_constant(value) || value->type == type_uint64) return static_bounds(e, value);
    IrNode *known = e->in_plan(e->context, value);
    if (known) known = ir_cast(e->plan, type_int64, known);
    if (known) return (Bounds){known, known};
    if (find_axis_bounds(value, &axis)) return of_axis(e, axis);
    if (choices_of(e->plan->arena, value).count)
        return of_choice(e, value, &(Map){.index = {0}}, (Bounds){0});
    return of_operation(e, value);
}

/* A value that is computed from itself, around a loop, meets its static bounds on the way. */
static Bounds bounds_of(Estimator *e, const IrNode *value) {
    Bounds *found = map_get(&e->bounds, value);
    if (found) return *found;
    found = ARENA_NEW(e->plan->arena, Bounds);
    *found = static_bounds(e, value);
    map_put(e->plan->arena, &e->bounds, value, found);
    return *found = compute_bounds(e, value);
}

IrNode *upper_bound(Estimator *e, const IrNode *value) {
    return bounds_of(e, value).high;
}

static IrNode *at_midpoint(Estimator *e, const IrNode *value);

static IrNode *middle_of_axis(Estimator *e, AxisBounds axis) {
    IrBuilder *b = e->plan;
    IrNode *stop = at_midpoint(e, axis.stop), *one = ir_integer(b, type_uint32, 1);
    IrNode *start = axis.start ? at_midpoint(e, axis.start) : ir_zero(b, axis.stop->type);
    if (!start || !stop || stop->type == type_uint64) return NULL;
    return ir_binary(b, IR_ADD, ir_binary(b, IR_SHR, start, one), ir_binary(b, IR_SHR, stop, one));
}

/* Halfway through, `2 ** k` or `n // k` says nothing of its other values. */
static bool is_steady(Estimator *e, const IrNode *node) {
    if (node->op == IR_SHL || node->op == IR_SHR || node->op == IR_FLOORDIV)
        return ir_is_constant(node->args.items[1]) || e->in_plan(e->context, node->args.items[1]);
    return node->op != IR_MOD && node->op != IR_XOR && (node->op != IR_AND || is_bool(node->type));
}

static IrNode *compute_midpoint(Estimator *e, const IrNode *value) {
    AxisBounds axis;
    IrNode *known = e->in_plan(e->context, value);
    if (known) return known;
    if (find_axis_bounds(value, &axis)) return middle_of_axis(e, axis);
    if (!plan_can_compute(value) || !is_steady(e, value)) return NULL;
    IrNodes args = {0};
    VEC_EACH (arg, value->args) {
        VEC_PUSH(e->plan->arena, args, at_midpoint(e, *arg));
        if (!VEC_LAST(args)) return NULL;
    }
    if (value->op == IR_ASSUME) return args.items[0];
    IrNode model = *value;
    model.proved = 0; /* that may have rested on a branch inside the nest */
    return ir_emit_like(e->plan, &model, args);
}

/* NULL if it has none. */
static IrNode *at_midpoint(Estimator *e, const IrNode *value) {
    if (ir_is_constant(value)) return (IrNode *)value;
    IrNode *found = map_get(&e->midpoints, value);
    if (!found) found = compute_midpoint(e, value);
    map_put(e->plan->arena, &e->midpoints, value, found ? found : value);
    return found == value ? NULL : found;
}

IrNode *typical_value(Estimator *e, const IrNode *value) {
    IrNode *middle = at_midpoint(e, value);
    return middle ? ir_cast(e->plan, type_int64, middle) : upper_bound(e, value);
}

IrNode *typical_iterations(Estimator *e, const IrNode *loop) {
    IrBuilder *b = e->plan;
    IrNode *control[3], *far = ir_int64(b, INT64_MAX / 4);
    bool has_all = true;
    for (size_t i = 0; i < COUNT_OF(control); i++)
        has_all &= (control[i] = at_midpoint(e, loop->args.items[i])) != NULL;
    if (has_all) return ir_count_iterations(b, control);
    Bounds counter = bounds_of(e, ir_counter(loop));
    return ir_binary(b, IR_SUB, ir_binary(b, IR_MIN, counter.high, far),
                     ir_binary(b, IR_MAX, counter.low, ir_unary(b, IR_NEG, far)));
}
