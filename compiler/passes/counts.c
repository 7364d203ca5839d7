/* An *induction variable* goes up by the same amount in each iteration. Computed from the counter,
 * it no longer ties one iteration to the next, and indices made of it become affine:
 *
 *     for i in range(n):                  for i in range(n):
 *         out[k] = f(i); k += 1     ->        out[k0 + i] = f(i)
 */
#include "compiler/passes/passes.h"

static const IrNode *without_assumption(const IrNode *value) {
    return value->op == IR_ASSUME ? without_assumption(value->args.items[0]) : value;
}

/* What `value` adds to `carried`; false unless that is a constant. */
static bool find_increment(const IrNode *value, const IrNode *carried, Wide *increment) {
    value = without_assumption(value);
    if (value == carried) return true;
    if (value->op != IR_ADD || !ir_is_constant(value->args.items[1])) return false;
    *increment += value->args.items[1]->as.integer;
    return find_increment(value->args.items[0], carried, increment);
}

/* 0 for any other carried value. */
static Wide increment_of(const IrNode *loop, size_t place) {
    const IrNode *carried = ir_jump_destinations(loop).items[place];
    Wide increment = 0;
    bool is_induction =
        loop->op == IR_FOR && carried->type == type_int64 && ir_counter(loop)->type == type_int64 &&
        loop->jumps.count == 1 && ir_is_integer(loop->args.items[2], 1) &&
        find_increment(loop->jumps.items[0]->args.items[place], carried, &increment);
    return is_induction ? integer_wrap(type_int64, increment) : 0;
}

static bool has_induction(const IrNode *node) {
    for (size_t place = 0; node->op == IR_FOR && place < node->results.count; place++)
        if (increment_of(node, place)) return true;
    return false;
}

static IrNode *value_after(IrBuilder *b, IrNode *initial, Wide increment, IrNode *iterations) {
    return ir_binary(b, IR_ADD, initial,
                     ir_binary(b, IR_MUL, iterations, ir_int64(b, (int64_t)increment)));
}

static bool replace_inductions(IrRewriter *rw, const IrNode *loop) {
    if (!has_induction(loop)) return false;
    IrBuilder *b = &rw->b;
    IrNodes args = rewritten_list(rw, loop->args), carried = ir_jump_destinations(loop);
    IrOpenFor copy = ir_begin_for(b, (IrNodes){args.items, 3, 0}, ir_slice(args, 3));
    copy.node->proved = loop->proved;
    rewrite_set(rw, loop, copy.node);
    rewrite_set_list(rw, loop->blocks[0]->parameters, copy.node->blocks[0]->parameters);
    IrNode *done = ir_binary(b, IR_SUB, copy.counter, args.items[0]);
    for (size_t i = 0; i < carried.count; i++)
        if (increment_of(loop, i))
            rewrite_set(rw, carried.items[i],
                        value_after(b, args.items[3 + i], increment_of(loop, i), done));
    rewrite_block(rw, loop->blocks[0]);
    rewrite_set_list(rw, loop->results, ir_end_for(b, copy, copy.carried));
    IrNode *all = ir_binary(b, IR_MAX, ir_count_iterations(b, args.items), ir_int64(b, 0));
    for (size_t i = 0; i < carried.count; i++)
        if (increment_of(loop, i))
            rewrite_set(rw, loop->results.items[i],
                        value_after(b, args.items[3 + i], increment_of(loop, i), all));
    return true;
}

static void note_induction(void *found, IrNode *node) {
    *(bool *)found |= has_induction(node);
}

IrFunc *compute_counts(Arena *arena, IrFunc *fn) {
    bool has_any = false;
    ir_walk(fn->body, note_induction, &has_any);
    return has_any ? simplify(arena, rewrite_function(arena, fn, replace_inductions, NULL)) : fn;
}
