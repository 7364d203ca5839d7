/* Runs statements. */
#include "frontend/eval/values.h"

static void unpack(Evaluator *ev, Scope *scope, const Ast *target, Object *value) {
    Asts targets = target->as.items;
    Object *list = to_list(ev, value, target->span);
    size_t star = 0;
    while (star < targets.count && targets.items[star]->kind != AST_STARRED) star++;
    bool has_star = star < targets.count;
    if (!is_unknown(list) && (has_star ? list->as.items.count + 1 < targets.count
                                       : list->as.items.count != targets.count))
        list =
            raise_exception(ev, target->span, "ValueError", "the wrong number of values to unpack");
    for (size_t i = 0; i < targets.count; i++) {
        Object *item = list;
        if (!is_unknown(list)) {
            size_t starred = list->as.items.count + 1 - targets.count;
            Object **at = list->as.items.items + (i > star ? i + starred - 1 : i);
            item = i == star ? object_sequence(ev->arena, OBJECT_LIST, (Objects){at, starred, 0})
                             : *at;
        }
        assign(ev, scope, i == star ? targets.items[i]->as.value : targets.items[i], item);
    }
}

void assign(Evaluator *ev, Scope *scope, const Ast *target, Object *value) {
    if (target->kind == AST_NAME) {
        scope_bind(ev, scope, target->as.name, value);
    } else if (target->kind == AST_ATTRIBUTE) {
        set_attribute(ev, evaluate(ev, scope, target->as.attribute.value),
                      target->as.attribute.name, value);
    } else if (target->kind == AST_SUBSCRIPT) {
        Object *container = evaluate(ev, scope, target->as.pair.first);
        set_item(ev, container, evaluate(ev, scope, target->as.pair.second), value, target->span);
    } else if (target->kind != AST_STARRED) {
        unpack(ev, scope, target, value);
    }
}

static void execute_augmented(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *old = evaluate(ev, scope, node->as.update.target);
    Object *value = apply_binary(ev, node->as.update.op, old,
                                 evaluate(ev, scope, node->as.update.value), node->span);
    if (ev->raised) return;
    if (old->kind == OBJECT_LIST)
        *old = *value; /* a list changes in place */
    else
        assign(ev, scope, node->as.update.target, value);
}

static void execute_definition(Evaluator *ev, Scope *scope, const Ast *node) {
    Asts decorator_nodes = node->as.def->decorators;
    Objects decorators = {0};
    VEC_EACH (decorator, decorator_nodes)
        VEC_PUSH(ev->arena, decorators, evaluate(ev, scope, *decorator));
    Object *value =
        node->kind == AST_CLASS ? make_class(ev, scope, node) : make_function(ev, scope, node);
    for (size_t i = decorators.count; i-- > 0;)
        value = call_object(ev, decorators.items[i],
                            &(Arguments){OBJECTS(value), .span = decorator_nodes.items[i]->span});
    scope_bind(ev, scope, node->as.def->name, value);
}

static Flow skip_statement(Evaluator *ev, Scope *scope, const Ast *node, Object *why) {
    return skip_code(ev, scope, LIST_OF(Asts, Ast *, (Ast *)node), why);
}

static Flow execute_if(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *test = evaluate(ev, scope, node->as.flow.test);
    if (ev->raised) return FLOW_RAISE;
    if (is_unknown(test)) return skip_statement(ev, scope, node, test);
    return execute_block(ev, scope,
                         object_is_true(test) ? node->as.flow.body : node->as.flow.orelse);
}

static Flow execute_loop(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *list = node->kind == AST_FOR
                       ? to_list(ev, evaluate(ev, scope, node->as.flow.test), node->span)
                       : NULL;
    for (size_t i = 0; !ev->raised; i++) {
        Object *test = spend(ev, node->span, 1);
        if (!test) test = list ? list : evaluate(ev, scope, node->as.flow.test);
        if (is_unknown(test))
            return ev->raised ? FLOW_RAISE : skip_statement(ev, scope, node, test);
        if (list ? i == list->as.items.count : !object_is_true(test))
            return execute_block(ev, scope, node->as.flow.orelse);
        if (list) assign(ev, scope, node->as.flow.target, list->as.items.items[i]);
        Flow flow = execute_block(ev, scope, node->as.flow.body);
        if (flow == FLOW_BREAK || flow == FLOW_RETURN) return flow == FLOW_BREAK ? FLOW_NEXT : flow;
    }
    return FLOW_RAISE;
}

