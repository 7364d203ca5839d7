/* Applies the changes that a walk has found: they make values unknown, or put them in doubt. */
#include "frontend/eval/skip/walk.h"

static Object *reason_for(Evaluator *ev, const Change *change, Object *why) {
    const Object *callee = change->callee;
    if (change->kind == CHANGES_UNSEEN) {
        bool is_named = callee && callee->as.unknown.span.source;
        return object_unknown(ev->arena, change->span,
                              "it is passed to code that is not known at compile time%s%s",
                              is_named ? ": " : "", is_named ? callee->as.unknown.reason : "");
    }
    return why ? why
               : object_unknown(ev->arena, change->span,
                                "%s changes it here, and is not run at compile time", change->who);
}

/* Where a name or attribute is kept. */
static Map *names_of(const Change *change) {
    if (change->scope) return &change->scope->names;
    const Object *owner = change->object;
    if (is_unknown(owner) && change->earlier) owner = owner->as.unknown.referents.items[0];
    if (owner->instance) return &owner->instance->attributes;
    return object_function(owner) ? &object_function(owner)->attributes : NULL;
}

/* A stand-in with the items that a container has now; NULL if none of them leads anywhere. */
static Object *present_contents(const Skip *skip, const Object *object) {
    Arena *arena = skip->ev->arena;
    bool is_keyed = object->kind == OBJECT_DICT || object->kind == OBJECT_SET;
    if (!is_keyed && object->kind != OBJECT_LIST) return NULL;
    Objects values = is_keyed ? object->as.dict->values : object->as.items;
    skip->ev->steps += values.count / 8;
    if (!has_referents(values) && !(is_keyed && has_referents(object->as.dict->keys))) return NULL;
    Object *copy = standin_new(skip, object->kind);
    if (is_keyed) copy->as.dict = ARENA_NEW(arena, Dict);
    for (size_t i = 0; i < values.count; i++)
        if (is_keyed)
            dict_put(arena, copy->as.dict, object->as.dict->keys.items[i], values.items[i]);
        else
            VEC_PUSH(arena, copy->as.items, values.items[i]);
    return copy;
}

Walk *find_changes_ahead(Evaluator *ev, Scope *scope, Asts code) {
    Skip skip = {ev, find_changes(ev, scope, code), .depth = 0};
    Map copied = {0};
    VEC_EACH (change, skip.walk->changes) {
        Map *names = change->kind == CHANGES_NAME ? names_of(change) : NULL;
        if (names) change->earlier = map_get(names, change->name);
        if (change->kind != CHANGES_CONTENTS || map_get(&copied, change->object)) continue;
        map_put(ev->arena, &copied, change->object, change->object);
        change->earlier = present_contents(&skip, change->object);
    }
    return skip.walk;
}

static Stored *stored_by(const Skip *skip, const Change *change) {
    return change->scope ? stored_in_scope(skip, change->scope) : stored_in(skip, change->object);
}

/* The unknown that takes an object's place stands for what it held, and what it may now hold. */
static void forget_contents(const Skip *skip, const Change *change, const Object *why) {
    Object *object = change->object;
    if (!is_unknown(object) && !is_defined_value(skip->ev, object)) {
        const Stored *stored = stored_in(skip, object);
        object_forget(skip->ev->arena, object, why);
        if (is_unknown(object)) *stored_in(skip, object->as.unknown.referents.items[0]) = *stored;
    }
    if (is_unknown(object) && change->earlier)
        add_referent(skip, &object->as.unknown.referents, change->earlier);
}

static void forget_name(const Skip *skip, const Change *change, Object *why) {
    Evaluator *ev = skip->ev;
    Map *names = names_of(change);
    Object *old = names ? map_get(names, change->name) : NULL;
    if (!names || is_defined_value(ev, old)) return;
    Objects referents =
        joined(skip, named_in(stored_by(skip, change), change->name), referents_of(skip, old));
    add_referent(skip, &referents, change->earlier);
    Object *value = standing_for(ev, why, referents);
    map_put(ev->arena, names, change->name,
            change->scope ? apply_defines(ev, change->scope, change->name, value) : value);
}

/* Where the code put one of several objects, a later change may reach any of them. */
static void doubt_all(const Skip *skip, Objects objects, const Object *why) {
    VEC_EACH (each, objects) {
        Object **seen = made_for(skip, *each, why);
        if (*seen || skip->depth >= LIMIT_NESTING) continue;
        *seen = *each;
        Skip inside = *skip;
        inside.depth++;
        if ((*each)->is_standin)
            doubt_all(&inside, contents_of(skip, *each, NULL), why);
        else if (!is_defined_value(skip->ev, *each))
            object_suspect(*each, why);
    }
}

