/* Statements to SSA. */
#include <string.h>

#include "frontend/ssa/builder.h"

static void build_unpacking(Builder *s, const Ast *target, IrNode *value) {
    IrNode *unpack = emit(s, IR_PY_UNPACK, target->span, NULL, NULL, IR_LIST(value));
    VEC_EACH (item, target->as.items) {
        IrNode *result = ir_add_result(&s->b, unpack, NULL);
        if ((*item)->kind == AST_STARRED) unpack->as.py.detail = result;
    }
    for (size_t i = 0; i < target->as.items.count; i++)
        build_assignment(s, target->as.items.items[i], unpack->results.items[i]);
}

/* An attribute or item, with the parts that are evaluated once even when it is read and written. */
typedef struct {
    const Ast *node;
    IrNode *object, *key;
} Place;

static Place build_place(Builder *s, const Ast *target) {
    if (target->kind == AST_ATTRIBUTE)
        return (Place){target, build_expression(s, target->as.attribute.value), NULL};
    IrNode *object = build_expression(s, target->as.pair.first);
    return (Place){target, object, build_expression(s, target->as.pair.second)};
}

static IrNode *read_place(Builder *s, Place place) {
    if (place.key)
        return emit_operator(s, place.node->span, "getitem", "[]",
                             IR_LIST(place.object, place.key));
    return emit(s, IR_PY_ATTRIBUTE, place.node->span, place.node->as.attribute.name, NULL,
                IR_LIST(place.object));
}

static void write_place(Builder *s, Place place, IrNode *value) {
    Variable *container = place.key ? container_named(s, place.node->as.pair.first) : NULL;
    if (container) {
        IrNodes args = IR_LIST(build_owned(s, place.node->as.pair.first), place.key,
                               checked_for_sharing(s, value));
        take_change(s, container, emit_operator(s, place.node->span, "setitem", "[]=", args));
    } else if (place.key)
        emit_operator(s, place.node->span, "setitem",
                      "[]=", IR_LIST(place.object, place.key, value));
    else if (!build_reshaping(s, place.node, value))
        emit(s, IR_PY_SET_ATTRIBUTE, place.node->span, place.node->as.attribute.name, NULL,
             IR_LIST(place.object, checked_for_sharing(s, value)));
}

void assign_name(Builder *s, Symbol name, Span span, IrNode *value) {
    Variable *variable = find_variable(s, name);
    if (variable && variable->owner == s->function) variable->latest = value;
    if (variable)
        show_variable(s, variable,
                      checked_for_binding(s, variable, stored_in(s, variable, value), span), span,
                      (IrVariable){0});
    else
        refuse(s, span, "an assignment to a global",
               "globals are constants here: store into an array argument instead");
}

void build_assignment(Builder *s, const Ast *target, IrNode *value) {
    if (target->kind == AST_ATTRIBUTE || target->kind == AST_SUBSCRIPT) {
        write_place(s, build_place(s, target), value);
    } else if (target->kind == AST_TUPLE || target->kind == AST_LIST) {
        build_unpacking(s, target, value);
    } else if (target->kind == AST_STARRED) {
        build_assignment(s, target->as.value, value);
    } else {
        assign_name(s, target->as.name, target->span, value);
    }
}

static void delete_item(Builder *s, const Ast *target) {
    const Ast *name = target->as.pair.first;
    IrNode *key = build_expression(s, target->as.pair.second);
    take_change(
        s, container_named(s, name),
        emit_operator(s, target->span, "delitem", "del", IR_LIST(build_owned(s, name), key)));
}

static void delete_attribute(Builder *s, const Ast *target) {
    IrNode *owner = build_expression(s, target->as.attribute.value);
    Object *name = object_string(s->arena, bytes_of(target->as.attribute.name));
    emit_builtin_call(s, target->span, "builtins.delattr",
                      IR_LIST(owner, emit_constant(s, target->span, name)));
}

static void build_deletion(Builder *s, Asts targets) {
    VEC_EACH (target, targets) {
        if ((*target)->kind == AST_NAME)
            assign_name(s, (*target)->as.name, (*target)->span, s->unbound);
        else if ((*target)->kind == AST_TUPLE)
            build_deletion(s, (*target)->as.items);
        else if ((*target)->kind == AST_SUBSCRIPT && container_named(s, (*target)->as.pair.first))
            delete_item(s, *target);
        else if ((*target)->kind == AST_ATTRIBUTE)
            delete_attribute(s, *target);
        else
            refuse(s, (*target)->span, "`del` of an item",
                   "arrays, tuples and records have a fixed size: overwrite the value instead");
    }
}

