/* Inlining, from the leaves of the call graph up. */
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

enum {
    ALWAYS_INLINED_SIZE = 60,
    CROWDED_SIZE = 20000, /* past this, a function stops taking in large callees */
};

typedef struct {
    Arena *arena;
    Map prepared; /* original function to its copy with calls inlined */
} Inliner;

typedef struct {
    IrNode *scope;
    Span span;
} CallSite;

static IrFunc *prepare(Inliner *inliner, const IrFunc *fn);

static bool return_to_call_site(IrRewriter *rw, const IrNode *node) {
    const CallSite *site = rw->context;
    if (!span_is_users(node->span)) rw->b.span = site->span; /* the prelude is never shown */
    if (node->op == IR_RETURN) ir_jump(&rw->b, site->scope, rewritten_list(rw, node->args));
    return node->op == IR_RETURN;
}

static void expand(IrRewriter *rw, const IrNode *call, const IrFunc *callee) {
    CallSite site = {ir_emit_structure(&rw->b, IR_SCOPE, (IrNodes){0}), call->span};
    VEC_EACH (result, call->results) ir_add_result(&rw->b, site.scope, (*result)->type);
    IrRewriter body = {rw->b, ARENA_ARRAY(rw->b.arena, IrNode *, callee->node_count),
                       return_to_call_site, &site};
    body.b.block = site.scope->blocks[0];
    rewrite_set_list(&body, callee->body->parameters, rewritten_list(rw, call->args));
    rewrite_block(&body, callee->body);
    rewrite_set_list(rw, call->results, conclude_structure(&rw->b, site.scope));
}

static bool inline_call(IrRewriter *rw, const IrNode *node) {
    if (node->op != IR_CALL) return false;
    IrFunc *callee = prepare(rw->context, node->as.callee);
    bool has_room = rw->b.fn->node_count < CROWDED_SIZE || callee->node_count < ALWAYS_INLINED_SIZE;
    if (!callee->is_recursive && has_room) {
        expand(rw, node, callee);
    } else {
        IrNode *call = ir_call(&rw->b, callee, rewritten_list(rw, node->args));
        rewrite_set_list(rw, node->results, call->results);
    }
    return true;
}

/* Recursion makes a function's own effects part of the sum, so this adds up the originals. */
static unsigned total_effects(Arena *arena, const IrFunc *fn) {
    IrFuncs functions = ir_reachable_functions(arena, (IrFunc *)fn);
    unsigned effects = 0;
    VEC_EACH (function, functions) effects |= ir_block_effects((*function)->body);
    return effects;
}

static IrFunc *prepare(Inliner *inliner, const IrFunc *fn) {
    Arena *arena = inliner->arena;
    IrFunc *prepared = map_get(&inliner->prepared, fn);
    if (prepared) return prepared;
    map_put(arena, &inliner->prepared, fn, prepared = arena_copy(arena, fn, sizeof *fn));
    if (fn->is_recursive) prepared->effects = total_effects(arena, fn);
    *prepared = *simplify(arena, rewrite_function(arena, prepared, inline_call, inliner));
    prepared->effects |= ir_block_effects(prepared->body);
    return prepared;
}

IrFunc *inline_calls(Arena *arena, const IrFunc *fn) {
    Inliner inliner = {.arena = arena};
    if (!fn->is_recursive) return prepare(&inliner, fn);
    /* A kernel that calls itself: the outermost call must be a function of its own. */
    IrFunc outermost = *fn;
    outermost.is_recursive = false;
    return prepare(&inliner, &outermost);
}
