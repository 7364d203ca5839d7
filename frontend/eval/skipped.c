/* Keeps values honest when code is skipped: whatever it might have changed becomes unknown. */
#include "frontend/eval/values.h"

typedef struct {
    Evaluator *ev;
    Scope *scope;
    Object *why;
    bool may_return;
} Skip;

void forget(Object *container, const Object *why) {
    if (container->kind == OBJECT_LIST || container->kind == OBJECT_DICT) *container = *why;
}

static void forget_name(void *context, Symbol name, Span span) {
    (void)span;
    Skip *skip = context;
    scope_bind(skip->ev, skip->scope, name, skip->why);
}

/* Any container that the code names, it may change. */
static void forget_containers(void *context, const Ast *node) {
    Skip *skip = context;
    if (node->kind == AST_FUNCTION || node->kind == AST_LAMBDA) return;
    skip->may_return |= node->kind == AST_RETURN;
    Object *value =
        node->kind == AST_NAME ? scope_lookup(skip->ev, skip->scope, node->as.name) : NULL;
    if (value) forget(value, skip->why);
    ast_each_child(node, forget_containers, skip);
}

Flow skip_code(Evaluator *ev, Scope *scope, Asts code, Object *why) {
    Skip skip = {ev, scope, why, false};
    VEC_EACH (node, code) {
        forget_containers(&skip, *node);
        ast_each_binding(ev->c, *node, forget_name, &skip);
    }
    ev->returned = why;
    return skip.may_return ? FLOW_RETURN : FLOW_NEXT;
}
