/* Namedtuples and enums from module scope, and questions about a value's type. */
#include "typeinfer/classes/classes.h"
#include "frontend/eval/instance_types.h"
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/strings.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/host/host.h"

/* The object that the argument is, if there is such an argument and it is of this kind. */
static Object *object_argument(const Call *call, size_t index, ObjectKind kind) {
    const Type *type = index < call->args.count ? call->args.items[index].type : type_none;
    Object *object = type->kind == TYPE_OBJECT ? (Object *)type->object : NULL;
    return object && object->kind == kind ? object : NULL;
}

/* Puts each keyword argument among `values`, at its field; false after reporting. */
static bool place_fields(Typer *t, const Call *call, Symbols fields, size_t first_free,
                         Operands values) {
    for (size_t i = 0; i < call->keywords.count; i++) {
        Symbol name = call->keywords.items[i];
        size_t index = symbols_find(fields, name);
        if (index == fields.count || index < first_free) {
            fail(t, "give each field one value",
                 index < first_free ? "the field `%s` gets two values" : "there is no field `%s`",
                 name);
            return false;
        }
        values.items[index] = call->args.items[call->args.count - call->keywords.count + i];
    }
    return true;
}

static Operand make_named_tuple(Typer *t, const Object *class, const Call *call) {
    Symbols fields = class->as.class->fields;
    Objects defaults = class->as.class->defaults;
    size_t positional = call->args.count - call->keywords.count - 1;
    if (positional > fields.count)
        return fail(t, "give each field one value", "`%s` has %zu field%s but is given %zu values",
                    class->as.class->name, fields.count, plural(fields.count), positional);
    Operands values = {ARENA_ARRAY(t->arena, Operand, fields.count), fields.count, 0};
    for (size_t i = 0; i < positional; i++) values.items[i] = call->args.items[i + 1];
    if (!place_fields(t, call, fields, positional, values)) return error_operand();
    for (size_t i = 0; i < fields.count; i++) {
        if (values.items[i].type) continue;
        if (i >= defaults.count || !defaults.items[i])
            return fail(t, "give each field one value", "`%s` is given no value for `%s`",
                        class->as.class->name, fields.items[i]);
        values.items[i] = operand_from_object(t, defaults.items[i], fields.items[i]);
    }
    return composite(t, *named_tuple_type(t->c, class, types_of(t, values)), values);
}

static Operand replace_fields(Typer *t, const Call *call) {
    Operand tuple = call->args.items[0];
    Operands values = members(t, tuple);
    if (call->args.count != call->keywords.count + 1) return DECLINED;
    return place_fields(t, call, tuple.type->fields, 0, values) ? composite(t, *tuple.type, values)
                                                                : error_operand();
}

static Operand enum_from_value(Typer *t, const Class *class, const Type *type, Operand value) {
    Operands values = {0};
    VEC_EACH (known, class->members)
        VEC_PUSH(t->arena, values, operand_from_object(t, enum_value(*known), class->name));
    if (value.type == type) return value;
    Operand is_missing = apply(t, "operator.not_in", OPERANDS(value, tuple_of(t, values)));
    if (is_error(is_missing.type)) return is_missing;
    if (class->kind != CLASS_FLAG)
        ir_raise_if(&t->b, is_missing.leaves[0], "ValueError",
                    arena_printf(t->arena, "the value is not a valid %s", class->name),
                    (IrNodes){0});
    value = convert(t, value, type->element);
    return is_error(value.type) ? value : (Operand){type, value.leaves};
}

static Operand instantiate_class(Typer *t, const Call *call) {
    const Object *class = object_argument(call, 0, OBJECT_CLASS);
    ClassKind kind = class->as.class->kind;
    if (kind == CLASS_NAMED_TUPLE) return make_named_tuple(t, class, call);
    const Type *type = kind == CLASS_PLAIN ? NULL : enum_type(t->c, class);
    if (type && class->as.class->lost_member)
        return operand_from_object(t, class->as.class->lost_member, class->as.class->name);
    if (type && call->args.count == 2)
        return enum_from_value(t, class->as.class, type, call->args.items[1]);
    return fail(t, "make it a `@jitclass`, an annotated `@dataclass` or a namedtuple",
                "an instance of `%s` cannot be made in device code", class->as.class->name);
}

