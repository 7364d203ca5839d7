#include "compiler/ir/atomics.h"

#include <math.h>

IrNode *ir_atomic(IrBuilder *b, AtomicKind kind, IrNode *address, IrNode *value) {
    IrNode *old = ir_emit(b, IR_ATOMIC, value->type, IR_LIST(address, value));
    old->as.atomic = kind;
    return old;
}

bool is_combinable(const IrNode *atomic) {
    AtomicKind kind = atomic->as.atomic;
    return kind != ATOMIC_EXCHANGE && kind != ATOMIC_INCREMENT && kind != ATOMIC_DECREMENT &&
           kind != ATOMIC_COMPARE_SWAP;
}

AtomicKind combining_kind(const IrNode *atomic) {
    return atomic->as.atomic == ATOMIC_SUBTRACT ? ATOMIC_ADD : atomic->as.atomic;
}

IrNode *combining_operand(IrBuilder *b, const IrNode *atomic, IrNode *operand) {
    return atomic->as.atomic == ATOMIC_SUBTRACT ? ir_unary(b, IR_NEG, operand) : operand;
}

IrNode *atomic_identity(IrBuilder *b, AtomicKind kind, const Type *type) {
    if (is_float(type))
        return ir_float(b, type,
                        kind == ATOMIC_ADD   ? -0.0
                        : kind == ATOMIC_MIN ? INFINITY
                        : kind == ATOMIC_MAX ? -INFINITY
                                             : NAN);
    if (kind == ATOMIC_MIN) return ir_integer(b, type, integer_max(type));
    if (kind == ATOMIC_MAX) return ir_integer(b, type, integer_min(type));
    return ir_integer(b, type, kind == ATOMIC_AND ? -1 : 0);
}

static IrNode *float_extreme(IrBuilder *b, AtomicKind kind, IrNode *old, IrNode *operand) {
    bool is_least = kind == ATOMIC_MIN || kind == ATOMIC_NAN_MIN;
    IrNode *replaces = ir_binary(b, IR_LT, is_least ? operand : old, is_least ? old : operand);
    if (kind == ATOMIC_NAN_MIN || kind == ATOMIC_NAN_MAX) {
        IrNode *fills_gap = ir_binary(b, IR_AND, ir_binary(b, IR_NE, old, old),
                                      ir_binary(b, IR_EQ, operand, operand));
        replaces = ir_binary(b, IR_OR, replaces, fills_gap);
    }
    return ir_select(b, replaces, operand, old);
}

IrNode *atomic_outcome(IrBuilder *b, AtomicKind kind, IrNode *old, IrNode *operand) {
    static const IrOp ops[] = {[ATOMIC_ADD] = IR_ADD, [ATOMIC_AND] = IR_AND, [ATOMIC_OR] = IR_OR,
                               [ATOMIC_XOR] = IR_XOR, [ATOMIC_MIN] = IR_MIN, [ATOMIC_MAX] = IR_MAX};
    if (is_float(old->type) && kind != ATOMIC_ADD) return float_extreme(b, kind, old, operand);
    return ir_binary(b, ops[kind], old, operand);
}
