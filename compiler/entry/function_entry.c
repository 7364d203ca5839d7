/* From one typed array function to an entry point. */
#include "compiler/entry/entry.h"
#include "compiler/entry/handle_changes.h"
#include "compiler/entry/host_code.h"
#include "compiler/entry/launch_loops.h"
#include "compiler/entry/placement.h"
#include "compiler/entry/planner.h"
#include "compiler/entry/prepare.h"
#include "compiler/entry/result_sources.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/evictions.h"
#include "compiler/passes/instances.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/facts.h"

typedef struct {
    Compiler *c;
    EntryPoint *entry;
    const IrFunc *fn;
} Exit;

static void add_result_types(Compiler *c, const Type *type, Types *results) {
    if (is_tuple(type) || type->kind == TYPE_BUNDLE)
        VEC_EACH (member, type->members) add_result_types(c, *member, results);
    else if (type->leaves.count)
        VEC_PUSH(c->arena, *results,
                 is_array(type) ? type_array(c, type->element, type->ndim, LAYOUT_C, false)
                                : type->plain);
}

/* Whether a returned view is the whole of an array that is made exactly once, and not yet taken.
 */
static bool can_be_the_callers(const IrFunc *fn, const Type *type, IrNodes leaves, IrNodes taken) {
    const IrNode *allocation = allocation_of(leaves.items[0]);
    bool can = false;
    VEC_EACH (node, fn->body->nodes) can |= *node == allocation;
    VEC_EACH (earlier, taken) can &= *earlier != leaves.items[0];
    can = can && allocation->args.count == type->ndim && allocation->as.element == type->element;
    for (size_t axis = 0; can && axis < type->ndim; axis++)
        can = ir_same(leaves.items[1 + axis], allocation->args.items[axis]) &&
              leaves.items[1 + type->ndim + axis] == allocation->results.items[1 + axis];
    return can;
}

/* A new array with the same elements as an array, or with one number. */
static IrNode *copy_result(IrBuilder *b, const Type *type, IrNodes leaves) {
    IrNodes extents = {leaves.items + 1, type->ndim, 0},
            made = ir_allocate(b, is_array(type) ? type->element : type, extents);
    if (is_array(type)) {
        IrNodes head = ir_concatenate(b->arena, IR_LIST(made.items[0]), extents);
        ir_copy_elements(b, type, ir_concatenate(b->arena, head, ir_slice(made, 1)), leaves);
        return made.items[0];
    }
    IrOpenParallel map = ir_begin_map(b, extents);
    for (size_t i = 0; i < type->leaves.count; i++) {
        size_t size = type->leaves.items[i]->size;
        ir_store(b, ir_offset(b, made.items[0], i * size), leaves.items[i], size);
    }
    ir_end_map(b, map);
    return made.items[0];
}

/* Keeps only the fields that may have changed. */
static void add_updates(const Exit *exit, IrBuilder *b, IrNodes finals, IrNodes *returned) {
    const Interface *interface = &exit->entry->interface;
    IrNode **final = finals.items;
    for (size_t leaf = 0; leaf < interface->leaves.count; leaf++) {
        if (!parameter_with_leaf(interface, leaf)->type->is_instance) continue;
        IrNode *value = *final++;
        if (value == b->fn->body->parameters.items[leaf] || !interface->is_argument[leaf]) continue;
        VEC_PUSH(exit->c->arena, exit->entry->updated_leaves, leaf);
        VEC_PUSH(b->arena, *returned, value);
    }
}

/* Gives the function the ending that planner.h asks for. */
static IrFunc *hand_over_results(Arena *arena, const Exit *exit, Types types) {
    IrRewriter rw = rewrite_start(arena, exit->fn, NULL, NULL);
    rewrite_parameters(&rw, exit->fn);
    rewrite_block(&rw, exit->fn->body);
    if (VEC_LAST(rw.b.block->nodes)->op != IR_RETURN) return rw.b.fn; /* it always raises */
    IrNodes leaves = VEC_POP(rw.b.block->nodes)->args, returned = {0};
    IrNodes kept = kept_arrays(arena, &exit->entry->interface, leaves);
    exit->entry->keeps_memory = kept.count;
    VEC_EACH (each, types) {
        const Type *type = *each;
        bool is_in_place =
            is_array(type) &&
            can_be_the_callers(rw.b.fn, type, leaves, ir_concatenate(arena, kept, returned));
        VEC_PUSH(arena, returned, is_in_place ? leaves.items[0] : copy_result(&rw.b, type, leaves));
        for (size_t axis = 0; axis < type->ndim; axis++)
            VEC_PUSH(arena, returned, leaves.items[1 + axis]);
        leaves = ir_slice(leaves, type->leaves.count);
    }
    add_updates(exit, &rw.b, leaves, &returned);
    rw.b.fn->result_types = (Types){0};
    VEC_EACH (value, returned) VEC_PUSH(arena, rw.b.fn->result_types, (*value)->type);
    ir_emit(&rw.b, IR_RETURN, NULL, returned);
    return verified(simplify(arena, rw.b.fn), "handing over results");
}

