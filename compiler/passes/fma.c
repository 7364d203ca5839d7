/* Fuses multiply-adds. To give Numba's bits, it chooses as NVVM and ptxas do between them: a
 * product is fused into every sum that uses it or into none. */
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

typedef struct {
    unsigned uses;    /* of a product, also through a negation */
    unsigned sums;    /* those of them that are sums */
    unsigned choices; /* those sums that would fuse it rather than their other term */
} Product;

static bool is_sum(const IrNode *node) {
    return (node->op == IR_ADD || node->op == IR_SUB) && is_float(node->type);
}

static const IrNode *without_sign(const IrNode *term) {
    return term->op == IR_NEG ? term->args.items[0] : term;
}

static void count_uses(void *context, IrNode *node) {
    Product *products = context;
    VEC_EACH (arg, node->args) {
        if (node->op == IR_NEG || without_sign(*arg)->op != IR_MUL) continue;
        products[without_sign(*arg)->id].uses++;
        products[without_sign(*arg)->id].sums += is_sum(node);
    }
}

static bool has_negation(const IrNode *term) {
    return term->op == IR_NEG || term->args.items[0]->op == IR_NEG ||
           term->args.items[1]->op == IR_NEG;
}

/* How much a sum would like to fuse this term; 0 if it cannot. */
static unsigned appeal(const Product *products, const IrNode *sum, size_t side) {
    const IrNode *term = sum->args.items[side];
    const Product *product = &products[without_sign(term)->id];
    if (without_sign(term)->op != IR_MUL || product->sums != product->uses) return 0;
    bool is_negative = sum->op == IR_ADD && has_negation(term);
    return 1 + !is_negative + 2 * (product->uses == 1);
}

/* The term to fuse: the left one on a tie. */
static size_t chosen_side(const Product *products, const IrNode *sum) {
    return appeal(products, sum, 1) > appeal(products, sum, 0);
}

static void count_choices(void *context, IrNode *node) {
    Product *products = context;
    if (!is_sum(node)) return;
    size_t side = chosen_side(products, node);
    if (appeal(products, node, side)) products[without_sign(node->args.items[side])->id].choices++;
}

static IrNode *negated_if(IrRewriter *rw, bool negate, const IrNode *x) {
    return negate ? ir_unary(&rw->b, IR_NEG, rewritten(rw, x)) : rewritten(rw, x);
}

static bool fuse(IrRewriter *rw, const IrNode *node) {
    const Product *products = rw->context;
    if (!is_sum(node)) return false;
    size_t side = chosen_side(products, node);
    const IrNode *term = node->args.items[side], *product = without_sign(term);
    if (product->op != IR_MUL || products[product->id].choices != products[product->id].uses)
        return false;
    bool subtracts = node->op == IR_SUB;
    IrNode *x =
        negated_if(rw, (term != product) != (subtracts && side == 1), product->args.items[0]);
    IrNode *addend = negated_if(rw, subtracts && side == 0, node->args.items[1 - side]);
    rewrite_set(
        rw, node,
        ir_arithmetic(&rw->b, IR_FMA, IR_LIST(x, rewritten(rw, product->args.items[1]), addend)));
    return true;
}

IrFunc *fuse_multiply_adds(Arena *arena, const IrFunc *fn) {
    Product *products = ARENA_ARRAY(arena, Product, fn->node_count);
    ir_walk(fn->body, count_uses, products);
    ir_walk(fn->body, count_choices, products);
    IrFunc *fused = rewrite_function(arena, fn, fuse, products);
    remove_dead_code(arena, fused);
    return fused;
}
