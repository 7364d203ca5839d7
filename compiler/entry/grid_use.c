#include "compiler/entry/grid_use.h"

#include "compiler/analysis/control.h"
#include "compiler/analysis/dependence.h"
#include "compiler/ir/atomics.h"
#include "compiler/ir/origins.h"
#include "compiler/schedule/emitter.h"

/* An index in the grid fits in 31 bits. */
static const IrNode *without_casts(const IrNode *value) {
    while (value->op == IR_CAST && is_integer(value->type) && value->type->size >= 4)
        value = value->args.items[0];
    return value;
}

static bool is_position(const IrNode *value, PositionKind kind, unsigned axis) {
    value = without_casts(value);
    return value->op == IR_POSITION && value->as.position.kind == kind &&
           value->as.position.axis == axis;
}

static bool counts_threads_in(const IrNode *value, PositionKind blocks, unsigned axis) {
    for (size_t side = 0; side < 2 && value->op == IR_MUL; side++)
        if (is_position(value->args.items[side], blocks, axis) &&
            is_position(value->args.items[1 - side], POSITION_BLOCK_SIZE, axis))
            return true;
    return false;
}

int axis_of_index(const IrNode *value) {
    for (unsigned axis = 0; axis < GRID_AXES && value->op == IR_ADD; axis++)
        for (size_t side = 0; side < 2; side++)
            if (is_position(value->args.items[side], POSITION_THREAD, axis) &&
                counts_threads_in(without_casts(value->args.items[1 - side]), POSITION_BLOCK, axis))
                return (int)axis;
    return NO_AXIS;
}

int axis_of_grid_size(const IrNode *value) {
    for (unsigned axis = 0; axis < GRID_AXES; axis++)
        if (counts_threads_in(value, POSITION_GRID_SIZE, axis)) return (int)axis;
    return NO_AXIS;
}

typedef struct {
    Arena *arena;
    const IrFunc *kernel;
    GridUse use;
    size_t index_uses[GRID_AXES], size_uses[GRID_AXES];
} Finder;

/* A position, or a step on the way from positions to an index or the grid's size. */
static bool is_part_of_place(const IrNode *value) {
    value = without_casts(value);
    for (unsigned axis = 0; axis < GRID_AXES; axis++)
        if (counts_threads_in(value, POSITION_BLOCK, axis)) return true;
    return value->op == IR_POSITION;
}

static void note_uses(void *context, IrNode *node) {
    Finder *f = context;
    if (node->op == IR_POSITION && node->as.position.kind <= POSITION_GRID_SIZE)
        f->use.axes[node->as.position.axis].is_used = true;
    if (without_casts(node) != node || is_part_of_place(node) || axis_of_index(node) != NO_AXIS ||
        axis_of_grid_size(node) != NO_AXIS)
        return;
    VEC_EACH (arg, node->args) {
        const IrNode *value = without_casts(*arg);
        f->use.sees_blocks |= is_part_of_place(value);
        if (axis_of_index(value) != NO_AXIS) f->index_uses[axis_of_index(value)]++;
        if (axis_of_grid_size(value) != NO_AXIS) f->size_uses[axis_of_grid_size(value)]++;
    }
}

/* Only threads for which `low < high`, or else `low <= high`, do anything. False if that is no
 * bound of an index. */
static bool note_bound(Finder *f, IrNode *low, IrNode *high, bool is_strict) {
    int below = axis_of_index(without_casts(low)), above = axis_of_index(without_casts(high));
    if (!is_signed(low->type)) return false;
    if (below != NO_AXIS && is_known_in_plan(high)) {
        AxisUse *axis = &f->use.axes[below];
        IrNodes *bounds = is_strict ? &axis->below : &axis->up_to;
        VEC_PUSH(f->arena, *bounds, high);
        return true;
    }
    if (above == NO_AXIS || !ir_is_constant(low) || low->as.integer > INT16_MAX) return false;
    Wide *start = &f->use.axes[above].start;
    if (low->as.integer + is_strict > *start) *start = low->as.integer + is_strict;
    return true;
}

/* Only the threads for which `condition` is `truth` do anything. */
static void note_guard(Finder *f, IrNode *condition, bool truth) {
    static const bool truths[] = {false, true};
    IrNode *const *args = condition->args.items;
    Implied implied;
    if (find_implied(condition, truth, &implied)) {
        note_guard(f, implied.test, implied.test_holds);
        note_guard(f, implied.value, truth);
    }
    if (condition->op == IR_NOT) note_guard(f, args[0], !truth);
    if (condition->op == (truth ? IR_AND : IR_OR))
        VEC_EACH (arg, condition->args) note_guard(f, *arg, truth);
    if ((condition->op == IR_LT || condition->op == IR_LE) &&
        note_bound(f, args[!truth], args[truth], (condition->op == IR_LT) == truth))
        map_put(f->arena, &f->use.decided, condition, (void *)&truths[truth]);
}

