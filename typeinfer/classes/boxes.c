#include "typeinfer/classes/boxes.h"

#include <string.h>

#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/overload.h"

static const char METHOD_PREFIX[] = "box.";

/* Its class alone has no ancestors, not even itself. */
bool is_box(const Type *type) {
    return is_plain_instance(type) && !((const Object *)type->object)->as.class->ancestors.count;
}

static Symbol box_key(Typer *t, const Type *owner, Symbol field) {
    return intern(t->c, arena_printf(t->arena, "box %p %s", owner->object, field));
}

/* Each field has a class of its own, since a class has one type for its container. */
void ask_for_box(Typer *t, const IrNode *container) {
    if (container->op != IR_PY_ATTRIBUTE || !is_container(t->values[container->id].type)) return;
    const Type *owner = t->values[container->args.items[0]->id].type;
    Symbol field = intern(t->c, container->as.py.name);
    if (!is_plain_instance(owner) ||
        map_get(&t->inference->mutable_classes, box_key(t, owner, field)))
        return;
    Object *class = arena_copy(t->arena, owner->object, sizeof *class);
    class->as.class = arena_copy(t->arena, class->as.class, sizeof *class->as.class);
    class->as.class->name = intern(t->c, arena_printf(t->arena, "self.%s", field));
    class->as.class->ancestors = (Objects){0};
    map_put(t->arena, &t->inference->mutable_classes, box_key(t, owner, field), class);
    forget_plain_field(t->inference, owner->object, field);
}

static void set_container(Typer *t, Operand box, Operand container) {
    set_plain_attribute(t, box, intern(t->c, "items"), container);
}

static Operand container_of(Typer *t, Operand box) {
    return plain_attribute(t, box, intern(t->c, "items"));
}

Operand boxed_for_field(Typer *t, const IrNode *assignment, Operand self, Operand value) {
    if (!is_plain_instance(self.type) || !is_container(value.type)) return value;
    Symbol field = intern(t->c, assignment->as.py.name);
    const Object *class = map_get(&t->inference->mutable_classes, box_key(t, self.type, field));
    if (!class) return value;
    IrOp source = assignment->args.items[1]->op;
    if (source == IR_PY_READ || source == IR_PY_ATTRIBUTE || source == IR_PY_GLOBAL)
        return fail(t, "use a copy here, as from `list(x)` or `dict(x)`",
                    "this list or dict gets a second name, `%s`, and is then changed",
                    class->as.class->name);
    Operand box = blank_plain_instance(t, class);
    set_container(t, box, value);
    return box;
}

static bool holds_box(const Type *type) {
    if (!(is_tuple(type) && !type->is_instance) && !is_local_dict(type)) return is_box(type);
    VEC_EACH (part, type->members)
        if (holds_box(*part)) return true;
    return false;
}

Operand unboxed(Typer *t, Operand x) {
    if (!holds_box(x.type)) return x;
    if (is_box(x.type)) return container_of(t, x);
    Operands parts = members(t, x);
    VEC_EACH (part, parts) *part = unboxed(t, *part);
    return composite(t, *x.type, parts);
}

static bool keeps_arguments(const Call *call) {
    return has_word(" _pyk.owned _pyk.after _pyk.unshared owned.append ", call->name) ||
           (string_equal(call->name, "builtins.dict") &&
            (call->keywords.count || !is_box(call->args.items[0].type)));
}

void unbox_arguments(Typer *t, Call *call) {
    Operands given = call->args;
    bool has_box = false;
    VEC_EACH (arg, given) has_box |= holds_box(arg->type);
    if (!has_box || keeps_arguments(call)) return;
    call->args = (Operands){0};
    VEC_EACH (arg, given) VEC_PUSH(t->arena, call->args, unboxed(t, *arg));
}

Operand box_attribute(Typer *t, Operand box, Symbol name) {
    if (!changes_container(t, name)) return get_attribute(t, container_of(t, box), name);
    Symbol method = intern(t->c, arena_printf(t->arena, "%s%s", METHOD_PREFIX, name));
    return composite(t, (Type){.kind = TYPE_METHOD, .name = method}, OPERANDS(box));
}

static bool adds_in_place(const Call *call) {
    return call->spelling && string_equal(call->spelling, "+=");
}

bool is_changing_operator(const Call *call) {
    return adds_in_place(call) || has_word(" operator.setitem operator.delitem ", call->name);
}

/* The name of the builtin that changes an owned container so; NULL if the call changes none. */
static const char *change_of(Typer *t, const Call *call) {
    if (starts_with(call->name, METHOD_PREFIX))
        return arena_printf(t->arena, "owned.%s", call->name + strlen(METHOD_PREFIX));
    return adds_in_place(call) ? "owned.extend" : is_changing_operator(call) ? call->name : NULL;
}

Operand change_box(Typer *t, const Call *call) {
    const char *change =
        call->args.count && is_box(call->args.items[0].type) ? change_of(t, call) : NULL;
    if (!change) return DECLINED;
    Operand box = call->args.items[0];
    Call owned = {change, .keywords = call->keywords};
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, owned.args, unboxed(t, *arg));
    if (has_error(owned.args)) return error_operand();
    owned.args.items[0] =
        bundle(t, "owned", OPERANDS(owned.args.items[0], constant_operand(type_none)));
    Operand outcome = call_builtin(t, &owned);
    if (!is_bundle(outcome.type, "changed")) return outcome;
    set_container(t, box, member(outcome, 0));
    return adds_in_place(call) ? box : member(outcome, 1);
}
