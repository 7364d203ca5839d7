/* `with`, which may swallow an exception as `try` does. */
#include "frontend/eval/flow/flow.h"

/* Runs the body of a `with` as a `try` whose handler is empty. With no `classes`, that takes all.
 */
static Flow execute_suppressed(Evaluator *ev, Scope *scope, const Ast *node, Ast *classes) {
    Ast *handler = ARENA_NEW(ev->arena, Ast), *attempt = ARENA_NEW(ev->arena, Ast);
    *handler = (Ast){.kind = AST_HANDLER, .span = node->span, .as.clause.test = classes};
    *attempt = (Ast){.kind = AST_TRY, .span = node->span};
    attempt->as.attempt = arena_alloc(ev->arena, sizeof *attempt->as.attempt);
    attempt->as.attempt->body = node->as.with.body;
    VEC_PUSH(ev->arena, attempt->as.attempt->handlers, handler);
    return execute_guarded(ev, scope, attempt);
}

/* Only a class of the program's can be seen to swallow exceptions. */
static bool may_swallow(Evaluator *ev, const Scope *scope, const Ast *manager) {
    const Object *owner =
        peek_value(ev, scope, manager->kind == AST_CALL ? manager->as.call.callee : manager);
    const Object *exit = owner ? peek_attribute(ev, owner, intern(ev->c, "__exit__")) : NULL;
    return exit && exit->kind == OBJECT_FUNCTION && ast_returns_value(exit->as.function->tree);
}

static bool is_suppress(Evaluator *ev, const Ast *manager) {
    const char *name =
        manager->kind == AST_CALL ? ast_dotted_name(ev->arena, manager->as.call.callee) : NULL;
    return name && ends_with(name, "suppress");
}

static Flow run_managed(Evaluator *ev, Scope *scope, const Ast *node) {
    const Ast *manager = node->as.with.items.items[0]->as.pair.first;
    if (is_suppress(ev, manager)) {
        Ast classes = {AST_TUPLE, .span = node->span, .as.items = manager->as.call.args};
        return execute_suppressed(ev, scope, node, arena_copy(ev->arena, &classes, sizeof classes));
    }
    return may_swallow(ev, scope, manager) ? execute_suppressed(ev, scope, node, NULL)
                                           : run_block(ev, scope, node->as.with.body);
}

/* The body runs, and the context managers do not: what they may change, at either end, is unknown.
 */
Flow execute_with(Evaluator *ev, Scope *scope, const Ast *node) {
    const Ast *first = node->as.with.items.items[0];
    if (node->as.with.items.count == 1 && !first->as.pair.second &&
        is_suppress(ev, first->as.pair.first))
        return run_managed(ev, scope, node);
    Object *why = object_unknown(ev->arena, node->as.with.items.items[0]->as.pair.first->span,
                                 "context managers are not run at compile time");
    skip_block(ev, scope, node->as.with.items, why);
    Flow flow = run_managed(ev, scope, node);
    Exception raised = take_exception(ev);
    forget_changes(find_changes(ev, scope, node->as.with.items), why);
    raise_again(ev, raised);
    return flow;
}
