/* Runs statements. */
#include "frontend/eval/rehearsal/rehearsal.h"

static void unpack(Evaluator *ev, Scope *scope, const Ast *target, Object *value) {
    Asts targets = target->as.items;
    Object *list =
        is_typed(value) ? unpack_typed(ev, value, targets.count) : to_list(ev, value, target->span);
    if (is_unknown(list) && !ev->raised) ev->program->may_have_raised = list;
    size_t star = 0;
    while (star < targets.count && targets.items[star]->kind != AST_STARRED) star++;
    bool has_star = star < targets.count;
    if (!is_unknown(list) && (has_star ? list->as.items.count + 1 < targets.count
                                       : list->as.items.count != targets.count))
        list =
            raise_exception(ev, target->span, "ValueError", "the wrong number of values to unpack");
    for (size_t i = 0; i < targets.count && !ev->raised; i++) {
        Object *item = is_unknown(list) ? list : NULL;
        if (!item) {
            size_t starred = list->as.items.count + 1 - targets.count;
            Object **at = list->as.items.items + (i > star ? i + starred - 1 : i);
            item = i == star ? object_sequence(ev->arena, OBJECT_LIST, (Objects){at, starred, 0})
                             : *at;
        }
        assign(ev, scope, i == star ? targets.items[i]->as.value : targets.items[i], item);
    }
}

/* A name, attribute or item, with its parts evaluated once. */
typedef struct {
    const Ast *node;
    Object *owner, *key;
} Place;

static Place locate(Evaluator *ev, Scope *scope, const Ast *node) {
    Place place = {.node = node};
    if (node->kind == AST_ATTRIBUTE) place.owner = evaluate(ev, scope, node->as.attribute.value);
    if (node->kind == AST_SUBSCRIPT) {
        place.owner = evaluate(ev, scope, node->as.pair.first);
        place.key = evaluate(ev, scope, node->as.pair.second);
    }
    return place;
}

static Object *load(Evaluator *ev, Scope *scope, Place place) {
    const Ast *node = place.node;
    if (ev->raised || !place.owner) return evaluate(ev, scope, node);
    return place.key ? read_item(ev, place.owner, place.key, node)
                     : read_attribute(ev, place.owner, node);
}

/* Deletes where `value` is NULL. */
static void store(Evaluator *ev, Scope *scope, Place place, Object *value) {
    const Ast *node = place.node;
    if (ev->raised) return;
    if (is_rehearsed(ev, node) && ev->condition && value)
        value = after_doubtful_store(ev, scope, node, place.owner, place.key, value);
    Object *unknown =
        place.owner ? first_unknown(OBJECTS(place.owner, place.key ? place.key : ev->none)) : NULL;
    if (unknown) ev->program->may_have_raised = unknown;
    if (place.owner && is_unknown(place.owner))
        escape(ev, OBJECTS(value), skip_operator(ev, OBJECTS(place.key), place.owner));
    else if (place.key)
        set_item(ev, place.owner, place.key, value, place_of(ev, node));
    else if (place.owner)
        set_attribute(ev, place.owner, node->as.attribute.name,
                      value ? value : object_unknown(ev->arena, node->span, "it is deleted here"));
    else
        scope_bind(ev, scope, node->as.name, value);
}

void assign(Evaluator *ev, Scope *scope, const Ast *target, Object *value) {
    if (target->kind == AST_TUPLE || target->kind == AST_LIST)
        unpack(ev, scope, target, value);
    else if (target->kind != AST_STARRED)
        store(ev, scope, locate(ev, scope, target), value);
}

static void execute_augmented(Evaluator *ev, Scope *scope, const Ast *node) {
    Operator op = node->as.update.op;
    Place place = locate(ev, scope, node->as.update.target);
    Object *old = load(ev, scope, place), *other = evaluate(ev, scope, node->as.update.value);
    if (ev->raised) return;
    Object *value = apply_in_place(ev, op, old, other, place_of(ev, node));
    if (ev->raised) return;
    if (is_unknown(value)) ev->program->may_have_raised = value;
    store(ev, scope, place, operator_result(ev, node, OBJECTS(old, other), value));
}

