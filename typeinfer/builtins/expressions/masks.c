/* What a boolean mask picks. compiler/passes/arrays/selections.c decides whether anything is moved.
 */
#include "compiler/ir/markers.h"
#include "compiler/ir/origins.h"
#include "typeinfer/builtins/expressions/nests.h"

IrNodes unravelled(Typer *t, IrNodes shape, IrNode *position) {
    IrNodes indices = {ARENA_ARRAY(t->arena, IrNode *, shape.count), shape.count, 0};
    for (size_t axis = shape.count; axis-- > 1;) {
        indices.items[axis] = ir_binary(&t->b, IR_MOD, position, shape.items[axis]);
        position = ir_binary(&t->b, IR_FLOORDIV, position, shape.items[axis]);
    }
    if (shape.count) indices.items[0] = position;
    return indices;
}

static Operand flat_truth(Typer *t, const void *mask, IrNodes at) {
    View view = view_of(*(const Operand *)mask);
    IrNode *address = address_at(t, view, unravelled(t, view.shape, at.items[0]));
    return apply(t, "operator.truth", OPERANDS(load_value(t, view.element, address)));
}

static bool is_same_array(Operand a, Operand b) {
    return a.type == b.type && is_same_value(a, b);
}

typedef struct {
    IrNode *mask;
    bool may_change;
} Watch;

static void note_change(void *context, IrNode *node) {
    Watch *watch = context;
    if (node->blocks[0] || !(ir_effects(node) & EFFECT_WRITES)) return;
    watch->may_change |=
        node->op != IR_STORE || !are_surely_apart(watch->mask, node->args.items[0]);
}

/* Whether it was made in this block, and nothing since can have changed its mask. */
static bool still_holds(Typer *t, const Selection *selection) {
    Watch watch = {selection->mask.leaves[0], false};
    IrNodes nodes = t->b.block->nodes;
    for (size_t i = nodes.count; i-- && !watch.may_change;) {
        if (nodes.items[i] == selection->count) return true;
        ir_walk(IR_BLOCK_OF(nodes.items[i]), note_change, &watch);
    }
    return false;
}

const Selection *select_by(Typer *t, Operand mask) {
    enum { MOST_RECALLED = 8 };
    size_t asked = 0;
    for (const Selection *known = t->last_selection; known && asked++ < MOST_RECALLED;
         known = known->earlier)
        if (is_same_array(known->mask, mask) && still_holds(t, known)) return known;
    IrBuilder *b = &t->b;
    IrNode *size = view_size(t, view_of(mask));
    Operand flat = tabulate(t, IR_LIST(size), flat_truth, &mask);
    Operand total = call_prelude(t, "expressions/reductions.total", OPERANDS(flat));
    IrNode *count = ir_binary(b, IR_MIN, ir_assume(b, total.leaves[0], 0, INT64_MAX >> 2), size);
    Selection made = {mask, flat.leaves[0], ir_assume(b, count, 0, INT64_MAX >> 2),
                      t->last_selection};
    return t->last_selection = arena_copy(t->arena, &made, sizeof made);
}

IrNode *selected_position(Typer *t, const Selection *selection, IrNode *n) {
    if (ir_is_constant(selection->count)) return ir_int64(&t->b, 0);
    IrNode *position = ir_builtin(&t->b, &selected_marker, type_int64,
                                  IR_LIST(selection->flat, selection->count, n));
    return ir_assume(&t->b, position, 0, INT64_MAX >> 2);
}

static Operand nth_position(Typer *t, const void *selection, IrNodes at) {
    return scalar(t, selected_position(t, selection, at.items[0]));
}

Operand selected_positions(Typer *t, const Call *call) {
    const Selection *selection = select_by(t, call->args.items[0]);
    return tabulate(t, IR_LIST(selection->count), nth_position, selection);
}

Operand fill_masked(Typer *t, View target, Operand mask, size_t first_axis, Operand value) {
    IrNodes covered = {target.shape.items + first_axis, mask.type->ndim, 0};
    require_same_shape(t, view_of(mask).shape, covered, first_axis);
    View own = view_of(safe_from(t, target, mask));
    IrOpenParallel map = ir_begin_map(&t->b, target.shape);
    IrNodes indices = {map.indices.items + first_axis, covered.count, 0};
    IrOpenIf is_set =
        ir_begin_if(&t->b, load_value(t, type_boolean, address_at(t, own, indices)).leaves[0]);
    Operand done = store_value(t, target.element, address_at(t, target, map.indices), value);
    ir_end_if(&t->b, is_set);
    ir_end_map(&t->b, map);
    return done;
}
