/* Starts the walks that skip.h offers, and forgets what they find lost. */
#include "frontend/eval/instance_types.h"
#include "frontend/eval/skip/walk.h"

/* What an escaped function does with a name that it finds in a scope. */
typedef struct {
    Object *why;
    Use use;
    bool is_rebound;
} Watch;

/* Its arena is freed when it is committed. */
static Place start_walk(Evaluator *ev, Scope *scope) {
    Arena *arena = arena_scratch(ev->arena);
    Walk *walk = ARENA_NEW(ev->arena, Walk);
    *walk = (Walk){.ev = ev, .arena = arena, .has_future = true};
    Body *body = ARENA_NEW(ev->arena, Body);
    body->is_queued = true; /* it has no code */
    return (Place){walk, body, scope, .result = ESCAPES};
}

static void walk_body(Walk *walk, Body *body) {
    Place at = {walk, body, body->scope, body->result, .is_lasting = body->is_lasting};
    body->is_queued = false;
    walk_code(&at, body->code);
    if (!body->function) return;
    Asts parameters = ast_parameter_list(walk->arena, body->function->tree);
    for (size_t i = 0; i < parameters.count && i < body->function->defaults.count; i++) {
        at.span = parameters.items[i]->span;
        if (body->function->defaults.items[i])
            use_object(&at, body->function->defaults.items[i],
                       variable_use(walk, body->scope, parameters.items[i]->as.named.name));
    }
}

static bool expects_stores(Evaluator *ev, const Object *member) {
    const Object *class = object_class(member);
    return property_function(ev, member, "fset") || cached_property(ev, member) ||
           (class && is_users_function(class_member(ev, class, "__set__")));
}

/* A store such as `cls.SIZE = 8` may be to any class that the code has got hold of, unless a
 * descriptor is there for it. */
static void lose_class_attributes(Walk *walk) {
    for (size_t i = 0; i < walk->classes.count; i++) {
        MAP_EACH (store, walk->stored) {
            const Object *member = map_get(&walk->classes.items[i]->names, (*store)->key);
            if (member && !expects_stores(walk->ev, member))
                lose_name((*store)->value, walk->classes.items[i], (*store)->key);
        }
    }
}

static void solve(const Place *at) {
    Walk *walk = at->walk;
    do {
        while (walk->queue.count) walk_body(walk, VEC_POP(walk->queue));
        while (walk->deferred.count) use_object(at, VEC_POP(walk->deferred), ESCAPES);
        lose_class_attributes(walk);
    } while (walk->queue.count);
}

static bool is_data(const Object *value) {
    return !object_function(value) && value->kind != OBJECT_LIBRARY && value->kind != OBJECT_TYPE &&
           value->kind != OBJECT_MODULE && value->kind != OBJECT_CLASS && !is_unknown(value) &&
           (value->kind != OBJECT_INSTANCE || object_class(value)->as.class->scope->module->folder);
}

static Object *in_place_of(Evaluator *ev, const char *name, const Object *why) {
    Object *unknown = arena_copy(ev->arena, why, sizeof *why);
    unknown->as.unknown.assumable = name;
    return unknown;
}

static void forget_data(Evaluator *ev, const Scope *scope, Map *names, Object *why) {
    MAP_EACH (binding, *names) {
        Object *value = (*binding)->value;
        if (value && is_data(value) && !(scope && is_vouched_name(ev, scope, (*binding)->key)) &&
            !starts_with((*binding)->key, "__"))
            (*binding)->value =
                in_place_of(ev, scope ? option_name(ev, scope, (*binding)->key) : NULL, why);
    }
}

static void watch_name(Evaluator *ev, const Loss *loss, Object *why) {
    Watch *watch = map_get(&loss->scope->watches, loss->name);
    if (!watch)
        map_put(ev->arena, &loss->scope->watches, loss->name,
                watch = arena_copy(ev->arena, &(Watch){why, READ, false}, sizeof *watch));
    worsen(&watch->use, loss->use);
    watch->is_rebound |= loss->kind == LOSES_NAME;
}

