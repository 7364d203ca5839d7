/* In `for a in range(n): total += x * cos(angles[a])`, every thread computes every cosine. Here the
 * 32 lanes of a warp compute those of 32 iterations at once, and pass them round:
 *
 *     for first in range(0, n, 32):
 *         own = cos(angles[first + lane])
 *         for a in range(first, min(first + 32, n)):
 *             total += x * shuffle(own, a - first)
 *
 * That needs no shared memory, no barrier and no launch of our own, so it suits any kernel. A warp
 * tests that it is whole and that its lanes agree on the operands, and else runs the loop as it
 * was.
 */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/index.h"
#include "compiler/analysis/iteration.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/warps.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/tuning/tuning.h"

enum {
    SHUFFLE_COST = 3,
    LEAST_SAVED_PERCENT = 15,
    FEWEST_ITERATIONS = 4,
    MOST_SHARED = 8, /* values, each of which takes a register */
    LARGEST_BODY = 400,
    LARGEST_STEP = 1 << 20,
};

typedef struct {
    const Tuner *t;
    Indexing x;
    Map shuffled; /* while a body is copied: the shared values, to what stands for them */
    bool changed;
} Sharer;

typedef struct {
    const Sharer *s;
    const IrNode *loop;
    Map uniform; /* the early operations that seem the same in all lanes */
    Map costly;  /* those of them that follow the counter and rest on a costly operation */
    Map shared;  /* their values that the rest of the body uses */
} Search;

static bool seems_uniform(const Sharer *s, const IrNode *value) {
    return !(s->x.variances.of[value->id] & 7 * ON_THREAD);
}

static void note_costly(void *found, IrNode *node) {
    *(bool *)found |= is_costly(node);
}

static void note_own_place(void *found, IrNode *node) {
    bool is_common = node->op == IR_POSITION && node->as.position.kind != POSITION_THREAD &&
                     node->as.position.kind != POSITION_LANE;
    *(bool *)found |= (ir_effects(node) & EFFECT_POSITION) && !is_common;
}

static void classify(Search *search, const Map *early, IrNode *node) {
    const Sharer *s = search->s;
    const IrNode *loop = search->loop;
    bool differs = !map_get(early, node), costs = false, moves = false;
    if (differs) return;
    ir_walk(IR_BLOCK_OF(node), note_own_place, &differs);
    ir_walk(IR_BLOCK_OF(node), note_costly, &costs);
    VEC_EACH (value, free_values_of(s->t->arena, IR_LIST(node), node)) {
        bool is_given = ir_precedes(*value, loop) || *value == ir_counter(loop);
        differs |=
            is_given ? !seems_uniform(s, *value) : !map_get(&search->uniform, ir_definer(*value));
        costs |= map_get(&search->costly, ir_definer(*value)) != NULL;
        moves |= varies_with(&s->x.variances, *value, loop);
    }
    if (!differs) map_put(s->t->arena, &search->uniform, node, node);
    if (!differs && costs && moves) map_put(s->t->arena, &search->costly, node, node);
}

static IrNodes find_shared_values(const Sharer *s, const IrNode *loop) {
    Arena *arena = s->t->arena;
    Search search = {.s = s, .loop = loop};
    Map early = find_early_operations(arena, loop);
    IrNodes shared = {0};
    VEC_EACH (node, loop->blocks[0]->nodes) classify(&search, &early, *node);
    VEC_EACH (node, search.costly.entries.count ? loop->blocks[0]->nodes : (IrNodes){0}) {
        if (map_get(&search.costly, *node)) continue;
        VEC_EACH (value, free_values_of(arena, IR_LIST(*node), *node))
            if (map_get(&search.costly, ir_definer(*value)))
                map_put(arena, &search.shared, *value, *value);
    }
    MAP_EACH (entry, search.shared) VEC_PUSH(arena, shared, (*entry)->value);
    return shared;
}

