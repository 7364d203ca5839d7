#include "compiler/analysis/extremes.h"

#include "compiler/analysis/cost.h"

static const Range INT32 = {INT32_MIN, INT32_MAX}, INT64 = {INT64_MIN, INT64_MAX};

static const Type *type_for(Range range) {
    return range_within(range, INT32) ? type_int32 : type_int64;
}

Exact exact_constant(IrBuilder *b, int32_t value) {
    return (Exact){ir_integer(b, type_int32, value), {value, value}};
}

IrNode *compare_exact(IrBuilder *b, IrOp op, Exact x, Exact y) {
    const Type *type = type_for(range_hull(x.range, y.range));
    IrNode *left = ir_cast(b, type, x.value);
    return ir_binary(b, op, left, ir_cast(b, type, y.value));
}

/* Has no value if an operand has none, or if even int64 may overflow. */
static Exact combine(IrBuilder *b, IrOp op, Exact x, Exact y) {
    Range both = range_hull(x.range, y.range);
    Range range = op == IR_MIN || op == IR_MAX ? both : range_arithmetic(op, x.range, y.range);
    if (!x.value || !y.value || !range_within(range, INT64)) return (Exact){0};
    const Type *type = type_for(range_hull(both, range));
    IrNode *left = ir_cast(b, type, x.value);
    return (Exact){ir_cast(b, type_for(range), ir_binary(b, op, left, ir_cast(b, type, y.value))),
                   range};
}

/* The value itself, computed before the nest; NULL unless it is the same throughout. */
static IrNode *invariant(ExtremesFinder *f, const IrNode *value) {
    if (ir_precedes(value, f->nest)) return rewritten(f->rw, value);
    if (!ir_is_arithmetic(value) && value->op != IR_POSITION) return NULL;
    const IrNode *known = map_get(&f->invariants, value);
    if (known) return known == value ? NULL : (IrNode *)known;
    map_put(f->rw->b.arena, &f->invariants, value, value);
    IrNodes args = {0};
    VEC_EACH (arg, value->args) {
        VEC_PUSH(f->rw->b.arena, args, invariant(f, *arg));
        if (!VEC_LAST(args)) return NULL;
    }
    IrNode model = *value;
    model.proved = 0; /* that may have rested on a branch inside the nest */
    IrNode *copy = ir_emit_like(&f->rw->b, &model, args);
    map_put(f->rw->b.arena, &f->invariants, value, copy);
    return copy;
}

/* Inside the nest a value may have a smaller range than it has before the branches there. */
static Range unconditional_range(ExtremesFinder *f, const IrNode *value, unsigned depth) {
    enum { DEEPEST = 6 };
    if (ir_is_constant(value)) return (Range){value->as.integer, value->as.integer};
    if (ir_precedes(value, f->nest) || value->op == IR_POSITION)
        return f->ranges->values[value->id];
    Range all = range_of_type(value->type);
    bool is_simple = value->op == IR_FLOORDIV && ir_is_constant(value->args.items[1]) &&
                     value->args.items[1]->as.integer > 0;
    if (!is_simple || depth == DEEPEST) return all;
    Range x = unconditional_range(f, value->args.items[0], depth + 1);
    Wide divisor = value->args.items[1]->as.integer;
    return (Range){floor_divide(x.low, divisor), floor_divide(x.high, divisor)};
}

static Extremes of_invariant(ExtremesFinder *f, const IrNode *value) {
    IrNode *copy = invariant(f, value);
    Range range = unconditional_range(f, value, 0);
    if (!copy || !range_within(range, INT64)) return (Extremes){0};
    Exact exact = {ir_cast(&f->rw->b, type_for(range), copy), range};
    return (Extremes){exact, exact};
}

static Extremes of_counter(ExtremesFinder *f, const IrNode *loop) {
    const Extremes *start = find_extremes(f, loop->args.items[0]),
                   *stop = find_extremes(f, loop->args.items[1]);
    if (!start || !stop || !(loop->proved & PROVED_POSITIVE_DIVISOR)) return (Extremes){0};
    IrBuilder *b = &f->rw->b;
    Extremes result = {start->low, combine(b, IR_SUB, stop->high, exact_constant(b, 1))};
    Wide iterations = constant_iterations(loop);
    if (iterations > 0 && loop->args.items[2]->as.integer > 1) {
        Wide last =
            loop->args.items[0]->as.integer + (iterations - 1) * loop->args.items[2]->as.integer;
        result.high = (Exact){ir_integer(b, type_for((Range){last, last}), last), {last, last}};
    }
    return result;
}

/* Each of these operations is monotonic in each operand, given the signs that it asks for. */
static Extremes of_arithmetic(ExtremesFinder *f, const IrNode *node) {
    IrBuilder *b = &f->rw->b;
    const Extremes *x = find_extremes(f, node->args.items[0]),
                   *y = find_extremes(f, VEC_LAST(node->args));
    if (!x || !y) return (Extremes){0};
    if (node->op == IR_CAST) return *x;
    if (node->op == IR_MUL) {
        if (x->low.value == x->high.value && x->low.range.low >= 0) {
            const Extremes *factor = x;
            x = y;
            y = factor;
        }
        bool is_factor = y->low.value == y->high.value || x->low.range.low >= 0;
        if (y->low.range.low < 0 || !is_factor) return (Extremes){0};
    }
    Exact low = combine(b, node->op, x->low, node->op == IR_SUB ? y->high : y->low);
    if (x->low.value == x->high.value && y->low.value == y->high.value) return (Extremes){low, low};
    return (Extremes){low, combine(b, node->op, x->high, node->op == IR_SUB ? y->low : y->high)};
}

static Extremes compute(ExtremesFinder *f, const IrNode *value) {
    if (ir_precedes(value, f->nest)) return of_invariant(f, value);
    const IrNode *owner = value->op == IR_PARAMETER ? value->as.place.owner : NULL;
    if (owner)
        return owner->op == IR_FOR && value->as.place.index == 0 ? of_counter(f, owner)
                                                                 : (Extremes){0};
    bool is_monotonic = ir_has_trait(value->op, TRAIT_RING) || value->op == IR_MIN ||
                        value->op == IR_MAX || value->op == IR_CAST;
    Extremes found = is_monotonic ? of_arithmetic(f, value) : (Extremes){0};
    /* Within these limits the operation in the nest does not wrap either. */
    bool is_exact = found.low.value && found.high.value &&
                    ((value->proved & PROVED_NO_OVERFLOW) ||
                     range_within((Range){found.low.range.low, found.high.range.high},
                                  range_of_type(value->type)));
    return is_exact ? found : of_invariant(f, value);
}

const Extremes *find_extremes(ExtremesFinder *f, const IrNode *value) {
    const IrNode *simpler = map_get(&f->equals, value);
    if (simpler) return find_extremes(f, simpler);
    if (!is_integer(value->type)) return NULL;
    Extremes *found = map_get(&f->known, value);
    if (!found) {
        Extremes computed = compute(f, value);
        found = arena_copy(f->rw->b.arena, &computed, sizeof computed);
        map_put(f->rw->b.arena, &f->known, value, found);
    }
    return found->low.value && found->high.value ? found : NULL;
}
