/* What names, items and attributes may be in code that is not run, and the methods that reading
 * them calls. */
#include <string.h>

#include "frontend/eval/skip/walk.h"

Object *enclosing_class(Evaluator *ev, const Scope *scope) {
    while (scope && scope->kind != SCOPE_CLASS) scope = scope->outer;
    return scope ? map_get(&value_state(ev)->classes, scope) : NULL;
}

/* False if the scope has no such name. A local that the walk has bound is only what it was given.
 */
static bool add_from_scope(const Skip *skip, Objects *found, const Scope *scope, Symbol name) {
    Object *value = map_get(&scope->names, name);
    const Objects *stored = map_get(&stored_in_scope(skip, scope)->named, name);
    if (stored) add_referents(skip, found, *stored);
    if (!stored || !scope->is_unrun) add_referent(skip, found, value);
    return value || stored;
}

Objects name_referents(const Skip *skip, Symbol name) {
    Objects found = {0};
    for (const Scope *scope = skip->scope; scope; scope = scope_around(scope)) {
        if (symbols_contain(scope->globals, name)) scope = &scope->module->scope;
        if (add_from_scope(skip, &found, scope, name)) return found;
    }
    Object *builtin = scope_peek(skip->ev, skip->scope, name);
    return builtin ? referents_of(skip, builtin) : anything(skip);
}

Objects bound_to(const Skip *skip, Object *function, Object *first) {
    Object **bound = made_for(skip, function, first);
    if (!*bound) *bound = bind_first(skip->ev, function, first);
    return (Objects){bound, 1, 0};
}

/* What the first of the class's ancestors after `after` to have `name` binds it to. */
static Objects class_member_of(const Skip *skip, const Object *class, Symbol name,
                               const Object *after) {
    Objects found = {0};
    VEC_EACH (each, class->as.class->ancestors) {
        if (after) {
            after = *each == after ? NULL : after;
        } else if (is_unknown(*each)) {
            return joined(skip, found, referents_of(skip, *each));
        } else if ((*each)->kind == OBJECT_CLASS) {
            add_from_scope(skip, &found, (*each)->as.class->scope, name);
            if (map_get(&(*each)->as.class->scope->names, name)) break;
        }
    }
    return found;
}

static Objects as_attribute(const Skip *skip, Object *member, Object *owner, Span span) {
    Object *class = owner->instance ? object_class(owner) : owner;
    if (member->binding == BINDS_CLASS) return bound_to(skip, member, class);
    if (!owner->instance || member->binding == BINDS_NOTHING) return referents_of(skip, member);
    if (object_function(member)) return bound_to(skip, member, owner);
    if (!member->instance ||
        !class_lookup(object_class(member), intern(skip->ev->c, "__get__"), NULL))
        return referents_of(skip, member);
    PassedList passed = PASSED({.referents = referents_of(skip, owner)});
    Object *getter = map_get(&member->instance->attributes, intern(skip->ev->c, "fget"));
    return getter ? call_all(skip, referents_of(skip, getter), passed, NULL, span)
                  : call_methods(skip, OBJECTS(member), " __get__ ", passed, span);
}

static Objects from_class(const Skip *skip, Object *owner, Symbol name, const Object *after,
                          Span span) {
    Objects found = {0};
    Objects members =
        class_member_of(skip, owner->instance ? object_class(owner) : owner, name, after);
    VEC_EACH (member, members)
        add_referents(skip, &found, as_attribute(skip, *member, owner, span));
    return found;
}

Objects call_methods(const Skip *skip, Objects owners, const char *names, PassedList passed,
                     Span span) {
    Objects results = {0};
    VEC_EACH (owner, owners) {
        for (const char *at = names + 1; *at && (*owner)->instance; at = strchr(at, ' ') + 1) {
            Symbol name = intern_bytes(skip->ev->c, (Bytes){at, strcspn(at, " ")});
            const Object *method = class_lookup(object_class(*owner), name, NULL);
            if (!method || method->kind != OBJECT_FUNCTION ||
                !span_is_users(method->as.function->tree->span))
                continue;
            add_referents(
                skip, &results,
                call_all(skip, from_class(skip, *owner, name, NULL, span), passed, NULL, span));
        }
    }
    return results;
}

static Objects builtin_method_of(const Skip *skip, Object *receiver, Symbol name) {
    if (!is_followed_method(name)) return NOTHING;
    const char *method = arena_printf(skip->ev->arena, "builtins.list.%s", name);
    return bound_to(skip, library_object(skip->ev, method), receiver);
}