static void doubt_change(const Skip *skip, const Change *change, const Object *why) {
    Evaluator *ev = skip->ev;
    Map *names = change->kind == CHANGES_NAME ? names_of(change) : NULL;
    Object *old = names ? map_get(names, change->name) : NULL;
    const Stored *stored = stored_by(skip, change);
    doubt_all(skip, names ? named_in(stored, change->name) : stored->items, why);
    if (!names)
        MAP_EACH (entry, stored->named) doubt_all(skip, *(Objects *)(*entry)->value, why);
    if (!old && change->object)
        doubt_all(skip, OBJECTS(change->object), why);
    else if (old && !is_defined_value(ev, old) &&
             !(change->scope && map_get(&change->scope->decorated, change->name)))
        map_put(ev->arena, names, change->name, chosen_in_doubt(ev, old, why));
    else if (!old && names && change->scope->kind == SCOPE_CLASS)
        doubt_names(ev, change->scope, (Object *)why);
}

static void apply_change(const Skip *skip, const Change *change, Object *why) {
    if (change->kind == CHANGES_UNSEEN) {
        if (!is_defined_value(skip->ev, change->object))
            object_expose(skip->ev->arena, change->object, why);
    } else if (change->kind == CHANGES_ANY_NAME && change->scope) {
        doubt_names(skip->ev, change->scope, why);
    } else if (change->kind == CHANGES_ANY_NAME || change->is_doubtful) {
        doubt_change(skip, change, why);
    } else if (change->kind == CHANGES_NAME) {
        forget_name(skip, change, why);
    } else {
        forget_contents(skip, change, why);
    }
}

static void doubt_everything(Evaluator *ev, Span span) {
    Object *why =
        object_unknown(ev->arena, span, "what this code may change is too much to follow");
    MAP_EACH (entry, ev->program->by_path)
        doubt_names(ev, &((Module *)(*entry)->value)->scope, why);
}

/* Names go first: forgetting an instance takes away the place of its attributes. */
void apply_changes(Walk *walk, Object *why) {
    Skip skip = {walk->ev, walk, .depth = 0};
    for (int pass = 0; pass < 2; pass++)
        VEC_EACH (change, walk->changes)
            if ((change->kind == CHANGES_NAME) == !pass)
                apply_change(&skip, change, reason_for(walk->ev, change, why));
    if (walk->abandoned.source) doubt_everything(walk->ev, walk->abandoned);
    walk->changes.count = 0;
    walk->ev->steps += walk->work;
    walk->work = 0;
}

Object *bound_by(Walk *walk, Symbol name, Object *why) {
    Skip skip = {walk->ev, walk, .depth = 0};
    return standing_for(walk->ev, why, named_in(stored_in_scope(&skip, walk->scope), name));
}

bool has_changes(const Walk *walk) {
    return walk->changes.count > 0;
}

void forget_changes(Walk *walk, Object *why) {
    size_t kept = 0;
    VEC_EACH (change, walk->changes) {
        bool is_own =
            change->scope == walk->scope && (change->is_direct || change->kind == CHANGES_ANY_NAME);
        if (!is_own && change->kind != CHANGES_UNSEEN) walk->changes.items[kept++] = *change;
    }
    walk->changes.count = kept;
    apply_changes(walk, why);
}

void doubt_changes(Walk *walk, const Object *doubt) {
    VEC_EACH (change, walk->changes) change->is_doubtful = true;
    apply_changes(walk, (Object *)doubt);
}

/* Whether `code` binds a name without saying so, as `globals()["n"] = 1` does. */
static bool is_hidden_binding(Evaluator *ev, Asts code, const Change *change) {
    if (change->kind != CHANGES_NAME) return change->kind == CHANGES_ANY_NAME;
    if (!change->scope || !change->is_direct) return false;
    VEC_EACH (node, code)
        if (ast_binding_count(ev->c, *node, change->name)) return false;
    return true;
}

void skip_raising_block(Evaluator *ev, Scope *scope, Asts code, Object *why) {
    if (!ev->program->attempts || !is_worth_walking(ev, code.items)) return;
    Walk *walk = find_changes(ev, scope, code);
    size_t kept = 0;
    VEC_EACH (change, walk->changes)
        if (is_hidden_binding(ev, code, change)) walk->changes.items[kept++] = *change;
    walk->changes.count = kept;
    doubt_changes(walk, why);
}
