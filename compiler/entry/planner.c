#include "compiler/entry/planner.h"

#include "compiler/entry/launches.h"
#include "compiler/entry/placement.h"
#include "compiler/entry/raising.h"
#include "compiler/entry/resident.h"
#include "compiler/entry/result_shapes.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/stub_calls.h"

static const Builtin note_extent = {"note_extent",
                                    .lowering = {LOWER_HOST, "pyk_note_extent", HOST_TAKES_CALL},
                                    .effects = EFFECT_OUTSIDE};
static const Builtin has_allocator = {
    "has_allocator", .lowering = {LOWER_HOST, "pyk_has_allocator", HOST_TAKES_CALL},
    .effects = EFFECT_OUTSIDE};
static const Builtin place_result = {"place_result",
                                     .lowering = {LOWER_HOST, "pyk_place_result", HOST_TAKES_CALL},
                                     .effects = EFFECT_OUTSIDE};
static const Builtin await_faults = {
    "await_faults",
    .lowering = {LOWER_HOST, "pyk_await_faults", HOST_TAKES_CALL | HOST_TAKES_MODULE},
    .effects = EFFECT_OUTSIDE};

typedef struct {
    size_t number;
    size_t first_extent; /* among those of all results */
    bool is_late;
} Result;

typedef struct {
    Host host;
    Placement placement;
    IrNodes serial;     /* waiting to go into one kernel of one thread */
    IrNodes roots;      /* the addresses in scope that may be scratch memory */
    size_t outer_roots; /* how many of them are from outside this block */
    Map results;        /* allocations to their Result */
    IrNodes inferred;   /* in the plan: each extent of each result, or NULL */
    const IrNode *first_wait;
    size_t waits;              /* the places that do, so far */
    unsigned needs;            /* see EntryPoint */
    bool has_unchecked_launch; /* of a kernel that may raise, with no wait right after it */
    Residence residence;
    const Resident *rehearsed; /* the loop that is being planned with no launches, or NULL */
} Planner;

static void plan_block(Planner *p, const IrBlock *block);

/* Runs the waiting operations, and then gives each of `places` the matching one of `values`. */
static void run_in_one_thread(Planner *p, IrNodes places, IrNodes values) {
    if (p->rehearsed || (!p->serial.count && !places.count)) return;
    Outline *o = outline_begin(&p->host, (p->serial.count ? p->serial : places).items[0]->span);
    VEC_EACH (node, p->serial) outline_serial(o, *node);
    VEC_EACH (value, values) outline_import(o, *value);
    for (size_t i = 0; i < places.count; i++)
        outline_keep(o, places.items[i], outline_import(o, values.items[i]));
    p->serial.count = 0;
    outline_run(o);
}

static void catch_up(Planner *p) {
    run_in_one_thread(p, (IrNodes){0}, (IrNodes){0});
}

static void note_wait(Planner *p, const IrNode *cause) {
    if (!p->first_wait) p->first_wait = cause;
    p->waits++;
}

static IrNode *wait_for(Planner *p, const IrNode *cause, const Type *type) {
    note_wait(p, cause);
    IrNode *value = await_slot(&p->host, type);
    if (p->has_unchecked_launch) ask_stub(&p->host, &await_faults, (IrNodes){0});
    return value;
}

/* The stub's copy of a value, for which it waits if it must. */
static IrNode *on_host(Planner *p, IrNode *value) {
    Host *host = &p->host;
    if (ir_is_constant(value) || host->is_host[value->id]) return rewritten(&host->plan, value);
    IrNode stand_in = awaited;
    stand_in.span = value->span;
    run_in_one_thread(p, IR_LIST(&stand_in), IR_LIST(value));
    return wait_for(p, value, value->type);
}

static IrNodes all_on_host(Planner *p, IrNodes values) {
    IrNodes copies = {0};
    VEC_EACH (value, values) VEC_PUSH(p->host.arena, copies, on_host(p, *value));
    return copies;
}