static void build_augmented(Builder *s, const Ast *node) {
    const Ast *target = node->as.update.target;
    Operator op = node->as.update.op;
    bool is_name = target->kind == AST_NAME;
    Place place = is_name ? (Place){0} : build_place(s, target);
    IrNode *old = is_name ? build_expression(s, target) : read_place(s, place);
    check_update(s, node, old);
    IrNode *value = emit_operator(s, node->span, operator_function(op),
                                  arena_printf(s->arena, "%s=", operator_spelling(op)),
                                  IR_LIST(old, build_expression(s, node->as.update.value)));
    if (is_name)
        build_assignment(s, target, value);
    else
        write_place(s, place, value);
}

/* `assigned` covers the whole chain of `elif`s, which is found once so that a long one stays
 * linear. */
static void build_if(Builder *s, const Ast *node, Variables assigned) {
    Join join = join_open(s, IR_IF, build_condition(s, node->as.flow.test), assigned,
                          node->as.flow.test->span);
    build_block(s, node->as.flow.body);
    join_jump(s, &join, NULL);
    join_else(s, &join);
    Asts orelse = node->as.flow.orelse;
    if (orelse.count == 1 && orelse.items[0]->kind == AST_IF)
        build_if(s, orelse.items[0], assigned);
    else
        build_block(s, orelse);
    join_jump(s, &join, NULL);
    join_close(s, &join);
}

static void build_raise(Builder *s, const Ast *node) {
    const Ast *exception = node->as.pair.first;
    if (!exception) {
        refuse(s, node->span, "a bare `raise`",
               "name the exception, as in `raise ValueError(\"...\")`");
        return;
    }
    bool is_call = exception->kind == AST_CALL;
    IrNodes args = {0};
    VEC_PUSH(s->arena, args, build_expression(s, is_call ? exception->as.call.callee : exception));
    if (is_call)
        VEC_EACH (arg, exception->as.call.args) VEC_PUSH(s->arena, args, build_expression(s, *arg));
    emit(s, IR_PY_RAISE, node->span, NULL, NULL, args);
}

static void build_assert(Builder *s, const Ast *node) {
    IrNode *condition = build_condition(s, node->as.pair.first);
    Join join =
        join_open(s, IR_IF, condition, assigned_variables(s, NODES((Ast *)node)), node->span);
    join_jump(s, &join, NULL);
    join_else(s, &join);
    Object *class = object_new(s->arena, OBJECT_LIBRARY);
    class->as.library = intern(s->c, "builtins.AssertionError");
    IrNodes args = {0};
    VEC_PUSH(s->arena, args, emit_constant(s, node->span, class));
    if (node->as.pair.second) VEC_PUSH(s->arena, args, build_expression(s, node->as.pair.second));
    emit(s, IR_PY_RAISE, node->span, NULL, NULL, args);
    join_close(s, &join);
}

void build_return(Builder *s, Span span, IrNode *value) {
    if (!value) value = emit_constant(s, span, object_new(s->arena, OBJECT_NONE));
    value = checked_for_returning(s, value);
    if (s->function->nonlocals.count)
        value = emit(s, IR_PY_TUPLE, span, NULL, NULL,
                     current_values(s, value, s->function->nonlocals));
    emit(s, IR_RETURN, span, NULL, NULL, IR_LIST(value));
}

static const char *advice_for_statement(AstKind kind) {
    switch (kind) {
    case AST_TRY_STAR: return "test for the condition with `if` instead";
    case AST_CLASS:
    case AST_TYPE_ALIAS: return "move it to the top of the file";
    default: return "remove the word";
    }
}

static void refuse_statement(Builder *s, const Ast *node) {
    Span keyword = node->span;
    const char *text = span_text(keyword).data;
    for (keyword.end = keyword.begin; text[keyword.end - keyword.begin] >= 'a';) keyword.end++;
    refuse(s, keyword, arena_printf(s->arena, "`%.*s`", (int)span_text(keyword).size, text),
           advice_for_statement(node->kind));
}

/* The typer takes only the managers that do nothing. */
static void build_with(Builder *s, const Ast *node) {
    IrNodes managers = {0};
    Object *leaves = object_bool(s->arena, ast_may_leave(node->as.with.body));
    VEC_EACH (item, node->as.with.items) {
        IrNode *manager = build_expression(s, (*item)->as.pair.first);
        IrNode *value =
            emit_builtin_call(s, (*item)->span, "_pyk.enter",
                              IR_LIST(manager, emit_constant(s, (*item)->span, leaves)));
        if ((*item)->as.pair.second) build_assignment(s, (*item)->as.pair.second, value);
        VEC_PUSH(s->arena, managers, manager);
    }
    build_block(s, node->as.with.body);
    for (size_t i = managers.count; i-- && !ir_is_terminated(s->b.block);)
        emit_builtin_call(s, managers.items[i]->span, "_pyk.exit", IR_LIST(managers.items[i]));
}

