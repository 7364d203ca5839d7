/* Bits flow forwards from operands to results, and the walk repeats until loops pass on no more.
 *
 *     for i in range(n):          i: the first axis
 *         s = 0
 *         for k in range(m):      k: the second
 *             s += a[i, k]        s: both
 *         t = w[0]                t: neither, unless the loop over i writes memory
 *         use(s)                  s: the first, since the second has ended */
#include "compiler/analysis/variance.h"

#include "compiler/ir/origins.h"

enum { NEAR = 4 }; /* a step of this many elements still shares memory sectors */

typedef struct {
    Arena *arena;
    Variances result;
    Variance next_axis;
    Variance written; /* the open axes along which memory may have changed */
    Variance control; /* the axes that the branches and bounds so far in this structure vary with */
    bool changed;
} Finder;

static Variance spread_out(Variance variance) {
    return variance | (variance & 7 * ON_THREAD) * ON_STRIDE;
}

static Variance of_list(const Finder *f, IrNodes values) {
    Variance variance = 0;
    VEC_EACH (value, values) variance |= f->result.of[(*value)->id];
    return variance;
}

static Variance of_product(const Finder *f, IrNode *x, IrNode *y) {
    bool is_near = ir_is_constant(y) && is_integral(y->type) && y->as.integer >= -NEAR &&
                   y->as.integer <= NEAR;
    return is_near ? f->result.of[x->id] : spread_out(of_list(f, IR_LIST(x, y)));
}

static Variance of_position(const IrNode *node) {
    PositionKind kind = node->as.position.kind;
    if (kind == POSITION_THREAD || kind == POSITION_LANE)
        return ON_THREAD << node->as.position.axis;
    return kind == POSITION_BLOCK ? ON_BLOCK : kind == POSITION_ELEMENT ? ON_ELEMENT : 0;
}

static Variance open_axes(const Finder *f) {
    return (f->next_axis - 1) & ON_ANY_AXIS;
}

static Variance of_operation(const Finder *f, const IrNode *node) {
    IrNode *const *args = node->args.items;
    if (node->op == IR_POSITION) return of_position(node);
    if (node->op == IR_MUL) return of_product(f, args[0], args[1]);
    if (node->op == IR_SHL) return spread_out(of_list(f, node->args));
    if (node->op == IR_ALLOCATE || node->op == IR_PREFIX)
        return of_list(f, node->args) | (open_axes(f) & ~(Variance)ON_ELEMENT);
    if (ir_effects(node))
        return spread_out(of_list(f, node->args)) | ON_DATA |
               (node->proved & PROVED_READ_ONLY || node->op == IR_UNANIMOUS ? 0 : f->written);
    if (node->op != IR_ELEMENT) return of_list(f, node->args);
    Variance variance = f->result.of[args[0]->id];
    for (size_t i = 1; i < node->args.count; i += 2)
        variance |= of_product(f, args[i], args[i + 1]);
    return variance;
}

static void add_variance(Finder *f, const IrNode *value, Variance variance) {
    f->changed |= (variance & ~f->result.of[value->id]) != 0;
    f->result.of[value->id] |= variance;
}

/* The deepest axes share the last bit. */
static Variance open_axis(Finder *f, const IrNode *node) {
    Variance axis = f->next_axis ? f->next_axis : (Variance)1 << 63;
    f->next_axis <<= 1;
    return f->result.axis[node->id] = axis;
}

static void open_loop(Finder *f, const IrNode *loop) {
    Variance axis = open_axis(f, loop);
    if (ir_block_effects(loop->blocks[0]) & (EFFECT_WRITES | EFFECT_ORDERS))
        f->written = open_axes(f);
    VEC_EACH (carried, ir_jump_destinations(loop))
        add_variance(f, *carried,
                     axis | ON_ITERATION | ON_CARRIED | (f->result.of[loop->id] & ON_ANY_AXIS) |
                         of_list(f, incoming_values(f->arena, *carried)));
    if (loop->op != IR_FOR) return;
    f->result.axis[ir_counter(loop)->id] = axis;
    add_variance(f, ir_counter(loop),
                 axis | ON_ITERATION | f->result.of[loop->args.items[0]->id] |
                     (f->result.of[loop->args.items[2]->id] & ON_ANY_AXIS));
}

static void open_parallel(Finder *f, const IrNode *op) {
    f->result.axis[op->id] = f->next_axis ? f->next_axis : (Variance)1 << 63;
    VEC_EACH (index, op->blocks[0]->parameters)
        add_variance(f, *index, open_axis(f, *index) | ON_ITERATION);
}

static void visit_block(Finder *f, const IrBlock *block);

/* A structure's own entry holds what decides the way through it. */
static void visit_structure(Finder *f, const IrNode *node) {
    Variance next_axis = f->next_axis, outer_control = f->control;
    Variance operands = of_list(f, (IrNodes){node->args.items, ir_control_operands(node), 0});
    f->control = operands & ON_ANY_AXIS;
    if (ir_is_loop(node)) open_loop(f, node);
    if (node->op == IR_PARALLEL) open_parallel(f, node);
    for (size_t side = 0; side < 2 && node->blocks[side]; side++)
        visit_block(f, node->blocks[side]);
    f->next_axis = next_axis;
    Variance kept = ~ON_ANY_AXIS | open_axes(f), decided = (operands | f->control) & kept;
    add_variance(f, node, decided);
    if (node->op == IR_PARALLEL && node->jumps.count)
        decided |= of_list(f, node->jumps.items[0]->args);
    VEC_EACH (result, node->results)
        add_variance(f, *result, (decided | of_list(f, incoming_values(f->arena, *result))) & kept);
    f->written &= kept;
    f->control = outer_control | (ir_is_added_check(node) ? 0 : f->control & kept);
}

static void visit_block(Finder *f, const IrBlock *block) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        if (node->blocks[0]) {
            visit_structure(f, node);
            continue;
        }
        if (ir_effects(node) & (EFFECT_WRITES | EFFECT_ORDERS)) f->written = open_axes(f);
        Variance variance = of_operation(f, node);
        add_variance(f, node, variance);
        VEC_EACH (result, node->results) add_variance(f, *result, variance);
    }
}

Variances find_variances(Arena *arena, const IrFunc *fn) {
    Finder f = {arena,
                {ARENA_ARRAY(arena, Variance, fn->node_count),
                 ARENA_ARRAY(arena, Variance, fn->node_count)},
                .next_axis = ON_OUTERMOST,
                .changed = true};
    while (f.changed) {
        f.changed = false;
        f.written = 0;
        visit_block(&f, fn->body);
    }
    return f.result;
}
