#include "compiler/analysis/followers.h"

typedef struct {
    const bool *is_cause, *is_unordered;
    bool *follows;
    bool *is_reached; /* of a structure: a jump to it follows a cause */
} Flow;

static void flow_through(const Flow *f, const IrBlock *block, bool follows);

/* Returns whether what comes after the structure follows a cause. */
static bool flow_into(const Flow *f, const IrNode *node, bool follows) {
    for (size_t side = 0; side < 2 && node->blocks[side]; side++)
        flow_through(f, node->blocks[side], follows);
    if (!ir_repeats(node)) return f->is_reached[node->id];
    bool is_ordered = !f->is_unordered || !f->is_unordered[node->id];
    if (is_ordered && !follows && f->is_reached[node->id]) flow_through(f, node->blocks[0], true);
    return follows || f->is_reached[node->id];
}

static void flow_through(const Flow *f, const IrBlock *block, bool follows) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        f->follows[node->id] |= follows;
        if (node->op == IR_JUMP) f->is_reached[node->as.target->id] |= follows;
        if (node->blocks[0]) follows = flow_into(f, node, follows);
        follows |= f->is_cause[node->id];
    }
}

bool *find_followers(Arena *arena, const IrFunc *fn, const bool *is_cause,
                     const bool *is_unordered) {
    Flow f = {is_cause, is_unordered, ARENA_ARRAY(arena, bool, fn->node_count),
              ARENA_ARRAY(arena, bool, fn->node_count)};
    flow_through(&f, fn->body, false);
    return f.follows;
}