static Objects instance_attribute(const Skip *skip, Object *self, Symbol name, Span span) {
    Object *own = map_get(&self->instance->attributes, name);
    Objects found = joined(skip, referents_of(skip, own), contents_of(skip, self, name));
    if (own && !is_unknown(own)) return found;
    if (class_lookup(object_class(self), name, NULL))
        add_referents(skip, &found, from_class(skip, self, name, NULL, span));
    else if (!own)
        found =
            joined(skip, joined(skip, found, class_member_of(skip, object_class(self), name, NULL)),
                   call_methods(skip, OBJECTS(self), " __getattr__ ", (PassedList){0}, span));
    return found.count || own ? found : builtin_method_of(skip, self, name); /* of its `vars` */
}

static Objects module_member(const Skip *skip, Object *owner, Symbol name) {
    Module *module = owner->as.module;
    Objects found = {0};
    if (add_from_scope(skip, &found, &module->scope, name)) return found;
    if (module->absence) return referents_of(skip, module->absence);
    return is_followed_method(name) ? builtin_method_of(skip, owner, name) : anything(skip);
}

static Objects function_member(const Skip *skip, Object *owner, Symbol name) {
    if (has_word(" forall py_func __wrapped__ __call__ ", name)) return referents_of(skip, owner);
    const Function *function = object_function(owner);
    return joined(skip, contents_of(skip, owner, name),
                  referents_of(skip, function ? map_get(&function->attributes, name) : NULL));
}

static Objects one_attribute(const Skip *skip, Object *owner, Symbol name, Span span) {
    if (string_equal(name, "__dict__")) return referents_of(skip, owner);
    if (string_equal(name, "__class__"))
        return referents_of(skip, owner->instance ? object_class(owner)
                                                  : enclosing_class(skip->ev, skip->scope));
    if (owner->instance) return instance_attribute(skip, owner, name, span);
    switch (owner->kind) {
    case OBJECT_UNKNOWN: return referents_of(skip, owner);
    case OBJECT_MODULE: return module_member(skip, owner, name);
    case OBJECT_LIBRARY: return referents_of(skip, peek_attribute(skip->ev, owner, name));
    case OBJECT_FUNCTION:
    case OBJECT_JIT: return function_member(skip, owner, name);
    case OBJECT_CLASS:
        return class_lookup(owner, name, NULL) || !is_followed_method(name)
                   ? from_class(skip, owner, name, NULL, span)
                   : builtin_method_of(skip, owner, name);
    case OBJECT_ARRAY:
        if (has_word(" T mT flat real imag base data ", name)) return referents_of(skip, owner);
        return builtin_method_of(skip, owner, name);
    default:
        if (owner->is_standin && !is_followed_method(name)) /* as the field of a namedtuple */
            return joined(skip, stored_in(skip, owner)->items,
                          named_in(stored_in(skip, owner), name));
        return joined(skip, builtin_method_of(skip, owner, name),
                      named_in(stored_in(skip, owner), name));
    }
}

Objects attribute_of(const Skip *skip, Objects owners, Symbol name, Span span) {
    Objects found = {0};
    VEC_EACH (owner, owners) add_referents(skip, &found, one_attribute(skip, *owner, name, span));
    return found;
}

static bool is_named(const Ast *node, const char *name) {
    return node->kind == AST_NAME && string_equal(node->as.name, name);
}

/* Where the owner is not known, what skipped code has stored under the name anywhere; for `self`,
 * only in the methods of its class. */
static Objects stored_by_name(const Skip *skip, const Ast *node) {
    const Stored *all = stored_in(skip, skip->ev->program->any_instance);
    Symbol name = node->as.attribute.name;
    const Object *class = is_named(node->as.attribute.value, "self") && named_in(all, name).count
                              ? enclosing_class(skip->ev, skip->scope)
                              : NULL;
    if (!class) return named_in(all, name);
    Objects found = {0};
    VEC_EACH (each, class->as.class->ancestors)
        if ((*each)->kind == OBJECT_CLASS)
            add_referents(skip, &found, named_in(all, attribute_key(skip, *each, name)));
    return found;
}

