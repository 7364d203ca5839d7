/* Assignments in code that is not run. */
#include "frontend/eval/skip/walk.h"

void note_change(const Skip *skip, Change change) {
    if (change.object ? change.object->is_standin : change.scope->is_unrun) return;
    change.who = skip->walk->who;
    change.is_direct = !skip->depth;
    change.is_doubtful = skip->walk->is_unseen;
    VEC_PUSH(skip->ev->arena, skip->walk->changes, change);
}

void change_all(const Skip *skip, Objects objects, Objects values, Span span) {
    VEC_EACH (object, objects) {
        if (!is_mutable(*object) && !(*object)->is_standin) continue;
        note_change(skip, (Change){CHANGES_CONTENTS, *object, .span = span});
        if ((*object)->kind != OBJECT_ARRAY)
            add_stored(skip, stored_in(skip, *object), NULL, values, true);
    }
}

static void store_in_scope(const Skip *skip, Scope *scope, Symbol name, Objects values, Span span) {
    note_change(skip, (Change){CHANGES_NAME, .scope = scope, .name = name, .span = span});
    bool is_local = scope->is_unrun && (scope == skip->scope || scope == skip->home);
    add_stored(skip, stored_in_scope(skip, scope), name, values, !is_local);
}

void store_name(const Skip *skip, Symbol name, Objects values, Span span) {
    store_in_scope(skip, scope_that_binds(skip->scope, name), name, values, span);
}

static Scope *scope_of_owner(const Object *owner) {
    if (owner->instance) return NULL;
    if (owner->kind == OBJECT_CLASS) return owner->as.class->scope;
    return owner->kind == OBJECT_MODULE ? &owner->as.module->scope : NULL;
}

Symbol attribute_key(const Skip *skip, const Object *class, Symbol name) {
    return intern(skip->ev->c, arena_printf(skip->ev->arena, "%s.%s", class->as.class->name, name));
}

/* An owner that is not known may be any instance, so what it is given is kept by name, and again by
 * class and name for reads through `self`. */
static void store_by_name(const Skip *skip, Symbol name, Objects values) {
    Objects kept = {0};
    VEC_EACH (value, values)
        if (is_mutable(*value) && matters(skip, *value)) VEC_PUSH(skip->ev->arena, kept, *value);
    if (!kept.count) return;
    Stored *all = stored_in(skip, skip->ev->program->any_instance);
    const Object *class = enclosing_class(skip->ev, skip->scope);
    add_stored(skip, all, name, kept, true);
    if (class) add_stored(skip, all, attribute_key(skip, class, name), kept, true);
}

/* False unless a property takes the value. */
static bool store_by_setter(const Skip *skip, Object *self, Symbol name, Objects values,
                            Span span) {
    Object *member = class_lookup(object_class(self), name, NULL);
    PassedList passed = PASSED({.referents = referents_of(skip, self)}, {.referents = values});
    call_methods(skip, OBJECTS(self), " __setattr__ ", PASSED({0}, {.referents = values}), span);
    if (!member || !member->instance) return false;
    call_methods(skip, OBJECTS(member), " __set__ ", passed, span);
    Object *setter = map_get(&member->instance->attributes, intern(skip->ev->c, "fset"));
    if (setter) call_all(skip, referents_of(skip, setter), passed, NULL, span);
    return setter != NULL;
}

static void store_on(const Skip *skip, Object *owner, Symbol name, Objects values, Span span) {
    if (scope_of_owner(owner)) {
        store_in_scope(skip, scope_of_owner(owner), name, values, span);
    } else if (owner->instance || owner->is_standin || object_function(owner)) {
        note_change(skip, (Change){CHANGES_NAME, owner, .name = name, .span = span});
        add_stored(skip, stored_in(skip, owner), name, values, true);
    } else {
        change_all(skip, OBJECTS(owner), values, span);
    }
}

void store_attribute(const Skip *skip, Objects owners, Symbol name, Objects values, Span span) {
    store_by_name(skip, name, values);
    VEC_EACH (owner, owners)
        if (!(*owner)->instance || !store_by_setter(skip, *owner, name, values, span))
            store_on(skip, *owner, name, values, span);
}