static void note_array_work(void *found, IrNode *node) {
    if (node->op == IR_ALLOCATE) *(const IrNode **)found = node;
}

/* Those that are not inlined run in one thread. False after reporting. */
static bool prepare_callees(Compiler *c, Arena *arena, IrFunc *fn) {
    IrFuncs functions = ir_reachable_functions(arena, fn);
    for (size_t i = 1; i < functions.count; i++) {
        const IrFunc *callee = functions.items[i];
        const IrNode *allocation = NULL;
        *functions.items[i] =
            *settle_large_paths(arena, settle_selections(arena, functions.items[i]));
        ir_walk(callee->body, note_array_work, &allocation);
        if (!allocation) {
            if (!callee->is_combiner)
                *functions.items[i] = *serialise(arena, functions.items[i], false);
            continue;
        }
        diag_help(
            diag_error(&c->diags, span_is_users(allocation->span) ? allocation->span : fn->span,
                       "`%s` makes an array and is %s, so its memory cannot be planned",
                       callee->name, callee->is_recursive ? "recursive" : "too large to inline"),
            "write it as a loop, or pass it an array to fill");
        return false;
    }
    return true;
}

/* The stub checks that no extent is negative, and none is larger than memory. */
static IrFunc *with_natural_extents(Arena *arena, const IrFunc *fn, const Interface *interface) {
    IrRewriter rw = rewrite_start(arena, fn, NULL, NULL);
    rewrite_parameters(&rw, fn);
    VEC_EACH (buffer, interface->buffers) {
        for (size_t axis = 0; axis < buffer->type->ndim; axis++) {
            const IrNode *extent = fn->body->parameters.items[buffer->first_leaf + 1 + axis];
            rewrite_set(&rw, extent, ir_assume(&rw.b, rewritten(&rw, extent), 0, INT64_MAX >> 2));
        }
    }
    rewrite_block(&rw, fn->body);
    return rw.b.fn;
}

/* Each pass leaves copies of the function behind, and a long one would soon fill memory with them.
 */
static IrFunc *after(const char *pass, Compiler *c, Arena *scratch, IrFunc *fn) {
    enum { WORTH_FREEING = 3 }; /* times the function's own bytes */
    bool is_wasteful = scratch->reserved > WORTH_FREEING * sizeof(IrNode) * fn->node_count;
    return is_wasteful ? ir_compact(c->arena, scratch, verified(fn, pass)) : verified(fn, pass);
}

/* Closes `aliases`. */
static IrFunc *optimised(Compiler *c, Tuner tuner, Aliases *aliases, IrFunc *fn) {
    Arena *s = tuner.arena = arena_scratch(c->arena);
    fn = verified(hoist_checks_of_counters(s, fn), "hoisting checks");
    fn = verified(untie_companions(s, fn), "untying companions");
    fn = verified(take_snapshots(&tuner, aliases, fn), "taking snapshots");
    fn =
        verified(make_wavefronts(&tuner, aliases, fn, c->settings.target != TARGET_CPU), "skewing");
    IrFunc *parallel = parallelise_loops(&tuner, aliases, fn);
    if (parallel != fn) fn = after("finding parallel loops", c, s, hoist_invariants(s, parallel));
    fn = after("fusing", c, s, fuse_producers(&tuner, aliases, fn, &(Fusion){0}));
    fn = verified(broadcast_by_strides(s, fn), "broadcasting");
    fn = after("fusing siblings", c, s, fuse_siblings(&tuner, aliases, fn));
    fn = after("flattening", c, s, share_split_arrays(s, flatten(&tuner, fn)));
    fn = verified(interchange_loops(&tuner, aliases, fn), "interchanging loops");
    fn = after("fusing phases", c, s, fuse_phases(&tuner, aliases, fn));
    arena_adopt(c->arena, s);
    aliases->is_closed = true;
    return fn;
}

static IrNode *emit_all_apart(IrBuilder *b, const Aliases *aliases, IrNodes leaves) {
    IrNode *all = ir_bool(b, true);
    VEC_EACH (pair, aliases->assumed)
        all = ir_binary(b, IR_AND, all, emit_are_apart(b, *pair, leaves));
    return all;
}

