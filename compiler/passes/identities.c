/* An array is only its leaves, so `a is b` compares those. But `a[:]` is another object than `a`,
 * so the typer marks each view that is made, and this follows both operands back to their marks. */
#include "compiler/analysis/control.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/passes.h"

typedef struct {
    Arena *arena;
    Map are_distinct; /* comparisons */
    Map are_unsure;   /* comparisons of views that may come from two rounds of a loop */
    IrNodes loops;
    size_t kept;
    Map must_differ; /* views that a comparison could not tell from their sources */
} Settler;

/* Where the array at this address may have become an object. */
static IrNodes objects_of(Arena *arena, IrNode *address) {
    IrNodes seen = {0}, objects = {0};
    VEC_PUSH(arena, seen, address);
    for (size_t i = 0; i < seen.count; i++) {
        IrNode *value = seen.items[i];
        IrNodes sources = equal_addresses(arena, value);
        if (!sources.count) VEC_PUSH(arena, objects, value);
        VEC_EACH (source, sources)
            if (!ir_contains(seen, *source)) VEC_PUSH(arena, seen, *source);
    }
    return objects;
}

static bool have_one_in_common(IrNodes a, IrNodes b) {
    VEC_EACH (each, a)
        if (ir_contains(b, *each)) return true;
    return false;
}

static bool are_all_new(IrNodes objects) {
    VEC_EACH (each, objects)
        if (!is_marker(*each, &view_marker) && !allocation_of(*each)) return false;
    return true;
}

static void note_lookalikes(Settler *s, IrNodes objects, IrNodes others) {
    VEC_EACH (each, objects)
        if (is_marker(*each, &view_marker) &&
            have_one_in_common(objects_of(s->arena, (*each)->args.items[2]), others))
            map_put(s->arena, &s->must_differ, *each, *each);
}

static bool is_repeated_view(const Settler *s, const IrNode *object) {
    VEC_EACH (loop, s->loops)
        if (is_marker(object, &view_marker) && is_within(object, *loop)) return true;
    return false;
}

/* A later call finds only the leaves of a field. */
static void note_kept_views(Settler *s, IrNodes returned) {
    VEC_EACH (field, ir_slice(returned, returned.count - s->kept)) {
        IrNodes objects =
            (*field)->type == type_address ? objects_of(s->arena, *field) : (IrNodes){0};
        VEC_EACH (each, objects) map_put(s->arena, &s->must_differ, *each, *each);
    }
}

static void survey(void *context, IrNode *node) {
    Settler *s = context;
    if (ir_repeats(node)) VEC_PUSH(s->arena, s->loops, node);
    if (node->op == IR_RETURN) note_kept_views(s, node->args);
    if (!is_marker(node, &identity_marker)) return;
    IrNodes a = objects_of(s->arena, node->args.items[0]),
            b = objects_of(s->arena, node->args.items[1]);
    if (!have_one_in_common(a, b) && (are_all_new(a) || are_all_new(b))) {
        map_put(s->arena, &s->are_distinct, node, node);
        return;
    }
    VEC_EACH (each, a)
        if (node->args.items[0] != node->args.items[1] && ir_contains(b, *each) &&
            is_repeated_view(s, *each))
            map_put(s->arena, &s->are_unsure, node, node);
    note_lookalikes(s, a, b);
    note_lookalikes(s, b, a);
}

static void require_unlike(IrRewriter *rw, const IrNode *are_alike) {
    ir_check(&rw->b, rewritten(rw, are_alike), "ValueError",
             "`is` could not tell this view from another of the same elements; keep a flag instead",
             (IrNodes){0});
}

static bool settle_marker(IrRewriter *rw, const IrNode *node) {
    const Settler *s = rw->context;
    if (is_marker(node, &identity_marker)) {
        if (map_get(&s->are_unsure, node)) require_unlike(rw, node->args.items[2]);
        rewrite_set(rw, node,
                    map_get(&s->are_distinct, node) ? ir_bool(&rw->b, false)
                                                    : rewritten(rw, node->args.items[2]));
        return true;
    }
    if (!is_marker(node, &view_marker)) return false;
    if (map_get(&s->must_differ, node)) require_unlike(rw, node->args.items[1]);
    rewrite_set(rw, node, rewritten(rw, node->args.items[0]));
    return true;
}

void settle_identities(Arena *arena, IrFunc *fn, size_t kept) {
    IrFuncs functions = ir_reachable_functions(arena, fn);
    VEC_EACH (each, functions) {
        IrFunc *function = *each;
        if (!has_marker(function, &view_marker) && !has_marker(function, &identity_marker))
            continue;
        Settler s = {.arena = arena, .kept = function == fn ? kept : 0};
        ir_walk(function->body, survey, &s);
        *function = *simplify(arena, rewrite_function(arena, function, settle_marker, &s));
        if (!function->is_recursive) function->effects = ir_block_effects(function->body);
    }
}
