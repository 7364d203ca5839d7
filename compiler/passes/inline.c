/* Inlining, from the leaves of the call graph up. */
#include "compiler/ir/rewrite.h"
#include "compiler/passes/instances.h"
#include "compiler/passes/passes.h"

enum {
    ALWAYS_INLINED_SIZE = 60,
    ROUTINE_SIZE = 250,
    MOST_LOOPS = 48,      /* LLVM's time grows faster than the loops in one function */
    CROWDED_SIZE = 20000, /* past this, a function stops taking in large callees */
};

typedef struct {
    Arena *arena;
    Map prepared; /* original function to its copy with calls inlined */
    size_t loops; /* that the function being copied has taken in */
} Inliner;

typedef struct {
    IrNode *scope;
    const IrNode *call;
    const IrInlining *own; /* of the callee's own code */
    Map nested;            /* the inlinings inside the callee, to their copies inside `own` */
    Map instances;         /* the storages of those that the callee makes, to this call's */
} CallSite;

static IrFunc *prepare(Inliner *inliner, const IrFunc *fn);

static const IrInlining *inside_call(Arena *arena, CallSite *site, const IrInlining *inner) {
    if (!inner) return site->own;
    IrInlining *copy = map_get(&site->nested, inner);
    if (copy) return copy;
    copy = arena_copy(arena, inner, sizeof *inner);
    copy->outer = inside_call(arena, site, inner->outer);
    if (!span_is_users(copy->call)) copy->call = site->call->span;
    map_put(arena, &site->nested, inner, copy);
    return copy;
}

/* An instance may outlive the call in a field, so each call makes its own. */
static IrNode *instance_of_call(IrBuilder *b, CallSite *site, const IrStorage *storage) {
    IrStorage *own = map_get(&site->instances, storage);
    if (!own)
        map_put(b->arena, &site->instances, storage,
                own = arena_copy(b->arena, storage, sizeof *storage));
    return ir_storage(b, own);
}

static bool return_to_call_site(IrRewriter *rw, const IrNode *node) {
    CallSite *site = rw->context;
    bool is_shown = span_is_users(node->span); /* the prelude never is */
    if (!is_shown) rw->b.span = site->call->span;
    rw->b.inlined = is_shown ? inside_call(rw->b.arena, site, node->inlined) : site->call->inlined;
    if (node->op == IR_RETURN) ir_jump(&rw->b, site->scope, rewritten_list(rw, node->args));
    bool is_instance = node->op == IR_STORAGE && is_instance_storage(node->as.storage);
    if (is_instance) rewrite_set(rw, node, instance_of_call(&rw->b, site, node->as.storage));
    return node->op == IR_RETURN || is_instance;
}

static IrNodes expand_at(IrBuilder *b, const IrNode *call, const IrInlining *own,
                         const IrFunc *callee, IrNodes args) {
    CallSite site = {ir_emit_structure(b, IR_SCOPE, (IrNodes){0}), call, .own = own};
    VEC_EACH (type, callee->result_types) ir_add_result(b, site.scope, *type);
    IrRewriter body = {*b, ARENA_ARRAY(b->arena, IrNode *, callee->node_count), return_to_call_site,
                       &site};
    body.b.block = site.scope->blocks[0];
    rewrite_set_list(&body, callee->body->parameters, args);
    rewrite_block(&body, callee->body);
    return conclude_structure(b, site.scope);
}

static void expand(IrRewriter *rw, const IrNode *call, const IrFunc *callee) {
    IrInlining inlining = {callee->name, callee->span, call->span, call->inlined};
    const IrInlining *own = span_is_users(callee->span)
                                ? arena_copy(rw->b.arena, &inlining, sizeof inlining)
                                : call->inlined;
    rewrite_set_list(rw, call->results,
                     expand_at(&rw->b, call, own, callee, rewritten_list(rw, call->args)));
}

IrNodes inline_call_at(IrBuilder *b, const IrFunc *callee, IrNodes args) {
    if (ir_is_terminated(b->block)) return (IrNodes){0};
    return expand_at(b, &(IrNode){.span = b->span, .inlined = b->inlined}, b->inlined, callee,
                     args);
}

/* A long numerical routine of the prelude gains nothing from its caller, and each copy of it would
 * cost ptxas a tenth of a second or more. */
static bool is_routine(const IrFunc *fn) {
    VEC_EACH (parameter, fn->body->parameters)
        if (!is_float((*parameter)->type)) return false;
    return !span_is_users(fn->span) && fn->node_count >= ROUTINE_SIZE &&
           !(fn->effects & ~(unsigned)EFFECT_READS);
}

