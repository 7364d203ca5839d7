#include "compiler/analysis/alias.h"

#include "compiler/ir/build.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/stub_calls.h"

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

bool may_write_operand(const IrNode *node, size_t index) {
    const KernelLaunch *launch = launch_of(node);
    if (launch && launch->planned && index >= PLAN_ARGUMENTS)
        return launch->planned->interface.is_written[index - PLAN_ARGUMENTS];
    bool is_only_read =
        node->op == IR_BUILTIN && index < 64 && node->as.builtin->only_read >> index & 1;
    return (ir_effects(node) & EFFECT_WRITES) && !is_only_read;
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
    case IR_LOAD_FRAGMENT:
    case IR_LOAD_PACKET:
    case IR_LOAD: add_uses(a, args[0], USE_READ); break;
    case IR_STORE_PACKET:
    case IR_STORE:
    case IR_CLEAR: add_uses(a, args[0], USE_WRITTEN); break;
    case IR_START_COPY:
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
                         (may_write_operand(node, (size_t)(arg - args)) ? USE_WRITTEN : 0) |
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

typedef struct {
    Arena *arena;
    Accesses found;
} Search;

static void note_access(void *context, IrNode *node) {
    Search *search = context;
    unsigned effects = ir_effects(node);
    bool is_plain = ir_is_load(node) || ir_is_store(node) || node->op == IR_ATOMIC ||
                    node->op == IR_CLEAR || node->op == IR_COPY;
    if (node->op == IR_COPY)
        VEC_PUSH(search->arena, search->found, (Access){node, node->args.items[1], false});
    if (effects & (EFFECT_READS | EFFECT_WRITES | EFFECT_ORDERS))
        VEC_PUSH(search->arena, search->found,
                 (Access){node, is_plain ? node->args.items[0] : NULL,
                          (effects & (EFFECT_WRITES | EFFECT_ORDERS)) != 0});
}

Accesses find_accesses(Arena *arena, IrNodes nodes) {
    Search search = {.arena = arena};
    ir_walk(&(IrBlock){.nodes = nodes}, note_access, &search);
    return search.found;
}

static bool points_into(const Regions *regions, const IrNode *value, const IrNode *array) {
    return value->type == type_address && !ir_is_constant(value) &&
           region_of(regions, value) == region_of(regions, array);
}

bool may_read_region(const Regions *regions, Access access, const IrNode *array) {
    if (!(ir_effects(access.node) & EFFECT_READS)) return false;
    if (access.address) return points_into(regions, access.address, array);
    VEC_EACH (arg, access.node->args)
        if (points_into(regions, *arg, array)) return true;
    return false;
}

bool may_write_region(const Regions *regions, Access access, const IrNode *array) {
    if (access.address) return access.writes && points_into(regions, access.address, array);
    IrNodes args = access.node->args;
    for (size_t i = 0; i < args.count; i++)
        if (points_into(regions, args.items[i], array) && may_write_operand(access.node, i))
            return true;
    return false;
}

static bool is_in_storage(const IrNode *node) {
    return (ir_is_load(node) || ir_is_store(node) || node->op == IR_CLEAR) &&
           direct_storage(node->args.items[0]);
}

bool are_marked_to_meet(const IrNode *a, const IrNode *b) {
    if ((a->proved | b->proved) & PROVED_READ_ONLY) return false;
    if (a->alias_class && b->alias_class) return a->alias_class == b->alias_class;
    return !(a->alias_class && is_in_storage(b)) && !(b->alias_class && is_in_storage(a));
}

/* The pairs being compared. Meeting one again, around a loop, adds nothing. */
typedef struct Pair {
    const IrNode *x, *y;
    const struct Pair *outer;
} Pair;

static const Buffer *array_at(const Interface *interface, const IrNode *parameter) {
    VEC_EACH (buffer, interface->buffers)
        if (buffer->first_leaf == parameter->as.place.index && is_array(buffer->type))
            return buffer;
    return NULL;
}

static bool separate(Aliases *aliases, const IrNode *earlier, const IrNode *later) {
    if (!aliases->interface) return false;
    const Buffer *first = array_at(aliases->interface, earlier),
                 *second = array_at(aliases->interface, later);
    if (!first || !second) return false;
    VEC_EACH (known, aliases->assumed)
        if (known->first.first_leaf == first->first_leaf &&
            known->second.first_leaf == second->first_leaf)
            return true;
    if (!aliases->is_closed)
        VEC_PUSH(aliases->arena, aliases->assumed, (Disjoint){*first, *second});
    return !aliases->is_closed;
}

static bool are_apart(Aliases *aliases, IrNode *x, IrNode *y, const Pair *outer);

/* Two places that one structure defines get their values together, as in `u, v = v, u`. */
static bool joins_are_apart(Aliases *aliases, IrNode *earlier, IrNode *later, const Pair *pair) {
    bool is_select = later->op == IR_SELECT;
    if (!is_select &&
        (ir_is_operation(later) || !later->as.place.owner || !later->as.place.owner->blocks[0]))
        return false;
    IrNodes sources = is_select ? ir_slice(later->args, 1) : incoming_values(aliases->arena, later),
            others = {0};
    if (!is_select && earlier->op == later->op && earlier->as.place.owner == later->as.place.owner)
        others = incoming_values(aliases->arena, earlier);
    for (size_t i = 0; i < sources.count; i++)
        if (!are_apart(aliases, others.count ? others.items[i] : earlier, sources.items[i], pair))
            return false;
    return true;
}

static bool are_apart(Aliases *aliases, IrNode *x, IrNode *y, const Pair *outer) {
    enum { DEEPEST = 12 };
    IrNode *earlier = root_of(x), *later = root_of(y);
    if (ir_precedes(later, earlier)) return are_apart(aliases, y, x, outer);
    if (earlier == later) return false;
    if (ir_is_constant(earlier) || allocation_of(later)) return true;
    if (is_function_parameter(later)) return separate(aliases, earlier, later);
    if (later->op == IR_STORAGE) {
        if (earlier->op != IR_STORAGE)
            return is_function_parameter(earlier) || allocation_of(earlier);
        return earlier->as.storage != later->as.storage &&
               (earlier->as.storage->kind != STORAGE_DYNAMIC_SHARED ||
                later->as.storage->kind != STORAGE_DYNAMIC_SHARED);
    }
    size_t depth = 0;
    for (const Pair *pair = outer; pair; pair = pair->outer, depth++)
        if (pair->x == earlier && pair->y == later) return true;
    return depth < DEEPEST &&
           joins_are_apart(aliases, earlier, later, &(Pair){earlier, later, outer});
}

bool may_overlap(Aliases *aliases, IrNode *x, IrNode *y) {
    return !x || !y || !are_apart(aliases, x, y, NULL);
}

/* What an operation reaches through one root. Those that may meet, if either writes, form a group.
 */
typedef struct Touched {
    IrNodes sources; /* that the root may be in any iteration; one NULL for anything */
    bool is_written;
    struct Touched *leader; /* of its group; NULL for the leader, which holds the rest */
    bool has_others, may_change;
    unsigned class;
} Touched;

/* A root that the operation itself chooses may be each of its sources in turn, as in `u, v = v, u`.
 */
static IrNodes sources_of(Arena *arena, IrNode *root, const IrNode *op) {
    return root ? address_origins_before(arena, root, op)
                : ir_concatenate(arena, IR_LIST(NULL), (IrNodes){0});
}

static Map find_touched(Arena *arena, Accesses accesses, const IrNode *op) {
    static const char anything = 0;
    Map touched = {0};
    VEC_EACH (access, accesses) {
        IrNode *root = access->address ? root_of(access->address) : NULL;
        const void *key = root ? (const void *)root : &anything;
        if (!map_get(&touched, key))
            map_put(arena, &touched, key,
                    arena_copy(arena, &(Touched){.sources = sources_of(arena, root, op)},
                               sizeof(Touched)));
        Touched *array = map_get(&touched, key);
        array->may_change = array->is_written |= access->writes;
    }
    return touched;
}

static bool may_meet(Aliases *aliases, const Touched *a, const Touched *b) {
    VEC_EACH (x, a->sources)
        VEC_EACH (y, b->sources)
            if (may_overlap(aliases, *x, *y)) return true;
    return false;
}

static Touched *group_of(Touched *array) {
    while (array->leader) array = array->leader;
    return array;
}

static void join_groups(Aliases *aliases, Touched *written, Map touched) {
    MAP_EACH (entry, touched) {
        Touched *group = group_of(written), *other = group_of((*entry)->value);
        if (other == group || !may_meet(aliases, written, (*entry)->value)) continue;
        other->leader = group;
        group->has_others = group->may_change = true;
    }
}

unsigned mark_accesses(Aliases *aliases, IrNode *op) {
    Accesses accesses = find_accesses(aliases->arena, IR_LIST(op));
    Map touched = find_touched(aliases->arena, accesses, op);
    unsigned classes = 0;
    MAP_EACH (entry, touched)
        if (((Touched *)(*entry)->value)->is_written)
            join_groups(aliases, (*entry)->value, touched);
    VEC_EACH (access, accesses) {
        IrNode *node = access->node;
        node->proved &= ~(unsigned)PROVED_READ_ONLY;
        if (!access->address || direct_storage(access->address) || node->op == IR_COPY ||
            node->op == IR_CLEAR)
            continue;
        Touched *group = group_of(map_get(&touched, root_of(access->address)));
        if (!group->may_change) node->proved |= PROVED_READ_ONLY;
        if (group->may_change && !group->class && (!group->has_others || ir_is_loop(op)))
            group->class = ++classes;
        node->alias_class = group->class;
    }
    return classes;
}
