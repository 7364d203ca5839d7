#include "compiler/ir/ir.h"

#define X(tag, name, operands, effects, traits) {name, operands, effects, traits},
const IrOpInfo ir_ops[] = {IR_OPS(X)};
#undef X

bool ir_is_integer(const IrNode *node, Wide value) {
    return ir_is_constant(node) && is_integral(node->type) && node->as.integer == value;
}

bool ir_same(const IrNode *a, const IrNode *b) {
    if (!ir_is_constant(a) || !ir_is_constant(b) || a->type != b->type) return a == b;
    if (!is_float(a->type)) return a->as.integer == b->as.integer;
    return float_to_bits(type_float64, a->as.real) == float_to_bits(type_float64, b->as.real);
}

bool ir_same_types(IrNodes a, IrNodes b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++) same = a.items[i]->type == b.items[i]->type;
    return same;
}

bool ir_is_terminator(const IrNode *node) {
    return ir_has_trait(node->op, TRAIT_TERMINATOR);
}

bool ir_is_terminated(const IrBlock *block) {
    return block->nodes.count && ir_is_terminator(VEC_LAST(block->nodes));
}

bool ir_is_lowered_as(const IrNode *node, LoweringKind kind) {
    return node->op == IR_BUILTIN && node->as.builtin->lowering.kind == kind;
}

bool ir_is_loop(const IrNode *node) {
    return node->op == IR_LOOP || node->op == IR_FOR || node->op == IR_PY_ITERATE;
}

bool ir_repeats(const IrNode *node) {
    return ir_is_loop(node) || node->op == IR_PARALLEL;
}

bool ir_is_load(const IrNode *node) {
    return node->op == IR_LOAD || node->op == IR_LOAD_PACKET;
}

bool ir_is_store(const IrNode *node) {
    return node->op == IR_STORE || node->op == IR_STORE_PACKET;
}

bool ir_is_added_check(const IrNode *node) {
    return node->op == IR_IF && (node->proved & ADDED_CHECK);
}

bool ir_keeps_low_bits(const IrNode *node) {
    if (!node->type || !is_integer(node->type)) return false;
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_NEG:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT:
    case IR_SHL:
    case IR_SELECT: return true;
    case IR_CAST: {
        const Type *source = node->args.items[0]->type;
        return is_integer(source) && source->size >= node->type->size;
    }
    default: return false;
    }
}

IrOp ir_overflowing_op(IrOp op) {
    return op == IR_ADD_OVERFLOWS ? IR_ADD : op == IR_SUB_OVERFLOWS ? IR_SUB : IR_MUL;
}

IrOp ir_overflow_test(IrOp op) {
    return op == IR_ADD ? IR_ADD_OVERFLOWS : op == IR_SUB ? IR_SUB_OVERFLOWS : IR_MUL_OVERFLOWS;
}

size_t ir_control_operands(const IrNode *node) {
    if (node->op == IR_PARALLEL) return node->args.count;
    return node->op == IR_FOR ? 3 : node->op == IR_IF || node->op == IR_PY_ITERATE;
}

size_t ir_control_parameters(const IrNode *node) {
    if (node->op == IR_PARALLEL) return node->blocks[0]->parameters.count;
    return node->op == IR_FOR || node->op == IR_PY_ITERATE;
}

IrNodes ir_jump_destinations(const IrNode *target) {
    if (!ir_is_loop(target)) return target->results;
    return ir_slice(target->blocks[0]->parameters, ir_control_parameters(target));
}

bool ir_block_repeats(const IrBlock *block) {
    return ir_block_has(block, IR_FOR) || ir_block_has(block, IR_LOOP) ||
           ir_block_has(block, IR_PARALLEL);
}

IrFunc *ir_callee(const IrNode *node) {
    if (node->op == IR_PARALLEL) return node->as.parallel.combiner;
    return node->op == IR_CALL ? node->as.callee : NULL;
}

unsigned ir_effects(const IrNode *node) {
    if (node->op == IR_BUILTIN) return node->as.builtin->effects;
    if (ir_callee(node)) return ir_callee(node)->effects;
    return ir_ops[node->op].effects;
}

void ir_walk(const IrBlock *block, IrVisitor *visit, void *context) {
    VEC_EACH (node, block->nodes) {
        visit(context, *node);
        for (size_t i = 0; i < 2 && (*node)->blocks[i]; i++)
            ir_walk((*node)->blocks[i], visit, context);
    }
}

static void add_effects(void *effects, IrNode *node) {
    *(unsigned *)effects |= ir_effects(node);
}

unsigned ir_block_effects(const IrBlock *block) {
    unsigned effects = 0;
    ir_walk(block, add_effects, &effects);
    return effects;
}

static void count_node(void *count, IrNode *node) {
    (void)node;
    ++*(size_t *)count;
}

size_t ir_block_size(const IrBlock *block) {
    size_t count = 0;
    ir_walk(block, count_node, &count);
    return count;
}

bool ir_block_has(const IrBlock *block, IrOp op) {
    VEC_EACH (node, block->nodes) {
        if ((*node)->op == op) return true;
        for (size_t i = 0; i < 2 && (*node)->blocks[i]; i++)
            if (ir_block_has((*node)->blocks[i], op)) return true;
    }
    return false;
}

typedef struct {
    Arena *arena;
    IrFuncs found;
    Map seen;
} Reach;

static void reach(Reach *r, IrFunc *fn) {
    if (map_get(&r->seen, fn)) return;
    map_put(r->arena, &r->seen, fn, fn);
    VEC_PUSH(r->arena, r->found, fn);
}

static void reach_callee(void *context, IrNode *node) {
    if (ir_callee(node)) reach(context, ir_callee(node));
}

IrFuncs ir_reachable_functions(Arena *arena, IrFunc *root) {
    Reach r = {.arena = arena};
    reach(&r, root);
    for (size_t i = 0; i < r.found.count; i++) ir_walk(r.found.items[i]->body, reach_callee, &r);
    return r.found;
}

unsigned ir_total_effects(Arena *arena, IrBlock *block) {
    unsigned effects = 0;
    IrFunc whole = {.body = block};
    IrFuncs functions = ir_reachable_functions(arena, &whole);
    VEC_EACH (function, functions) effects |= ir_block_effects((*function)->body);
    return effects;
}
