#include "frontend/ssa/pending_changes.h"

#include "compiler/ir/build.h"

typedef struct {
    Arena *arena;
    PendingChanges found;
    Map at_targets;  /* a structure, to the IrNodes that are live where a jump to it arrives */
    IrNodes awaited; /* reads whose user the walk has passed */
    bool has_grown;
} Walk;

bool is_in_place_spelling(const char *spelling) {
    return spelling && has_word(" += *= |= ", spelling);
}

/* Both return whether the set has changed. */
static bool add(Arena *arena, IrNodes *set, IrNode *value) {
    if (ir_contains(*set, value)) return false;
    VEC_PUSH(arena, *set, value);
    return true;
}

static bool drop(IrNodes *set, const IrNode *value) {
    size_t i = ir_find(*set, value);
    if (i == set->count) return false;
    set->items[i] = set->items[--set->count];
    return true;
}

static IrNode *variable_value(const IrNode *read) {
    IrNode *value = read->args.items[0];
    return value->op == IR_PY_RECAPTURE ? value->args.items[0] : value;
}

/* The read of the variable that `node` changes, or NULL. */
static const IrNode *changed_read(const IrNode *node) {
    bool changes = node->op == IR_PY_OPERATOR && (string_equal(node->as.py.name, "_pyk.owned") ||
                                                  is_in_place_spelling(node->as.py.detail));
    return changes && node->args.items[0]->op == IR_PY_READ ? node->args.items[0] : NULL;
}

/* `live`, from before `sources` became `destinations`. */
static IrNodes substituted(Walk *w, IrNodes live, IrNodes destinations, IrNodes sources) {
    IrNodes before = {0};
    VEC_EACH (value, live) {
        size_t i = ir_find(destinations, *value);
        add(w->arena, &before, i < destinations.count ? sources.items[i] : *value);
    }
    return before;
}

static IrNodes *at_target(Walk *w, const IrNode *structure) {
    IrNodes *live = map_get(&w->at_targets, structure);
    if (!live) map_put(w->arena, &w->at_targets, structure, live = ARENA_NEW(w->arena, IrNodes));
    return live;
}

static IrNodes walk_block(Walk *w, const IrBlock *block);

static IrNodes before_loop(Walk *w, const IrNode *loop, IrNodes after) {
    IrNodes carried = ir_jump_destinations(loop), *head = at_target(w, loop);
    IrNodes live = walk_block(w, loop->blocks[0]);
    if (loop->op == IR_PY_ITERATE) {
        drop(&live, ir_counter(loop));
        live = ir_concatenate(w->arena, live, substituted(w, after, loop->results, carried));
    }
    VEC_EACH (value, live) w->has_grown |= add(w->arena, head, *value);
    return substituted(w, *head, carried, ir_slice(loop->args, ir_control_operands(loop)));
}

static IrNodes before_structure(Walk *w, const IrNode *node, IrNodes after) {
    if (ir_is_loop(node)) return before_loop(w, node, after);
    *at_target(w, node) = after;
    IrNodes live = {0};
    for (size_t i = 0; i < 2 && node->blocks[i]; i++) {
        IrNodes branch = walk_block(w, node->blocks[i]);
        VEC_EACH (value, branch) add(w->arena, &live, *value);
    }
    return live;
}

static void define(Walk *w, IrNode *value, IrNodes *live) {
    if (drop(live, value)) map_put(w->arena, &w->found.values, value, value);
}

static void note_change(Walk *w, const IrNode *read, IrNodes *live) {
    add(w->arena, live, variable_value(read));
    VEC_EACH (other, w->awaited)
        if (variable_value(*other) == variable_value(read))
            add(w->arena, &w->found.overtaken, *other);
}

/* A tuple or a bound method holds its operands until it is used itself. */
static void await_operands(Walk *w, const IrNode *node) {
    VEC_EACH (arg, node->args) {
        if ((*arg)->op == IR_PY_READ) add(w->arena, &w->awaited, *arg);
        if ((*arg)->op == IR_PY_TUPLE || (*arg)->op == IR_PY_ATTRIBUTE) await_operands(w, *arg);
    }
}

static void pass_operation(Walk *w, IrNode *node, IrNodes *live) {
    define(w, node, live);
    VEC_EACH (result, node->results) define(w, *result, live);
    if (changed_read(node)) note_change(w, changed_read(node), live);
    if (node->op != IR_PY_RECAPTURE && node->op != IR_PY_READ) await_operands(w, node);
    if (node->op != IR_PY_READ) return;
    drop(&w->awaited, node);
    if (ir_contains(*live, variable_value(node))) map_put(w->arena, &w->found.values, node, node);
}

/* Goes from the end, and returns what is live at the start. */
static IrNodes walk_block(Walk *w, const IrBlock *block) {
    IrNodes live = {0};
    for (size_t i = block->nodes.count; i--;) {
        IrNode *node = block->nodes.items[i];
        if (node->op == IR_JUMP)
            live = substituted(w, *at_target(w, node->as.target),
                               ir_jump_destinations(node->as.target), node->args);
        else if (node->blocks[0])
            live = before_structure(w, node, live);
        else
            pass_operation(w, node, &live);
    }
    return live;
}

PendingChanges find_pending_changes(Arena *arena, const IrFunc *untyped) {
    Walk w = {.arena = arena};
    do {
        w.has_grown = false;
        walk_block(&w, untyped->body);
    } while (w.has_grown);
    return w.found;
}