/* Every lane must stay to the end, and no difference of two counters may overflow. */
static bool is_suitable(const Sharer *s, const IrNode *loop) {
    IrNode *const *control = loop->args.items;
    const Range *bounds = s->x.ranges.operands[loop->id];
    Wide count = constant_iterations(loop);
    return ir_is_constant(control[2]) && control[2]->as.integer > 0 &&
           control[2]->as.integer <= LARGEST_STEP && seems_uniform(s, control[0]) &&
           seems_uniform(s, control[1]) && (count < 0 || count > WARP) &&
           range_within(range_arithmetic(IR_SUB, bounds[1], bounds[0]),
                        range_of_type(control[0]->type)) &&
           !escapes(loop->blocks[0]->nodes, loop) &&
           !(ir_block_effects(loop->blocks[0]) & (EFFECT_WAITS | EFFECT_RAISES | EFFECT_OUTSIDE)) &&
           ir_block_size(loop->blocks[0]) <= LARGEST_BODY;
}

/* An address would lose what is known of the array that it points into. */
static bool pays(const Sharer *s, const IrNode *loop, IrNodes shared) {
    double saved = expected_cost(&(IrBlock){.nodes = slice_of(s->t->arena, loop, shared)});
    VEC_EACH (value, shared) {
        if ((*value)->type == type_address) return false;
        saved -= SHUFFLE_COST * ((*value)->type->size > 4 ? 2 : 1);
    }
    return is_forced(s->t, TUNE_SHARE) ||
           (shared.count <= MOST_SHARED &&
            100 * saved >= LEAST_SAVED_PERCENT * expected_cost(loop->blocks[0]));
}

static bool follows_from_launch(const IrNode *value, unsigned depth) {
    if (!ir_is_operation(value)) return ir_is_constant(value) || !value->as.place.owner;
    if (value->op == IR_STORAGE) return value->as.storage->kind == STORAGE_CONSTANT;
    if (!depth || ir_effects(value)) return false;
    VEC_EACH (arg, value->args)
        if (!follows_from_launch(*arg, depth - 1)) return false;
    return true;
}

static IrNode *lanes_agree(IrRewriter *rw, const IrNode *loop, IrNodes slice) {
    enum { DEEPEST = 6 };
    IrBuilder *b = &rw->b;
    IrNodes operands = ir_concatenate(b->arena, free_values_of(b->arena, slice, loop),
                                      (IrNodes){loop->args.items, 2, 0});
    IrOpenIf is_whole = ir_begin_if(b, emit_is_whole_warp(b));
    IrNodes control = rewritten_list(rw, loop->args);
    IrNode *fewest = ir_integer(b, control.items[0]->type,
                                (FEWEST_ITERATIONS - 1) * control.items[2]->as.integer);
    IrNode *agree =
        ir_binary(b, IR_LT, fewest, ir_binary(b, IR_SUB, control.items[1], control.items[0]));
    VEC_EACH (operand, operands)
        if (!follows_from_launch(*operand, DEEPEST))
            agree =
                ir_binary(b, IR_AND, agree, emit_is_same_in_all_lanes(b, rewritten(rw, *operand)));
    ir_else_with(b, is_whole, IR_LIST(agree));
    return ir_end_if_with(b, is_whole, IR_LIST(ir_bool(b, false))).items[0];
}

/* A lane with no iteration of its own computes the first one again. */
static IrNodes compute_own(IrRewriter *rw, const IrNode *loop, IrNodes shared, IrNode *first,
                           IrNode *span) {
    IrBuilder *b = &rw->b;
    IrNode *offset =
        ir_binary(b, IR_MUL, ir_cast(b, first->type, emit_lane(b)), loop->args.items[2]);
    offset = ir_select(b, ir_binary(b, IR_LT, offset, span), offset, ir_zero(b, first->type));
    rewrite_set(rw, ir_counter(loop), ir_binary(b, IR_ADD, first, offset));
    rewrite_nodes(rw, slice_of(b->arena, loop, shared));
    return rewritten_list(rw, shared);
}