/* The handlers are left out, so the typer takes only a body that cannot raise. */
static void build_try(Builder *s, const Ast *node) {
    Asts body = node->as.attempt->body, orelse = node->as.attempt->orelse;
    Span keyword = {node->span.source, node->span.begin, node->span.begin + strlen("try")};
    if (node->as.attempt->finalbody.count && (ast_may_leave(body) || ast_may_leave(orelse)))
        refuse(s, keyword, "a `try` that is left early and has a `finally`",
               "keep the result in a variable, and leave after the `finally`");
    Join join = join_open(s, IR_SCOPE, NULL, assigned_variables(s, body), keyword);
    join.node->as.py.name = intern(s->c, node->as.attempt->handlers.count ? "except" : "finally");
    s->attempts += node->as.attempt->handlers.count;
    build_block(s, body);
    s->attempts -= node->as.attempt->handlers.count;
    join_jump(s, &join, NULL);
    join_close(s, &join);
    build_block(s, orelse);
    build_block(s, node->as.attempt->finalbody);
}

/* `cuda.syncthreads` without its parentheses, or `==` for `=`. */
static void warn_if_unused(Builder *s, const Ast *value) {
    bool is_equality = value->kind == AST_COMPARE && value->as.compare.ops.items[0] == OP_EQ;
    if (value->kind != AST_ATTRIBUTE && !is_equality) return;
    Diag *diag = diag_warning(&(Diags){.arena = s->arena}, "unused-value", value->span,
                              "this %s does nothing", is_equality ? "comparison" : "statement");
    diag->help = is_equality ? "to assign, write `=`" : "to call it, add `()`";
    emit(s, IR_PY_REFUSE, value->span, NULL, diag, (IrNodes){0});
}

/* Of the names that it declares, only a parameter can be the function's own. */
static void check_declaration(Builder *s, const Ast *node) {
    VEC_EACH (name, node->as.names)
        if (symbols_contain(s->function->ssa.variables, *name))
            refuse(s, node->span, "a parameter that is also declared `global` or `nonlocal`",
                   "rename the parameter, or remove the declaration");
}

static void build_statement(Builder *s, const Ast *node) {
    const Ast *value = node->as.value;
    switch (node->kind) {
    case AST_EXPRESSION:
        if (value->kind != AST_CONSTANT) build_expression(s, value);
        warn_if_unused(s, value);
        break;
    case AST_ASSIGN: {
        if (build_swap(s, node)) break;
        IrNode *assigned = build_expression(s, node->as.assign.value);
        if (node->as.assign.targets.count > 1 && s->function->has_changes)
            assigned = unshared(s, assigned, node->span);
        if (node->as.assign.targets.count > 1)
            map_put(s->arena, &s->function->ssa.chained, assigned, assigned);
        VEC_EACH (target, node->as.assign.targets) build_assignment(s, *target, assigned);
        break;
    }
    case AST_ANN_ASSIGN:
        if (node->as.update.value)
            build_assignment(s, node->as.update.target, build_expression(s, node->as.update.value));
        break;
    case AST_AUG_ASSIGN: build_augmented(s, node); break;
    case AST_IF: build_if(s, node, assigned_variables(s, NODES((Ast *)node))); break;
    case AST_WHILE: build_while(s, node); break;
    case AST_FOR: build_for(s, node); break;
    case AST_TRY: build_try(s, node); break;
    case AST_WITH: build_with(s, node); break;
    case AST_IMPORT:
    case AST_IMPORT_FROM: build_import(s, node); break;
    case AST_MATCH: build_match(s, node); break;
    case AST_BREAK:
    case AST_CONTINUE:
        if (s->loop.exit)
            join_jump(s, node->kind == AST_BREAK ? s->loop.exit : s->loop.repeat, NULL);
        else
            refuse(s, node->span, "`break` or `continue` outside a loop",
                   "use `return` to end the thread");
        break;
    case AST_RETURN: build_return(s, node->span, value ? build_expression(s, value) : NULL); break;
    case AST_RAISE: build_raise(s, node); break;
    case AST_ASSERT: build_assert(s, node); break;
    case AST_FUNCTION:
        assign_name(s, node->as.def->name, node->as.def->name_span, build_definition(s, node));
        break;
    case AST_DELETE: build_deletion(s, node->as.items); break;
    case AST_PASS: break;
    case AST_GLOBAL:
    case AST_NONLOCAL: check_declaration(s, node); break;
    default: refuse_statement(s, node);
    }
}

void build_block(Builder *s, Asts statements) {
    VEC_EACH (statement, statements) build_statement(s, *statement);
}
