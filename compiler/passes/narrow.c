/* Numba does all integer arithmetic in 64 bits, which a GPU does in two halves. This pass does it
 * in 32 where that gives the same results. Each narrowed operation is wrapped in casts, and the
 * builder folds away those that meet. */
#include "compiler/analysis/ranges.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

static const Range INT32 = {INT32_MIN, INT32_MAX};

typedef struct {
    Arena *arena;
    Ranges ranges;
    bool *needs_high; /* by id: something depends on the value's upper half */
    IrNodes pending;
} Narrower;

static bool is_wide(const IrNode *value) {
    return value->type && is_integer(value->type) && value->type->size == 8;
}

static bool fits(const Narrower *n, const IrNode *value) {
    return range_within(n->ranges.values[value->id], INT32);
}

/* Whether the low half of the result depends only on the low halves of the operands. */
static bool works_on_low_half(const IrNode *node) {
    return ir_keeps_low_bits(node) && is_wide(node->op == IR_CAST ? node->args.items[0] : node);
}

static void need_high_half(Narrower *n, IrNodes values) {
    VEC_EACH (value, values) {
        if (!is_wide(*value) || ir_is_constant(*value) || n->needs_high[(*value)->id]) continue;
        n->needs_high[(*value)->id] = true;
        VEC_PUSH(n->arena, n->pending, *value);
    }
}

static void note_direct_needs(void *context, IrNode *node) {
    if (works_on_low_half(node) || node->op == IR_JUMP) return;
    need_high_half(context, node->blocks[0]
                                ? (IrNodes){node->args.items, ir_control_operands(node), 0}
                                : node->args);
}

static void find_needs(Narrower *n, const IrFunc *fn) {
    ir_walk(fn->body, note_direct_needs, n);
    while (n->pending.count) {
        const IrNode *value = VEC_POP(n->pending);
        if (fits(n, value)) continue; /* its upper half follows from its lower */
        bool is_masked = value->op == IR_AND && ir_is_constant(value->args.items[1]) &&
                         (value->args.items[1]->as.integer >> 32) == 0;
        if (!is_masked)
            need_high_half(n, works_on_low_half(value) ? value->args
                                                       : incoming_values(n->arena, value));
        const IrNode *owner = value->op == IR_RESULT ? value->as.place.owner : NULL;
        if (owner && owner->op == IR_FOR)
            need_high_half(n,
                           IR_LIST(owner->blocks[0]->parameters.items[value->as.place.index + 1]));
    }
}

static bool low_half_suffices(const Narrower *n, const IrNode *value) {
    return is_wide(value) && (fits(n, value) || !n->needs_high[value->id]);
}

static bool operands_fit(const Narrower *n, const IrNode *node, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_wide(node->args.items[i]) && !range_within(n->ranges.operands[node->id][i], INT32))
            return false;
    return true;
}

static IrNode *narrowed(IrRewriter *rw, const IrNode *value) {
    return is_wide(value) ? ir_cast(&rw->b, type_int32, rewritten(rw, value))
                          : rewritten(rw, value);
}

static unsigned proofs(const Narrower *n, const IrNode *node, const Type *type) {
    const Range *operands = n->ranges.operands[node->id];
    Range x = operands[0], y = operands[node->args.count - 1], all = range_of_type(type);
    if (node->op == IR_FLOORDIV || node->op == IR_MOD)
        return (x.low >= 0 ? PROVED_NONNEGATIVE : 0) | (y.low > 0 ? PROVED_POSITIVE_DIVISOR : 0);
    bool may_wrap = ir_has_trait(node->op, TRAIT_RING) || node->op == IR_NEG;
    if (!may_wrap || !is_signed(type) || !range_within(x, all) || !range_within(y, all)) return 0;
    /* A result narrower than its type did not wrap, even where the operands alone would not show
     * it. */
    Range result = n->ranges.values[node->id];
    bool wrapped = range_within(range_of_type(node->type), result);
    return !wrapped && range_within(result, all) ? PROVED_NO_OVERFLOW : 0;
}

/* The operand that the result always equals, or NULL. */
static const IrNode *decided_operand(const IrNode *node, const Range *operands) {
    Range x = operands[0], y = operands[node->args.count - 1];
    if (node->op == IR_MIN || node->op == IR_MAX)
        return x.high <= y.low   ? node->args.items[node->op == IR_MAX]
               : y.high <= x.low ? node->args.items[node->op == IR_MIN]
                                 : NULL;
    return (node->op == IR_WRAP || node->op == IR_ABS) && x.low >= 0 ? node->args.items[0] : NULL;
}

static IrNode *narrow_arithmetic(IrRewriter *rw, const IrNode *node) {
    const Narrower *n = rw->context;
    Range result = n->ranges.values[node->id];
    if (result.low == result.high) return ir_integer(&rw->b, node->type, result.low);
    const IrNode *decided = decided_operand(node, n->ranges.operands[node->id]);
    if (decided) return rewritten(rw, decided);
    bool narrows = works_on_low_half(node)
                       ? low_half_suffices(n, node)
                       : node->op != IR_MULHI && node->op != IR_BITCAST && fits(n, node) &&
                             operands_fit(n, node, node->args.count);
    if (node->op == IR_CAST || node->op == IR_ASSUME) narrows = false;
    IrNodes args = {0};
    VEC_EACH (arg, node->args)
        VEC_PUSH(rw->b.arena, args, narrows ? narrowed(rw, *arg) : rewritten(rw, *arg));
    IrNode model = *node;
    if (narrows && is_wide(node)) model.type = type_int32;
    model.proved = proofs(n, node, model.type);
    return ir_cast(&rw->b, node->type, ir_emit_like(&rw->b, &model, args));
}

