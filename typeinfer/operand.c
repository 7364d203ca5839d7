/* Making operands and taking them apart. */
#include "typeinfer/dialects/unions.h"

Operand error_operand(void) {
    return constant_operand(type_error);
}

Operand constant_operand(const Type *type) {
    return (Operand){type, NULL};
}

Operand operand_of(Typer *t, const Type *type, IrNodes leaves) {
    CHECK(leaves.count == type->leaves.count);
    return (Operand){type, arena_copy(t->arena, leaves.items, leaves.count * sizeof(IrNode *))};
}

Operand scalar(Typer *t, IrNode *value) {
    return operand_of(t, value->type, IR_LIST(value));
}

Operand literal_int(Typer *t, int64_t value) {
    unsigned marks = MARK_WEAK | MARK_LITERAL | (value >= 0 ? MARK_UNSIGNED : 0);
    return operand_of(t, type_with_marks(t->c, type_int64, marks), IR_LIST(ir_int64(&t->b, value)));
}

Operand literal_bool(Typer *t, bool value) {
    return operand_of(t, type_with_marks(t->c, type_boolean, MARK_WEAK | MARK_LITERAL),
                      IR_LIST(ir_bool(&t->b, value)));
}

Operand python_number(Typer *t, Operand x) {
    if (is_number(x.type))
        return (Operand){type_with_marks(t->c, x.type, x.type->marks | MARK_WEAK), x.leaves};
    if (!is_tuple(x.type)) return x;
    Operands parts = members(t, x);
    VEC_EACH (part, parts) *part = python_number(t, *part);
    return composite(t, *x.type, parts);
}

Operand string_operand(Typer *t, const char *text) {
    return constant_operand(type_named(t->c, TYPE_STRING, text));
}

bool is_same_value(Operand a, Operand b) {
    bool is_same = a.type->plain == b.type->plain;
    for (size_t i = 0; is_same && i < a.type->leaves.count; i++)
        is_same = ir_same(a.leaves[i], b.leaves[i]);
    return is_same;
}

Operand zero_operand(Typer *t, const Type *type) {
    IrNodes leaves = {0};
    VEC_EACH (leaf, type->leaves) VEC_PUSH(t->arena, leaves, ir_zero(&t->b, *leaf));
    return (Operand){type, leaves.items};
}

Types types_of(Typer *t, Operands operands) {
    Types types = {0};
    VEC_EACH (operand, operands) VEC_PUSH(t->arena, types, operand->type);
    return types;
}

IrNodes leaves_of(Operand operand) {
    return (IrNodes){operand.leaves, operand.type->leaves.count, 0};
}

bool has_error(Operands operands) {
    VEC_EACH (operand, operands)
        if (is_error(operand->type)) return true;
    return false;
}

/* Counts members with no leaves too, so that a tuple of tuples cannot double without limit. */
static size_t weight(const Type *type, size_t so_far) {
    so_far += !type->members.count;
    VEC_EACH (part, type->members)
        if (so_far <= LIMIT_TUPLE_LEAVES) so_far = weight(*part, so_far);
    return so_far;
}

Operand composite(Typer *t, Type description, Operands members) {
    if (has_error(members)) return error_operand();
    description.members = types_of(t, members);
    if (weight(&description, 0) > LIMIT_TUPLE_LEAVES)
        return fail(t, "use an array instead", "this tuple holds more than %d values",
                    LIMIT_TUPLE_LEAVES);
    IrNodes leaves = {0};
    VEC_EACH (part, members)
        VEC_EACH (leaf, leaves_of(*part)) VEC_PUSH(t->arena, leaves, *leaf);
    return (Operand){type_intern(t->c, description), leaves.items};
}

Operand tuple_of(Typer *t, Operands members) {
    return composite(t, (Type){.kind = TYPE_TUPLE}, members);
}

Operand tuple_of_scalars(Typer *t, IrNodes values) {
    Operands parts = {0};
    VEC_EACH (value, values) VEC_PUSH(t->arena, parts, scalar(t, *value));
    return tuple_of(t, parts);
}

Operand bundle(Typer *t, const char *name, Operands members) {
    return composite(t, (Type){.kind = TYPE_BUNDLE, .name = intern(t->c, name)}, members);
}

bool is_bundle(const Type *type, const char *name) {
    return type->kind == TYPE_BUNDLE && string_equal(type->name, name);
}

Operand member(Operand whole, size_t index) {
    return (Operand){whole.type->members.items[index],
                     whole.leaves ? whole.leaves + type_member_start(whole.type, index) : NULL};
}

Operands members(Typer *t, Operand whole) {
    Operands parts = {0};
    VEC_EACH (type, whole.type->members) {
        VEC_PUSH(t->arena, parts, (Operand){*type, whole.leaves});
        if (whole.leaves) whole.leaves += (*type)->leaves.count;
    }
    return parts;
}

bool constant_integer(Operand operand, int64_t *value) {
    if (!is_integral(operand.type) || !ir_is_constant(operand.leaves[0]) ||
        operand.leaves[0]->as.integer > INT64_MAX)
        return false;
    *value = (int64_t)operand.leaves[0]->as.integer;
    return true;
}

IrNode *as_int64(Typer *t, Operand operand, const char *what) {
    operand = in_common_type(unwrap(t, operand));
    if (is_array(operand.type) && !operand.type->ndim)
        operand = apply(t, "array.item", OPERANDS(operand));
    if (is_integer(operand.type)) return ir_cast(&t->b, type_int64, operand.leaves[0]);
    const char *help = is_float(operand.type)
                           ? "convert it with `int(...)`, or divide with `//` instead of `/`"
                       : is_bool(operand.type) ? "convert it with `int(...)`"
                       : is_array(operand.type) || is_tuple(operand.type)
                           ? "loop over it, and use one element at a time"
                           : "use an integer here";
    if (!is_error(operand.type))
        fail(t, help, "%s must be an integer, not `%s`", what, name_of(t, operand.type));
    return NULL;
}

Diag *report(Typer *t, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Diag *diag = diag_verror(t->diags, t->b.span, format, args);
    va_end(args);
    return diag;
}

Operand fail(Typer *t, const char *help_or_null, const char *format, ...) {
    va_list args;
    va_start(args, format);
    diag_verror(t->diags, t->b.span, format, args)->help = help_or_null;
    va_end(args);
    return error_operand();
}

const char *name_of(Typer *t, const Type *type) {
    return type_name(t->arena, type);
}

Span argument_span(const Typer *t, const Call *call, size_t index) {
    return index < call->sources.count && call->sources.items[index]
               ? call->sources.items[index]->span
               : t->b.span;
}