/* `.name` or `.value`, which the row's name ends with. */
static Operand member_attribute(Typer *t, const Call *call) {
    Operand wanted = call->args.items[0];
    const Object *class = wanted.type->object;
    Symbol name = intern(t->c, call->name + sizeof "enum");
    if (string_equal(name, "value") && enum_type(t->c, class)) {
        Operand value = {wanted.type->element, wanted.leaves};
        bool is_numpys = is_numpy_scalar(enum_value(class->as.class->members.items[0]));
        return t->mode.weak_literals && !is_numpys ? python_number(t, value) : value;
    }
    Operands keys = {0}, values = {0};
    VEC_EACH (known, class->as.class->members) {
        Operand key = operand_from_object(t, *known, NULL);
        bool is_another = !is_error(key.type) && ir_is_constant(wanted.leaves[0]) &&
                          !ir_same(key.leaves[0], wanted.leaves[0]);
        if (is_another) continue; /* whose value need not be known */
        Object *value = object_attribute(t->inference->ev, *known, name, t->b.span);
        VEC_PUSH(t->arena, keys, key);
        VEC_PUSH(t->arena, values, operand_from_object(t, value, NULL));
    }
    return look_up(t, wanted, keys, values, DECLINED);
}

static Operand get_item(Typer *t, const Call *call) {
    if (call->args.count != 2) return DECLINED;
    Operand key = call->args.items[1];
    const Object *class = object_argument(call, 0, OBJECT_CLASS);
    if (class && class->as.class->members.count && key.type->kind == TYPE_STRING)
        return get_attribute(t, call->args.items[0], key.type->name);
    return DECLINED;
}

static Operand set_item(Typer *t, const Call *call) {
    if (!call->args.count || call->args.items[0].type->kind != TYPE_OBJECT) return DECLINED;
    return fail(t, "values from module scope are constants: store into an array argument instead",
                "this %s cannot be changed in device code", name_of(t, call->args.items[0].type));
}

/* Python's `int`, `float` and `complex` stand for their 64-bit forms alone, as in Numba.
 * Gives -1 for a name that is not a known class. */
