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
        {"ModuleNotFoundError", "ImportError"},
        {"KeyError", "LookupError"},
        {"IndexError", "LookupError"},
        {"ZeroDivisionError", "ArithmeticError"},
        {"OverflowError", "ArithmeticError"},
        {"NotImplementedError", "RuntimeError"},
        {"RecursionError", "RuntimeError"},
        {"FileNotFoundError", "OSError"},
        {"FileNotFoundError", "IOError"},
        {"IOError", "OSError"},
        {"OSError", "IOError"},
        {"FloatingPointError", "ArithmeticError"},
    };
    if (string_equal(class, base) || string_equal(base, "BaseException")) return true;
    if (*class == '?') return string_equal(base, "Exception");
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        if (string_equal(class, parents[i][0]) && string_equal(base, parents[i][1])) return true;
    return string_equal(base, "Exception") &&
           !has_word(" SystemExit KeyboardInterrupt BaseException ", class);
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

Exception take_exception(Evaluator *ev) {
    Exception exception = {ev->raised, ev->raised_class, ev->program->raised_class};
    ev->raised = NULL;
    return exception;
}

void raise_again(Evaluator *ev, Exception exception) {
    ev->raised = exception.why;
    ev->raised_class = exception.name;
    ev->program->raised_class = exception.class;
}

/* A bool, or an unknown. */
static Object *handles(Evaluator *ev, Scope *scope, const Ast *handler, Exception exception) {
    if (!handler->as.clause.test) return shared_bool(ev, true);
    Object *caught = evaluate(ev, scope, handler->as.clause.test);
    Raised raised = {exception.name, *exception.name ? NULL : exception.class};
    if (catches(caught, raised)) return shared_bool(ev, true);
    if (*exception.name == '?') return exception.why;
    Object *unknown = unknown_within(OBJECTS(caught));
    return unknown && exception.why ? unknown : shared_bool(ev, false);
}

static Flow run_handler(Evaluator *ev, Scope *scope, const Ast *handler, Exception exception) {
    Exception outer = ev->program->handled;
    ev->program->handled = exception;
    if (handler->as.clause.name) scope_bind(ev, scope, handler->as.clause.name, exception.why);
    Flow flow = run_block(ev, scope, handler->as.clause.body);
    ev->program->handled = outer;
    return flow;
}

static Flow handle_exception(Evaluator *ev, Scope *scope, Asts handlers) {
    Exception exception = take_exception(ev);
    VEC_EACH (handler, handlers) {
        Object *fits = handles(ev, scope, *handler, exception);
        if (ev->raised) return FLOW_RAISE;
        if (is_unknown(fits))
            return skip_block(ev, scope, (Asts){handler, (size_t)(handler_end - handler), 0}, fits);
        if (object_is_true(fits)) return run_handler(ev, scope, *handler, exception);
    }
    raise_again(ev, exception);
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
    Walk *ahead = find_changes(ev, paths->scope, handler->as.clause.body);
    paths->scope->attempts++;
    Flow flow = run_handler(ev, paths->scope, handler, (Exception){paths->why, "?", NULL});
    if (flow == FLOW_RAISE) ev->program->may_have_raised = paths->why;
    paths->scope->attempts--;
    bool may_be_caught = flow == FLOW_RAISE && ev->program->attempts; /* with what it has bound */
    paths_add(paths, handler->as.clause.body, may_be_caught ? FLOW_NEXT : flow);
    forget_changes(ahead, paths->why);
    if (flow != FLOW_RAISE && import_failed && !ev->program->missing_import)
        prefer_imports(ev, handler, &VEC_LAST(paths->outcomes));
}

/* The run of a `try` body. It may have been cut short in any statement from `first` to `last`. */
typedef struct {
    Paths paths;
    const Ast *node;
    Object *missing, *unknown; /* the reasons: an import, and anything else */
    size_t first, last;
    Objects after_first; /* the values of the scope's names */
    bool is_cut_short;   /* for certain, so that later bindings may not have been made */
    Walk *ahead[3]; /* of the statement `first`, of those after it and of `else`, before they ran */
} Attempt;

static Asts from(Asts block, size_t first) {
    return (Asts){block.items + first, block.count - first, 0};
}

