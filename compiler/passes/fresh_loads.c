/* An array that a kernel never writes may still change while it runs, by the host or another
 * stream. A kernel can learn of that only by synchronising, so two kinds of load must read memory
 * afresh:
 *
 *     any load after a fence, or after an atomic or a hinted load whose result is used
 *     a load of one address in a loop that waits, as in `while not stop[0]: cuda.nanosleep(100)` */
#include "compiler/analysis/variance.h"
#include "compiler/passes/passes.h"

typedef struct {
    bool *is_used; /* by id */
    Variances variances;
    bool has_acquired;
    const IrNode *waiting; /* the innermost loop around this place that waits, or NULL */
} Finder;

static void note_uses(void *context, IrNode *node) {
    Finder *f = context;
    VEC_EACH (arg, node->args) f->is_used[(*arg)->id] = true;
}

static bool acquires(const Finder *f, const IrNode *node) {
    if (node->op == IR_ATOMIC || ir_is_lowered_as(node, LOWER_HINTED)) return f->is_used[node->id];
    return (ir_effects(node) & EFFECT_ORDERS) && !ir_is_lowered_as(node, LOWER_SYNC);
}

static void note_acquire(void *context, IrNode *node) {
    Finder *f = context;
    f->has_acquired |= acquires(f, node);
}

static bool may_wait(const IrNode *loop) {
    return (ir_block_effects(loop->blocks[0]) & EFFECT_ORDERS) ||
           (loop->op == IR_LOOP && ir_block_has(loop->blocks[0], IR_ATOMIC));
}

static bool polls(const Finder *f, const IrNode *load) {
    return f->waiting && !varies_with(&f->variances, load->args.items[0], f->waiting);
}

static void visit_block(Finder *f, const IrBlock *block) {
    VEC_EACH (each, block->nodes) {
        IrNode *node = *each;
        const IrNode *outer = f->waiting;
        if (node->op == IR_LOAD && (f->has_acquired || polls(f, node))) forget_aliasing(NULL, node);
        note_acquire(f, node);
        if (ir_is_loop(node)) ir_walk(node->blocks[0], note_acquire, f);
        if (ir_is_loop(node) && may_wait(node)) f->waiting = node;
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            visit_block(f, node->blocks[side]);
        f->waiting = outer;
    }
}

void forget_aliasing(void *context, IrNode *node) {
    (void)context;
    node->proved &= ~(unsigned)PROVED_READ_ONLY;
    node->alias_class = 0;
}

void keep_loads_fresh(Arena *arena, IrFunc *kernel) {
    Finder f = {ARENA_ARRAY(arena, bool, kernel->node_count), find_variances(arena, kernel), false,
                NULL};
    ir_walk(kernel->body, note_uses, &f);
    visit_block(&f, kernel->body);
}
