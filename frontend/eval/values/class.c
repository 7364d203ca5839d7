/* Classes and their instances. Enums, dataclasses and the like are Python on top of this, in
 * runtime/prelude/host/. */
#include "frontend/eval/values/common.h"

const char super_description[] = "a super() proxy";

static void add_ancestors(Evaluator *ev, Class *class) {
    Objects order = class->bases;
    if (order.count == 1 && order.items[0]->kind == OBJECT_CLASS)
        order = order.items[0]->as.class->ancestors;
    Object *merged =
        class->bases.count > 1 ? call_prelude_alone(ev, "classes.linearised", order) : NULL;
    if (merged) order = is_unknown(merged) ? (Objects){&merged, 1, 0} : merged->as.items;
    for (size_t i = 0; i < order.count && i + 1 < LIMIT_NESTING; i++)
        VEC_PUSH(ev->arena, class->ancestors, order.items[i]);
}

Object *class_new(Evaluator *ev, Scope *outer, Symbol name, Objects bases) {
    Object *object = object_new(ev->arena, OBJECT_CLASS);
    Class *class = object->as.class = ARENA_NEW(ev->arena, Class);
    class->name = name;
    class->dotted_name = arena_printf(ev->arena, "%s%s", outer->prefix, name);
    class->scope = scope_new(ev, SCOPE_CLASS, outer, class->dotted_name);
    VEC_EACH (base, bases) {
        if (!is_library(*base, "builtins.object")) VEC_PUSH(ev->arena, class->bases, *base);
        if ((*base)->kind != OBJECT_CLASS || (*base)->as.class->kind == CLASS_PLAIN) continue;
        class->kind = (*base)->as.class->kind;
        class->fields = (*base)->as.class->fields;
        class->defaults = (*base)->as.class->defaults;
    }
    VEC_PUSH(ev->arena, class->ancestors, object);
    add_ancestors(ev, class);
    map_put(ev->arena, &value_state(ev)->classes, class->scope, object);
    return object;
}

Object *class_lookup(const Object *class, Symbol name, const Object *after) {
    VEC_EACH (ancestor, class->as.class->ancestors) {
        Object *value = (*ancestor)->kind == OBJECT_CLASS
                            ? map_get(&(*ancestor)->as.class->scope->names, name)
                        : is_unknown(*ancestor) ? *ancestor
                                                : NULL;
        if (value && !after) return value;
        if (*ancestor == after) after = NULL;
    }
    return NULL;
}

bool derives_from(const Object *class, const Object *base) {
    if (!class || class->kind != OBJECT_CLASS) return false;
    VEC_EACH (ancestor, class->as.class->ancestors)
        if (*ancestor == base) return true;
    return false;
}

bool is_of_subclass(const Object *object, const Object *other) {
    const Object *class = object->instance ? object->instance->class : NULL,
                 *base = other->instance ? other->instance->class : NULL;
    return class != base && derives_from(class, base);
}

Object *class_finish(Evaluator *ev, Object *class, Span span) {
    Object *hook = class_lookup(class, intern(ev->c, "__init_subclass__"), class);
    Object *outcome = hook && !is_unknown(hook) ? call_with(ev, hook, OBJECTS(class), span) : NULL;
    return ev->raised                                                   ? ev->raised
           : outcome && is_unknown(outcome) && !is_users_function(hook) ? outcome
                                                                        : class;
}

/* A class with a metaclass that we do not follow is treated as if it had an unknown base. */
static Objects evaluate_bases(Evaluator *ev, Scope *scope, const Ast *node) {
    Objects bases = {0};
    VEC_EACH (base, node->as.def->bases) VEC_PUSH(ev->arena, bases, evaluate(ev, scope, *base));
    VEC_EACH (keyword, node->as.def->keywords)
        if (!is_library(evaluate(ev, scope, (*keyword)->as.named.value), "abc.ABCMeta"))
            VEC_PUSH(
                ev->arena, bases,
                object_unknown(ev->arena, (*keyword)->span,
                               "metaclasses and class keywords are not followed at compile time"));
    return bases;
}

Object *make_class(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *class = class_new(ev, scope, node->as.def->name, evaluate_bases(ev, scope, node));
    class->as.class->tree = node;
    execute_block(ev, class->as.class->scope, node->as.def->body);
    return ev->raised ? ev->raised : class_finish(ev, class, node->as.def->name_span);
}

Object *instance_new(Evaluator *ev, Object *class, const Object *payload) {
    Object *object = payload ? arena_copy(ev->arena, payload, sizeof *payload)
                             : object_new(ev->arena, OBJECT_INSTANCE);
    object->instance = ARENA_NEW(ev->arena, InstanceData);
    object->instance->class = class;
    return object;
}

/* Why we cannot know what an instance is like, or NULL. */
static Object *foreign_ancestor(Evaluator *ev, const Class *class, Span span) {
    VEC_EACH (ancestor, class->ancestors) {
        if (is_unknown(*ancestor)) return *ancestor;
        if ((*ancestor)->kind != OBJECT_CLASS && class->kind == CLASS_PLAIN)
            return object_unknown(ev->arena, span,
                                  "instances of `%s` are not made at compile time, because it "
                                  "extends a built-in class",
                                  class->name);
    }
    return NULL;
}

Object *call_class(Evaluator *ev, Object *class, const Arguments *arguments) {
    Object *unknown = foreign_ancestor(ev, class->as.class, arguments->span);
    if (unknown) return skip_call(ev, class, arguments, unknown);
    Object *new = class_lookup(class, intern(ev->c, "__new__"), NULL);
    Object *self = new ? call_object(ev, bind_first(ev, new, class), arguments)
                       : instance_new(ev, class, NULL);
    if (new && is_unknown(self) && !ev->raised && !is_users_function(new))
        return skip_call(ev, class, arguments, self);
    Object *init = class_lookup(class, intern(ev->c, "__init__"), NULL);
    if (!init || object_class(self) != class || enum_value(self)) return self;
    Object *outcome = call_object(ev, bind_first(ev, init, self), arguments);
    if (is_unknown(outcome) && !is_users_function(init))
        forget(ev, self, escape(ev, arguments->values, outcome));
    return ev->raised ? ev->raised : self;
}

Object *implicit_super(Evaluator *ev, const Scope *scope, Span span) {
    while (scope->outer && scope->outer->kind != SCOPE_CLASS) scope = scope->outer;
    Super super = {scope->outer ? map_get(&value_state(ev)->classes, scope->outer) : NULL, NULL};
    if (scope->names.entries.count) super.self = scope->names.entries.items[0]->value;
    if (!super.class || !super.self)
        return raise_exception(ev, span, "RuntimeError", "super() needs a method");
    return call_with(ev, library_object(ev, "builtins.super"), OBJECTS(super.class, super.self),
                     span);
}
