/* For a large problem the prelude takes a path with stub calls (compiler/ir/stub_calls.h), and for
 * a small one a path that any thread can run. A loop that held the first could neither run in
 * parallel nor stay on the device. So where the sizes are known before the loop, it is
 * *unswitched*:
 *
 *     for i in range(n):                      if large:
 *         if large: cusolver(a[i])     ->         for i in range(n): cusolver(a[i])
 *         else: eliminate(a[i])               else:
 *                                                 for i in range(n): eliminate(a[i])
 */
#include "compiler/ir/markers.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

typedef enum { UNDECIDED, MAY_BE_LARGE, ALL_SMALL } Sizes;

typedef struct {
    Arena *arena;
    IrNodes conditions;
} Choices;

static bool chooses_path(const IrNode *node) {
    return node->op == IR_IF && is_marker(node->args.items[0], &large_marker);
}

static void note_choice(void *context, IrNode *node) {
    Choices *choices = context;
    if (chooses_path(node))
        VEC_PUSH(choices->arena, choices->conditions, node->args.items[0]->args.items[0]);
}

static void copy_with(IrRewriter *rw, const IrNode *node, Sizes sizes) {
    Sizes *current = rw->context, outer = *current;
    *current = sizes;
    rewrite_copy(rw, node);
    *current = outer;
}

/* NULL unless all are known before the loop. */
static IrNode *any_is_large(IrRewriter *rw, const IrNode *loop, IrNodes conditions) {
    IrNode *any = ir_bool(&rw->b, false);
    VEC_EACH (condition, conditions) {
        if (!ir_precedes(*condition, loop)) return NULL;
        any = ir_binary(&rw->b, IR_OR, any, rewritten(rw, *condition));
    }
    return any;
}

/* A `prange` that cannot be unswitched is better parallel than large. */
static void copy_loop(IrRewriter *rw, const IrNode *loop, IrNodes conditions) {
    IrBuilder *b = &rw->b;
    IrNode *is_large = loop->op == IR_PARALLEL ? NULL : any_is_large(rw, loop, conditions);
    unsigned proved = loop->proved;
    if (!is_large) {
        copy_with(rw, loop,
                  loop->op == IR_PARALLEL || (proved & ASKED_PARALLEL) ? ALL_SMALL
                                                                       : *(Sizes *)rw->context);
        return;
    }
    IrOpenIf branch = ir_begin_if(b, is_large);
    ((IrNode *)loop)->proved = HINT_SERIAL;
    copy_with(rw, loop, MAY_BE_LARGE);
    ((IrNode *)loop)->proved = proved;
    ir_else_with(b, branch, rewritten_list(rw, loop->results));
    copy_with(rw, loop, ALL_SMALL);
    rewrite_set_list(rw, loop->results,
                     ir_end_if_with(b, branch, rewritten_list(rw, loop->results)));
}

static bool settle_node(IrRewriter *rw, const IrNode *node) {
    Sizes sizes = *(Sizes *)rw->context;
    Choices choices = {.arena = rw->b.arena};
    if (is_marker(node, &large_marker)) {
        rewrite_set(rw, node, rewritten(rw, node->args.items[0]));
        return true;
    }
    if (chooses_path(node) && sizes == ALL_SMALL) {
        IrNode *condition = rewritten(rw, node->args.items[0]);
        rewrite_set(rw, node->args.items[0], ir_bool(&rw->b, false));
        rewrite_copy(rw, node);
        rewrite_set(rw, node->args.items[0], condition);
        return true;
    }
    if (ir_repeats(node) && sizes != ALL_SMALL) ir_walk(node->blocks[0], note_choice, &choices);
    if (!choices.conditions.count) return false;
    if (sizes == MAY_BE_LARGE && node->op != IR_PARALLEL) return false;
    copy_loop(rw, node, choices.conditions);
    return true;
}

IrFunc *settle_large_paths(Arena *arena, IrFunc *fn) {
    if (!has_marker(fn, &large_marker)) return fn;
    return simplify(arena, rewrite_function(arena, fn, settle_node, &(Sizes){UNDECIDED}));
}
