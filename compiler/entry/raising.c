#include "compiler/entry/raising.h"

#include "compiler/analysis/segments.h"

static const Builtin clear_mark = {"clear_mark",
                                   .lowering = {LOWER_HOST, "pyk_clear_mark", HOST_TAKES_CALL},
                                   .effects = EFFECT_OUTSIDE};
static const Builtin number_step = {"number_step",
                                    .lowering = {LOWER_HOST, "pyk_number_step", HOST_TAKES_CALL},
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

static void note_combining(void *found, IrNode *node) {
    *(bool *)found |= node->op == IR_PARALLEL && !ir_is_pointwise(node);
}

/* Nothing follows a last step that is a single launch, so that may raise for free. */
static IrNodes followed_nodes(const Host *host, const Placement *placement) {
    IrNodes nodes = host->fn->body->nodes;
    const EntryPoint *entry = host->scheduler->entry;
    if (VEC_POP(nodes)->op != IR_RETURN || !nodes.count || entry->updated_leaves.count ||
        entry->changes_handle)
        return host->fn->body->nodes;
    IrNode *last = VEC_LAST(nodes);
    bool has_segments = false;
    ir_walk(IR_BLOCK_OF(last), note_combining, &has_segments);
    nodes.count -= placement->placings[last->id] == IN_PARALLEL && !has_segments;
    return nodes;
}

void begin_marking(Host *host, const Placement *placement) {
    host->has_mark = any_raises_on_device(placement, followed_nodes(host, placement));
    if (!host->has_mark) return;
    host->slot_count++;
    ask_stub(host, &clear_mark, IR_LIST(host->slot_memory));
}

static IrNode *mark_is(IrBuilder *b, IrNode *mark, IrOp relation, IrNode *number) {
    return ir_binary(b, relation, ir_load(b, type_uint64, mark, SLOT_BYTES), number);
}

void skip_after_raise(Outline *o) {
    Host *host = o->host;
    IrBuilder *b = &o->rw.b;
    if (!host->has_mark) return;
    o->step_number =
        outline_argument(o, ir_builtin(&host->plan.b, &number_step, type_uint64, (IrNodes){0}));
    o->mark = outline_argument(o, host->slot_memory);
    if (!host->may_have_raised) return;
    IrOpenIf has_raised = ir_begin_if(b, mark_is(b, o->mark, IR_LT, o->step_number));
    ir_emit(b, IR_RETURN, NULL, (IrNodes){0});
    ir_end_if(b, has_raised);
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

/* A thread that has raised has left nothing for its team, so their result must not be used. */
static void guard_epilogue(IrRewriter *rw, const Marker *marker, Segments segments) {
    IrBuilder *b = &rw->b;
    const IrNode *map = segments.map;
    IrOpenParallel open =
        ir_begin_parallel(b, map->as.parallel, rewritten_list(rw, ir_extents(map)), (IrNodes){0});
    rewrite_set_list(rw, ir_indices(map), open.indices);
    rewrite_nodes(rw, segments.prologue);
    rewrite_block(rw, IR_BLOCK_OF(segments.inner));
    IrOpenIf is_whole =
        ir_begin_if(b, ir_unary(b, IR_NOT, mark_is(b, marker->mark, IR_LE, marker->number)));
    rewrite_nodes(rw, segments.epilogue);
    ir_end_if(b, is_whole);
    ir_end_parallel(b, open, (IrNodes){0});
}

/* A thread that ends counts as having reached each barrier, but only a fence makes sure that the
 * others then see its mark. */
IrFunc *with_marked_raises(Outline *o, IrFunc *stage) {
    Host *host = o->host;
    if (!host->has_mark || !(ir_block_effects(stage->body) & EFFECT_RAISES)) return stage;
    host->may_have_raised = true;
    Marker marker = {&(Map){.index = {0}}, .effects = EFFECT_WRITES};
    IrRewriter rw = rewrite_start(host->arena, stage, mark_raise, &marker);
    rewrite_parameters(&rw, stage);
    marker.mark = rw.b.fn->body->parameters.items[o->mark->as.place.index];
    marker.number = rw.b.fn->body->parameters.items[o->step_number->as.place.index];
    VEC_EACH (node, stage->body->nodes) {
        Segments segments = ir_is_pointwise(*node) ? segments_of(*node) : (Segments){0};
        if (segments.inner) marker.effects |= EFFECT_ORDERS;
        if (segments.inner)
            guard_epilogue(&rw, &marker, segments);
        else
            rewrite_block(&rw, IR_BLOCK_OF(*node));
    }
    return rw.b.fn;
}