static int is_library_instance(const Type *type, const char *class) {
    const struct {
        const char *name;
        bool holds;
    } classes[] = {
        {"builtins.int", type->plain == type_int64},
        {"builtins.float", type->plain == type_float64},
        {"builtins.complex", type->plain == type_complex128},
        {"builtins.bool", is_bool(type)},
        {"builtins.tuple", is_tuple(type) && !is_list(type)},
        {"builtins.list", is_any_list(type)},
        {"builtins.dict", is_local_dict(type)},
        {"_pyk.generator", is_bundle(type, "generator")},
        {"_pyk.growing_list", is_growing_list(type)},
        {"numpy.generic", is_number(type) && !(type->marks & MARK_WEAK)},
        {"numpy.inexact", is_float(type) || is_complex(type)},
        {"builtins.str", is_text(type)},
        {"builtins.range", is_bundle(type, "range")},
        {"builtins.slice", is_bundle(type, "slice") || is_bundle(type, "interval")},
        {"builtins.bytes", false},
        {"numpy.ndarray", is_array(type)},
        {"numpy.integer", is_integer(type)},
        {"numpy.floating", is_float(type)},
        {"numpy.signedinteger", is_signed(type)},
        {"numpy.unsignedinteger", is_unsigned(type)},
        {"numpy.complexfloating", is_complex(type)},
        {"numpy.number", is_number(type) && !is_bool(type)},
        {"numba.Integer", is_integer(type)},
        {"numba.Float", is_float(type)},
        {"numba.Complex", is_complex(type)},
        {"numba.Array", is_array(type)},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (string_equal(class, classes[i].name)) return classes[i].holds;
    return -1;
}

enum { REPORTED = -2 };

static int is_instance(Typer *t, const Type *type, const Type *class) {
    Operand by_kind = test_kind(t, type, class);
    if (by_kind.type) return is_error(by_kind.type) ? REPORTED : (int)by_kind.leaves[0]->as.integer;
    int found = 0;
    switch (class->kind) {
    case TYPE_CLASS: return class->element == type->plain;
    case TYPE_LIBRARY: return is_library_instance(type, class->name);
    case TYPE_OBJECT:
        return class->object ==
               (type->kind == TYPE_OBJECT ? object_class(type->object) : type->object);
    case TYPE_TUPLE:
        VEC_EACH (choice, class->members)
            if (!found) found = is_instance(t, type, *choice);
        return found;
    default: return -1;
    }
}

/* Numba prunes a branch on `x is None` only if `x` is None or a constant. For any other `x`, both
 * sides count where they join. */
static Operand is_never_none(Typer *t, const Call *call) {
    if (call->args.count != 2 || call->args.items[1].type != type_none) return DECLINED;
    const Type *type = call->args.items[0].type;
    if (!type->leaves.count || type->kind == TYPE_OPTIONAL || (type->marks & MARK_LITERAL) ||
        !span_is_users(t->b.span) || t->mode.rules == RULES_PYTHON)
        return DECLINED;
    return scalar(t, ir_bool(&t->b, call->row->lowering.code));
}

static Operand test_instance(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    const Type *class = call->args.items[1].type;
    bool is_optional = x.type->kind == TYPE_OPTIONAL;
    int found = is_instance(t, is_optional ? x.type->element : x.type, class);
    if (found == REPORTED) return error_operand();
    if (found < 0)
        return fail(t, "test for a type such as `float32`, `int`, `tuple` or `np.floating`",
                    "`isinstance` cannot test for `%s`", name_of(t, class));
    if (!is_optional) return literal_bool(t, found);
    return scalar(t, ir_select(&t->b, x.leaves[0], ir_bool(&t->b, found),
                               ir_bool(&t->b, is_instance(t, type_none, class) > 0)));
}

static Operand has_attribute(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type;
    Symbol name = call->args.items[1].type->name;
    if (type->is_instance && has_hook(t, type->object, "__getattr__")) return error_operand();
    if (is_plain_instance(type)) return has_plain_attribute(t, call->args.items[0], name);
    Operand by_kind = has_attribute_of_kind(t, type, name);
    if (by_kind.type) return by_kind;
    if (type->kind == TYPE_OBJECT) /* its value need not be known */
        return literal_bool(
            t, object_attribute(t->inference->ev, (Object *)type->object, name, t->b.span));
    size_t before = t->diags->list.count;
    Operand value = get_attribute(t, call->args.items[0], name);
    t->diags->list.count = before;
    return literal_bool(t, !is_error(value.type));
}

static Operand attribute_by_name(Typer *t, const Call *call) {
    return get_attribute(t, call->args.items[0], call->args.items[1].type->name);
}

static Operand assign_by_name(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    return set_attribute_of(t, args[0], intern(t->c, args[1].type->name), args[2]);
}

static Operand type_of(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type;
    if (is_array(type) && is_host_code(t) && span_is_users(t->b.span))
        return class_of_array(t, type);
    bool has_class =
        (is_tuple(type) || type->is_instance || type->kind == TYPE_ENUM) && type->object;
    return has_class ? operand_from_object(t, (Object *)type->object, NULL)
                     : constant_operand(type_wrapping(t->c, TYPE_CLASS, type->plain));
}

// clang-format off
const Builtin class_rows[] = {
    {"class.__call__", NULL, TYPER(instantiate_class), .flags = BUILTIN_KEYWORDS | BUILTIN_RAW,
     .doc = "`Point(x, y=2)` makes a namedtuple, and `Color(1)` finds the member of an enum."},
    {"tuple._replace", NULL, TYPER(replace_fields), .flags = BUILTIN_KEYWORDS | BUILTIN_RAW, .doc = "`p._replace(x=1)`: a changed copy of a namedtuple."},
    {"enum.value", "any -> ?", TYPER(member_attribute), .flags = BUILTIN_VALUE | BUILTIN_RAW, .doc = "The value of a member."},
    {"enum.name", "any -> ?", TYPER(member_attribute), .flags = BUILTIN_VALUE | BUILTIN_RAW, .doc = "The name of a member."},
    {"operator.getitem", NULL, TYPER(get_item), .doc = "`Color[\"RED\"]`"},
    {"operator.setitem", NULL, TYPER(set_item)},
    {"operator.is_", NULL, TYPER_WITH(is_never_none, false)},
    {"operator.is_not", NULL, TYPER_WITH(is_never_none, true)},
    {"builtins.type", "any -> ?", TYPER(type_of), .flags = BUILTIN_RAW, .doc = "`type(x)`, which can be called or compared."},
    {"builtins.isinstance", "any any -> ?", TYPER(test_instance), .flags = BUILTIN_RAW,
     .doc = "`isinstance(x, float32)`, decided at compile time. `int` means int64 and `float` float64."},
    {"builtins.hasattr", "any string -> ?", TYPER(has_attribute), .flags = BUILTIN_RAW, .doc = "`hasattr(x, \"name\")`, decided at compile time."},
    {"builtins.getattr", "any string -> ?", TYPER(attribute_by_name), .flags = BUILTIN_RAW, .doc = "`getattr(x, \"name\")`, with a constant name."},
    {"builtins.getattr", "any string any -> ?", PRELUDE("dialects/common.attribute_or"), .flags = BUILTIN_RAW, .doc = "`getattr(x, \"name\", default)`"},
    {"builtins.setattr", "any string any -> ?", TYPER(assign_by_name), .flags = BUILTIN_RAW, .doc = "`setattr(x, \"name\", value)`, likewise."},
    {"builtins.delattr", "any string -> ?", TYPER(delete_attribute), .doc = "`del x.name`, of a field of a plain class."},
    {"builtins.super", NULL, TYPER(make_super), .doc = "`super()`, in a method of a plain class."},
    {0},
};
// clang-format on
