/* Fields, methods and properties, and making instances. */
#include <string.h>

#include "frontend/eval/instance_types.h"
#include "typeinfer/builtins/expressions/expressions.h"

#include "typeinfer/caches.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/unions.h"
#include "typeinfer/overload.h"

static const Type *value_type(const Type *instance) {
    return is_reference(instance) ? instance->element : instance;
}

/* NULL unless the user's class defines it. */
static Object *method_of(Typer *t, const Type *type, const char *name) {
    Object *method = type->is_instance ? class_member(t->inference->ev, type->object, name) : NULL;
    return is_users_function(method) ? method : NULL;
}

Operand call_method(Typer *t, Operand function, Operand self, const Call *call) {
    Call whole = {.keywords = call->keywords};
    VEC_PUSH(t->arena, whole.args, self);
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, whole.args, *arg);
    return call_operand(t, function, &whole);
}

static Operand invoke(Typer *t, Object *function, Operand self, Operands args) {
    return call_method(t, operand_from_object(t, function, NULL), self, &(Call){.args = args});
}

static Operand no_such_field(Typer *t, const Type *type, Symbol name) {
    const Object *class = type->object;
    Suggestion meant = {.word = name};
    VEC_EACH (field, type->fields) suggestion_offer(&meant, *field);
    MAP_EACH (binding, class->as.class->scope->names) suggestion_offer(&meant, (*binding)->key);
    const char *help = declares_fields(t->inference->ev, class)
                           ? "declare it in the class's spec or annotations"
                           : why_no_instance_type(t->inference->ev, class);
    if (meant.best && meant.best != name)
        help = arena_printf(t->arena, "did you mean `%s`?", meant.best);
    return fail(t, help, "`%s` has no field `%s`", type->name, name);
}

const Jit *decorator_in_effect(Inference *inference, const Function *function, const Jit *jit,
                               const Type *first) {
    static const Jit of_jitclass = {.kind = JIT_CPU};
    if ((jit && !jit->is_interpreted) || function->scope->kind != SCOPE_CLASS) return jit;
    bool is_compiled =
        map_get(&function->scope->names, intern(inference->c, "__jitclass_spec__")) ||
        (first->is_instance && is_jitclass(inference->ev, first->object));
    return is_compiled ? &of_jitclass : jit;
}

const Type *with_python_fields(Inference *inference, const Type *type) {
    if (!is_tuple(type)) return type;
    ClassFields fields =
        type->is_instance ? declared_fields(inference->ev, type->object) : (ClassFields){0};
    Types types = {0};
    VEC_EACH (part, type->members) {
        bool is_pythons = fields.count && is_number(*part) &&
                          fields.items[types.count].is_python_number &&
                          fields.items[types.count].type == *part;
        VEC_PUSH(inference->c->arena, types,
                 is_pythons ? type_with_marks(inference->c, *part, MARK_WEAK)
                            : with_python_fields(inference, *part));
    }
    return type_with_members(inference->c, type, types);
}

/* In interpreted code, a dataclass holds whatever it is given. */
static bool ignores_annotations(Typer *t, const Object *class) {
    return t->mode.dialect == RULES_PYTHON && !is_jitclass(t->inference->ev, class);
}

static Operand read_field(Typer *t, Operand self, size_t index) {
    Operand value = member(fields_of_instance(t, self), index);
    if (ignores_annotations(t, self.type->object)) return value;
    if (t->mode.dialect == RULES_PYTHON) return as_python_number(t, value);
    bool is_weak =
        t->mode.weak_literals && is_number(value.type) &&
        declared_fields(t->inference->ev, self.type->object).items[index].is_python_number;
    return is_weak ? python_number(t, value) : value;
}

