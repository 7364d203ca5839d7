/* `try` and `raise`. A body that imports a missing module, or computes an unknown, may or may not
 * raise where the program really runs, so its handlers are paths too. */
#include <string.h>

#include "frontend/eval/flow/flow.h"

static const char *builtin_name(const Object *object) {
    bool is_builtin =
        object->kind == OBJECT_LIBRARY && starts_with(object->as.library, "builtins.");
    return is_builtin ? object->as.library + sizeof "builtins" : NULL;
}

static bool derives_from(const char *class, const char *base) {
    static const char *const parents[][2] = {
        {"ModuleNotFoundError", "ImportError"}, {"KeyError", "LookupError"},
        {"IndexError", "LookupError"},          {"ZeroDivisionError", "ArithmeticError"},
        {"OverflowError", "ArithmeticError"},   {"NotImplementedError", "RuntimeError"},
        {"RecursionError", "RuntimeError"},     {"FileNotFoundError", "OSError"},
    };
    if (string_equal(class, base) || string_equal(base, "BaseException")) return true;
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        if (string_equal(class, parents[i][0]) && string_equal(base, parents[i][1])) return true;
    return string_equal(base, "Exception") && !string_equal(class, "SystemExit");
}

/* The class of an exception: a builtin's name, or else one of the program's. */
typedef struct {
    const char *name;
    const Object *class;
} Raised;

static bool catches(const Object *caught, Raised raised) {
    if (caught->kind == OBJECT_TUPLE)
        VEC_EACH (item, caught->as.items)
            if (catches(*item, raised)) return true;
    if (!raised.class)
        return builtin_name(caught) && derives_from(raised.name, builtin_name(caught));
    VEC_EACH (base, raised.class->as.class->bases) {
        Raised parent = {builtin_name(*base), (*base)->kind == OBJECT_CLASS ? *base : NULL};
        if (catches(caught, parent.name || parent.class ? parent : (Raised){"Exception", NULL}))
            return true;
    }
    return caught == raised.class;
}

static bool handles(Evaluator *ev, Scope *scope, const Ast *handler, Raised raised) {
    return !handler->as.clause.test ||
           catches(evaluate(ev, scope, handler->as.clause.test), raised);
}

static Flow run_handler(Evaluator *ev, Scope *scope, const Ast *handler, Object *exception) {
    if (handler->as.clause.name) scope_bind(ev, scope, handler->as.clause.name, exception);
    return run_block(ev, scope, handler->as.clause.body);
}

static Flow handle_exception(Evaluator *ev, Scope *scope, Asts handlers) {
    Object *exception = ev->raised;
    Raised raised = {ev->raised_class, *ev->raised_class ? NULL : ev->program->raised_class};
    ev->raised = NULL;
    VEC_EACH (handler, handlers)
        if (handles(ev, scope, *handler, raised))
            return run_handler(ev, scope, *handler, exception);
    ev->raised = exception;
    return FLOW_RAISE;
}

typedef struct {
    Arena *arena;
    Symbols *names;
} NameList;

static void list_name(void *context, Symbol name, Span span) {
    (void)span;
    VEC_PUSH(((NameList *)context)->arena, *((NameList *)context)->names, name);
}

/* A name that the body failed to import and the handler does import is no guess: with this import
 * path, it is what Python would do. */
static void prefer_imports(Evaluator *ev, const Ast *handler, Outcome *outcome) {
    VEC_EACH (statement, handler->as.clause.body)
        if ((*statement)->kind == AST_IMPORT || (*statement)->kind == AST_IMPORT_FROM)
            ast_each_binding(ev->c, *statement, list_name,
                             &(NameList){ev->arena, &outcome->preferred});
}

static void add_handler_path(Paths *paths, const Ast *handler, bool import_failed) {
    Evaluator *ev = paths->ev;
    ev->program->missing_import = NULL;
    paths->scope->attempts++;
    Flow flow = run_handler(ev, paths->scope, handler, paths->why);
    paths->scope->attempts--;
    paths_add(paths, handler->as.clause.body, flow);
    if (flow != FLOW_RAISE && import_failed && !ev->program->missing_import)
        prefer_imports(ev, handler, &VEC_LAST(paths->outcomes));
}

