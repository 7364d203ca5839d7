/* A loop that sums in memory is made to carry its sum, which a tile can keep in a register.
 *
 *     c[i, j] = 0                         total = 0
 *     for k: c[i, j] += f(k)      ->      for k: total += f(k)
 *                                         c[i, j] = total */
#include "compiler/analysis/control.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/tiles/tiling.h"

/* The *cells* are the leaves of one element, which the loop stores. */
typedef struct {
    Arena *arena;
    const IrNode *loop;
    IrNodes nodes;   /* of the iteration, up to and including the loop */
    IrNodes cells;   /* a store for each */
    IrNode **values; /* in the copy, by cell: what it now holds, or NULL if that is in memory */
    bool is_unfit;
} Accumulator;

static size_t cell_of(const Accumulator *a, const IrNode *access) {
    size_t at = 0;
    while (at < a->cells.count && a->cells.items[at]->args.items[0] != access->args.items[0]) at++;
    return at;
}

static const Type *type_moved_by(const IrNode *access) {
    return access->op == IR_LOAD ? access->type : access->args.items[1]->type;
}

static bool is_cell_access(const Accumulator *a, const IrNode *node) {
    if (node->op != IR_LOAD && node->op != IR_STORE) return false;
    size_t at = cell_of(a, node);
    return at < a->cells.count && type_moved_by(node) == type_moved_by(a->cells.items[at]);
}

static void note_other_effect(void *context, IrNode *node) {
    Accumulator *a = context;
    a->is_unfit |= ir_effects(node) && !node->blocks[0] && node->op != IR_JUMP && !is_light(node);
}

static void check_others(Accumulator *a, IrNodes nodes) {
    VEC_EACH (node, nodes) {
        if (*node == a->loop)
            check_others(a, a->loop->blocks[0]->nodes);
        else if (!is_cell_access(a, *node))
            ir_walk(IR_BLOCK_OF(*node), note_other_effect, a);
    }
}

static bool find_cells(Accumulator *a) {
    VEC_EACH (node, a->loop->blocks[0]->nodes) {
        if ((*node)->op != IR_STORE || cell_of(a, *node) < a->cells.count) continue;
        VEC_PUSH(a->arena, a->cells, *node);
        IrNode *address = (*node)->args.items[0], *first = a->cells.items[0]->args.items[0];
        if (!ir_precedes(address, a->loop) || element_of(address) != element_of(first) ||
            type_moved_by(*node) != type_moved_by(a->cells.items[0]))
            return false;
    }
    check_others(a, a->nodes);
    return a->cells.count && !a->is_unfit && a->loop->jumps.count == 1 &&
           VEC_LAST(a->loop->blocks[0]->nodes) == a->loop->jumps.items[0] &&
           !escapes(a->nodes, NULL);
}

/* A loop with no iterations touches nothing, so its cells may not even exist. */
static IrNode *load_if(IrRewriter *rw, IrNode *condition, const IrNode *store) {
    IrBuilder *b = &rw->b;
    const Type *type = type_moved_by(store);
    IrOpenIf exists = ir_begin_if(b, condition);
    IrNode *address = rewritten(rw, store->args.items[0]);
    ir_else_with(b, exists, IR_LIST(ir_load(b, type, address, store->as.alignment)));
    return ir_end_if_with(b, exists, IR_LIST(ir_zero(b, type))).items[0];
}

static void carry_cells(IrRewriter *rw, Accumulator *a) {
    IrBuilder *b = &rw->b;
    IrNodes args = rewritten_list(rw, a->loop->args), conditions = {0};
    IrNode *runs = ir_has_iterations(b, args.items);
    for (size_t i = 0; i < a->cells.count; i++) {
        VEC_PUSH(b->arena, conditions, a->values[i] ? ir_bool(b, true) : runs);
        VEC_PUSH(b->arena, args,
                 a->values[i] ? a->values[i] : load_if(rw, runs, a->cells.items[i]));
    }
    size_t own = a->loop->results.count;
    IrOpenFor loop = ir_begin_for(b, (IrNodes){args.items, 3, 0}, ir_slice(args, 3));
    loop.node->proved = a->loop->proved;
    rewrite_set(rw, ir_counter(a->loop), loop.counter);
    for (size_t i = 0; i < a->cells.count; i++) a->values[i] = loop.carried.items[own + i];
    IrNodes next =
        rewrite_iteration(rw, a->loop, a->loop->blocks[0], (IrNodes){loop.carried.items, own, 0});
    IrNodes results = ir_end_for(
        b, loop, ir_concatenate(b->arena, next, (IrNodes){a->values, a->cells.count, 0}));
    rewrite_set_list(rw, a->loop->results, results);
    for (size_t i = 0; i < a->cells.count; i++) {
        const IrNode *store = a->cells.items[i];
        IrOpenIf has_changed = ir_begin_if(b, conditions.items[i]);
        ir_emit_like(b, store,
                     IR_LIST(rewritten(rw, store->args.items[0]), results.items[own + i]));
        ir_end_if(b, has_changed);
    }
}

static bool keep_in_registers(IrRewriter *rw, const IrNode *node) {
    Accumulator *a = rw->context;
    if (node == a->loop) {
        carry_cells(rw, a);
        return true;
    }
    if (!is_cell_access(a, node) || ir_precedes(node, a->nodes.items[0]) ||
        ir_precedes(last_node_in(a->loop), node))
        return false;
    IrNode **value = &a->values[cell_of(a, node)];
    if (node->op == IR_STORE) *value = rewritten(rw, node->args.items[1]);
    if (node->op == IR_LOAD && *value) rewrite_set(rw, node, *value);
    return *value != NULL;
}

const Work *with_sums_in_registers(const Work *work) {
    Arena *arena = work->x.arena;
    Accumulator a = {arena, .nodes = guard_of(work->segments.map).inside};
    size_t at = 0;
    while (at < a.nodes.count && !ir_repeats(a.nodes.items[at])) at++;
    if (at == a.nodes.count || a.nodes.items[at]->op != IR_FOR) return work;
    a.loop = a.nodes.items[at];
    a.nodes.count = at + 1;
    if (!find_cells(&a)) return work;
    a.values = ARENA_ARRAY(arena, IrNode *, a.cells.count);
    Stage stage = work->stage;
    stage.fn = verified(simplify(arena, rewrite_function(arena, stage.fn, keep_in_registers, &a)),
                        "keeping sums in registers");
    return study_stage(arena, work->scheduler, stage);
}
