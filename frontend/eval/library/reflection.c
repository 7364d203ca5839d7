/* Builtins and primitives that deal with classes, attributes and functions. */
#include "frontend/eval/instance_types.h"
#include "frontend/eval/library/library.h"

static Symbol name_in(const Call *call, size_t index) {
    return intern_bytes(call->ev->c, call->x[index]->as.string);
}

static const char *builtin_type_name(const Object *x) {
    static const char *const names[] = {
        [OBJECT_NONE] = "builtins.NoneType",    [OBJECT_ELLIPSIS] = "builtins.ellipsis",
        [OBJECT_STRING] = "builtins.str",       [OBJECT_TUPLE] = "builtins.tuple",
        [OBJECT_LIST] = "builtins.list",        [OBJECT_DICT] = "builtins.dict",
        [OBJECT_SLICE] = "builtins.slice",      [OBJECT_RANGE] = "builtins.range",
        [OBJECT_MODULE] = "builtins.module",    [OBJECT_FUNCTION] = "builtins.function",
        [OBJECT_PARTIAL] = "functools.partial", [OBJECT_CLASS] = "builtins.type",
        [OBJECT_JIT] = "numba.Dispatcher",      [OBJECT_SIGNATURE] = "numba.Signature",
        [OBJECT_BIG_INT] = "builtins.int",      [OBJECT_ITERATOR] = "builtins.generator",
        [OBJECT_ARRAY] = "numpy.ndarray",       [OBJECT_LIBRARY] = "builtins.object",
    };
    if (x->kind == OBJECT_SET) return x->as.dict->is_frozen ? "builtins.frozenset" : "builtins.set";
    if (x->kind == OBJECT_TYPE)
        return x->as.type.is_dtype   ? "numpy.dtype"
               : x->as.type.is_numpy ? "builtins.type"
                                     : numba_class_of(x->as.type.type);
    if (x->kind != OBJECT_NUMBER) return x->kind < COUNT_OF(names) ? names[x->kind] : NULL;
    const Type *type = x->as.number.type;
    return is_bool(type)      ? "builtins.bool"
           : is_integer(type) ? "builtins.int"
           : is_float(type)   ? "builtins.float"
                              : "builtins.complex";
}

static Object *type_of(Call *call) {
    const Object *x = call->x[0];
    if (x->instance) return object_class(x);
    if (is_numpy_scalar(x)) return object_type(call->ev->arena, x->as.number.type, true);
    return builtin_type_name(x) ? library_object(call->ev, builtin_type_name(x)) : NULL;
}

/* type(name, bases, names) */
static Object *new_class(Call *call) {
    Evaluator *ev = call->ev;
    Object *class = class_new(ev, ev->running ? &ev->running->scope : &ev->type_scope,
                              name_in(call, 0), call->x[1]->as.items);
    const Dict *names = call->x[2]->as.dict;
    for (size_t i = 0; i < names->keys.count; i++) {
        if (names->keys.items[i]->kind != OBJECT_STRING) return NULL;
        set_attribute(ev, class, intern_bytes(ev->c, names->keys.items[i]->as.string),
                      names->values.items[i]);
    }
    return class_finish(ev, class, call->span);
}

static Object *getattr(Call *call) {
    Object *value = find_attribute(call->ev, call->x[0], name_in(call, 1), call->span);
    return value ? value : missing_attribute(call->ev, call->x[0], name_in(call, 1), call->span);
}

static Object *setattr(Call *call) {
    set_attribute(call->ev, call->x[0], name_in(call, 1), call->x[2]);
    return call->ev->none;
}

/* Only of what a class itself defines. */
static Object *delattr(Call *call) {
    Scope *scope = call->x[0]->kind == OBJECT_CLASS ? call->x[0]->as.class->scope : NULL;
    if (!scope || !map_get(&scope->names, name_in(call, 1))) return NULL;
    scope_bind(call->ev, scope, name_in(call, 1), NULL);
    return call->ev->none;
}