static bool catches(const Object *caught, const char *class) {
    if (caught->kind == OBJECT_TUPLE)
        VEC_EACH (item, caught->as.items)
            if (catches(*item, class)) return true;
    if (caught->kind != OBJECT_LIBRARY || !starts_with(caught->as.library, "builtins."))
        return false;
    const char *name = caught->as.library + sizeof "builtins";
    return string_equal(name, class) || ends_with(name, "Exception");
}

static Flow execute_handlers(Evaluator *ev, Scope *scope, Asts handlers) {
    Object *raised = ev->raised;
    const char *class = ev->raised_class;
    ev->raised = NULL;
    VEC_EACH (handler, handlers) {
        const Ast *test = (*handler)->as.clause.test;
        if (test && !catches(evaluate(ev, scope, test), class)) continue;
        if ((*handler)->as.clause.name) scope_bind(ev, scope, (*handler)->as.clause.name, raised);
        return execute_block(ev, scope, (*handler)->as.clause.body);
    }
    ev->raised = raised;
    return FLOW_RAISE;
}

static Flow execute_try(Evaluator *ev, Scope *scope, const Ast *node) {
    Flow flow = execute_block(ev, scope, node->as.attempt->body);
    if (flow == FLOW_RAISE)
        flow = execute_handlers(ev, scope, node->as.attempt->handlers);
    else if (flow == FLOW_NEXT)
        flow = execute_block(ev, scope, node->as.attempt->orelse);
    Object *raised = ev->raised, *returned = ev->returned;
    ev->raised = NULL;
    Flow final = execute_block(ev, scope, node->as.attempt->finalbody);
    if (final != FLOW_NEXT) return final;
    ev->raised = raised;
    ev->returned = returned;
    return flow;
}

static void execute_raise(Evaluator *ev, Scope *scope, const Ast *node) {
    const Ast *exception = node->as.pair.first;
    if (exception && exception->kind == AST_CALL) exception = exception->as.call.callee;
    Object *class = exception ? evaluate(ev, scope, exception) : ev->none;
    bool is_builtin = class->kind == OBJECT_LIBRARY && starts_with(class->as.library, "builtins.");
    raise_exception(ev, node->span,
                    is_builtin ? class->as.library + sizeof "builtins" : "an exception",
                    "the code asks for it");
}

static void execute_assignment(Evaluator *ev, Scope *scope, Asts targets, const Ast *value_node) {
    Object *value = value_node ? evaluate(ev, scope, value_node) : NULL;
    VEC_EACH (target, targets)
        if (value && !ev->raised) assign(ev, scope, *target, value);
}

static Flow execute(Evaluator *ev, Scope *scope, const Ast *node) {
    switch (node->kind) {
    case AST_EXPRESSION: evaluate(ev, scope, node->as.value); break;
    case AST_ASSIGN:
        execute_assignment(ev, scope, node->as.assign.targets, node->as.assign.value);
        break;
    case AST_ANN_ASSIGN:
        execute_assignment(ev, scope, LIST_OF(Asts, Ast *, node->as.update.target),
                           node->as.update.value);
        break;
    case AST_AUG_ASSIGN: execute_augmented(ev, scope, node); break;
    case AST_FUNCTION:
    case AST_CLASS: execute_definition(ev, scope, node); break;
    case AST_IMPORT:
    case AST_IMPORT_FROM: execute_import(ev, scope, node); break;
    case AST_GLOBAL:
        VEC_EACH (name, node->as.names) VEC_PUSH(ev->arena, scope->globals, *name);
        break;
    case AST_NONLOCAL:
        VEC_EACH (name, node->as.names) VEC_PUSH(ev->arena, scope->nonlocals, *name);
        break;
    case AST_RAISE: execute_raise(ev, scope, node); break;
    case AST_IF: return execute_if(ev, scope, node);
    case AST_FOR:
    case AST_WHILE: return execute_loop(ev, scope, node);
    case AST_TRY: return execute_try(ev, scope, node);
    case AST_BREAK: return FLOW_BREAK;
    case AST_CONTINUE: return FLOW_CONTINUE;
    case AST_RETURN:
        ev->returned = node->as.value ? evaluate(ev, scope, node->as.value) : ev->none;
        return FLOW_RETURN;
    case AST_PASS:
    case AST_ASSERT: break;
    default:
        return skip_statement(
            ev, scope, node,
            object_unknown(ev->arena, node->span, "this statement is not run at compile time"));
    }
    return FLOW_NEXT;
}

Flow execute_block(Evaluator *ev, Scope *scope, Asts statements) {
    VEC_EACH (statement, statements) {
        fatal_set_place((*statement)->span);
        Flow flow = execute(ev, scope, *statement);
        if (ev->raised) return FLOW_RAISE;
        if (flow != FLOW_NEXT) return flow;
    }
    return FLOW_NEXT;
}
