#include "typeinfer/dialects/choices.h"

#include "typeinfer/dialects/unions.h"
#include "typeinfer/host/host.h"

bool is_choice(const Type *type) {
    return is_bundle(type, "choice");
}

static bool can_be_chosen(const Type *type) {
    return is_choice(type) || type->kind == TYPE_LIBRARY || type->kind == TYPE_CLOSURE ||
           is_bundle(type, "dispatcher") ||
           (type->kind == TYPE_OBJECT && object_function(type->object));
}

static Types choices_of(Arena *arena, const Type *type) {
    if (is_choice(type)) return (Types){type->members.items + 1, type->members.count - 1, 0};
    Types one = {0};
    VEC_PUSH(arena, one, type);
    return one;
}

static bool is_same_function(const Type *a, const Type *b) {
    return a->kind == b->kind && a->name == b->name && a->object == b->object &&
           (!is_bundle(a, "dispatcher") ||
            is_same_function(a->members.items[0], b->members.items[0]));
}

bool needs_choice(const Typer *t, const Type *a, const Type *b) {
    return is_host_code(t) && can_be_chosen(a) && can_be_chosen(b) &&
           (is_choice(a) || !is_same_function(a, b));
}

static size_t find_function(Types members, const Type *function) {
    size_t index = 1;
    while (index < members.count && !is_same_function(members.items[index], function)) index++;
    return index;
}

const Type *join_choices(Typer *t, const Type *a, const Type *b) {
    Types members = {0}, known = choices_of(t->arena, a), others = choices_of(t->arena, b);
    VEC_PUSH(t->arena, members, type_int64);
    VEC_EACH (each, known) VEC_PUSH(t->arena, members, *each);
    VEC_EACH (each, others) {
        size_t index = find_function(members, *each);
        if (index == members.count) VEC_PUSH(t->arena, members, *each);
        members.items[index] = join_types(t, members.items[index], *each);
        if (members.items[index]->kind == TYPE_CONFLICT) return members.items[index];
    }
    return type_intern(t->c,
                       (Type){TYPE_BUNDLE, .name = intern(t->c, "choice"), .members = members});
}

Operand convert_to_choice(Typer *t, Operand value, const Type *choice) {
    Operands parts = members(t, zero_operand(t, choice));
    Operands given = is_choice(value.type)
                         ? members(t, value)
                         : members(t, tuple_of(t, OPERANDS(literal_int(t, 1), value)));
    IrNode *tag = parts.items[0].leaves[0];
    for (size_t i = 1; i < given.count; i++) {
        size_t index = find_function(choice->members, given.items[i].type);
        parts.items[index] = convert(t, given.items[i], choice->members.items[index]);
        IrNode *is_it =
            ir_binary(&t->b, IR_EQ, given.items[0].leaves[0], ir_int64(&t->b, (int64_t)i));
        tag = ir_select(&t->b, is_it, ir_int64(&t->b, (int64_t)index), tag);
    }
    parts.items[0] = scalar(t, tag);
    return composite(t, *choice, parts);
}

static Operand from_alternative(Typer *t, Operand choice, size_t index, ChoiceHandler *handle,
                                const void *context) {
    if (index + 1 == choice.type->members.count) return handle(t, member(choice, index), context);
    IrBlock *outer = t->b.block;
    IrNode *is_it = ir_binary(&t->b, IR_EQ, choice.leaves[0], ir_int64(&t->b, (int64_t)index)),
           *branch = ir_emit_structure(&t->b, IR_IF, IR_LIST(is_it));
    Operand values[2];
    t->b.block = branch->blocks[0];
    values[0] = handle(t, member(choice, index), context);
    t->b.block = branch->blocks[1];
    values[1] = from_alternative(t, choice, index + 1, handle, context);
    t->b.block = outer;
    Operand joined = join_sides(t, branch, values);
    if (joined.type->kind != TYPE_CONFLICT) return joined;
    return fail(t, "make them return one type, or call each in its own branch",
                "the functions that this may call give `%s` and `%s`", name_of(t, values[0].type),
                name_of(t, values[1].type));
}

Operand for_chosen(Typer *t, Operand choice, ChoiceHandler *handle, const void *context) {
    return from_alternative(t, choice, 1, handle, context);
}
