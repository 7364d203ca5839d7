#include "compiler/ir/compare.h"

uint64_t ir_attribute(const IrNode *node) {
    switch (node->op) {
    case IR_BUILTIN: return (uintptr_t)node->as.builtin + node->approximate;
    case IR_DIV: return node->approximate;
    case IR_STORAGE: return (uintptr_t)node->as.storage;
    case IR_POSITION: return 4 * (uint64_t)node->as.position.kind + node->as.position.axis;
    case IR_ELEMENT: return node->as.scale;
    case IR_LOAD:
    case IR_STORE:
    case IR_CLEAR:
    case IR_COPY: return node->as.alignment;
    case IR_JUMP: return node->as.target->id;
    case IR_PARALLEL: return 2 * (uint64_t)node->as.parallel.kind + node->as.parallel.is_ordered;
    case IR_LOAD_FRAGMENT:
    case IR_MMA:
        return (uintptr_t)node->as.matrices.element << 16 | node->as.matrices.fragments[0] << 8 |
               node->as.matrices.fragments[1];
    case IR_ATOMIC: return node->as.atomic;
    case IR_ALLOCATE: return (uintptr_t)node->as.element;
    case IR_RAISE:
    case IR_FAULT:
    case IR_WATCH: return (uintptr_t)node->as.exception;
    case IR_PRINT: return (uintptr_t)node->as.format;
    case IR_EXTERNAL: return (uintptr_t)node->as.external;
    case IR_VARIABLE: return (uintptr_t)node->as.variable;
    default: return 0;
    }
}

uint64_t ir_hash_value(const IrNode *value) {
    if (!ir_is_constant(value)) return value->id;
    return is_float(value->type) ? float_to_bits(type_float64, value->as.real)
                                 : (uint64_t)value->as.integer;
}

static bool values_equal(IrNodes a, IrNodes b) {
    bool equal = ir_same_types(a, b);
    for (size_t i = 0; equal && i < a.count; i++)
        equal =
            a.items[i]->id == b.items[i]->id && (a.items[i]->id || ir_same(a.items[i], b.items[i]));
    return equal;
}

static bool callees_equal(const IrFunc *a, const IrFunc *b) {
    return a == b || (a && b && a->is_combiner && b->is_combiner && ir_functions_equal(a, b));
}

static bool blocks_equal(const IrBlock *a, const IrBlock *b);

static bool nodes_equal(const IrNode *a, const IrNode *b) {
    bool equal = a->op == b->op && a->id == b->id && a->type == b->type && a->proved == b->proved &&
                 a->alias_class == b->alias_class && ir_attribute(a) == ir_attribute(b) &&
                 values_equal(a->args, b->args) && values_equal(a->results, b->results) &&
                 callees_equal(ir_callee(a), ir_callee(b)) &&
                 (a->op != IR_RAISE || span_equal(a->span, b->span));
    for (size_t side = 0; equal && side < 2 && a->blocks[side]; side++)
        equal = blocks_equal(a->blocks[side], b->blocks[side]);
    return equal;
}

static bool blocks_equal(const IrBlock *a, const IrBlock *b) {
    bool equal = a->nodes.count == b->nodes.count && values_equal(a->parameters, b->parameters);
    for (size_t i = 0; equal && i < a->nodes.count; i++)
        equal = nodes_equal(a->nodes.items[i], b->nodes.items[i]);
    return equal;
}

bool ir_functions_equal(const IrFunc *a, const IrFunc *b) {
    return blocks_equal(a->body, b->body);
}

static void hash_node(void *context, IrNode *node) {
    uint64_t *hash = context;
    *hash = hash_mix(*hash, node->op);
    VEC_EACH (arg, node->args) *hash = hash_mix(*hash, ir_hash_value(*arg));
}

uint64_t ir_hash_function(const IrFunc *fn) {
    uint64_t hash = 0;
    ir_walk(fn->body, hash_node, &hash);
    return hash;
}
