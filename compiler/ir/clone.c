#include "compiler/ir/clone.h"

typedef struct {
    Arena *arena;
    const Arena *from;
    Map *moved;      /* each thing that nodes refer to, to its copy or itself */
    IrNode **copies; /* by id */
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

/* Sets `*copy` only when it has just been made, so that what it points to can be moved in turn. */
static void *move(Cloner *c, const void *thing, size_t size, void **copy) {
    void *known = thing ? map_get(c->moved, thing) : NULL;
    if (known || !thing) return known;
    known = arena_owns(c->from, thing) ? *copy = arena_copy(c->arena, thing, size) : (void *)thing;
    map_put(c->arena, c->moved, thing, known);
    return known;
}

static const char *move_text(Cloner *c, const char *text) {
    return move(c, text, text ? bytes_of(text).size + 1 : 0, &(void *){NULL});
}

static const IrException *move_exception(Cloner *c, const IrException *exception) {
    IrException *copy = NULL;
    exception = move(c, exception, sizeof *exception, (void **)&copy);
    if (copy) copy->type = move_text(c, copy->type);
    if (copy) copy->message = move_text(c, copy->message);
    return exception;
}

static const IrStorage *move_storage(Cloner *c, const IrStorage *storage) {
    IrStorage *copy = NULL;
    storage = move(c, storage, sizeof *storage, (void **)&copy);
    if (copy) copy->data = move(c, copy->data, copy->size, &(void *){NULL});
    return storage;
}

static const IrInlining *move_inlining(Cloner *c, const IrInlining *inlining) {
    IrInlining *copy = NULL;
    inlining = move(c, inlining, sizeof *inlining, (void **)&copy);
    if (copy) copy->name = move_text(c, copy->name);
    if (copy) copy->outer = move_inlining(c, copy->outer);
    return inlining;
}

static void clone_contents(Cloner outer, IrFunc *copy) {
    Cloner c = outer;
    c.copies = ARENA_ARRAY(c.arena, IrNode *, copy->node_count);
    Types types = copy->result_types;
    copy->result_types = (Types){
        arena_copy(c.arena, types.items, types.count * sizeof *types.items), types.count, 0};
    copy->name = move_text(&c, copy->name);
    copy->body = clone_block(&c, copy->body);
}

static IrFunc *move_function(Cloner *c, const IrFunc *fn) {
    IrFunc *copy = NULL, *moved = move(c, fn, sizeof *fn, (void **)&copy);
    if (copy) clone_contents(*c, copy);
    return moved;
}

static void move_attributes(Cloner *c, IrNode *copy) {
    copy->inlined = move_inlining(c, copy->inlined);
    switch (copy->op) {
    case IR_PARAMETER:
    case IR_RESULT:
        if (copy->as.place.owner) copy->as.place.owner = clone_node(c, copy->as.place.owner);
        break;
    case IR_JUMP: copy->as.target = clone_node(c, copy->as.target); break;
    case IR_STORAGE: copy->as.storage = move_storage(c, copy->as.storage); break;
    case IR_CALL: copy->as.callee = move_function(c, copy->as.callee); break;
    case IR_PARALLEL: copy->as.parallel.combiner = move_function(c, ir_callee(copy)); break;
    case IR_VARIABLE:
        copy->as.variable = move(c, copy->as.variable, sizeof *copy->as.variable, &(void *){NULL});
        break;
    case IR_CHECKED:
    case IR_FAULT:
    case IR_RAISE:
    case IR_WATCH: copy->as.exception = move_exception(c, copy->as.exception); break;
    default: break;
    }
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
    move_attributes(c, copy);
    return copy;
}

IrFunc *ir_clone(Arena *arena, const IrFunc *fn, const Arena *from) {
    IrFunc *copy = arena_copy(arena, fn, sizeof *fn);
    clone_contents((Cloner){arena, from, &(Map){.index = {0}}, NULL}, copy);
    return copy;
}

IrFunc *ir_compact(Arena *outer, Arena *scratch, const IrFunc *fn) {
    Arena *kept = arena_scratch(outer);
    IrFunc *copy = ir_clone(kept, fn, scratch);
    arena_free(scratch);
    arena_adopt(scratch, kept);
    return copy;
}

IrNodes ir_clone_expressions(Arena *arena, IrNodes values, const Arena *from) {
    return clone_list(&(Cloner){arena, from, &(Map){.index = {0}}, NULL}, values);
}
