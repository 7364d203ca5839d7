/* Proves that checks never fail, in three ways:
 *
 *     intervals     `i % 8` is a valid index of a table of 8, and `i + 1` cannot overflow
 *     loop bounds   in `for i in range(1, n - 1)`, `i + 1 < n` whatever n is
 *     counting      `count += 1` cannot overflow, since no program runs for 2**53 steps */
#include "compiler/analysis/index.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

enum { LARGEST_COUNTING_STEP = 256 };

static bool is_counting_step(const Indexing *p, const IrNode *value) {
    return range_within(range_of(&p->ranges, value),
                        (Range){-LARGEST_COUNTING_STEP, LARGEST_COUNTING_STEP});
}

/* Whether `value` comes by small steps from one that is far from the ends of int64. */
static bool is_count(const Indexing *p, const IrNode *value, Map *seen) {
    Wide far = (Wide)1 << 62;
    if (range_within(range_of(&p->ranges, value), (Range){-far, far}) || map_get(seen, value))
        return true;
    map_put(p->arena, seen, value, value);
    if (value->op == IR_ADD || value->op == IR_SUB)
        return is_counting_step(p, value->args.items[1]) && is_count(p, value->args.items[0], seen);
    bool is_join =
        !ir_is_operation(value) && value->as.place.owner && value->as.place.owner->blocks[0];
    IrNodes sources = value->op == IR_SELECT ? ir_slice(value->args, 1)
                      : is_join              ? incoming_values(p->arena, value)
                                             : (IrNodes){0};
    VEC_EACH (source, sources)
        if (!is_count(p, *source, seen)) return false;
    return sources.count;
}

static bool never_holds(const Indexing *p, const IrNode *test) {
    if (!range_of(&p->ranges, test).high) return true;
    if (test->args.count != 2 || !is_integer(test->args.items[0]->type)) return false;
    const IrNode *x = test->args.items[0], *y = test->args.items[1];
    if (test->op == IR_LT || test->op == IR_LE) {
        Affine left = affine_of(p, x), right = affine_of(p, y);
        return is_at_most(p, &right, test->op == IR_LE, &left);
    }
    return (test->op == IR_ADD_OVERFLOWS || test->op == IR_SUB_OVERFLOWS) &&
           is_counting_step(p, y) && is_count(p, x, &(Map){0});
}

/* The part of a check's condition that may hold. */
static IrNode *live_part(IrRewriter *rw, const IrNode *test) {
    if (never_holds(rw->context, test)) return ir_bool(&rw->b, false);
    if (test->op != IR_OR && test->op != IR_AND) return rewritten(rw, test);
    IrNode *first = live_part(rw, test->args.items[0]);
    return ir_binary(&rw->b, test->op, first, live_part(rw, test->args.items[1]));
}

static bool drop_if_idle(IrRewriter *rw, const IrNode *node) {
    const Indexing *p = rw->context;
    if (node->op != IR_IF) return false;
    bool may_hold = p->ranges.operands[node->id][0].high;
    if (may_hold && !ir_is_added_check(node)) return false;
    rewrite_structure(
        rw, node, IR_LIST(may_hold ? live_part(rw, node->args.items[0]) : ir_bool(&rw->b, false)));
    return true;
}

IrFunc *drop_idle_checks(Arena *arena, const IrFunc *fn) {
    Arena *scratch = arena_scratch(arena);
    Indexing indexing = analyse_indices(scratch, fn);
    IrFunc *result = rewrite_function(arena, fn, drop_if_idle, &indexing);
    arena_free(scratch);
    return simplify(arena, result);
}
