#include "compiler/ir/rewrite.h"

#include "compiler/ir/parallel.h"

IrNode *rewritten(const IrRewriter *rw, const IrNode *value) {
    return ir_is_constant(value) ? (IrNode *)value : rw->copies[value->id];
}

IrNodes rewritten_list(const IrRewriter *rw, IrNodes values) {
    IrNodes copies = {ARENA_ARRAY(rw->b.arena, IrNode *, values.count), values.count, 0};
    for (size_t i = 0; i < values.count; i++) copies.items[i] = rewritten(rw, values.items[i]);
    return copies;
}

void rewrite_set(IrRewriter *rw, const IrNode *value, IrNode *copy) {
    rw->copies[value->id] = copy;
}

void rewrite_set_list(IrRewriter *rw, IrNodes values, IrNodes copies) {
    for (size_t i = 0; i < values.count; i++) rewrite_set(rw, values.items[i], copies.items[i]);
}

/* A result that every jump gives the same value from outside is just that value. */
static IrNode *agreed_result(const IrNode *structure, size_t index) {
    IrNode *value = structure->jumps.items[0]->args.items[index];
    bool agreed = ir_precedes(value, structure);
    VEC_EACH (jump, structure->jumps) agreed &= ir_same((*jump)->args.items[index], value);
    return agreed ? value : structure->results.items[index];
}

static IrNodes dissolve_scope(IrBuilder *b, IrNode *scope) {
    IrNodes inner = scope->blocks[0]->nodes;
    b->block->nodes.count--;
    IrNodes values = scope->jumps.count ? VEC_POP(inner)->args : scope->results;
    VEC_EACH (node, inner) VEC_PUSH(b->arena, b->block->nodes, *node);
    return values;
}

IrNodes conclude_structure(IrBuilder *b, IrNode *structure) {
    IrNodes jumps = structure->jumps;
    if (structure->op == IR_FOR || structure->op == IR_PARALLEL) return structure->results;
    bool left_only_at_end =
        !jumps.count ||
        (jumps.count == 1 && jumps.items[0] == VEC_LAST(structure->blocks[0]->nodes));
    if (structure->op == IR_SCOPE && left_only_at_end) return dissolve_scope(b, structure);
    if (structure->op == IR_LOOP || !jumps.count) {
        ir_emit(b, IR_UNREACHABLE, NULL, (IrNodes){0});
        return structure->results;
    }
    IrNodes values = {0};
    for (size_t i = 0; i < structure->results.count; i++)
        VEC_PUSH(b->arena, values, agreed_result(structure, i));
    return values;
}

static void copy_blocks_from(IrRewriter *rw, const IrNode *node, IrNode *copy, size_t first) {
    IrBlock *outer = rw->b.block;
    rewrite_set(rw, node, copy);
    for (size_t i = 0; i < 2 && copy->blocks[i]; i++) {
        rw->b.block = copy->blocks[i];
        rewrite_block(rw, node->blocks[first + i]);
    }
    rw->b.block = outer;
    rewrite_set_list(rw, node->results, conclude_structure(&rw->b, copy));
}

void rewrite_blocks(IrRewriter *rw, const IrNode *node, IrNode *copy) {
    copy_blocks_from(rw, node, copy, 0);
}

void rewrite_structure(IrRewriter *rw, const IrNode *node, IrNodes args) {
    bool decided = node->op == IR_IF && ir_is_constant(args.items[0]);
    IrNode *copy =
        ir_emit_structure(&rw->b, decided ? IR_SCOPE : node->op, decided ? (IrNodes){0} : args);
    copy->proved = node->proved;
    copy->as = node->as;
    VEC_EACH (parameter, node->blocks[0]->parameters)
        rewrite_set(rw, *parameter, ir_add_parameter(&rw->b, copy, (*parameter)->type));
    VEC_EACH (result, node->results) ir_add_result(&rw->b, copy, (*result)->type);
    copy_blocks_from(rw, node, copy, decided && !args.items[0]->as.integer);
}

