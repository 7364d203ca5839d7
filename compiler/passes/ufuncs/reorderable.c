/* Recognises sums, products, extremes and bitwise operations of a function's two arguments. */
#include "compiler/passes/ufuncs/loops.h"

/* Numba computes in wider types, as in int64 for two int32s. */
static const IrNode *before_widening(const IrNode *value) {
    while (value->op == IR_CAST) {
        const Type *from = value->args.items[0]->type, *to = value->type;
        bool keeps_order = is_signed(from) == is_signed(to) || is_signed(to);
        if (is_float(from) != is_float(to) || type_bits(to) <= type_bits(from) || !keeps_order)
            break;
        value = value->args.items[0];
    }
    return value;
}

static bool are_both(IrNode *const *pair, const IrNode *x, const IrNode *y) {
    const IrNode *first = before_widening(pair[0]), *second = before_widening(pair[1]);
    return (first == x && second == y) || (first == y && second == x);
}

static bool combines(const IrNode *value, const IrNode *x, const IrNode *y) {
    while (value->op == IR_CAST && is_float(value->type) == is_float(x->type) &&
           type_bits(value->type) >= type_bits(x->type))
        value = value->args.items[0];
    if (is_float(value->type) != is_float(x->type)) return false;
    IrNode *const *args = value->args.items;
    switch (value->op) {
    case IR_ADD:
    case IR_MUL:
    case IR_MIN:
    case IR_MAX:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return are_both(args, x, y);
    case IR_SELECT: {
        const IrNode *test = args[0]->op == IR_NOT ? args[0]->args.items[0] : args[0];
        if (test == x || test == y) /* `x or y`, `x and y` */
            return are_both(args + 1, x, y);
        return (test->op == IR_LT || test->op == IR_LE) && are_both(test->args.items, x, y) &&
               are_both(args + 1, x, y);
    }
    default: return false;
    }
}

bool is_plainly_reorderable(const IrFunc *core) {
    const IrNode *last = VEC_LAST(core->body->nodes);
    IrNode *const *leaves = core->body->parameters.items;
    bool is = last->op == IR_RETURN && !core->effects;
    VEC_EACH (node, core->body->nodes) is &= !(*node)->blocks[0];
    for (size_t i = 0; is && i < last->args.count; i++)
        is = combines(last->args.items[i], leaves[i], leaves[last->args.count + i]) &&
             (last->args.count == 1 || last->args.items[i]->op == IR_ADD);
    return is;
}
