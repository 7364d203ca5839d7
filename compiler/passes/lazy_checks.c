/* Decides which `checked` operations must check. One whose value nothing needs does not, and one
 * that guards against overflow does not if only low bits are needed:
 *
 *     h = (h * 6364136223846793005 + 1) & 0xFFFFFFFF     wraps, and is exact
 *     h = (h * 6364136223846793005 + 1) % 1000           raises OverflowError
 *
 * Each that must becomes an `if` that raises. */
#include "compiler/ir/origins.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

/* A conversion to another integer type needs all but what the top bit stands for. */
typedef enum { NEEDS_NOTHING, NEEDS_LOW_BITS, NEEDS_ALL_BUT_SIGN, NEEDS_ALL } Need;

typedef struct {
    Arena *arena;
    Need *needs; /* by id */
    IrNodes pending;
} Demand;

static void demand(Demand *d, IrNodes values, Need need) {
    VEC_EACH (value, values) {
        if (ir_is_constant(*value) || d->needs[(*value)->id] >= need) continue;
        d->needs[(*value)->id] = need;
        VEC_PUSH(d->arena, d->pending, *value);
    }
}

static void demand_for_effects(void *context, IrNode *node) {
    if (node->blocks[0])
        demand(context, (IrNodes){node->args.items, ir_control_operands(node), 0}, NEEDS_ALL);
    else if (node->op == IR_JUMP ? node->as.target->op == IR_PARALLEL
                                 : node->op != IR_CHECKED && (!node->type || ir_effects(node)))
        demand(context, node->args, NEEDS_ALL);
}

static bool must_check(const Demand *d, const IrNode *checked) {
    Need least = checked->proved & CHECKS_SIGN       ? NEEDS_ALL
                 : checked->proved & CHECKS_OVERFLOW ? NEEDS_ALL_BUT_SIGN
                                                     : NEEDS_LOW_BITS;
    return d->needs[checked->id] >= least;
}

/* Whether the result is exact even if its first operand has wrapped. */
static bool drops_high_bits(const IrNode *node) {
    if ((node->op != IR_AND && node->op != IR_MOD) || !ir_is_constant(node->args.items[1]))
        return false;
    Wide constant = node->args.items[1]->as.integer;
    return node->op == IR_AND ? constant >= 0 : constant > 0 && !(constant & (constant - 1));
}

static void demand_operands(Demand *d, const IrNode *node) {
    IrNodes first = {node->args.items, 1, 0};
    Need need = d->needs[node->id];
    if (node->op == IR_CHECKED) {
        demand(d, first, need);
        if (must_check(d, node)) demand(d, ir_slice(node->args, 1), NEEDS_ALL);
    } else if (drops_high_bits(node)) {
        demand(d, first, NEEDS_LOW_BITS);
    } else if (ir_keeps_low_bits(node)) {
        if (node->op == IR_CAST && need == NEEDS_ALL) need = NEEDS_ALL_BUT_SIGN;
        demand(d, node->args, need);
        if (node->op == IR_SELECT) demand(d, first, NEEDS_ALL);
        if (node->op == IR_SHL) demand(d, ir_slice(node->args, 1), NEEDS_ALL);
    } else {
        demand(d, node->args, NEEDS_ALL);
        demand(d, incoming_values(d->arena, node), need);
    }
}

static bool settle_check(IrRewriter *rw, const IrNode *node) {
    if (node->op != IR_CHECKED) return false;
    if (must_check(rw->context, node))
        ir_check(&rw->b, rewritten(rw, node->args.items[1]), node->as.exception->type,
                 node->as.exception->message, (IrNodes){0});
    rewrite_set(rw, node, rewritten(rw, node->args.items[0]));
    return true;
}

IrFunc *settle_lazy_checks(Arena *arena, IrFunc *fn) {
    if (!ir_block_has(fn->body, IR_CHECKED)) return fn;
    Demand d = {arena, ARENA_ARRAY(arena, Need, fn->node_count), {0}};
    ir_walk(fn->body, demand_for_effects, &d);
    while (d.pending.count) demand_operands(&d, VEC_POP(d.pending));
    return simplify(arena, rewrite_function(arena, fn, settle_check, &d));
}