IrNodes rewrite_iteration(IrRewriter *rw, const IrNode *loop, const IrBlock *body,
                          IrNodes carried) {
    IrBlock *outer = rw->b.block;
    if (ir_is_terminated(outer)) return carried; /* an earlier iteration always leaves the loop */
    IrNode *iteration = ir_emit_structure(&rw->b, IR_SCOPE, (IrNodes){0});
    VEC_EACH (value, carried) ir_add_result(&rw->b, iteration, (*value)->type);
    rewrite_set(rw, loop, iteration);
    rewrite_set_list(rw, ir_jump_destinations(loop), carried);
    rw->b.block = iteration->blocks[0];
    rewrite_block(rw, body);
    rw->b.block = outer;
    rw->b.span = loop->span;
    rw->b.inlined = loop->inlined;
    return conclude_structure(&rw->b, iteration);
}

void rewrite_nodes(IrRewriter *rw, IrNodes nodes) {
    rewrite_block(rw, &(IrBlock){.nodes = nodes});
}

IrNodes rewrite_point(IrRewriter *rw, const IrNode *op, IrNodes indices) {
    rewrite_set_list(rw, ir_indices(op), indices);
    rewrite_nodes(rw, ir_parallel_body(op));
    rw->b.span = op->span;
    rw->b.inlined = op->inlined;
    if (!op->results.count) return (IrNodes){0};
    return rewritten_list(rw,
                          ir_is_terminated(rw->b.block) ? ir_identities(op) : ir_contribution(op));
}

void rewrite_copy(IrRewriter *rw, const IrNode *node) {
    IrNodes args = rewritten_list(rw, node->args);
    if (node->blocks[0]) {
        rewrite_structure(rw, node, args);
    } else if (node->op == IR_JUMP) {
        ir_jump(&rw->b, rewritten(rw, node->as.target), args);
    } else {
        IrNode *copy = ir_emit_like(&rw->b, node, args);
        rewrite_set(rw, node, copy);
        VEC_EACH (result, node->results)
            rewrite_set(rw, *result, ir_add_result(&rw->b, copy, (*result)->type));
    }
}

void rewrite_block(IrRewriter *rw, const IrBlock *block) {
    VEC_EACH (node, block->nodes) {
        if (ir_is_terminated(rw->b.block)) return;
        rw->b.span = (*node)->span;
        rw->b.inlined = (*node)->inlined;
        if (!rw->hook || !rw->hook(rw, *node)) rewrite_copy(rw, *node);
    }
}

IrRewriter rewrite_start(Arena *arena, const IrFunc *fn, IrRewriteHook *hook, void *context) {
    IrBuilder b = ir_new_function(arena, fn->name, fn->span);
    IrFunc fresh = *b.fn;
    *b.fn = *fn;
    b.fn->body = fresh.body;
    b.fn->node_count = fresh.node_count;
    return (IrRewriter){b, ARENA_ARRAY(arena, IrNode *, fn->node_count), hook, context};
}

void rewrite_parameters(IrRewriter *rw, const IrFunc *fn) {
    VEC_EACH (parameter, fn->body->parameters)
        rewrite_set(rw, *parameter, ir_add_parameter(&rw->b, NULL, (*parameter)->type));
}

IrFunc *rewrite_function(Arena *arena, const IrFunc *fn, IrRewriteHook *hook, void *context) {
    IrRewriter rw = rewrite_start(arena, fn, hook, context);
    rewrite_parameters(&rw, fn);
    rewrite_block(&rw, fn->body);
    return rw.b.fn;
}

IrNode *rewrite_expression(IrBuilder *b, const IrNode *value, IrNodes arguments) {
    if (ir_is_constant(value)) return (IrNode *)value;
    if (value->op == IR_PARAMETER) return arguments.items[value->as.place.index];
    IrNodes args = {0};
    VEC_EACH (arg, value->args) VEC_PUSH(b->arena, args, rewrite_expression(b, *arg, arguments));
    return ir_emit_like(b, value, args);
}