static Objects inherited(const Skip *skip, Object *class, Symbol name, Span span) {
    Objects found = {0};
    Objects selves = joined(skip, name_referents(skip, intern(skip->ev->c, "self")),
                            name_referents(skip, intern(skip->ev->c, "cls")));
    VEC_EACH (self, selves)
        if ((*self)->instance || (*self)->kind == OBJECT_CLASS)
            add_referents(skip, &found, from_class(skip, *self, name, class, span));
    Objects members = found.count ? NOTHING : class_member_of(skip, class, name, class);
    VEC_EACH (member, members)
        add_referents(skip, &found, bound_to(skip, *member, anything(skip).items[0]));
    return found;
}

Objects attribute_at(const Skip *skip, const Ast *node, Objects owners) {
    const Ast *owner = node->as.attribute.value;
    Object *class = owner->kind == AST_CALL && is_named(owner->as.call.callee, "super")
                        ? enclosing_class(skip->ev, skip->scope)
                        : NULL;
    if (class) return inherited(skip, class, node->as.attribute.name, node->span);
    Objects found = attribute_of(skip, owners, node->as.attribute.name, node->span);
    return first_unknown(owners) ? joined(skip, found, stored_by_name(skip, node)) : found;
}

/* Stands for a view of the array: only its storage and rank count. */
static Object *view_with_rank(const Skip *skip, Object *array, size_t ndim) {
    const HostArray *whole = array->as.array;
    if (ndim == whole->ndim || ndim > LIMIT_DIMENSIONS) return array;
    Object **view = made_for(skip, whole->storage, position_key(skip->ev, ndim));
    if (*view) return *view;
    *view = arena_copy(skip->ev->arena, array, sizeof *array);
    (*view)->as.array = arena_copy(skip->ev->arena, whole, sizeof *whole);
    (*view)->as.array->ndim = ndim;
    return *view;
}

Objects views_of(const Skip *skip, Objects objects, size_t added_axes, size_t least_rank) {
    Objects views = {0};
    VEC_EACH (each, objects) {
        if ((*each)->kind != OBJECT_ARRAY) continue;
        size_t ndim = (*each)->as.array->ndim + added_axes;
        add_referent(skip, &views,
                     view_with_rank(skip, *each, ndim > least_rank ? ndim : least_rank));
    }
    return views;
}

/* What `array[key]` may be, or NULL if that is a number. */
static Object *view_of(const Skip *skip, Object *array, const Ast *key) {
    const HostArray *whole = array->as.array;
    Asts parts = key && key->kind == AST_TUPLE ? key->as.items : (Asts){(Ast **)&key, 1, 0};
    size_t added = 0;
    bool is_view = !is_number(whole->element);
    VEC_EACH (part, parts) {
        bool is_constant = *part && (*part)->kind == AST_CONSTANT;
        added += is_constant && (*part)->as.literal.kind == LITERAL_NONE;
        is_view |= is_constant ? (*part)->as.literal.kind != LITERAL_INT
                               : *part && (*part)->kind == AST_SLICE;
    }
    if (is_view) return view_with_rank(skip, array, whole->ndim + added);
    return parts.count < whole->ndim ? view_with_rank(skip, array, whole->ndim - parts.count)
                                     : NULL;
}

static Objects consume(const Skip *skip, Object *object, Span span) {
    const Iterator *iterator = object->as.iterator;
    note_change(skip, (Change){CHANGES_CONTENTS, object, .span = span});
    if (iterator->code) return walk_lazy_code(skip, iterator);
    Objects items = items_of(skip, referents_of(skip, iterator->source), NULL, span);
    return iterator->is_zip
               ? container_at(skip, iterator, OBJECT_LIST, items_of(skip, items, NULL, span))
               : items;
}

/* A lazy sequence runs its sources, and its functions on their items, each time that it is read. */
static void run_pending(const Skip *skip, Object *sequence, Span span) {
    Stored *stored = stored_in(skip, sequence);
    Objects functions = {0}, items = {0};
    VEC_EACH (each, stored->pending)
        if (is_mutable(*each) && !(*each)->instance)
            add_referents(skip, &items, items_of(skip, OBJECTS(*each), NULL, span));
        else
            add_referent(skip, &functions, *each);
    if (!functions.count) return;
    Passed passed = {.referents = joined(skip, items, stored->items), .is_spread = true};
    add_stored(skip, stored, NULL, call_all(skip, functions, PASSED(passed), NULL, span), true);
}

