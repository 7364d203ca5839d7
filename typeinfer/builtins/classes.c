/* Namedtuples and enums from module scope. */
#include "typeinfer/classes/classes.h"
#include "frontend/eval/instance_types.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/table.h"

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

// clang-format off
const Builtin class_rows[] = {
    {"class.__call__", NULL, TYPER(instantiate_class), .flags = BUILTIN_KEYWORDS | BUILTIN_RAW,
     .doc = "`Point(x, y=2)` makes a namedtuple, and `Color(1)` finds the member of an enum."},
    {"tuple._replace", NULL, TYPER(replace_fields), .flags = BUILTIN_KEYWORDS | BUILTIN_RAW, .doc = "`p._replace(x=1)`: a changed copy of a namedtuple."},
    {"enum.value", "any -> ?", TYPER(member_attribute), .flags = BUILTIN_VALUE | BUILTIN_RAW, .doc = "The value of a member."},
    {"enum.name", "any -> ?", TYPER(member_attribute), .flags = BUILTIN_VALUE | BUILTIN_RAW, .doc = "The name of a member."},
    {"operator.getitem", NULL, TYPER(get_item), .doc = "`Color[\"RED\"]`"},
    {"operator.setitem", NULL, TYPER(set_item)},
    {"builtins.delattr", "any string -> ?", TYPER(delete_attribute), .doc = "`del x.name`, of a field of a plain class."},
    {"builtins.super", NULL, TYPER(make_super), .doc = "`super()`, in a method of a plain class."},
    {0},
};
// clang-format on