/* Work that still waits its turn may use any memory, so it must have been launched. */
static void hold_what_is_needed(Planner *p, const IrNode *at) {
    Host *host = &p->host;
    size_t kept = p->outer_roots;
    host->held.count = 0;
    VEC_PUSH(host->arena, host->held, host->slot_memory);
    for (size_t i = 0; i < p->roots.count; i++) {
        IrNode *root = p->roots.items[i];
        const IrNode *last_use = p->placement.last_use[root->id];
        if (!last_use || ir_precedes(last_use, at)) continue;
        VEC_PUSH(host->arena, host->held, rewritten(&host->plan, root));
        if (i >= p->outer_roots) p->roots.items[kept++] = root;
    }
    p->roots.count = kept;
}

static void add_roots(Planner *p, IrNodes values) {
    VEC_EACH (value, values)
        if ((*value)->type == type_address) VEC_PUSH(p->host.arena, p->roots, *value);
}

static void tell_extent(Planner *p, size_t number, IrNode *extent) {
    ask_stub(&p->host, &note_extent, IR_LIST(ir_int64(&p->host.plan.b, (int64_t)number), extent));
}

/* The caller can ask for a result's shape before anything runs. */
static void infer_result_shape(Planner *p, const IrNode *allocation) {
    Arena *arena = p->host.arena;
    Result result = {p->results.entries.count, p->inferred.count, false};
    map_put(arena, &p->results, allocation, arena_copy(arena, &result, sizeof result));
    VEC_EACH (extent, allocation->args) {
        IrNode *inferred = infer_extent(&p->host, *extent);
        tell_extent(p, p->inferred.count, inferred ? inferred : bound_extent(&p->host, *extent));
        VEC_PUSH(arena, p->inferred, inferred);
    }
}

/* A caller with an allocator has made no room yet, so it can have any shape. */
static void check_guess(Planner *p, size_t number, IrNode *guess, IrNode *extent) {
    IrBuilder *b = &p->host.plan.b;
    IrOpenIf is_wrong = ir_begin_if(b, ir_binary(b, IR_NE, guess, extent));
    ir_raise_if(
        b, ir_binary(b, IR_EQ, ask_stub(&p->host, &has_allocator, (IrNodes){0}), ir_int64(b, 0)),
        "ValueError",
        "the shape of the result depends on the data: an axis has %d elements, and "
        "room was made for %d",
        IR_LIST(extent, guess));
    tell_extent(p, number, extent);
    ir_end_if(b, is_wrong);
}

/* Once the true extents are known. A dry run does not get past a wait, and need not draw what the
 * call will, so a shape that comes after either is late. Gives the address of the caller's memory.
 */
static IrNode *settle_result(Planner *p, const IrNode *allocation, Result *result,
                             IrNodes extents) {
    IrBuilder *b = &p->host.plan.b;
    bool is_foreseen = !p->first_wait && !(p->needs & HOST_NEEDS_SEED);
    for (size_t axis = 0; axis < extents.count; axis++) {
        IrNode *guess = p->inferred.items[result->first_extent + axis];
        if (follows_from_arguments(&p->host, allocation->args.items[axis])) continue;
        if (guess && !is_foreseen) {
            check_guess(p, result->first_extent + axis, guess, extents.items[axis]);
            continue;
        }
        tell_extent(p, result->first_extent + axis, extents.items[axis]);
        result->is_late |= !is_foreseen;
    }
    return ir_builtin(b, &place_result, type_address,
                      IR_LIST(ir_int64(b, (int64_t)result->number),
                              ir_int64(b, (int64_t)result->first_extent),
                              ir_int64(b, (int64_t)extents.count),
                              ir_int64(b, (int64_t)allocation->as.element->size)));
}