/* One plan for ordinary calls, and if that assumed arrays to be apart, another for the rest. */
static bool make_plan(Compiler *c, Program *program, EntryPoint *entry, IrFunc *common) {
    Tuner tuner = {c->arena, &c->diags, &c->settings.tuning};
    Aliases aliases = {.arena = c->arena, .interface = &entry->interface};
    Host host = {c->arena,    &(Scheduler){c, &tuner, program, entry, .has_failed = false},
                 &(Table){0}, optimised(c, tuner, &aliases, common),
                 &aliases,    .plan.b = ir_new_function(c->arena, entry->c_name, entry->span)};
    IrBuilder *b = &host.plan.b;
    IrNodes leaves = add_interface_parameters(b, &entry->interface);
    VEC_EACH (leaf, entry->updated_leaves)
        VEC_PUSH(c->arena, b->fn->result_types, entry->interface.leaves.items[*leaf]);
    IrOpenIf is_ordinary = ir_begin_if(b, emit_all_apart(b, &aliases, leaves));
    if (!plan_function(host, entry, leaves)) return false;
    ir_else(b, is_ordinary);
    if (aliases.assumed.count) {
        tuner.diags = NULL;
        host.scheduler->is_rare = true;
        aliases = (Aliases){.arena = c->arena};
        host.fn = optimised(c, tuner, &aliases, common);
        if (!plan_function(host, entry, leaves)) return false;
    }
    ir_end_if(b, is_ordinary);
    ir_emit(b, IR_UNREACHABLE, NULL, (IrNodes){0});
    ir_verify(b->fn, "planning");
    entry->plan = verified(simplify(c->arena, b->fn), "simplifying the plan");
    return true;
}

/* A later call may write through a field, so a view that is stored in one is not read-only. */
static void mark_stored_views(Arena *arena, const IrFunc *fn, EntryPoint *entry) {
    IrNodes returned = VEC_LAST(fn->body->nodes)->args;
    VEC_EACH (value, ir_slice(returned, returned.count - entry->updated_leaves.count)) {
        IrNodes origins =
            (*value)->type == type_address ? address_origins(arena, *value) : (IrNodes){0};
        VEC_EACH (origin, origins) {
            if ((*origin)->op != IR_PARAMETER) continue;
            size_t leaf = (*origin)->as.place.index;
            entry->interface.is_written[leaf] = true;
            entry->views_arguments |= entry->handle && leaf >= entry->handle->state->leaves.count;
        }
    }
}

/* What both plans start from; NULL after reporting. */
static IrFunc *prepared(Compiler *c, Arena *s, Program *program, EntryPoint *entry,
                        const IrFunc *typed, KernelOptions options) {
    IrFunc *fn = after("inlining", c, s, inline_calls(s, called_once(s, typed)));
    fn->options = options;
    if (!check_evictions(c, fn, entry->handle && !entry->is_constructor) ||
        !promote_instances(c, fn))
        return NULL;
    settle_identities(s, fn, entry->handle ? count_fields(&entry->interface) : 0);
    settle_tables(s, fn);
    if (!settle_views(c, s, fn)) return NULL;
    find_result_sources(c->arena, fn, entry);
    Tuner tuner = {c->arena, &c->diags, &c->settings.tuning};
    Scheduler scheduler = {c, &tuner, program, entry, .has_failed = false};
    fn = settle_host_code(&scheduler, s, fn, entry, count_fields(&entry->interface));
    if (fn) fn = verified(settle_handle_changes(s, fn, entry), "settling changes to a handle");
    if (fn) fn = number_draws(c, s, fn);
    if (!fn) return NULL;
    fn = verified(settle_selections(s, fn), "settling selections");
    if (!prepare_callees(c, s, fn)) return NULL;
    if (options.fast_math && !c->settings.no_fma) fn = fuse_multiply_adds(s, fn);
    fn = after("sharing loads", c, s, share_loads(s, fn));
    fn = after("hoisting", c, s, hoist_invariants(s, fn));
    fn = verified(version_launch_loops(&scheduler, s, fn), "versioning launch loops");
    fn = verified(settle_large_paths(s, fn), "settling large paths");
    fn = verified(compute_counts(s, fn), "computing counts");
    fn = hand_over_results(s, &(Exit){c, entry, fn}, entry->results);
    find_written_buffers(s, fn, &entry->interface);
    mark_stored_views(s, fn, entry);
    return after("assuming extents", c, s, with_natural_extents(s, fn, &entry->interface));
}

bool build_function_entry(Compiler *c, Program *program, EntryPoint *entry, const IrFunc *typed,
                          const Type *result, KernelOptions options) {
    fatal_set_place(entry->span);
    ir_verify(typed, "type inference");
    entry->kind = ENTRY_FUNCTION;
    entry->returned = result;
    add_result_types(c, result, &entry->results);
    entry->is_late = ARENA_ARRAY(c->arena, bool, entry->results.count);
    Arena *scratch = arena_scratch(c->arena);
    IrFunc *fn = prepared(c, scratch, program, entry, typed, options);
    arena_adopt(c->arena, scratch);
    return fn && make_plan(c, program, entry, fn);
}
