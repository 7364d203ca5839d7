#include "frontend/eval/instance_types.h"

#include <string.h>

#include "frontend/eval/library/library.h"
#include "frontend/eval/reading.h"
#include "frontend/eval/tables/array.h"

Object *class_member(Evaluator *ev, const Object *class, const char *name) {
    return class->kind == OBJECT_CLASS ? class_lookup(class, intern(ev->c, name), NULL) : NULL;
}

Object *property_function(Evaluator *ev, const Object *member, const char *which) {
    Object *function =
        member->instance ? map_get(&member->instance->attributes, intern(ev->c, which)) : NULL;
    return function && object_function(function) ? function : NULL;
}

Object *function_cache(Compiler *c, const Function *function) {
    return function->attributes.entries.count
               ? map_get(&function->attributes, intern(c, "__cache__"))
               : NULL;
}

size_t cache_limit(Compiler *c, const Function *function) {
    const Object *size = map_get(&function->attributes, intern(c, "__cache_size__"));
    return size->kind == OBJECT_NONE                       ? SIZE_MAX
           : is_index(size) && size->as.number.integer > 0 ? (size_t)size->as.number.integer
                                                           : 0;
}

bool is_cached_for_instance(Compiler *c, const Function *function) {
    enum { DEFAULT_SIZE = 128 };
    return function_cache(c, function) && function->defaults.count == 1 &&
           cache_limit(c, function) >= DEFAULT_SIZE;
}

Object *cached_property(Evaluator *ev, const Object *member) {
    return member ? property_function(ev, member, "_compute") : NULL;
}

bool is_jitclass(Evaluator *ev, const Object *class) {
    const Object *spec = class_member(ev, class, "__jitclass_spec__");
    return spec && spec->kind == OBJECT_DICT;
}

bool declares_fields(Evaluator *ev, const Object *class) {
    const Object *listed = class_member(ev, class, "__device_fields__");
    return listed && listed->kind == OBJECT_TUPLE;
}

static const Type *declared_type(Evaluator *ev, const Object *class, const Object *declared) {
    if (enter(ev, (Span){0})) return NULL;
    Ast quoted = {.kind = AST_CONSTANT, .as.literal.kind = LITERAL_STRING};
    quoted.as.literal.text = declared->as.string;
    const Type *type =
        declared->kind == OBJECT_STRING
            ? annotated_type(ev, &(Function){.scope = class->as.class->scope}, &quoted)
            : object_as_type(ev, declared);
    leave(ev, NULL);
    return type;
}

/* The prelude lists each as its name, its declared type, the last four flags and any default. */
ClassFields declared_fields(Evaluator *ev, const Object *class) {
    ClassFields fields = {0};
    Objects listed = declares_fields(ev, class)
                         ? class_member(ev, class, "__device_fields__")->as.items
                         : (Objects){0};
    VEC_EACH (each, listed) {
        Objects parts = (*each)->as.items;
        const Type *type = declared_type(ev, class, parts.items[1]);
        bool is_pythons = parts.items[1]->kind == OBJECT_LIBRARY || (type && type->marks);
        VEC_PUSH(ev->arena, fields,
                 (ClassField){intern_bytes(ev->c, parts.items[0]->as.string),
                              type ? type->plain : NULL, is_pythons && !is_jitclass(ev, class),
                              object_is_true(parts.items[2]), object_is_true(parts.items[3]),
                              object_is_true(parts.items[4]), object_is_true(parts.items[5]),
                              parts.count > 6 ? parts.items[6] : NULL});
    }
    return fields;
}

static const Type *type_with_fields(Evaluator *ev, const Object *class, ClassFields fields) {
    Type type = {
        .kind = TYPE_TUPLE, .is_instance = true, .name = class->as.class->name, .object = class};
    size_t leaves = 0;
    VEC_EACH (field, fields) {
        if (!field->type || (leaves += field->type->leaves.count + 1) > LIMIT_TUPLE_LEAVES)
            return NULL;
        VEC_PUSH(ev->arena, type.fields, field->name);
        VEC_PUSH(ev->arena, type.members, field->type);
    }
    return type_intern(ev->c, type);
}

const Type *instance_type_with(Evaluator *ev, const Object *class, Types members) {
    ClassFields fields = declared_fields(ev, class);
    for (size_t i = 0; i < fields.count; i++) fields.items[i].type = members.items[i];
    return type_with_fields(ev, class, fields);
}

