/* Starts the walks that skip.h offers, and applies what they find. */
#include "frontend/eval/skip/walk.h"

enum { LEAST_BYTES = 1 << 20 }; /* that a walk may take, beside a share of what is left */
enum { MOST_WALKS = 16 };       /* that one statement gets only in case */

/* Free work, so that a package does not pass the limit by size alone. */
enum { EACH_FUNCTION = 500 };

static Skip skip_new(Evaluator *ev, Scope *scope) {
    Walk *walk = ARENA_NEW(ev->arena, Walk);
    size_t used = ev->arena->reserved - ev->program->memory_before;
    size_t left = used < LIMIT_MODULE_BYTES ? LIMIT_MODULE_BYTES - used : 0;
    *walk = (Walk){.ev = ev,
                   .scope = scope,
                   .is_expected = true,
                   .last_byte = ev->arena->reserved + LEAST_BYTES + left / 4};
    Skip skip = {ev, walk, scope, scope ? outside_comprehensions(ev, scope) : NULL, &walk->results,
                 0,  0,    NULL};
    if (!ev->program->any_instance) ev->program->any_instance = standin_new(&skip, OBJECT_LIST);
    return skip;
}

static Object *finish(const Skip *skip, Objects result, Object *why) {
    apply_changes(skip->walk, standing_for(skip->ev, why, NOTHING));
    return standing_for(skip->ev, why, result);
}

bool has_referents(Objects values) {
    VEC_EACH (value, values)
        if (*value &&
            (is_unknown(*value) ? (*value)->as.unknown.referents.count : can_be_referent(*value)))
            return true;
    return false;
}

bool may_leave(Asts code) {
    VEC_EACH (node, code)
        if (ast_may_leave(*node)) return true;
    return false;
}

/* What earlier skipped code may have returned is among the referents of `why`. */
Flow skip_block(Evaluator *ev, Scope *scope, Asts code, Object *why) {
    Skip skip = skip_new(ev, scope);
    VEC_EACH (node, code) walk_statement(&skip, *node);
    Objects earlier = why == ev->returned ? why->as.unknown.referents : NOTHING;
    ev->returned = finish(&skip, joined(&skip, skip.walk->results, earlier), why);
    if (code.count && span_is_users(code.items[0]->span)) ev->program->may_have_raised = why;
    return may_leave(code) ? FLOW_UNSURE : FLOW_NEXT;
}

Object *skip_rest(Evaluator *ev, Scope *scope, const Ast *node, Evaluated done, Object *why) {
    Skip skip = skip_new(ev, scope);
    skip.walk->done = done;
    if (ast_is_expression(node)) return finish(&skip, walk_expression(&skip, node), why);
    walk_statement(&skip, node);
    Objects earlier = why == ev->returned ? why->as.unknown.referents : NOTHING;
    if (span_is_users(node->span)) ev->program->may_have_raised = why;
    return finish(&skip, joined(&skip, skip.walk->results, earlier), why);
}

static Objects walk_call_with(const Skip *skip, Object *callee, const Arguments *arguments) {
    PassedList passed = {0};
    for (size_t i = 0, positional = positional_count(arguments); i < arguments->values.count; i++)
        VEC_PUSH(skip->ev->arena, passed,
                 (Passed){i < positional ? NULL : arguments->keywords.items[i - positional],
                          referents_of(skip, arguments->values.items[i]),
                          arguments->is_incomplete && i < positional,
                          i >= positional && !arguments->keywords.items[i - positional], NULL});
    VEC_EACH (each, passed)
        if (each->keyword && string_equal(each->keyword, "out") && !is_unknown(callee))
            change_all(skip, each->referents, NOTHING, arguments->span);
    return call_all(skip, referents_of(skip, callee), passed, NULL, arguments->span);
}

Object *skip_call(Evaluator *ev, Object *callee, const Arguments *arguments, Object *why) {
    if (!has_referents(arguments->values) && !has_referents(OBJECTS(callee)) &&
        !callbacks_of(ev)->count)
        return why;
    Skip skip = skip_new(ev, NULL);
    return finish(&skip, walk_call_with(&skip, callee, arguments), why);
}

Object *library_result(Evaluator *ev, Object *callee, const Arguments *arguments, Object *why) {
    Skip skip = skip_new(ev, NULL);
    Objects result = walk_call_with(&skip, callee, arguments);
    Object *receiver =
        callee->kind == OBJECT_PARTIAL ? argument(callee->as.partial.first, 0, NULL) : NULL;
    size_t kept = 0;
    VEC_EACH (change, skip.walk->changes)
        if (first_unknown(arguments->values) &&
            (change->object != receiver || !receiver || receiver->kind == OBJECT_ARRAY))
            skip.walk->changes.items[kept++] = *change;
    skip.walk->changes.count = kept;
    bool may_be_own = result.count || callee->kind == OBJECT_PARTIAL; /* as what `pop` removed */
    return finish(&skip, may_be_own ? joined(&skip, result, why->as.unknown.referents) : result,
                  why);
}

