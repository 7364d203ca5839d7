/* Sets of referents, stand-ins, and what the walk has stored where. */
#include <stdlib.h>

#include "frontend/eval/skip/walk.h"

enum { FEW = 8 }; /* so many are compared one by one; more are hashed */

bool may_go_on(const Skip *skip, Span span) {
    Walk *walk = skip->walk;
    if (skip->ev->arena->reserved > walk->last_byte) walk->work = MOST_WORK;
    if (++walk->work > MOST_WORK && !walk->abandoned.source) walk->abandoned = span;
    return walk->work <= MOST_WORK;
}

/* The library's markers, such as `_MISSING`, are shared by all programs and never change. */
static bool is_marker(const Object *object) {
    const Class *class = object->kind == OBJECT_INSTANCE ? object_class(object)->as.class : NULL;
    return class && class->tree && !span_is_users(class->tree->span) &&
           has_word(" Object _Marker Field ", class->name);
}

bool can_be_referent(const Object *object) {
    switch (object->kind) {
    case OBJECT_TUPLE:
    case OBJECT_MODULE:
    case OBJECT_CLASS:
    case OBJECT_FUNCTION:
    case OBJECT_PARTIAL:
    case OBJECT_JIT:
    case OBJECT_LIBRARY: return true;
    default: return is_mutable(object) && !is_marker(object);
    }
}

static bool is_among(Objects objects, const Object *object) {
    VEC_EACH (each, objects)
        if (*each == object || (is_unknown(*each) && is_unknown(object))) return true;
    return false;
}

/* Sets are passed by value, so none may grow into memory that another shares. */
static void append_new(const Skip *skip, Objects *found, Objects more) {
    const Ast *statement = skip->ev->program->budget.node;
    if (statement && !may_go_on(skip, statement->span)) return;
    Objects all = {found->items, found->count, 0};
    Map seen = {0};
    bool hashes = more.count > FEW && found->count + more.count > (size_t)FEW * FEW;
    skip->walk->work += hashes ? found->count + more.count : found->count * more.count / 2;
    if (hashes)
        VEC_EACH (each, all) map_put(skip->ev->arena, &seen, *each, *each);
    VEC_EACH (each, more) {
        if (hashes && !is_unknown(*each) ? map_get(&seen, *each) != NULL : is_among(all, *each))
            continue;
        if (hashes) map_put(skip->ev->arena, &seen, *each, *each);
        VEC_PUSH(skip->ev->arena, all, *each);
    }
    *found = (Objects){all.items, all.count, 0};
}

static void expand_into(const Skip *skip, Objects *found, Object *object) {
    if (is_unknown(object) && object->as.unknown.referents.count) {
        VEC_EACH (each, object->as.unknown.referents)
            if (is_unknown(*each) && !(*each)->as.unknown.referents.count)
                VEC_PUSH(skip->ev->arena, *found, *each);
            else
                expand_into(skip, found, *each);
    } else if (is_unknown(object) || can_be_referent(object)) {
        Object *owner = namespace_owner(skip->ev, object);
        VEC_PUSH(skip->ev->arena, *found, owner ? owner : object);
    }
}

static Objects expanded(const Skip *skip, Objects objects) {
    Objects all = {0}, found = {0};
    skip->walk->work += objects.count / FEW;
    VEC_EACH (object, objects)
        if (*object) expand_into(skip, &all, *object);
    if (all.count < 2) return (Objects){all.items, all.count, 0};
    append_new(skip, &found, all);
    return found;
}

Objects referents_of(const Skip *skip, Object *object) {
    return expanded(skip, OBJECTS(object));
}

void add_referents(const Skip *skip, Objects *found, Objects more) {
    if (!found->count)
        *found = (Objects){more.items, more.count, 0};
    else if (more.count)
        append_new(skip, found, more);
}

void add_referent(const Skip *skip, Objects *found, Object *object) {
    add_referents(skip, found, referents_of(skip, object));
}

Objects joined(const Skip *skip, Objects a, Objects b) {
    add_referents(skip, &a, b);
    return a;
}

Object *standing_for(Evaluator *ev, Object *unknown, Objects referents) {
    if (referents.count == 1 && is_unknown(referents.items[0])) referents = NOTHING;
    if (!referents.count && !unknown->as.unknown.referents.count) return unknown;
    unknown = arena_copy(ev->arena, unknown, sizeof *unknown);
    unknown->as.unknown.referents = referents;
    return unknown;
}

Objects anything(const Skip *skip) {
    Object **unknown = made_for(skip, NULL, NULL);
    if (!*unknown) *unknown = object_unknown(skip->ev->arena, (Span){0}, "this code is not run");
    return (Objects){unknown, 1, 0};
}

Symbol position_key(Evaluator *ev, size_t position) {
    return intern(ev->c, arena_printf(ev->arena, "#%zu", position));
}

