/* Fuses multiply-adds, as Numba's compiler does by default. */
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

static IrNode *negated_if(IrRewriter *rw, bool negate, IrNode *x) {
    return negate ? ir_unary(&rw->b, IR_NEG, x) : x;
}

static bool fuse(IrRewriter *rw, const IrNode *node) {
    if ((node->op != IR_ADD && node->op != IR_SUB) || !is_float(node->type)) return false;
    for (size_t side = 0; side < 2; side++) {
        const IrNode *product = node->args.items[side];
        bool negated = product->op == IR_NEG;
        if (negated) product = product->args.items[0];
        if (product->op != IR_MUL) continue;
        bool subtracts = node->op == IR_SUB;
        IrNode *x = negated_if(rw, negated != (subtracts && side == 1),
                               rewritten(rw, product->args.items[0]));
        IrNode *addend =
            negated_if(rw, subtracts && side == 0, rewritten(rw, node->args.items[1 - side]));
        rewrite_set(rw, node,
                    ir_arithmetic(&rw->b, IR_FMA,
                                  IR_LIST(x, rewritten(rw, product->args.items[1]), addend)));
        return true;
    }
    return false;
}

IrFunc *fuse_multiply_adds(Arena *arena, const IrFunc *fn) {
    IrFunc *fused = rewrite_function(arena, fn, fuse, NULL);
    remove_dead_code(arena, fused);
    return fused;
}
