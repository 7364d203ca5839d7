#include "compiler/ir/markers.h"

#include "compiler/ir/rewrite.h"

const Builtin column_marker = {"column", .effects = EFFECT_OUTSIDE};
const Builtin listed_marker = {"listed", .effects = EFFECT_OUTSIDE};
const Builtin selected_marker = {"selected", .effects = 0}, large_marker = {"large", .effects = 0};
const Builtin draw_marker = {"draw", .effects = EFFECT_OUTSIDE};
const Builtin seed_marker = {"seed", .effects = EFFECT_OUTSIDE};
const Builtin changed_marker = {"changed", .effects = EFFECT_OUTSIDE};
const Builtin transfer_marker = {"transfer", .effects = 0};
const Builtin view_marker = {"view", .effects = EFFECT_OUTSIDE};
const Builtin identity_marker = {"identity", .effects = 0};
const Builtin table_marker = {"table", .effects = 0};
const Builtin clock_marker = {"clock", .effects = EFFECT_READS};
const Builtin processors_marker = {"processors", .effects = EFFECT_READS};

typedef struct {
    const Builtin *marker;
    bool found;
} Search;

static void note_marker(void *context, IrNode *node) {
    Search *search = context;
    search->found |= is_marker(node, search->marker);
}

bool has_marker(const IrFunc *fn, const Builtin *marker) {
    Search search = {marker, false};
    ir_walk(fn->body, note_marker, &search);
    return search.found;
}

static bool drop_marker(IrRewriter *rw, const IrNode *node) {
    return is_marker(node, rw->context);
}

IrFunc *without_marker(Arena *arena, const IrFunc *fn, const Builtin *marker) {
    return rewrite_function(arena, fn, drop_marker, (void *)marker);
}
