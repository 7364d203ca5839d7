#include "compiler/schedule/crews/roles.h"

#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/iteration.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/parallel.h"

static void note_local_storage(void *context, IrNode *node) {
    Roles *roles = context;
    if (node->op == IR_STORAGE && node->as.storage->kind == STORAGE_LOCAL)
        roles->last_local[region_of(&roles->regions, node)] = node;
}

/* The region of an operand that an operation on memory may find in a local array; else 0. */
static uint32_t local_region(const Roles *roles, const IrNode *node, const IrNode *operand) {
    if (!ir_effects(node) || operand->type != type_address || ir_is_constant(operand)) return 0;
    uint32_t region = region_of(&roles->regions, operand);
    return roles->last_local[region] ? region : 0;
}

static void note_local_use(void *context, IrNode *node) {
    Roles *roles = context;
    VEC_EACH (arg, node->args) {
        uint32_t region = local_region(roles, node, *arg);
        if (region && !roles->first_local[region]) roles->first_local[region] = node;
        if (region) roles->last_local[region] = node;
    }
}

Roles *begin_roles(Arena *arena, const IrFunc *fn) {
    size_t count = fn->node_count;
    Roles *roles = ARENA_NEW(arena, Roles);
    *roles = (Roles){arena,
                     find_regions(arena, fn),
                     ARENA_ARRAY(arena, const IrNode *, count),
                     ARENA_ARRAY(arena, const IrNode *, count),
                     ARENA_ARRAY(arena, Role, count),
                     ARENA_ARRAY(arena, bool, count)};
    ir_walk(fn->body, note_local_storage, roles);
    ir_walk(fn->body, note_local_use, roles);
    return roles;
}

/* A thread that a callee ends would leave the others waiting. */
static void note_obstacle(void *found, IrNode *node) {
    unsigned effects = ir_effects(node);
    *(bool *)found |= (effects & (EFFECT_WAITS | EFFECT_ORDERS | EFFECT_POSITION)) ||
                      (ir_callee(node) && (effects & EFFECT_RAISES));
}

bool suits_a_crew(IrNodes nodes) {
    bool has_obstacle = false;
    ir_walk(&(IrBlock){.nodes = nodes}, note_obstacle, &has_obstacle);
    return !has_obstacle;
}

typedef struct {
    const Roles *roles;
    const IrNode *whole;
    bool shares_local, reads_changing;
} Contents;

static void note_contents(void *context, IrNode *node) {
    Contents *c = context;
    c->reads_changing |= (ir_effects(node) & EFFECT_READS) && !(node->proved & PROVED_READ_ONLY);
    VEC_EACH (arg, node->args) {
        uint32_t region = local_region(c->roles, node, *arg);
        c->shares_local |= region && !(is_within(c->roles->first_local[region], c->whole) &&
                                       is_within(c->roles->last_local[region], c->whole));
    }
}

static Contents contents_of(const Roles *roles, const IrNode *node) {
    Contents contents = {roles, node, false, false};
    ir_walk(IR_BLOCK_OF(node), note_contents, &contents);
    return contents;
}

/* A local array that is used outside the operation too is the leader's. */
bool is_step(const Roles *roles, const IrNode *node) {
    return is_heavy(node) && !ir_is_parallel(node, PARALLEL_SCAN) &&
           !contents_of(roles, node).shares_local;
}

const IrNode *first_step_in(const Roles *roles, IrNodes nodes) {
    const IrNode *step = NULL;
    for (size_t i = 0; !step && i < nodes.count; i++) {
        const IrNode *node = nodes.items[i];
        if (node->op == IR_PARALLEL && is_step(roles, node)) return node;
        for (size_t side = 0; !step && node->op != IR_PARALLEL && side < 2; side++)
            if (node->blocks[side]) step = first_step_in(roles, node->blocks[side]->nodes);
    }
    return step;
}