/* The body has run to its end, which is one path. */
static Flow add_handler_paths(Paths *paths, const Ast *node, Flow flow, Object *missing,
                              Object *unknown) {
    Evaluator *ev = paths->ev;
    Asts handlers = {0};
    VEC_EACH (handler, node->as.attempt->handlers)
        if (unknown || handles(ev, paths->scope, *handler, (Raised){"ModuleNotFoundError", NULL}))
            if (!ast_ends_in_raise((*handler)->as.clause.body))
                VEC_PUSH(ev->arena, handlers, *handler);
    if (!handlers.count) return flow;
    paths->why = missing ? missing : unknown;
    if (!paths->scope->is_probe && (flow != FLOW_NEXT || may_leave(handlers)))
        return skip_block(ev, paths->scope, ONE_STATEMENT(node), paths->why);
    paths_add(paths, (Asts){0}, flow);
    VEC_EACH (handler, handlers) add_handler_path(paths, *handler, missing != NULL);
    paths_merge(paths);
    return FLOW_NEXT;
}

static Flow execute_guarded(Evaluator *ev, Scope *scope, const Ast *node) {
    ProgramState *program = ev->program;
    Object *outer_missing = program->missing_import, *outer_unknown = program->may_have_raised;
    bool is_users = span_is_users(node->span);
    Paths paths = is_users ? paths_begin(ev, scope) : (Paths){0};
    program->missing_import = program->may_have_raised = NULL;
    scope->attempts++;
    Flow flow = run_block(ev, scope, node->as.attempt->body);
    scope->attempts--;
    Object *missing = program->missing_import, *unknown = program->may_have_raised;
    if (flow == FLOW_RAISE) {
        flow = handle_exception(ev, scope, node->as.attempt->handlers);
    } else {
        if (flow == FLOW_NEXT) flow = run_block(ev, scope, node->as.attempt->orelse);
        if (is_users && (missing || unknown) && flow != FLOW_RAISE)
            flow = add_handler_paths(&paths, node, flow, missing, unknown);
    }
    program->missing_import = outer_missing;
    program->may_have_raised = outer_unknown ? outer_unknown : unknown;
    return flow;
}

Flow execute_try(Evaluator *ev, Scope *scope, const Ast *node) {
    Flow flow = execute_guarded(ev, scope, node);
    Evaluator pending = *ev;
    ev->raised = NULL;
    Flow final = run_block(ev, scope, node->as.attempt->finalbody);
    if (final != FLOW_NEXT) return final;
    ev->raised = pending.raised;
    ev->raised_class = pending.raised_class;
    ev->returned = pending.returned;
    return flow;
}

/* It is a `try` with an empty handler. */
Flow execute_suppressed(Evaluator *ev, Scope *scope, const Ast *node) {
    Asts classes = node->as.with.items.items[0]->as.pair.first->as.call.args;
    Ast caught = {.kind = AST_TUPLE, .span = node->span, .as.items = classes};
    Ast handler = {.kind = AST_HANDLER, .span = node->span, .as.clause.test = &caught};
    Ast attempt = {.kind = AST_TRY, .span = node->span};
    attempt.as.attempt = arena_alloc(ev->arena, sizeof *attempt.as.attempt);
    attempt.as.attempt->body = node->as.with.body;
    VEC_PUSH(ev->arena, attempt.as.attempt->handlers, &handler);
    return execute_guarded(ev, scope, &attempt);
}

static const char *message_of(Evaluator *ev, Scope *scope, const Ast *exception) {
    bool has_text = exception && exception->kind == AST_CALL && exception->as.call.args.count == 1;
    Object *text = has_text ? evaluate(ev, scope, exception->as.call.args.items[0]) : ev->none;
    return text->kind == OBJECT_STRING ? text->as.string.data : "the code asks for it";
}

void execute_raise(Evaluator *ev, Scope *scope, const Ast *node) {
    const Ast *exception = node->as.pair.first;
    const char *message = message_of(ev, scope, exception);
    if (exception && exception->kind == AST_CALL) exception = exception->as.call.callee;
    Object *class = exception ? evaluate(ev, scope, exception) : ev->none;
    if (ev->raised) return;
    const char *name = class->kind == OBJECT_CLASS                           ? class->as.class->name
                       : builtin_name(class)                                 ? builtin_name(class)
                       : !exception && ev->raised_class && *ev->raised_class ? ev->raised_class
                                                                             : "Exception";
    raise_exception(ev, node->span, name, "%s", message);
    if (class->kind != OBJECT_CLASS) return;
    ev->raised_class = "";
    ev->program->raised_class = class;
}

void execute_assert(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *test = truth(ev, evaluate(ev, scope, node->as.pair.first), node->span);
    if (is_unknown(test))
        ev->program->may_have_raised = test;
    else if (!object_is_true(test))
        raise_exception(ev, node->span, "AssertionError", "the condition is false");
}
