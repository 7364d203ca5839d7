#include "compiler/passes/arrays/reductions.h"

#include <math.h>

#include "compiler/ir/origins.h"

typedef struct {
    Arena *arena;
    const IrNode *loop;
    size_t index;
    Map running; /* the values that hold the result so far, and comparisons with them */
    Reduction reduction;
    bool has_op, is_broken;
} Tracer;

static bool is_running(const Tracer *t, const IrNode *value) {
    return map_get(&t->running, value) != NULL;
}

static void spread(void *context, IrNode *node) {
    Tracer *t = context;
    VEC_EACH (arg, node->args)
        if (node->type && is_running(t, *arg)) map_put(t->arena, &t->running, node, node);
    for (size_t kind = 0; kind < 2 && node->blocks[0]; kind++) {
        VEC_EACH (place, kind ? node->results : node->blocks[0]->parameters) {
            IrNodes incoming = incoming_values(t->arena, *place);
            VEC_EACH (value, incoming)
                if (is_running(t, *value)) map_put(t->arena, &t->running, *place, *place);
        }
    }
}

static bool folds_with(Tracer *t, IrOp op, bool keeps_greater) {
    if (!t->has_op) t->reduction = (Reduction){op, keeps_greater, t->reduction.overflow, NULL};
    t->has_op = true;
    return t->reduction.op == op && t->reduction.keeps_greater == keeps_greater;
}

static bool is_comparison(const IrNode *node) {
    return node->op == IR_LT || node->op == IR_LE;
}

/* `x if x > best else best`. The new value must win by a true comparison, or a NaN would. */
static bool is_extreme(Tracer *t, const IrNode *select) {
    const IrNode *test = select->args.items[0], *taken = select->args.items[1],
                 *other = select->args.items[2];
    if (!is_comparison(test) || is_running(t, taken) == is_running(t, other)) return false;
    if (is_float(select->type) && is_running(t, taken)) return false;
    bool keeps_greater = ir_same(taken, test->args.items[1]);
    return ir_same(other, test->args.items[!keeps_greater]) &&
           ir_same(taken, test->args.items[keeps_greater]) &&
           folds_with(t, IR_SELECT, keeps_greater);
}

/* `found = 1`: the one constant that may replace the running value. */
static bool sets_to(Tracer *t, IrNode *value) {
    if (!ir_is_constant(value) || (is_float(value->type) && isnan(value->as.real)) ||
        !folds_with(t, IR_CONSTANT, false))
        return false;
    if (!t->reduction.constant) t->reduction.constant = value;
    return ir_same(t->reduction.constant, value);
}

static bool keeps_or_sets(Tracer *t, IrNode *value) {
    return is_running(t, value) || sets_to(t, value);
}

static bool passes_on(Tracer *t, IrNodes places, IrNodes values, bool is_own_loop) {
    for (size_t i = 0; i < places.count; i++)
        if ((is_own_loop ? i == t->index : is_running(t, places.items[i]))
                ? !keeps_or_sets(t, values.items[i])
                : is_running(t, values.items[i]))
            return false;
    return true;
}

static bool folds_own_result(Tracer *t, const IrNode *test) {
    return folds_with(t, test->op == IR_MUL_OVERFLOWS ? IR_MUL : IR_ADD, false);
}

static bool keeps_the_pattern(Tracer *t, const IrNode *node) {
    IrNode *const *args = node->args.items;
    size_t running = 0;
    for (size_t i = 0; i < (node->blocks[0] ? ir_control_operands(node) : node->args.count); i++) {
        running += is_running(t, args[i]);
        if (is_running(t, args[i]) && is_comparison(args[i]) && (node->op != IR_SELECT || i))
            return false;
    }
    if (node->op == IR_JUMP)
        return passes_on(t, ir_jump_destinations(node->as.target), node->args,
                         node->as.target == t->loop);
    if (ir_is_loop(node))
        return !running && passes_on(t, ir_jump_destinations(node),
                                     ir_slice(node->args, ir_control_operands(node)), false);
    if (!running) return true;
    if (ir_is_added_check(node) && ir_has_trait(args[0]->op, TRAIT_OVERFLOW_TEST)) {
        t->reduction.overflow = VEC_LAST(node->blocks[0]->nodes);
        return true;
    }
    if (ir_has_trait(node->op, TRAIT_OVERFLOW_TEST))
        return running == 1 && folds_own_result(t, node);
    switch (node->op) {
    case IR_LT:
    case IR_LE: return running == 1;
    case IR_SELECT:
        return is_running(t, args[0]) ? is_extreme(t, node)
                                      : keeps_or_sets(t, args[1]) && keeps_or_sets(t, args[2]);
    case IR_SUB: return running == 1 && is_running(t, args[0]) && folds_with(t, IR_ADD, false);
    case IR_ADD:
    case IR_MUL:
    case IR_MIN:
    case IR_MAX:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return running == 1 && folds_with(t, node->op, false);
    default: return false;
    }
}