static IrNode *narrow_element(IrRewriter *rw, const IrNode *node) {
    const Range *operands = ((const Narrower *)rw->context)->ranges.operands[node->id];
    IrNodes args = {0};
    Range sum = {0, 0};
    bool is_small = true;
    for (size_t i = 0; i < node->args.count; i++) {
        bool operand_fits = range_within(operands[i], INT32);
        VEC_PUSH(rw->b.arena, args,
                 operand_fits ? narrowed(rw, node->args.items[i])
                              : rewritten(rw, node->args.items[i]));
        Range term = i && i % 2 == 0 ? range_arithmetic(IR_MUL, operands[i - 1], operands[i])
                                     : (Range){0, 0};
        sum = range_arithmetic(IR_ADD, sum, term);
        is_small &= operand_fits && range_within(term, INT32) && range_within(sum, INT32);
    }
    IrNode model = *node;
    model.proved = is_small ? PROVED_SMALL_OFFSET : 0;
    return ir_emit_like(&rw->b, &model, args);
}

static const Type *place_type(const Narrower *n, const IrNode *place) {
    return low_half_suffices(n, place) ? type_int32 : place->type;
}

/* Appends the values that go to `target`'s places, each in that place's new type. */
static void add_for_places(IrRewriter *rw, const IrNode *target, IrNodes values, IrNodes *args) {
    IrNodes places = ir_jump_destinations(target);
    for (size_t i = 0; i < places.count; i++)
        VEC_PUSH(rw->b.arena, *args,
                 low_half_suffices(rw->context, places.items[i]) ? narrowed(rw, values.items[i])
                                                                 : rewritten(rw, values.items[i]));
}

static unsigned loop_proofs(const Range *operands, const Type *counter) {
    Range stop = operands[1], step = operands[2];
    Range past_end = {step.low < 0 ? stop.low + 1 + step.low : 0,
                      step.high > 0 ? stop.high - 1 + step.high : 0};
    return (range_within(past_end, range_of_type(counter)) ? PROVED_NO_OVERFLOW : 0) |
           (step.low >= 0 ? PROVED_POSITIVE_DIVISOR : 0);
}

static void restore_types(IrRewriter *rw, IrNodes originals) {
    VEC_EACH (original, originals)
        rewrite_set(rw, *original, ir_cast(&rw->b, (*original)->type, rewritten(rw, *original)));
}

static void narrow_structure(IrRewriter *rw, const IrNode *node) {
    const Narrower *n = rw->context;
    size_t controls = ir_control_operands(node);
    bool narrows = operands_fit(n, node, controls);
    IrNodes args = {0}, places = ir_jump_destinations(node),
            parameters = node->blocks[0]->parameters;
    for (size_t i = 0; i < controls; i++)
        VEC_PUSH(rw->b.arena, args,
                 narrows ? narrowed(rw, node->args.items[i]) : rewritten(rw, node->args.items[i]));
    if (ir_is_loop(node)) add_for_places(rw, node, ir_slice(node->args, controls), &args);
    IrNode *copy = ir_emit_structure(&rw->b, node->op, args);
    copy->proved =
        node->proved |
        (node->op == IR_FOR ? loop_proofs(n->ranges.operands[node->id], args.items[0]->type) : 0);
    for (size_t i = 0; i < parameters.count; i++)
        rewrite_set(rw, parameters.items[i],
                    ir_add_parameter(&rw->b, copy,
                                     i < ir_control_parameters(node)
                                         ? args.items[0]->type
                                         : place_type(n, parameters.items[i])));
    for (size_t i = 0; i < node->results.count; i++)
        ir_add_result(&rw->b, copy, place_type(n, places.items[i]));
    IrBlock *outer = rw->b.block;
    rw->b.block = copy->blocks[0];
    restore_types(rw, parameters);
    rw->b.block = outer;
    rewrite_blocks(rw, node, copy);
    restore_types(rw, node->results);
}

static bool narrow_node(IrRewriter *rw, const IrNode *node) {
    const Narrower *n = rw->context;
    bool is_arithmetic = (ir_is_arithmetic(node) || node->op == IR_ASSUME) &&
                         is_integral(VEC_LAST(node->args)->type);
    if (node->blocks[0]) {
        narrow_structure(rw, node);
    } else if (node->op == IR_JUMP) {
        IrNodes args = {0};
        add_for_places(rw, node->as.target, node->args, &args);
        ir_jump(&rw->b, rewritten(rw, node->as.target), args);
    } else if (node->op == IR_ELEMENT) {
        rewrite_set(rw, node, narrow_element(rw, node));
    } else if (is_arithmetic && is_integral(node->type)) {
        rewrite_set(rw, node, narrow_arithmetic(rw, node));
    } else if (node->op == IR_CAST && operands_fit(n, node, 1)) { /* to a float */
        rewrite_set(rw, node, ir_cast(&rw->b, node->type, narrowed(rw, node->args.items[0])));
    } else {
        return false;
    }
    return true;
}

IrFunc *narrow_integers(Arena *arena, const IrFunc *fn) {
    Narrower n = {arena, find_ranges(arena, fn), ARENA_ARRAY(arena, bool, fn->node_count), {0}};
    find_needs(&n, fn);
    return simplify(arena, rewrite_function(arena, fn, narrow_node, &n));
}
