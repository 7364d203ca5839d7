/* Types the untyped operations one by one. */
#include <string.h>

#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/table.h"

Operands operands_of(Typer *t, IrNodes values) {
    Operands operands = {0};
    VEC_EACH (value, values) VEC_PUSH(t->arena, operands, t->values[(*value)->id]);
    return operands;
}

static Operand type_global(Typer *t, Symbol name) {
    Object *object = function_global(t->inference->ev, t->function->owner, name);
    if (object) return operand_from_object(t, object, name);
    Suggestion meant = {.word = name};
    suggest_globals(t->function->owner, &meant);
    VEC_EACH (variable, t->function->variables) suggestion_offer(&meant, *variable);
    Diag *diag = report(t, "`%s` is not defined", name);
    if (meant.best)
        diag_help(diag, "did you mean `%s`?", meant.best);
    else
        diag_help(diag, "define or import it, or supply it with `-D %s=VALUE`", name);
    return error_operand();
}

static Operand type_read(Typer *t, Operand value, Symbol name) {
    if (value.type == type_unbound)
        return fail(t, "assign it on some path that leads here",
                    "`%s` is used before it has a value", name);
    if (value.type->kind == TYPE_CONFLICT) {
        report_conflict(t, value.type, arena_printf(t->arena, "`%s`", name));
        return error_operand();
    }
    if (!(value.type->marks & MARK_MIXED)) return value;
    Diag *diag =
        diag_warning(t->diags, "mixed-sign", t->b.span,
                     "`%s` is uint64 on one path and signed on another, so it is int64 here", name);
    diag_help(diag, "convert with `uint64(...)` or `int64(...)` where it is assigned; Numba would "
                    "make it float64");
    return (Operand){type_int64, value.leaves};
}

/* The prefix of the builtin rows that hold the attributes and methods of `type`. */
static const char *attribute_owner(const Type *type) {
    if (is_number(type)) return "number";
    if (type->kind == TYPE_BUNDLE) return type->name;
    return is_array(type)             ? "array"
           : is_tuple(type)           ? "tuple"
           : type->kind == TYPE_CLASS ? "dtype"
           : type->kind == TYPE_ENUM  ? "enum"
                                      : "";
}

static Operand no_such_attribute(Typer *t, const Type *type, const char *name) {
    Suggestion meant = {.word = name};
    VEC_EACH (field, type->fields) suggestion_offer(&meant, *field);
    suggest_builtins(t->arena, attribute_owner(type), &meant);
    const char *help = meant.best ? arena_printf(t->arena, "did you mean `%s`?", meant.best) : NULL;
    return fail(t, help, "`%s` has no attribute `%s` in device code", name_of(t, type), name);
}

static Operand static_attribute(Typer *t, const Type *type, Symbol name) {
    Object library = {.kind = OBJECT_LIBRARY, .as.library = type->name};
    Object *value = object_attribute(t->inference->ev,
                                     type->kind == TYPE_LIBRARY ? &library : (Object *)type->object,
                                     name, t->b.span);
    Bytes spelling = span_text(t->b.span);
    return value
               ? operand_from_object(t, value, arena_string(t->arena, spelling.data, spelling.size))
               : no_such_attribute(t, type, name);
}

Operand get_attribute(Typer *t, Operand object, const char *name) {
    name = intern(t->c, name);
    if (object.type->kind == TYPE_OPTIONAL) object = unwrap(t, object);
    const Type *type = object.type;
    if (type->kind == TYPE_LIBRARY || type->kind == TYPE_OBJECT)
        return static_attribute(t, type, name);
    if (has_field(type, name)) return load_field(t, object, name);
    const char *full_name = arena_printf(t->arena, "%s.%s", attribute_owner(type), name);
    Rows rows = builtin_rows(t->inference, full_name);
    if (!rows.count) return no_such_attribute(t, type, name);
    if (rows.items[0]->flags & BUILTIN_VALUE) return apply(t, full_name, OPERANDS(object));
    return composite(t, (Type){.kind = TYPE_METHOD, .name = intern(t->c, full_name)},
                     OPERANDS(object));
}

static Operand set_attribute(Typer *t, Operand object, Symbol name, Operand value) {
    object = unwrap(t, object);
    if (has_field(object.type, name)) return store_field(t, object, name, value);
    if (object.type->kind == TYPE_RECORD) return no_such_attribute(t, object.type, name);
    return fail(t, "only array elements and the fields of records can be assigned",
                "cannot assign to `.%s` of `%s`", name, name_of(t, object.type));
}

static Operand type_call(Typer *t, const IrNode *node, Operands operands) {
    const CallShape *shape = node->as.py.detail;
    Call call = {.keywords = shape->keywords};
    for (size_t i = 1; i < operands.count; i++) {
        Operand arg = operands.items[i];
        bool spreads = shape->starred[i - 1];
        if (spreads && !is_tuple(arg.type))
            return fail(t, NULL, "`*` needs a tuple, not `%s`", name_of(t, arg.type));
        Operands parts = spreads ? members(t, arg) : (Operands){&arg, 1, 0};
        VEC_EACH (part, parts) {
            VEC_PUSH(t->arena, call.args, *part);
            VEC_PUSH(t->arena, call.sources, node->args.items[i]);
        }
    }
    return call_operand(t, operands.items[0], &call);
}

