/* Keeps values honest when code is skipped: whatever it might have changed becomes unknown. The
 * walk follows calls, and the names and parameters that come to stand for a container. */
#include "frontend/eval/flow/skip.h"

static Scope *scope_of_owner(const Object *owner) {
    if (owner->instance) return NULL;
    if (owner->kind == OBJECT_CLASS) return owner->as.class->scope;
    return owner->kind == OBJECT_MODULE ? &owner->as.module->scope : NULL;
}

static Object *standing_for(Evaluator *ev, Object *unknown, Objects objects) {
    if (!objects.count && !unknown->as.unknown.referents.count) return unknown;
    unknown = arena_copy(ev->arena, unknown, sizeof *unknown);
    unknown->as.unknown.referents = objects;
    return unknown;
}

static Object *changed_at(const Skip *skip, Span span) {
    if (skip->why) return skip->why;
    return object_unknown(skip->ev->arena, span,
                          "%s changes it here, and is not run at compile time", skip->who);
}

void forget_all(const Skip *skip, Objects objects, Span span) {
    VEC_EACH (object, objects)
        if (is_mutable(*object) && !is_defined_value(skip->ev, *object))
            object_forget(*object, changed_at(skip, span));
}

void forget_attribute(const Skip *skip, Object *owner, Symbol name, Span span) {
    Evaluator *ev = skip->ev;
    if (owner->instance) {
        if (!is_defined_value(ev, map_get(&owner->instance->attributes, name)))
            map_put(ev->arena, &owner->instance->attributes, name, changed_at(skip, span));
    } else if (scope_of_owner(owner)) {
        scope_bind(ev, scope_of_owner(owner), name, changed_at(skip, span));
    } else {
        forget_all(skip, OBJECTS(owner), span);
    }
}

/* A name that is computed may be any of the owner's. */
void doubt_attributes(const Skip *skip, Object *owner, Span span) {
    Scope *scope = scope_of_owner(owner);
    if (!scope)
        forget_all(skip, OBJECTS(owner), span);
    else if (!skip->has_run)
        doubt_names(skip->ev, scope, changed_at(skip, span));
}

void store_by_key(const Skip *skip, Objects owners, const Ast *key, Span span) {
    Symbol name = written_string(skip->ev, key);
    VEC_EACH (owner, owners)
        if (name && scope_of_owner(*owner))
            forget_attribute(skip, *owner, name, span);
        else
            doubt_attributes(skip, *owner, span);
}

static void store(const Skip *skip, const Ast *target, Objects values) {
    if (target->kind == AST_NAME) {
        add_aliases(skip, skip->aliases, target->as.name, values);
    } else if (target->kind == AST_SUBSCRIPT) {
        store_by_key(skip, referents(skip, target->as.pair.first), target->as.pair.second,
                     target->span);
    } else if (target->kind == AST_ATTRIBUTE) {
        Objects owners = referents(skip, target->as.attribute.value);
        VEC_EACH (owner, owners)
            forget_attribute(skip, *owner, target->as.attribute.name, target->span);
        note_stored_attribute(skip, target->as.attribute.name, values);
    } else if (target->kind == AST_STARRED) {
        store(skip, target->as.value, holder_of(skip, values));
    } else if (target->kind == AST_TUPLE || target->kind == AST_LIST) {
        VEC_EACH (item, target->as.items) store(skip, *item, item_referents(skip, values, NULL));
    }
}

void forget_name(void *context, Symbol name, Span span) {
    const Skip *skip = context;
    const Scope *scope = skip->scope;
    bool is_local = skip->depth && !symbols_contain(scope->globals, name) &&
                    !symbols_contain(scope->nonlocals, name);
    if (is_local || is_defined_value(skip->ev, scope_peek(skip->ev, scope, name))) return;
    const Objects *aliased = map_get(skip->aliases, name);
    scope_bind(skip->ev, skip->scope, name,
               standing_for(skip->ev, changed_at(skip, span), aliased ? *aliased : (Objects){0}));
}

