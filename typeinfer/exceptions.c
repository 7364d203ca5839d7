/* `raise` and `assert`. A message is constant text around a few run-time integers. */
#include <string.h>

#include "typeinfer/typer.h"

typedef struct {
    Text text;
    IrNodes values;
} Message;

static void add_part(Typer *t, Message *message, Operand part) {
    const IrNode *value = is_real(part.type) ? part.leaves[0] : NULL;
    bool is_constant = value && ir_is_constant(value);
    if (is_bundle(part.type, "message")) {
        Operands parts = members(t, part);
        VEC_EACH (inner, parts) add_part(t, message, *inner);
    } else if (part.type->kind == TYPE_STRING) {
        for (const char *at = part.type->name; *at; at++)
            text_add_bytes(&message->text, *at == '%' ? "%%" : at, 1 + (*at == '%'));
    } else if (part.type == type_none || (is_constant && is_bool(part.type))) {
        text_add(&message->text, !value ? "None" : value->as.integer ? "True" : "False");
    } else if (is_constant && is_float(part.type)) {
        text_add_float(&message->text, value->as.real);
    } else if (is_constant) {
        text_add_wide(&message->text, value->as.integer);
    } else if (is_integral(part.type) && message->values.count < LIMIT_RAISED_VALUES) {
        text_add(&message->text, is_unsigned(part.type) ? "%u" : "%d");
        VEC_PUSH(t->arena, message->values, ir_cast(&t->b, type_int64, part.leaves[0]));
    } else {
        fail(t, "use `print` before it to show other values",
             "an exception can carry constants and up to %d integers, not %s`%s`",
             LIMIT_RAISED_VALUES, is_integral(part.type) ? "another " : "", name_of(t, part.type));
    }
}

/* NULL if `class` is not an exception class. */
static const char *exception_name(const Type *class) {
    static const char *const endings[] = {"Error",     "Exception", "Warning",
                                          "Iteration", "Exit",      "Interrupt"};
    const Object *object = class->kind == TYPE_OBJECT ? class->object : NULL;
    if (object && object->kind == OBJECT_CLASS) return object->as.class->name;
    for (size_t i = 0; class->kind == TYPE_LIBRARY && i < COUNT_OF(endings); i++)
        if (ends_with(class->name, endings[i])) return strrchr(class->name, '.') + 1;
    return NULL;
}

void type_raise(Typer *t, Operands operands) {
    const Type *class = operands.items[0].type;
    const char *name = exception_name(class);
    if (!name)
        fail(t, "name an exception class, as in `raise ValueError(\"...\")`",
             "`%s` cannot be raised", name_of(t, class));
    Message message = {.text = {.arena = t->arena}};
    for (size_t i = 1; i < operands.count; i++) {
        if (i > 1) text_add(&message.text, ", ");
        add_part(t, &message, unwrap(t, operands.items[i]));
    }
    ir_raise(&t->b, name ? name : "", text_string(&message.text), message.values);
}
