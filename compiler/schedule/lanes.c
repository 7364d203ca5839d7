#include "compiler/schedule/lanes.h"

#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/variance.h"
#include "compiler/ir/rewrite.h"

typedef struct {
    const IrNode *
        *goes_to; /* by id: the outermost jump target that leaving a structure amounts to */
    IrNodes open; /* the structures that are being copied */
    IrNode *exit;
} Exits;

/* NULL stands for the end of the kernel. */
static const IrNode *final_target(const Exits *exits, const IrNode *jump) {
    return jump->op == IR_RETURN ? NULL : exits->goes_to[jump->as.target->id];
}

static bool is_plain_jump(const IrNode *node) {
    return (node->op == IR_JUMP || node->op == IR_RETURN) && !node->args.count;
}

static void find_final_targets(Exits *exits, const IrBlock *block) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        if (!node->blocks[0]) continue;
        bool passes_on = !ir_is_loop(node) && !node->results.count && is_plain_jump(each[1]);
        exits->goes_to[node->id] = passes_on ? final_target(exits, each[1]) : node;
        for (size_t i = 0; i < 2 && node->blocks[i]; i++)
            find_final_targets(exits, node->blocks[i]);
    }
}

static bool shorten_jump(IrRewriter *rw, const IrNode *node) {
    Exits *exits = rw->context;
    if (node->blocks[0]) {
        VEC_PUSH(rw->b.arena, exits->open, (IrNode *)node);
        rewrite_copy(rw, node);
        exits->open.count--;
    } else if (is_plain_jump(node)) {
        IrNode *nearest = exits->exit;
        VEC_EACH (structure, exits->open)
            if (exits->goes_to[(*structure)->id] == final_target(exits, node))
                nearest = rewritten(rw, *structure);
        ir_jump(&rw->b, nearest, (IrNodes){0});
    }
    return node->blocks[0] || is_plain_jump(node);
}

IrFunc *with_one_exit(Arena *arena, const IrFunc *kernel) {
    Exits exits = {.goes_to = ARENA_ARRAY(arena, const IrNode *, kernel->node_count)};
    find_final_targets(&exits, kernel->body);
    IrRewriter rw = rewrite_start(arena, kernel, shorten_jump, &exits);
    rewrite_parameters(&rw, kernel);
    exits.exit = ir_emit_structure(&rw.b, IR_SCOPE, (IrNodes){0});
    ir_emit(&rw.b, IR_RETURN, NULL, (IrNodes){0});
    rw.b.block = exits.exit->blocks[0];
    rewrite_block(&rw, kernel->body);
    return rw.b.fn;
}

typedef struct {
    LanePlan plan;
    const Variance *variances;
    bool changed;
    bool can_restart; /* nothing observable can have happened so far */
    unsigned loop_depth;
} Planner;

static void vary(Planner *p, const IrNode *value, unsigned axes) {
    p->changed |= (axes & ~p->plan.varies[value->id]) != 0;
    p->plan.varies[value->id] |= axes;
}

static void vary_fully(Planner *p, IrNodes values) {
    VEC_EACH (value, values) vary(p, *value, p->plan.axes);
}

static void flow(Planner *p, IrNodes places, IrNodes values) {
    for (size_t i = 0; i < places.count; i++)
        vary(p, places.items[i], p->plan.varies[values.items[i]->id]);
}

static unsigned variation(const Planner *p, IrNodes values) {
    unsigned axes = 0;
    VEC_EACH (value, values) axes |= p->plan.varies[(*value)->id];
    return axes;
}

/* Lanes share a load only from memory that nothing writes. */
static void plan_operation(Planner *p, const IrNode *node) {
    unsigned axes = variation(p, node->args),
             effects = ir_effects(node) & ~(unsigned)EFFECT_POSITION;
    if (node->op == IR_POSITION && node->as.position.kind == p->plan.position)
        axes = 1U << node->as.position.axis;
    if ((effects && !(node->proved & PROVED_READ_ONLY)) ||
        (node->op == IR_STORAGE && node->as.storage->kind == STORAGE_LOCAL))
        axes = p->plan.axes;
    if (node->op == IR_JUMP) flow(p, ir_jump_destinations(node->as.target), node->args);
    vary(p, node, axes & p->plan.axes);
    p->can_restart &= !(effects & EFFECTS_OBSERVABLE);
}

static bool faults(const IrBlock *block) {
    VEC_EACH (node, block->nodes)
        if ((*node)->op == IR_FAULT) return true;
    return false;
}