static Objects view_items(const Skip *skip, const Object *view, Object *dict, Span span) {
    Objects values = items_of(skip, referents_of(skip, dict), NULL, span);
    bool has_pairs = string_equal(object_class(view)->as.class->name, "Items");
    return has_pairs ? container_at(skip, view, OBJECT_LIST, values) : values;
}

/* The functions that reach a thread index among the attributes of a project's own kernel wrapper.
 */
static Objects wrapped_kernels(const Skip *skip, const Object *self) {
    Objects found = {0};
    MAP_EACH (entry, self->instance->attributes) {
        Object *value = (*entry)->value;
        if (!value || !object_function(value)) continue;
        Object **is_kernel = made_for(skip, value, self);
        if (!*is_kernel)
            *is_kernel =
                shared_bool(skip->ev, object_reaches(skip->ev, value, is_thread_index, NULL));
        if (object_is_true(*is_kernel)) add_referent(skip, &found, value);
    }
    return found;
}

/* What a launch does to a wrapper is left out, so that a trial launch can still show its options.
 */
static Objects instance_items(const Skip *skip, Object *self, const Ast *key, Span span) {
    Objects kernels = key ? wrapped_kernels(skip, self) : NOTHING;
    if (kernels.count) return kernels;
    Symbol name = constant_key(skip->ev, key);
    Objects found = contents_of(skip, self, name);
    if (name) add_referent(skip, &found, map_get(&self->instance->attributes, name));
    Object *viewed = map_get(&self->instance->attributes, intern(skip->ev->c, "_owner"));
    if (viewed) add_referents(skip, &found, view_items(skip, self, viewed, span));
    Objects selves = OBJECTS(self);
    add_referents(
        skip, &found,
        call_methods(skip, selves, key ? " __getitem__ " : " __next__ ", (PassedList){0}, span));
    if (key) return found;
    Objects iterators = call_methods(skip, selves, " __iter__ ", (PassedList){0}, span);
    return joined(skip, found, items_of(skip, iterators, NULL, span));
}

static Objects namespace_items(const Skip *skip, Object *owner, const Ast *key, Span span) {
    Symbol name = constant_key(skip->ev, key);
    if (name) return one_attribute(skip, owner, name, span);
    return owner->kind == OBJECT_CLASS ? referents_of(skip, owner) : anything(skip);
}

static Objects container_items(const Skip *skip, Object *container, const Ast *key, Span span) {
    if (container->kind == OBJECT_ITERATOR) return consume(skip, container, span);
    if (container->kind == OBJECT_INSTANCE) return instance_items(skip, container, key, span);
    run_pending(skip, container, span);
    Symbol name = constant_key(skip->ev, key);
    Objects found = contents_of(skip, container, name);
    bool may_add = key && container->kind == OBJECT_DICT && container->as.dict->factory &&
                   !(name && dict_get(container->as.dict, string_of(skip->ev, name)));
    if (may_add) {
        Objects factory = referents_of(skip, container->as.dict->factory);
        note_change(skip, (Change){CHANGES_ANY_NAME, container, .span = span});
        add_referents(skip, &found, call_all(skip, factory, (PassedList){0}, key, span));
    }
    return key && key->kind == AST_SLICE ? container_at(skip, key, OBJECT_LIST, found) : found;
}

static Objects one_item(const Skip *skip, Object *container, const Ast *key, Span span) {
    if (container->kind == OBJECT_ARRAY) return referents_of(skip, view_of(skip, container, key));
    if (container->kind == OBJECT_MODULE || container->kind == OBJECT_CLASS)
        return namespace_items(skip, container, key, span);
    if (!is_mutable(container) && container->kind != OBJECT_TUPLE)
        return key || is_unknown(container) ? referents_of(skip, container)
                                            : NOTHING; /* `k[1, 1]` */
    Stored *stored = stored_in(skip, container);
    if (stored->is_busy || skip->depth >= LIMIT_CALL_DEPTH || !may_go_on(skip, span))
        return contents_of(skip, container, NULL);
    Skip inside = *skip;
    inside.depth++;
    stored->is_busy = true;
    Objects found = container_items(&inside, container, key, span);
    stored->is_busy = false;
    return found;
}

Objects items_of(const Skip *skip, Objects containers, const Ast *key, Span span) {
    Objects found = {0};
    VEC_EACH (each, containers) add_referents(skip, &found, one_item(skip, *each, key, span));
    return found;
}
