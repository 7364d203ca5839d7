/* A local array lasts for one kernel, but the steps of an array function are kernels of their own.
 */
#include "compiler/entry/placement.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/parallel.h"
#include "compiler/ir/rewrite.h"

typedef struct {
    Arena *arena;
    Placement placement;
    const IrNode *step; /* what the stub hands to the device as a whole */
    Map users;          /* a local storage to the first step that uses it */
    Map split;          /* those that another uses too, to their new address */
} Splits;

static void note_local_uses(void *context, IrNode *node) {
    Splits *s = context;
    VEC_EACH (arg, node->args) {
        const IrNode *root = (*arg)->type == type_address ? root_of(*arg) : NULL;
        if (!root || root->op != IR_STORAGE || root->as.storage->kind != STORAGE_LOCAL) continue;
        const IrNode *first = map_get(&s->users, root->as.storage);
        if (!first) map_put(s->arena, &s->users, root->as.storage, s->step);
        if (first && first != s->step) map_put(s->arena, &s->split, root->as.storage, NULL);
    }
}

static void find_splits(Splits *s, const IrBlock *block) {
    VEC_EACH (node, block->nodes) {
        Placing placing = s->placement.placings[(*node)->id];
        s->step = *node;
        if (placing == IN_ONE_THREAD || placing == IN_PARALLEL)
            ir_walk(&(IrBlock){.nodes = IR_LIST(*node)}, note_local_uses, s);
        for (size_t side = 0; placing == ON_HOST && side < 2 && (*node)->blocks[side]; side++)
            find_splits(s, (*node)->blocks[side]);
    }
}

static bool use_scratch(IrRewriter *rw, const IrNode *node) {
    IrNode *address = node->op == IR_STORAGE ? map_get(rw->context, node->as.storage) : NULL;
    if (address) rewrite_set(rw, node, address);
    return address != NULL;
}

IrFunc *share_split_arrays(Arena *arena, IrFunc *fn) {
    Splits s = {arena, .placement = find_placement(arena, fn)};
    find_splits(&s, fn->body);
    if (!s.split.entries.count) return fn;
    IrRewriter rw = rewrite_start(arena, fn, use_scratch, &s.split);
    rewrite_parameters(&rw, fn);
    MAP_EACH (entry, s.split) {
        IrNode *bytes = ir_int64(&rw.b, (int64_t)((const IrStorage *)(*entry)->key)->size);
        (*entry)->value = ir_allocate(&rw.b, type_uint8, IR_LIST(bytes)).items[0];
    }
    rewrite_block(&rw, fn->body);
    return rw.b.fn;
}
