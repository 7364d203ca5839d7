/* Keeps values honest when code is skipped: whatever it might have changed becomes unknown. The
 * walk follows calls, and the names and parameters that come to stand for a container. */
#include <string.h>

#include "frontend/eval/flow/skip.h"

enum { MOST_DISTINCT_CALLS = 20000 }; /* after these, each function is walked only once more */

static void walk(void *context, const Ast *node);

static Object *changed_at(const Skip *skip, Span span) {
    if (skip->why) return skip->why;
    return object_unknown(skip->ev->arena, span,
                          "%s changes it here, and is not run at compile time", skip->who);
}

static void forget_all(const Skip *skip, Objects objects, Span span) {
    VEC_EACH (object, objects)
        if (is_mutable(*object) && !is_defined_value(skip->ev, *object))
            object_forget(*object, changed_at(skip, span));
}

static void forget_attribute(const Skip *skip, Object *owner, Symbol name, Span span) {
    Evaluator *ev = skip->ev;
    if (owner->instance) {
        if (!is_defined_value(ev, map_get(&owner->instance->attributes, name)))
            map_put(ev->arena, &owner->instance->attributes, name, changed_at(skip, span));
    } else if (owner->kind == OBJECT_MODULE || owner->kind == OBJECT_CLASS) {
        scope_bind(ev,
                   owner->kind == OBJECT_MODULE ? &owner->as.module->scope : owner->as.class->scope,
                   name, changed_at(skip, span));
    } else {
        forget_all(skip, OBJECTS(owner), span);
    }
}

/* The one module that can be indexed is `globals()`. */
static void store_item(const Skip *skip, const Ast *target) {
    Objects containers = referents(skip, target->as.pair.first);
    const Ast *key = target->as.pair.second;
    forget_all(skip, containers, target->span);
    if (key->kind != AST_CONSTANT || key->as.literal.kind != LITERAL_STRING) return;
    VEC_EACH (container, containers)
        if ((*container)->kind == OBJECT_MODULE)
            forget_attribute(skip, *container, intern_bytes(skip->ev->c, key->as.literal.text),
                             target->span);
}

static void store(const Skip *skip, const Ast *target, Objects values) {
    if (target->kind == AST_NAME) {
        add_aliases(skip, target->as.name, values);
    } else if (target->kind == AST_SUBSCRIPT) {
        store_item(skip, target);
    } else if (target->kind == AST_ATTRIBUTE) {
        Objects owners = referents(skip, target->as.attribute.value);
        VEC_EACH (owner, owners)
            forget_attribute(skip, *owner, target->as.attribute.name, target->span);
    } else if (target->kind == AST_TUPLE || target->kind == AST_LIST) {
        VEC_EACH (item, target->as.items) store(skip, *item, item_referents(skip, values, NULL));
    }
}

static void forget_name(void *context, Symbol name, Span span) {
    const Skip *skip = context;
    const Scope *scope = skip->scope;
    bool is_local = skip->depth && !symbols_contain(scope->globals, name) &&
                    !symbols_contain(scope->nonlocals, name);
    if (!is_local && !is_defined_value(skip->ev, scope_peek(skip->ev, scope, name)))
        scope_bind(skip->ev, skip->scope, name, changed_at(skip, span));
}

/* A function, and what its parameters stand for. */
typedef struct {
    const Ast *tree;
    const Scope *outer;
    uint64_t aliases; /* a hash */
} Call;

static bool is_same_call(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Call)) == 0;
}

static void walk_function(const Skip *caller, Scope *outer, const Ast *tree, Map *aliases) {
    Evaluator *ev = caller->ev;
    Call call = {tree, outer, 0};
    MAP_EACH (alias, *aliases)
        VEC_EACH (object, *(Objects *)(*alias)->value)
            if (caller->walked->count < MOST_DISTINCT_CALLS)
                call.aliases =
                    hash_mix(hash_mix(call.aliases, (uintptr_t)(*alias)->key), (uintptr_t)*object);
    uint64_t hash = hash_mix(call.aliases, (uintptr_t)tree);
    if (!span_is_users(tree->span) || caller->depth >= LIMIT_CALL_DEPTH ||
        table_find(caller->walked, hash, is_same_call, &call))
        return;
    table_add(ev->arena, caller->walked, hash, arena_copy(ev->arena, &call, sizeof call));
    Skip skip = *caller;
    skip.scope = unrun_scope(ev, outer, tree);
    skip.aliases = aliases;
    skip.depth++;
    Asts body = function_body(tree);
    VEC_EACH (statement, body) walk(&skip, *statement);
    if (skip.scope->globals.count || skip.scope->nonlocals.count)
        VEC_EACH (statement, body) ast_each_binding(ev->c, *statement, forget_name, &skip);
}

