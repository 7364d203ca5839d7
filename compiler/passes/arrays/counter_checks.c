/* An index that only rises or falls with a loop's counter is in range in every iteration if it is
 * in the first and the last. So those two are checked before the loop, which is mostly the stub's
 * work, and the loop itself can be tiled and fused as if there were no check:
 *
 *     for i in range(n):               if n > 0: check(k); check(2 * (n - 1) + k)
 *         check(2 * i + k)      ->     for i in range(n):
 *         a[2 * i + k] = 0                 a[2 * i + k] = 0
 *
 * That needs a check which every iteration reaches, in a loop that cannot end early. */
#include "compiler/analysis/control.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

enum { DEEPEST_INDEX = 12 };

static bool is_invariant(const IrNode *loop, const IrNode *value) {
    return ir_precedes(value, loop);
}

static bool is_monotone(const IrNode *loop, const IrNode *value, unsigned depth);

/* One operand is invariant and the other is monotone. */
static bool has_one_moving_side(const IrNode *loop, const IrNode *node, unsigned depth) {
    size_t moving = is_invariant(loop, node->args.items[0]);
    return is_invariant(loop, node->args.items[1 - moving]) &&
           is_monotone(loop, node->args.items[moving], depth + 1);
}

static bool is_monotone(const IrNode *loop, const IrNode *value, unsigned depth) {
    if (is_invariant(loop, value) || value == ir_counter(loop)) return true;
    if (value->type != type_int64 || depth > DEEPEST_INDEX) return false;
    switch (value->op) {
    case IR_CAST: return value->args.items[0] == ir_counter(loop);
    case IR_NEG: return is_monotone(loop, value->args.items[0], depth + 1);
    case IR_FLOORDIV:
    case IR_SHR:
        return is_invariant(loop, value->args.items[1]) && has_one_moving_side(loop, value, depth);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_MIN:
    case IR_MAX: return has_one_moving_side(loop, value, depth);
    default: return false;
    }
}

/* Whether a test that fails in some iteration also fails in the first or the last. */
static bool shows_at_the_ends(const IrNode *loop, const IrNode *test) {
    if (is_invariant(loop, test)) return true;
    if (test->op == IR_LT || test->op == IR_LE || ir_has_trait(test->op, TRAIT_OVERFLOW_TEST))
        return has_one_moving_side(loop, test, 0);
    if (test->op != IR_OR && test->op != IR_AND) return false;
    const IrNode *x = test->args.items[0], *y = test->args.items[1];
    return (test->op == IR_OR || is_invariant(loop, x) || is_invariant(loop, y)) &&
           shows_at_the_ends(loop, x) && shows_at_the_ends(loop, y);
}

static const IrNode *raise_of(const IrNode *check) {
    return VEC_LAST(check->blocks[0]->nodes);
}

static bool can_hoist(const IrNode *loop, const IrNode *node) {
    if (!ir_is_added_check(node) || !shows_at_the_ends(loop, node->args.items[0])) return false;
    VEC_EACH (value, raise_of(node)->args)
        if (!is_monotone(loop, *value, 0)) return false;
    return true;
}

/* One iteration of a loop, as the code before the loop computes it. */
typedef struct {
    IrRewriter *rw;
    const IrNode *loop;
    IrNode *counter;
    IrNode *wraps; /* whether a product has, and so is not monotone after all */
} Iteration;

static IrNode *value_in(Iteration *at, const IrNode *value) {
    IrBuilder *b = &at->rw->b;
    if (is_invariant(at->loop, value)) return rewritten(at->rw, value);
    if (value == ir_counter(at->loop)) return at->counter;
    IrNodes args = {0};
    VEC_EACH (arg, value->args) VEC_PUSH(b->arena, args, value_in(at, *arg));
    if (value->op == IR_MUL)
        at->wraps = ir_binary(b, IR_OR, at->wraps, ir_arithmetic(b, IR_MUL_OVERFLOWS, args));
    return ir_emit_like(b, value, args);
}

static void check_in(Iteration at, const IrNode *check, IrNode *runs) {
    IrBuilder *b = &at.rw->b;
    const IrNode *raise = raise_of(check);
    IrNodes values = {0};
    b->span = raise->span;
    at.wraps = ir_bool(b, false);
    IrNode *fails = value_in(&at, check->args.items[0]);
    fails = ir_binary(b, IR_AND, runs, ir_binary(b, IR_OR, fails, at.wraps));
    VEC_EACH (value, raise->args) VEC_PUSH(b->arena, values, value_in(&at, *value));
    ir_check(b, fails, raise->as.exception->type, raise->as.exception->message, values);
}

static IrNode *last_counter(IrBuilder *b, IrNode *const *control) {
    IrNode *steps = ir_binary(b, IR_SUB, ir_count_iterations(b, control), ir_int64(b, 1));
    if (ir_is_integer(control[2], 1)) return ir_binary(b, IR_SUB, control[1], control[2]);
    return ir_binary(b, IR_ADD, control[0],
                     ir_binary(b, IR_MUL, ir_cast(b, control[2]->type, steps), control[2]));
}

typedef struct {
    bool *is_hoisted; /* by id */
    bool has_changed;
} Hoister;

static bool hoist_from_loop(IrRewriter *rw, const IrNode *node) {
    Hoister *h = rw->context;
    if (h->is_hoisted[node->id]) return true;
    if (node->op != IR_FOR || escapes_by_design(node->blocks[0]->nodes, node)) return false;
    IrNode **control = rewritten_list(rw, node->args).items;
    VEC_EACH (each, node->blocks[0]->nodes) {
        if (escapes_by_design((IrNodes){each, 1, 0}, NULL)) break;
        if (!can_hoist(node, *each)) continue;
        IrNode *runs = ir_has_iterations(&rw->b, control);
        check_in((Iteration){rw, node, control[0], NULL}, *each, runs);
        check_in((Iteration){rw, node, last_counter(&rw->b, control), NULL}, *each, runs);
        h->has_changed = h->is_hoisted[(*each)->id] = true;
    }
    rw->b.span = node->span;
    return false;
}

static void note_check(void *found, IrNode *node) {
    *(bool *)found |= ir_is_added_check(node);
}

/* Each pass takes a check out of one more loop. */
IrFunc *hoist_checks_of_counters(Arena *arena, IrFunc *fn) {
    for (;;) {
        bool has_checks = false;
        ir_walk(fn->body, note_check, &has_checks);
        if (!has_checks) return fn;
        fn = hoist_invariants(arena, drop_idle_checks(arena, fn));
        Hoister h = {ARENA_ARRAY(arena, bool, fn->node_count), false};
        IrFunc *hoisted = rewrite_function(arena, fn, hoist_from_loop, &h);
        if (!h.has_changed) return fn;
        fn = simplify(arena, hoisted);
    }
}
