/* Attributes. Those of Python's and NumPy's own types are classes in runtime/prelude/host/. */
#include "frontend/eval/library/library.h"
#include "frontend/eval/rehearsal/rehearsal.h"

/* Where the methods of a built-in object are, as "module.Class"; NULL if it has none. */
static const char *methods_of(const Object *object) {
    switch (object->kind) {
    case OBJECT_NONE: return "containers.Nothing";
    case OBJECT_NUMBER:
        if (object->as.number.is_numpy) return "ndarray.Scalar";
        return is_index(object) ? "numbers.Int" : "numbers.Inexact";
    case OBJECT_BIG_INT: return "numbers.Int";
    case OBJECT_STRING: return "strings.Str";
    case OBJECT_TUPLE: return "containers.Tuple";
    case OBJECT_LIST: return "containers.List";
    case OBJECT_DICT: return "containers.Dict";
    case OBJECT_SET: return "containers.Set";
    case OBJECT_RANGE: return "containers.Range";
    case OBJECT_ARRAY: return "ndarray.Array";
    case OBJECT_TYPE: return object->as.type.is_numpy ? "dtypes.Type" : "numba_types.Type";
    default: return NULL;
    }
}

Object *builtin_method(Evaluator *ev, const char *type, Symbol name) {
    Object *class = type ? host_object(ev, type) : NULL;
    return class ? class_lookup(class, name, NULL) : NULL;
}

/* What `value`, found in `class`, is as an attribute of `self`; NULL for the class's own. */
static Object *bound(Evaluator *ev, Object *value, Object *self, Object *class, Span span) {
    if (value->binding == BINDS_NOTHING) return value;
    if (value->binding == BINDS_CLASS) return bind_first(ev, value, class);
    if (self && value->binding == BINDS_AND_CALLS) return call_with(ev, value, OBJECTS(self), span);
    if (self && object_function(value)) return bind_first(ev, value, self);
    Object *got =
        value->kind == OBJECT_INSTANCE
            ? call_special(ev, "__get__", OBJECTS(value, self ? self : ev->none, class), span)
            : NULL;
    return got ? got : value;
}

static Object *builtin_attribute(Evaluator *ev, Object *object, Symbol name, Span span) {
    Object *value = builtin_method(ev, methods_of(object), name);
    if (value && value->kind == OBJECT_LIBRARY && value->binding == BINDS_SELF)
        return bind_first(ev, value, object);
    return value ? bound(ev, value, object, ev->none, span) : NULL;
}

Object *call_special(Evaluator *ev, const char *name, Objects values, Span span) {
    Object *self = values.items[0], *class = object_class(self);
    Symbol symbol = intern(ev->c, name);
    Object *method = class ? class_lookup(class, symbol, NULL) : NULL;
    if (!method) method = builtin_method(ev, methods_of(self), symbol);
    return method && method->kind != OBJECT_NONE ? call_with(ev, method, values, span) : NULL;
}

Object *call_override(Evaluator *ev, const char *name, Objects values, Span span) {
    const Object *class = object_class(values.items[0]);
    return class && class_lookup(class, intern(ev->c, name), NULL)
               ? call_special(ev, name, values, span)
               : NULL;
}

static Object *instance_attribute(Evaluator *ev, Object *self, Symbol name, Span span) {
    Object *class = object_class(self), *value = map_get(&self->instance->attributes, name);
    if (value) return value;
    Symbols fields = class->as.class->fields;
    if (self->kind == OBJECT_TUPLE && symbols_find(fields, name) < self->as.items.count &&
        symbols_contain(fields, name))
        return self->as.items.items[symbols_find(fields, name)];
    if ((value = class_lookup(class, name, NULL))) return bound(ev, value, self, class, span);
    if ((value = builtin_attribute(ev, self, name, span)) || starts_with(name, "__")) return value;
    return call_special(ev, "__getattr__", OBJECTS(self, string_of(ev, name)), span);
}

static Object *super_attribute(Evaluator *ev, const Super *super, Symbol name, Span span) {
    if (is_unknown(super->self)) return super->self;
    Object *class = super->self->kind == OBJECT_CLASS ? super->self : object_class(super->self);
    Object *value = class ? class_lookup(class, name, super->class) : NULL;
    if (!value) value = builtin_method(ev, "classes.Object", name);
    return value && class ? bound(ev, value, class == super->self ? NULL : super->self, class, span)
                          : NULL;
}

static Object *function_attribute(Evaluator *ev, Object *object, Symbol name) {
    Function *function = object_function(object);
    if (!function) return NULL;
    Object *value = map_get(&function->attributes, name);
    if (value) return value;
    if (string_equal(name, "__name__")) return string_of(ev, function->tree->as.def->name);
    if (object->kind != OBJECT_JIT) return NULL;
    if (string_equal(name, "forall"))
        return bind_first(ev, host_object(ev, "numba_cuda._configure"), object);
    if (!string_equal(name, "py_func")) return NULL;
    value = object_new(ev->arena, OBJECT_FUNCTION);
    value->as.function = function;
    return value;
}

