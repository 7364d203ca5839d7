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

static bool is_parallel_assignment(const Ast *node) {
    if (node->kind != AST_ASSIGN || node->as.assign.targets.count > 1) return false;
    const Ast *names = node->as.assign.targets.items[0], *values = node->as.assign.value;
    if (names->kind != AST_TUPLE || values->kind != AST_TUPLE ||
        names->as.items.count != values->as.items.count)
        return false;
    for (size_t i = 0; i < names->as.items.count; i++)
        if (names->as.items.items[i]->kind != AST_NAME ||
            values->as.items.items[i]->kind == AST_STARRED)
            return false;
    return true;
}

/* Of `a, b = x, y`, only the pairs whose values are in doubt count. */
static Asts affected_parts(Evaluator *ev, const Scope *scope, const Ast *node) {
    Asts parts = {0};
    if (ev->raised || !is_parallel_assignment(node)) {
        VEC_PUSH(ev->arena, parts, (Ast *)node);
        return parts;
    }
    Asts names = node->as.assign.targets.items[0]->as.items;
    for (size_t i = 0; i < names.count; i++) {
        const Object *value = scope_peek(ev, scope, names.items[i]->as.name);
        if (value && !is_unknown(value) && !value->doubt) continue;
        Ast *part = arena_copy(ev->arena, node, sizeof *node);
        part->as.assign.targets = (Asts){names.items + i, 1, 0};
        part->as.assign.value = node->as.assign.value->as.items.items[i];
        VEC_PUSH(ev->arena, parts, part);
    }
    return parts;
}

/* A statement that runs often is left to the loop around it. */
bool spread_doubt(Evaluator *ev, Scope *scope, const Ast *node, const Object *doubt) {
    if (!span_is_users(node->span)) return true;
    if (!depends_on_what_it_reads(node)) return false;
    if (!is_worth_walking(ev, node)) return true;
    Asts parts = affected_parts(ev, scope, node);
    Exception raised = take_exception(ev);
    doubt_changes(find_changes(ev, scope, parts), doubt);
    raise_again(ev, raised);
    return ev->raised || ev->program->attempts || ast_may_leave(node);
}