static void execute_delete(Evaluator *ev, Scope *scope, Asts targets) {
    VEC_EACH (target, targets) {
        if ((*target)->kind == AST_TUPLE || (*target)->kind == AST_LIST) {
            execute_delete(ev, scope, (*target)->as.items);
            continue;
        }
        store(ev, scope, locate(ev, scope, *target), NULL);
    }
}

static Object *evaluate_whole(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *value = evaluate(ev, scope, node);
    if (value->kind == OBJECT_JIT && !value->as.jit->function && value->as.jit->unknown_first)
        value = value->as.jit
                    ->unknown_first; /* outside a decorator line, `cuda.jit(x)` takes a function */
    return value;
}

static Object *evaluate_test(Evaluator *ev, Scope *scope, const Ast *node) {
    return truth(ev, evaluate_whole(ev, scope, node), node->span);
}

static void execute_assignment(Evaluator *ev, Scope *scope, Asts targets, const Ast *node) {
    if (!node) return;
    const Ast *first = targets.items[0];
    bool is_replaced =
        targets.count == 1 && first->kind == AST_NAME && define_for(ev, scope, first->as.name);
    Object *value = is_replaced ? ev->none : evaluate_whole(ev, scope, node);

    if (node->kind == AST_CALL && value->kind == OBJECT_INSTANCE)
        note_wrapping_call(ev, scope, first, node, value);
    VEC_EACH (target, targets)
        if (!ev->raised) assign(ev, scope, *target, value);
}

static Flow execute_if(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *test = evaluate_test(ev, scope, node->as.flow.test);
    if (ev->raised) return FLOW_RAISE;
    if (is_unknown(test)) return execute_uncertain_if(ev, scope, node, test);
    bool holds = object_is_true(test);
    Flow flow = run_block(ev, scope, holds ? node->as.flow.body : node->as.flow.orelse);
    if (ev->rehearsal || scope->module != ev->program->main || !ast_is_main_block(node))
        return flow;
    skip_main_block(ev, scope, holds ? node->as.flow.orelse : node->as.flow.body,
                    node == VEC_LAST(scope->module->tree->as.items));
    if (!holds) scope->module->main_block = block_as_function(ev, scope, node);

    return flow;
}

Object *advance_loop(Evaluator *ev, Scope *scope, const Ast *node, Object *iterator) {
    Object *exceeded = spend(ev, node->span, 1);
    if (exceeded) return exceeded;
    if (!iterator) return evaluate_test(ev, scope, node->as.flow.test);
    Object *item = is_unknown(iterator) ? NULL : next_item(ev, iterator, node->span);
    if (!item) return is_unknown(iterator) ? iterator : ev->none;
    assign(ev, scope, node->as.flow.target, item);
    return scope->module->object; /* anything true that costs no memory */
}

static Flow execute_loop(Evaluator *ev, Scope *scope, const Ast *node) {
    if (is_rehearsed(ev, node)) return rehearse_loop(ev, scope, node);
    Object *iterator = node->kind == AST_FOR
                           ? iterate(ev, evaluate_whole(ev, scope, node->as.flow.test), node->span)
                           : NULL;
    while (!ev->raised) {
        Object *again = advance_loop(ev, scope, node, iterator);
        if (ev->raised) break;
        if (is_unknown(again)) return execute_uncertain_loop(ev, scope, node, iterator, again);
        if (!object_is_true(again)) return run_block(ev, scope, node->as.flow.orelse);
        scope->loops++;
        Flow flow = run_block(ev, scope, node->as.flow.body);
        scope->loops--;
        if (flow == FLOW_UNSURE) return skip_loop(ev, scope, node, iterator, ev->returned);
        if (flow == FLOW_BREAK || flow == FLOW_RETURN) return flow == FLOW_BREAK ? FLOW_NEXT : flow;
    }
    return FLOW_RAISE;
}