/* All follow a short way to a raise, which saves asking afterwards whether the leader took it. */
static bool must_be_followed(const Roles *roles, IrNode *node) {
    if (!node->blocks[0] || node->op == IR_PARALLEL) return ir_is_terminator(node);
    const IrBlock *whole = IR_BLOCK_OF(node);
    return holds_steps(roles, whole->nodes) || jump_out_of(whole->nodes, NULL) ||
           ((ir_block_effects(whole) & EFFECT_RAISES) && !ir_block_repeats(whole));
}

typedef struct {
    Roles *roles;
    const IrNode *first; /* of the crew's code: all have the values from before it */
    bool has_rivals;
    IrNodes needed;
} Assigner;

static void need(Assigner *a, IrNodes values) {
    VEC_EACH (value, values) {
        if (ir_precedes(*value, a->first) || a->roles->is_common[(*value)->id]) continue;
        a->roles->is_common[(*value)->id] = true;
        VEC_PUSH(a->roles->arena, a->needed, *value);
    }
}

static void need_operands(Assigner *a, IrNode *node) {
    need(a, free_values_of(a->roles->arena, IR_LIST(node), node));
}

static void find_steps(Assigner *a, IrNodes nodes) {
    Roles *roles = a->roles;
    VEC_EACH (each, nodes) {
        IrNode *node = *each;
        if (is_step(roles, node)) {
            roles->of[node->id] = SPREAD;
            need_operands(a, node);
            need(a, node->results);
            assign_roles(roles, ir_parallel_body(node), true);
        } else if (must_be_followed(roles, node)) {
            roles->of[node->id] = FOLLOWED;
            if (node->blocks[0]) need(a, (IrNodes){node->args.items, ir_control_operands(node), 0});
            if (node->op == IR_FOR) need(a, IR_LIST(ir_counter(node)));
            for (size_t side = 0; side < 2 && node->blocks[side]; side++)
                find_steps(a, node->blocks[side]->nodes);
        }
    }
}

static bool can_be_repeated(const Assigner *a, const IrNode *node) {
    Contents contents = contents_of(a->roles, node);
    return !(ir_block_effects(IR_BLOCK_OF(node)) & ~(unsigned)EFFECT_READS) &&
           !contents.shares_local && !(a->has_rivals && contents.reads_changing);
}

static void provide(Assigner *a, const IrNode *value) {
    IrNode *node = ir_is_operation(value) ? (IrNode *)value : value->as.place.owner;
    Role *role = &a->roles->of[node->id];
    if (*role == FOLLOWED) {
        need(a, incoming_values(a->roles->arena, value));
    } else if (*role == BY_LEADER && can_be_repeated(a, node)) {
        *role = BY_EVERYONE;
        need_operands(a, node);
    }
}

/* Addresses that the leader kept to itself would reach its later accesses through joins, which hide
 * from LLVM what memory they are in. */
static void share_cheap_values(Assigner *a, IrNodes nodes) {
    Roles *roles = a->roles;
    VEC_EACH (each, nodes) {
        IrNode *node = *each;
        bool is_free = node->type && !ir_effects(node) && !is_costly(node);
        VEC_EACH (arg, node->args)
            is_free &= ir_precedes(*arg, a->first) || roles->is_common[(*arg)->id];
        if (is_free) roles->of[node->id] = BY_EVERYONE;
        roles->is_common[node->id] |= is_free;
        for (size_t side = 0; roles->of[node->id] == FOLLOWED && side < 2 && node->blocks[side];
             side++)
            share_cheap_values(a, node->blocks[side]->nodes);
    }
}

void assign_roles(Roles *roles, IrNodes nodes, bool has_rivals) {
    if (!holds_steps(roles, nodes)) return;
    Assigner a = {roles, nodes.items[0], has_rivals, {0}};
    find_steps(&a, nodes);
    while (a.needed.count) provide(&a, VEC_POP(a.needed));
    share_cheap_values(&a, nodes);
}