Object *skip_items(Evaluator *ev, Object *iterable, Object *why) {
    if (!has_referents(OBJECTS(iterable))) return standing_for(ev, why, NOTHING);
    Skip skip = skip_new(ev, NULL);
    return finish(&skip, items_of(&skip, referents_of(&skip, iterable), NULL, why->as.unknown.span),
                  why);
}

static Objects all_referents(const Skip *skip, Objects values) {
    return contents_of(skip, &(Object){OBJECT_LIST, .as.items = values}, NULL);
}

Object *one_of(Evaluator *ev, Objects values, Object *why) {
    if (!has_referents(values)) return standing_for(ev, why, NOTHING);
    Skip skip = skip_new(ev, NULL);
    return standing_for(ev, why, all_referents(&skip, values));
}

Object *holder_of(Evaluator *ev, Objects values, Object *why) {
    Skip skip = skip_new(ev, NULL);
    return standing_for(ev, why,
                        container_at(&skip, NULL, OBJECT_LIST, all_referents(&skip, values)));
}

void note_held(Evaluator *ev, Object *container, Object *value) {
    if (!is_unknown(container) || !has_referents(OBJECTS(value))) return;
    Skip skip = skip_new(ev, NULL);
    Objects values = referents_of(&skip, value);
    VEC_EACH (each, container->as.unknown.referents)
        if ((*each)->is_standin) add_stored(&skip, stored_in(&skip, *each), NULL, values, false);
}

void skip_store(Evaluator *ev, const Ast *target, Object *owner, Object *key, Object *value,
                Object *why) {
    if (!has_referents(OBJECTS(owner, value))) return;
    Skip skip = skip_new(ev, NULL);
    Objects owners = referents_of(&skip, owner), values = referents_of(&skip, value);
    if (key)
        store_item(&skip, owners, target->as.pair.second, values, target->span);
    else
        store_attribute(&skip, owners, target->as.attribute.name, values, target->span);
    finish(&skip, NOTHING, why);
}

Object *skip_update(Evaluator *ev, Operator op, Object *target, Object *value, Span span) {
    Object *why = is_unknown(target) ? target : value;
    if (!has_referents(OBJECTS(target, value))) return why;
    Skip skip = skip_new(ev, NULL);
    return finish(
        &skip,
        update_in_place(&skip, op, referents_of(&skip, target), referents_of(&skip, value), span),
        why);
}

void pass_to_unknown(Evaluator *ev, Objects values, Object *why) {
    if (!has_referents(values)) return;
    Skip skip = skip_new(ev, NULL);
    hand_over(&skip, all_referents(&skip, values), why, why->as.unknown.span);
    finish(&skip, NOTHING, why);
}

Walk *find_changes(Evaluator *ev, Scope *scope, Asts code) {
    Skip skip = skip_new(ev, scope);
    VEC_EACH (node, code) walk_statement(&skip, *node);
    return skip.walk;
}

bool is_worth_walking(Evaluator *ev, const void *node) {
    size_t *count = map_get(&ev->program->walk_counts, node);
    if (!count)
        map_put(ev->arena, &ev->program->walk_counts, node, count = ARENA_NEW(ev->arena, size_t));
    return (*count)++ < MOST_WALKS;
}

void skip_main_block(Evaluator *ev, Scope *scope, Asts code) {
    Skip skip = skip_new(ev, scope);
    skip.walk->who = "the `__main__` block";
    VEC_EACH (node, code) walk_statement(&skip, *node);
    apply_changes(skip.walk, NULL);
}

static bool is_class_method(const Ast *tree) {
    VEC_EACH (decorator, tree->as.def->decorators)
        if ((*decorator)->kind == AST_NAME && string_equal((*decorator)->as.name, "classmethod"))
            return true;
    return false;
}

static void walk_uncalled(const Skip *skip, const Function *function) {
    skip->walk->who = arena_printf(skip->ev->arena, "`%s`", function->dotted_name);
    skip->walk->is_expected = false;
    skip->walk->work -= skip->walk->work < EACH_FUNCTION ? skip->walk->work : EACH_FUNCTION;
    Object *class =
        is_class_method(function->tree) ? enclosing_class(skip->ev, function->scope) : NULL;
    walk_function(skip, function,
                  PASSED({.referents = referents_of(skip, class), .is_spread = !class}));
}

void skip_function(Evaluator *ev, const Function *function) {
    Skip skip = skip_new(ev, NULL);
    walk_uncalled(&skip, function);
    apply_changes(skip.walk, NULL);
}

void skip_uncalled_functions(Evaluator *ev) {
    Skip skip = skip_new(ev, NULL);
    for (size_t i = 0; i < ev->program->functions.count; i++) {
        const Function *function = ev->program->functions.items[i];
        /* A module's `__getattr__` binds only the names that are missing. */
        if (function->scope->kind == SCOPE_MODULE &&
            string_equal(function->dotted_name, "__getattr__"))
            continue;
        if (!map_get(&ev->program->started, function->tree->as.def->body.items))
            walk_uncalled(&skip, function);
    }
    apply_changes(skip.walk, NULL);
}