Operand bound_member(Typer *t, Operand self, Object *found, Symbol name) {
    Evaluator *ev = t->inference->ev;
    Object *getter = property_function(ev, found, "fget");
    if (getter) return invoke(t, getter, self, (Operands){0});
    if (found->instance && class_member(ev, object_class(found), "__get__"))
        return fail(t, "write it as a `@property`",
                    "`%s` is a `%s`, which compiled code cannot follow in this class", name,
                    object_class(found)->as.class->name);
    if (!object_function(found) || found->binding != BINDS_SELF)
        return operand_from_object(
            t, object_attribute(ev, (Object *)self.type->object, name, t->b.span), name);
    return composite(t, (Type){.kind = TYPE_METHOD},
                     OPERANDS(operand_from_object(t, found, name), self));
}

bool has_hook(Typer *t, const Object *class, const char *name) {
    if (!is_users_function(class_member(t->inference->ev, class, name))) return false;
    fail(t, "remove it, or do its work in `__init__` or in properties",
         "`%s` has a `%s`, which compiled code does not call", class->as.class->name, name);
    return true;
}

/* True after reporting a method that making an instance, or giving it fields, would need. */
static bool has_hook_for_storing(Typer *t, const Object *class) {
    return has_hook(t, class, "__setattr__") || has_hook(t, class, "__new__") ||
           (finaliser_may_show(t, class) && has_hook(t, class, "__del__"));
}

Operand instance_attribute(Typer *t, Operand self, Symbol name) {
    if (has_hook(t, self.type->object, "__getattribute__")) return error_operand();
    if (!may_read_field(t, self.type, name)) return error_operand();
    if (is_plain_instance(self.type)) return plain_attribute(t, self, name);
    const Type *type = value_type(self.type);
    if (symbols_contain(type->fields, name))
        return read_field(t, self, symbols_find(type->fields, name));
    Object *found = class_member(t->inference->ev, type->object, name);
    return found ? bound_member(t, self, found, name) : no_such_field(t, type, name);
}

/* Whether converting `value` to a number type leaves it as it is, or else raises. */
static bool keeps_its_value(Operand value, const Type *type) {
    if (promote_types(type, value.type) == type->plain) return true;
    if (!(value.type->marks & MARK_WEAK) || !is_real(value.type) || is_bool(type)) return false;
    const IrNode *leaf = value.leaves[0];
    if (is_integer(type) || !ir_is_constant(leaf))
        return is_integer(type) && is_integer(value.type);
    double real = is_float(value.type) ? leaf->as.real : (double)leaf->as.integer;
    return float_round(is_complex(type) ? type->element : type, real) == real;
}

static bool would_be_changed(Typer *t, const Object *class, Operand value, const Type *declared) {
    if (is_tuple(value.type) && is_tuple(declared) &&
        value.type->members.count == declared->members.count) {
        for (size_t i = 0; i < declared->members.count; i++)
            if (would_be_changed(t, class, member(value, i), declared->members.items[i]))
                return true;
    }
    value = in_common_type(value);
    return ignores_annotations(t, class) && is_number(value.type) && is_number(declared) &&
           !keeps_its_value(value, declared);
}

/* `value` as what the field at `index` holds. */
static Operand field_value(Typer *t, const Type *type, size_t index, Operand value) {
    const Type *declared = type->members.items[index];
    if (would_be_changed(t, type->object, value, declared))
        return fail(
            t,
            is_tuple(declared)
                ? "give the field's items the types of the value's"
                : arena_printf(t->arena,
                               "annotate the field as `%s`, or convert the value with `np.%s(...)`",
                               type_annotation(t->arena, value.type), name_of(t, declared)),
            "the field `%s` of `%s` holds `%s`, and Python would not convert this `%s` to it",
            type->fields.items[index], type->name, name_of(t, declared), name_of(t, value.type));
    if (is_error(value.type) || rate_conversion(value.type, declared) != RATING_NONE)
        return is_error(value.type) ? value : convert(t, value, declared);
    if (declared->kind == TYPE_STRING)
        return fail(t, "keep the new value in a variable",
                    "the field `%s` of `%s` is fixed as \"%s\"", type->fields.items[index],
                    type->name, declared->name);
    return fail(t,
                is_array(value.type) && is_array(declared)
                    ? "a field views its array and never converts it: make the two types agree"
                    : "make the value and the field's declaration agree",
                "the field `%s` of `%s` is declared `%s`, but is given `%s`",
                type->fields.items[index], type->name, name_of(t, declared),
                name_of(t, value.type));
}

