#include "compiler/analysis/control.h"

bool counts_up_safely(const IrNode *loop) {
    unsigned both = PROVED_POSITIVE_DIVISOR | PROVED_NO_OVERFLOW;
    return (loop->proved & both) == both || ir_is_integer(loop->args.items[2], 1);
}

typedef struct {
    const IrNode *first, *allowed;
    const IrNode *jump;
    size_t raises, checks;
} Exits;

static void note_exit(void *context, IrNode *node) {
    Exits *exits = context;
    if (node->op == IR_RETURN || (node->op == IR_JUMP && node->as.target != exits->allowed &&
                                  ir_precedes(node->as.target, exits->first)))
        exits->jump = node;
    exits->raises += node->op == IR_RAISE;
    exits->checks += ir_is_added_check(node);
}

static Exits find_exits(IrNodes nodes, const IrNode *allowed) {
    Exits exits = {.first = nodes.items[0], .allowed = allowed};
    ir_walk(&(IrBlock){.nodes = nodes}, note_exit, &exits);
    return exits;
}

bool escapes(IrNodes nodes, const IrNode *allowed) {
    Exits exits = find_exits(nodes, allowed);
    return exits.jump || exits.raises;
}

bool escapes_by_design(IrNodes nodes, const IrNode *allowed) {
    Exits exits = find_exits(nodes, allowed);
    return exits.jump || exits.raises > exits.checks;
}

const IrNode *jump_out_of(IrNodes nodes, const IrNode *allowed) {
    return find_exits(nodes, allowed).jump;
}

bool find_implied(const IrNode *result, bool truth, Implied *implied) {
    const IrNode *branch = ir_definer(result);
    if (result->op != IR_RESULT || branch->op != IR_IF || branch->jumps.count != 2) return false;
    IrNode *test = branch->args.items[0], *values[2];
    for (size_t side = 0; side < 2; side++) {
        const IrNode *end = VEC_LAST(branch->blocks[side]->nodes);
        if (end->op != IR_JUMP || end->as.target != branch) return false;
        values[side] = end->args.items[result->as.place.index];
    }
    for (size_t side = 0; side < 2; side++) {
        const IrNode *instead = values[1 - side];
        *implied = (Implied){test, values[side], side == 0};
        if (ir_is_integer(instead, !truth) || (instead == test && (side == 0) == truth))
            return true;
    }
    return false;
}

typedef struct {
    const char *reason;
    Span span;
} Pin;

static const char *why_it_pins(const IrNode *node) {
    VEC_EACH (arg, node->args)
        if ((*arg)->op == IR_ATOMIC) return "it uses the result of an atomic operation";
    if (node->op == IR_STORAGE && (node->as.storage->kind == STORAGE_SHARED ||
                                   node->as.storage->kind == STORAGE_DYNAMIC_SHARED))
        return "it uses shared memory";
    if (node->op == IR_POSITION && node->as.position.kind == POSITION_LANE)
        return "it asks for its lane";
    if (node->op == IR_CALL || node->op == IR_EXTERNAL)
        return "it calls a function that is not inlined";
    if (node->op == IR_PRINT) return "it prints";
    if (node->op != IR_BUILTIN || !ir_effects(node)) return NULL;
    return ir_effects(node) & EFFECT_WAITS ? "it waits for other threads"
                                           : "it uses a fence, a cache hint or a lane mask";
}

static void note_pin(void *context, IrNode *node) {
    Pin *pin = context;
    if (!pin->reason) *pin = (Pin){why_it_pins(node), node->span};
}

const char *why_threads_are_pinned(const IrFunc *kernel, Span *span) {
    Pin pin = {0};
    ir_walk(kernel->body, note_pin, &pin);
    *span = span_is_users(pin.span) ? pin.span : kernel->span;
    return pin.reason;
}

const IrNode *last_node_in(const IrNode *node) {
    const IrBlock *block = node->blocks[node->blocks[1] != NULL];
    return block ? last_node_in(VEC_LAST(block->nodes)) : node;
}

bool is_within(const IrNode *node, const IrNode *structure) {
    return !ir_precedes(node, structure) && !ir_precedes(last_node_in(structure), node);
}

IrNode **holder_of(IrNodes nodes, const IrNode *inner) {
    size_t low = 0, high = nodes.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(ir_precedes(inner, nodes.items[middle]) ? &high : &low) = middle;
    }
    return nodes.items + low;
}