static Flow execute(Evaluator *ev, Scope *scope, const Ast *node) {
    switch (node->kind) {
    case AST_EXPRESSION: evaluate_whole(ev, scope, node->as.value); break;
    case AST_ASSIGN:
        execute_assignment(ev, scope, node->as.assign.targets, node->as.assign.value);
        break;
    case AST_ANN_ASSIGN:
        execute_assignment(ev, scope, ONE_STATEMENT(node->as.update.target), node->as.update.value);
        break;
    case AST_AUG_ASSIGN: execute_augmented(ev, scope, node); break;
    case AST_DELETE: execute_delete(ev, scope, node->as.items); break;
    case AST_FUNCTION:
    case AST_CLASS: execute_definition(ev, scope, node); break;
    case AST_IMPORT:
    case AST_IMPORT_FROM: execute_import(ev, scope, node); break;
    case AST_GLOBAL:
    case AST_NONLOCAL: scope_declare(ev, scope, node); break;
    case AST_RAISE: execute_raise(ev, scope, node); break;
    case AST_IF: return execute_if(ev, scope, node);
    case AST_FOR:
    case AST_WHILE: return execute_loop(ev, scope, node);
    case AST_TRY: return execute_try(ev, scope, node);
    case AST_WITH: return execute_with(ev, scope, node);
    case AST_MATCH: return execute_match(ev, scope, node);
    case AST_BREAK: return FLOW_BREAK;
    case AST_CONTINUE: return FLOW_CONTINUE;
    case AST_RETURN:
        ev->returned = node->as.value ? evaluate_whole(ev, scope, node->as.value) : ev->none;
        return FLOW_RETURN;
    case AST_ASSERT: execute_assert(ev, scope, node); break;
    case AST_PASS: break;
    default:
        return skip_block(
            ev, scope, ONE_STATEMENT(node),
            object_unknown(ev->arena, node->span, "this statement is not run at compile time"));
    }
    return FLOW_NEXT;
}

/* At the top level each statement has a budget of its own, and one that raises costs only what it
 * would have bound: the rest of the file still counts. */
static Flow execute_at_top_level(Evaluator *ev, Scope *scope, const Ast *node) {
    if (!is_rehearsed(ev, node)) start_budget(ev, scope, node);
    Flow flow = execute(ev, scope, node);
    Object *raised = ev->raised;
    if (!raised || scope->attempts) return flow;
    if (ev->raised_class && has_word(" ImportError ModuleNotFoundError ", ev->raised_class))
        ev->program->missing_import = raised;
    ev->raised = NULL;
    skip_block(ev, scope, ONE_STATEMENT(node), raised);
    return FLOW_NEXT;
}

Flow run_block(Evaluator *ev, Scope *scope, Asts statements) {
    bool is_top_level = (scope->kind == SCOPE_MODULE || scope->is_probe) && !scope->loops;
    VEC_EACH (statement, statements) {
        fatal_set_place((*statement)->span);
        if (is_rehearsed(ev, *statement) && !may_rehearse(ev, scope, *statement)) break;
        Flow flow = (is_top_level ? execute_at_top_level : execute)(ev, scope, *statement);
        if (ev->raised) return FLOW_RAISE;
        if (flow == FLOW_UNSURE && is_top_level) continue; /* a probe goes on */
        if (flow == FLOW_UNSURE)
            skip_block(ev, scope, (Asts){statement + 1, (size_t)(statement_end - statement - 1), 0},
                       ev->returned);
        if (flow != FLOW_NEXT) return flow;
    }
    return FLOW_NEXT;
}

Flow execute_block(Evaluator *ev, Scope *scope, Asts statements) {
    if (scope->kind == SCOPE_FUNCTION) note_started(ev, statements);
    Flow flow = run_block(ev, scope, statements);
    return flow == FLOW_UNSURE ? FLOW_RETURN : flow;
}