static void plan_allocation(Planner *p, const IrNode *node) {
    Host *host = &p->host;
    IrBuilder *b = &host->plan.b;
    IrNodes extents = all_on_host(p, node->args);
    Result *result = map_get(&p->results, node);
    IrNode *count = ir_int64(b, 1),
           *address = result ? settle_result(p, node, result, extents) : NULL;
    for (size_t axis = extents.count; axis--;) {
        rewrite_set(&host->plan, node->results.items[1 + axis], count);
        count = checked_product(host, count, extents.items[axis]);
    }
    if (!address) {
        catch_up(p);
        hold_what_is_needed(p, node);
        explain(host->scheduler->tuner, TUNE_FUSE, node->span,
                "this array is stored, in scratch memory");
        release_scratch(host);
        address = emit_scratch(
            b, checked_product(host, count, ir_int64(b, (int64_t)node->as.element->size)));
    }
    rewrite_set(&host->plan, node->results.items[0], address);
    add_roots(p, node->results);
}

/* The stub sizes the launch, so it must have the extents even if that means waiting. */
static IrNodes launch_extents(Arena *arena, const IrNode *op) {
    const IrNode *inner = ir_is_pointwise(op) ? segments_of(op).inner : NULL;
    IrNodes all = ir_concatenate(arena, ir_extents(op), inner ? ir_extents(inner) : (IrNodes){0});
    IrNodes extents = {0};
    VEC_EACH (extent, all)
        if (!ir_is_constant(*extent) && ir_precedes(*extent, op)) VEC_PUSH(arena, extents, *extent);
    return extents;
}

static void plan_parallel(Planner *p, IrNode *op) {
    Host *host = &p->host;
    unsigned alias_classes = mark_accesses(host->aliases, op);
    IrNodes extents = launch_extents(host->arena, op), in_plan = all_on_host(p, extents);
    catch_up(p);
    hold_what_is_needed(p, op);
    host->plan.b.span = op->span;
    Outline *o = outline_begin(host, op->span);
    o->rw.b.fn->alias_classes = alias_classes;
    for (size_t i = 0; i < extents.count; i++) outline_bind(o, extents.items[i], in_plan.items[i]);
    outline_parallel(o, op);
    outline_run(o);
}

/* For what cannot see the mark: a kernel of the user's, and the fields of a handle. */
static void stop_if_raised(Planner *p, const IrNode *cause) {
    if (p->host.has_mark && p->host.may_have_raised) wait_for(p, cause, type_int64);
}

static void plan_launch(Planner *p, IrNode *node, IrNodes operands) {
    stop_if_raised(p, node);
    emit_kernel_launch(&p->host, node, operands);
    if (!launch_may_raise(node) || !launch_of(node)->is_debugged) return;
    note_wait(p, node);
    ask_stub(&p->host, &await_faults, (IrNodes){0});
}

static void plan_stub_call(Planner *p, IrNode *node) {
    Host *host = &p->host;
    IrNodes operands = all_on_host(p, node->args);
    if (is_stub_work(node)) catch_up(p);
    if (ir_is_lowered_as(node, LOWER_LAUNCH)) {
        plan_launch(p, node, operands);
        return;
    }
    unsigned needs = (unsigned)node->as.builtin->lowering.code & HOST_NEEDS;
    if (needs & HOST_WAITS) note_wait(p, node);
    p->needs |= needs;
    rewrite_set(&host->plan, node, ir_emit_like(&host->plan.b, node, operands));
}

/* Sends each value to its place: those that the stub has are appended to `args`. */
static void pass_values(Planner *p, IrNodes places, IrNodes values, IrNodes *args) {
    Arena *arena = p->host.arena;
    IrNodes slots = {0}, stored = {0};
    for (size_t i = 0; i < places.count; i++) {
        if (p->host.is_host[places.items[i]->id]) {
            VEC_PUSH(arena, *args, on_host(p, values.items[i]));
        } else if (places.items[i] != values.items[i]) {
            VEC_PUSH(arena, slots, places.items[i]);
            VEC_PUSH(arena, stored, values.items[i]);
        }
    }
    run_in_one_thread(p, slots, stored);
}

