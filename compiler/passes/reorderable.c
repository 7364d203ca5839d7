/* Recognises sums, products, extremes and bitwise operations of a function's two arguments. */
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

/* Whether `wide` holds every value of `type`, in the same order. */
static bool holds(const Type *wide, const Type *type) {
    if (is_float(wide) != is_float(type)) return false;
    return wide == type ||
           (type_bits(wide) > type_bits(type) && (is_signed(wide) || !is_signed(type)));
}

/* Numba computes in wider types, as in int64 for two int32s. */
static const IrNode *without_casts(const IrNode *value, const Type *type) {
    while (value->op == IR_CAST && holds(value->type, type)) value = value->args.items[0];
    return value;
}

static bool is_operation_on(const IrNode *value, IrOp op, const IrNode *x, const IrNode *y) {
    value = without_casts(value, x->type);
    if (value->op != op) return false;
    const IrNode *first = without_casts(value->args.items[0], x->type),
                 *second = without_casts(value->args.items[1], x->type);
    return (first == x && second == y) || (first == y && second == x);
}

static bool is_arithmetic(const IrFunc *core) {
    static const IrOp ops[] = {IR_ADD, IR_MUL, IR_MIN, IR_MAX, IR_AND, IR_OR, IR_XOR};
    const IrNode *last = VEC_LAST(core->body->nodes);
    IrNode *const *leaves = core->body->parameters.items, *const *results = last->args.items;
    if (last->op != IR_RETURN) return false;
    if (last->args.count == 2)
        return is_operation_on(results[0], IR_ADD, leaves[0], leaves[2]) &&
               is_operation_on(results[1], IR_ADD, leaves[1], leaves[3]);
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        if (is_operation_on(results[0], ops[i], leaves[0], leaves[1])) return true;
    return false;
}

typedef struct {
    const Type *type;
    bool only_chooses;
} Chooser;

static void note_operation(void *context, IrNode *node) {
    Chooser *c = context;
    IrOp op = node->op;
    bool is_control =
        op == IR_IF || op == IR_SCOPE || op == IR_JUMP || op == IR_RETURN || op == IR_SELECT;
    bool compares = ir_has_trait(op, TRAIT_COMPARISON) || op == IR_MIN || op == IR_MAX;
    bool is_logic = ir_has_trait(op, TRAIT_BITWISE) && is_bool(node->type);
    bool keeps =
        op == IR_CAST && holds(node->type, c->type) && holds(node->args.items[0]->type, c->type);
    c->only_chooses &= is_control || compares || is_logic || keeps;
    VEC_EACH (arg, node->args) c->only_chooses &= !ir_is_constant(*arg) || is_bool((*arg)->type);
}

/* 0 or 1; else -1. */
static int result_for(Arena *arena, const IrFunc *core, bool x, bool y) {
    IrRewriter rw = rewrite_start(arena, core, NULL, NULL);
    const Type *type = core->result_types.items[0];
    IrNode *values[] = {ir_zero(&rw.b, type),
                        is_float(type) ? ir_float(&rw.b, type, 1) : ir_integer(&rw.b, type, 1)};
    rewrite_set_list(&rw, core->body->parameters, IR_LIST(values[x], values[y]));
    rewrite_block(&rw, core->body);
    const IrNode *last = VEC_LAST(simplify(arena, rw.b.fn)->body->nodes);
    if (last->op != IR_RETURN) return -1;
    return ir_same(last->args.items[0], values[0])   ? 0
           : ir_same(last->args.items[0], values[1]) ? 1
                                                     : -1;
}

/* A function that only compares its arguments and picks one is known by what it does with 0 and 1.
 */
static bool is_extreme(Arena *arena, const IrFunc *core) {
    Chooser chooser = {core->result_types.items[0], core->result_types.count == 1};
    ir_walk(core->body, note_operation, &chooser);
    int mixed = chooser.only_chooses ? result_for(arena, core, 0, 1) : -1;
    return mixed >= 0 && result_for(arena, core, 1, 0) == mixed &&
           result_for(arena, core, 0, 0) == 0 && result_for(arena, core, 1, 1) == 1;
}

bool is_plainly_reorderable(Arena *arena, const IrFunc *core) {
    return !core->effects && (is_arithmetic(core) || is_extreme(arena, core));
}
