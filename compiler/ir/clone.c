#include "compiler/ir/clone.h"

typedef struct {
    Arena *arena;
    IrNode **copies; /* by id */
    Map locals;
} Cloner;

static IrNode *clone_node(Cloner *c, const IrNode *node);

static IrNodes clone_list(Cloner *c, IrNodes nodes) {
    IrNodes copies = {ARENA_ARRAY(c->arena, IrNode *, nodes.count), nodes.count, 0};
    for (size_t i = 0; i < nodes.count; i++) copies.items[i] = clone_node(c, nodes.items[i]);
    return copies;
}

static IrBlock *clone_block(Cloner *c, const IrBlock *block) {
    IrBlock *copy = ARENA_NEW(c->arena, IrBlock);
    copy->parameters = clone_list(c, block->parameters);
    copy->nodes = clone_list(c, block->nodes);
    return copy;
}

static const IrStorage *clone_storage(Cloner *c, const IrStorage *storage) {
    if (storage->kind != STORAGE_LOCAL) return storage;
    if (!map_get(&c->locals, storage))
        map_put(c->arena, &c->locals, storage, arena_copy(c->arena, storage, sizeof *storage));
    return map_get(&c->locals, storage);
}

static IrNode *clone_node(Cloner *c, const IrNode *node) {
    if (node->id && c->copies && c->copies[node->id]) return c->copies[node->id];
    IrNode *copy = arena_copy(c->arena, node, sizeof *node);
    if (c->copies) c->copies[node->id] = copy;
    copy->args = clone_list(c, node->args);
    for (size_t side = 0; side < 2 && node->blocks[side]; side++)
        copy->blocks[side] = clone_block(c, node->blocks[side]);
    copy->results = clone_list(c, node->results);
    copy->jumps = clone_list(c, node->jumps);
    if (node->op == IR_JUMP) copy->as.target = clone_node(c, node->as.target);
    if (node->op == IR_STORAGE) copy->as.storage = clone_storage(c, node->as.storage);
    if ((node->op == IR_PARAMETER || node->op == IR_RESULT) && node->as.place.owner)
        copy->as.place.owner = clone_node(c, node->as.place.owner);
    return copy;
}

IrFunc *ir_clone(Arena *arena, const IrFunc *fn) {
    Cloner c = {arena, ARENA_ARRAY(arena, IrNode *, fn->node_count), {.index = {0}}};
    IrFunc *copy = arena_copy(arena, fn, sizeof *fn);
    copy->body = clone_block(&c, fn->body);
    return copy;
}

IrNodes ir_clone_expressions(Arena *arena, IrNodes values) {
    return clone_list(&(Cloner){.arena = arena}, values);
}