/* An argument of a call that is not made. */
typedef struct {
    Symbol keyword; /* or NULL */
    Objects referents;
} Passed;
typedef VEC(Passed) PassedList;

static void walk_call_of(const Skip *skip, const Function *function, Object *self,
                         PassedList passed) {
    Skip callee = *skip;
    callee.aliases = ARENA_NEW(skip->ev->arena, Map);
    Asts parameters = ast_parameter_list(skip->ev->arena, function->tree);
    size_t position = 0;
    if (self && parameters.count)
        add_aliases(&callee, parameters.items[position++]->as.named.name, OBJECTS(self));
    VEC_EACH (each, passed) {
        if (each->keyword)
            add_aliases(&callee, each->keyword, each->referents);
        else if (position < parameters.count)
            add_aliases(&callee, parameters.items[position++]->as.named.name, each->referents);
    }
    walk_function(skip, function->scope, function->tree, callee.aliases);
}

static bool writes_first_argument(const char *library) {
    return has_word(" numpy.copyto numpy.put numpy.place numpy.putmask numpy.fill_diagonal"
                    " numpy.put_along_axis numpy.random.shuffle builtins.setattr builtins.next ",
                    library) ||
           ends_with(library, ".at");
}

static void pass_to(const Skip *skip, const Object *callee, Object *self, PassedList passed,
                    Span span) {
    Evaluator *ev = skip->ev;
    if (callee && callee->kind == OBJECT_CLASS) {
        callee = peek_attribute(ev, callee, intern(ev->c, "__init__"));
        if (!callee) return;
        self = ev->none;
    }
    if (callee && callee->kind == OBJECT_PARTIAL) {
        const Arguments *first = callee->as.partial.first;
        pass_to(skip, callee->as.partial.callee, argument(first, 0, NULL), passed, span);
    } else if (callee && object_function(callee)) {
        walk_call_of(skip, object_function(callee), self, passed);
    } else if (callee && callee->kind == OBJECT_LIBRARY) {
        if (passed.count && writes_first_argument(callee->as.library))
            forget_all(skip, passed.items[0].referents, span);
    } else if (skip->is_expected && (!callee || is_unknown(callee)) && span_is_users(span)) {
        VEC_EACH (each, passed)
            VEC_EACH (object, each->referents)
                if (is_mutable(*object) && !is_defined_value(ev, *object))
                    object_expose(*object,
                                  object_unknown(
                                      ev->arena, span,
                                      "it is passed to code that is not known at compile time%s%s",
                                      callee ? ": " : "", callee ? callee->as.unknown.reason : ""));
    }
}

static bool is_mutating_method(Symbol name) {
    return has_word(" append appendleft extend insert pop popleft popitem remove clear sort "
                    "reverse rotate update"
                    " setdefault add discard fill put resize itemset partition setfield byteswap"
                    " __setitem__ __delitem__ __iadd__ __imul__ ",
                    name);
}

/* False if the receiver is nothing that we know. */
static bool walk_method_call(const Skip *skip, const Ast *method, PassedList passed, Span span) {
    Symbol name = method->as.attribute.name;
    if (passed.count && (string_equal(name, "copy_to_host") || string_equal(name, "shuffle")))
        forget_all(skip, passed.items[0].referents, span);
    bool is_known = has_word(" append extend format copy_to_device copy_to_host ", name);
    Objects receivers = referents(skip, method->as.attribute.value);
    VEC_EACH (each, receivers) {
        Object *receiver = *each;
        if ((receiver->kind == OBJECT_MODULE || receiver->kind == OBJECT_CLASS) &&
            !receiver->instance)
            return false;
        if (receiver->kind == OBJECT_INSTANCE)
            pass_to(skip, peek_attribute(skip->ev, receiver, name), receiver, passed, span);
        else if (is_mutating_method(name))
            forget_all(skip, OBJECTS(receiver), span);
        is_known = true;
    }
    return is_known;
}