static LaneMode branch_mode(Planner *p, const IrNode *branch, bool varies, bool is_closed) {
    size_t accesses[] = {count_argument_accesses(branch->blocks[0]->nodes),
                         count_argument_accesses(branch->blocks[1]->nodes)};
    bool is_hinted = branch->proved & HINT_LIKELY,
         checks = faults(branch->blocks[0]) || faults(branch->blocks[1]);
    unsigned usual = p->plan.usual_side[branch->id] = is_hinted ? 0
                                                      : checks  ? faults(branch->blocks[0])
                                                                : accesses[1] > accesses[0];
    if (p->can_restart && (is_hinted || checks)) return LANES_EXPECT;
    if (!varies) return LANES_TOGETHER;
    if (p->can_restart && !p->loop_depth && !(p->variances[branch->args.items[0]->id] & ON_DATA))
        return LANES_AGREE;
    return is_closed && accesses[usual] && (ir_block_effects(branch->blocks[usual]) & EFFECT_READS)
               ? LANES_TRY
               : LANES_APART;
}

static LaneMode loop_mode(const Planner *p, const IrNode *loop, bool varies, bool is_closed) {
    if (!varies) return LANES_TOGETHER;
    for (size_t i = 0; i < 3; i++)
        if (p->variances[loop->args.items[i]->id] & ON_DATA) return LANES_APART;
    return is_closed && counts_up_safely(loop) ? LANES_WHILE_ALL : LANES_APART;
}

static bool plan_block(Planner *p, const IrBlock *block, const IrNode *owner);

static bool plan_loop_body(Planner *p, const IrNode *loop, LaneMode mode) {
    const IrBlock *body = loop->blocks[0];
    IrNodes carried = ir_jump_destinations(loop);
    flow(p, carried, ir_slice(loop->args, ir_control_operands(loop)));
    if (mode == LANES_WHILE_ALL) vary_fully(p, body->parameters);
    p->can_restart &= !(ir_block_effects(body) & EFFECT_WRITES);
    p->loop_depth++;
    bool stays_together = plan_block(p, body, loop);
    p->loop_depth--;
    flow(p, loop->results, carried);
    return stays_together;
}

static bool plan_inside(Planner *p, const IrNode *node, LaneMode mode) {
    if (ir_is_loop(node)) return plan_loop_body(p, node, mode);
    bool stays_together = true, could_restart = p->can_restart, can_restart = true;
    for (unsigned side = 0; side < 2 && node->blocks[side]; side++) {
        if ((mode == LANES_EXPECT || mode == LANES_TRY) && side != p->plan.usual_side[node->id])
            continue;
        p->can_restart = could_restart;
        stays_together &= plan_block(p, node->blocks[side], node);
        can_restart &= p->can_restart;
    }
    p->can_restart = can_restart;
    return stays_together;
}

static LaneMode plan_structure(Planner *p, IrNode *node) {
    bool varies = variation(p, (IrNodes){node->args.items, ir_control_operands(node), 0});
    bool is_closed = !escapes(IR_LIST(node), NULL);
    LaneMode mode = node->op == IR_IF ? branch_mode(p, node, varies, is_closed)
                                      : loop_mode(p, node, varies, is_closed);
    if (mode != LANES_APART && !plan_inside(p, node, mode)) mode = LANES_APART;
    if (mode < LANES_TRY) return mode;
    vary_fully(p, node->results);
    p->can_restart &= !(ir_block_effects(&(IrBlock){.nodes = IR_LIST(node)}) & EFFECTS_OBSERVABLE);
    return is_closed ? mode : LANES_PART;
}

/* False if lanes may leave the block for different places. */
static bool plan_block(Planner *p, const IrBlock *block, const IrNode *owner) {
    for (size_t i = 0; i < block->nodes.count; i++) {
        IrNode *node = block->nodes.items[i];
        if (!node->blocks[0]) plan_operation(p, node);
        if (!node->blocks[0] || (p->plan.modes[node->id] = plan_structure(p, node)) != LANES_PART)
            continue;
        IrBlock rest = {.nodes = ir_slice(block->nodes, i)};
        p->can_restart &= !(ir_block_effects(&rest) & EFFECTS_OBSERVABLE);
        vary_fully(p, ir_jump_destinations(owner));
        return !escapes(rest.nodes, owner);
    }
    return true;
}

LanePlan plan_lanes(Arena *arena, const IrFunc *kernel, PositionKind position, unsigned axes) {
    size_t count = kernel->node_count;
    Planner p = {.plan = {position, axes, ARENA_ARRAY(arena, unsigned, count),
                          ARENA_ARRAY(arena, LaneMode, count), ARENA_ARRAY(arena, unsigned, count)},
                 .variances = find_variances(arena, kernel).of,
                 .changed = true};
    const IrNode *scope = kernel->body->nodes.items[0];
    while (p.changed) {
        p.changed = false;
        p.can_restart = position == POSITION_BLOCK;
        plan_block(&p, scope->blocks[0], scope);
    }
    return p.plan;
}