static void add_host_places(Planner *p, IrNode *copy, IrNodes places,
                            IrNode *add(IrBuilder *, IrNode *, const Type *)) {
    VEC_EACH (place, places)
        if (p->host.is_host[(*place)->id])
            rewrite_set(&p->host.plan, *place, add(&p->host.plan.b, copy, (*place)->type));
}

static void plan_structure(Planner *p, IrNode *node) {
    Host *host = &p->host;
    IrBuilder *b = &host->plan.b;
    IrBlock *outer = b->block;
    size_t controls = ir_control_operands(node), roots = p->roots.count,
           outer_roots = p->outer_roots;
    IrNodes args = all_on_host(p, (IrNodes){node->args.items, controls, 0}),
            places = ir_jump_destinations(node);
    pass_values(p, ir_is_loop(node) ? places : (IrNodes){0}, ir_slice(node->args, controls), &args);
    host->may_have_raised |= ir_is_loop(node) && raises_on_device(&p->placement, node);
    IrNode *copy = ir_emit_structure(b, node->op, args);
    rewrite_set(&host->plan, node, copy);
    add_host_places(p, copy, node->blocks[0]->parameters, ir_add_parameter);
    add_host_places(p, copy, node->results, ir_add_result);
    for (size_t i = 0; i < node->results.count; i++) {
        if (host->is_host[places.items[i]->id]) continue;
        slot_offset(host, places.items[i]);
        host->slots[node->results.items[i]->id] = host->slots[places.items[i]->id];
    }
    for (size_t side = 0; side < 2 && node->blocks[side]; side++) {
        b->block = copy->blocks[side];
        p->outer_roots = roots;
        add_roots(p, node->blocks[side]->parameters);
        plan_block(p, node->blocks[side]);
        p->roots.count = roots;
    }
    b->block = outer;
    p->outer_roots = outer_roots;
    add_roots(p, node->results);
}

static IrNodes host_results(const Planner *p, const IrNode *node) {
    IrNodes results = {0};
    VEC_EACH (result, node->results)
        if (p->host.is_host[(*result)->id]) VEC_PUSH(p->host.arena, results, *result);
    return results;
}

/* The launches come first, since planning them shows whether the loop waits. */
static void plan_both_ways(Planner *p, Resident *resident) {
    IrRewriter *plan = &p->host.plan;
    IrNode *loop = resident->loop;
    IrNodes results = host_results(p, loop);
    catch_up(p);
    size_t roots = p->roots.count, earlier_waits = p->waits;
    IrOpenIf launches = ir_begin_if(&plan->b, ir_unary(&plan->b, IR_NOT, resident->is_chosen));
    plan_structure(p, loop);
    ir_else_with(&plan->b, launches, rewritten_list(plan, results));
    p->roots.count = roots;
    hold_what_is_needed(p, loop);
    release_scratch(&p->host);
    launch_resident_loop(resident, p->waits - earlier_waits);
    if (p->waits == earlier_waits && !p->host.scheduler->has_failed) {
        p->rehearsed = resident;
        plan_structure(p, loop);
        p->rehearsed = NULL;
    } else {
        add_roots(p, loop->results);
    }
    rewrite_set_list(plan, results,
                     ir_end_if_with(&plan->b, launches, rewritten_list(plan, results)));
}

static void rehearse_allocation(Planner *p, const IrNode *node) {
    const Rooms *rooms = map_get(&p->rehearsed->rooms, node);
    take_room(&p->host.plan, node, rooms->carriers, rooms->bytes, rooms->memory);
}