/* The field of an instance from C goes back there, so its annotation must be able to hold it. */
static Operand number_for_field(Typer *t, const Type *type, size_t index, Operand value) {
    const Type *annotated = instance_type(t->inference->ev, type->object);
    if (annotated && would_be_changed(t, type->object, value, annotated->members.items[index]))
        return field_value(t, annotated, index, value);
    if (!note_assigned_number(t->inference, type, index, value.type))
        return convert(t, value, type->members.items[index]);
    return fail(t, "convert the value to the field's type", /* the next attempt will do */
                "the field `%s` has no single type", type->fields.items[index]);
}

/* `self.x += y` on an array ends by assigning the field the view that it has. */
static bool holds_already(Operand field, Operand value) {
    if (!is_array(value.type) || field.type->plain != value.type->plain) return false;
    return memcmp(field.leaves, value.leaves, value.type->leaves.count * sizeof(IrNode *)) == 0;
}

/* True after reporting. */
static bool is_descriptor(Typer *t, const Object *member) {
    const Object *class = is_unknown(member) ? member->as.unknown.class : object_class(member);
    return class && has_hook(t, class, "__set__");
}

Operand set_instance_attribute(Typer *t, Operand self, Symbol name, Operand value) {
    const Type *type = value_type(self.type);
    if (has_hook_for_storing(t, type->object)) return error_operand();
    size_t index = symbols_find(type->fields, name);
    if (index == type->fields.count) {
        const Object *found = class_member(t->inference->ev, type->object, name);
        if (found && is_descriptor(t, found)) return error_operand();
        Object *setter = found ? property_function(t->inference->ev, found, "fset") : NULL;
        if (setter) return invoke(t, setter, self, OPERANDS(value));
        if (found && property_function(t->inference->ev, found, "fget"))
            return fail(t, "give it one, or assign to the field behind it",
                        "the property `%s` has no setter", name);
        if (is_plain_instance(type)) return set_plain_attribute(t, self, name, value);
        outgrow_declared_fields(t, type->object);
        return no_such_field(t, type, name);
    }
    if (is_reference(self.type)) {
        bool keeps_type = ignores_annotations(t, type->object) && is_number_or_union(value.type) &&
                          is_number_or_union(type->members.items[index]);
        note_assigned_array(t->inference, type, index, value.type);
        value = keeps_type ? number_for_field(t, type, index, value)
                           : field_value(t, type, index, value);
        if (!is_error(value.type)) store_member(t, self, index, value);
        return is_error(value.type) ? value : constant_operand(type_none);
    }
    if (holds_already(member(self, index), value)) return constant_operand(type_none);
    if (!is_mutable_class(t->inference, type->object)) t->inference->plain_classes = (Map){0};
    map_put(t->arena, &t->inference->lessons, type->object, type->object);
    return fail(t, "pass the instance as a parameter of its own", /* the next attempt may do */
                "this `%s` is a copy, so its fields cannot be assigned", type->name);
}

static Operand default_value(Typer *t, const ClassField *field) {
    if (!field->fallback) return hold(t, zero_operand(t, field->type), INSTANCE_LOCAL);
    Operand value = operand_from_object(t, field->fallback, field->name);
    return field->has_factory && !is_error(value.type) ? call_operand(t, value, &(Call){0}) : value;
}