static Object *bounds_attribute(Object *object, Symbol name) {
    static const char *const names[] = {"start", "stop", "step"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (string_equal(name, names[i])) return object->as.items.items[i];
    return NULL;
}

static Object *signature_attribute(Evaluator *ev, const Signature *signature, Symbol name) {
    if (string_equal(name, "return_type"))
        return signature->result ? object_type(ev->arena, signature->result, false) : ev->none;
    return string_equal(name, "args") ? types_in_tuple(ev, signature->parameters) : NULL;
}

static Object *own_attribute(Evaluator *ev, Object *object, Symbol name, Span span) {
    Object *value;
    switch (object->kind) {
    case OBJECT_MODULE: return module_attribute(ev, object->as.module, name, span);
    case OBJECT_LIBRARY:
        return made_by(ev, library_attribute(ev, object->as.library, name, span), object->maker);
    case OBJECT_CLASS:
        if (string_equal(name, "__name__")) return string_of(ev, object->as.class->name);
        value = class_lookup(object, name, NULL);
        if (!value && string_equal(name, "__new__"))
            value = builtin_method(ev, "classes.Object", name);
        return value ? bound(ev, value, NULL, object, span) : NULL;
    case OBJECT_FUNCTION:
    case OBJECT_JIT: return function_attribute(ev, object, name);
    case OBJECT_SIGNATURE: return signature_attribute(ev, &object->as.signature, name);
    case OBJECT_SLICE:
    case OBJECT_RANGE:
        value = bounds_attribute(object, name);
        return value ? value : builtin_attribute(ev, object, name, span);
    case OBJECT_OPAQUE:
        return object->as.opaque.description == super_description
                   ? super_attribute(ev, object->as.opaque.data, name, span)
                   : NULL;
    default: return builtin_attribute(ev, object, name, span);
    }
}

Object *find_attribute(Evaluator *ev, Object *object, Symbol name, Span span) {
    if (is_unknown(object)) return object;
    if (string_equal(name, "__class__"))
        return call_named(ev, "builtins.type", OBJECTS(object), span);
    if (string_equal(name, "__dict__"))
        return call_named(ev, "builtins.vars", OBJECTS(object), span);
    return object->instance ? instance_attribute(ev, object, name, span)
                            : own_attribute(ev, object, name, span);
}

Object *missing_attribute(Evaluator *ev, Object *object, Symbol name, Span span) {
    bool all_are_known = object->instance || object->kind == OBJECT_CLASS ||
                         object->kind == OBJECT_MODULE || object->kind == OBJECT_FUNCTION ||
                         (methods_of(object) && object->kind != OBJECT_ARRAY &&
                          object->kind != OBJECT_TYPE && !is_numpy_scalar(object));
    if (all_are_known && !starts_with(name, "__"))
        return raise_exception(ev, span, "AttributeError", "%s has no attribute `%s`",
                               object_description(object), name);
    return not_computed(ev, span, arena_printf(ev->arena, "`.%s` of", name), object);
}

Object *object_attribute(Evaluator *ev, Object *object, Symbol name, Span span) {
    size_t steps = ev->steps;
    Object *raised = ev->raised;
    ev->steps = 0;
    ev->raised = NULL;
    Object *value = find_attribute(ev, object, name, span);
    ev->steps = steps;
    ev->raised = raised;
    return value;
}

static void set_on_instance(Evaluator *ev, Object *self, Symbol name, Object *value) {
    Span span = value_state(ev)->user_call;
    Object *outcome =
        call_special(ev, "__setattr__", OBJECTS(self, string_of(ev, name), value), span);
    Object *descriptor = outcome ? NULL : class_lookup(object_class(self), name, NULL);
    if (descriptor && descriptor->kind == OBJECT_INSTANCE)
        outcome = call_special(ev, "__set__", OBJECTS(descriptor, self, value), span);
    if (!outcome)
        map_put(ev->arena, &self->instance->attributes, name, value);
    else if (is_unknown(outcome) && !ev->raised)
        forget(ev, self, escape(ev, OBJECTS(value), outcome));
}

static void set_on_array(Evaluator *ev, Object *array, Symbol name, Object *value) {
    Object *outcome = call_special(ev, "__setattr__", OBJECTS(array, string_of(ev, name), value),
                                   value_state(ev)->user_call);
    if (is_unknown(outcome) && !ev->raised) forget(ev, array, outcome);
}

void set_attribute(Evaluator *ev, Object *object, Symbol name, Object *value) {
    if (object->instance)
        set_on_instance(ev, object, name, value);
    else if (object->kind == OBJECT_MODULE)
        scope_bind(ev, &object->as.module->scope, name, value);
    else if (object->kind == OBJECT_CLASS)
        scope_bind(ev, object->as.class->scope, name, value);
    else if (object_function(object))
        map_put(ev->arena, &object_function(object)->attributes, name, value);
    else if (object->kind == OBJECT_ARRAY)
        set_on_array(ev, object, name, value);
    else if (is_typed(object))
        *object = *not_computed(ev, (Span){0}, "a change to", object);
}