/* A module or class stands for its `globals()` or `vars()` too, and so does an instance. */
void store_item(const Skip *skip, Objects owners, const Ast *key, Objects values, Span span) {
    Symbol name = constant_key(skip->ev, key);
    if (name && name[0] == '#') name = NULL;
    if (key && key->kind == AST_SLICE) values = items_of(skip, values, NULL, span);
    call_methods(skip, owners, " __setitem__ __delitem__ ", PASSED({0}, {.referents = values}),
                 span);
    VEC_EACH (owner, owners) {
        Scope *scope = scope_of_owner(*owner);
        if (scope && name) {
            store_in_scope(skip, scope, name, values, span);
        } else if (scope) {
            note_change(skip, (Change){CHANGES_ANY_NAME, .scope = scope, .span = span});
        } else if (is_unknown(*owner)) {
            VEC_EACH (value, values)
                if ((*value)->kind != OBJECT_ARRAY) hand_over(skip, OBJECTS(*value), *owner, span);
        } else if (name && is_mutable(*owner) && (*owner)->kind != OBJECT_ARRAY) {
            note_change(skip, (Change){CHANGES_CONTENTS, *owner, .span = span});
            add_stored(skip, stored_in(skip, *owner), name, values, true);
        } else if ((*owner)->kind != OBJECT_TUPLE) {
            change_all(skip, OBJECTS(*owner), values, span);
        }
    }
}

static void unpack(const Skip *skip, const Ast *target, Objects values) {
    Objects others = {0}, tuples = {0};
    bool has_star = false;
    VEC_EACH (item, target->as.items) has_star |= (*item)->kind == AST_STARRED;
    VEC_EACH (value, values)
        add_referent(skip, (*value)->kind == OBJECT_TUPLE && !has_star ? &tuples : &others, *value);
    Objects items = items_of(skip, others, NULL, target->span);
    for (size_t i = 0; i < target->as.items.count; i++) {
        Objects found = items;
        VEC_EACH (tuple, tuples)
            add_referents(skip, &found, contents_of(skip, *tuple, position_key(skip->ev, i)));
        store_target(skip, target->as.items.items[i], found);
    }
}

void store_target(const Skip *skip, const Ast *target, Objects values) {
    if (target->kind == AST_NAME) {
        store_name(skip, target->as.name, values, target->span);
    } else if (target->kind == AST_SUBSCRIPT) {
        Objects owners = walk_expression(skip, target->as.pair.first);
        walk_expression(skip, target->as.pair.second);
        store_item(skip, owners, target->as.pair.second, values, target->span);
    } else if (target->kind == AST_ATTRIBUTE) {
        store_attribute(skip, walk_expression(skip, target->as.attribute.value),
                        target->as.attribute.name, values, target->span);
    } else if (target->kind == AST_STARRED) {
        store_target(skip, target->as.value, container_at(skip, target, OBJECT_LIST, values));
    } else if (target->kind == AST_TUPLE || target->kind == AST_LIST) {
        unpack(skip, target, values);
    }
}

Objects update_in_place(const Skip *skip, Operator op, Objects target, Objects value, Span span) {
    const char *function = operator_function(op);
    const char *method =
        arena_printf(skip->ev->arena, " __i%s%s ", function, ends_with(function, "_") ? "_" : "__");
    Objects results = call_methods(skip, target, method, PASSED({.referents = value}), span);
    Objects added = op == OP_ADD || op == OP_BIT_OR ? items_of(skip, value, NULL, span) : NOTHING;
    VEC_EACH (object, target)
        if ((*object)->kind != OBJECT_TUPLE && !(*object)->instance)
            change_all(skip, OBJECTS(*object), added, span);
    results = joined(skip, results,
                     walk_operator(skip, span.source ? span.source->text.data + span.end : NULL, op,
                                   target, value, span));
    return joined(skip, results, target);
}
