#include "compiler/analysis/segments.h"

#include "compiler/analysis/cost.h"

bool is_light(const IrNode *node) {
    return node->type && (!ir_effects(node) || (node->proved & PROVED_READ_ONLY));
}

bool has_fixed_extents(const IrNode *outer, const IrNode *inner) {
    VEC_EACH (extent, ir_extents(inner))
        if (!ir_precedes(*extent, outer)) return false;
    return true;
}

static bool writes(const IrNode *node) {
    return ir_block_effects(IR_BLOCK_OF(node)) & EFFECTS_OBSERVABLE;
}

static bool only_reduces(const IrNode *op) {
    return ir_is_parallel(op, PARALLEL_REDUCE) && !writes(op);
}

bool can_spread_within(const IrNode *outer, const IrNode *node) {
    return is_heavy(node) && !ir_is_parallel(outer, PARALLEL_SCAN) &&
           (has_fixed_extents(outer, node) || only_reduces(node));
}

bool can_precede(const IrNode *node, const IrNode *inner) {
    return is_light(node) || (only_reduces(inner) && !writes(node) && !ir_repeats(node));
}

Segments segments_of(const IrNode *map) {
    IrNodes body = ir_parallel_body(map);
    Segments whole = {.map = map, .prologue = body};
    size_t at = 0;
    while (at < body.count && body.items[at]->op != IR_PARALLEL) at++;
    if (at == body.count || ir_is_pointwise(body.items[at]) ||
        !can_spread_within(map, body.items[at]))
        return whole;
    for (size_t before = 0; before < at; before++)
        if (!can_precede(body.items[before], body.items[at])) return whole;
    return (Segments){map, body.items[at], {body.items, at, 0}, ir_slice(body, at + 1)};
}

bool is_in_phases(const IrNode *map) {
    IrNodes body = ir_parallel_body(map);
    VEC_EACH (phase, body)
        if (!ir_is_parallel(*phase, PARALLEL_MAP) || (*phase)->as.parallel.is_ordered ||
            ir_rank(*phase) != 1 || (segments_of(*phase).inner && constant_iterations(*phase) != 1))
            return false;
    return body.count > 1 && !(ir_block_effects(map->blocks[0]) & EFFECT_RAISES);
}

Guard guard_of(const IrNode *map) {
    IrNodes all = ir_parallel_body(map);
    const IrNode *branch = all.count ? VEC_LAST(all) : NULL;
    if (!branch || branch->op != IR_IF || branch->jumps.count != 2) return (Guard){.inside = all};
    IrNodes outer = {all.items, all.count - 1, 0}, inside = branch->blocks[0]->nodes;
    if (ir_block_repeats(&(IrBlock){.nodes = outer}) || VEC_POP(inside) != branch->jumps.items[0] ||
        branch->blocks[1]->nodes.items[0] != branch->jumps.items[1])
        return (Guard){.inside = all};
    return (Guard){outer, branch->args.items[0], inside};
}