/* A value for each field, as a dataclass's own `__init__` finds them; false after reporting. */
static bool bind_fields(Typer *t, const char *class, ClassFields fields, const Call *call,
                        Operands *values) {
    size_t positional = call->args.count - call->keywords.count, next = 0, named = 0;
    VEC_EACH (field, fields) {
        size_t keyword = symbols_find(call->keywords, field->name);
        bool by_position = field->is_parameter && !field->is_keyword_only && next < positional;
        bool by_name = field->is_parameter && !by_position && keyword < call->keywords.count;
        if (!by_position && !by_name && !field->fallback && (field->is_parameter || !field->type)) {
            fail(t, "give each field one value", "`%s` is given no value for `%s`", class,
                 field->name);
            return false;
        }
        named += by_name;
        VEC_PUSH(t->arena, *values,
                 by_position ? call->args.items[next++]
                 : by_name   ? call->args.items[positional + keyword]
                             : default_value(t, field));
    }
    if (next + named == call->args.count) return !has_error(*values);
    fail(t, "give each field one value", "these arguments do not fit the fields of `%s`", class);
    return false;
}

/* A field whose annotation is no device type, such as `np.ndarray`, takes its value's. So does a
 * number in interpreted code. */
static const Type *field_type(Typer *t, const Object *class, const ClassField *field,
                              Operand value) {
    if (!ignores_annotations(t, class))
        return field->type ? held_type(t->inference, field->type) : value.type->plain;
    const Type *given = type_keeping_marks(t->c, value.type, MARKS_OF_CLASSES);
    if (!field->type || rate_conversion(given, field->type) == RATING_NONE) return given;
    return is_array(given) ? type_marking_arrays(t->c, field->type, given->marks) : given;
}

static Operand dataclass_value(Typer *t, const Object *class, const Call *call) {
    ClassFields fields = declared_fields(t->inference->ev, class);
    Operands values = {0};
    VEC_EACH (field, fields)
        if (!field->is_parameter && !field->type && !field->fallback)
            outgrow_declared_fields(t, class);
    if (!bind_fields(t, class->as.class->name, fields, call, &values)) return error_operand();
    Types types = {0};
    VEC_EACH (field, fields)
        VEC_PUSH(t->arena, types, field_type(t, class, field, values.items[types.count]));
    const Type *type = instance_type_with(t->inference->ev, class, types);
    if (!type) return fail(t, "use arrays", "`%s` holds too many values", class->as.class->name);
    for (size_t i = 0; i < values.count; i++)
        values.items[i] = field_value(t, type, i, values.items[i]);
    return composite(t, *type, values);
}

static Operand blank_value(Typer *t, const Object *class) {
    const Type *type = instance_type(t->inference->ev, class);
    if (!type) {
        outgrow_declared_fields(t, class);
        return fail(t, why_no_instance_type(t->inference->ev, class),
                    "an instance of `%s` cannot be made in device code", class->as.class->name);
    }
    if (t->mode.dialect == RULES_PYTHON) type = with_python_fields(t->inference, type);
    Operands values = members(t, zero_operand(t, type));
    VEC_EACH (value, values) *value = hold(t, *value, INSTANCE_LOCAL);
    return composite(t, *type, values);
}

Operand make_instance(Typer *t, const Object *class, const Call *call) {
    Evaluator *ev = t->inference->ev;
    if (has_hook_for_storing(t, class)) return error_operand();
    Object *initialiser = class_member(ev, class, "__init__");
    bool is_own = is_users_function(initialiser);
    Operand value = is_own ? blank_value(t, class) : dataclass_value(t, class, call);
    if (is_error(value.type)) return value;
    const Object *goes_on = class_member(ev, class, "__calls_post_init__");
    if (!is_own)
        initialiser = goes_on && !is_unknown(goes_on) && !object_is_true(goes_on)
                          ? NULL
                          : method_of(t, value.type, "__post_init__");
    bool is_mutable = is_mutable_class(t->inference, class);
    if (!initialiser && !is_mutable) return value;
    Operand self = new_reference(t, value, INSTANCE_LOCAL);
    if (initialiser && is_error(call_method(t, operand_from_object(t, initialiser, NULL), self,
                                            is_own ? call : &(Call){0})
                                    .type))
        return error_operand();
    return is_mutable ? self : fields_of_instance(t, self);
}

