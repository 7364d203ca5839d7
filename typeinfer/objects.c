/* Values from module scope, as device code sees them: constants. */
#include "typeinfer/builtins/table.h"
#include "typeinfer/typer.h"

static Operand from_number(Typer *t, Number number, const char *name) {
    const Type *type = number.type;
    unsigned marks = MARK_LITERAL | (number.is_numpy ? 0 : MARK_WEAK);
    if (is_complex(type))
        return operand_of(t, type_with_marks(t->c, type, marks),
                          IR_LIST(ir_float(&t->b, type->element, number.real),
                                  ir_float(&t->b, type->element, number.imag)));
    if (is_float(type))
        return operand_of(t, type_with_marks(t->c, type, marks),
                          IR_LIST(ir_float(&t->b, type, number.real)));
    if (!number.is_numpy && number.integer > INT64_MAX) type = type_uint64;
    if (number.integer != integer_wrap(type, number.integer))
        return fail(t, "write it as a float if it need not be exact", "%s does not fit in 64 bits",
                    name ? arena_printf(t->arena, "`%s`", name) : "this integer");
    if (is_signed(type) && number.integer >= 0) marks |= MARK_UNSIGNED;
    return operand_of(t, type_with_marks(t->c, type, marks),
                      IR_LIST(ir_integer(&t->b, type, number.integer)));
}

static Operand from_unknown(Typer *t, const Object *unknown, const char *name) {
    if (!name) return fail(t, NULL, "%s", unknown->as.unknown.reason);
    Diag *diag = report(t, "the value of `%s` is not known at compile time", name);
    diag_note(diag, unknown->as.unknown.span, "%s", unknown->as.unknown.reason);
    diag_help(diag, "supply it with `-D %s=VALUE`, or pass it to the kernel as an argument", name);
    return error_operand();
}

static Operand from_items(Typer *t, Objects items, const char *name) {
    Operands parts = {0};
    VEC_EACH (item, items) VEC_PUSH(t->arena, parts, operand_from_object(t, *item, name));
    return tuple_of(t, parts);
}

/* Some names, such as `cuda.laneid`, are values and not functions. */
static Operand from_library(Typer *t, Symbol name) {
    Rows rows = builtin_rows(t->inference, name);
    if (rows.count && (rows.items[0]->flags & BUILTIN_VALUE)) return apply(t, name, (Operands){0});
    return constant_operand(type_named(t->c, TYPE_LIBRARY, name));
}

Operand operand_from_object(Typer *t, Object *object, const char *name) {
    switch (object->kind) {
    case OBJECT_UNKNOWN: return from_unknown(t, object, name);
    case OBJECT_NONE: return constant_operand(type_none);
    case OBJECT_ELLIPSIS: return constant_operand(type_ellipsis);
    case OBJECT_NUMBER: return from_number(t, object->as.number, name);
    case OBJECT_STRING:
        return constant_operand(type_named(t->c, TYPE_STRING, object->as.string.data));
    case OBJECT_TUPLE: return from_items(t, object->as.items, name);
    case OBJECT_LIBRARY: return from_library(t, object->as.library);
    case OBJECT_TYPE:
        return constant_operand(type_wrapping(t->c, TYPE_CLASS, object->as.type.type));
    default: break;
    }
    Symbol kind = intern(t->c, object_description(object) + sizeof "a");
    return constant_operand(
        type_intern(t->c, (Type){.kind = TYPE_OBJECT, .name = kind, .object = object}));
}

const Type *named_type_of(Typer *t, Operand operand) {
    const Type *type = operand.type;
    if (type->kind == TYPE_CLASS) return type->element;
    if (type->kind == TYPE_STRING)
        return object_as_type(t->inference->ev, object_string(t->arena, bytes_of(type->name)));
    if (type->kind != TYPE_LIBRARY) return NULL;
    return object_as_type(t->inference->ev,
                          &(Object){.kind = OBJECT_LIBRARY, .as.library = type->name});
}
