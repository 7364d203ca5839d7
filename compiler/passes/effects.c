#include "compiler/passes/effects.h"

#include "compiler/ir/origins.h"

typedef struct {
    Arena *arena;
    Regions regions;
    Map *callees; /* function to Regions, as far as they are known */
    Map storages; /* storage to the first node that names it */
    bool *changed;
} Analysis;

uint32_t region_of(const Regions *regions, const IrNode *address) {
    uint32_t id = address->id;
    while (regions->leader[id] != id)
        id = regions->leader[id] = regions->leader[regions->leader[id]];
    return id;
}

unsigned region_uses(const Regions *regions, const IrNode *address) {
    return regions->uses[region_of(regions, address)];
}

static void add_uses(Analysis *a, const IrNode *address, unsigned uses) {
    if (address->type != type_address) return;
    unsigned *known = &a->regions.uses[region_of(&a->regions, address)];
    *a->changed |= (uses & ~*known) != 0;
    *known |= uses;
}

static void merge(Analysis *a, const IrNode *x, const IrNode *y) {
    if (x->type != type_address || ir_is_constant(y)) return;
    add_uses(a, x, region_uses(&a->regions, y));
    add_uses(a, y, region_uses(&a->regions, x));
    a->regions.leader[region_of(&a->regions, x)] = region_of(&a->regions, y);
}

static void merge_incoming(Analysis *a, IrNodes places) {
    VEC_EACH (place, places) {
        if ((*place)->type != type_address) continue;
        IrNodes incoming = incoming_values(a->arena, *place);
        VEC_EACH (value, incoming) merge(a, *place, *value);
    }
}

static void note_call(Analysis *a, const IrNode *call) {
    const Regions *callee = map_get(a->callees, call->as.callee);
    for (size_t i = 0; i < call->args.count; i++)
        add_uses(a, call->args.items[i],
                 region_uses(callee, call->as.callee->body->parameters.items[i]));
    VEC_EACH (result, call->results)
        add_uses(a, *result, USE_STORAGE); /* it may be the callee's own */
}

static void note_storage(Analysis *a, IrNode *node) {
    const IrNode *first = map_get(&a->storages, node->as.storage);
    if (first)
        merge(a, node, first);
    else
        map_put(a->arena, &a->storages, node->as.storage, node);
    add_uses(a, node, USE_STORAGE);
}

static void note_node(void *context, IrNode *node) {
    Analysis *a = context;
    IrNode *const *args = node->args.items;
    merge_incoming(a, node->results);
    if (node->blocks[0]) merge_incoming(a, node->blocks[0]->parameters);
    switch (node->op) {
    case IR_STORAGE: note_storage(a, node); break;
    case IR_ELEMENT: merge(a, node, args[0]); break;
    case IR_SELECT:
        merge(a, node, args[1]);
        merge(a, node, args[2]);
        break;
    case IR_LOAD: add_uses(a, args[0], USE_READ); break;
    case IR_STORE:
    case IR_CLEAR: add_uses(a, args[0], USE_WRITTEN); break;
    case IR_COPY:
        add_uses(a, args[0], USE_WRITTEN);
        add_uses(a, args[1], USE_READ);
        break;
    case IR_CALL: note_call(a, node); break;
    case IR_ATOMIC:
    case IR_BUILTIN:
    case IR_EXTERNAL:
        VEC_EACH (arg, node->args)
            add_uses(a, *arg,
                     (ir_effects(node) & EFFECT_READS ? USE_READ : 0) |
                         (ir_effects(node) & EFFECT_WRITES ? USE_WRITTEN : 0) |
                         (node->op == IR_EXTERNAL ? USE_ESCAPES : 0));
        break;
    default: break;
    }
}

/* An address that became an integer can reach linked code by any route. */
static void note_exposed_address(void *context, IrNode *node) {
    if (node->op == IR_BITCAST)
        add_uses(context, node->args.items[0], USE_READ | USE_WRITTEN | USE_ESCAPES);
}

Regions find_regions(Arena *arena, const IrFunc *fn) {
    IrFuncs functions = ir_reachable_functions(arena, (IrFunc *)fn);
    Map known = {0};
    VEC_EACH (function, functions) {
        uint32_t count = (*function)->node_count;
        Regions regions = {ARENA_ARRAY(arena, uint32_t, count),
                           ARENA_ARRAY(arena, unsigned, count)};
        for (uint32_t id = 0; id < count; id++) regions.leader[id] = id;
        map_put(arena, &known, *function, arena_copy(arena, &regions, sizeof regions));
    }
    bool has_external = false;
    VEC_EACH (function, functions)
        has_external |= (ir_block_effects((*function)->body) & ir_ops[IR_EXTERNAL].effects) ==
                        ir_ops[IR_EXTERNAL].effects;
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (function, functions) {
            Analysis a = {arena, *(Regions *)map_get(&known, *function), &known,
                          .changed = &changed};
            ir_walk((*function)->body, note_node, &a);
            if (has_external) ir_walk((*function)->body, note_exposed_address, &a);
        }
        changed &= functions.count > 1; /* alone, a function is done in one walk */
    }
    return *(Regions *)map_get(&known, fn);
}

void find_written_buffers(Arena *arena, const IrFunc *fn, Interface *interface) {
    Regions regions = find_regions(arena, fn);
    VEC_EACH (buffer, interface->buffers)
        interface->is_written[buffer->first_leaf] =
            region_uses(&regions, fn->body->parameters.items[buffer->first_leaf]) & USE_WRITTEN;
}