/* What a callee is; for something from a module that is not read, the reason. */
static Object *callee_of(const Skip *skip, const Ast *node) {
    Object *callee = peek_value(skip->ev, skip->scope, node);
    if (callee || node->kind != AST_ATTRIBUTE) return callee;
    Object *owner = callee_of(skip, node->as.attribute.value);
    return owner && owner->kind == OBJECT_MODULE ? owner->as.module->absence
           : owner && is_unknown(owner)          ? owner
                                                 : NULL;
}

static void walk_call(const Skip *skip, const Ast *node) {
    PassedList passed = {0};
    VEC_EACH (argument, node->as.call.args)
        VEC_PUSH(skip->ev->arena, passed, (Passed){NULL, referents(skip, *argument)});
    VEC_EACH (keyword, node->as.call.keywords) {
        Passed each = {(*keyword)->as.named.name, referents(skip, (*keyword)->as.named.value)};
        if (each.keyword && string_equal(each.keyword, "out"))
            forget_all(skip, each.referents, node->span);
        if (each.keyword) VEC_PUSH(skip->ev->arena, passed, each);
    }
    const Ast *callee = node->as.call.callee;
    if (callee->kind == AST_SUBSCRIPT) callee = callee->as.pair.first; /* a launch */
    if (callee->kind != AST_ATTRIBUTE || !walk_method_call(skip, callee, passed, node->span))
        pass_to(skip, callee_of(skip, callee), NULL, passed, node->span);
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
    case AST_WITH_ITEM:
        if (node->as.pair.second) store(skip, node->as.pair.second, (Objects){0});
        break;
    default: break;
    }
}

/* A function that is defined or only mentioned may be called, with anything. */
static void walk(void *context, const Ast *node) {
    Skip *skip = context;
    if (node->kind == AST_FUNCTION || node->kind == AST_ASYNC_FUNCTION ||
        node->kind == AST_LAMBDA) {
        walk_function(skip, skip->scope, node, ARENA_NEW(skip->ev->arena, Map));
        return;
    }
    const Object *named =
        node->kind == AST_NAME ? scope_peek(skip->ev, skip->scope, node->as.name) : NULL;
    if (named && named->kind == OBJECT_FUNCTION)
        walk_call_of(skip, named->as.function, NULL, (PassedList){0});
    if (named && named->kind == OBJECT_ITERATOR)
        object_forget((Object *)named, changed_at(skip, node->span));
    if (node->kind == AST_CALL) walk_call(skip, node);
    walk_stores(skip, node);
    ast_each_child(node, walk, skip);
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
    VEC_EACH (node, code) walk(skip, *node);
    VEC_EACH (node, code) ast_each_binding(skip->ev->c, *node, forget_name, skip);
}

void skip_side_effects(Evaluator *ev, Scope *scope, Asts code, Object *why) {
    Skip skip = skip_new(ev, scope, why);
    skip.is_expected = false; /* it has run, and exposed what it does */
    VEC_EACH (node, code) walk(&skip, *node);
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
    pass_to(&skip, callee, NULL, passed, arguments->span);
}

void skip_main_block(Evaluator *ev, Scope *scope, Asts code) {
    Skip skip = skip_new(ev, scope, NULL);
    skip.who = "the `__main__` block";
    skip_all(&skip, code);
}

static void skip_with(Skip *skip, const Function *function) {
    skip->who = arena_printf(skip->ev->arena, "`%s`", function->dotted_name);
    skip->is_expected = false;
    walk_call_of(skip, function, NULL, (PassedList){0});
}

void skip_function(Evaluator *ev, const Function *function) {
    Skip skip = skip_new(ev, NULL, NULL);
    skip_with(&skip, function);
}

void skip_uncalled_functions(Evaluator *ev) {
    Skip skip = skip_new(ev, NULL, NULL);
    for (size_t i = 0; i < ev->program->functions.count; i++) {
        const Function *function = ev->program->functions.items[i];
        if (!map_get(&ev->program->started, function->tree->as.def->body.items))
            skip_with(&skip, function);
    }
}
