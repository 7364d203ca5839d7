#include "compiler/passes/evictions.h"

#include "compiler/passes/instances.h"

/* The instances of one class. None outlives the round of the loop that makes it. */
typedef struct {
    size_t count;
    unsigned depth; /* of loops around the first */
} Census;

typedef struct {
    Compiler *c;
    Map seen;     /* storages */
    Map censuses; /* by class name */
} Checker;

static bool count_instance(Checker *k, const IrStorage *storage, unsigned depth) {
    const InstanceStorage *instance = storage->data;
    if (!instance->cache_size || map_get(&k->seen, storage)) return true;
    map_put(k->c->arena, &k->seen, storage, k);
    if (instance->role == INSTANCE_IN_HANDLE) depth = 0;
    Census *census = map_get(&k->censuses, instance->class_name);
    if (!census)
        map_put(k->c->arena, &k->censuses, instance->class_name,
                census = arena_copy(k->c->arena, &(Census){0, depth}, sizeof *census));
    if (depth < census->depth) census->depth = depth;
    if (++census->count <= instance->cache_size && depth == census->depth) return true;
    diag_help(diag_error(&k->c->diags, storage->span,
                         "this may make so many of `%s` that `lru_cache` forgets an earlier one's "
                         "result, which compiled code keeps",
                         instance->class_name),
              "put the method under `functools.cache`, which forgets nothing");
    return false;
}

/* An instance is made where it is first stored to. */
static bool check_block(Checker *k, const IrBlock *block, unsigned depth) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        size_t offset;
        const IrStorage *storage =
            node->op == IR_STORE ? instance_storage_at(node->args.items[0], &offset) : NULL;
        if (storage && !count_instance(k, storage, depth)) return false;
        for (size_t i = 0; i < 2 && node->blocks[i]; i++)
            if (!check_block(k, node->blocks[i], depth + ir_repeats(node))) return false;
    }
    return true;
}

bool check_evictions(Compiler *c, const IrFunc *fn, bool is_repeated) {
    return check_block(&(Checker){.c = c}, fn->body, is_repeated);
}