static IrNodes run_iterations(IrRewriter *rw, const IrNode *loop, IrNodes shared, IrOpenFor chunk,
                              IrNode *span) {
    Sharer *s = rw->context;
    IrBuilder *b = &rw->b;
    IrNode *step = loop->args.items[2], *first = chunk.counter;
    IrNodes own = compute_own(rw, loop, shared, first, span);
    IrOpenFor each =
        ir_begin_for(b, IR_LIST(first, ir_binary(b, IR_ADD, first, span), step), chunk.carried);
    each.node->proved = loop->proved;
    IrNode *lane = ir_binary(b, IR_FLOORDIV, ir_binary(b, IR_SUB, each.counter, first), step);
    for (size_t i = 0; i < shared.count; i++)
        map_put(b->arena, &s->shuffled, shared.items[i], emit_shuffle(b, own.items[i], lane));
    rewrite_set(rw, ir_counter(loop), each.counter);
    IrNodes next = rewrite_iteration(rw, loop, loop->blocks[0], each.carried);
    s->shuffled = (Map){0};
    return ir_end_for(b, each, next);
}

static IrNodes run_in_chunks(IrRewriter *rw, const IrNode *loop, IrNodes shared) {
    IrBuilder *b = &rw->b;
    IrNodes args = rewritten_list(rw, loop->args);
    IrNode *stop = args.items[1];
    IrNode *stride = ir_integer(b, stop->type, WARP * args.items[2]->as.integer);
    IrOpenFor chunk = ir_begin_for(b, IR_LIST(args.items[0], stop, stride), ir_slice(args, 3));
    chunk.node->proved = HINT_ROLLED | PROVED_POSITIVE_DIVISOR;
    IrNode *span = ir_binary(b, IR_MIN, ir_binary(b, IR_SUB, stop, chunk.counter), stride);
    return ir_end_for(b, chunk, run_iterations(rw, loop, shared, chunk, span));
}

/* What computed a shared value is still copied, but is dead. */
static bool use_shuffled(IrRewriter *rw, const IrNode *node) {
    const Sharer *s = rw->context;
    rewrite_copy(rw, node);
    VEC_EACH (value, node->type ? IR_LIST((IrNode *)node) : node->results)
        if (map_get(&s->shuffled, *value)) rewrite_set(rw, *value, map_get(&s->shuffled, *value));
    return true;
}

static void share_in_loop(IrRewriter *rw, const IrNode *loop, IrNodes shared) {
    IrBuilder *b = &rw->b;
    IrRewriteHook *hook = rw->hook;
    IrOpenIf agree = ir_begin_if(b, lanes_agree(rw, loop, slice_of(b->arena, loop, shared)));
    rw->hook = use_shuffled;
    ir_else_with(b, agree, run_in_chunks(rw, loop, shared));
    rw->hook = NULL;
    IrNode plain = *loop;
    plain.proved |= HINT_ROLLED;
    rewrite_copy(rw, &plain);
    rw->hook = hook;
    rewrite_set_list(rw, loop->results,
                     ir_end_if_with(b, agree, rewritten_list(rw, loop->results)));
}

static bool share_node(IrRewriter *rw, const IrNode *node) {
    Sharer *s = rw->context;
    if (node->op != IR_FOR || !is_suitable(s, node)) return false;
    IrNodes shared = find_shared_values(s, node);
    if (!shared.count || !pays(s, node, shared)) return false;
    explain(s->t, TUNE_SHARE, node->span,
            "the lanes of a warp share the work for %zu value%s that %s the same in all threads",
            shared.count, shared.count == 1 ? "" : "s", shared.count == 1 ? "is" : "are");
    share_in_loop(rw, node, shared);
    return s->changed = true;
}

IrFunc *share_uniform_work(const Tuner *t, IrFunc *kernel) {
    if (is_forbidden(t, TUNE_SHARE) || !ir_block_has(kernel->body, IR_FOR)) return kernel;
    Sharer s = {.t = t, .x = analyse_indices(t->arena, kernel)};
    IrFunc *result = rewrite_function(t->arena, kernel, share_node, &s);
    if (!s.changed) return kernel;
    result->effects |= EFFECT_WAITS | EFFECT_ORDERS;
    return simplify(t->arena, result);
}