static void check_use(void *context, IrNode *node) {
    Tracer *t = context;
    t->is_broken |= !keeps_the_pattern(t, node);
}

bool find_reduction(Arena *arena, const IrNode *loop, size_t index, Reduction *reduction) {
    Tracer t = {.arena = arena, .loop = loop, .index = index};
    const IrNode *carried = ir_jump_destinations(loop).items[index];
    map_put(arena, &t.running, carried, carried);
    for (size_t before = 0; before != t.running.entries.count;) {
        before = t.running.entries.count;
        ir_walk(loop->blocks[0], spread, &t);
    }
    ir_walk(loop->blocks[0], check_use, &t);
    *reduction = t.reduction;
    return t.has_op && !t.is_broken;
}

bool is_inexact(Reduction reduction, const Type *type) {
    return is_float(type) && (reduction.op == IR_ADD || reduction.op == IR_MUL);
}

bool carries_only_reductions(Arena *arena, const IrNode *loop, bool may_round) {
    for (size_t i = 0; i < loop->results.count; i++) {
        Reduction reduction;
        if (!find_reduction(arena, loop, i, &reduction) ||
            (!may_round && is_inexact(reduction, loop->results.items[i]->type)))
            return false;
    }
    return true;
}

IrNode *reduction_identity(IrBuilder *b, Reduction reduction, const Type *type) {
    IrOp op = reduction.op;
    bool is_lowest = op == IR_MAX || (op == IR_SELECT && reduction.keeps_greater);
    if (op == IR_CONSTANT) /* any other value will do */
        return ir_cast(b, type, ir_binary(b, IR_EQ, reduction.constant, ir_zero(b, type)));
    if (is_float(type))
        return ir_float(b, type,
                        op == IR_ADD      ? -0.0
                        : op == IR_MUL    ? 1
                        : op != IR_SELECT ? NAN
                        : is_lowest       ? -INFINITY
                                          : INFINITY);
    if (op == IR_MIN || op == IR_MAX || op == IR_SELECT)
        return ir_integer(b, type, is_lowest ? integer_min(type) : integer_max(type));
    return ir_integer(b, type, op == IR_AND ? -1 : op == IR_MUL);
}

/* A combiner cannot raise, so the lowest int64 stands for a result that has overflowed. */
static IrNode *has_overflowed(IrBuilder *b, IrNode *result) {
    return ir_binary(b, IR_EQ, result, ir_int64(b, INT64_MIN));
}

void check_combined(IrBuilder *b, Reduction reduction, IrNode *result) {
    if (!reduction.overflow) return;
    const IrException *exception = reduction.overflow->as.exception;
    b->span = reduction.overflow->span;
    ir_check(b, has_overflowed(b, result), exception->type, exception->message, (IrNodes){0});
}

static IrNode *combine(IrBuilder *b, Reduction reduction, IrNode *x, IrNode *y) {
    bool greater = reduction.keeps_greater;
    if (reduction.op == IR_CONSTANT)
        return ir_select(b, ir_binary(b, IR_EQ, y, reduction.constant), y, x);
    if (reduction.op == IR_SELECT)
        return ir_select(b, ir_binary(b, IR_LT, greater ? x : y, greater ? y : x), y, x);
    IrNode *result = ir_binary(b, reduction.op, x, y);
    if (!reduction.overflow) return result;
    IrNode *is_lost = ir_binary(b, ir_overflow_test(reduction.op), x, y);
    is_lost = ir_binary(b, IR_OR, is_lost, has_overflowed(b, x));
    is_lost = ir_binary(b, IR_OR, is_lost, has_overflowed(b, y));
    return ir_select(b, is_lost, ir_int64(b, INT64_MIN), result);
}

IrFunc *make_combiner(Arena *arena, const Reduction *reductions, IrNodes carried, Span span) {
    IrBuilder b = ir_new_function(arena, "combine", span);
    IrNodes results = {0};
    for (size_t i = 0; i < 2 * carried.count; i++)
        ir_add_parameter(&b, NULL, carried.items[i % carried.count]->type);
    for (size_t i = 0; i < carried.count; i++) {
        IrNode *x = b.fn->body->parameters.items[i],
               *y = b.fn->body->parameters.items[carried.count + i];
        VEC_PUSH(arena, results, combine(&b, reductions[i], x, y));
        VEC_PUSH(arena, b.fn->result_types, x->type);
    }
    ir_emit(&b, IR_RETURN, NULL, results);
    b.fn->is_combiner = true;
    return b.fn;
}