static void plan_terminator(Planner *p, const IrNode *node) {
    IrRewriter *plan = &p->host.plan;
    IrNodes args = {0};
    if (node->op == IR_JUMP) {
        pass_values(p, ir_jump_destinations(node->as.target), node->args, &args);
        ir_jump(&plan->b, rewritten(plan, node->as.target), args);
        return;
    }
    size_t result_leaves = 0;
    VEC_EACH (result, p->host.scheduler->entry->results) result_leaves += 1 + (*result)->ndim;
    args = all_on_host(p, ir_slice(node->args, node->op == IR_RETURN ? result_leaves : 0));
    catch_up(p);
    if (node->op == IR_RETURN && p->host.scheduler->entry->changes_handle) stop_if_raised(p, node);
    ir_emit(&plan->b, node->op, NULL, args)->as = node->as;
}

static void plan_block(Planner *p, const IrBlock *block) {
    IrRewriter *plan = &p->host.plan;
    VEC_EACH (each, block->nodes) {
        IrNode *node = *each;
        Placing placing = p->placement.placings[node->id];
        plan->b.span = node->span;
        if (p->rehearsed && placing != ON_HOST) continue;
        if (placing == IN_ONE_THREAD) VEC_PUSH(plan->b.arena, p->serial, node);
        if (placing == IN_PARALLEL) plan_parallel(p, node);
        if (placing != ON_HOST) continue;
        Resident *resident =
            ir_is_loop(node) && !p->rehearsed ? plan_resident_loop(&p->residence, node) : NULL;
        if (resident)
            plan_both_ways(p, resident);
        else if (node->blocks[0])
            plan_structure(p, node);
        else if (ir_is_terminator(node))
            plan_terminator(p, node);
        else if (is_stub_call(node))
            plan_stub_call(p, node);
        else if (node->op == IR_ALLOCATE && p->rehearsed)
            rehearse_allocation(p, node);
        else if (node->op == IR_ALLOCATE)
            plan_allocation(p, node);
        else
            rewrite_copy(plan, node);
    }
}

static void note_unchecked_launch(void *found, IrNode *node) {
    *(bool *)found |= launch_may_raise(node) && !launch_of(node)->is_debugged;
}

bool plan_function(Host host, EntryPoint *entry, IrNodes leaves) {
    Arena *arena = host.arena;
    Planner p = {.host = host, .placement = find_placement(arena, host.fn)};
    p.residence = (Residence){&p.host, &p.placement, .roles = NULL};
    p.host.is_host = p.placement.is_host;
    p.host.slots = ARENA_ARRAY(arena, uint32_t, host.fn->node_count);
    p.host.plan.copies = ARENA_ARRAY(arena, IrNode *, host.fn->node_count);
    p.host.in_stage = ARENA_ARRAY(arena, IrNode *, host.fn->node_count);
    rewrite_set_list(&p.host.plan, host.fn->body->parameters, leaves);
    const IrNode *exit = VEC_LAST(host.fn->body->nodes);
    for (size_t i = 0, leaf = 0; exit->op == IR_RETURN && i < entry->results.count;
         leaf += 1 + entry->results.items[i++]->ndim)
        infer_result_shape(&p, allocation_of(exit->args.items[leaf]));
    IrNode *slot_bytes = ir_int64(&p.host.plan.b, 0);
    p.host.slot_memory = emit_scratch(&p.host.plan.b, slot_bytes);
    ir_walk(host.fn->body, note_unchecked_launch, &p.has_unchecked_launch);
    begin_marking(&p.host, &p.placement);
    if (p.host.has_mark) { /* one copy fetches this slot and the mark before it */
        size_t offset = slot_offset(&p.host, &awaited);
        CHECK(offset == SLOT_BYTES);
    }
    plan_block(&p, host.fn->body);
    slot_bytes->as.integer = (Wide)p.host.slot_count * SLOT_BYTES;
    entry->waits |= p.first_wait != NULL;
    entry->needs |= p.needs;
    MAP_EACH (each, p.results) {
        const Result *result = (*each)->value;
        entry->is_late[result->number] |= result->is_late;
    }
    return !p.host.scheduler->has_failed;
}
