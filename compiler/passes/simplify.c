/* Clean-up that later analyses rely on. General optimisation is LLVM's. */
#include "compiler/ir/compare.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

enum { LARGEST_SPECULATED_BRANCH = 6, MOST_ROUNDS = 4 };

typedef struct {
    Table computed; /* of Computation */
    Map enclosing;  /* the blocks around the one being built */
} Simplifier;

typedef struct {
    const IrNode *node;
    const IrBlock *block;
} Computation;

typedef struct {
    const IrNode *model;
    IrNodes args;
} Wanted;

static bool is_pure(const IrNode *node) {
    return node->type && !(ir_effects(node) & ~(unsigned)EFFECT_POSITION);
}

static bool computes_the_same(const void *entry, const void *key) {
    const Computation *computation = entry;
    const Wanted *wanted = key;
    const IrNode *node = computation->node, *model = wanted->model;
    bool same = node->op == model->op && node->type == model->type &&
                ir_attribute(node) == ir_attribute(model) && node->args.count == wanted->args.count;
    for (size_t i = 0; same && i < node->args.count; i++)
        same = ir_same(node->args.items[i], wanted->args.items[i]);
    return same;
}

static void share_computation(IrRewriter *rw, const IrNode *node) {
    Simplifier *s = rw->context;
    Wanted wanted = {node, rewritten_list(rw, node->args)};
    uint64_t hash = hash_mix(hash_mix(node->op, node->type->kind), ir_attribute(node));
    VEC_EACH (arg, wanted.args) hash = hash_mix(hash, ir_hash_value(*arg));
    Computation *earlier = table_find(&s->computed, hash, computes_the_same, &wanted);
    if (earlier && (earlier->block == rw->b.block || map_get(&s->enclosing, earlier->block))) {
        rewrite_set(rw, node, (IrNode *)earlier->node);
        return;
    }
    IrNode *value = ir_emit_like(&rw->b, node, wanted.args);
    Computation made = {value, rw->b.block};
    /* One from a finished block is of no more use, and many would make the search slow. */
    if (earlier && computes_the_same(&made, &wanted))
        *earlier = made;
    else if (!earlier && !ir_is_constant(value))
        table_add(rw->b.arena, &s->computed, hash, arena_copy(rw->b.arena, &made, sizeof made));
    rewrite_set(rw, node, value);
}

static bool is_cheap(const IrNode *node) {
    bool is_arithmetic = ir_is_arithmetic(node) || node->op == IR_POSITION;
    return is_arithmetic && node->op != IR_DIV && node->op != IR_FLOORDIV && node->op != IR_MOD;
}

static bool can_speculate(const IrNode *branch, const IrBlock *block) {
    const IrNode *end = VEC_LAST(block->nodes);
    bool can = block->nodes.count <= LARGEST_SPECULATED_BRANCH + 1 && end->op == IR_JUMP &&
               end->as.target == branch;
    for (size_t i = 0; can && i + 1 < block->nodes.count; i++)
        can = is_cheap(block->nodes.items[i]);
    return can;
}

/* Above all this makes `a and b` one value, which range analysis can take apart. */
static bool branch_to_selects(IrRewriter *rw, const IrNode *branch) {
    if (!can_speculate(branch, branch->blocks[0]) || !can_speculate(branch, branch->blocks[1]))
        return false;
    IrNodes values[2];
    IrNode *condition = rewritten(rw, branch->args.items[0]);
    size_t first_speculated = rw->b.block->nodes.count;
    for (size_t side = 0; side < 2; side++) {
        IrBlock computing = *branch->blocks[side];
        IrNodes jumped = VEC_POP(computing.nodes)->args;
        rewrite_block(rw, &computing);
        values[side] = rewritten_list(rw, jumped);
        VEC_EACH (value, values[side])
            if (*value == condition) *value = ir_bool(&rw->b, side == 0);
    }
    VEC_EACH (node, ir_slice(rw->b.block->nodes, first_speculated))
        (*node)->proved = 0; /* that may have rested on the condition */
    for (size_t i = 0; i < branch->results.count; i++)
        rewrite_set(rw, branch->results.items[i],
                    ir_select(&rw->b, condition, values[0].items[i], values[1].items[i]));
    return true;
}

static bool never_changes(const IrNode *loop, size_t carried) {
    const IrNode *initial = loop->args.items[ir_control_operands(loop) + carried];
    const IrNode *parameter = ir_jump_destinations(loop).items[carried];
    VEC_EACH (jump, loop->jumps)
        if ((*jump)->args.items[carried] != parameter &&
            !ir_same((*jump)->args.items[carried], initial))
            return false;
    return true;
}

/* Uses of a carried value that never changes become uses of its initial value. */
static void copy_loop(IrRewriter *rw, const IrNode *loop) {
    IrNode *copy = ir_emit_structure(&rw->b, loop->op, rewritten_list(rw, loop->args));
    copy->proved = loop->proved;
    VEC_EACH (parameter, loop->blocks[0]->parameters)
        rewrite_set(rw, *parameter, ir_add_parameter(&rw->b, copy, (*parameter)->type));
    VEC_EACH (result, loop->results) ir_add_result(&rw->b, copy, (*result)->type);
    IrNodes carried = ir_jump_destinations(loop),
            initial = ir_slice(copy->args, ir_control_operands(loop));
    for (size_t i = 0; i < carried.count; i++)
        if (never_changes(loop, i)) rewrite_set(rw, carried.items[i], initial.items[i]);
    rewrite_blocks(rw, loop, copy);
    for (size_t i = 0; i < loop->results.count; i++)
        if (never_changes(loop, i)) rewrite_set(rw, loop->results.items[i], initial.items[i]);
}

static bool simplify_node(IrRewriter *rw, const IrNode *node) {
    Simplifier *s = rw->context;
    if (!node->blocks[0]) {
        if (is_pure(node)) share_computation(rw, node);
        return is_pure(node);
    }
    if (node->op == IR_IF && branch_to_selects(rw, node)) return true;
    IrBlock *outer = rw->b.block;
    map_put(rw->b.arena, &s->enclosing, outer, outer);
    if (ir_is_loop(node))
        copy_loop(rw, node);
    else
        rewrite_copy(rw, node);
    map_put(rw->b.arena, &s->enclosing, outer, NULL);
    return true;
}

IrFunc *simplify(Arena *arena, const IrFunc *fn) {
    for (size_t round = 1, size = ir_block_size(fn->body);; round++) {
        IrFunc *simpler = rewrite_function(arena, fn, simplify_node, &(Simplifier){0});
        remove_dead_code(arena, simpler);
        size_t new_size = ir_block_size(simpler->body);
        if (new_size == size || round == MOST_ROUNDS) return simpler;
        fn = simpler;
        size = new_size;
    }
}