/* With a name that is not known, any attribute may be the one. */
static Object *setattr_blindly(Call *call) {
    Object *owner = call->x[0], *why = call->x[1];
    Scope *scope = owner->kind == OBJECT_MODULE  ? &owner->as.module->scope
                   : owner->kind == OBJECT_CLASS ? owner->as.class->scope
                                                 : NULL;
    if (!is_unknown(why)) return NULL;
    if (scope) forget_names(call->ev, scope, why);
    if (!scope) forget(call->ev, owner, why);
    return escape(call->ev, OBJECTS(call->x[2]), why);
}

/* store(instance, name, value): passes by `__setattr__` and properties. */
static Object *store(Call *call) {
    if (!call->x[0]->instance) return NULL;
    map_put(call->ev->arena, &call->x[0]->instance->attributes, name_in(call, 1), call->x[2]);
    return call->ev->none;
}

/* A new dict of the object's own attributes. */
static Object *attributes(Call *call) {
    const Object *x = call->x[0];
    const Map *names = x->instance               ? &x->instance->attributes
                       : x->kind == OBJECT_CLASS ? &x->as.class->scope->names
                       : x->kind == OBJECT_MODULE && !x->as.module->absence
                           ? &x->as.module->scope.names
                           : NULL;
    if (!names) return NULL;
    Object *dict = spend(call->ev, call->span, names->entries.count);
    if (dict) return dict;
    dict = object_dict(call->ev->arena);
    MAP_EACH (entry, *names)
        if ((*entry)->value)
            dict_put(call->ev->arena, dict->as.dict, string_of(call->ev, (*entry)->key),
                     (*entry)->value);
    return dict;
}

static Object *ancestors(Call *call) {
    return object_sequence(call->ev->arena, OBJECT_TUPLE, call->x[0]->as.class->ancestors);
}

/* The names that a class's own body annotates, with their annotations. */
static Object *annotations(Call *call) {
    Evaluator *ev = call->ev;
    const Class *class = call->x[0]->as.class;
    Object *dict = object_dict(ev->arena);
    Asts body = class->tree ? class->tree->as.def->body : (Asts){0};
    VEC_EACH (statement, body) {
        if ((*statement)->kind != AST_ANN_ASSIGN ||
            (*statement)->as.update.target->kind != AST_NAME)
            continue;
        Object *annotation = evaluate(ev, class->scope, (*statement)->as.update.annotation);
        ev->raised = NULL; /* it may never be evaluated in Python */
        dict_put(ev->arena, dict->as.dict, string_of(ev, (*statement)->as.update.target->as.name),
                 annotation);
    }
    return dict;
}

/* new_instance(class, payload): the payload is None, or a value that the instance is a copy of. */
static Object *new_instance(Call *call) {
    if (is_mutable(call->x[1])) return NULL;
    return instance_new(call->ev, call->x[0], call->x[1]->kind == OBJECT_NONE ? NULL : call->x[1]);
}

/* declare_fields(class, names, defaults of the last ones) */
static Object *declare_fields(Call *call) {
    Class *class = call->x[0]->as.class;
    Objects names = call->x[1]->as.items, defaults = call->x[2]->as.items;
    class->fields = (Symbols){0};
    class->defaults = (Objects){0};
    for (size_t i = 0; i < names.count; i++) {
        size_t after = names.count - i;
        if (names.items[i]->kind != OBJECT_STRING) return NULL;
        VEC_PUSH(call->ev->arena, class->fields,
                 intern_bytes(call->ev->c, names.items[i]->as.string));
        VEC_PUSH(call->ev->arena, class->defaults,
                 after <= defaults.count ? defaults.items[defaults.count - after] : NULL);
    }
    class->kind = CLASS_NAMED_TUPLE;
    return call->x[0];
}

/* declare_enum(class, is_flag) */
static Object *declare_enum(Call *call) {
    call->x[0]->as.class->kind = object_is_true(call->x[1]) ? CLASS_FLAG : CLASS_ENUM;
    return call->x[0];
}