/* Each class is worked out once, and one that holds itself has no type. */
const Type *instance_type(Evaluator *ev, const Object *class) {
    Class *known = class->as.class;
    if (!known->instance_type) {
        known->instance_type = type_error;
        known->instance_type = type_with_fields(ev, class, declared_fields(ev, class));
    }
    return known->instance_type == type_error ? NULL : known->instance_type;
}

const char *why_no_instance_type(Evaluator *ev, const Object *class) {
    ClassFields fields = declared_fields(ev, class);
    VEC_EACH (field, fields)
        if (!field->type)
            return arena_printf(ev->arena,
                                "the field `%s` of `%s` has no device type; declare it as in "
                                "`float64` or `float32[:, :]`",
                                field->name, class->as.class->name);
    return arena_printf(ev->arena,
                        fields.count ? "`%1$s` has too many fields"
                                     : "`%1$s` declares no fields; add --sig '%1$s(TYPES)' for its "
                                       "`__init__`, or make it a `@jitclass`, or a "
                                       "`@dataclass` with annotations",
                        class->as.class->name);
}

const Object *class_of_method(Evaluator *ev, Module *module, const char *name,
                              const Object *function) {
    const Function *plain = object_function(function);
    const char *dot = strrchr(name, '.');
    const Scope *scope = (plain->wrapped ? plain->wrapped : plain)->scope;
    if (!dot || scope->kind != SCOPE_CLASS || function->binding != BINDS_SELF ||
        !plain->defaults.count)
        return NULL;
    const Object *owner =
        find_by_name(ev, module, arena_string(ev->arena, name, (size_t)(dot - name)));
    return owner && owner->kind == OBJECT_CLASS ? owner : NULL;
}

static bool is_narrow(const Type *type) {
    return type && is_number(type) && !is_bool(type) && type != type_int64 &&
           type != type_float64 && type != type_complex128;
}

static bool is_narrow_field(Evaluator *ev, const Scope *scope, const Ast *node) {
    const Object *owner = peek_value(ev, scope, node->as.attribute.value);
    ClassFields fields =
        owner && owner->instance ? declared_fields(ev, object_class(owner)) : (ClassFields){0};
    VEC_EACH (field, fields)
        if (field->name == node->as.attribute.name)
            return is_narrow(field->type) && !is_signed(field->type);
    return false;
}

Object *as_in_numba(Evaluator *ev, const Scope *scope, const Ast *node, Object *value) {
    bool differs = value->kind == OBJECT_BIG_INT;
    if (value->kind == OBJECT_ARRAY)
        differs = node->kind == AST_BINARY && is_narrow(value->as.array->element);
    if (value->kind == OBJECT_NUMBER)
        differs = value->as.number.integer != integer_wrap(type_int64, value->as.number.integer) ||
                  (node->kind != AST_CALL && is_narrow(value->as.number.type)) ||
                  (node->kind == AST_ATTRIBUTE && is_narrow_field(ev, scope, node)) ||
                  (node->kind == AST_BINARY && node->as.binary.op == OP_POW && !is_index(value) &&
                   node->as.binary.right->kind != AST_CONSTANT);
    return differs ? object_unknown(
                         ev->arena, node->span,
                         "Numba computes this by rules that are not followed at compile time")
                   : value;
}

const Type *enum_type(Compiler *c, const Object *class) {
    const Type *element = NULL;
    bool is_integer_enum = false;
    VEC_EACH (member, class->as.class->members) {
        const Object *value = enum_value(*member);
        if (value->kind != OBJECT_NUMBER) return NULL;
        element = element ? promote_types(element, value->as.number.type) : value->as.number.type;
        is_integer_enum = is_index(*member);
    }
    return type_intern(c, (Type){.kind = TYPE_ENUM,
                                 .element = element ? element : type_int64,
                                 .is_integer_enum = is_integer_enum,
                                 .name = class->as.class->name,
                                 .object = class});
}

const Type *named_tuple_type(Compiler *c, const Object *class, Types members) {
    return type_intern(c, (Type){.kind = TYPE_TUPLE,
                                 .members = members,
                                 .fields = class->as.class->fields,
                                 .name = class->as.class->name,
                                 .object = class});
}
