#include "compiler/ir/parallel.h"

IrNodes ir_allocate(IrBuilder *b, const Type *element, IrNodes extents) {
    IrNode *node = ir_emit(b, IR_ALLOCATE, NULL, extents);
    node->as.element = element->plain;
    ir_add_result(b, node, type_address);
    for (size_t axis = 0; axis < extents.count; axis++) ir_add_result(b, node, type_int64);
    return node->results;
}

IrOpenParallel ir_begin_parallel(IrBuilder *b, IrParallel how, IrNodes extents,
                                 IrNodes identities) {
    if (how.combiner) how.combiner->is_combiner = true;
    IrOpenParallel open = {.outer = b->block, .combiner = how.combiner, .identities = identities};
    if (!extents.count) return open;
    IrNode *op = open.op =
        ir_emit_structure(b, IR_PARALLEL, ir_concatenate(b->arena, extents, identities));
    op->as.parallel = how;
    for (size_t axis = 0; axis < extents.count; axis++) ir_add_parameter(b, op, type_int64);
    VEC_EACH (identity, identities)
        if (how.kind == PARALLEL_REDUCE) ir_add_result(b, op, (*identity)->type);
    open.indices = ir_indices(op);
    b->block = op->blocks[0];
    return open;
}

IrOpenParallel ir_begin_map(IrBuilder *b, IrNodes extents) {
    return ir_begin_parallel(b, (IrParallel){.kind = PARALLEL_MAP}, extents, (IrNodes){0});
}

IrNodes ir_end_parallel(IrBuilder *b, IrOpenParallel open, IrNodes contribution) {
    if (!open.op)
        return open.combiner ? ir_combine(b, open.combiner, open.identities, contribution)
                             : contribution;
    ir_jump(b, open.op, contribution);
    b->block = open.outer;
    return open.op->results;
}

void ir_end_map(IrBuilder *b, IrOpenParallel open) {
    ir_end_parallel(b, open, (IrNodes){0});
}

IrNodes ir_prefix(IrBuilder *b, IrNodes values) {
    IrNode *prefix = ir_emit(b, IR_PREFIX, NULL, values);
    VEC_EACH (value, values) ir_add_result(b, prefix, (*value)->type);
    return prefix->results;
}

IrNodes ir_combine(IrBuilder *b, IrFunc *combiner, IrNodes first, IrNodes second) {
    return ir_call(b, combiner, ir_concatenate(b->arena, first, second))->results;
}

IrNodes ir_parallel_body(const IrNode *op) {
    IrNodes nodes = op->blocks[0]->nodes;
    return (IrNodes){nodes.items, nodes.count - op->jumps.count, 0};
}

IrNodes ir_contribution(const IrNode *op) {
    return op->jumps.count ? op->jumps.items[0]->args : ir_identities(op);
}

IrNode *ir_prefix_of(const IrNode *op) {
    VEC_EACH (node, op->blocks[0]->nodes)
        if ((*node)->op == IR_PREFIX && ir_is_parallel(op, PARALLEL_SCAN)) return *node;
    return NULL;
}

static IrNodes ir_optional(IrBuilder *b, IrNode *exists, IrNodes value) {
    return ir_concatenate(b->arena, IR_LIST(exists), value);
}

static IrNodes add_optional_parameter(IrBuilder *b, Types leaves) {
    IrNodes optional = {0};
    VEC_PUSH(b->arena, optional, ir_add_parameter(b, NULL, type_boolean));
    VEC_EACH (type, leaves) VEC_PUSH(b->arena, optional, ir_add_parameter(b, NULL, *type));
    return optional;
}

IrFunc *ir_optional_combiner(Arena *arena, IrFunc *fn) {
    IrBuilder b = ir_new_function(arena, fn->name, fn->span);
    IrNodes x = add_optional_parameter(&b, fn->result_types), either = {0};
    IrNodes y = add_optional_parameter(&b, fn->result_types);
    VEC_EACH (leaf, x) VEC_PUSH(arena, b.fn->result_types, (*leaf)->type);
    IrOpenIf has_both = ir_begin_if(&b, ir_binary(&b, IR_AND, x.items[0], y.items[0]));
    ir_else_with(&b, has_both,
                 ir_call(&b, fn, ir_concatenate(arena, ir_slice(x, 1), ir_slice(y, 1)))->results);
    for (size_t i = 1; i < x.count; i++)
        VEC_PUSH(arena, either, ir_select(&b, y.items[0], y.items[i], x.items[i]));
    IrNodes value = ir_end_if_with(&b, has_both, either);
    ir_emit(&b, IR_RETURN, NULL,
            ir_optional(&b, ir_binary(&b, IR_OR, x.items[0], y.items[0]), value));
    return b.fn;
}

IrOpenFold ir_begin_fold(IrBuilder *b, IrParallel how, IrNodes extents, IrNode *has_initial,
                         IrNodes initial) {
    IrNodes given = ir_optional(b, has_initial, initial);
    IrNodes first = how.is_ordered ? given : ir_optional(b, ir_bool(b, false), initial);
    return (IrOpenFold){ir_begin_parallel(b, how, extents, first),
                        how.is_ordered ? (IrNodes){0} : given};
}

IrNodes ir_end_fold(IrBuilder *b, IrOpenFold open, IrNodes term) {
    IrNodes total = ir_end_parallel(b, open.reduce, ir_optional(b, ir_bool(b, true), term));
    if (open.last.count) total = ir_combine(b, open.reduce.combiner, open.last, total);
    return ir_slice(total, 1);
}

static IrNode *element_at(IrBuilder *b, const Type *array, IrNodes leaves, IrNodes indices) {
    IrNodes terms = {0};
    for (size_t axis = 0; axis < indices.count; axis++) {
        VEC_PUSH(b->arena, terms, indices.items[axis]);
        VEC_PUSH(b->arena, terms, leaves.items[1 + array->ndim + axis]);
    }
    return ir_element(b, leaves.items[0], array->element->size, terms);
}

void ir_clear_elements(IrBuilder *b, const Type *array, IrNodes target) {
    IrOpenParallel map = ir_begin_map(b, (IrNodes){target.items + 1, array->ndim, 0});
    IrNodes args = IR_LIST(element_at(b, array, target, map.indices),
                           ir_int64(b, (int64_t)array->element->size));
    ir_emit(b, IR_CLEAR, NULL, args)->as.alignment = array->element->alignment;
    ir_end_map(b, map);
}

void ir_copy_elements(IrBuilder *b, const Type *array, IrNodes target, IrNodes source) {
    const Type *element = array->element;
    IrOpenParallel map = ir_begin_map(b, (IrNodes){source.items + 1, array->ndim, 0});
    IrNode *to = element_at(b, array, target, map.indices),
           *from = element_at(b, array, source, map.indices);
    if (element->kind == TYPE_RECORD)
        ir_emit(b, IR_COPY, NULL, IR_LIST(to, from, ir_int64(b, (int64_t)element->size)))
            ->as.alignment = element->alignment;
    for (size_t i = 0; element->kind != TYPE_RECORD && i < element->leaves.count; i++) {
        const Type *leaf = element->leaves.items[i];
        IrNode *value = ir_load(b, leaf, ir_offset(b, from, i * leaf->size), leaf->size);
        ir_store(b, ir_offset(b, to, i * leaf->size), value, leaf->size);
    }
    ir_end_map(b, map);
}