/* "add" for `operator.add`, "or" for `operator.or_`; NULL unless classes can define it. */
static const char *special_stem(Typer *t, const char *name) {
    static const char *const functions[][2] = {
        {"operator.truth", "bool"}, {"builtins.bool", "bool"},    {"builtins.len", "len"},
        {"builtins.abs", "abs"},    {"builtins.int", "int"},      {"builtins.float", "float"},
        {"builtins.pow", "pow"},    {"operator.in_", "contains"}, {"operator.is_", NULL},
        {"operator.is_not", NULL},  {"operator.not_", NULL},      {"operator.not_in", NULL}};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (string_equal(name, functions[i][0])) return functions[i][1];
    if (!starts_with(name, "operator.")) return NULL;
    name += sizeof "operator";
    return arena_string(t->arena, name, strcspn(name, "_"));
}

static const char *reflected(Typer *t, const char *stem) {
    static const char *const pairs[] = {"lt", "gt", "le", "ge", "eq", "eq", "ne", "ne"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (string_equal(stem, pairs[i])) return pairs[i ^ 1];
    return arena_printf(t->arena, "r%s", stem);
}

static Operand try_method(Typer *t, const char *stem, Operand self, Operands rest) {
    Object *method = method_of(t, self.type, arena_printf(t->arena, "__%s__", stem));
    return method ? invoke(t, method, self, rest) : DECLINED;
}

static Operand compared_fields(Typer *t, Operand instance) {
    ClassFields fields = declared_fields(t->inference->ev, instance.type->object);
    Operands values = members(t, fields_of_instance(t, instance)), compared = {0};
    for (size_t i = 0; i < fields.count; i++)
        if (fields.items[i].is_compared) VEC_PUSH(t->arena, compared, values.items[i]);
    return tuple_of(t, compared);
}

/* What Python does for a class that lacks the method. */
static Operand default_behaviour(Typer *t, const char *stem, const Call *call) {
    Operand first = call->args.items[0], last = VEC_LAST(call->args);
    if (string_equal(stem, "bool")) {
        Operand length = try_method(t, "len", first, (Operands){0});
        return length.type ? apply(t, "operator.truth", OPERANDS(length)) : literal_bool(t, true);
    }
    if (string_equal(stem, "ne"))
        return apply(t, "operator.not_", OPERANDS(apply(t, "operator.eq", call->args)));
    if (string_equal(stem, "eq") && first.type->object == last.type->object &&
        !is_plain_instance(first.type) &&
        class_member(t->inference->ev, first.type->object, "__eq__")) /* a dataclass's own */
        return apply(t, "operator.eq",
                     OPERANDS(compared_fields(t, first), compared_fields(t, last)));
    const Type *type = value_type(first.type->is_instance ? first.type : last.type);
    return fail(t, arena_printf(t->arena, "define `__%s__` in the class, or use its fields", stem),
                "`%s` cannot take an instance of `%s`",
                call->spelling ? call->spelling : display_name(call->name), type->name);
}

Operand call_special_method(Typer *t, const Call *call) {
    if (!call->args.count || call->keywords.count) return DECLINED;
    Operand first = call->args.items[0], last = VEC_LAST(call->args);
    bool is_binary = call->args.count == 2;
    if (!first.type->is_instance && !(is_binary && last.type->is_instance)) return DECLINED;
    if (string_equal(call->name, "operator.not_"))
        return apply(t, call->name, OPERANDS(apply(t, "operator.truth", call->args)));
    const char *stem = special_stem(t, call->name);
    if (!stem) return DECLINED;
    bool is_membership = is_binary && string_equal(call->name, "operator.in_");
    if (is_membership && !last.type->is_instance) return DECLINED;
    Operands rest = {call->args.items + 1, call->args.count - 1, 0};
    Operand result = is_membership ? try_method(t, stem, last, OPERANDS(first))
                     : updates_in_place(call->name, call->spelling)
                         ? try_method(t, arena_printf(t->arena, "i%s", stem), first, rest)
                         : DECLINED;
    if (!result.type && !is_membership) result = try_method(t, stem, first, rest);
    if (!result.type && is_binary)
        result = try_method(t, reflected(t, stem), last, OPERANDS(first));
    return result.type ? result : default_behaviour(t, stem, call);
}
