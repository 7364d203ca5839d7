/* Runs every path where it is not known which one the program takes. */
#include "frontend/eval/library/library.h"
#include "frontend/eval/rehearsal/rehearsal.h"

static Objects snapshot(Arena *arena, const Scope *scope) {
    Objects values = {0};
    MAP_EACH (binding, scope->names) VEC_PUSH(arena, values, (*binding)->value);
    return values;
}

/* NULL for a name that was bound later. */
static Object *value_in(Objects values, size_t index) {
    return index < values.count ? values.items[index] : NULL;
}

Paths paths_begin(Evaluator *ev, Scope *scope) {
    ev->steps += scope->names.entries.count / 8;
    return (Paths){.ev = ev, .scope = scope, .before = snapshot(ev->arena, scope)};
}

void paths_add(Paths *paths, Asts code, Flow flow) {
    Evaluator *ev = paths->ev;
    Map *names = &paths->scope->names;
    ev->raised = NULL;
    if (flow != FLOW_RAISE)
        VEC_PUSH(
            ev->arena, paths->outcomes,
            (Outcome){.values = snapshot(ev->arena, paths->scope), .has_left = flow != FLOW_NEXT});
    for (size_t i = 0; i < names->entries.count; i++)
        names->entries.items[i]->value = value_in(paths->before, i);
    if (code.count) forget_changes(find_changes(ev, paths->scope, code, true), paths->why);
}

/* We compile for the path on which there is a GPU: CuPy, Numba's `cuda`, and what it made, win
 * over whatever stands in for them elsewhere. */
static bool is_for_gpu(const Object *object) {
    if (object->kind == OBJECT_JIT) return object->as.jit->targets_cuda;
    if (object->kind == OBJECT_MODULE) return string_equal(object->as.module->name, "cupy");
    return is_library(object, "numba.cuda") || is_library(object, "numba.cuda.jit");
}

Object *paths_join(const Paths *paths, Symbol name, Object *a, Object *b) {
    if (!a || !b) return a ? a : b;
    if (are_same(a, b)) return a;
    if (is_for_gpu(a) != is_for_gpu(b)) return is_for_gpu(a) ? a : b;
    if (a->kind == OBJECT_MODULE && b->kind == OBJECT_NONE && !a->as.module->absence) return a;
    if (paths->ev->rehearsal) return either(paths->ev, a, b, paths->why);
    return apply_defines(paths->ev, paths->scope, name,
                         escape(paths->ev, OBJECTS(a, b), paths->why));
}

static bool was_not_imported(const Object *object) {
    return !object || is_unknown(object) ||
           (object->kind == OBJECT_MODULE && object->as.module->absence);
}

static Object *merged(const Paths *paths, Symbol name, size_t index, bool has_left) {
    Object *value = NULL;
    VEC_EACH (outcome, paths->outcomes) {
        if (outcome->has_left != has_left) continue;
        Object *next = value_in(outcome->values, index);
        bool wins = symbols_contain(outcome->preferred, name) && was_not_imported(value);
        if (wins && value && is_for_gpu(value)) next = made_by(paths->ev, next, MADE_BY_EITHER);
        value = wins ? next : paths_join(paths, name, value, next);
    }
    return value;
}

void paths_merge(const Paths *paths) {
    if (!paths->outcomes.count) return;
    for (size_t i = 0; i < paths->scope->names.entries.count; i++) {
        MapEntry *binding = paths->scope->names.entries.items[i];
        Object *staying = merged(paths, binding->key, i, false);
        Object *leaving = merged(paths, binding->key, i, true);
        /* What a path defined before it returned is still there to be asked for by name. */
        bool was_defined = leaving && leaving != value_in(paths->before, i) &&
                           (!staying || object_function(leaving));
        if (binding->value == value_in(paths->before, i))
            binding->value = was_defined ? paths_join(paths, binding->key, staying, leaving)
                             : staying   ? staying
                                         : leaving;
    }
}

static bool defines_or_imports(const Ast *node) {
    return ast_is_definition(node) || node->kind == AST_IMPORT || node->kind == AST_IMPORT_FROM;
}