static void note_hazards(Attempt *a, size_t at, bool walks) {
    Evaluator *ev = a->paths.ev;
    ProgramState *program = ev->program;
    if (!program->missing_import && !program->may_have_raised) return;
    if (!a->missing && !a->unknown) {
        Exception raised = take_exception(ev);
        a->first = at;
        if (a->paths.before.count) a->after_first = paths_begin(ev, a->paths.scope).before;
        if (walks)
            a->ahead[1] = find_changes(ev, a->paths.scope, from(a->node->as.attempt->body, at + 1));
        raise_again(ev, raised);
    }
    a->last = at;
    if (program->missing_import) a->missing = program->missing_import;
    if (program->may_have_raised) a->unknown = program->may_have_raised;
    program->missing_import = program->may_have_raised = NULL;
}

static Flow run_body(Attempt *a, bool walks) {
    Evaluator *ev = a->paths.ev;
    Scope *scope = a->paths.scope;
    Asts body = a->node->as.attempt->body;
    Flow flow = FLOW_NEXT;
    ev->program->missing_import = ev->program->may_have_raised = NULL;
    scope->attempts++, ev->program->attempts++;
    for (size_t i = 0; i < body.count && flow == FLOW_NEXT; i++) {
        if (walks && !a->missing && !a->unknown)
            a->ahead[0] = find_changes(ev, scope, ONE_STATEMENT(body.items[i]));
        flow = run_block(ev, scope, ONE_STATEMENT(body.items[i]));
        if (flow == FLOW_UNSURE) skip_block(ev, scope, from(body, i + 1), ev->returned);
        note_hazards(a, i, walks);
    }
    scope->attempts--, ev->program->attempts--;
    return flow;
}

typedef struct {
    Symbol name;
    size_t count;
} BindingCount;

static void count_binding(void *context, Symbol name, Span span) {
    (void)span;
    BindingCount *counted = context;
    counted->count += counted->name == name;
}

static bool is_compound(const Ast *node) {
    return node->kind >= AST_FOR && node->kind <= AST_TRY_STAR && node->kind != AST_RAISE;
}

/* How often the statements from `first` up to `end` may bind the name: 0, 1 or more. */
static size_t times_bound(const Attempt *a, Symbol name, size_t first, size_t end) {
    BindingCount counted = {name, 0};
    for (size_t i = first; i < end; i++)
        for (int again = 0; again <= is_compound(a->node->as.attempt->body.items[i]); again++)
            ast_each_binding(a->paths.ev->c, a->node->as.attempt->body.items[i], count_binding,
                             &counted);
    return counted.count;
}

static Object *any_value_on_the_way(const Attempt *a, Symbol name, Object *before, Object *after) {
    Object *values[2 + COUNT_OF(a->ahead)] = {before, after};
    for (size_t i = 0; i < COUNT_OF(a->ahead); i++)
        if (a->ahead[i]) values[2 + i] = bound_by(a->ahead[i], name, a->paths.why);
    return one_of(a->paths.ev, (Objects){values, COUNT_OF(values), 0}, a->paths.why);
}

/* What a handler finds in a name that the body took from `before` to `after`. */
static Object *at_failure(const Attempt *a, Symbol name, Object *before, Object *after) {
    Asts body = a->node->as.attempt->body;
    const Ast *last = body.items[a->last];
    bool binds_at_end = last->kind == AST_IMPORT || last->kind == AST_IMPORT_FROM ||
                        ast_is_definition(last) ||
                        (last->kind == AST_ASSIGN && last->as.assign.targets.count == 1 &&
                         last->as.assign.targets.items[0]->kind == AST_NAME);
    size_t end = a->last + (a->is_cut_short || !binds_at_end),
           early = times_bound(a, name, 0, a->first);
    size_t between = times_bound(a, name, a->first, end),
           late = times_bound(a, name, end, body.count);
    if (!between && !early)
        return late || before == after ? before : paths_join(&a->paths, name, before, after);
    if (!between && !late) return after;
    bool is_definition =
        after && !is_mutable(after) && after->kind >= OBJECT_MODULE && after->kind <= OBJECT_TYPE;
    if (early + between + late == 1 || is_definition)
        return paths_join(&a->paths, name, before, after);
    return apply_defines(a->paths.ev, a->paths.scope, name,
                         any_value_on_the_way(a, name, before, after));
}

/* A call or `exec` may have bound the name before the failure, where no statement shows it. */
static Object *with_hidden_binding(const Attempt *a, Symbol name, size_t index, Object *before) {
    if (index >= a->after_first.count || a->after_first.items[index] == before ||
        times_bound(a, name, 0, a->first + 1))
        return before;
    return paths_join(&a->paths, name, before, a->after_first.items[index]);
}

