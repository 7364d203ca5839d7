/* `x.name`, read and written. */
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/records.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/caches.h"
#include "typeinfer/classes/boxes.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/unions.h"
#include "typeinfer/extensions.h"
#include "typeinfer/host/host.h"
#include "typeinfer/sharing.h"

/* The prefix of the builtin rows that hold the attributes and methods of `type`. */
static const char *attribute_owner(const Type *type) {
    if (is_number_or_union(type)) return "number";
    if (is_kernel(type)) return "kernel";
    switch (type->kind) {
    case TYPE_BUNDLE: return type->name;
    case TYPE_ARRAY: return "array";
    case TYPE_STRING: return "str";
    case TYPE_TUPLE: return "tuple";
    case TYPE_CLASS: return "dtype";
    case TYPE_ENUM: return "enum";
    case TYPE_OBJECT: return is_module_dict(type) ? "dict" : is_ufunc(type) ? "ufunc" : "";
    default: return "";
    }
}

static const char *advice_for_attribute(Typer *t, const Type *type, const char *name) {
    const char *full_name = arena_printf(t->arena, "%s.%s", attribute_owner(type), name);
    if (advice_for_unsupported(full_name)) return advice_for_unsupported(full_name);
    if (changes_container(t, name) && !is_array(type) && !is_number(type))
        return "a list or dict can be changed only through the variable for which it was made";
    Suggestion meant = {.word = name};
    VEC_EACH (field, fields_of(type)) suggestion_offer(&meant, *field);
    suggest_builtins(t->arena, attribute_owner(type), &meant);
    if (meant.best) return arena_printf(t->arena, "did you mean `%s`?", meant.best);
    bool is_for_arrays =
        builtin_rows(t->inference, arena_printf(t->arena, "array.%s", name)).count > 0;
    return is_number(type) && is_for_arrays
               ? "if it should be an array, write `[:]` after its type in the signature"
           : fields_of(type).count ? list_fields(t, type)
                                   : "`pyk2cubin --builtins` lists what device code can use";
}

static Operand no_such_attribute(Typer *t, const Type *type, const char *name) {
    Diag *diag = report(t, "`%s` has no attribute `%s` in device code", name_of(t, type), name);
    diag->help = advice_for_attribute(t, type, name);
    diag->stands_alone = is_array(type) && span_is_users(diag->span);
    return error_operand();
}

static Operand static_attribute(Typer *t, const Type *type, Symbol name) {
    Object library = {.kind = OBJECT_LIBRARY, .as.library = type->name};
    if (type->marks) library.maker = type->marks & MARK_DEVICE ? MADE_BY_CUPY : MADE_BY_EITHER;
    Object *value = object_attribute(t->inference->ev,
                                     type->kind == TYPE_LIBRARY ? &library : (Object *)type->object,
                                     name, t->b.span);
    Bytes text = span_text(t->b.span);
    const char *spelling = arena_string(t->arena, text.data, text.size);
    if (value) return operand_from_object(t, value, spelling);
    return fail(t, "check its spelling, and that the module sets it outside any function",
                "this %s has no attribute `%s`", name_of(t, type), name);
}

/* A NumPy scalar has the methods of an array with no dimensions. */
static bool acts_as_array(Typer *t, const Type *type, const char *name) {
    return spreads_arrays(t) && is_number(type) && !(type->marks & MARK_WEAK) &&
           builtin_rows(t->inference, arena_printf(t->arena, "array.%s", name)).count;
}

Operand get_attribute(Typer *t, Operand object, const char *name) {
    name = intern(t->c, name);
    if (object.type->kind == TYPE_OPTIONAL) object = unwrap(t, object);
    const Type *type = object.type;
    if (is_silent(type)) return silent_value(t, name);
    if (is_box(type)) return box_attribute(t, object, name);
    if (type->is_instance) return instance_attribute(t, object, name);
    if (is_bundle(type, "super")) return super_attribute(t, object, name);
    const char *full_name = arena_printf(t->arena, "%s.%s", attribute_owner(type), name);
    Rows rows = builtin_rows(t->inference, full_name);
    if (type->kind == TYPE_LIBRARY ||
        (type->kind == TYPE_OBJECT && !is_module_dict(type) && !rows.count))
        return static_attribute(t, type, name);
    /* An array's own attributes hide the fields of its records, as in NumPy. */
    if (has_field(type, name) && !(is_array(type) && rows.count))
        return load_field(t, object, name);
    Operand extended = extension_attribute(t, object, full_name);
    if (extended.type) return extended;
    if (!rows.count && is_union(type)) return get_attribute(t, without_unions(t, object), name);
    if (!rows.count && acts_as_array(t, type, name))
        return get_attribute(t, apply(t, "_pyk.array", OPERANDS(object)), name);
    if (!rows.count && is_host_code(t) && is_input_or_output(full_name))
        return refuse_input_or_output(t, full_name);
    if (!rows.count) return no_such_attribute(t, type, name);
    if (rows.items[0]->flags & BUILTIN_VALUE) return apply(t, full_name, OPERANDS(object));
    return composite(t, (Type){.kind = TYPE_METHOD, .name = intern(t->c, full_name)},
                     OPERANDS(object));
}

Operand set_attribute_of(Typer *t, Operand object, Symbol name, Operand value) {
    object = unwrap(t, object);
    note_kept(t, value.type);
    if (!may_assign_field(t, name)) return error_operand();
    if (object.type->is_instance) return set_instance_attribute(t, object, name, value);
    if (has_field(object.type, name)) return store_field(t, object, name, value);
    if (object.type->kind == TYPE_RECORD) return no_such_attribute(t, object.type, name);
    return fail(t,
                is_complex(object.type) ? "build a new number with `complex(re, im)`"
                : object.type->kind == TYPE_OBJECT
                    ? "values from module scope are constants: store into an array argument instead"
                    : "only array elements and the fields of records can be assigned",
                "cannot assign to `.%s` of `%s`", name, name_of(t, object.type));
}