static void apply_loss(Evaluator *ev, const Loss *loss, Object *why) {
    Scope *scope = loss->scope;
    switch (loss->kind) {
    case LOSES_OBJECT:
        if (object_function(loss->object))
            forget_data(ev, NULL, &object_function(loss->object)->attributes, why);
        object_forget(
            loss->object,
            in_place_of(ev, map_get(&ev->program->first_names, memory_of(loss->object)), why));
        break;
    case LOSES_NAME:
        if (loss->object && !is_unknown(loss->object))
            why = in_place_of(ev, option_name(ev, scope, loss->name), why);
        map_put(ev->arena, &scope->names, loss->name, apply_defines(ev, scope, loss->name, why));
        if (loss->is_lasting) watch_name(ev, loss, why);
        break;
    case LOSES_NAMES:
        forget_data(ev, scope, &scope->names, why);
        if (scope->kind == SCOPE_MODULE) scope->module->unread_star = why;
        if (loss->is_lasting) scope->escaped = why;
        break;
    case WATCHES_NAME: watch_name(ev, loss, why); break;
    case MAY_LAUNCH: freeze_globals(ev, loss->object->as.jit, why, NULL); break;
    }
}

/* With no `why`, each loss gives its own place as the reason. */
static Object *commit(const Place *at, Object *why) {
    Evaluator *ev = at->walk->ev;
    solve(at);
    MAP_EACH (entry, at->walk->bodies) {
        Body *body = (*entry)->value;
        body->modules = ev->program->by_path.entries.count;
        if (body->is_lasting && body->code.count && at->walk->has_future)
            map_put(ev->arena, &ev->program->escaped, (*entry)->key,
                    arena_copy(ev->arena, body, sizeof *body));
    }
    for (size_t i = at->walk->losses.count; i-- > 0;) {
        const Loss *loss = &at->walk->losses.items[i];
        apply_loss(ev, loss,
                   why ? why
                       : object_unknown(ev->arena, loss->span,
                                        "%s may change it here, and is not run at compile time",
                                        loss->who));
    }
    arena_free(at->walk->arena);
    return why;
}

static Object *skip_values(Evaluator *ev, Objects values, Use use, Object *why) {
    Place at = {0};
    VEC_EACH (value, values) {
        if (!*value || is_inert(*value)) continue;
        if (!at.walk) at = start_walk(ev, NULL);
        use_object(&at, *value, use);
    }
    return at.walk ? commit(&at, why) : why;
}

Object *escape(Evaluator *ev, Objects values, Object *why) {
    return skip_values(ev, values, ESCAPES, why);
}

Object *skip_comparison(Evaluator *ev, Objects operands, Object *why) {
    return skip_values(ev, operands, READ, why);
}

Object *skip_operator(Evaluator *ev, Objects operands, Object *why) {
    return skip_values(ev, operands, COPIED, why);
}

Object *skip_iteration(Evaluator *ev, Object *iterable, Object *why) {
    return skip_values(ev, OBJECTS(iterable), ITERATED, why);
}

Object *skip_indexing(Evaluator *ev, Object *container, Object *key, Object *why) {
    skip_values(ev, OBJECTS(key), READ, why);
    return skip_values(ev, OBJECTS(container), (Use){USE_ITEMS, 0}, why);
}

void forget(Evaluator *ev, Object *object, Object *why) {
    bool is_replaced = object->kind != OBJECT_ARRAY && is_mutable(object);
    if (object->kind == OBJECT_ARRAY)
        object_forget(object, why);
    else
        escape(ev, OBJECTS(object), why);
    if (is_replaced) *object = *why;
}

void forget_names(Evaluator *ev, Scope *scope, Object *why) {
    Place at = start_walk(ev, scope);
    add_loss(&at, (Loss){LOSES_NAMES, .scope = scope});
    MAP_EACH (binding, scope->names)
        if ((*binding)->value && is_data((*binding)->value))
            use_object(&at, (*binding)->value, ESCAPES);
    commit(&at, why);
}

Object *bound_in_sight(Evaluator *ev, Scope *scope, Symbol name, Object *value) {
    const Watch *watch = map_get(&scope->watches, name);
    if (!value || value == map_get(&scope->names, name)) return value;
    Object *why = watch && watch->is_rebound         ? watch->why
                  : scope->escaped && is_data(value) ? scope->escaped
                                                     : NULL;
    if (why) return in_place_of(ev, option_name(ev, scope, name), escape(ev, OBJECTS(value), why));
    if (watch && value->kind != OBJECT_MODULE)
        skip_values(ev, OBJECTS(value), watch->use, watch->why);
    return value;
}