static void type_unpack(Typer *t, const IrNode *node, Operand value) {
    const IrNode *starred = node->as.py.detail;
    Operands parts = is_error(value.type) ? (Operands){0}
                                          : unpack(t, value, node->results.count,
                                                   starred ? starred->as.place.index : SIZE_MAX);
    for (size_t i = 0; i < node->results.count; i++)
        t->values[node->results.items[i]->id] = parts.count ? parts.items[i] : error_operand();
}

static Operand type_closure(Typer *t, const IrNode *node, Operands operands) {
    const SsaFunction *inner = node->as.py.detail;
    if (node->as.py.name) {
        Operands earlier = members(t, VEC_POP(operands));
        for (size_t i = inner->captures.count; i < earlier.count; i++)
            VEC_PUSH(t->arena, operands, earlier.items[i]);
    }
    return composite(t, (Type){.kind = TYPE_CLOSURE, .object = inner}, operands);
}

static void add_message_part(Typer *t, Operand part, Text *message, IrNodes *values) {
    if (is_integral(part.type) && values->count < LIMIT_RAISED_VALUES) {
        text_add(message, "%d");
        VEC_PUSH(t->arena, *values, ir_cast(&t->b, type_int64, part.leaves[0]));
    } else if (is_float(part.type) && ir_is_constant(part.leaves[0])) {
        text_add_float(message, part.leaves[0]->as.real);
    } else if (part.type->kind == TYPE_STRING) {
        for (const char *at = part.type->name; *at; at++)
            text_add_bytes(message, *at == '%' ? "%%" : at, 1 + (*at == '%'));
    } else {
        fail(t, "use `print` before it to show other values",
             "an exception can carry constant text and up to %d integers, not `%s`",
             LIMIT_RAISED_VALUES, name_of(t, part.type));
    }
}

static void type_raise(Typer *t, Operands operands) {
    const Type *class = operands.items[0].type;
    const Object *object = class->kind == TYPE_OBJECT ? class->object : NULL;
    const char *name = class->kind == TYPE_LIBRARY ? strrchr(class->name, '.') : NULL;
    name = name ? name + 1 : object && object->kind == OBJECT_CLASS ? object->as.class->name : NULL;
    if (!name)
        fail(t, "name an exception class, as in `raise ValueError(\"...\")`",
             "`%s` cannot be raised", name_of(t, class));
    Text message = {.arena = t->arena};
    IrNodes values = {0};
    for (size_t i = 1; i < operands.count; i++) {
        if (i > 1) text_add(&message, ", ");
        add_message_part(t, operands.items[i], &message, &values);
    }
    ir_raise(&t->b, name ? name : "", text_string(&message), values);
}

static Operand type_value(Typer *t, const IrNode *node, Operands operands) {
    const char *name = node->as.py.name;
    switch (node->op) {
    case IR_PY_CONSTANT: return operand_from_object(t, (Object *)node->as.py.detail, NULL);
    case IR_PY_GLOBAL: return type_global(t, name);
    case IR_PY_UNBOUND: return constant_operand(type_unbound);
    case IR_PY_READ: return type_read(t, operands.items[0], name);
    case IR_PY_OPERATOR:
        return call_builtin(t, &(Call){.name = name,
                                       .spelling = node->as.py.detail,
                                       .args = operands,
                                       .sources = node->args});
    case IR_PY_ATTRIBUTE: return get_attribute(t, operands.items[0], name);
    case IR_PY_SET_ATTRIBUTE: return set_attribute(t, operands.items[0], name, operands.items[1]);
    case IR_PY_CALL: return type_call(t, node, operands);
    case IR_PY_TUPLE: return tuple_of(t, operands);
    case IR_PY_CLOSURE: return type_closure(t, node, operands);
    case IR_PY_RAISE: type_raise(t, operands); return error_operand();
    case IR_PY_REFUSE: diags_add_copy(t->diags, node->as.py.detail); return error_operand();
    default: UNREACHABLE();
    }
}

/* A conflict that no variable holds comes from `a if c else b`, `and` or `or`. */
static void reject_conflicts(Typer *t, const IrNode *node, Operands operands) {
    if (node->op == IR_PY_READ || node->op == IR_PY_CLOSURE) return;
    for (size_t i = 0; i < operands.count; i++) {
        if (operands.items[i].type->kind != TYPE_CONFLICT) continue;
        report_conflict(t, operands.items[i].type, "this value");
        operands.items[i] = error_operand();
    }
}

static void type_node(Typer *t, const IrNode *node) {
    if (node->blocks[0]) {
        type_structure(t, node);
        return;
    }
    Operands operands = operands_of(t, node->args);
    if (node->op != IR_JUMP) reject_conflicts(t, node, operands);
    if (node->op == IR_JUMP || node->op == IR_RETURN)
        add_edge(t, node, operands);
    else if (node->op == IR_PY_UNPACK)
        type_unpack(t, node, operands.items[0]);
    else
        t->values[node->id] = has_error(operands) ? error_operand() : type_value(t, node, operands);
}

void type_block(Typer *t, const IrBlock *block) {
    VEC_EACH (node, block->nodes) {
        if (ir_is_terminated(t->b.block)) return;
        t->b.span = (*node)->span;
        fatal_set_place(t->b.span);
        type_node(t, *node);
    }
    ir_emit(&t->b, IR_UNREACHABLE, NULL, (IrNodes){0});
}
