#include "compiler/entry/handle_changes.h"

#include "compiler/analysis/alias.h"
#include "compiler/analysis/followers.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/stub_calls.h"
#include "compiler/passes/passes.h"

/* Not only the handle: a field may view any other. */
static bool writes_a_parameter(const EntryPoint *entry, const IrFunc *fn, const Regions *regions,
                               Access access) {
    VEC_EACH (buffer, entry->interface.buffers)
        if (may_write_region(regions, access, fn->body->parameters.items[buffer->first_leaf]))
            return true;
    return false;
}

static void note_assignment(void *is_change, IrNode *node) {
    ((bool *)is_change)[node->id] = is_marker(node, &changed_marker);
}

/* By id. */
static bool *find_changes(Arena *arena, const IrFunc *fn, const EntryPoint *entry) {
    bool *is_change = ARENA_ARRAY(arena, bool, fn->node_count);
    ir_walk(fn->body, note_assignment, is_change);
    Regions regions = find_regions(arena, fn);
    Accesses accesses = find_accesses(arena, fn->body->nodes);
    VEC_EACH (access, accesses)
        is_change[access->node->id] |= writes_a_parameter(entry, fn, &regions, *access);
    return is_change;
}

static void note_check(void *is_late, IrNode *node) {
    if (ir_is_added_check(node)) ((bool *)is_late)[VEC_LAST(node->blocks[0]->nodes)->id] = true;
}

/* Fusion may move the check of an element into the operation that stores it. */
static void note_fusible_checks(void *is_late, IrNode *node) {
    if (ir_repeats(node)) ir_walk(node->blocks[0], note_check, is_late);
}

static bool settle_node(IrRewriter *rw, const IrNode *node) {
    const bool *is_late = rw->context;
    if (node->op != IR_RAISE || is_late[node->id]) return is_marker(node, &changed_marker);
    IrException *exception = arena_copy(rw->b.arena, node->as.exception, sizeof *exception);
    exception->is_harmless = true;
    ir_emit_like(&rw->b, node, rewritten_list(rw, node->args))->as.exception = exception;
    return true;
}

static void note_raising_kernel(void *entry, IrNode *node) {
    if (launch_may_raise(node))
        ((EntryPoint *)entry)->awaits_faults = ((EntryPoint *)entry)->waits = true;
}

IrFunc *settle_handle_changes(Arena *arena, IrFunc *fn, EntryPoint *entry) {
    if (!entry->handle) return fn;
    IrFuncs functions = ir_reachable_functions(arena, fn);
    for (size_t i = 1; i < functions.count; i++)
        if (has_marker(functions.items[i], &changed_marker))
            *functions.items[i] = *without_marker(arena, functions.items[i], &changed_marker);
    bool *is_change = find_changes(arena, fn, entry);
    for (uint32_t id = 0; id < fn->node_count; id++) entry->changes_handle |= is_change[id];
    if (!entry->changes_handle) return fn;
    ir_walk(fn->body, note_raising_kernel, entry);
    bool *is_late = find_followers(arena, fn, is_change, NULL);
    ir_walk(fn->body, note_fusible_checks, is_late);
    return simplify(arena, rewrite_function(arena, fn, settle_node, is_late));
}
