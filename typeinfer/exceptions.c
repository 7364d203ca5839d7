/* `raise` and `assert`. A message is constant text around a few run-time numbers. Whatever else it
 * would show is left out, which is no reason to refuse a program. */
#include "typeinfer/exceptions.h"

#include <string.h>

#include "typeinfer/builtins/formats.h"
#include "typeinfer/dialects/unions.h"
#include "typeinfer/typer.h"

typedef struct {
    Text text;
    IrNodes values;
} Message;

static const char LEFT_OUT[] = "...";

static void add_value(Typer *t, Message *message, const char *conversion, IrNode *x) {
    bool has_room = message->values.count < LIMIT_RAISED_VALUES;
    text_add(&message->text, has_room ? conversion : LEFT_OUT);
    if (has_room)
        VEC_PUSH(t->arena, message->values,
                 is_float(x->type) ? ir_bitcast(&t->b, type_int64, as_shown_double(t, x))
                                   : ir_cast(&t->b, type_int64, x));
}

static void add_number(Typer *t, Message *message, IrNode *x) {
    const Type *type = x->type;
    if (ir_is_constant(x) && is_integer(type))
        text_add_wide(&message->text, x->as.integer);
    else if (ir_is_constant(x) && is_bool(type))
        text_add(&message->text, x->as.integer ? "True" : "False");
    else if (ir_is_constant(x) && type == type_float64)
        text_add_float(&message->text, x->as.real);
    else if (is_float(type))
        add_value(t, message, type == type_float64 ? "%r" : "%h", x);
    else
        add_value(t, message, is_bool(type) ? "%b" : is_unsigned(type) ? "%u" : "%d", x);
}

/* Every operand is 64 bits wide, so a conversion has no `ll`. */
static void add_formatted(Typer *t, Message *message, Operand formatted) {
    enum { MOST_FLAGS = 16 };
    const char *conversion = member(formatted, 1).type->name;
    int flags = (int)strspn(conversion + 1, "+- .0123456789");
    add_value(t, message,
              arena_printf(t->arena, "%%%.*s%c", flags <= MOST_FLAGS ? flags : 0, conversion + 1,
                           conversion[strlen(conversion) - 1]),
              formatted.leaves[0]);
    add_to_format(&message->text, member(formatted, 2).type->name);
}

static void add_part(Typer *t, Message *message, Operand part);

static void add_parts(Typer *t, Message *message, Operands parts, const char *separator) {
    VEC_EACH (part, parts) {
        if (part != parts.items) add_to_format(&message->text, separator);
        add_part(t, message, *part);
    }
}

static void add_sequence(Typer *t, Message *message, Operand items) {
    add_to_format(&message->text, is_list(items.type) ? "[" : "(");
    add_parts(t, message, members(t, items), ", ");
    add_to_format(&message->text, is_list(items.type)              ? "]"
                                  : items.type->members.count == 1 ? ",)"
                                                                   : ")");
}

static void add_part(Typer *t, Message *message, Operand part) {
    part = in_common_type(part);
    const Type *type = part.type;
    if (is_bundle(type, "message"))
        add_parts(t, message, members(t, part), "");
    else if (is_bundle(type, "formatted"))
        add_formatted(t, message, part);
    else if (type->kind == TYPE_STRING || type == type_none)
        add_to_format(&message->text, type == type_none ? "None" : type->name);
    else if (is_real(type))
        add_number(t, message, part.leaves[0]);
    else if (is_tuple(type) && !type->object)
        add_sequence(t, message, part);
    else if (type->kind == TYPE_CLASS && is_number(type->element))
        add_to_format(&message->text, dtype_name(t, type->element));
    else
        add_to_format(&message->text, LEFT_OUT);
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

static void emit_raise(Typer *t, const char *name, Operands args) {
    Message message = {.text = {.arena = t->arena}};
    add_parts(t, &message, args, ", ");
    ir_raise(&t->b, name, text_string(&message.text), message.values);
}

/* Raises for each argument that is None, and leaves the others as their values. */
static void settle_optionals(Typer *t, const char *name, Operands args) {
    VEC_EACH (arg, args) {
        Operand optional = *arg;
        if (optional.type->kind != TYPE_OPTIONAL) continue;
        IrOpenIf is_none = ir_begin_if(&t->b, ir_unary(&t->b, IR_NOT, optional.leaves[0]));
        *arg = constant_operand(type_none);
        emit_raise(t, name, args);
        ir_end_if(&t->b, is_none);
        *arg = (Operand){optional.type->element, optional.leaves + 1};
    }
}

void type_raise(Typer *t, Operands operands) {
    const Type *class = operands.items[0].type;
    const char *name = exception_name(class);
    if (!name)
        fail(t, "name an exception class, as in `raise ValueError(\"...\")`",
             "`%s` cannot be raised", name_of(t, class));
    if (name && class->kind == TYPE_OBJECT)
        map_put(t->arena, &t->inference->raised_classes, name, class->object);
    Operands args = {0};
    for (size_t i = 1; i < operands.count; i++) VEC_PUSH(t->arena, args, operands.items[i]);
    settle_optionals(t, name ? name : "", args);
    emit_raise(t, name ? name : "", args);
}

static const char *builtin_base(const Object *class) {
    VEC_EACH (ancestor, class->as.class->ancestors)
        if (builtin_name(*ancestor)) return builtin_name(*ancestor);
    return "Exception";
}

ExceptionClasses raised_classes(const Inference *inference) {
    ExceptionClasses classes = {0};
    MAP_EACH (each, inference->raised_classes) {
        const Object *class = (*each)->value;
        if (span_is_users(class->as.class->tree->span))
            VEC_PUSH(inference->c->arena, classes,
                     (ExceptionClass){class->as.class->name, builtin_base(class)});
    }
    return classes;
}