typedef struct {
    size_t loops;
    bool needs_caller; /* later passes must see it together with its caller */
} Contents;

static void note_contents(void *context, IrNode *node) {
    Contents *contents = context;
    contents->loops += ir_repeats(node);
    contents->needs_caller |= node->op == IR_ALLOCATE || (ir_effects(node) & EFFECT_WAITS) ||
                              node->op == IR_PARALLEL || (node->proved & ASKED_PARALLEL);
}

static bool take_room_for_loops(Inliner *inliner, const IrFunc *callee) {
    Contents contents = {0};
    ir_walk(callee->body, note_contents, &contents);
    VEC_EACH (parameter, callee->body->parameters)
        contents.needs_caller |= (*parameter)->type == type_address;
    VEC_EACH (type, callee->result_types) contents.needs_caller |= *type == type_address;
    if (contents.loops && !contents.needs_caller && inliner->loops + contents.loops > MOST_LOOPS)
        return false;
    inliner->loops += contents.loops;
    return true;
}

static bool inline_call(IrRewriter *rw, const IrNode *node) {
    if (!ir_callee(node)) return false;
    IrFunc *callee = prepare(rw->context, ir_callee(node));
    if (node->op == IR_PARALLEL) {
        rewrite_copy(rw, node);
        rewritten(rw, node)->as.parallel.combiner = callee;
        return true;
    }
    bool has_room = rw->b.fn->node_count < CROWDED_SIZE || callee->node_count < ALWAYS_INLINED_SIZE;
    if (!callee->is_recursive && !is_routine(callee) && !callee->is_combiner && has_room &&
        take_room_for_loops(rw->context, callee)) {
        expand(rw, node, callee);
    } else {
        IrNode *call = ir_call(&rw->b, callee, rewritten_list(rw, node->args));
        rewrite_set_list(rw, node->results, call->results);
    }
    return true;
}

static IrFunc *prepare(Inliner *inliner, const IrFunc *fn) {
    Arena *arena = inliner->arena;
    IrFunc *prepared = map_get(&inliner->prepared, fn);
    if (prepared) return prepared;
    map_put(arena, &inliner->prepared, fn, prepared = arena_copy(arena, fn, sizeof *fn));
    if (fn->is_recursive) prepared->effects = ir_total_effects(arena, fn->body);
    size_t callers_loops = inliner->loops;
    inliner->loops = 0;
    *prepared = *simplify(arena, rewrite_function(arena, prepared, inline_call, inliner));
    inliner->loops = callers_loops;
    prepared->effects |= ir_block_effects(prepared->body);
    if (is_routine(prepared)) prepared->effects = 0; /* it can read only its own tables */
    return prepared;
}

IrFunc *inline_calls(Arena *arena, const IrFunc *fn) {
    Inliner inliner = {.arena = arena};
    IrFunc outermost = *fn; /* if a kernel calls itself, this call must be a function of its own */
    outermost.is_recursive = false;
    IrFunc *inlined = prepare(&inliner, fn->is_recursive ? &outermost : fn);
    IrFuncs functions = ir_reachable_functions(arena, inlined);
    VEC_EACH (function, functions) **function = *settle_lazy_checks(arena, *function);
    return inlined;
}

/* A reduction may round as it likes, so its sum takes in a product. */
static bool fuse_into_sum(IrRewriter *rw, const IrNode *call) {
    IrNodes body = call->as.callee->body->nodes, args = rewritten_list(rw, call->args);
    if (args.count != 2 || body.count != 2 || body.items[0]->op != IR_ADD) return false;
    const IrNode *product = args.items[1];
    if (product->op != IR_MUL || !is_float(product->type) || is_half(product->type)) return false;
    rewrite_set(
        rw, call->results.items[0],
        ir_arithmetic(&rw->b, IR_FMA,
                      IR_LIST(product->args.items[0], product->args.items[1], args.items[0])));
    return true;
}

static bool expand_combiner(IrRewriter *rw, const IrNode *node) {
    if (node->op != IR_CALL || !node->as.callee->is_combiner) return false;
    if (!*(const bool *)rw->context || !fuse_into_sum(rw, node)) expand(rw, node, node->as.callee);
    return true;
}

IrFunc *expand_combiners(Arena *arena, const IrFunc *fn, bool fuses_products) {
    return simplify(arena, rewrite_function(arena, fn, expand_combiner, &fuses_products));
}