/* The names that handlers start from. */
static Objects names_at_failure(const Attempt *a) {
    Objects values = {0};
    Symbols bound = {0};
    Evaluator *ev = a->paths.ev;
    VEC_EACH (statement, a->node->as.attempt->body)
        ast_each_binding(ev->c, *statement, list_name, &(NameList){ev->arena, &bound});
    MAP_EACH (binding, a->paths.scope->names) {
        Object *before =
            values.count < a->paths.before.count ? a->paths.before.items[values.count] : NULL;
        bool is_kept = before == (*binding)->value && !symbols_contain(bound, (*binding)->key);
        if (!is_kept) before = with_hidden_binding(a, (*binding)->key, values.count, before);
        VEC_PUSH(ev->arena, values,
                 is_kept ? before : at_failure(a, (*binding)->key, before, (*binding)->value));
    }
    return values;
}

/* Puts the program in the state that a handler finds, and records the path on which none runs. */
static void rewind_to_failure(Attempt *a, Objects names, Flow flow) {
    a->paths.before = names;
    paths_add(&a->paths, from(a->node->as.attempt->body, a->first), flow);
    for (size_t i = 0; i < COUNT_OF(a->ahead); i++)
        if (a->ahead[i]) forget_changes(a->ahead[i], a->paths.why);
}

/* The body has run, so a name that it bound may also still stand for what it did before. */
static Flow skip_attempt(const Attempt *a) {
    Evaluator *ev = a->paths.ev;
    ev->raised = NULL;
    for (size_t i = 0; i < a->paths.before.count; i++) {
        MapEntry *binding = a->paths.scope->names.entries.items[i];
        Object *before = a->paths.before.items[i];
        if (before != binding->value && has_referents(OBJECTS(before)))
            binding->value =
                apply_defines(ev, a->paths.scope, binding->key,
                              any_value_on_the_way(a, binding->key, before, binding->value));
    }
    for (size_t i = 0; i < COUNT_OF(a->ahead); i++)
        if (a->ahead[i]) forget_changes(a->ahead[i], a->paths.why);
    return skip_block(ev, a->paths.scope, ONE_STATEMENT(a->node), a->paths.why);
}

/* The handlers that may run, if the body fails in a way that we cannot see, and then go on. */
static Asts possible_handlers(const Attempt *a) {
    Evaluator *ev = a->paths.ev;
    Exception raised = take_exception(ev), not_found = {NULL, "ModuleNotFoundError", NULL};
    Asts handlers = {0};
    VEC_EACH (handler, a->node->as.attempt->handlers)
        if (a->unknown || object_is_true(handles(ev, a->paths.scope, *handler, not_found)))
            if (!ast_ends_in_raise((*handler)->as.clause.body))
                VEC_PUSH(ev->arena, handlers, *handler);
    raise_again(ev, raised);
    return handlers;
}

/* The body raised, but may have failed before that. With one handler, only the state is in doubt.
 */
static Flow handle_one_of_several(Attempt *a, Asts handlers) {
    Evaluator *ev = a->paths.ev;
    Exception raised = take_exception(ev);
    Object *fits = a->node->as.attempt->handlers.count == 1
                       ? handles(ev, a->paths.scope, handlers.items[0], raised)
                       : ev->none;
    if (is_unknown(fits) || !object_is_true(fits)) return skip_attempt(a);
    a->last = a->node->as.attempt->body.count - 1;
    a->is_cut_short = true;
    rewind_to_failure(a, names_at_failure(a), FLOW_RAISE);
    return run_handler(ev, a->paths.scope, handlers.items[0], (Exception){raised.why, "?", NULL});
}

/* The body's having run to its end is one path, and each handler is another. */
static Flow finish_uncertain(Attempt *a, Asts handlers, Flow flow) {
    Evaluator *ev = a->paths.ev;
    Scope *scope = a->paths.scope;
    Asts orelse = a->node->as.attempt->orelse;
    a->paths.why = a->missing ? a->missing : a->unknown;
    if (flow == FLOW_RAISE) return handle_one_of_several(a, handlers);
    if (!scope->is_probe &&
        (flow != FLOW_NEXT || has_yield(ev, a->node) || may_leave(handlers) || may_leave(orelse)))
        return skip_attempt(a);
    Objects names = names_at_failure(a);
    a->ahead[2] = find_changes(ev, scope, orelse);
    if (flow == FLOW_NEXT) flow = run_block(ev, scope, orelse);
    rewind_to_failure(a, names, flow);
    VEC_EACH (handler, handlers) add_handler_path(&a->paths, *handler, a->missing != NULL);
    paths_merge(&a->paths);
    return FLOW_NEXT;
}