Symbol constant_key(Evaluator *ev, const Ast *node) {
    if (!node || node->kind != AST_CONSTANT) return NULL;
    if (node->as.literal.kind == LITERAL_STRING) return intern_bytes(ev->c, node->as.literal.text);
    NumberResult number = node->as.literal.kind == LITERAL_INT ? number_parse(node->as.literal)
                                                               : (NumberResult){.error = ""};
    return number.error ? NULL : position_key(ev, (size_t)number.value.integer);
}

typedef struct {
    const void *first, *second;
    Object *object;
} Made;

static bool is_same_pair(const void *entry, const void *key) {
    const Made *a = entry, *b = key;
    return a->first == b->first && a->second == b->second;
}

Object **made_for(const Skip *skip, const void *first, const void *second) {
    Made key = {first, second, NULL};
    uint64_t hash = hash_mix(hash_mix(0, (uintptr_t)first), (uintptr_t)second);
    Made *made = table_find(&skip->walk->made, hash, is_same_pair, &key);
    if (!made)
        table_add(skip->ev->arena, &skip->walk->made, hash,
                  made = arena_copy(skip->ev->arena, &key, sizeof key));
    return &made->object;
}

Object *standin_new(const Skip *skip, ObjectKind kind) {
    Object *object = object_new(skip->ev->arena, kind);
    object->is_standin = true;
    return object;
}

Objects container_at(const Skip *skip, const void *site, ObjectKind kind, Objects items) {
    Object **slot = site ? made_for(skip, site, NULL) : ARENA_NEW(skip->ev->arena, Object *);
    bool is_shared = *slot != NULL;
    if (!*slot) *slot = standin_new(skip, kind);
    add_stored(skip, stored_in(skip, *slot), NULL, items, is_shared);
    return (Objects){slot, 1, 0};
}

static Stored *stored_at(const Skip *skip, const void *place, bool outlives_walk, bool creates) {
    Map *all = outlives_walk ? &skip->ev->program->stored_in_standins : &skip->walk->stored;
    Stored *stored = map_get(all, place);
    if (!stored && creates)
        map_put(skip->ev->arena, all, place, stored = ARENA_NEW(skip->ev->arena, Stored));
    return stored;
}

Stored *stored_in(const Skip *skip, const Object *object) {
    return stored_at(skip, object, object->is_standin, true);
}

Stored *stored_in_scope(const Skip *skip, const Scope *scope) {
    return stored_at(skip, scope, scope->is_unrun, true);
}

bool matters(const Skip *skip, const Object *object) {
    if (is_unknown(object) || object->kind == OBJECT_LIBRARY) return false;
    if (!object->is_standin || object->kind == OBJECT_FUNCTION || object->kind == OBJECT_ITERATOR)
        return true;
    if (object->instance ? object->instance->attributes.entries.count
                         : !is_sequence(object) || object->as.items.count)
        return true;
    const Stored *stored = stored_in(skip, object);
    return stored->holds_what_matters;
}

void add_stored(const Skip *skip, Stored *stored, Symbol key, Objects values, bool is_shared) {
    Objects *known = key ? map_get(&stored->named, key) : &stored->items;
    if (!known)
        map_put(skip->ev->arena, &stored->named, key, known = ARENA_NEW(skip->ev->arena, Objects));
    size_t before = known->count;
    add_referents(skip, known, values);
    for (size_t i = before; i < known->count; i++) {
        skip->walk->growth++;
        if (!matters(skip, known->items[i])) continue;
        stored->holds_what_matters = true;
        skip->walk->shared_growth += is_shared;
    }
}

Objects named_in(const Stored *stored, Symbol name) {
    const Objects *named = map_get(&stored->named, name);
    return named ? *named : NOTHING;
}

/* A constant key picks one item of a tuple, or of a dict with strings for keys. */
static Objects own_contents(const Skip *skip, const Object *object, Symbol key) {
    bool is_position = key && key[0] == '#';
    if (object->kind == OBJECT_TUPLE && is_position) {
        size_t at = strtoull(key + 1, NULL, 10);
        return at < object->as.items.count ? referents_of(skip, object->as.items.items[at])
                                           : NOTHING;
    }
    if (is_sequence(object)) return expanded(skip, object->as.items);
    if (object->kind != OBJECT_DICT && object->kind != OBJECT_SET) return NOTHING;
    const Dict *dict = object->as.dict;
    if (key && !is_position) return referents_of(skip, dict_get(dict, string_of(skip->ev, key)));
    return joined(skip, expanded(skip, dict->values), expanded(skip, dict->keys));
}

Objects contents_of(const Skip *skip, Object *object, Symbol key) {
    Objects found = own_contents(skip, object, key);
    const Stored *stored = stored_at(skip, object, object->is_standin, false);
    if (!stored) return found;
    add_referents(skip, &found, stored->items);
    if (key && (key[0] != '#' || object->kind == OBJECT_TUPLE))
        return joined(skip, found, named_in(stored, key));
    MAP_EACH (entry, stored->named) add_referents(skip, &found, *(Objects *)(*entry)->value);
    return found;
}
