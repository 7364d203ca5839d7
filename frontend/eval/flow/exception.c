/* Raises exceptions, and says which handlers take them. */
#include "frontend/eval/flow/flow.h"
#include "frontend/eval/library/library.h"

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

Object *handles(Evaluator *ev, Scope *scope, const Ast *handler, Exception exception) {
    if (!handler->as.clause.test) return shared_bool(ev, true);
    Object *caught = evaluate(ev, scope, handler->as.clause.test);
    if (ev->raised || (builtin_name(caught) && string_equal(builtin_name(caught), exception.name)))
        return shared_bool(ev, true);
    Object *class = *exception.name ? string_of(ev, exception.name) : exception.class;
    Object *fits =
        call_with(ev, host_object(ev, "exceptions.catches"), OBJECTS(caught, class), handler->span);
    return *exception.name == '?' && !object_is_true(fits) ? exception.why : fits;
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
    if (node->as.pair.second) evaluate(ev, scope, node->as.pair.second);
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
    if (program->attempts) return true;
    bool *is_needed = map_get(&program->needed_asserts, node);
    if (is_needed) return *is_needed;
    map_put(ev->arena, &program->needed_asserts, node, is_needed = ARENA_NEW(ev->arena, bool));
    return *is_needed = has_changes(find_changes(ev, scope, ONE_STATEMENT(node), false));
}

void execute_assert(Evaluator *ev, Scope *scope, const Ast *node) {
    if (!is_assert_needed(ev, scope, node)) return;
    Object *test = truth(ev, evaluate(ev, scope, node->as.pair.first), node->span);
    if (is_unknown(test))
        ev->program->may_have_raised = test;
    else if (!object_is_true(test))
        raise_exception(ev, node->span, "AssertionError", "the condition is false");
}