static bool is_library_import(const Ast *from) {
    Symbol module = from->as.import_from.module;
    return !from->as.import_from.level &&
           (is_library_package(module) || is_standard_module(module));
}

/* Nothing is loaded for skipped code, but it can reach the modules that already are. */
static void walk_import(const Skip *skip, const Ast *node) {
    Asts aliases = node->kind == AST_IMPORT ? node->as.items : node->as.import_from.names;
    VEC_EACH (alias, aliases) {
        Symbol name;
        Objects found = {0};
        add_referent(skip, &found, peek_import(skip->ev, skip->scope, node, *alias, &name));
        add_aliases(skip, skip->aliases, name, found);
        if (name[0] == '*' && skip->who && !is_library_import(node))
            doubt_attributes(skip, skip->scope->module->object, node->span);
    }
}

static void walk_stores(const Skip *skip, const Ast *node) {
    switch (node->kind) {
    case AST_ASSIGN:
        VEC_EACH (target, node->as.assign.targets)
            store(skip, *target, referents(skip, node->as.assign.value));
        break;
    case AST_DELETE:
        VEC_EACH (target, node->as.items) store(skip, *target, (Objects){0});
        break;
    case AST_AUG_ASSIGN:
        forget_all(skip, referents(skip, node->as.update.target), node->as.update.target->span);
        store(skip, node->as.update.target, (Objects){0});
        break;
    case AST_ANN_ASSIGN:
    case AST_NAMED:
        if (node->as.update.value)
            store(skip, node->as.update.target, referents(skip, node->as.update.value));
        break;
    case AST_FOR:
        store(skip, node->as.flow.target,
              item_referents(skip, referents(skip, node->as.flow.test), NULL));
        break;
    case AST_IMPORT:
    case AST_IMPORT_FROM: walk_import(skip, node); break;
    case AST_WITH_ITEM:
        if (node->as.pair.second) store(skip, node->as.pair.second, (Objects){0});
        break;
    default: break;
    }
}

/* A comprehension binds its names after the expression that uses them is written. */
static void bind_comprehension(const Skip *skip, const Ast *node) {
    VEC_EACH (each, node->as.comp.generators)
        store(skip, (*each)->as.generator.target,
              item_referents(skip, referents(skip, (*each)->as.generator.iterable), NULL));
}

/* A function that is defined or only mentioned may be called, with anything. */
void walk_skipped(void *context, const Ast *node) {
    Skip *skip = context;
    if (node->kind == AST_FUNCTION || node->kind == AST_ASYNC_FUNCTION ||
        node->kind == AST_LAMBDA) {
        walk_function(skip, skip->scope, node, ARENA_NEW(skip->ev->arena, Map));
        return;
    }
    const Object *named =
        node->kind == AST_NAME ? scope_peek(skip->ev, skip->scope, node->as.name) : NULL;
    if (named && named->kind == OBJECT_FUNCTION)
        walk_call_of(skip, named->as.function, (PassedList){0});
    if (named && named->kind == OBJECT_ITERATOR)
        object_forget((Object *)named, changed_at(skip, node->span));
    if (node->kind >= AST_LIST_COMP && node->kind <= AST_GENERATOR) bind_comprehension(skip, node);
    if (node->kind == AST_CALL) walk_call(skip, node);
    walk_stores(skip, node);
    ast_each_child(node, walk_skipped, skip);
}

static Skip skip_new(Evaluator *ev, Scope *scope, Object *why) {
    return (Skip){.ev = ev,
                  .why = why,
                  .is_expected = true,
                  .walked = ARENA_NEW(ev->arena, Table),
                  .scope = scope,
                  .aliases = ARENA_NEW(ev->arena, Map)};
}

static void skip_all(Skip *skip, Asts code) {
    VEC_EACH (node, code) walk_skipped(skip, *node);
    VEC_EACH (node, code) ast_each_binding(skip->ev->c, *node, forget_name, skip);
}