/* Only definitions are worth running code on a chance for. */
static bool is_worth_trying(Evaluator *ev, Scope *scope, const Ast *node) {
    if (!span_is_users(node->span) || ev->program->budget.exceeded) return false;
    if (!scope->is_probe && ast_may_leave(ONE_STATEMENT(node))) return false;
    return ast_contains(node, defines_or_imports, NULL) ||
           code_reaches(ev, scope, node, is_entry_decorator, NULL);
}

static Object *under_condition(Evaluator *ev, const Ast *node, Object *why) {
    if (!span_is_users(node->span) || why->as.unknown.is_condition) return why;
    why = unknown_because(ev->arena, why, node->as.flow.test->span,
                          "it depends on this, which is not known");
    why->as.unknown.is_condition = true;
    return why;
}

/* The code is walked before it runs too, while its containers still hold what it takes out. */
static void try_path(Paths *paths, Asts code) {
    Walk *ahead = find_changes(paths->ev, paths->scope, code, false);
    Object *outer = paths->ev->condition;
    paths->ev->condition = arena_copy(paths->ev->arena, paths->why, sizeof(Object));
    Flow flow = run_block(paths->ev, paths->scope, code);
    paths->ev->condition = outer;
    if (paths->ev->raised && !ast_ends_in_raise(code)) {
        Object *raised = paths->ev->raised;
        paths->ev->raised = NULL;
        skip_block(paths->ev, paths->scope, code, raised);
        flow = FLOW_NEXT;
    }
    paths_add(paths, code, ast_ends_in_raise(code) ? FLOW_RAISE : flow);
    forget_changes(ahead, paths->why);
}

/* An `if` or a `for` whose test or iterable has been evaluated. */
static Flow skip_but_for_test(Evaluator *ev, Scope *scope, const Ast *node, Object *why) {
    Ast *rest = arena_copy(ev->arena, node, sizeof *node);
    rest->as.flow.test =
        arena_copy(ev->arena, &(Ast){AST_CONSTANT, .span = node->span}, sizeof(Ast));
    return skip_block(ev, scope, ONE_STATEMENT(rest), why);
}

Flow execute_uncertain_if(Evaluator *ev, Scope *scope, const Ast *node, Object *why) {
    Asts body = node->as.flow.body, orelse = node->as.flow.orelse;
    bool is_check = ast_ends_in_raise(body) || ast_ends_in_raise(orelse);
    if (is_check || !span_is_users(node->span)) ev->program->may_have_raised = why;
    if (is_check && span_is_users(node->span) && !scope->attempts) /* it is taken to pass */
        return run_block(ev, scope, ast_ends_in_raise(body) ? orelse : body);
    why = under_condition(ev, node, why);
    if (is_rehearsed(ev, node)) return rehearse_branches(ev, scope, body, orelse, why);
    if (!is_worth_trying(ev, scope, node)) return skip_but_for_test(ev, scope, node, why);
    Paths paths = paths_begin(ev, scope);
    paths.why = why;
    try_path(&paths, body);
    try_path(&paths, orelse);
    paths_merge(&paths);
    return FLOW_NEXT;
}

Flow skip_loop(Evaluator *ev, Scope *scope, const Ast *node, Object *iterator, Object *why) {
    if (!iterator) return skip_block(ev, scope, ONE_STATEMENT(node), why);
    return skip_but_for_test(ev, scope, node, skip_iteration(ev, iterator, why));
}

/* What the loop changes is unknown. With that so, its definitions are the same in every round. */
Flow execute_uncertain_loop(Evaluator *ev, Scope *scope, const Ast *node, Object *iterator,
                            Object *why) {
    if (why != ev->program->budget.exceeded) why = under_condition(ev, node, why);
    Flow flow = skip_loop(ev, scope, node, iterator, why);
    if (!span_is_users(node->span)) return flow;
    VEC_EACH (statement, node->as.flow.body)
        if ((*statement)->kind == AST_FUNCTION && !ev->raised)
            execute_definition(ev, scope, *statement);
    return flow;
}
