/* The functions of `dataclasses` that take an instance. */
#include "frontend/eval/instance_types.h"
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/classes/classes.h"

/* The dataclass of an instance, which may be one of module scope; else NULL. */
static Object *dataclass_of(Typer *t, const Type *type) {
    const Object *class = type->is_instance           ? type->object
                          : type->kind == TYPE_OBJECT ? object_class(type->object)
                                                      : NULL;
    return class && class_member(t->inference->ev, class, "__dataclass_fields__") ? (Object *)class
                                                                                  : NULL;
}

static Operand refuse_other(Typer *t, const Call *call) {
    return fail(t, "give it an instance of a `@dataclass`", "`%s` cannot take `%s`", call->name,
                name_of(t, call->args.items[0].type));
}

/* As in Python, this makes a new instance, so `__post_init__` runs again. */
static Operand replace(Typer *t, const Call *call) {
    if (call->args.count != call->keywords.count + 1) return DECLINED;
    Operand old = call->args.items[0];
    Object *class = dataclass_of(t, old.type);
    if (!class) return refuse_other(t, call);
    Call making = {0};
    for (size_t i = 0; i < call->keywords.count; i++) {
        VEC_PUSH(t->arena, making.keywords, call->keywords.items[i]);
        VEC_PUSH(t->arena, making.args, call->args.items[1 + i]);
    }
    ClassFields fields = declared_fields(t->inference->ev, class);
    VEC_EACH (field, fields) {
        if (!field->is_parameter || symbols_contain(call->keywords, field->name)) continue;
        VEC_PUSH(t->arena, making.keywords, field->name);
        VEC_PUSH(t->arena, making.args, get_attribute(t, old, field->name));
    }
    if (has_error(making.args)) return error_operand();
    return call_operand(t, operand_from_object(t, class, NULL), &making);
}

static Operand fields_copied(Typer *t, Operand instance, bool are_named);

static Operand deep_copy(Typer *t, Operand x, bool are_named) {
    if (dataclass_of(t, x.type)) return fields_copied(t, x, are_named);
    if (is_tuple(x.type) && !x.type->is_instance) {
        Operands parts = members(t, x);
        VEC_EACH (part, parts) *part = deep_copy(t, *part, are_named);
        return composite(t, *x.type, parts);
    }
    bool is_shared = x.type->is_instance;
    VEC_EACH (leaf, x.type->leaves) is_shared |= *leaf == type_address;
    return is_shared ? apply(t, "copy.deepcopy", OPERANDS(x)) : x;
}

static Operand fields_copied(Typer *t, Operand instance, bool are_named) {
    ClassFields fields = declared_fields(t->inference->ev, dataclass_of(t, instance.type));
    Operands values = {0};
    VEC_EACH (field, fields)
        VEC_PUSH(t->arena, values,
                 deep_copy(t, get_attribute(t, instance, field->name), are_named));
    if (!are_named || has_error(values)) return tuple_of(t, values);
    Operand dict = empty_dict(t);
    for (size_t i = 0; i < fields.count; i++)
        dict = dict_with(t, dict, string_operand(t, fields.items[i].name), values.items[i]);
    return dict;
}

/* The row's code says whether it gives a dict. */
static Operand as_container(Typer *t, const Call *call) {
    return dataclass_of(t, call->args.items[0].type)
               ? fields_copied(t, call->args.items[0], call->row->lowering.code)
               : refuse_other(t, call);
}

// clang-format off
const Builtin dataclass_rows[] = {
    {"dataclasses.replace", NULL, TYPER(replace), .flags = BUILTIN_KEYWORDS | BUILTIN_RAW, .doc = "`replace(x, dt=0.5)`: a new instance, with the other fields of `x`."},
    {"dataclasses.asdict", "any -> ?", TYPER_WITH(as_container, true), .flags = BUILTIN_RAW, .doc = "`asdict(x)`, with copies of its arrays."},
    {"dataclasses.astuple", "any -> ?", TYPER_WITH(as_container, false), .flags = BUILTIN_RAW, .doc = "`astuple(x)`, likewise."},
    {0},
};
// clang-format on
