#include "compiler/passes/arrays/raising.h"

#include "compiler/passes/arrays/forms.h"

static const Builtin clear_mark = {"clear_mark",
                                   .lowering = {LOWER_HOST, "pyk_clear_mark", HOST_TAKES_CALL},
                                   .effects = EFFECT_OUTSIDE};
static const Builtin number_launch = {
    "number_launch", .lowering = {LOWER_HOST, "pyk_number_launch", HOST_TAKES_CALL},
    .effects = EFFECT_OUTSIDE};
static const Builtin fence = {"fence", .lowering = {LOWER_FENCE, "llvm.nvvm.membar.gl", 0},
                              .effects = EFFECT_ORDERS};

static bool any_raises_on_device(const Placement *placement, IrNodes nodes) {
    VEC_EACH (node, nodes)
        if (raises_on_device(placement, *node)) return true;
    return false;
}

bool raises_on_device(const Placement *placement, IrNode *node) {
    if (placement->placings[node->id] != ON_HOST)
        return ir_block_effects(&(IrBlock){.nodes = IR_LIST(node)}) & EFFECT_RAISES;
    for (size_t side = 0; side < 2 && node->blocks[side]; side++)
        if (any_raises_on_device(placement, node->blocks[side]->nodes)) return true;
    return false;
}

/* Nothing follows a last step that is a single launch, so that may raise for free. */
static IrNodes followed_nodes(const Host *host, const Placement *placement) {
    IrNodes nodes = host->fn->body->nodes;
    if (VEC_POP(nodes)->op != IR_RETURN || !nodes.count || host->entry->updated_leaves.count)
        return host->fn->body->nodes;
    IrNode *last = VEC_LAST(nodes);
    nodes.count -=
        placement->placings[last->id] == IN_PARALLEL && !form_of(host->c->arena, last).terms.count;
    return nodes;
}

void begin_marking(Host *host, const Placement *placement) {
    host->has_mark = any_raises_on_device(placement, followed_nodes(host, placement));
    if (!host->has_mark) return;
    host->slot_count++;
    ask_stub(host, &clear_mark, IR_LIST(host->slot_memory));
}

/* Ends the thread if `mark RELATION number`. */
static void return_if_mark_is(Device *d, IrOp relation) {
    IrBuilder *b = &d->rw.b;
    IrNode *mark = ir_load(b, type_uint64, device_argument(d, d->host->slot_memory), SLOT_BYTES);
    IrOpenIf has_raised = ir_begin_if(b, ir_binary(b, relation, mark, d->launch_number));
    ir_emit(b, IR_RETURN, NULL, (IrNodes){0});
    ir_end_if(b, has_raised);
}

void skip_after_raise(Device *d) {
    Host *host = d->host;
    if (!host->has_mark) return;
    d->launch_number =
        device_argument(d, ir_builtin(&host->plan.b, &number_launch, type_uint64, (IrNodes){0}));
    device_argument(d, host->slot_memory);
    if (host->may_have_raised) return_if_mark_is(d, IR_LT);
}

void stop_if_own_launch_raised(Device *d) {
    if (d->host->has_mark && (ir_block_effects(d->rw.b.fn->body) & EFFECT_RAISES))
        return_if_mark_is(d, IR_LE);
}

typedef struct {
    Map *callees;          /* those that raise, to copies that also take the next two values */
    IrNode *mark, *number; /* in the function being copied */
    unsigned effects;      /* of setting the mark */
} Marker;

static bool mark_raise(IrRewriter *rw, const IrNode *node);

static IrFunc *marking_callee(Arena *arena, Marker marker, const IrFunc *callee) {
    IrFunc *known = map_get(marker.callees, callee);
    if (known) return known;
    IrRewriter rw = rewrite_start(arena, callee, mark_raise, &marker);
    map_put(arena, marker.callees, callee, rw.b.fn);
    rewrite_parameters(&rw, callee);
    marker.mark = ir_add_parameter(&rw.b, NULL, type_address);
    marker.number = ir_add_parameter(&rw.b, NULL, type_uint64);
    rw.b.fn->effects |= marker.effects;
    rewrite_block(&rw, callee->body);
    return rw.b.fn;
}

static bool mark_raise(IrRewriter *rw, const IrNode *node) {
    const Marker *marker = rw->context;
    IrBuilder *b = &rw->b;
    if (node->op == IR_RAISE) {
        ir_store(b, marker->mark, marker->number, SLOT_BYTES);
        if (marker->effects & EFFECT_ORDERS) ir_builtin(b, &fence, NULL, (IrNodes){0});
    }
    if (node->op != IR_CALL || !(ir_effects(node) & EFFECT_RAISES)) return false;
    IrNodes args = rewritten_list(rw, node->args);
    VEC_PUSH(b->arena, args, marker->mark);
    VEC_PUSH(b->arena, args, marker->number);
    IrFunc *callee = marking_callee(b->arena, *marker, node->as.callee);
    rewrite_set_list(rw, node->results, ir_call(b, callee, args)->results);
    return true;
}

/* A thread that ends counts as having reached each barrier, but only a fence makes sure that the
 * others then see its mark. */
IrFunc *with_marked_raises(Device *d, IrFunc *kernel) {
    Host *host = d->host;
    unsigned effects = ir_block_effects(kernel->body);
    if (!host->has_mark || !(effects & EFFECT_RAISES)) return kernel;
    host->may_have_raised = true;
    Marker marker = {&(Map){.index = {0}},
                     .effects = EFFECT_WRITES | (effects & EFFECT_WAITS ? EFFECT_ORDERS : 0)};
    IrRewriter rw = rewrite_start(host->c->arena, kernel, mark_raise, &marker);
    rewrite_parameters(&rw, kernel);
    marker.mark = rewritten(&rw, device_argument(d, host->slot_memory));
    marker.number = rewritten(&rw, d->launch_number);
    rewrite_block(&rw, kernel->body);
    return rw.b.fn;
}