void skip_side_effects(Evaluator *ev, Scope *scope, Asts code, Object *why) {
    Skip skip = skip_new(ev, scope, why);
    skip.is_expected = false; /* it has exposed what it does */
    skip.has_run = true;
    VEC_EACH (node, code) walk_skipped(&skip, *node);
}

void skip_store(Evaluator *ev, Scope *scope, const Ast *target, Object *why) {
    Skip skip = skip_new(ev, scope, why);
    if (target->kind == AST_NAME)
        forget_all(&skip, referents(&skip, target), target->span);
    else
        store(&skip, target, (Objects){0});
}

Object *with_referents(Evaluator *ev, Scope *scope, const Ast *node, Object *unknown) {
    Skip skip = skip_new(ev, scope, unknown);
    return standing_for(ev, unknown, referents(&skip, node));
}

Object *item_of_unknown(Evaluator *ev, Object *unknown) {
    return standing_for(ev, unknown,
                        item_referents(&(Skip){.ev = ev}, unknown->as.unknown.referents, NULL));
}

bool may_leave(Asts code) {
    VEC_EACH (node, code)
        if (ast_may_leave(*node)) return true;
    return false;
}

Flow skip_block(Evaluator *ev, Scope *scope, Asts code, Object *why) {
    Skip skip = skip_new(ev, scope, why);
    skip_all(&skip, code);
    ev->steps += 8 * (1 + skip.walked->count);
    ev->returned = why;
    return may_leave(code) ? FLOW_UNSURE : FLOW_NEXT;
}

Flow skip_code(Evaluator *ev, Scope *scope, Asts code, Object *why) {
    return skip_block(ev, scope, code, why) == FLOW_UNSURE ? FLOW_RETURN : FLOW_NEXT;
}

void skip_call(Evaluator *ev, Object *callee, const Arguments *arguments, Object *why) {
    Skip skip = skip_new(ev, NULL, why);
    PassedList passed = {0};
    for (size_t i = 0, positional = positional_count(arguments); i < arguments->values.count; i++) {
        Passed each = {.keyword =
                           i < positional ? NULL : arguments->keywords.items[i - positional]};
        add_referent(&skip, &each.referents, arguments->values.items[i]);
        VEC_PUSH(ev->arena, passed, each);
    }
    pass_to(&skip, callee, passed, arguments->span);
}

void skip_main_block(Evaluator *ev, Scope *scope, Asts code) {
    Skip skip = skip_new(ev, scope, NULL);
    skip.who = "the `__main__` block";
    skip_all(&skip, code);
}

static bool is_class_method(const Ast *tree) {
    VEC_EACH (decorator, tree->as.def->decorators)
        if ((*decorator)->kind == AST_NAME && string_equal((*decorator)->as.name, "classmethod"))
            return true;
    return false;
}

static void skip_with(Skip *skip, const Function *function) {
    skip->who = arena_printf(skip->ev->arena, "`%s`", function->dotted_name);
    skip->is_expected = false;
    Passed first = {0};
    if (is_class_method(function->tree))
        add_referent(skip, &first.referents, enclosing_class(skip->ev, function->scope));
    walk_call_of(skip, function, (PassedList){&first, first.referents.count, 0});
}

void skip_function(Evaluator *ev, const Function *function) {
    Skip skip = skip_new(ev, NULL, NULL);
    skip_with(&skip, function);
}

void skip_uncalled_functions(Evaluator *ev) {
    Skip skip = skip_new(ev, NULL, NULL);
    for (size_t i = 0; i < ev->program->functions.count; i++) {
        const Function *function = ev->program->functions.items[i];
        /* A module's `__getattr__` binds only the names that are missing. */
        if (function->scope->kind == SCOPE_MODULE &&
            string_equal(function->dotted_name, "__getattr__"))
            continue;
        if (!map_get(&ev->program->started, function->tree->as.def->body.items))
            skip_with(&skip, function);
    }
}
