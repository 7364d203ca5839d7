/* A value that a loop sets to a constant exactly when a running maximum or minimum changes:
 *
 *     for x in a:
 *         if x > best: best, found = x, 1
 *
 * As it stands, `found` depends on the order of the iterations. But it is 1 after the loop just if
 * `best` ends above where it began, so the loop need not carry it. The tag of a union
 * (typeinfer/dialects/unions.h) is the commonest such companion. */
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

typedef struct {
    Arena *arena;
    Map paired; /* each value of the extreme to that of its companion at the same point */
    IrNode *constant;
    bool rises;
} Pairing;

static bool are_in_step(Pairing *p, const IrNode *extreme, const IrNode *companion);

/* `test` holds only where `extreme` moves strictly beyond its earlier value, which this returns. */
static const IrNode *value_before(const IrNode *extreme, const IrNode *whole, const IrNode *test,
                                  bool rises) {
    IrNode *const *sides = test->args.items, *const *args = extreme->args.items;
    if (test->op == IR_AND) {
        const IrNode *before = value_before(extreme, whole, sides[0], rises);
        return before ? before : value_before(extreme, whole, sides[1], rises);
    }
    if (test->op != IR_LT) return NULL;
    const IrNode *before = sides[!rises], *next = sides[rises];
    if (extreme->op == IR_SELECT)
        return args[0] == whole && args[1] == next && args[2] == before ? before : NULL;
    bool is_same =
        extreme->op == (rises ? IR_MAX : IR_MIN) && test == whole &&
        ((args[0] == before && args[1] == next) || (args[1] == before && args[0] == next));
    return is_same && is_integer(extreme->type) ? before : NULL;
}

static bool select_in_step(Pairing *p, const IrNode *extreme, const IrNode *select) {
    IrNode *const *args = select->args.items;
    if (!ir_is_constant(args[1]))
        return extreme->op == IR_SELECT && extreme->args.items[0] == args[0] &&
               are_in_step(p, extreme->args.items[1], args[1]) &&
               are_in_step(p, extreme->args.items[2], args[2]);
    if (!p->constant) p->constant = args[1];
    const IrNode *before = value_before(extreme, args[0], args[0], p->rises);
    return before && ir_same(p->constant, args[1]) && are_in_step(p, before, args[2]);
}

static bool are_in_step(Pairing *p, const IrNode *extreme, const IrNode *companion) {
    const IrNode *known = map_get(&p->paired, extreme);
    if (known) return known == companion;
    map_put(p->arena, &p->paired, extreme, companion);
    if (companion->op == IR_SELECT) return select_in_step(p, extreme, companion);
    if (ir_is_operation(extreme) || ir_is_constant(extreme) || companion->op != extreme->op ||
        companion->as.place.owner != extreme->as.place.owner)
        return false;
    IrNodes extremes = incoming_values(p->arena, extreme),
            companions = incoming_values(p->arena, companion);
    bool are = extremes.count && extremes.count == companions.count;
    for (size_t i = 0; are && i < extremes.count; i++)
        are = are_in_step(p, extremes.items[i], companions.items[i]);
    return are;
}

static bool follows(Pairing *p, const IrNode *loop, size_t extreme, size_t companion) {
    IrNodes carried = ir_jump_destinations(loop);
    map_put(p->arena, &p->paired, carried.items[extreme], carried.items[companion]);
    VEC_EACH (jump, loop->jumps)
        if (!are_in_step(p, (*jump)->args.items[extreme], (*jump)->args.items[companion]))
            return false;
    return p->constant;
}

static void derive_result(IrRewriter *rw, const IrNode *loop, size_t extreme, size_t companion,
                          bool rises) {
    Pairing p = {.arena = rw->b.arena, .rises = rises};
    if (extreme == companion || !follows(&p, loop, extreme, companion)) return;
    IrNodes initial = rewritten_list(rw, ir_slice(loop->args, ir_control_operands(loop)));
    IrNode *ends[] = {initial.items[extreme], rewritten(rw, loop->results.items[extreme])};
    IrNode *has_moved = ir_binary(&rw->b, IR_LT, ends[!rises], ends[rises]);
    rewrite_set(rw, loop->results.items[companion],
                ir_select(&rw->b, has_moved, p.constant, initial.items[companion]));
}

enum { MOST_CARRIED = 32 }; /* all pairs are tried */

static bool derive_results(IrRewriter *rw, const IrNode *node) {
    if (node->op != IR_FOR || node->results.count > MOST_CARRIED) return false;
    rewrite_copy(rw, node);
    for (size_t extreme = 0; extreme < node->results.count; extreme++)
        for (size_t companion = 0; companion < node->results.count; companion++) {
            derive_result(rw, node, extreme, companion, true);
            derive_result(rw, node, extreme, companion, false);
        }
    return true;
}

IrFunc *derive_companions(Arena *arena, IrFunc *fn) {
    if (!ir_block_has(fn->body, IR_FOR)) return fn;
    return simplify(arena, rewrite_function(arena, fn, derive_results, NULL));
}