static Flow finish_certain(Evaluator *ev, Scope *scope, const Ast *node, Flow flow) {
    if (flow == FLOW_RAISE) return handle_exception(ev, scope, node->as.attempt->handlers);
    if (flow == FLOW_UNSURE) skip_block(ev, scope, node->as.attempt->orelse, ev->returned);
    return flow == FLOW_NEXT ? run_block(ev, scope, node->as.attempt->orelse) : flow;
}

static Flow execute_guarded(Evaluator *ev, Scope *scope, const Ast *node) {
    ProgramState *program = ev->program;
    Object *outer_missing = program->missing_import, *outer_unknown = program->may_have_raised;
    bool has_paths = span_is_users(node->span) && node->as.attempt->handlers.count;
    Attempt a = {has_paths ? paths_begin(ev, scope) : (Paths){.ev = ev, .scope = scope},
                 .node = node};
    Flow flow = run_body(&a, has_paths && is_worth_walking(ev, node->as.attempt->body.items));
    Asts handlers = has_paths && (a.missing || a.unknown) ? possible_handlers(&a) : (Asts){0};
    flow = handlers.count ? finish_uncertain(&a, handlers, flow)
                          : finish_certain(ev, scope, node, flow);
    program->missing_import = outer_missing || handlers.count ? outer_missing : a.missing;
    if (!program->may_have_raised) program->may_have_raised = a.unknown ? a.unknown : outer_unknown;
    return flow;
}

Flow execute_try(Evaluator *ev, Scope *scope, const Ast *node) {
    Flow flow = execute_guarded(ev, scope, node);
    Object *returned = ev->returned;
    Exception pending = take_exception(ev);
    Flow final = run_block(ev, scope, node->as.attempt->finalbody);
    if (final == FLOW_UNSURE && pending.why) ev->program->may_have_raised = pending.why;
    if (final != FLOW_NEXT) return final;
    raise_again(ev, pending);
    ev->returned = returned;
    return flow;
}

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

/* Evaluates the arguments of `Class(...)`, and gives the first if it is text. */
static const char *message_of(Evaluator *ev, Scope *scope, const Ast *exception) {
    const char *message = NULL;
    if (exception->kind == AST_CALL)
        VEC_EACH (each, exception->as.call.args) {
            Object *text = evaluate(ev, scope, *each);
            if (!message && text->kind == OBJECT_STRING) message = text->as.string.data;
        }
    return message ? message : "the code asks for it";
}

void execute_raise(Evaluator *ev, Scope *scope, const Ast *node) {
    const Ast *exception = node->as.pair.first;
    Exception handled = ev->program->handled;
    Object *class =
        exception ? evaluate(ev, scope,
                             exception->kind == AST_CALL ? exception->as.call.callee : exception)
                  : handled.why;
    const char *message =
        exception ? message_of(ev, scope, exception) : "no exception is being handled";
    if (ev->raised) return;
    if (class && class == handled.why) {
        raise_again(ev, handled);
        return;
    }
    bool is_own = class && class->kind == OBJECT_CLASS;
    const char *name = !class   ? "RuntimeError"
                       : is_own ? class->as.class->name
                                : builtin_name(class);
    Object *why = raise_exception(ev, node->span, name ? name : "an exception", "%s", message);
    raise_again(ev, (Exception){why, is_own ? "" : name ? name : "?", class});
}

/* Outside `try`, a failure ends the program, so the test is run only for what it may change. */
static bool is_assert_needed(Evaluator *ev, Scope *scope, const Ast *node) {
    ProgramState *program = ev->program;
    if (program->attempts || map_get(&program->needed_asserts, node)) return true;
    if (!is_worth_walking(ev, node->as.pair.first) ||
        !has_changes(find_changes(ev, scope, ONE_STATEMENT(node->as.pair.first))))
        return false;
    map_put(ev->arena, &program->needed_asserts, node, node);
    return true;
}

void execute_assert(Evaluator *ev, Scope *scope, const Ast *node) {
    if (!is_assert_needed(ev, scope, node)) return;
    Object *test = truth(ev, evaluate(ev, scope, node->as.pair.first), node->span);
    if (is_unknown(test))
        ev->program->may_have_raised = test;
    else if (!object_is_true(test))
        raise_exception(ev, node->span, "AssertionError", "the condition is false");
}
