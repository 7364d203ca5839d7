/* From one typed array function to an entry point. */
#include "compiler/ir/nest.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/arrays/planner.h"
#include "compiler/passes/effects.h"
#include "compiler/passes/instances.h"
#include "compiler/passes/passes.h"

typedef struct {
    Compiler *c;
    EntryPoint *entry;
    const IrFunc *fn;
} Exit;

static void add_result_types(Compiler *c, const Type *type, Types *results) {
    if (is_tuple(type))
        VEC_EACH (member, type->members) add_result_types(c, *member, results);
    else if (type->leaves.count)
        VEC_PUSH(c->arena, *results,
                 is_array(type) ? type_array(c, type->element, type->ndim, LAYOUT_C, false)
                                : type->plain);
}

/* Whether a returned view is the whole of an array that is made exactly once, and not yet returned.
 */
static bool can_be_the_callers(const IrFunc *fn, const Type *type, IrNodes leaves,
                               IrNodes returned) {
    const IrNode *allocation = allocation_of(leaves.items[0]);
    bool can = false;
    VEC_EACH (node, fn->body->nodes) can |= *node == allocation;
    VEC_EACH (earlier, returned) can &= *earlier != leaves.items[0];
    can = can && allocation->args.count == type->ndim && allocation->as.element == type->element;
    for (size_t axis = 0; can && axis < type->ndim; axis++)
        can = ir_same(leaves.items[1 + axis], allocation->args.items[axis]) &&
              leaves.items[1 + type->ndim + axis] == allocation->results.items[1 + axis];
    return can;
}

static IrNode *element_at(IrBuilder *b, const Type *element, IrNode *base, IrNodes indices,
                          IrNode *const *strides) {
    IrNodes terms = {0};
    for (size_t axis = 0; axis < indices.count; axis++) {
        VEC_PUSH(b->arena, terms, indices.items[axis]);
        VEC_PUSH(b->arena, terms, strides[axis]);
    }
    return ir_element(b, base, element->size, terms);
}

/* A new array with the same elements as an array, or with one number. */
static IrNode *copy_result(IrBuilder *b, const Type *type, IrNodes leaves) {
    const Type *element = is_array(type) ? type->element : type;
    IrNodes extents = {leaves.items + 1, type->ndim, 0}, copy = ir_allocate(b, element, extents);
    IrNest nest = ir_begin_nest(b, extents);
    IrNode *to = element_at(b, element, copy.items[0], nest.indices, copy.items + 1);
    IrNode *from = is_array(type) ? element_at(b, element, leaves.items[0], nest.indices,
                                               leaves.items + 1 + type->ndim)
                                  : NULL;
    if (element->kind == TYPE_RECORD)
        ir_emit(b, IR_COPY, NULL, IR_LIST(to, from, ir_int64(b, (int64_t)element->size)))
            ->as.alignment = element->alignment;
    for (size_t i = 0; element->kind != TYPE_RECORD && i < element->leaves.count; i++) {
        const Type *leaf = element->leaves.items[i];
        IrNode *value = from ? ir_load(b, leaf, ir_offset(b, from, i * leaf->size), leaf->size)
                             : leaves.items[i];
        ir_store(b, ir_offset(b, to, i * leaf->size), value, leaf->size);
    }
    ir_end_nest(b, &nest);
    return copy.items[0];
}

/* Keeps only the fields that may have changed. */
static void add_updates(const Exit *exit, IrBuilder *b, IrNodes finals, IrNodes *returned) {
    const Interface *interface = &exit->entry->interface;
    IrNode **final = finals.items;
    for (size_t leaf = 0; leaf < interface->leaves.count; leaf++) {
        if (!parameter_with_leaf(interface, leaf)->type->is_instance) continue;
        IrNode *value = *final++;
        if (value == b->fn->body->parameters.items[leaf] || !interface->is_argument[leaf]) continue;
        VEC_PUSH(b->arena, exit->entry->updated_leaves, leaf);
        VEC_PUSH(b->arena, *returned, value);
    }
}