static bool ends_at_once(const IrBlock *side, bool is_last) {
    return side->nodes.items[0]->op == IR_RETURN || (is_last && side->nodes.count == 1);
}

static void note_outward_effect(void *found, IrNode *node) {
    *(bool *)found |= (ir_effects(node) & EFFECTS_OBSERVABLE) && !is_local_access(node);
}

static bool is_observable(const IrNode *node) {
    bool is = false;
    ir_walk(IR_BLOCK_OF(node), note_outward_effect, &is);
    return is;
}

/* `nodes` are all that is left for a thread to do. */
static void find_guards(Finder *f, IrNodes nodes) {
    VEC_EACH (each, nodes) {
        IrNode *node = *each;
        bool is_last = each + 2 == each_end;
        for (size_t side = 0; side < 2 && node->op == IR_IF; side++) {
            if (!ends_at_once(node->blocks[side], is_last)) continue;
            note_guard(f, node->args.items[0], side);
            if (is_last) find_guards(f, node->blocks[1 - side]->nodes);
        }
        if (is_observable(node)) return;
    }
}

/* The extreme of two floats may depend on their order, if they are zeros. */
static bool commute(const IrNode *a, const IrNode *b) {
    return a->op == IR_ATOMIC && b->op == IR_ATOMIC && a->type == b->type &&
           a->as.atomic == b->as.atomic && is_combinable(a) &&
           (!is_float(a->type) || combining_kind(a) == ATOMIC_ADD);
}

static bool has_independent_iterations(const Finder *f, const IrNode *loop) {
    enum { MOST_ACCESSES = 32 };
    Accesses accesses = find_accesses(f->arena, loop->blocks[0]->nodes);
    if (accesses.count > MOST_ACCESSES) return false;
    Indexing x = analyse_indices(f->arena, f->kernel);
    VEC_EACH (write, accesses) {
        VEC_EACH (other, accesses) {
            if (!write->writes || !are_marked_to_meet(write->node, other->node) ||
                commute(write->node, other->node))
                continue;
            if (!write->node->alias_class || !other->address ||
                find_dependence(&x, &(Aliases){.arena = f->arena}, loop, loop, *write, *other).kind)
                return false;
        }
    }
    return true;
}

/* The loop over `range(cuda.grid(1), n, cuda.gridsize(1))` that is all a thread does in `nodes`,
 * and those inside it along other axes. */
static void find_stride_loops(Finder *f, IrNodes nodes) {
    if (nodes.count < 2) return;
    IrNode *loop = nodes.items[nodes.count - 2];
    if (loop->op != IR_FOR || loop->results.count || escapes(loop->blocks[0]->nodes, loop)) return;
    for (size_t i = 0; i + 2 < nodes.count; i++)
        if (ir_block_effects(IR_BLOCK_OF(nodes.items[i])) & ~(unsigned)EFFECT_POSITION &&
            !(nodes.items[i]->proved & PROVED_READ_ONLY))
            return;
    IrNode *const *control = loop->args.items;
    int axis = axis_of_index(without_casts(control[0]));
    if (axis == NO_AXIS || axis_of_grid_size(without_casts(control[2])) != axis ||
        f->index_uses[axis] != 1 || f->size_uses[axis] != 1 || !is_known_in_plan(control[1]) ||
        !has_independent_iterations(f, loop))
        return;
    f->use.axes[axis].loop = loop;
    f->size_uses[axis] = 0;
    find_stride_loops(f, loop->blocks[0]->nodes);
}

GridUse find_grid_use(Arena *arena, const IrFunc *kernel) {
    Finder f = {.arena = arena, .kernel = kernel};
    ir_walk(kernel->body, note_uses, &f);
    find_guards(&f, kernel->body->nodes);
    if (!f.use.sees_blocks) find_stride_loops(&f, kernel->body->nodes);
    for (size_t axis = 0; axis < GRID_AXES; axis++) f.use.sees_blocks |= f.size_uses[axis] > 0;
    return f.use;
}

static IrNode *as_end(IrBuilder *b, const IrNode *bound, IrNodes arguments) {
    return ir_cast(b, type_int64, rewrite_expression(b, bound, arguments));
}

IrNode *emit_end_of_axis(IrBuilder *b, const AxisUse *axis, IrNode *threads, IrNodes arguments) {
    if (axis->loop) return as_end(b, axis->loop->args.items[1], arguments);
    IrNode *end = threads, *one = ir_int64(b, 1);
    VEC_EACH (bound, axis->below) end = ir_binary(b, IR_MIN, end, as_end(b, *bound, arguments));
    VEC_EACH (bound, axis->up_to) {
        IrNode *last = ir_binary(b, IR_MIN, threads, as_end(b, *bound, arguments));
        end = ir_binary(b, IR_MIN, end, ir_binary(b, IR_ADD, last, one));
    }
    return end;
}
