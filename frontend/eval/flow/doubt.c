/* Carries doubt from a value that a statement reads to everything that the statement changes, or
 * would have changed had the value been another. */
#include "frontend/eval/flow/flow.h"

/* A display of names only passes on its items, which have their own doubt. */
static bool only_moves(const Ast *node) {
    if (node->kind != AST_TUPLE && node->kind != AST_LIST)
        return node->kind == AST_NAME || node->kind == AST_CONSTANT;
    VEC_EACH (item, node->as.items)
        if (!only_moves(*item)) return false;
    return true;
}

static bool depends_on_what_it_reads(const Ast *node) {
    if (ast_is_definition(node)) return false;
    return node->kind != AST_ASSIGN || node->as.assign.targets.count > 1 ||
           node->as.assign.targets.items[0]->kind != AST_NAME || !only_moves(node->as.assign.value);
}

/* A statement that runs often is left to the loop around it. */
bool spread_doubt(Evaluator *ev, Scope *scope, const Ast *node, const Object *doubt) {
    if (!span_is_users(node->span)) return true;
    if (!depends_on_what_it_reads(node)) return false;
    if (!is_worth_walking(ev, node)) return true;
    Exception raised = take_exception(ev);
    doubt_changes(find_changes(ev, scope, ONE_STATEMENT(node)), doubt);
    raise_again(ev, raised);
    return ev->raised || ev->program->attempts || ast_may_leave(node);
}