/* declare_member(instance, value, is_listed): an unlisted one is a combination of flags. */
static Object *declare_member(Call *call) {
    if (!call->x[0]->instance) return NULL;
    call->x[0]->instance->member_value = call->x[1];
    if (object_is_true(call->x[2]))
        VEC_PUSH(call->ev->arena, object_class(call->x[0])->as.class->members, call->x[0]);
    return call->x[0];
}

/* check_member(class, member): the member may be unknown. */
static Object *check_member(Call *call) {
    if (is_unknown(call->x[1])) call->x[0]->as.class->lost_member = call->x[1];
    return call->x[1];
}

static Object *with_binding(const Call *call, Binds binding) {
    if (is_mutable(call->x[0]) || is_unknown(call->x[0])) return call->x[0];
    Object *copy = arena_copy(call->ev->arena, call->x[0], sizeof(Object));
    copy->binding = binding;
    return copy;
}

static Object *staticmethod(Call *call) {
    return with_binding(call, BINDS_NOTHING);
}

static Object *classmethod(Call *call) {
    return with_binding(call, BINDS_CLASS);
}

/* The library's own `@property`, which costs less. */
static Object *getter(Call *call) {
    return with_binding(call, BINDS_AND_CALLS);
}

/* A copy of the function that remembers its results, in its `function_cache`. */
static Object *cached(Call *call) {
    Evaluator *ev = call->ev;
    Object *copy = arena_copy(ev->arena, call->x[0], sizeof(Object));
    copy->as.function = arena_copy(ev->arena, copy->as.function, sizeof(Function));
    copy->as.function->attributes = (Map){0};
    MAP_EACH (entry, call->x[0]->as.function->attributes)
        set_attribute(ev, copy, (*entry)->key, (*entry)->value);
    set_attribute(ev, copy, intern(ev->c, "__cache__"), object_dict(ev->arena));
    return copy;
}

static Object *is_cached(Call *call) {
    return shared_bool(call->ev, function_cache(call->ev->c, call->x[0]->as.function));
}

static Object *super(Call *call) {
    return object_opaque(call->ev->arena, super_description, &(Super){call->x[0], call->x[1]},
                         sizeof(Super));
}

/* The full name of something in a library, or None. */
static Object *library_name(Call *call) {
    return call->x[0]->kind == OBJECT_LIBRARY ? string_of(call->ev, call->x[0]->as.library)
                                              : call->ev->none;
}

static Object *library_has(Call *call) {
    if (call->x[0]->kind != OBJECT_LIBRARY) return NULL;
    return object_bool(call->ev->arena,
                       library_member(call->ev, call->x[0]->as.library, name_in(call, 1)));
}

const Primitive class_primitives[] = {
    {"builtins.type", "*", type_of},
    {"builtins.type", "sqd", new_class},
    {"builtins.getattr", "?s", getattr},
    {"builtins.delattr", "*s", delattr},
    {"builtins.setattr", "*s?", setattr},
    {"builtins.setattr", "*??", setattr_blindly},
    {"builtins.staticmethod", "?", staticmethod},
    {"builtins.classmethod", "?", classmethod},
    {"builtins.super", "c?", super},
    {HOST "getter", "*", getter},
    {HOST "store", "*s?", store},
    {HOST "attributes", "*", attributes},
    {HOST "ancestors", "c", ancestors},
    {HOST "annotations", "c", annotations},
    {HOST "new_instance", "c*", new_instance},
    {HOST "declare_fields", "cqq", declare_fields},
    {HOST "declare_enum", "ci", declare_enum},
    {HOST "declare_member", "**i", declare_member},
    {HOST "check_member", "c?", check_member},
    {HOST "cached", "f", cached},
    {HOST "is_cached", "f", is_cached},
    {HOST "library_has", "*s", library_has},
    {HOST "library_name", "*", library_name},
    {0},
};
