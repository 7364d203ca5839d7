#include "compiler/analysis/iteration.h"

#include "compiler/analysis/control.h"
#include "compiler/ir/origins.h"

IrNodes always_run(const IrNode *loop) {
    IrNodes body = loop->blocks[0]->nodes;
    size_t count = 0;
    while (count + 1 < body.count && !escapes((IrNodes){body.items + count, 1, 0}, NULL)) count++;
    return (IrNodes){body.items, count, 0};
}

typedef struct {
    Arena *arena;
    const IrNode *boundary;
    Map found;
} FreeValues;

static void note_free_values(void *context, IrNode *node) {
    FreeValues *free_values = context;
    VEC_EACH (arg, node->args)
        if (!ir_is_constant(*arg) && ir_precedes(*arg, free_values->boundary))
            map_put(free_values->arena, &free_values->found, *arg, *arg);
}

IrNodes free_values_of(Arena *arena, IrNodes nodes, const IrNode *boundary) {
    FreeValues search = {.arena = arena, .boundary = boundary};
    IrNodes values = {0};
    ir_walk(&(IrBlock){.nodes = nodes}, note_free_values, &search);
    MAP_EACH (entry, search.found) VEC_PUSH(arena, values, (*entry)->value);
    return values;
}

static void note_effect(void *has_effect, IrNode *node) {
    const IrStorage *storage = node->op == IR_LOAD ? direct_storage(node->args.items[0]) : NULL;
    if ((node->proved & PROVED_READ_ONLY) || (storage && storage->kind == STORAGE_CONSTANT)) return;
    *(bool *)has_effect |= (ir_effects(node) & ~(unsigned)EFFECT_POSITION) ||
                           node->op == IR_UNANIMOUS || node->op == IR_VARIABLE;
}

bool is_early(const Map *early, const IrNode *loop, const IrNode *value) {
    return ir_precedes(value, loop) || value == ir_counter(loop) ||
           map_get(early, ir_definer(value));
}

Map find_early_operations(Arena *arena, const IrNode *loop) {
    Map early = {0};
    VEC_EACH (node, always_run(loop)) {
        bool is_late = false;
        ir_walk(IR_BLOCK_OF(*node), note_effect, &is_late);
        VEC_EACH (value, is_late ? (IrNodes){0} : free_values_of(arena, IR_LIST(*node), *node))
            is_late |= !is_early(&early, loop, *value);
        if (!is_late) map_put(arena, &early, *node, *node);
    }
    return early;
}

IrNodes slice_of(Arena *arena, const IrNode *loop, IrNodes values) {
    IrNodes body = loop->blocks[0]->nodes, slice = {0};
    Map needed = {0};
    VEC_EACH (value, values) map_put(arena, &needed, ir_definer(*value), *value);
    for (size_t i = body.count; i--;) {
        IrNode *node = body.items[i];
        if (!map_get(&needed, node)) continue;
        VEC_EACH (value, free_values_of(arena, IR_LIST(node), node))
            map_put(arena, &needed, ir_definer(*value), *value);
    }
    VEC_EACH (node, body)
        if (map_get(&needed, *node)) VEC_PUSH(arena, slice, *node);
    return slice;
}
