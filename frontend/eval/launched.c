/* Numba compiles a function without a signature at its first launch, and we at the module's end.
 * Notebooks often rebind a global in between, so this remembers what the launch saw. */
#include "frontend/eval/reading.h"
#include "frontend/eval/values.h"

typedef struct {
    Evaluator *ev;
    Function *function;
    Scope *locals;
    size_t depth;
} Launching;

static void remember_globals(Evaluator *ev, Function *function, Span launch, size_t depth);

static void remember_names(void *context, const Ast *node) {
    const Launching *l = context;
    Symbol name = node->kind == AST_NAME ? node->as.name : NULL;
    Object *value =
        name && !map_get(&l->locals->names, name) ? scope_peek(l->ev, l->locals, name) : NULL;
    if (value) map_put(l->ev->arena, &l->function->at_launch, name, value);
    if (value && object_function(value))
        remember_globals(l->ev, object_function(value), l->function->launch, l->depth + 1);
    ast_each_child(node, remember_names, context);
}

static void remember_globals(Evaluator *ev, Function *function, Span launch, size_t depth) {
    if (function->launch.source || !span_is_users(function->tree->span) ||
        depth >= LIMIT_CALL_DEPTH)
        return;
    function->launch = launch;
    Launching launching = {ev, function, unrun_scope(ev, function->scope, function->tree), depth};
    Asts body = function_body(function->tree);
    VEC_EACH (statement, body) remember_names(&launching, *statement);
}

void note_launch(Evaluator *ev, const Jit *jit, Span launch) {
    if (jit->kind == JIT_CUDA && !jit->signatures.count)
        remember_globals(ev, jit->function, launch, 0);
}

bool differs_from_launch(const Function *function, Symbol name, const Object *now) {
    const Object *then = map_get(&function->at_launch, name);
    return then && then != now && !is_unknown(then) && !is_unknown(now) &&
           !objects_equal(then, now);
}