Object *skip_call(Evaluator *ev, Object *callee, const Arguments *arguments, Object *why) {
    Place at = start_walk(ev, NULL);
    at.walk->callee = callee;
    use_call(&at, callee, arguments);
    solve(&at);
    use_call(&at, callee, arguments); /* now that its parameters have their uses */
    commit(&at, unknown_because(ev->arena, why, arguments->span,
                                "it is passed here to code that is not run at compile time"));
    return why;
}

static void declare_names(void *context, const Ast *node) {
    const Place *at = context;
    if (node->kind == AST_GLOBAL || node->kind == AST_NONLOCAL)
        scope_declare(at->walk->ev, at->scope, node);
    else if (!ast_is_definition(node) && !ast_is_expression(node))
        ast_each_child(node, declare_names, context);
}

static Place start_block(Evaluator *ev, Scope *scope, Asts code, const char *who) {
    Place at = start_walk(ev, scope);
    VEC_EACH (node, code) declare_names(&at, *node);
    at.body->who = who;
    reach_block(&at, scope, scope, code, false);
    return at;
}

Object *skip_expressions(Evaluator *ev, Scope *scope, Asts nodes, Object *why) {
    if (!nodes.count) return why;
    Place at = start_block(ev, scope, nodes, NULL);
    return commit(&at, why);
}

Flow skip_block(Evaluator *ev, Scope *scope, Asts code, Object *why) {
    ev->returned = skip_expressions(ev, scope, code, why);
    if (code.count && span_is_users(code.items[0]->span)) ev->program->may_have_raised = why;
    return ast_may_leave(code) ? FLOW_UNSURE : FLOW_NEXT;
}

/* A name that the code binds may still have its present value where the code uses it. */
static void use_present_values(const Place *at) {
    const Walk *walk = at->walk;
    MAP_EACH (binding, walk->own->names) {
        Object *value = map_get(&walk->real->names, (*binding)->key);
        Use use = variable_use(walk, walk->own, (*binding)->key);
        if (value) use_object(at, value, use);
    }
}

Walk *find_changes(Evaluator *ev, Scope *scope, Asts code, bool has_run) {
    Place at = start_walk(ev, scope);
    Walk *walk = at.walk;
    walk->real = scope;
    walk->own = unrun_block_scope(ev, scope, code);
    add_variables(walk, reach_block(&at, scope, walk->own, code, false), walk->own);
    solve(&at);
    for (size_t before = SIZE_MAX; !has_run && before != walk->objects.entries.count; solve(&at)) {
        before = walk->objects.entries.count;
        use_present_values(&at);
    }
    Walk found = {ev, .own = walk->own};
    VEC_EACH (loss, walk->losses) VEC_PUSH(ev->arena, found.losses, *loss);
    arena_free(walk->arena);
    return arena_copy(ev->arena, &found, sizeof found);
}

bool has_changes(const Walk *walk) {
    return walk->losses.count || walk->own->names.entries.count;
}

/* What has been put in those places since escapes too. */
void forget_changes(Walk *walk, Object *why) {
    Place at = start_walk(walk->ev, NULL);
    VEC_EACH (loss, walk->losses) {
        VEC_PUSH(at.walk->arena, at.walk->losses, *loss);
        Object *now = loss->kind == LOSES_OBJECT ? loss->object
                      : loss->kind == LOSES_NAME ? map_get(&loss->scope->names, loss->name)
                                                 : NULL;
        if (now) use_object(&at, now, ESCAPES);
        if (loss->kind == LOSES_NAMES) use_scope(&at, loss->scope, ESCAPES);
    }
    commit(&at, why);
}

void skip_main_block(Evaluator *ev, Scope *scope, Asts code, bool is_last) {
    Place at = start_block(ev, scope, code, "the `__main__` block");
    at.walk->has_future = !is_last;
    commit(&at, NULL);
}

/* What a caller from outside does with a result is not in the file. */
void skip_functions(Evaluator *ev, Objects functions) {
    Place at = start_walk(ev, NULL);
    at.walk->has_future = false;
    VEC_EACH (function, functions) {
        at.body->who = arena_printf(ev->arena, "`%s`", object_function(*function)->dotted_name);
        reach_function(&at, *function, READ, false);
    }
    commit(&at, NULL);
}