/* Gives the function the ending that planner.h asks for. */
static IrFunc *hand_over_results(const Exit *exit, Types types) {
    Arena *arena = exit->c->arena;
    IrRewriter rw = rewrite_start(arena, exit->fn, NULL, NULL);
    rewrite_parameters(&rw, exit->fn);
    rewrite_block(&rw, exit->fn->body);
    if (VEC_LAST(rw.b.block->nodes)->op != IR_RETURN) return rw.b.fn; /* it always raises */
    IrNodes leaves = VEC_POP(rw.b.block->nodes)->args, returned = {0};
    VEC_EACH (each, types) {
        const Type *type = *each;
        bool is_in_place = is_array(type) && can_be_the_callers(rw.b.fn, type, leaves, returned);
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

IrFunc *called_once(Arena *arena, const IrFunc *fn) {
    IrRewriter rw = rewrite_start(arena, fn, NULL, NULL);
    rewrite_parameters(&rw, fn);
    rw.b.fn->is_recursive = false;
    ir_emit(&rw.b, IR_RETURN, NULL,
            ir_call(&rw.b, (IrFunc *)fn, rw.b.fn->body->parameters)->results);
    return rw.b.fn;
}

static void note_array_work(void *found, IrNode *node) {
    if (node->op == IR_ALLOCATE) *(const IrNode **)found = node;
}

/* Those that are not inlined run in one thread. False after reporting. */
static bool prepare_callees(Compiler *c, IrFunc *fn) {
    IrFuncs functions = ir_reachable_functions(c->arena, fn);
    for (size_t i = 1; i < functions.count; i++) {
        const IrFunc *callee = functions.items[i];
        const IrNode *allocation = NULL;
        ir_walk(callee->body, note_array_work, &allocation);
        if (!allocation) {
            if (!callee->is_combiner)
                *functions.items[i] = *expand_combiners(c->arena, callee, false);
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

static void note_loop_start(void *context, IrNode *node) {
    if (node->op != IR_FOR) return;
    const IrNode *start = node->args.items[0];
    while (start->op == IR_CAST ||
           ((ir_has_trait(start->op, TRAIT_RING) || start->op == IR_FLOORDIV) &&
            ir_is_constant(VEC_LAST(start->args))))
        start = start->args.items[0];
    if (start->op == IR_PARAMETER && !start->as.place.owner && is_signed(start->type))
        ((bool *)context)[start->as.place.index] = true;
}

/* Extents are never negative. Where loops usually start, nor is an argument, and then each round's
 * index is its own; that is added to `facts`. */
static IrFunc *with_natural_ranges(Arena *arena, const IrFunc *fn, const Interface *interface,
                                   Facts *facts) {
    bool *is_natural = ARENA_ARRAY(arena, bool, interface->leaves.count),
         *is_extent = ARENA_ARRAY(arena, bool, interface->leaves.count);
    if (facts) ir_walk(fn->body, note_loop_start, is_natural);
    VEC_EACH (buffer, interface->buffers)
        for (size_t axis = 0; axis < buffer->type->ndim; axis++)
            is_extent[buffer->first_leaf + 1 + axis] = true;
    IrRewriter rw = rewrite_start(arena, fn, NULL, NULL);
    rewrite_parameters(&rw, fn);
    for (size_t leaf = 0; leaf < interface->leaves.count; leaf++) {
        if (!is_natural[leaf] && !is_extent[leaf]) continue;
        IrNode *parameter = rw.b.fn->body->parameters.items[leaf];
        Range range = {0, integer_max(parameter->type) >> (parameter->type->size == 8 ? 2 : 0)};
        if (!is_extent[leaf])
            VEC_PUSH(arena, facts->list,
                     (Fact){.kind = FACT_IN_RANGE, .leaf = leaf, .range = range});
        rewrite_set(&rw, fn->body->parameters.items[leaf],
                    ir_emit(&rw.b, IR_ASSUME, parameter->type,
                            IR_LIST(parameter, ir_zero(&rw.b, parameter->type),
                                    ir_integer(&rw.b, parameter->type, range.high))));
    }
    rewrite_block(&rw, fn->body);
    return rw.b.fn;
}

/* With `facts`, it may assume what ordinary calls satisfy, and adds what it did assume. */
static IrFunc *optimised(const Tuner *t, const IrFunc *common, const Interface *interface,
                         Facts *facts) {
    Aliases aliases = {.arena = t->arena, .interface = facts ? interface : NULL};
    IrFunc *fn = with_natural_ranges(t->arena, common, interface, facts);
    fn = verified(hoist_checks_of_counters(t->arena, fn), "hoisting checks");
    fn = verified(find_parallel_loops(t, &aliases, fn), "finding parallel loops");
    fn = verified(fuse_arrays(t, &aliases, hoist_invariants(t->arena, fn), false), "fusing arrays");
    fn = verified(flatten_nests(t, broadcast_by_strides(t->arena, fn)), "flattening");
    fn = verified(share_split_arrays(t->arena, fn), "sharing local arrays");
    VEC_EACH (fact, aliases.assumed) VEC_PUSH(t->arena, facts->list, *fact);
    return fn;
}

/* One plan for ordinary calls, and if that assumed anything, another for the rest. */
static bool make_plan(Compiler *c, Program *program, EntryPoint *entry, const IrFunc *common) {
    Tuner tuner = {c->arena, &c->diags, &c->settings.tuning},
          quiet = {c->arena, NULL, tuner.tuning};
    Facts facts = {0};
    Host host = {c,
                 &tuner,
                 program,
                 entry,
                 optimised(&tuner, common, &entry->interface, &facts),
                 .plan.b = ir_new_function(c->arena, entry->c_name, entry->span)};
    IrBuilder *b = &host.plan.b;
    IrNodes leaves = add_interface_parameters(b, &entry->interface), results = {0};
    VEC_EACH (result, entry->results)
        VEC_PUSH(c->arena, results, ir_add_parameter(b, NULL, type_address));
    VEC_EACH (leaf, entry->updated_leaves)
        VEC_PUSH(c->arena, b->fn->result_types, entry->interface.leaves.items[*leaf]);
    IrOpenIf is_ordinary = ir_begin_if(b, emit_guard(b, facts, (IrNodes){0}, leaves));
    if (!plan_function(host, entry, leaves, results)) return false;
    ir_else(b, is_ordinary);
    host.tuner = &quiet;
    if (facts.list.count) host.fn = optimised(&quiet, common, &entry->interface, NULL);
    if (facts.list.count && !plan_function(host, entry, leaves, results)) return false;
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
        VEC_EACH (origin, origins)
            if ((*origin)->op == IR_PARAMETER)
                entry->interface.is_written[(*origin)->as.place.index] = true;
    }
}

bool build_function_entry(Compiler *c, Program *program, EntryPoint *entry, const IrFunc *typed,
                          const Type *result, KernelOptions options) {
    fatal_set_place(entry->span);
    ir_verify(typed, "type inference");
    IrFunc *fn = verified(inline_calls(c->arena, called_once(c->arena, typed)), "inlining");
    fn->options = options;
    if (!promote_instances(c, fn) || !settle_views(c, fn) || !prepare_callees(c, fn)) return false;
    fn = verified(derive_companions(c->arena, fn), "deriving companions");
    if (options.fast_math && !c->settings.no_fma) fn = fuse_multiply_adds(c->arena, fn);
    Types types = {0};
    add_result_types(c, result, &types);
    entry->kind = ENTRY_FUNCTION;
    entry->results = types;
    fn = hand_over_results(&(Exit){c, entry, hoist_invariants(c->arena, share_loads(c->arena, fn))},
                           types);
    find_written_buffers(c->arena, fn, &entry->interface);
    mark_stored_views(c->arena, fn, entry);
    return make_plan(c, program, entry, fn);
}
